import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { redactor } from "../../src/base/secrets.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { Recorder } from "../../src/record/recorder.ts";
import { NO_USAGE } from "../../src/workflow/cost.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { temporaryFolder } from "../support/environment.ts";
import { writeState } from "../support/stories.ts";

const GOAL = { title: "Export", description: "", acceptance: [], notes: "" };
const VERDICT = { verdict: "complete", summary: "Did it." };

/** A loop's recorder as it starts. A second one on the same paths is the start after a crash. */
function newLoop({ paths = recordPaths(temporaryFolder()), limit = undefined } = {}) {
  const recorder = new Recorder(paths, redactor(["the-whole-secret"]), limit);
  recorder.onFailure = (error) => {
    throw error;
  };
  recorder.closeAbandonedRuns();
  const task = (name) => readFileSync(join(paths.task("S-1"), name), "utf8");

  function start(run, { story = "S-1", stage = "implement", role = "fullstack-developer" } = {}) {
    const emit = (type, fields = {}) => recorder.emit({ type, story, run, ...fields });
    const read = (name) => readFileSync(join(paths.run(run), name), "utf8");
    emit("stage.start", { stage, role, model: "a-model", attempt: 1, storyCost: 0 });
    const agent = {
      emit,
      read,
      metadata: () => parse(read("metadata.yaml")),
      brief(brief = "Do it", goal = GOAL) {
        emit("stage.briefed", { brief, goal });
        return agent;
      },
      end: (result = "complete", verdict = undefined) =>
        emit("stage.end", { stage, role, result, verdict, cost: 0, usage: NO_USAGE, ms: 1 }),
    };
    return agent;
  }
  return { paths, recorder, start, task };
}

test("a brief reaches the task folder, redacted, and nothing else", () => {
  const { paths, recorder, start, task } = newLoop();
  const heard = [];
  recorder.subscribe(({ type }) => heard.push(type));
  start("r1").brief("Use the-whole-secret");
  expect(task("TASK-CONTEXT.md")).toContain("    Use [redacted]");
  expect(heard).toEqual(["stage.start"]);
  for (const file of [paths.journal, paths.stream("S-1"), paths.snapshot])
    expect(readFileSync(file, "utf8")).not.toContain("Use ");
});

