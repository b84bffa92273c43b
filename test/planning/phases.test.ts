// The full workflow as the state machine decides it, with no files and no agents.
import { expect, test } from "vitest";
import { withoutExcerptsOf } from "../../src/stage/planning.ts";
import { advance } from "../../src/workflow/advance.ts";
import { chooseWorkflow, giveFeedback, requireWaitingPlan, unblock } from "../../src/workflow/edits.ts";
import { nextStep } from "../../src/workflow/next-step.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { PHASES } from "../../src/workflow/stages.ts";
import { parsedStory } from "../support/stories.ts";

const complete = { verdict: "complete", summary: "Built it." };
const LONG = "not ok\n".repeat(300);
const objects = { type: "planned", phase: "review_plan", objection: "Too big" };
const failsAtLength = { type: "checks_failed", feedback: `It failed: ${LONG}`, output: LONG, baseFailsToo: false };

/** What each step comes to, unless a test says otherwise. */
function usualOutcome(step, { acceptance: criteria }) {
  if (typeof step === "object") return step;
  if (PHASES.includes(step)) return { type: "planned", phase: step, toResearch: [], research: [], bytes: 1 };
  const others = {
    implement: { type: "implemented", verdict: complete },
    validate: { type: "condensed", text: "FAIL" },
    diagnose: { type: "diagnosed", verdict: complete },
    verify: { type: "verified", criteria },
    land: { type: "landed", commit: "abc1234" },
  };
  return others[step] ?? { type: "judged", stage: step, verdict: { verdict: "approved", summary: "" }, criteria };
}

function journey(fields = {}, progress = NO_PROGRESS) {
  const state = { story: parsedStory("S-1", { complexity: "high", ...fields }), progress };
  const edit = (patch) => Object.assign(state.story, patch);
  const apply = (outcome) => {
    const step = advance(state.story, state.progress, outcome, 4);
    state.progress = step.progress;
    edit(step.patch);
    return step;
  };
  /** The stages that run until it is held, blocked or landed. `scripted` lists other outcomes, by stage. */
  const run = (scripted = {}) => {
    const stages = [];
    for (;;) {
      const hasWork = state.progress.engineer !== undefined && state.progress.ended !== "landed";
      const step = nextStep(state.story, state.progress, { base: "main", hasWork, needsAudit: false });
      if (typeof step === "string") stages.push(step);
      const { hold, progress } = apply(scripted[step]?.shift() ?? usualOutcome(step, state.story));
      if (hold || progress.ended) return [...stages, (hold && `${hold.kind}_waits`) ?? progress.ended].join(" ");
    }
  };
  return { state, edit, run, answer: (request?) => apply({ type: "plan_answered", request }) };
}

const PLANNING = "analyse explore load plan review_plan plan_waits";
const BUILDING = "implement review verify qa land landed";
const DIRECTLY = "implement review qa land landed";

test.each([
  [{ complexity: "high" }, PLANNING],
  [{ complexity: "low", workflow: "full" }, PLANNING],
  [{ complexity: "high", status: "in_progress" }, PLANNING],
  [{ complexity: "high", workflow: "direct" }, DIRECTLY],
  [{ complexity: "medium" }, DIRECTLY],
  [{ complexity: "high", status: "in_progress", reviewFeedback: "Mend it" }, DIRECTLY],
])("a story with %o goes through %s", (fields, stages) => {
  expect(journey(fields).run()).toBe(stages);
});

test("each subject is researched once, and one that is skipped is remembered for the planner", () => {
  const { run, state } = journey();
  const analyse = [{ type: "planned", phase: "analyse", toResearch: ["Stripe", "VAT"], research: [] }];
  const research = [{ type: "planned", phase: "research", report: "stripe.md" }];
  expect(run({ analyse, research })).toBe("analyse explore research research load plan review_plan plan_waits");
  expect(state.progress.planning).toMatchObject({ research: ["stripe.md"], unresearched: ["VAT"] });
});

