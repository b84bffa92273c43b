// What a step can come to, and at which statuses.

import { type Hold, HoldError } from "./hold.ts";
import type { PhaseResult } from "./planning.ts";
import type { Gate, Stage } from "./stages.ts";
import { IN_FLIGHT, type Status, type Story } from "./story.ts";
import type { Verdict } from "./verdict.ts";

/** What came of a step. Only the loop's own code makes one; an agent's verdict is at most a part of it. */
export type Outcome =
  /** `isNew` if nobody has worked on the story yet. */
  | { type: "picked"; base: string; isNew?: boolean }
  | ({ type: "planned" } & PhaseResult)
  | { type: "plan_waits" }
  /** With a `request` the plan goes back to the planner. Without, it is approved. */
  | { type: "plan_answered"; request?: string }
  /** The engineer finished, changed something, and the checks passed. */
  | { type: "implemented"; verdict: Verdict }
  | { type: "nothing_changed"; verdict: Verdict }
  | { type: "blocked"; reason: string; requires?: string[] }
  /** `output` is the part of the feedback that the command printed. */
  | { type: "checks_failed"; feedback: string; output?: string; baseFailsToo: boolean }
  /** What the validator made of that output, if anything. */
  | { type: "condensed"; text?: string }
  | { type: "verified"; criteria: string[] }
  /** The diff itself is not acceptable, as with a secret in it. */
  | { type: "refused"; feedback: string }
  /** Its pull request has failed checks or open review threads. */
  | { type: "returned"; feedback: string }
  | { type: "diagnosed"; verdict: Verdict }
  /** `criteria` are the acceptance criteria that the judge was shown. */
  | { type: "judged"; stage: Gate; verdict: Verdict; criteria: string[]; needsAudit: boolean }
  | { type: "silent"; stage: Stage; text: string }
  /** The run was ended by a limit on its turns, its time or its repetitions. */
  | { type: "cut_short"; stage: Stage; reason: string }
  | { type: "over_budget"; limit: number }
  | { type: "conflict"; files: string[]; detail: string }
  | { type: "hook_refused"; output: string }
  | { type: "no_branch" }
  /** The criteria, or any other part of what the story asks, changed after an approval. */
  | { type: "criteria_changed" }
  /** A person wrote `review_feedback` that no engineer has read. */
  | { type: "feedback_given" }
  | { type: "landed"; commit: string }
  | { type: "reverted"; commit: string }
  | ({ type: "held" } & Hold)
  /** The step was stopped from outside, which is not the story's fault and changes nothing. */
  | { type: "interrupted" };

/** The statuses at which each outcome can arise. At any other it is a fault in the caller. */
const ARISES_AT: Record<Outcome["type"], readonly Status[]> = {
  picked: ["todo", "uat", "uat_feedback", ...IN_FLIGHT],
  planned: ["in_progress"],
  plan_waits: ["in_progress"],
  plan_answered: ["in_progress"],
  condensed: ["in_progress"],
  verified: ["testing"],
  implemented: ["in_progress"],
  nothing_changed: ["in_progress"],
  blocked: IN_FLIGHT,
  checks_failed: IN_FLIGHT,
  refused: IN_FLIGHT,
  returned: IN_FLIGHT,
  diagnosed: ["in_progress"],
  judged: ["review", "testing"],
  silent: IN_FLIGHT,
  cut_short: IN_FLIGHT,
  over_budget: IN_FLIGHT,
  conflict: IN_FLIGHT,
  hook_refused: ["testing"],
  no_branch: ["review", "testing"],
  feedback_given: IN_FLIGHT,
  criteria_changed: ["review", "testing"],
  landed: ["todo", ...IN_FLIGHT],
  reverted: ["uat", "uat_feedback", "done", "closed", "blocked"],
  held: ["todo", "uat", "uat_feedback", ...IN_FLIGHT],
  interrupted: ["todo", "uat", "uat_feedback", ...IN_FLIGHT],
};

export function canArise(outcome: Outcome, status: Status): boolean {
  return ARISES_AT[outcome.type].includes(status);
}

/** Adjusts a stage's outcome to feedback that a person wrote meanwhile, so that it is not cleared or overwritten unread. */
export function heedingFeedback(story: Story, now: Story | undefined, outcome: Outcome): [Story, Outcome] {
  if (now?.status !== story.status || now.reviewFeedback === "" || now.reviewFeedback === story.reviewFeedback)
    return [story, outcome];
  const passes =
    outcome.type === "implemented" || (outcome.type === "judged" && outcome.verdict.verdict === "approved");
  if (passes) return [now, { type: "feedback_given" }];
  // Sending the story back overwrites it, so it joins the earlier feedback. Otherwise the next step will find it.
  const staysWithJudge = story.status !== "in_progress" && (outcome.type === "silent" || outcome.type === "cut_short");
  const judgesNothing = outcome.type === "planned" || outcome.type === "verified";
  return [staysWithJudge || judgesNothing ? story : now, outcome];
}

/** Turns a stop or a hold into the outcome of the step that it ended. Any other error is thrown on. */
export function outcomeOfError(error: unknown, signal: AbortSignal): Outcome {
  if (signal.aborted) return { type: "interrupted" };
  if (error instanceof HoldError) return { type: "held", ...error.hold };
  throw error;
}
