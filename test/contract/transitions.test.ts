import fc from "fast-check";
import { expect, test } from "vitest";
import { advance } from "../../src/workflow/advance.ts";
import { accept, giveFeedback, unblock } from "../../src/workflow/edits.ts";
import { nextStep } from "../../src/workflow/next-step.ts";
import { canArise } from "../../src/workflow/outcome.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { queueOf } from "../../src/workflow/selection.ts";
import { parsedStory } from "../support/stories.ts";

const MAX_ATTEMPTS = 3;
const CRITERIA = parsedStory("").acceptance;
const complete = { verdict: "complete", summary: "Built it." };
const picked = { type: "picked", base: "main" };
const implemented = { type: "implemented", verdict: complete };
const approved = {
  type: "judged",
  stage: "review",
  verdict: { verdict: "approved", summary: "Good." },
  criteria: CRITERIA,
};
const rejected = {
  type: "judged",
  stage: "review",
  verdict: { verdict: "rejected", summary: "No.", feedback: "fix it" },
  criteria: CRITERIA,
};
const passedQa = { ...approved, stage: "qa" };
const landed = { type: "landed", commit: "abc1234" };
const silent = { type: "silent", stage: "implement", text: "Which table?" };
const silentJudge = { ...silent, stage: "review" };
const failed = { type: "checks_failed", feedback: "1 failed", baseFailsToo: false };
const conflict = { type: "conflict", files: ["a.js"], detail: "" };
const cutShort = { type: "cut_short", stage: "review", reason: "it took 200 turns" };
const hookRefused = { type: "hook_refused", output: "lint" };
const TO_TESTING = [picked, implemented, approved];
const TO_UAT = [...TO_TESTING, passedQa, landed];

/** Each entry is an outcome, or a function that edits the story as the operator would. */
function after(entries, fields = {}) {
  let state = { story: parsedStory("S-1", fields), progress: NO_PROGRESS, hold: undefined };
  for (const entry of entries) {
    const { patch, progress, hold } =
      typeof entry === "function"
        ? { patch: entry(state.story), progress: state.progress }
        : advance(state.story, state.progress, entry, MAX_ATTEMPTS);
    state = { story: { ...state.story, ...patch }, progress, hold };
  }
  return { ...state, next: nextStep(state.story, state.progress, { base: "main", hasWork: true }) };
}

test.each([
  ["picking a story starts it", [picked], { status: "in_progress" }],
  ["passing the checks sends it to review", [picked, implemented], { status: "review" }],
  [
    "an engineer can block it",
    [picked, { type: "blocked", reason: "why" }],
    { status: "blocked", blockedReason: "why" },
  ],
  ["the reviewer's approval sends it to QA", TO_TESTING, { status: "testing" }],
  [
    "the reviewer's rejection returns it",
    [picked, implemented, rejected],
    { status: "in_progress", reviewFeedback: "fix it" },
  ],
  [
    "its feedback is cleared on the way back to review",
    [picked, failed, implemented],
    { status: "review", reviewFeedback: "" },
  ],
  [
    "QA's rejection returns it",
    [...TO_TESTING, { ...rejected, stage: "qa" }],
    { status: "in_progress", reviewFeedback: "fix it" },
  ],
  ["QA's approval alone does not make it uat", [...TO_TESTING, passedQa], { status: "testing" }],
  ["landing does", TO_UAT, { status: "uat" }],
  [
    "feedback from UAT becomes the engineer's feedback",
    [...TO_UAT, (story) => giveFeedback(story, "bigger"), picked],
    { status: "in_progress", reviewFeedback: "bigger", uatFeedback: "" },
  ],
  ["a person accepts it", [...TO_UAT, accept], { status: "done" }],
  [
    "a person unblocks it",
    [picked, { type: "blocked", reason: "why" }, unblock],
    { status: "todo", blockedReason: "" },
  ],
  [
    "an empty diff blocks it",
    [picked, { type: "nothing_changed", verdict: complete }],
    { blockedReason: expect.stringContaining("Built it.") },
  ],
  [
    "a blocked engineer can add a dependency",
    [picked, { type: "blocked", reason: "x", requires: ["S-1", "S-2"] }],
    { requires: ["S-2"] },
  ],
  [
    "without a branch there is nothing to judge",
    [picked, implemented, { type: "no_branch" }],
    { status: "in_progress" },
  ],
])("%s", (_name, entries, expected) => {
  expect(after(entries).story).toMatchObject(expected);
});

test("an outcome that cannot happen at a status is refused", () => {
  expect(() => after([implemented])).toThrow('"implemented" cannot happen at todo');
});