test("the plan reviewer sends a plan back twice at most, and then a person decides", () => {
  const { run, state, answer } = journey();
  expect(run({ review_plan: [objects, objects, objects] })).toBe(
    "analyse explore load plan review_plan plan review_plan plan review_plan plan_waits",
  );
  expect(state.progress).toMatchObject({ failedAttempts: 0, planning: { objection: "Too big" } });
  answer();
  expect(run()).toBe(BUILDING);
});

test("the operator can ask for changes as often as they like, and only the plan is done again", () => {
  const { run, answer } = journey();
  run();
  for (let round = 0; round < 30; round++) {
    answer("Use webhooks");
    expect(run()).toBe("plan review_plan plan_waits");
  }
  answer();
  expect(run()).toBe(BUILDING);
});

test("changed criteria void a plan, whether it waits or is approved", () => {
  const { run, edit, answer, state } = journey();
  run();
  edit({ acceptance: ["It works offline"] });
  expect(() => requireWaitingPlan(state.story, state.progress)).toThrow("still to be planned");
  expect(run()).toBe("plan review_plan plan_waits");
  answer();
  edit({ acceptance: ["It works in Welsh"] });
  expect(run()).toBe("plan review_plan plan_waits");
});

test("an unblocked story goes on from where it blocked, and keeps its approved plan", () => {
  const { run, edit, answer, state } = journey();
  const blocked = () => [{ type: "blocked", reason: "Which provider?" }];
  expect(run({ plan: blocked() })).toBe("analyse explore load plan blocked");
  edit(unblock(state.story, "Stripe"));
  expect(run()).toBe("plan review_plan plan_waits");
  answer();
  expect(run({ implement: blocked() })).toBe("implement blocked");
  edit(unblock(state.story));
  expect(run()).toBe(BUILDING);
});

test("a story that blocked is planned if its complexity is raised before it is unblocked", () => {
  const { run, edit, state } = journey({ complexity: "low" });
  run({ implement: [{ type: "blocked", reason: "Harder than it looked" }] });
  edit({ ...unblock(state.story), complexity: "high" });
  expect(run()).toBe(PLANNING);
});

test("a rework after UAT is not planned, and is not held to the old plan", () => {
  const { run, edit, answer, state } = journey();
  run();
  answer();
  run();
  edit({ ...giveFeedback(state.story, "Bigger"), acceptance: ["It is big"] });
  expect(run()).toBe(BUILDING);
  expect(state.progress.planning.plan).toBeUndefined();
});

test("the operator can skip to the implementation, or force planning on a story that is under way", () => {
  const skipped = journey();
  skipped.run();
  skipped.edit(chooseWorkflow(skipped.state.story, "direct"));
  expect(skipped.run()).toBe(DIRECTLY);

  const forced = journey({ complexity: "low" });
  forced.run({ implement: [{ type: "held", reason: "", kind: "person" }] });
  forced.edit(chooseWorkflow(forced.state.story, "full"));
  expect(forced.run()).toBe(PLANNING);
});

test("a long failure is condensed once, and only in the full workflow", () => {
  const { run, answer } = journey();
  run();
  answer();
  const short = { ...failsAtLength, feedback: "It failed: no", output: "no" };
  expect(run({ implement: [failsAtLength, short] })).toBe(`implement validate implement diagnose ${BUILDING}`);
  expect(journey({ complexity: "low" }).run({ implement: [failsAtLength] })).toBe(`implement ${DIRECTLY}`);
});

test("the criteria are checked again for QA after the code has changed", () => {
  const { run, answer } = journey();
  run();
  answer();
  const qa = [{ type: "judged", stage: "qa", verdict: { verdict: "rejected", summary: "", feedback: "No" } }];
  expect(run({ qa })).toBe(`implement review verify qa ${BUILDING}`);
});

test("excerpts are left out by their headings, and a heading inside a fence is none", () => {
  const readme = "### README.md:1-4 the manual\n````\n## a.js\n```\nx\n```\n````";
  const report = `### \`./a.js:1-2\` to alter\n\`\`\`\n# b.py\n\`\`\`\n${readme}\n### a.js:9-9\n\`\`\`\ny\n\`\`\``;
  expect(withoutExcerptsOf(report, ["a.js"])).toBe(readme);
  expect(withoutExcerptsOf(report, ["b.py"])).toBe(report);
});
