import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { GH, SITE, standInGitHub } from "../support/github.ts";
import { ENGINEER, gate, startLoop } from "../support/loop.ts";
import { blocks, calls, completes, says, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { openTerminal } from "../support/terminal.ts";
import { PLANNER, PRD, plans, proposed } from "./samples.ts";

const IDEA = "Customers can export orders";
const changes = (project) => project.git("status", "--porcelain", "--untracked-files=all");

test("a sentence is planned, mended, kept until it is accepted, and built with its PRD", async () => {
  const project = newProject({ stories: [story("S-007", { status: "done" })], files: { "a.js": "const orders = 1;" } });
  const epic = { epic: "Export", milestone: "v1" };
  const button = proposed("button", { ...epic, requires: ["csv"] });
  const model = await scriptedModel({
    [PLANNER]: [
      [calls("read_file", { path: "a.js" }), writes("b.js", ""), plans(button)],
      plans(proposed("csv", { ...epic, requires: ["S-007"] }), button),
    ],
  });

  const unseen = await project.run(["plan", IDEA], { model });

  expect(unseen).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("`ralph-tui plan plan-1`") });
  expect(unseen.stdout).toMatch(/locked in.*Epic: Export \(milestone v1\).*csv works.*1 milestone, 1 epic, 2 stories/s);
  expect(JSON.stringify(model.toolResults(PLANNER))).toContain("const orders");
  expect(model.briefs(PLANNER)[0]).toContain("S-007 (done)");
  expect(model.briefs(PLANNER)[1]).toMatch(/button works.*"button" requires "csv"/s);
  expect([changes(project), project.git("branch")]).toEqual(["", "* main"]);

  const accepted = await project.run(["plan", IDEA, "--yes"], { model });

  expect([accepted.exitCode, model.briefs(PLANNER).length]).toEqual([0, 2]);
  expect(project.story("E-001")).toMatchObject({ title: "Export", type: "epic", milestone: "v1" });
  expect(project.story("S-009")).toEqual({
    id: "S-009",
    title: "Build button",
    status: "todo",
    complexity: "low",
    epic: "E-001",
    requires: ["S-008"],
    acceptance: ["button works"],
    source: "agent/prds/export-orders.md#button",
  });

  await project.run("--ci --story S-008", { model });
  expect(model.briefs(ENGINEER)[0]).toContain("Orders are locked in.");
  expect(project.onBase("agent/prds/export-orders.md")).toBe(PRD);
});

test("--yes lifts no ask and accepts no faults, which go back only twice", async () => {
  const project = newProject({ files: { ".env": "PASSWORD=swordfish" } });
  const circular = plans(proposed("a", { requires: ["a"] }));
  const model = await scriptedModel({ [PLANNER]: [[calls("read_file", { path: ".env" }), circular], circular] });

  const run = await project.run(["plan", IDEA, "--yes"], { model });

  expect(run).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("a → a") });
  expect(project.journal("permission.answer")).toMatchObject([{ answer: "deny", by: "nobody" }]);
  expect([model.briefs(PLANNER).length, changes(project)]).toEqual([3, ""]);
});

test("a running loop plans for its clients, and a proposal outlives it and a failed revision", async () => {
  const project = newProject({ files: { "idea.md": "Export" } });
  const revising = gate();
  const model = await scriptedModel({
    [PLANNER]: [says("Sounds good."), plans(proposed("a")), blocks("Which format?"), revising.step],
  });
  const loop = await startLoop(project, { model });
  const answers = (amount) => expect.poll(() => project.journal("errand.answered")).toHaveLength(amount);

  expect(await loop.send("propose", { source: "idae.md" })).toMatchObject({ ok: false });
  expect(await project.run("plan idea.md")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No proposal"),
  });
  expect(await loop.send("propose", { source: "idea.md", from: "mcp" })).toMatchObject({ id: "plan-2" });
  await answers(2);
  await loop.send("revise_proposal", { id: "plan-2", text: "Smaller" });
  await answers(3);
  expect(project.journal("errand.answered")[2].answer).toMatch(/plan-2 is as it was.*Which format/);
  await loop.send("revise_proposal", { id: "plan-2", text: "Larger" });
  await revising.reached;
  expect(await loop.send("accept_proposal", { id: "plan-2" })).toMatchObject({ ok: false });
  loop.kill("SIGKILL");
  await loop.exited;

  const next = await startLoop(project, { model });
  await answers(4);
  await expect.poll(() => next.live().proposals).toEqual([{ id: "plan-2", title: "Export orders" }]);
  expect((await project.run("plan plan-2 --yes")).stdout).toContain("Added S-001  Build a");
  await expect.poll(() => next.live().proposals).toEqual([]);
  expect(project.story("S-001").trusted).toBe(false);
  expect(model.briefs(PLANNER)[1]).toContain("> idea.md");
  expect(project.journal("notice")).toEqual([]);
});

