// The present executable takes up what earlier releases left. samples.freeze.ts shows how each sample came about.
import { describe, expect, test } from "vitest";
import { ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { completes, scriptedModel, writes } from "../support/model.ts";
import { editStories, story } from "../support/project.ts";
import { frozenReleases, restore } from "./sample.ts";

const subjectOf = (id) => `story(${id}): Title of ${id}`;

/** The roles that the model was asked to play, in order, by story. */
function paidFor(model) {
  const runs = new Map(model.requests().map((request) => [request.headers["x-session-id"], request]));
  const roles = {};
  for (const { story, role } of runs.values()) roles[story] = [...(roles[story] ?? []), role];
  return roles;
}

/** The commits on the base are `subjects`, in any order, and no branch, worktree or uncommitted change is left. */
function expectOnlyLanded(project, subjects) {
  expect(project.landed().sort()).toEqual(subjects.toSorted());
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
}

describe.each(frozenReleases())("after release %s", (release) => {
  test("stories that were killed in mid-stage keep their work, and only the unfinished stage runs again", async () => {
    const project = restore(`${release}/mid-stage`);
    const ids = ["S-001", "S-002", "S-003", "S-004"];
    const startsBefore = project.journal("stage.start").length;
    const model = await scriptedModel({ [`${ENGINEER} S-001`]: [writes("rest.js", "rest\n")] });

    expect((await project.run("--ci", { model })).exitCode).toBe(0);

    expect(paidFor(model)).toEqual({
      "S-001": [ENGINEER, REVIEWER, QA],
      "S-002": [REVIEWER, QA],
      "S-003": [REVIEWER, QA],
      "S-004": [QA],
    });
    expectOnlyLanded(project, ids.map(subjectOf));
    expect(ids.map((id) => project.story(id).status)).toEqual(["uat", "uat", "uat", "uat"]);
    const firstStartOf = (id) =>
      project
        .journal("stage.start")
        .slice(startsBefore)
        .find(({ story }) => story === id);

    // Killed while the engineer worked: the uncommitted files are kept, at no attempt's cost.
    expect(["a.js", "old.js", "rest.js"].map(project.onBase)).toEqual(["half", "edited", "rest"]);
    expect(firstStartOf("S-001").attempt).toBe(1);

    // Killed in the checks: the saved verdict counts, and what the check left does not.
    expect([project.onBase("b.js"), project.has("litter")]).toEqual(["b", false]);
    expect(project.git("log", "--format=%b", "--grep=^story(S-002)")).toContain("Built b.");

    // Killed in the second review: the rejection's attempt and its two dollars still count.
    expect(project.onBase("c.js")).toBe("second");
    expect(firstStartOf("S-003")).toMatchObject({ attempt: 2, storyCost: expect.closeTo(2, 1) });

    // Killed in QA: both judges' tests are kept, and QA's edit to the code is not.
    expect(["d.js", "test/d.test.js", "test/e2e.test.js"].map(project.onBase)).toEqual(["d", "reviewer", "qa"]);
    expect(model.briefs(QA, "S-004")[0]).toContain("Added a test of d.");
  });

  test("a fast-forward that was killed halfway is finished with no agent", async () => {
    const project = restore(`${release}/mid-landing`);
    const { commit } = JSON.parse(project.read(".ralph/landing.json"));
    const model = await scriptedModel();

    expect((await project.run("--ci", { model })).exitCode).toBe(0);

    expect(paidFor(model)).toEqual({});
    expectOnlyLanded(project, [subjectOf("S-001")]);
    expect([project.git("rev-parse", "main"), project.story("S-001").status]).toEqual([commit, "uat"]);
    expect(["a.js", "b.js"].map(project.read)).toEqual(["new\n", "a long file\n"]);
  });

  test("a verdict that had not reached the backlog is written, and its question is filed once", async () => {
    const project = restore(`${release}/pending`);
    const model = await scriptedModel();
    project.git("switch", "main");
    project.git("branch", "--delete", "elsewhere");

    expect((await project.run("--ci", { model })).exitCode).toBe(0);

    expect(paidFor(model)).toEqual({ "S-001": [QA] });
    expectOnlyLanded(project, [subjectOf("S-001")]);
    expect(project.onBase("a.js")).toBe("a");
    expect(project.onBase("agent/QUESTIONS.md").match(/Which currency\?/g)).toHaveLength(1);
  });

  test("what waited for the operator still waits, for the same reasons, and costs nothing", async () => {
    const project = restore(`${release}/waiting`);
    const model = await scriptedModel();

    const { stdout } = await project.run("status");
    expect(stdout).toMatch(/S-001 +blocked .*Which table\?/);
    expect(stdout).toMatch(/S-002 +uat /);
    expect(stdout).toMatch(/S-003 +testing .*Your uncommitted held\.js/);
    expect(stdout).toMatch(/S-004 +in_progress .*Its plan waits for approval/);
    expect(await project.run("unblock S-004")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("S-004 is not blocked. Its plan waits for approval"),
    });

    expect((await project.run("--ci", { model })).exitCode).toBe(3);
    expect(paidFor(model)).toEqual({});
    expect([project.landed(), project.read("held.js")]).toEqual([[subjectOf("S-002")], "mine\n"]);
  });

  test("once the operator has answered, each story goes on from where it waited", async () => {
    const project = restore(`${release}/waiting`);
    const model = await scriptedModel({
      [`${ENGINEER} S-002`]: [writes("reworked.js", "v2\n")],
      "code-goal": [completes({ summary: "[x] S-004 works" })],
    });

    project.git("restore", "held.js");
    expect((await project.run("approve S-004")).exitCode).toBe(0);
    // The old loop.json still lists the plan's hold, which must not outlast the approval.
    expect((await project.run("status")).stdout).not.toContain("Its plan waits");
    expect((await project.run(["unblock", "S-001", "This year's"])).exitCode).toBe(0);
    expect((await project.run(["feedback", "S-002", "Make it blue"])).exitCode).toBe(0);
    expect((await project.run("ask --file ask-1")).stdout).toBe("Filed as S-005, to be reviewed.");
    expect((await project.run("--ci", { model })).exitCode).toBe(0);

    expect(paidFor(model)).toEqual({
      "S-001": [ENGINEER, REVIEWER, QA],
      "S-002": [ENGINEER, REVIEWER, QA],
      "S-004": [ENGINEER, REVIEWER, "code-goal", QA],
      "S-005": [REVIEWER, QA],
    });
    expectOnlyLanded(project, [
      ...["S-001", "S-002", "S-003", "S-004"].map(subjectOf),
      `${subjectOf("S-002")} (UAT rework)`,
      "story(S-005): Add a file",
    ]);
    const files = ["half.js", "landed.js", "reworked.js", "held.js", "S-004.txt", "asked.js"];
    expect(files.map(project.onBase)).toEqual(["half", "v1", "v2", "new", "S-004", "asked"]);
    expect(model.briefs(ENGINEER, "S-001")[0]).toContain("This year's");
    expect(model.briefs(ENGINEER, "S-002")[0]).toContain("Make it blue");
    expect(model.briefs(ENGINEER, "S-004")[0]).toContain("1. Use webhooks.");
  });

  test("what it approved or planned holds only for the story as it then read", async () => {
    const project = restore(`${release}/waiting`);
    const model = await scriptedModel({
      [`${ENGINEER} S-003`]: [writes("held.js", "never\n")],
      planner: [completes({ summary: "1. Poll." })],
    });
    project.git("restore", "held.js");
    editStories(project, (stories) => {
      for (const each of stories.slice(2, 4)) each.description = "Never delete.";
    });

    await project.run("--ci", { model });

    expect(paidFor(model)).toEqual({ "S-003": [ENGINEER, REVIEWER, QA], "S-004": ["planner", "plan-reviewer"] });
    expect(project.onBase("held.js")).toBe("never");
  });

  test("another story under the id of one that it landed neither reverts that nor takes its changelog entry", async () => {
    const project = restore(`${release}/waiting`);
    editStories(project, (stories) => void stories.splice(1, 1, story("S-002", { title: "Another" })));

    await project.run("--ci --story S-002", { model: await scriptedModel() });
    expect(project.has("S-002.txt")).toBe(true);
    expect((await project.run("revert S-002")).exitCode).toBe(0);

    expect([project.has("S-002.txt"), project.has("landed.js")]).toEqual([false, true]);
    expect(project.read("CHANGELOG.md").match(/^### .*/gm)).toEqual(["### S-002: Title of S-002"]);
  });

  test("a story that it landed can be reverted", async () => {
    const project = restore(`${release}/waiting`);

    expect((await project.run("revert S-002")).exitCode).toBe(0);

    expect(project.landed()).toEqual([subjectOf("S-002"), `Revert "${subjectOf("S-002")}"`]);
    expect([project.has("landed.js"), project.story("S-002").status]).toEqual([false, "blocked"]);
    expect(project.read("held.js")).toBe("mine\n");
  });
});
