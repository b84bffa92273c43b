import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { importFile } from "../../src/backlog/import/import.ts";
import { survey } from "../../src/workflow/selection.ts";
import { backlogWith, SAVED_AS } from "../backlog/sample.ts";
import { TEST_DATA, writeFiles } from "../support/environment.ts";
import { card, issue, link, OLDER_FILES, TASK_FILES } from "./task-files.ts";

function library(content = "stories: []\n") {
  const backlog = backlogWith(content);
  const root = dirname(dirname(backlog.path));
  const imports = (path, text?, options = {}) => {
    if (text !== undefined) writeFiles(root, { [path]: text });
    return importFile(backlog.file, join(root, path), { root, ...options });
  };
  const sample = (name, change = (text) => text) => imports(TASK_FILES[name].path, change(TASK_FILES[name].text));
  return { ...backlog, root, imports, sample };
}

const titlesOf = ({ added }) => added.map(({ title }) => title);
const has = (text) => expect.stringContaining(text);
const LISTED = { title: "List the books", status: "uat" };
const REFUSED = "A lent book is refused";

describe("each format", () => {
  test("Task Master keeps details, subtasks and test strategies, one tag at a time", async () => {
    const { sample, imports } = library();
    const { added, warnings } = await sample("Task Master");
    expect(added).toMatchObject([
      { ...LISTED, priority: 99 },
      {
        status: "todo",
        requires: ["S-001"],
        description:
          "To members.\n\nFor three weeks.\n\nSteps:\n- [x] Store loans\n  One row each.\n- [ ] Print a slip",
        testing: ["Lend one twice.", "Read the slip."],
      },
      { status: "blocked", blockedReason: has('"deferred"'), requires: ["S-002"] },
    ]);
    expect(warnings).toEqual([has('"kiosk"'), has('"complexityScore"')]);
    expect(titlesOf(await imports(".taskmaster", undefined, { tag: "Kiosk" }))).toEqual(["Scan a card"]);
    await expect(imports(".taskmaster", undefined, { tag: "web" })).rejects.toThrow("Its tags: master, kiosk.");
  });

  test("Task Master's tags may be wrapped in a key of their own", async () => {
    const wrapped = (text) => JSON.stringify({ version: "1.0.0", tasks: [], tags: JSON.parse(text) }, null, 2);
    const { sample } = library();
    expect(await sample("Task Master", wrapped)).toEqual(await library().sample("Task Master"));
    expect(await sample("Task Master")).toMatchObject({ added: [], known: 3 });
  });

  test("Task Master: a wrapped tag can be chosen, its faults have their place, and a tag may be called tags", async () => {
    const { imports } = library();
    const tag = (title) => ({ tasks: [{ id: 1, title }] });
    const text = JSON.stringify({ tags: { master: tag(""), kiosk: tag("Scan") } }, null, 2);
    await expect(imports("a.json", text)).rejects.toThrow(/a\.json:7:\d+ Task 1 has title ""/);
    expect(titlesOf(await imports("a.json", text, { tag: "kiosk" }))).toEqual(["Scan"]);
    expect(titlesOf(await imports("b.json", JSON.stringify({ tags: tag("Label") })))).toEqual(["Label"]);
    await expect(imports("state.json", '{ "tags": { "master": {} } }')).rejects.toThrow("no tasks in a known format");
  });

  test("Task Master: tasks that lie beside the tags are not dropped in silence", async () => {
    const text = { tasks: [{ title: "Old", testStrategy: "" }], master: { tasks: [{ title: "New" }] } };
    expect(await library().imports("tasks.json", JSON.stringify(text))).toMatchObject({
      added: [{ title: "New" }],
      warnings: [has("the list outside the tags")],
    });
  });

  test("Beads comes in the order of creation, with its epics and blockers, and without what is deleted", async () => {
    const { added, warnings } = await library().sample("Beads");
    expect(added).toMatchObject([
      { id: "E-001", title: "Loans", isEpic: true },
      LISTED,
      {
        epic: "E-001",
        requires: ["S-001"],
        priority: 100,
        description: "To members.\n\nFor three weeks.",
        acceptance: [REFUSED, "A slip is printed"],
      },
    ]);
    expect(warnings).toEqual([has('"lib-9z"'), has('"related"')]);
  });

  test("Beads: the later of two lines counts, a deleted blocker holds nothing, and a broken line is named", async () => {
    const lines = [
      issue("a", "Old"),
      issue("a", "New", { dependencies: [link("blocks", "b")] }),
      issue("b", "Gone", { status: "tombstone" }),
    ];
    const { imports } = library();
    await expect(imports("x.jsonl", lines.join("\n<<<<<<< HEAD\n"))).rejects.toThrow("x.jsonl:2 This line is not");
    expect((await imports("x.jsonl", lines.join("\n"))).added).toMatchObject([{ title: "New", requires: [] }]);
    expect(await imports("list.json", `[${lines.join(",\n")}]`)).toMatchObject({ format: "Beads", known: 1 });
  });

  test("a task of Backlog.md is one story", async () => {
    const { added, warnings } = await library().sample("Backlog.md");
    expect(added).toMatchObject([
      { description: "To members.", acceptance: ["A slip is printed", REFUSED], notes: has("Mind the holidays.") },
    ]);
    expect(warnings).toEqual([has('"labels"')]);
  });

  test("a folder of Backlog.md comes whole, and a subtask does not wait for its own parent", async () => {
    const { root, imports, file } = library();
    writeFiles(join(root, "backlog"), {
      "completed/task-1 - Books.md": card("task-1", "Books"),
      "tasks/task-10 - Fines.md": card("task-10", "Fines", "dependencies: [TASK-2.01]"),
      "tasks/task-2 - Loans.md": card("task-2", "Loans", "dependencies: [task-1]", "## Acceptance Criteria\n- [ ] a"),
      "tasks/task-2.1 - Lend.md": card("task-2.1", "Lend", "parent_task_id: task-2\ndependencies: [task-2]"),
      "tasks/readme.md": "- [ ] Not a task",
    });
    const { added, warnings } = await imports("backlog");
    expect(added).toMatchObject([
      { id: "E-001", title: "Loans", requires: [] },
      { id: "S-001", title: "Lend", epic: "E-001", requires: [] },
      { id: "S-002", title: "Fines", requires: ["S-001"] },
    ]);
    expect(warnings).toEqual([has('"readme.md"'), has('"completed"'), has("E-001 is an epic")]);
    expect(survey(file.read()).ready.map(({ story }) => story.title)).toEqual(["Lend"]);
  });

  test("Backlog.md: a retitled task is the same, and a new one under an archived task's id is not", async () => {
    const { root, imports } = library();
    const write = (id, title, day) => writeFiles(root, { [`tasks/${id}.md`]: card(id, title, `created_date: ${day}`) });
    for (const id of ["task-1", "task-2", "task-3"]) write(id, `Title of ${id}`, "2026-03-01");
    await imports("tasks");
    write("task-1", "Retitled", "2026-03-01");
    write("task-3", "Another", "2026-04-01");
    expect(titlesOf(await imports("tasks"))).toEqual(["Another"]);
  });

  test("a phase of spec-kit is a story, whose criterion is the independent test", async () => {
    const { added, warnings } = await library().sample("spec-kit");
    expect(added).toMatchObject([
      { title: "Setup", status: "uat" },
      {
        title: "Lend a book",
        status: "todo",
        requires: ["S-001"],
        description: has("- [x] T002 [P] [US1] Store loans\n- [ ] T003"),
        acceptance: [`${REFUSED}.`],
        notes: has("specs/001-loans/tasks.md"),
      },
    ]);
    expect(warnings).toEqual([has('"Parallel Opportunities"')]);
  });

  test("a phase whose steps are headings is finished when all of those are", async () => {
    const text = "## Phase 1: A\n### T001: a ✅\n## Phase 2: B\n### T002: b ✅\n### T003: c\n";
    expect((await library().imports("tasks.md", text)).added).toMatchObject([{ status: "uat" }, { status: "todo" }]);
  });

  test("Kiro's subtasks and checkpoints are steps, and what is optional holds nothing up", async () => {
    expect((await library().sample("Kiro")).added).toMatchObject([
      LISTED,
      {
        title: "Lend a book",
        status: "todo",
        requires: ["S-001"],
        description: expect.stringMatching(/2\.1 Store loans\n {2}- One row each.*2\.2 Print.*Then: Checkpoint/s),
      },
      { title: "Charge fines", status: "blocked", blockedReason: has("is optional") },
    ]);
  });

  test("a group of OpenSpec is a story, unless it only verifies the one before", async () => {
    expect((await library().sample("OpenSpec")).added).toMatchObject([
      LISTED,
      { requires: ["S-001"], description: expect.stringMatching(/2\.1 Store loans.*3\.1 Run the linter/s) },
    ]);
  });

  test("a plan's tasks are stories in order, and what lies outside them is named", async () => {
    const { added, warnings } = await library().sample("plan");
    expect(added).toMatchObject([
      { ...LISTED, acceptance: [has("the steps")], testing: ["`npm test`"] },
      { requires: ["S-001"], description: "- [ ] store loans\n- [ ] print a slip", acceptance: [`${REFUSED}.`] },
    ]);
    expect(warnings).toEqual([has('"Overview", "Afterwards"'), has('"tell the members"')]);
  });

  test("a plan's phases only group its tasks, and a task that names what it needs waits for that alone", async () => {
    const text = `## Phase 1\n### Task 1: A\n\`\`\`\n### Task 9: An example\n\`\`\`\n### Task 2: B\n- [ ] b
## Phase 2\n### Task 3: C\n**Depends on:** Task 1\n### Task 4: ~~D~~\n### Task 5: E\n- [ ] e\n`;
    expect((await library().imports("plan.md", text)).added).toMatchObject([
      { title: "A", requires: [] },
      { title: "B", requires: ["S-001"] },
      { title: "C", requires: ["S-001"] },
      { status: "blocked" },
      { title: "E", requires: ["S-002", "S-003"] },
    ]);
  });

  test("a task may need a range of others, or a later one", async () => {
    const needs = ["Task 3", "", "", "Task 3", "Tasks 2-4"];
    const text = needs.map((need, index) => `## Task ${index + 1}: Do\n${need && `Depends on: ${need}`}\n`).join("");
    const { added, warnings } = await library().imports("plan.md", text);
    expect(added.map(({ requires }) => requires.join())).toEqual(["S-003", "S-001", "", "S-003", "S-002,S-003,S-004"]);
    expect(warnings).toEqual([]);
  });

  test("a task whose steps only run and test joins the one before, and one that writes tests does not", async () => {
    const text = `## 1. Lend\n- [ ] 1.1 Store loans\n## 2. Testing\n- [ ] 2.1 Add tests\n- [ ] 2.2 Run them
## 3. Validation and testing\n- [ ] 3.1 Run the linter\n- [ ] 3.2 Manually lend one\n## 4. Migrate\n- [ ] 4.1 Run the script\n`;
    expect(titlesOf(await library().imports("tasks.md", text))).toEqual(["Lend", "Testing", "Migrate"]);
  });

  test("a plan's rule on tests goes to every story, and the rest of its opening is named", async () => {
    const text =
      "# Loans\n\nNeeds the catalogue.\n\n**Tests**: Come first.\n\n## Phase 1: Lend\n- [ ] T001 Store loans\n";
    expect(await library().imports("tasks.md", text)).toMatchObject({
      added: [{ testing: ["Come first."] }],
      warnings: [has(': "Needs the catalogue.".')],
    });
  });

  test("Beads: criteria typed in a shell are told apart, and an epic that nobody would work on is named", async () => {
    const lines = [
      issue("a", "Lend", { acceptance_criteria: "- One\\n- Ends in \\n" }),
      issue("b", "Fines", { issue_type: "epic" }),
    ];
    expect(await library().imports("x.jsonl", lines.join("\n"))).toMatchObject({
      added: [{ acceptance: ["One", "Ends in \\n"] }, { id: "E-001" }],
      warnings: [has("E-001 is an epic with no open story")],
    });
  });

  test("a parent that is nowhere is named", async () => {
    const orphan = card("task-2.1", "Lend", "parent_task_id: task-2");
    expect((await library().imports("a.md", orphan)).warnings).toEqual([has('not imported: "task-2"')]);
  });

  test("what a prd.json says beside its stories is named", async () => {
    const text = JSON.stringify({ project: "Library", qualityGates: ["lint"], userStories: [{ title: "Lend" }] });
    expect((await library().imports("prd.json", text)).warnings).toEqual([has(': "qualityGates".')]);
  });

  test.each([
    ["notes.org", "* Desk\n- [ ] Lend\n- [ ] Return\n- [X] Renew\n"],
    ["todo.adoc", "= Desk\n\n* [ ] Lend\n* [ ] Return\n* [x] Renew\n"],
    ["TODO.rst", "Desk\n====\n\n- [ ] Lend\n- [ ] Return\n- [x] Renew\n"],
    ["releases.md", "## 1.1\n- [ ] Lend\n- [ ] Return\n## 1.2 (autumn)\n- [ ] Renew\n"],
    ["named-releases.md", "## 1.4 Desk\n- [ ] Lend\n- [ ] Return\n## 2.0 Web\n- [ ] Renew\n"],
    ["ids.md", "## 1. Desk\n- [ ] LIB-1: Lend\n- [ ] LIB-2: Return\n## 2. Web\n- [ ] LIB-3: Renew\n"],
    ["ranks.md", "## 1. Desk\n- [ ] Lend\n  - Priority: 2\n- [ ] Return\n## 2. Web\n- [ ] Renew\n  - Priority: 1\n"],
  ])("%s is a checklist, as it was for release 0.1.0", async (path, text) => {
    expect(titlesOf(await library().imports(path, text))).toEqual(["Lend", "Return", "Renew"]);
  });

  test("--format plan makes stories of headings without numbers, and the file stays a plan", async () => {
    const { imports } = library();
    const text = "# Library\n## Books\n- [ ] Books\n- [ ] b\n## Loans\n- [ ] Loans\n";
    expect(titlesOf(await imports("a.md", text, { format: "Plan" }))).toEqual(["Books", "Loans"]);
    expect(titlesOf(await imports("a.md", `${text}## Fines\n- [ ] c\n- [ ] d\n`))).toEqual(["Fines"]);
  });
});

