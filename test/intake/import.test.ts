import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { importFile } from "../../src/backlog/import/import.ts";
import { archivePathOf } from "../../src/project/project.ts";
import { survey } from "../../src/workflow/selection.ts";
import { backlogWith, SAVED_AS } from "../backlog/sample.ts";
import { TEST_DATA, temporaryFolder, writeFiles } from "../support/environment.ts";

const task = (number, fields = {}) => ({ id: `US-00${number}`, title: `Task ${number}`, passes: false, ...fields });
const prd = (userStories, about = { project: "shop" }) => JSON.stringify({ ...about, userStories }, null, "\t");

/** Each import is of a file in a new folder. */
function emptyBacklog() {
  const backlog = backlogWith("stories: []\n");
  const imports = (content, name = "tasks") => {
    const folder = temporaryFolder();
    writeFiles(folder, { [name]: content });
    return importFile(backlog.file, join(folder, name));
  };
  return { ...backlog, imports, order: () => survey(backlog.file.read()).ready.map(({ story }) => story.title) };
}

describe("prd.json", () => {
  test.each(Object.keys(SAVED_AS))("keeps text, dependencies and what has passed, saved as %s", async (form) => {
    const first = task(1, { title: "Café: 1", passes: true, description: "As a user", notes: "Mind", priority: 1 });
    const second = task(2, { acceptanceCriteria: ["a: b", "c"], dependsOn: ["US-001", "US-003"] });
    const { added } = await emptyBacklog().imports(SAVED_AS[form](prd([first, second, task(3)])));
    expect(added).toMatchObject([
      { id: "S-001", title: "Café: 1", status: "uat", description: "As a user", notes: "Mind" },
      { id: "S-002", status: "todo", acceptance: ["a: b", "c"], requires: ["S-001", "S-003"] },
      { id: "S-003" },
    ]);
  });

  test.each([[[3, 1, 1, 10]], [["medium", "High", "high", "low"]], [["P2", "P0", "P0", undefined]]])(
    "the priorities %j put the most urgent first, and ties in the file's order",
    async (priorities) => {
      const { imports, order } = emptyBacklog();
      await imports(prd(priorities.map((priority, index) => task(index + 1, { priority }))));
      expect(order()).toEqual(["Task 2", "Task 3", "Task 1", "Task 4"]);
    },
  );

  test("what is unclear is said", async () => {
    const { warnings } = await emptyBacklog().imports(prd([task(1, { passes: [], dependsOn: ["US-009"] })]));
    expect(warnings).toEqual([expect.stringContaining("read as not passed"), expect.stringContaining("needs US-009")]);
  });

  test.each([
    [prd([task(1, { priority: "soon" })]), /:\d+:\d+ US-001 has priority "soon"/],
    [prd([task(1), task(1)]), "US-001 is the id of an earlier story too"],
    [prd([task(1), task(2, { title: "" })]), 'US-002 has title ""'],
    [prd([task(1), task(2)]).slice(0, -20), /:\d+:\d+ This is not valid JSON/],
    ['{"name": "a package"}', 'it has no "userStories"'],
    [prd([]), "holds no tasks"],
    ["Only prose.", "ralph-tui plan"],
  ])("a fault adds nothing, and is named (%#)", async (content, message) => {
    const { imports, text } = emptyBacklog();
    await expect(imports(content)).rejects.toThrow(message);
    expect(text()).toBe("stories: []\n");
  });
});

describe("a second import", () => {
  test("adds nothing after a move, a rewording or archiving; a new task finds what it requires", async () => {
    const { imports, path, text, save } = emptyBacklog();
    await imports(prd([task(1), task(2), task(3)]));
    const before = text();
    expect(
      await imports(prd([task(1, { passes: true }), task(2, { title: "Reworded" }), task(3)]), "moved.json"),
    ).toMatchObject({ known: 3 });
    expect(text()).toBe(before);

    writeFiles("/", { [archivePathOf(path)]: before });
    save("stories: []\n");
    const renumbered = [
      task(1, { title: "New", dependsOn: ["US-002"] }),
      ...[1, 2, 3].map((n) => task(n + 1, { title: `Task ${n}` })),
    ];
    expect((await imports(prd(renumbered))).added).toMatchObject([{ id: "S-004", title: "New", requires: ["S-001"] }]);
  });

  test.each([
    ["another branch", [task(1), task(2, { dependsOn: ["US-001"] })], { project: "shop", branchName: "next" }],
    ["other titles", [task(1, { title: "a" }), task(2, { title: "b", dependsOn: ["US-001"] })], undefined],
  ])("of a file with the same ids and %s adds its own stories", async (_what, tasks, about) => {
    const { imports } = emptyBacklog();
    await imports(prd([task(1), task(2)]));
    expect((await imports(prd(tasks, about))).added).toMatchObject([
      { id: "S-003" },
      { id: "S-004", requires: ["S-003"] },
    ]);
  });

  test("knows a file that has changed its own name, and tells unnamed files with a task in common apart", async () => {
    const { file, path } = emptyBacklog();
    const imports = async (name, content) => {
      writeFiles(dirname(path), { [name]: content.replace(/^\w/gm, "- [ ] $&") });
      return (await importFile(file, join(dirname(path), name))).added.map(({ title }) => title);
    };
    await imports("a.md", "# Sprint 1\nOne\nTwo\nThree");
    expect(await imports("a.md", "# Sprint 2\nTwo\nThree\nFour")).toEqual(["Four"]);
    expect(await imports("a.md", "# Sprint 2\nTwo\nThree\nFour")).toEqual([]);
    expect(await imports("a.md", "# Search\nIndex\nOne")).toEqual(["Index", "One"]);

    for (const heading of ["", "# TODO\n"]) {
      await imports(`b${heading.length}.md`, `${heading}Export\nWrite tests`);
      expect(await imports(`c${heading.length}.md`, `${heading}Log in\nWrite tests`)).toEqual([
        "Log in",
        "Write tests",
      ]);
    }
    expect(await imports("moved.md", "Export\nWrite tests\nMore")).toEqual(["More"]);
  });

  test("at the same moment adds each story once", async () => {
    const { imports, order } = emptyBacklog();
    await Promise.all([1, 2].map(() => imports("- [ ] Same\n- [ ] Same\n")));
    expect(order()).toEqual(["Same", "Same"]);
  });
});

