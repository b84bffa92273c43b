import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { recordPaths } from "../../src/record/paths.ts";
import { readTimeline } from "../../src/record/read.ts";
import { ENGINEER, gate, REVIEWER, sendBack } from "../support/loop.ts";
import { approves, calls, completes, rejects, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const RUN_FILES = ["DECISIONS.md", "RESULTS.md", "THOUGHTS.md", "metadata.yaml"];
const runsOf = (project) => readdirSync(project.path(".ralph/runs")).sort();
const metadataOf = (project, run) => parse(project.read(`.ralph/runs/${run}/metadata.yaml`));
const plans = (status) => calls("todo_write", { todos: [{ content: "Quote the commas", status }] });

function expectInOrder(text, phrases) {
  let rest = text;
  for (const phrase of phrases) {
    expect(rest).toContain(phrase);
    rest = rest.slice(rest.indexOf(phrase) + phrase.length);
  }
}

test("after a rejection, a crash and a rework, the task folder alone tells what happened and why", async () => {
  const project = newProject({
    stories: [story("S-001", { title: "Export orders", description: "Accounting retypes them by hand." })],
    config: { checks: ["test -f export.js"] },
  });
  const killed = gate();
  const first = completes({
    summary: "Added the export.",
    changes: [{ path: "export.js", description: "writes the CSV" }],
    learnings: ["Amounts are in cents"],
    decisions: ["No CSV library"],
    assumptions: ["UTF-8 will do"],
  });
  const model = await scriptedModel({
    [ENGINEER]: [
      [plans("in_progress"), writes("export.js", "v1"), plans("completed"), first],
      [{ ...writes("empty.js", "half"), thinking: "The empty list needs a guard." }, killed.step],
      [writes("export.js", "v2"), completes({ summary: "Handled the empty list." })],
      [writes("export.js", "v3"), completes({ summary: "Added a header row." })],
    ],
    [REVIEWER]: [rejects("It throws on an empty list"), approves()],
  });

  const doomed = project.run("--ci", { model });
  await killed.reached;
  project.write({ ".ralph-temp/S-001/e2e.log": "kept for the resumed cycle" });
  doomed.kill("SIGKILL");
  await doomed;

  const crashed = runsOf(project)[2];
  const crashedFile = (name) => project.read(`.ralph/runs/${crashed}/${name}`);
  expect(crashedFile("RESULTS.md")).toMatch(/No result yet: .* or killed/);
  expect(crashedFile("THOUGHTS.md")).toContain("> The empty list needs a guard.");

  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(project.has(".ralph-temp/S-001/e2e.log")).toBe(true);
  await sendBack(project, "S-001", "Add a header row");
  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(project.has(".ralph-temp/S-001/e2e.log")).toBe(false);
  expect(project.git("status", "--porcelain")).toBe("");

  const task = (name) => project.read(`.ralph/tasks/S-001/${name}`);
  const [landing, reworked] = project.journal("story.landed").map(({ commit }) => commit);
  expectInOrder(task("README.md"), [
    ...["# S-001: Export orders", "moved it to: uat", "in 9 agent runs", "S-001 works", "retypes them by hand"],
    ...["[x] Quote the commas", "Added the export.", "Result: rejected", "It throws on an empty list"],
    ...["attempt 2", "crashed, as the loop was killed before", "Handled the empty list.", "Result: approved", landing],
    ...["uat → in_progress", "UAT feedback: Add a header row", "Added a header row.", reworked],
  ]);
  expectInOrder(task("CHANGELOG.md"), ["`export.js`: writes the CSV", "crashed", "`empty.js`", landing, reworked]);
  expectInOrder(task("TASK-CONTEXT.md"), ["S-001 works", "It throws on an empty list", "Add a header row"]);
  expectInOrder(task("ACTIVE-CONTEXT.md"), ["Amounts are in cents", "No CSV library", "UTF-8 will do"]);
  expect(task("PLAN.md")).toContain("- [x] Quote the commas");
  const timeline = readTimeline(recordPaths(project.root), "S-001");
  expect(timeline).toHaveLength(task("TIMELINE.md").trim().split("\n").length);
  expectInOrder(timeline.map(({ text }) => text).join("\n"), [
    "rejected",
    "crashed",
    "landed",
    "UAT feedback",
    "landed",
  ]);

  for (const run of runsOf(project)) {
    expect(readdirSync(project.path(`.ralph/runs/${run}`))).toEqual(expect.arrayContaining(RUN_FILES));
  }
  const [ended] = project.journal("stage.end");
  expect(metadataOf(project, ended.run)).toMatchObject({
    role: ENGINEER,
    model: project.journal("stage.start")[0].model,
    status: "ended",
    ended: ended.ts,
    tokens: { input: ended.usage.input, output: ended.usage.output },
    cost_usd: expect.closeTo(ended.cost, 5),
    commits: [project.journal("stage.checkpoint")[0].commit],
    learnings: ["Amounts are in cents"],
    assumptions: ["UTF-8 will do"],
  });
  expect(metadataOf(project, crashed)).toMatchObject({ status: "crashed", verdict: null, files: ["empty.js"] });
  expect(metadataOf(project, crashed).cost_usd).toBeGreaterThan(0);
  expect(project.journal("stage.briefed")).toEqual([]);
});

test("an ad-hoc run has a run folder but no story pages, and record.transcripts_mb prunes only its transcript", async () => {
  const project = newProject({ config: { record: { transcripts_mb: 0 } } });
  const model = await scriptedModel({ assistant: [completes({ summary: "In money.js." })] });

  await project.run(["ask", "Where are totals rounded?"], { model });

  const folder = `.ralph/runs/${runsOf(project)[0]}`;
  expect(project.read(`${folder}/THOUGHTS.md`)).toContain("Where are totals rounded?");
  expect(project.read(`${folder}/RESULTS.md`)).toContain("> In money.js.");
  expect(project.has(`${folder}/transcript.jsonl`)).toBe(false);
  expect(project.has(".ralph/tasks/ask-1/README.md")).toBe(false);
});