describe.each(Object.keys(TASK_FILES))("%s", (name) => {
  const TYPED = {
    ...SAVED_AS,
    "in capitals": (text) =>
      text
        .replace(/(?<!\\)[a-z]/g, (letter) => letter.toUpperCase())
        .replace(/: (TRUE|FALSE)/g, (flag) => flag.toLowerCase()),
    "in small letters": (text) => text.toLowerCase(),
    "with an empty line after each": (text) => `\n${text.replaceAll("\n", "\n\n")}`,
    "with spaces at the ends of lines": (text) => text.replaceAll("\n", "  \n"),
  };

  test("reads the same however it is saved or typed, and is added once", async () => {
    const gist = ({ format, added }) =>
      JSON.stringify([format, added])
        .replace(/(\\n| )+/g, " ")
        .toLowerCase();
    const clean = library();
    const expected = await clean.sample(name);
    expect(expected.format).toBe(name);
    for (const [form, change] of Object.entries(TYPED)) {
      expect(gist(await library().sample(name, change)), form).toBe(gist(expected));
      expect((await clean.sample(name, change)).added, form).toEqual([]);
    }
  });
});

describe("a second import", () => {
  test("of a plan that was ticked off and archived adds only its new task", async () => {
    const { imports, sample } = library();
    await sample("OpenSpec");
    const text = `${TASK_FILES.OpenSpec.text.replaceAll("[ ]", "[x]")}\n## 4. Fines\n- [ ] 4.1 Charge them\n`;
    const { added } = await imports("openspec/changes/archive/2026-03-01-add-loans/tasks.md", text);
    expect(added).toMatchObject([{ title: "Fines", requires: ["S-002"] }]);
    expect(titlesOf(await imports("openspec/changes/other/tasks.md", TASK_FILES.OpenSpec.text))).toHaveLength(2);
  });

  const released = readFileSync(new URL("imported-by-0.1.0.yaml", import.meta.url), "utf8");
  const files = Object.values(TASK_FILES).map(({ path, text }) => [path, text]);

  test.each([...files.slice(2), ...Object.entries(OLDER_FILES)])(
    "of %s adds nothing to what release 0.1.0 made of it",
    async (path, text) => {
      const backlog = library(released);
      expect((await backlog.imports(path, text)).known).toBeGreaterThan(0);
      expect(backlog.text()).toBe(released);
    },
  );

  test("after release 0.1.0 adds only the new boxes of a plan that grew, and only the new files of a folder", async () => {
    const { root, imports, sample } = library(released);
    const boxes = ["a", "b", "c", "d", "e"];
    const grown = await sample(
      "plan",
      (text) => `${text}### Task 3: More\n${boxes.map((box) => `- [ ] ${box}\n`).join("")}`,
    );
    expect(titlesOf(grown)).toEqual(boxes);

    const { path, text } = TASK_FILES["Backlog.md"];
    writeFiles(root, { [path]: text, "backlog/tasks/task-3.md": card("task-3", "Fines") });
    expect(await imports("backlog")).toMatchObject({ added: [{ title: "Fines" }], warnings: [has("task-2")] });
  });
});