describe("Markdown", () => {
  test("each box is a story, and the items below it are its criteria", async () => {
    const { added } = await emptyBacklog().imports(`---
title: Shop
---
# Shop
## Export
- [x] UTF-8 support
- [ ] **T002** Export orders
  as CSV (depends on T003)
  - [ ] Commas are quoted
  - There is a header

  For the accountant.
* [] T003 Sort orders (requires care)
  Priority: high
- Later
  1. [X] 2.5 GB uploads
- [x](https://example.com) is a link

\`\`\`
- [ ] An example
\`\`\`
<!-- - [ ] A comment -->
`);
    expect(added).toMatchObject([
      { title: "UTF-8 support", status: "uat", notes: 'Listed under "Export".' },
      {
        title: "Export orders as CSV",
        requires: ["S-003"],
        acceptance: ["Commas are quoted", "There is a header"],
        description: "For the accountant.",
      },
      { title: "Sort orders (requires care)", status: "todo", priority: 99 },
      { title: "2.5 GB uploads", status: "uat" },
    ]);
  });

  test("in a PRD the sections are the stories, and their boxes the criteria", async () => {
    const { added, warnings } = await emptyBacklog().imports(`# PRD
## Quality gates
- [ ] npm test
### US-001: Store it
**Description:** As a user.

**Acceptance Criteria:**
- [x] It is stored
### Show it
**Depends on:** US-001
#### Acceptance criteria
- [x] It shows
- [ ] In red
`);
    expect(added).toMatchObject([
      { title: "Store it", status: "uat", description: "As a user.", acceptance: ["It is stored"] },
      { title: "Show it", status: "todo", description: "", requires: ["S-001"], acceptance: ["It shows", "In red"] },
    ]);
    expect(warnings).toEqual([expect.stringContaining('"npm test" is in no story')]);
  });
});

test.each([
  ["- [-] A", "is marked [-]"],
  ["- [/] A", "is marked [/]"],
  ["- [ ] ~~A~~ (no longer)", "is struck out"],
  [prd([task(1, { status: "Cancelled" })]), 'has the status "Cancelled"'],
])("a task that may not be wanted is neither lost nor built (%#)", async (content, reason) => {
  const { added } = await emptyBacklog().imports(content);
  expect(added).toMatchObject([{ status: "blocked", blockedReason: expect.stringContaining(reason) }]);
});

const FOLDER = join(TEST_DATA ?? "", "prd-json");

test.skipIf(!TEST_DATA || !existsSync(FOLDER))("three real files go into one backlog whole, and once", async () => {
  const { file } = emptyBacklog();
  for (const [name, size, passed] of [
    ["xrpl-cli-ng", 12, 3],
    ["higgsfield", 33, 30],
    ["demiarch", 46, 0],
  ]) {
    const path = join(FOLDER, `${name}.prd.json`);
    const { userStories } = JSON.parse(readFileSync(path, "utf8"));
    const { added } = await importFile(file, path);
    const idOf = (theirs) => added[userStories.findIndex(({ id }) => id === theirs)].id;

    expect([added.length, added.filter(({ status }) => status === "uat").length]).toEqual([size, passed]);
    expect(added).toMatchObject(
      userStories.map(({ title, description, acceptanceCriteria, dependsOn = [] }) => {
        return { title, description, acceptance: acceptanceCriteria, requires: dependsOn.map(idOf) };
      }),
    );
    expect(added[0].priority).toBeGreaterThan(added.at(-1).priority);
    expect((await importFile(file, path)).added).toEqual([]);
  }
  expect(file.warnings()).toEqual([]);
});
