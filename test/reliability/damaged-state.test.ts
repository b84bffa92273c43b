// What the loop makes of a state.json that it cannot use.
import { expect, test } from "vitest";
import { ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { approves, completes, rejects, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const stateOf = (id) => `.ralph/tasks/${id}/state.json`;
const progressOf = (project, id) => JSON.parse(project.read(stateOf(id))).progress;
const tear = (project, id) => project.write({ [stateOf(id)]: project.read(stateOf(id)).slice(0, 200) });

test("an approved story is rebuilt with its cost and verdicts, and lands with no agent run; a later release's waits", async () => {
  const stories = [story("S-001"), story("S-002", { status: "in_progress" })];
  const later = '{"v":2}';
  const project = newProject({ stories, config: { checks: ["true"] }, files: { "a.js": "old\n" } });
  const model = await scriptedModel({
    [ENGINEER]: [[writes("a.js", "new\n"), completes({ summary: "Made it new." })]],
    [REVIEWER]: [rejects("Once more."), approves()],
  });
  project.write({ "a.js": "in the way\n", [stateOf("S-002")]: later, ".ralph/.gitignore": "*\n" });
  await project.run("--ci", { model });
  const before = progressOf(project, "S-001");
  const calls = model.requests().length;
  tear(project, "S-001");
  project.git("checkout", "a.js");

  const status = await project.run("status");
  expect(status.stderr).toContain("S-001/state.json is damaged");
  expect(status.stdout).toContain("S-002/state.json was written by a later release");
  const { exitCode, stdout } = await project.run("--ci", { model });

  expect(stdout).toMatch(/S-001\/state\.json is damaged.*kept as state\.json\.damaged-\w+/);
  expect([exitCode, project.story("S-001").status, model.requests().length]).toEqual([3, "uat", calls]);
  expect(project.git("log", "-1", "--format=%b")).toContain("Made it new.");
  const { cost, totalCost, failedAttempts, feedback, files, qa } = before;
  expect(progressOf(project, "S-001")).toMatchObject({ cost, totalCost, failedAttempts, feedback, files, qa });
  expect(failedAttempts).toBe(1);
  expect(project.read(stateOf("S-002"))).toBe(later);
  expect(project.journal("story.held").at(-1)).toMatchObject({ story: "S-002", kind: "person" });
});

test("a plan that waited still waits, and is not made again", async () => {
  const project = newProject({ stories: [story("S-001", { complexity: "high" })] });
  const model = await scriptedModel();
  await project.run("--ci", { model });
  const calls = model.requests().length;
  tear(project, "S-001");

  expect((await project.run("--ci", { model })).exitCode).toBe(3);
  expect(project.journal("story.held").map(({ kind }) => kind)).toEqual(["plan", "plan"]);
  expect(model.requests()).toHaveLength(calls);
  await project.run("--ci --yes", { model });
  expect([model.briefs("planner").length, model.briefs(QA).length, project.story("S-001").status]).toEqual([
    1,
    1,
    "uat",
  ]);
});
