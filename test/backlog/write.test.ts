import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { BacklogFile } from "../../src/backlog/file.ts";
import { temporaryFolder } from "../support/environment.ts";
import { backlogWith, SAVED_AS } from "./sample.ts";

const item = (...lines) => `stories:\n  - id: A\n    title: T\n${lines.map((line) => `    ${line}\n`).join("")}`;
const TODO = item("status: todo");

test("a change is written although it turns an epic into a large story, or back", async () => {
  const { file } = backlogWith(item("type: epic"));
  expect((await file.update("A", () => ({ status: "blocked" }))).after).toMatchObject({ status: "blocked" });
  expect((await file.update("A", () => ({ status: "todo" }))).after).toMatchObject({ isEpic: true });

  const headed = backlogWith(`${item("type: epic", "acceptance: [Works]")}  - { id: B, title: U, epic: A }\n`);
  expect((await headed.file.update("B", () => ({ epic: "" }))).after.epic).toBe("");
});

describe("an update changes only its own bytes", () => {
  test.each([
    ["a comment and alignment", item("Status:   'todo'  # why"), { status: "uat" }, item("Status:   'uat'  # why")],
    ["an empty value", item("status: # why", "x: 1"), { status: "uat" }, item("status: uat # why", "x: 1")],
    ["no status", item("done: false"), { status: "uat" }, item("status: uat", "done: false")],
    ["done follows", item("status: uat", "done: false"), { status: "done" }, item("status: done", "done: true")],
    ["done is taken back", item("done: true"), { status: "todo" }, item("status: todo", "done: false")],
    ["lines of text", TODO, { reviewFeedback: "a\n\nb" }, `${TODO}    review_feedback: |-\n      a\n\n      b\n`],
    [
      "a deep comment below",
      `${TODO}      # c\n`,
      { uatFeedback: "a\nb" },
      `${TODO}    uat_feedback: "a\\nb"\n      # c\n`,
    ],
    ["a word that YAML would bend", TODO, { uatFeedback: "no" }, `${TODO}    uat_feedback: "no"\n`],
    ["control sequences", TODO, { uatFeedback: "\x1b[2J\n\x9b" }, `${TODO}    uat_feedback: "\\u001b[2J\\n\\u009b"\n`],
    ["a list cleared", item("uat_feedback:", "- a", "- b", "# kept"), { uatFeedback: "" }, item("# kept")],
    [
      "a comment on a cleared key",
      item("uat_feedback: | # c", "  a"),
      { uatFeedback: "" },
      item('uat_feedback: "" # c'),
    ],
    ["a longer list", item("requires:", "- B # c"), { requires: ["B", "C"] }, item("requires:", "- B # c", "- C")],
    ["a flow list", item('requires: ["B"]'), { requires: ["B", "C"] }, item('requires: ["B", "C"]')],
    [
      "a bare key",
      "stories: [{id: A, title: T, status}]",
      { status: "uat" },
      "stories: [{id: A, title: T, status: uat}]",
    ],
    [
      "JSON",
      '{"stories": [{"id": "A", "title": "T"}]}',
      { status: "uat" },
      '{"stories": [{"id": "A", "title": "T", "status": "uat"}]}',
    ],
  ])("%s", async (_, before, patch, after) => {
    const { file, text } = backlogWith(before);
    const preview = file.preview("A", patch).toString();
    expect(text()).toBe(before);
    await file.update("A", () => patch);
    expect([text(), preview]).toEqual([after, after]);
  });

  test.each(Object.keys(SAVED_AS))("in %s", async (form) => {
    const { file, bytes } = backlogWith(SAVED_AS[form](`# é😀\n${TODO}`));
    await file.update("A", () => ({ status: "uat", uatFeedback: "ü\n😀" }));
    expect(bytes()).toEqual(SAVED_AS[form](`# é😀\n${item("status: uat", "uat_feedback: |-", "  ü", "  😀")}`));
  });
});

test.each([
  ["a plain story", TODO],
  ["no final line end", TODO.trimEnd()],
  ["flow style", "stories: [{ id: A, title: T, status: todo }]"],
  ["the older flags", item("status: todo", "done: false", "blocked: false", 'blocked_reason: ""')],
])("blocking and unblocking leaves %s as it was", async (_, original) => {
  const { file, text } = backlogWith(original);
  await file.update("A", () => ({ status: "blocked", blockedReason: "Which table?\nThere are two." }));
  await file.update("A", () => ({ status: "todo", blocked: false, blockedReason: "" }));
  expect(text()).toBe(original);
});