test("checks, silence and rejections each cost an attempt, and the last one blocks with its feedback", () => {
  const { story, progress } = after([picked, failed, silent, implemented, rejected]);
  expect(progress.failedAttempts).toBe(3);
  expect(story).toMatchObject({
    status: "blocked",
    blockedReason: "Gave up after 3 attempts. Last feedback: fix it",
    reviewFeedback: "fix it",
  });
});

test("unblocking and UAT feedback both reset the attempts", () => {
  expect(after([picked, failed, failed, failed, unblock, picked]).progress.failedAttempts).toBe(0);
  const reworked = after([picked, failed, ...TO_UAT.slice(1), (story) => giveFeedback(story, "more"), picked]);
  expect(reworked.progress).toMatchObject({ failedAttempts: 0, rework: "more", engineer: undefined });
});

test("a silent judge runs once more, and then the story blocks", () => {
  expect(after([picked, implemented, silentJudge])).toMatchObject({ next: "review", progress: { failedAttempts: 0 } });
  expect(after([picked, implemented, silentJudge, silentJudge]).story.blockedReason).toContain("Which table?");
});

test("a judge that is cut short starts afresh, at the cost of an attempt", () => {
  expect(after([picked, implemented, cutShort])).toMatchObject({ next: "review", progress: { failedAttempts: 1 } });
  expect(after([picked, implemented, cutShort, cutShort, cutShort]).story.status).toBe("blocked");
});

test("a conflict costs no attempt, and happens twice at most", () => {
  const round = [implemented, approved, passedQa, conflict];
  expect(after([picked, ...round, ...round])).toMatchObject({ next: "implement", progress: { failedAttempts: 0 } });
  expect(after([picked, ...round, ...round, ...round]).story.status).toBe("blocked");
});

test("a pre-commit hook's refusal goes to the engineer once, and then holds the approved story", () => {
  const round = [implemented, approved, passedQa, hookRefused];
  expect(after([picked, ...round]).story.reviewFeedback).toContain("lint");
  expect(after([picked, ...round, ...round])).toMatchObject({ next: "land", hold: { kind: "person" } });
});

test("checks that fail on the base too in two attempts pause the loop", () => {
  const onBase = { ...failed, baseFailsToo: true };
  expect(after([picked, onBase]).hold).toBeUndefined();
  expect(after([picked, onBase, onBase])).toMatchObject({
    hold: { kind: "project" },
    story: { status: "in_progress" },
  });
});

test("changing the acceptance criteria voids the approvals", () => {
  const changed = () => ({ acceptance: ["Something else"] });
  expect(after([...TO_TESTING, passedQa, changed]).next).toEqual({ type: "criteria_changed" });
});

test("a status that undoes a landing holds the story, unless it comes with new feedback", () => {
  const landedOnce = [picked, implemented, rejected, ...TO_UAT.slice(1)];
  expect(after([...landedOnce, () => ({ status: "todo" })]).next).toMatchObject({ type: "held" });
  expect(after([...landedOnce, () => ({ status: "in_progress", reviewFeedback: "fix it" })]).next).toMatchObject({
    type: "held",
  });
  expect(after([...landedOnce, () => ({ status: "in_progress", reviewFeedback: "new" }), picked]).progress.rework).toBe(
    "new",
  );
});

test("an old copy that brings back the feedback of a landed rework holds the story", () => {
  const feedback = (text) => (story) => giveFeedback(story, text);
  const reworked = [...TO_UAT, feedback("bigger"), ...TO_UAT];
  expect(after([...reworked, feedback("bigger")]).next).toMatchObject({ type: "held" });
  expect(after([...reworked, feedback("bigger still")]).next).toMatchObject({ type: "picked" });
});

test("the status testing vouches for a review only where there is no record", () => {
  const moved = () => ({ status: "testing" });
  expect(after([picked], { status: "testing" }).next).toBe("qa");
  expect(after([...TO_TESTING, { ...rejected, stage: "qa" }, implemented, moved]).next).toBe("review");
});

test("approved work whose status is lost goes on to land, and is not built again", () => {
  expect(after([...TO_TESTING, passedQa, () => ({ status: "todo" }), picked]).next).toBe("land");
});

test("setbacks that cost no attempt still cannot go on for ever", () => {
  let state = after([picked]);
  const entries = [picked];
  while (state.story.status !== "blocked" && entries.length < 100) {
    entries.push(state.story.status === "review" ? { type: "no_branch" } : implemented);
    state = after(entries);
  }
  expect(state.story.blockedReason).toContain("going round in circles");
});

