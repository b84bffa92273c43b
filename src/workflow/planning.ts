// The full workflow's own state: which phase a story is at, and what each phase's end leads to.

import type { Hold } from "./hold.ts";
import { isReworded, wordingOf } from "./identity.ts";
import type { Progress } from "./progress.ts";
import { type Phase, stepAfter } from "./stages.ts";
import { type Story, sameCriteria } from "./story.ts";

export type Planning = NonNullable<Progress["planning"]>;

export type PhaseResult =
  | { phase: "analyse"; toResearch: string[]; research: string[] }
  | { phase: "explore" }
  /** Without a report, the subject was skipped. */
  | { phase: "research"; report?: string }
  | { phase: "load"; commit: string }
  | { phase: "plan"; files?: string[]; bytes: number }
  | { phase: "review_plan"; objection?: string };

/** The part of a story's progress that planning reads. */
type PlanningProgress = Pick<Progress, "planning" | "mayPlan">;

export const NEW_PLANNING: Planning = {
  next: "analyse",
  toResearch: [],
  unresearched: [],
  research: [],
  rejections: 0,
  requests: [],
};

/** How often the plan reviewer may send a plan back before a person must decide. */
const MOST_RETURNS = 2;
const REQUESTS_KEPT = 10;

export function wantsPlan({ workflow, complexity }: Story): boolean {
  return workflow === "" ? complexity === "high" : workflow === "full";
}

/** Whether the story's workflow rules planning out, even where that has begun. */
export function skipsPlan({ workflow }: Story): boolean {
  return workflow === "direct" || workflow === "light";
}

/** Whether the story is in the full workflow, before its plan or after. */
export function isPlanned(story: Story, { planning }: PlanningProgress): boolean {
  return planning !== undefined && !skipsPlan(story);
}

/** What must happen before an engineer may work on the story, if anything. */
export function planStep(story: Story, { planning, mayPlan }: PlanningProgress): Phase | "approval" | undefined {
  if (skipsPlan(story)) return undefined;
  if (!planning) return mayPlan && story.workflow === "full" ? "analyse" : undefined;
  if (isOutdated(story, planning)) return "plan";
  return planning.next === "work" ? undefined : planning.next;
}

/** Whether the plan was written for another wording, and so has lost its review and its approval. */
export function isOutdated(story: Story, { plan }: Planning): boolean {
  return plan !== undefined && (isReworded(story, plan.asked) || !sameCriteria(plan.criteria, story.acceptance));
}

export function awaitsApproval(story: Story, progress: PlanningProgress): boolean {
  return story.status === "in_progress" && planStep(story, progress) === "approval";
}

/** Whether its plan waits for a person. One that its reviewer never approved is approved for nobody. */
export function planNeedsPerson(story: Story, progress: PlanningProgress, approvesItself: boolean): boolean {
  return awaitsApproval(story, progress) && (!approvesItself || progress.planning?.objection !== undefined);
}

export function approvalHold({ id }: Story, { planning }: PlanningProgress): Hold {
  const doubt = planning?.objection ? " The plan reviewer still objects; see plan-review.md beside it." : "";
  const remedy = `Read .ralph/tasks/${id}/PLAN.md, then run \`ralph-tui approve ${id}\` or \`ralph-tui revise ${id} TEXT\`.`;
  return { reason: `Its plan waits for approval. ${remedy}${doubt}`, kind: "plan" };
}

/** Returns the planning with one phase's result taken in. */
export function afterPhase(story: Story, before: Planning, result: PhaseResult): Planning {
  const next = stepAfter(result.phase, { hasSubjects: before.toResearch.length > 0 }) as Planning["next"];
  switch (result.phase) {
    case "analyse":
      return { ...before, next, toResearch: result.toResearch, research: result.research };
    case "explore":
      return { ...before, next };
    case "research": {
      const [subject = "", ...toResearch] = before.toResearch;
      const found = result.report
        ? { research: [...before.research, result.report] }
        : { unresearched: [...before.unresearched, subject] };
      return { ...before, ...found, toResearch, next: toResearch.length > 0 ? "research" : next };
    }
    case "load":
      return { ...before, next, loadedAt: result.commit };
    case "plan": {
      const files = result.files ?? before.plan?.files ?? [];
      const plan = { criteria: story.acceptance, asked: wordingOf(story), files, bytes: result.bytes };
      const rejections = isOutdated(story, before) ? 0 : before.rejections;
      return { ...before, next, plan, rejections, request: undefined };
    }
    case "review_plan": {
      const { objection } = result;
      const rejections = objection ? before.rejections + 1 : 0;
      return { ...before, objection, rejections, next: objection && rejections <= MOST_RETURNS ? "plan" : next };
    }
  }
}

/** Takes in the operator's answer to a plan that waits: a change to make, or without one their approval. */
export function afterAnswer(before: Planning, request?: string): Planning {
  if (before.next !== "approval") return before;
  if (request === undefined) return { ...before, next: "work", objection: undefined };
  const requests = [...before.requests, request].slice(-REQUESTS_KEPT);
  return { ...before, next: "plan", request, requests, objection: undefined, rejections: 0 };
}

/**
 * What planning carries into a new cycle. A rework answers the operator's own words, so it needs no plan, and the old one
 * describes what has landed. An unblocked story goes on from its phase, and the planner must then see the answer too.
 */
export function planningForCycle(
  story: Story,
  { planning, mayPlan }: PlanningProgress,
  cycle: "first" | "rework" | "again",
): PlanningProgress {
  if (cycle === "first") return { mayPlan: true, planning: wantsPlan(story) ? NEW_PLANNING : undefined };
  if (cycle === "rework")
    return { mayPlan: true, planning: planning && { ...NEW_PLANNING, next: "work", research: planning.research } };
  if (planning) return { mayPlan, planning: { ...planning, request: undefined } };
  // Its complexity may have been raised because it blocked.
  return { mayPlan, planning: mayPlan && story.status === "todo" && wantsPlan(story) ? NEW_PLANNING : undefined };
}
