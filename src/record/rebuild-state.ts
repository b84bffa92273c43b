// Works a story's state out from the journal, for when its state.json is damaged.

import { existsSync, readFileSync } from "node:fs";
import { union } from "../base/collections.ts";
import { REWORK_NOTE, withLatest } from "../workflow/advance.ts";
import { describedChanges } from "../workflow/describe.ts";
import type { Event, EventOf } from "../workflow/event.ts";
import { afterAnswer, NEW_PLANNING } from "../workflow/planning.ts";
import type { Progress } from "../workflow/progress.ts";
import { NO_EVIDENCE, NO_PROGRESS } from "../workflow/progress.ts";
import { isGate, isPhase, isStage, STAGES } from "../workflow/stages.ts";
import { hasLanded, IN_FLIGHT } from "../workflow/story.ts";
import { onTopOf, reportOf } from "../workflow/verdict.ts";
import { readGoal } from "./audit/task-folder.ts";
import { eventIn } from "./journal.ts";
import type { RecordPaths } from "./paths.ts";

/**
 * Returns as much of the progress as the events tell: the cycle, its attempts and cost, verdicts, approvals, feedback, the
 * plan's standing and the landed commits. No event says which code passed the checks, so those run again.
 */
export function rebuildProgress(paths: RecordPaths, id: string): Progress {
  // A judge that was shown other criteria than the last brief's would have lost its approval by then.
  const criteria = readGoal(paths, id)?.acceptance;
  let base: string | undefined;
  let progress = NO_PROGRESS;
  for (const event of eventsMentioning(paths, [`"story":${JSON.stringify(id)}`, '"type":"loop.start"'])) {
    if (event.type === "loop.start") base = event.base;
    else if (event.story === id && event.type === "story.replaced") progress = NO_PROGRESS;
    else if (event.story === id) progress = { ...progress, ...changeBy(event, progress, { base, criteria }) };
  }
  return progress;
}

interface Known {
  /** The base of the loop that wrote the event. */
  base?: string;
  criteria?: string[];
}

function changeBy(event: Event, progress: Progress, known: Known): Partial<Progress> {
  const { planning } = progress;
  switch (event.type) {
    case "story.transition":
      return afterTransition(event, progress, known);
    case "stage.start": {
      const { stage, attempt, storyCost } = event;
      const started = { base: known.base, ended: undefined, failedAttempts: attempt - 1, cost: storyCost };
      if (stage === "implement") return { ...started, approved: {} };
      // The subjects to look up are in no event, so research is not taken up again.
      const next = stage === "research" ? "load" : stage;
      return isPhase(next) ? { ...started, planning: { ...(planning ?? NEW_PLANNING), next } } : started;
    }
    case "model.usage":
      return { cost: progress.cost + event.cost, totalCost: progress.totalCost + event.cost };
    case "stage.checkpoint":
      return { files: union(progress.files, event.files) };
    case "stage.end":
      return { ...afterStage(event, progress, known), ...(event.costUnknown && { costUnknown: true }) };
    case "operator.steer":
      return { steering: [...(progress.steering ?? []), { text: event.text }] };
    case "operator.edited":
      return { approved: {} };
    case "plan.ready":
      return { planning: planning && { ...planning, next: "approval" } };
    case "plan.approved":
      return { planning: planning && afterAnswer(planning) };
    case "plan.returned":
      return { planning: planning && afterAnswer(planning, event.feedback) };
    case "pr.opened":
      return { request: { number: event.number, url: event.url } };
    case "story.landed":
      return { ended: "landed", commits: union(progress.commits, [event.commit]) };
    case "story.reverted":
      return { ...NO_PROGRESS, ended: "blocked", totalCost: progress.totalCost, revertedBy: event.commit };
    default:
      return {};
  }
}

function afterTransition({ from, to, note }: EventOf<"story.transition">, progress: Progress, { base }: Known) {
  if (to === "blocked") return { ended: "blocked" as const, approved: {} };
  if (to !== "in_progress") return {};
  if (IN_FLIGHT.includes(from)) return { approved: {}, feedback: withLatest(progress.feedback, note) };

  const cycle = { base, ended: undefined, failedAttempts: 0, cost: 0, approved: {}, mayPlan: true };
  if (!hasLanded(from)) return cycle;
  const rework = note.slice(REWORK_NOTE.length);
  return { ...cycle, ...NO_EVIDENCE, rework, feedback: [rework], learnings: [] };
}

function afterStage({ stage, verdict, result }: EventOf<"stage.end">, progress: Progress, { criteria }: Known) {
  const { planning, approved, failedAttempts } = progress;
  if (!verdict || !isStage(stage)) return {};
  const learned: Partial<Progress> = { learnings: union(progress.learnings, verdict.learnings ?? []) };

  if (stage === "implement") return { ...learned, engineer: onTopOf(progress.engineer, verdict) };
  if (stage === "diagnose") return { ...learned, diagnosis: reportOf(verdict) };
  if (stage === "verify") return { ...learned, approved: { ...approved, verify: criteria } };
  if (isGate(stage)) {
    const { evidence } = STAGES[stage];
    const judged = { ...learned, [evidence]: onTopOf(progress[evidence], verdict) };
    if (result === "approved") return { ...judged, approved: { ...approved, [stage]: criteria } };
    return { ...judged, failedAttempts: failedAttempts + Number(result === "rejected") };
  }
  if (stage === "plan" && planning && criteria) {
    const plan = { criteria, files: [...describedChanges(verdict).keys()], bytes: 0 };
    return { ...learned, planning: { ...planning, plan, request: undefined } };
  }
  if (stage === "review_plan" && planning)
    return { ...learned, planning: { ...planning, objection: result === "rejected" ? verdict.feedback : undefined } };
  return learned;
}

/** Yields the journal's events whose lines hold one of `marks`. It reads in one go, since a store answers at once. */
function* eventsMentioning({ journal }: RecordPaths, marks: string[]): Generator<Event> {
  const bytes = existsSync(journal) ? readFileSync(journal) : Buffer.alloc(0);
  for (let start = 0, end = bytes.indexOf("\n"); end >= 0; start = end + 1, end = bytes.indexOf("\n", start)) {
    const line = bytes.subarray(start, end);
    const event = marks.some((mark) => line.includes(mark)) ? eventIn(line.toString()) : undefined;
    if (event) yield event;
  }
}