test.each([
  ["features.json", '[{"description": "Lend", "steps": ["a"], "passes": false}]'],
  [".vscode/tasks.json", '{"version": "2.0.0", "tasks": [{"label": "build"}]}'],
  ["export.jsonl", '{"title": "a"}\n{"title": "b"}\n'],
  ["tasks.yaml", "tasks:\n  - title: Lend\n    notes: |\n      - [ ] a\n"],
  ["export.csv", 'Title,Body\nLend,"Steps:\n- [ ] a"\n'],
  ["tasks.org", "* TODO Lend\n- [ ] a\n"],
  ["todo.txt", "(A) Lend a book +desk\n"],
  ["README.md", "# Library\n## 1. Install\nRun it.\n## 2. Use\n- Lend\n"],
  ["docs/a.md", "- [ ] a\n", "docs"],
  ["TODO.md", "- [ ] a\n", "TODO.md", { format: "jira" }],
])("%s is refused with the list of formats (%#)", async (path, content, given = path, options = {}) => {
  const { root, imports, text } = library();
  writeFiles(root, { [path]: content });
  await expect(imports(given, undefined, options)).rejects.toThrow(
    "The formats are: Beads, Task Master, prd.json, Backlog.md, spec-kit, Kiro, OpenSpec, plan, checklist.",
  );
  expect(text()).toBe("stories: []\n");
});

const SAMPLES = join(TEST_DATA ?? "", "task-files");

test.skipIf(!TEST_DATA || !existsSync(SAMPLES)).each([
  ["task-master.json", 2, { requires: ["S-001"], description: expect.stringMatching(/whole cents.*Store the codes/s) }],
  ["beads.jsonl", 2, { requires: ["S-001"] }],
  ["backlog-md-task.md", 1, { acceptance: [expect.any(String), has("expired")] }],
  ["spec-kit-tasks.md", 2, { requires: ["S-001"], acceptance: [has("expired")] }],
  ["plan-with-steps.md", 2, { requires: ["S-001"], description: has("expired") }],
])("the sample %s gives its stories", async (name, size, last) => {
  const { added } = await importFile(library().file, join(SAMPLES, name));
  expect(added).toHaveLength(size);
  expect(added.at(-1)).toMatchObject({ title: "Add vouchers", ...last });
  expect(JSON.stringify(added.at(-1))).toContain("expired code");
});
