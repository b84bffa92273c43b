// What a selected story needs next. With advance.ts, this is the whole of the workflow's logic.

import { covers } from "../base/globs.ts";
import { isReworded } from "./identity.ts";
import type { Outcome } from "./outcome.ts";
import { isPlanned, planStep } from "./planning.ts";
import type { Progress } from "./progress.ts";
import { isLight, STAGES, type Stage, stageOf, stagesFor } from "./stages.ts";
import { hasLanded, type Story, sameCriteria, uatFeedbackOf } from "./story.ts";

export interface Situation {
  /** The loop's base branch. */
  base: string;
  /** Whether the story's branch holds any change. */
  hasWork: boolean;
  needsAudit: boolean;
}

/** How often in a row the checks fail before the debugger is called. */
const FAILURES_TO_DIAGNOSE = 2;

/** A stage to run, the landing, or an outcome that needs no work to reach. */
export type Step = Stage | "land" | Outcome;

/** Says what a selected story needs next. */
export function nextStep(story: Story, progress: Progress, { base, hasWork, needsAudit }: Situation): Step {
  const reason = whyNotToStart(story, progress, base, hasWork);
  if (reason) return { type: "held", reason, kind: "person" };

  const startsCycle = story.status === "todo" || hasLanded(story.status) || progress.ended || progress.base !== base;
  if (startsCycle) return { type: "picked", base, ...(!hasWork && isUnbegun(story, progress) && { isNew: true }) };
  if (story.status === "in_progress") return stepToBuild(story, progress);
  if (!hasWork) return { type: "no_branch" };
  if (story.reviewFeedback && !progress.feedback.includes(story.reviewFeedback)) return { type: "feedback_given" };
  if (approvalIsOutdated(story, progress)) return { type: "criteria_changed" };

  return stepToJudge(story, progress, needsAudit);
}

/** Says what a person must see to before any work is done on the story, if anything. */
function whyNotToStart(story: Story, progress: Progress, base: string, hasWork: boolean): string | undefined {
  if (undoesLanding(story, progress)) {
    const commit = progress.commits.at(-1)?.slice(0, 7);
    return `It landed as ${commit}, yet the backlog says ${story.status}. If an editor saved an old copy, set it to uat again; to build it anew, run \`ralph-tui unblock ${story.id}\`.`;
  }
  if (progress.ended === "landed" && uatFeedbackOf(story) === progress.rework)
    return `A rework for this very feedback has landed. If an editor saved an old copy, remove the feedback; if you mean it, run \`ralph-tui unblock ${story.id}\`.`;
  if (story.id === base) return "Its id is the name of the base branch. Give it another.";
  if (hasWork && progress.base && progress.base !== base && !hasLanded(story.status))
    return `It was started from ${progress.base}. Switch to that branch and start the loop there.`;
  return undefined;
}

/** Returns the first of the later stages that has not passed the code, or the landing if none is left. */
function stepToJudge(story: Story, progress: Progress, hasAudit: boolean): Stage | "land" {
  const approved: Partial<Record<Stage, string[]>> = progress.approved;
  const needs = { hasAudit, isPlanned: isPlanned(story, progress) && !approved.qa, isLight: isLight(story, progress) };
  const due = stagesFor(needs).find((stage) => STAGES[stage].status !== "in_progress" && !approved[stage]);
  // A person who moves a story back to review wants it reviewed again.
  if (story.status === "review") return due && STAGES[due].status === "review" ? due : stageOf("review", needs);
  return due ?? "land";
}

function stepToBuild(story: Story, progress: Progress): Stage | Outcome {
  const phase = planStep(story, progress);
  if (phase) return phase === "approval" ? { type: "plan_waits" } : phase;
  const { failure, setbacks } = progress;
  const isUnread = failure && failure.condensed === undefined && story.reviewFeedback.includes(failure.output);
  if (isUnread && isPlanned(story, progress)) return "validate";
  return (setbacks.checks ?? 0) >= FAILURES_TO_DIAGNOSE ? "diagnose" : "implement";
}

/** Whether nobody has worked on the story yet, as far as the backlog and the record tell. Feedback on a story in progress is about some earlier work. */
export function isUnbegun({ status, reviewFeedback }: Story, { base }: Progress): boolean {
  return !base && (status === "todo" || (status === "in_progress" && reviewFeedback === ""));
}

/** Whether the story no longer reads as it did when some judge approved its work. */
export function approvalIsOutdated(story: Story, { approved, asked }: Progress): boolean {
  return Object.values(approved).some(
    (criteria) => criteria && (isReworded(story, asked) || !sameCriteria(criteria, story.acceptance)),
  );
}

/** Whether an old copy of the backlog has undone a landing. With feedback that the loop has never seen, a person means it. */
function undoesLanding(story: Story, progress: Progress): boolean {
  if (progress.ended !== "landed" || hasLanded(story.status)) return false;
  return story.reviewFeedback === "" || progress.feedback.includes(story.reviewFeedback);
}

/** Whether the story needs an audit: one marked `security: true`, one that touches a sensitive path, or one that an audit has rejected before. */
export function callsForAudit(
  story: Story,
  { auditor, files, unreviewed }: Progress,
  sensitivePaths: string[],
): boolean {
  if (story.security || auditor?.verdict === "rejected") return true;
  return files.some((path) => covers(sensitivePaths, path) && !unreviewed.includes(path));
}