test("a run with nothing to report says so, under no empty heading", () => {
  const { start, task } = newLoop();
  const run = start("r1", { stage: "audit", role: "security-auditor" }).brief();
  run.end("no verdict");
  expect(run.read("THOUGHTS.md")).toContain("The agent gave no reasoning.");
  expect(run.read("RESULTS.md")).toMatch(/^# Results: security-auditor on S-1\n\nResult: no verdict \(.*\)\.\n$/);
  expect(run.read("DECISIONS.md")).toMatch(/^# .*\n\nThe agent has given no verdict.*\n$/);
  for (const name of ["PLAN.md", "CHANGELOG.md", "ACTIVE-CONTEXT.md"]) expect(task(name)).toMatch(/^# .*\n\nNo .*\n$/);
});

test("the task folder holds a report and what QA found, and the run folder each finding's evidence", () => {
  const { start, task } = newLoop();
  const run = start("r1").brief();
  const bugs = [{ title: "Slow start", notes: "It takes a minute." }];
  const ideas = [{ title: "Cache it", description: "Saves a call.", category: "devops" }];
  run.end("complete", { ...VERDICT, report: "See line 1.", e2e: { passed: 4, failed: 1 }, bugs, ideas });
  expect(task("README.md")).toMatch(/> See line 1\..*4 passed, 1 failed.*- Slow start/s);
  expect(run.read("RESULTS.md")).toMatch(/Slow start\n\n> It takes a minute\..*Cache it\n\n> Saves a call\./s);
});

test("the task folder tells once why each attempt failed", () => {
  const { start, task } = newLoop();
  const run = start("r1").brief();
  run.emit("check.output", { text: "expected 2" });
  run.emit("check.end", { kind: "check", command: "npm test", ok: false, ms: 1 });
  run.end("checks failed: `npm test` failed with exit code 1:\n\nexpected 2");
  start("r2").brief().end("refused: It edits vendor/a.js.");
  expect(task("README.md").match(/expected 2/g)).toHaveLength(1);
  expect(task("README.md")).toMatch(/Result: refused \(.*\)\.\n\n> It edits vendor\/a\.js\./);
});

test(".ralph-temp is made when needed, ignores itself in git, outlives a restart, and is emptied for a new cycle", () => {
  const { paths, start } = newLoop();
  start("r1").brief();
  expect(readFileSync(join(paths.live, ".gitignore"), "utf8")).toBe("*\n");
  const { recorder } = newLoop({ paths });
  expect(existsSync(paths.stream("S-1"))).toBe(true);
  recorder.clearLive("S-1");
  expect([existsSync(paths.story("S-1")), existsSync(paths.task("S-1"))]).toEqual([false, true]);
});

test("a stage that ends before its agent has no run folder, but the story tells why", () => {
  const { paths, recorder, start, task } = newLoop();
  const run = start("r1");
  recorder.emit({ type: "check.output", story: "S-1", text: "npm ERR! no such package" });
  recorder.emit({ type: "check.end", story: "S-1", kind: "setup", command: "npm ci", ok: false, ms: 1 });
  run.end("could not go on");
  for (let tries = 0; tries < 3; tries++) run.emit("story.held", { status: "in_progress", reason: "Setup fails" });
  start("r2").brief();
  expect(existsSync(paths.run("r1"))).toBe(false);
  expect(task("README.md")).toMatch(
    /No agent ran\.\n\nResult: could not go on .*\n\nFailed \(setup\): `npm ci`\n\n {4}npm ERR! no such package/,
  );
  expect(task("README.md").match(/Setup fails/g)).toHaveLength(1);
});

test("a run that had finished when the loop was killed keeps its verdict and cost, and goes on in the same folder", () => {
  const { paths, start, task } = newLoop();
  const run = start("r1").brief();
  run.emit("model.usage", { model: "a-model", usage: { ...NO_USAGE, output: 7 }, cost: 0.5 });
  const underway = { stage: "implement", run: "r1", asked: [], verdict: VERDICT };
  writeState(paths, "S-1", { progress: NO_PROGRESS, underway });

  const next = newLoop({ paths });
  expect(run.metadata()).toMatchObject({
    status: "crashed",
    verdict: "complete",
    result: expect.stringContaining("killed after"),
  });
  next.start("r1").end("complete", VERDICT);
  newLoop({ paths });

  expect(run.metadata()).toMatchObject({ status: "ended", result: "complete", cost_usd: 0.5, tokens: { output: 7 } });
  expect(task("README.md").match(/^### /gm)).toHaveLength(1);
  expect(task("README.md")).toContain("the loop was killed after the agent gave its verdict");
  expect(readdirSync(paths.openRuns)).toEqual([]);
});

test("streamed text is appended, and no page is rewritten for it", () => {
  const { paths, start } = newLoop();
  const run = start("r1").brief();
  const written = () => ["metadata.yaml", "RESULTS.md"].map((name) => statSync(join(paths.run("r1"), name)).mtimeMs);
  const before = written();
  for (const text of ["One ", "thought\nin two lines"]) run.emit("agent.thinking", { text });
  run.emit("agent.text", { text: "Found it", parent: "t0" });
  run.emit("tool.start", { id: "t1", tool: "run_command", input: { command: "npm test" } });
  run.emit("tool.end", { id: "t1", ok: false, output: "2 failed", ms: 1 });
  expect(run.read("THOUGHTS.md").split("\n\n").slice(2)).toEqual([
    "The agent thinks:",
    "> One thought\n> in two lines",
    "A sub-agent says:",
    "> Found it",
    "- `run_command` `npm test`\n- A call failed: 2 failed",
  ]);
  expect(written()).toEqual(before);
});

test("what the operator and the policy decided is among the run's decisions", () => {
  const run = newLoop().start("r1").brief();
  run.emit("permission.decision", { tool: "run_command", subject: "git push", action: "deny", reason: "Never." });
  run.emit("operator.steer", { text: "Keep the flag" });
  expect(run.read("DECISIONS.md")).toContain(
    "- denied run_command git push: Never.\n- the operator says: Keep the flag",
  );
});

test("an agent's text forges no heading, tag, key or control sequence in any file", () => {
  const { paths, start } = newLoop();
  const text = '# Forged\u001b[2J\r## Forged\n```\n\\<h1>Forged</h1>\n"\nstatus: forged\u009b\n- 2020 forged `';
  const run = start("r1").brief(text, { title: text, description: text, acceptance: [text], notes: text });
  run.emit("agent.text", { text });
  run.emit("tool.start", { id: "t", tool: "run_command", input: { command: text } });
  run.emit("todos.changed", { todos: [{ content: text, status: "pending" }] });
  run.emit("stage.checkpoint", { commit: "abc", files: [text] });
  run.end(text, { verdict: "rejected", summary: text, feedback: text, learnings: [text], decisions: [text] });

  for (const folder of [paths.run("r1"), paths.task("S-1")]) {
    for (const name of readdirSync(folder).filter((each) => /\.(md|yaml)$/.test(each))) {
      const content = readFileSync(join(folder, name), "utf8");
      expect(content, name).not.toMatch(/[^\P{Cc}\n]|^(- )?#+ Forged|^status: forged|^- 2020/mu);
      if (name.endsWith(".md")) expect(marked.parse(content), name).not.toContain("<h1>Forged</h1>");
    }
  }
  expect(run.metadata()).toMatchObject({ status: "ended", learnings: [expect.stringContaining('"\nstatus: forged')] });
});

test.each([false, true])("pruning takes the oldest transcripts only (sizes lost: %s)", (sizesLost) => {
  const { paths, recorder, start } = newLoop({ limit: 3500 });
  const work = (id, story) => {
    const run = start(id, { story }).brief();
    recorder.transcribe(id, "x".repeat(1000));
    return run;
  };
  work("r0", "S-2");
  for (const id of ["r1", "r2", "r3"]) work(id, "S-1").end();
  if (sizesLost) rmSync(paths.transcriptSizes);
  work("r4", "S-1").end();

  const kept = readdirSync(paths.runs).filter((run) => existsSync(paths.transcript(run)));
  expect(kept).toEqual(["r0", "r3", "r4"]);
  expect(readdirSync(paths.run("r1"))).toEqual(expect.arrayContaining(["THOUGHTS.md", "RESULTS.md", "DECISIONS.md"]));
});