test("feedback that a person writes after the engineer has finished sends the story back, at no attempt's cost", () => {
  const written = [...TO_TESTING, passedQa, () => ({ reviewFeedback: "Wrong table" })];
  expect(after(written).next).toEqual({ type: "feedback_given" });
  expect(after([...written, { type: "feedback_given" }])).toMatchObject({
    next: "implement",
    story: { reviewFeedback: "Wrong table" },
    progress: { failedAttempts: 0 },
  });
});

test("a revert blocks the story, and passes waiting feedback on to whoever builds it again", () => {
  const { story } = after([...TO_UAT, (each) => giveFeedback(each, "bigger"), { type: "reverted", commit: "def" }]);
  expect(story).toMatchObject({ status: "blocked", reviewFeedback: "bigger", uatFeedback: "" });
});

test("a story keeps the base that it started from", () => {
  const { story, progress } = after([picked]);
  expect(nextStep(story, progress, { base: "next", hasWork: true })).toMatchObject({
    type: "held",
    reason: expect.stringContaining("main"),
  });
});

const becomes = (workflow) => () => ({ workflow });
const passedLight = { ...approved, stage: "light" };

test.each([
  ["has one judge", [picked, implemented], "light", "light"],
  ["lands once that approves", [picked, implemented, passedLight], "light", "land"],
  ["is not planned, however hard", [{ ...picked, isNew: true }], "light", "implement"],
  ["from after its review has QA left", [...TO_TESTING, becomes("light")], "", "qa"],
  ["until after its judge is reviewed after all", [picked, implemented, passedLight, becomes("")], "light", "review"],
])("a story that is light %s", (_, entries, workflow, step) => {
  expect(after(entries, { workflow, complexity: workflow ? "high" : "low" }).next).toBe(step);
});

test("no sequence of outcomes reaches uat without passing checks, review and QA, or the one judge of a light story", () => {
  const anywhere = [{ type: "interrupted" }, { type: "held", reason: "x", kind: "person" }];
  const anyRun = [...anywhere, silent, cutShort, { type: "over_budget", limit: 1 }, { type: "blocked", reason: "x" }];
  const often = (outcome) => Array(12).fill(outcome);
  const possible = {
    implement: [
      ...often(implemented),
      ...anyRun,
      failed,
      { ...failed, baseFailsToo: true },
      conflict,
      { type: "nothing_changed", verdict: complete },
    ],
    diagnose: [...often({ type: "diagnosed", verdict: complete }), ...anyRun],
    audit: [...often(approved), ...anyRun, rejected],
    review: [...often(approved), ...anyRun, rejected, failed, { ...approved, verdict: complete }],
    light: [...often(approved), ...anyRun, rejected, failed],
    qa: [...often(approved), ...anyRun, rejected, failed],
    land: [
      ...often(landed),
      ...anywhere,
      failed,
      { type: "refused", feedback: "a secret" },
      conflict,
      hookRefused,
      { type: "criteria_changed" },
    ],
  };
  let landings = 0;

  const property = fc.property(
    fc.array(fc.nat(), { maxLength: 80, size: "max" }),
    fc.boolean(),
    fc.constantFrom("", "", "light"),
    (choices, security, workflow) => {
      let story = parsedStory("S-1", { security, workflow });
      let progress = NO_PROGRESS;
      // What has passed since the code or the criteria last changed, tracked apart from the machine's own state.
      let passed = [];
      for (const choice of choices) {
        if (story.status === "blocked") story = { ...story, ...unblock(story) };
        if (!queueOf(story)) story = { ...story, ...giveFeedback(story, "again") };
        if (choice % 23 === 0) {
          story = { ...story, acceptance: [...story.acceptance, "More"] };
          passed = passed.slice(0, 1);
        }

        const step = nextStep(story, progress, {
          base: "main",
          hasWork: choice % 29 !== 0,
          needsAudit: story.security,
        });
        const chosen = typeof step === "object" ? step : possible[step][choice % possible[step].length];
        const outcome = { ...chosen, stage: step, criteria: story.acceptance, needsAudit: story.security };
        if (step === "implement") passed = outcome.type === "implemented" ? ["checks"] : [];
        if (outcome.verdict?.verdict === "approved") passed.push(step);

        expect(canArise(outcome, story.status)).toBe(true);
        const result = advance(story, progress, outcome, MAX_ATTEMPTS);
        expect(result.patch.status).not.toBe("done");
        if (result.patch.status === "uat") {
          const audit = security ? ["audit"] : [];
          expect(passed).toEqual(workflow ? ["checks", "light", ...audit] : ["checks", "review", ...audit, "qa"]);
          landings++;
          passed = [];
        }
        story = { ...story, ...result.patch };
        progress = result.progress;
      }
    },
  );

  fc.assert(property, { seed: 20_261_225, numRuns: 600 });
  expect(landings).toBeGreaterThan(200);
});
