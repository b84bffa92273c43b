import { expect, test } from "vitest";
import { recordPaths } from "../../src/record/paths.ts";
import { readStats } from "../../src/record/stats/stats.ts";
import { statsLines } from "../../src/record/stats/tables.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

const MINUTE = 60_000;
const ROLES = { implement: "fullstack-developer", review: "code-reviewer", errand: "assistant" };

const at = (minute, type, fields = {}) => ({ v: 1, ts: new Date(minute * MINUTE).toISOString(), type, ...fields });
const moves = (minute, story, from, to) => at(minute, "story.transition", { story, from, to, note: "" });
const picked = (minute, story) => moves(minute, story, "todo", "in_progress");
const runs = (minute) => [at(minute, "loop.start", { backend: "api" }), at(minute, "loop.state", { state: "running" })];
const lands = (minute, story) => [
  at(minute, "landing.start", { story }),
  at(minute, "landing.end", { story }),
  at(minute, "story.landed", { story, commit: "abc" }),
  moves(minute, story, "testing", "uat"),
];

/** A stage from minute `from` to minute `to`, with one call at its end. */
function stage(
  from,
  to,
  story,
  name,
  { model = "sonnet", attempt = 1, cost = 1, result = "complete", run = `${story}${from}`, backend = undefined } = {},
) {
  const about = { story, run, stage: name, role: ROLES[name] };
  return [
    at(from, "stage.start", { ...about, backend, model, attempt }),
    at(to, "model.usage", { story, run, model, cost, usage: { input: 10, output: 5, cacheRead: 90, cacheWrite: 0 } }),
    at(to, "stage.end", { ...about, result, cost, ms: (to - from) * MINUTE }),
  ];
}

function statsFrom(text) {
  const root = temporaryFolder();
  if (text !== undefined) writeFiles(root, { ".ralph/journal.jsonl": text });
  return readStats(recordPaths(root));
}

const journal = (events) =>
  events
    .flat()
    .toSorted((a, b) => a.ts.localeCompare(b.ts))
    .map((event) => `${JSON.stringify(event)}\n`)
    .join("");
const stats = (...events) => statsFrom(journal(events));

test("stories that run at once each get their own time and cost", async () => {
  const result = await stats(
    runs(0),
    picked(0, "A"),
    stage(0, 4, "A", "implement", { cost: 2 }),
    stage(4, 6, "A", "review", { model: "opus", result: "rejected" }),
    moves(6, "A", "review", "in_progress"),
    stage(6, 10, "A", "implement", { model: "opus", attempt: 2, cost: 3 }),
    lands(10, "A"),
    picked(1, "B"),
    stage(1, 5, "B", "implement"),
    lands(5, "B"),
    stage(2, 3, "ask-1", "errand", { cost: 0.5 }),
  );
  expect(result).toMatchObject({
    cost: 7.5,
    costOutsideStories: 0.5,
    cycleMs: { median: 7 * MINUTE, p90: 10 * MINUTE },
    storyCost: { mean: 3.5 },
    stories: [
      { id: "A", cycleMs: 10 * MINUTE, cost: 6, attempts: 2, rejections: 1, firstPass: false, escalated: true },
      { id: "B", cycleMs: 4 * MINUTE, cost: 1, attempts: 1, rejections: 0, firstPass: true, escalated: false },
    ],
    models: [
      { model: "opus", cost: 4, calls: 2 },
      { model: "sonnet", cost: 3.5, calls: 3 },
    ],
  });
  expect(statsLines(result).join("\n")).toMatchInlineSnapshot(`
    "From 1970-01-01 to 1970-01-01
      Stories         2 started, 2 landed
      Cost            $7.50, with $0.50 outside stories
      Cycle time      median 7m, mean 7m, p90 10m
      Cost per story  median $3.50, mean $3.50, p90 $6.00
      First pass      50% (1 of 2)
      Escalation      50% (1 of 2)
      Merge success   100% (2 of 2)
      Rework          0% (0 of 2)

    Time per stage
      Stage      Runs  Mean  Total
      implement     3    4m    12m
      review        1    2m     2m
      land          2   0ms    0ms

    Cost per role
      Role                  Cost  Calls  Tokens in  Tokens out
      fullstack-developer  $6.00      3        300          15
      code-reviewer        $1.00      1        100           5
      assistant            $0.50      1        100           5

    Cost per model
      Model    Cost  Calls  Tokens in  Tokens out
      opus    $4.00      2        200          10
      sonnet  $3.50      3        300          15

    Back ends and models, by the stories that they began
      Role and agent         First pass  Per story
      code-reviewer
        api opus            0% (0 of 1)      $1.00
      fullstack-developer
        api sonnet         50% (1 of 2)      $3.00

    Stories
      Story  Cycle   Cost  Attempts  Rejections  Reworks
      A        10m  $6.00         2           1        0
      B         4m  $1.00         1           0        0"
  `);
});