test("a change that changes nothing, or throws, writes nothing", async () => {
  const { file, path } = backlogWith(TODO);
  const { ino } = statSync(path);
  await file.update("A", () => undefined);
  await file.update("A", () => ({ status: "todo", blocked: false, reviewFeedback: "" }));
  await expect(file.update("A", () => JSON.parse("{"))).rejects.toThrow(SyntaxError);
  expect(statSync(path).ino).toBe(ino);
  expect(readdirSync(dirname(path))).toEqual(["backlog.yaml"]);
});

test("an editor's save during an update is kept", async () => {
  const { file, save, text } = backlogWith(TODO);
  const saves = [`# mine\n${TODO}`];
  const { before, after } = await file.update("A", () => {
    if (saves.length > 0) save(saves.pop());
    return { status: "uat" };
  });
  expect([before.status, after.status, text()]).toEqual(["todo", "uat", `# mine\n${item("status: uat")}`]);
});

test("a write keeps the file's mode, and goes through a link", async () => {
  const { path, text } = backlogWith(TODO);
  const link = join(temporaryFolder(), "backlog.yaml");
  symlinkSync(path, link);
  chmodSync(path, 0o660);
  await new BacklogFile(link).update("A", () => ({ status: "uat" }));
  expect([lstatSync(link).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o660]);
  expect(text()).toBe(item("status: uat"));
});

describe("a story that shares a node is changed alone", () => {
  const SHARED = `spare: &e { id: E, title: T, status: uat, uat_feedback: e }
stories:
  - &a
    id: A
    title: T
    status: &s uat
    uat_feedback: &f [one, two]
  - &b { <<: *a, id: B }
  - <<: *b
    id: C
  - id: D
    title: T
    status: *s
    uat_feedback: *f
    mine: *s
  - *e
`;
  test.each(["A", "B", "C", "D", "E"])("%s", async (id) => {
    const { file, text } = backlogWith(SHARED);
    const patch = { status: "in_progress", uatFeedback: "", reviewFeedback: "again" };
    const expected = file.read().stories.map((story) => (story.id === id ? { ...story, ...patch } : story));
    await file.update(id, () => patch);

    const { stories } = parse(text(), { merge: true });
    expect(file.read().stories).toEqual(expected);
    expect(stories.map(({ status }) => status)).toEqual(expected.map(({ status }) => status));
    expect(stories[3].mine).toBe("uat");
  });
});

describe("add", () => {
  const NEW = "- id: S-001\n  title: New\n  status: todo".replace(/^/gm, "  ");
  const FLOW = "{ id: S-001, title: New, status: todo }";

  test.each([
    ["stories: [] # none\nx: 1\n", `stories: # none\n${NEW}\nx: 1\n`],
    ["stories:", `stories:\n${NEW}`],
    [`${TODO}    # about A\n# the end\n`, `${TODO}    # about A\n${NEW}\n# the end\n`],
    [`${TODO}\n  - id: B\n    title: |\n      T\n`, `${TODO}\n  - id: B\n    title: |\n      T\n\n${NEW}\n`],
    ["stories:\n- { id: A, title: T }\n", `stories:\n- { id: A, title: T }\n- ${FLOW}\n`],
    ["stories: [{ id: A, title: T },]", `stories: [{ id: A, title: T }, ${FLOW},]`],
    ["{ stories: [] }", `{ stories: [${FLOW}] }`],
    ["stories:\n  id: A\n  title: T\n", `stories:\n  - id: A\n    title: T\n${NEW}\n`],
    [`${TODO}  -\n`, `${TODO}  -\n${NEW}\n`],
  ])("follows the layout of %j", async (before, after) => {
    const { file, text } = backlogWith(before);
    await file.add({ title: "New" });
    expect(text()).toBe(after);
  });

  test("numbers past the archive and past ids that are only required, each prefix by itself", async () => {
    const { file } = backlogWith(item("requires: [B-7]"), "stories: [{ id: S-0999 }, { id: B-2 }]");
    expect((await file.add({ title: "a" })).id).toBe("S-1000");
    expect((await file.add({ title: "b", prefix: "B" })).id).toBe("B-8");
  });

  test("keeps every field of the draft, and makes the title one plain line", async () => {
    const draft = {
      status: "blocked",
      blockedReason: "why: not",
      priority: -3,
      complexity: "low",
      trusted: false,
      requires: ["A"],
      acceptance: ["- a: b", "$(date)\n# c"],
      testing: ["command: npm test"],
      notes: "one\n  two",
    };
    const story = await backlogWith(TODO).file.add({ ...draft, title: "\x1b[31m- x:\n y" });
    expect(story).toMatchObject({ ...draft, title: "- x: y" });
  });

  test("refuses what it cannot write safely, and changes nothing", async () => {
    const original = "all: &all [{ id: A, title: T }]\n<<: { stories: *all }\n";
    const { file, text } = backlogWith(original);
    await expect(file.add({ title: "New" })).rejects.toThrow("cannot be written safely");
    expect(text()).toBe(original);
  });
});
