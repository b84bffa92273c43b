import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { storyIn } from "../../src/backlog/file.ts";
import { archivePathOf } from "../../src/project/project.ts";
import { backlogWith, SAVED_AS } from "./sample.ts";

const PLAIN = `stories:
  - id: S-001
    title: Café
    status: in_progress
    priority: 50
    requires: [S-000]
    acceptance: [It works]
    testing: ["command: npm test"]
`;
const STORY = {
  id: "S-001",
  title: "Café",
  status: "in_progress",
  priority: 50,
  complexity: "medium",
  requires: ["S-000"],
  requiresReviewed: [],
  description: "",
  acceptance: ["It works"],
  testing: ["command: npm test"],
  notes: "",
  reviewFeedback: "",
  uatFeedback: "",
  blocked: false,
  blockedReason: "",
  interactive: false,
  trusted: true,
  security: false,
  workflow: "",
  isEpic: false,
  epic: "",
  milestone: "",
  source: "",
};
const storyOf = (fields) => backlogWith(`stories: [{ id: A, title: T, ${fields} }]`).file.read().stories[0];

describe("a backlog reads the same", () => {
  test.each(Object.keys(SAVED_AS))("saved as %s", (form) => {
    expect(backlogWith(SAVED_AS[form](PLAIN)).file.read().stories).toEqual([STORY]);
  });

  test.each([
    ["other letter case", PLAIN.replace(/\b(stories|id|status|in_progress)\b/g, (word) => word.toUpperCase())],
    ["in-progress", PLAIN.replace("in_progress", "In-Progress")],
    ["full-width letters", PLAIN.replace("in_progress", "ｉｎ progress")],
    ["a quoted number", PLAIN.replace("50", '"50"')],
    ["one value for a list", PLAIN.replace(/[[\]]/g, "")],
    ["an unquoted command", PLAIN.replace('["command: npm test"]', "\n      - command: npm test")],
    ["empty entries", `${PLAIN.replace("[It works]", '[~, It works, ""]')}    notes:\n    blocked: ""\n  -\n`],
    ["one story for the list", PLAIN.replace("  - ", "    ")],
    ["JSON", JSON.stringify({ stories: [STORY] })],
    ["a merge key", `base: &b { priority: 50, Title: Other }\n${PLAIN.replace("priority: 50", "<<: *b")}`],
  ])("with %s", (_, text) => {
    expect(backlogWith(text).file.read().stories).toEqual([STORY]);
  });
});

test.each([
  ["", { status: "todo", priority: 0 }],
  ["done: true", { status: "done" }],
  ["done: yes, status: review", { status: "review" }],
  ["uat_feedback: [one, two]", { uatFeedback: "- one\n- two" }],
  ['uat_feedback: " "', { uatFeedback: "" }],
  ['requires: "B, C", requires_reviewed: 007', { requires: ["B", "C"], requiresReviewed: ["007"] }],
  ["ticket_mode: Interactive, trusted: no, security: true", { interactive: true, trusted: false, security: true }],
])("{ %s } means %o", (fields, meaning) => {
  expect(storyOf(fields)).toMatchObject(meaning);
});

describe("a fault is named with its line and field, and never read as no stories", () => {
  test.each([
    [PLAIN.replace("stories", "tasks"), ':1:1 The key "stories" is missing. Rename "tasks" to "stories".'],
    ["- id: S-001\n  title: T\n", ':1:1 The key "stories" is missing.'],
    ["checks: [npm test]\n", ':1:1 The key "stories" is missing. Put the list'],
    ["", ":1:1 The file is empty."],
    [PLAIN.replace("in_progress", "reviw"), ':4:13 S-001 has status "reviw". Did you mean "review"?'],
    [PLAIN.replace("in_progress", "wip"), ':4:13 S-001 has status "wip". Use one of: todo,'],
    [PLAIN.replace("status", "staus"), ':4:5 S-001 has the key "staus" and no status.'],
    [PLAIN.replace("50", "high"), ':5:15 S-001 has priority "high". Give a number'],
    [PLAIN.replace("50", "1,5"), ':5:15 S-001 has priority "1,5".'],
    [PLAIN.replace("S-001", "../x"), ':2:9 Story 1 has id "../x".'],
    [`${PLAIN}    Status: done\n`, ':9:5 S-001 has the key "Status". It repeats "status".'],
    [`${PLAIN}  - { id: s-001, title: T }\n`, ":9:11 s-001 is also the id of story 1"],
    [`${PLAIN}  - Write the docs\n`, ':9:5 Story 2 is "Write the docs". Write keys with values'],
    [
      PLAIN.replace("[It works]", "\n    - { id: S-002, title: T }"),
      ":8:7 S-001 has a mapping as acceptance. It looks",
    ],
    [PLAIN.slice(0, 22), ":2:5 S-001 has no title."],
    [PLAIN.slice(0, -5), ":8:31 This is not valid YAML"],
  ])("$1", (text, message) => {
    expect(() => backlogWith(text).file.read()).toThrow(`backlog.yaml${message}`);
  });

  test("all faults are listed, up to a cap", () => {
    const { file } = backlogWith(`stories:\n${"  - { id: A, status: x }\n".repeat(15)}`);
    expect(() => file.read()).toThrow(/^(.*backlog.yaml:\d+:\d+ A has .*\n){20}… and 10 more.$/);
  });

  test("a half-saved file is never overwritten, and is read once it is whole", async () => {
    const { file, save, text } = backlogWith(PLAIN);
    file.read();
    save(PLAIN.slice(0, -5));
    await expect(file.update("S-001", () => ({ status: "review" }))).rejects.toThrow("not valid YAML");
    await expect(file.add({ title: "More" })).rejects.toThrow("not valid YAML");
    expect(text()).toBe(PLAIN.slice(0, -5));

    save(`${PLAIN}  - { id: S-002, title: Added meanwhile }\n`);
    expect(file.read().stories.map(({ id }) => id)).toEqual(["S-001", "S-002"]);
  });
});

test("an unchanged file is not parsed again, and a change of the same size and time is seen", () => {
  const { file, path, save } = backlogWith(PLAIN);
  expect(file.read()).toBe(file.read());
  const { atime, mtime } = statSync(path);
  save(PLAIN.replace("50", "60"));
  utimesSync(path, atime, mtime);
  expect(file.read().stories[0].priority).toBe(60);
});

test("the archive gives ids alone, and is followed as it changes", () => {
  const { file, path } = backlogWith(PLAIN, "stories: [{ id: 7, status: gone }, { id: 7 }]");
  expect([...file.read().archived]).toEqual(["7"]);
  writeFileSync(archivePathOf(path), "stories: [");
  expect(() => file.read()).toThrow("backlog_done.yaml:1:");
  rmSync(archivePathOf(path));
  expect(file.read().archived.size).toBe(0);
});

test("a backlog without a project is named after the project's folder", () => {
  expect(backlogWith(PLAIN).file.read().project).toBe("shop");
  expect(backlogWith(`project: Till\n${PLAIN}`).file.read().project).toBe("Till");
});

test("an unknown id gets a suggestion, and an archived one an explanation", () => {
  const backlog = backlogWith(PLAIN, "stories: [{ id: S-000 }]").file.read();
  expect(() => storyIn(backlog, "s-01")).toThrow('Did you mean "S-001"?');
  expect(() => storyIn(backlog, "S-000")).toThrow("archived");
});