test("time while the loop is paused, stopped or dead does not count, but a killed stage's cost does", async () => {
  const { stories, stages } = await stats(
    runs(0),
    picked(0, "A"),
    stage(0, 2, "A", "implement").slice(0, 2),
    at(500, "milestone.finished"),
    at(600, "story.reverted", { story: "Z" }),
    moves(600, "Z", "uat", "blocked"),
    runs(1000),
    stage(1000, 1063, "A", "implement", { run: "A0" }),
    at(1001, "loop.state", { state: "paused" }),
    at(1061, "loop.state", { state: "running" }),
    at(1063, "loop.end"),
    // A screen is opened and left paused, and then something is planned.
    at(2000, "loop.start"),
    at(2500, "loop.end"),
    at(3000, "loop.start"),
    stage(3000, 3005, "plan-1", "errand"),
    runs(5000),
    lands(5001, "A"),
    at(5002, "story.landed", { story: "A", commit: "abc" }),
  );
  expect(stories).toMatchObject([{ cycleMs: 6 * MINUTE, cost: 2, attempts: 1, firstPass: true, reworks: 0 }]);
  expect(stages[0]).toEqual({ stage: "implement", runs: 1, totalMs: 5 * MINUTE, meanMs: 5 * MINUTE });
});

test("rework after UAT adds to a story's cost, and leaves its cycle and first pass as they were", async () => {
  const result = await stats(
    picked(0, "A"),
    stage(0, 3, "A", "implement"),
    lands(3, "A"),
    moves(100, "A", "uat", "in_progress"),
    stage(100, 101, "A", "implement"),
    stage(101, 102, "A", "implement", { attempt: 2, model: "opus" }),
    lands(102, "A"),
  );
  expect(result).toMatchObject({ landed: 1, rework: { rate: 1 }, mergeSuccess: { count: 2, of: 2 } });
  expect(result.stories).toMatchObject([
    { cycleMs: 3 * MINUTE, reworkMs: 2 * MINUTE, cost: 3, reworks: 1, firstPass: true, escalated: false },
  ]);
});

test("a blocked story counts against the first pass, and its wait for a person is no cycle time", async () => {
  const blocked = (story) => [picked(0, story), moves(2, story, "in_progress", "blocked")];
  const result = await stats(blocked("A"), blocked("B"), picked(50, "A"), lands(53, "A"), picked(53, "C"));
  expect(result).toMatchObject({
    started: 3,
    landed: 1,
    firstPass: { count: 0, of: 2 },
    cycleMs: { mean: 5 * MINUTE },
  });
});

test("a pull request that is sent back or closed is a failed merge; one that only needs formatting is not", async () => {
  const pull = (minute, type, story, number, fields = {}) => at(minute, `pr.${type}`, { story, number, ...fields });
  const merges = (minute, story, number) => [
    pull(minute, "ended", story, number, { merged: true }),
    at(minute, "story.landed", { story }),
  ];
  const result = await stats(
    ["A", "B", "C"].flatMap((id, index) => [picked(0, id), pull(1, "opened", id, index)]),
    pull(1, "opened", undefined, 9),
    pull(2, "returned", "A", 0, { cause: "format" }),
    merges(3, "A", 0),
    pull(2, "returned", "B", 1, { cause: "ci" }),
    moves(2, "B", "testing", "in_progress"),
    merges(9, "B", 1),
    pull(4, "ended", "C", 2, { merged: false }),
    moves(4, "C", "testing", "blocked"),
  );
  expect(result).toMatchObject({
    mergeSuccess: { count: 2, of: 4 },
    firstPass: { count: 1, of: 3 },
    pullRequests: { opened: 3, merged: 2, closed: 1, returned: { ci: 1, format: 1 } },
  });
});