test.skipIf(!GH)(
  "an issue is read through gh, planned once, on Claude Code, and its stories are not trusted",
  async () => {
    const project = newProject({ claude: true });
    await standInGitHub(project, { issues: [{ title: "Export", body: "Please, as CSV" }] });
    const model = await scriptedModel({ [PLANNER]: [plans(proposed("a", { epic: "Export" }))] });

    expect(await project.run("plan #1 --backend claude", { model })).toMatchObject({ exitCode: 3 });
    expect(await project.run("plan #1 --yes")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("plan-1"),
    });

    expect(model.briefs(PLANNER)[0]).toContain("> Please, as CSV");
    expect([project.story("E-001").trusted, project.story("S-001").trusted]).toEqual([false, false]);
    expect(project.read("agent/prds/export-orders.md")).toContain(`${SITE}/issues/1`);
  },
);

test("init --research writes nothing until the drafts are revised and picked from, in a terminal", async () => {
  const project = newProject({ files: { "CLAUDE.md": "Mine", "a.test.js": "" } });
  rmSync(project.path("agent"), { recursive: true });
  project.git("commit", "--quiet", "--all", "--message", "No backlog");
  const drafts = (content) =>
    completes({ documents: ["CLAUDE.md", "PRD.md", "TEST_PRACTICES.md"].map((name) => ({ name, content })) });
  const model = await scriptedModel({ onboarder: [drafts("A shop."), drafts("A book shop.")] });

  const terminal = openTerminal(project, { args: ["init", "--research"], model, size: [100, 60] });
  await terminal.sees("Draft of PRD.md", "A shop.", "Add a linter", "[p]ick");
  terminal.press("r\rIt sells books\r");
  await terminal.sees(/A book shop\..*\[p\]ick/s);
  expect(model.briefs("onboarder")[1]).toMatch(/A shop\..*It sells books/s);
  expect(changes(project)).toBe("");
  terminal.press("p\ry\rn\rn\ry\r");

  expect(await terminal.exited).toBe(0);
  expect(changes(project).split("\n")).toEqual(["?? agent/PRD.md", `?? ${BACKLOG}`, "?? ralph.yaml"]);
  expect(project.read("agent/PRD.md")).toBe("A book shop.\n");
  expect(project.story("S-001")).toMatchObject({ title: "Run the checks in CI", requires: [] });
});

test("import needs no git, and says what it did", async () => {
  const project = newProject({ git: false, files: { "TODO.md": "- [x] One\n- [ ] Two\n" } });
  expect((await project.run("import TODO.md")).stdout).toBe("S-001  uat   One\nS-002  todo  Two\nAdded 2 stories.");
  expect((await project.run("import TODO.md")).stdout).toBe("Added nothing. 2 tasks were imported before.");
});

test("the planner's questions are put before its proposal is accepted", async () => {
  const project = newProject();
  const asking = (...questions) => completes({ report: PRD, stories: [proposed("csv")], questions });
  const model = await scriptedModel({ [PLANNER]: [asking("PDF too?", "Who may?"), asking("Who else?")] });
  const terminal = openTerminal(project, { args: ["plan", IDEA], model, size: [100, 60] });
  await terminal.sees("[a]ccept");
  terminal.press("a\rNo PDF\r\r");
  await terminal.sees(/Who else\?.*\[a\]ccept/s);
  expect([changes(project), model.briefs(PLANNER)[1]]).toEqual(["", expect.stringMatching(/Q: PDF too\?\s+A: No PDF/)]);
  terminal.press("a\r\r");
  expect(await terminal.exited).toBe(0);
  expect(project.read("agent/prds/export-orders.md")).toContain("## Open questions\n\n- Who else?");
});

test("in a project that comes from another tool, its plan is built, its .ralph/ stays in git, and a stray key is named", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "blocked", needs: "S-009" })],
    files: {
      ".ralph/fix_plan.md": "### Task 1: Lend a book\n- [ ] store loans\n- [ ] print a slip\n",
      "a.csv": "a,b\n",
    },
  });
  expect(await project.run("import a.csv")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("The formats are: Beads,"),
  });
  expect(await project.run("import .ralph/fix_plan.md")).toMatchObject({
    stdout: "S-002  todo  Lend a book\nAdded 1 story.",
    stderr: "Format: plan",
  });

  const { all } = await project.run("--ci", { model: await scriptedModel() });

  expect(all).toContain('S-001 has the key "needs", which is ignored. Did you mean "requires"?');
  expect(project.landed(), all).toContain("story(S-002): Lend a book");
  expect(project.onBase(".ralph/fix_plan.md")).toContain("Task 1");
  project.write({ ".ralph/specs/api.md": "new" });
  expect(project.git("status", "--porcelain", "--untracked-files=all")).toBe("?? .ralph/specs/api.md");
});