test("torn lines and unknown events are passed over", async () => {
  const whole = journal([picked(0, "A"), stage(0, 3, "A", "implement"), lands(3, "A")]);
  const noise = `{"v":1,"ts":"1970-01-0\n\0\0\0\nnull\n7\n\n${JSON.stringify(at(0, "later.kind", { story: "A" }))}\n`;
  expect(await statsFrom(`${noise}${whole}{"v":1,"ty`)).toEqual(await statsFrom(whole));
});

test("with no journal there are no figures, and no rate is made up", async () => {
  const result = await statsFrom(undefined);
  expect(result).toMatchObject({ started: 0, cost: 0, cycleMs: null, firstPass: { rate: null } });
  expect(statsLines(result)).toEqual([expect.stringContaining("nothing to count")]);
});

test("a sub-agent's calls count under its own role, and for the story", async () => {
  const [start, call, end] = stage(0, 1, "A", "implement");
  expect(await stats(start, call, { ...call, subAgent: "explore", cost: 2 }, end)).toMatchObject({
    roles: [
      { role: "explore", cost: 2 },
      { role: "fullstack-developer", cost: 1 },
    ],
    stories: [{ cost: 3 }],
  });
});

test("a correction is no call, and estimated calls count for the model that the agent names at last", async () => {
  const [start, call, end] = stage(0, 1, "A", "implement", { backend: "gemini", model: "default" });
  const correction = { ...call, isCorrection: true };
  const corrections = [
    { ...correction, cost: -2 },
    { ...correction, model: "gemini-2.5-pro", cost: 0.5 },
  ];
  expect(await stats(start, call, call, corrections, end)).toMatchObject({
    roles: [{ cost: 0.5, calls: 2 }],
    models: [{ model: "gemini-2.5-pro", cost: 0.5, calls: 2 }],
  });
});

test("back ends and models are compared by the stories that they began, and an unknown cost is not counted as zero", async () => {
  const [ownDefault, ...rest] = stage(8, 9, "C", "implement", { backend: "codex", model: "gpt-5.5", cost: 0.5 });
  const [silent, , end] = stage(10, 11, "D", "implement", { backend: "mine", model: "default", cost: 0 });
  const result = await stats(
    at(0, "loop.start", { backend: "claude" }),
    stage(1, 2, "A", "implement"),
    stage(3, 4, "A", "implement", { model: "opus", attempt: 2, cost: 4 }),
    lands(5, "A"),
    stage(6, 7, "B", "implement"),
    lands(7, "B"),
    [{ ...ownDefault, model: "default" }, ...rest, ...lands(9, "C")],
    [silent, { ...end, costUnknown: true }, ...lands(11, "D")],
    stage(12, 13, "unfinished", "implement", { cost: 9 }),
  );

  expect(result.agents).toMatchObject([
    { backend: "claude", model: "sonnet", firstPass: { count: 1, of: 2 }, cost: { mean: 3 } },
    { backend: "codex", model: "gpt-5.5", firstPass: { count: 1, of: 1 }, cost: { mean: 0.5 } },
    { backend: "mine", model: "default", firstPass: { count: 1, of: 1 }, cost: null },
  ]);
  expect(result.storyCost.median).toBe(1);
  const text = statsLines(result).join("\n");
  expect(text).toMatch(/claude sonnet +50% \(1 of 2\) +\$3\.00\n.*\n +mine default +100% \(1 of 1\) +unknown/);
  expect(text).toMatch(/Cost +\$15\.50\+/);
});
