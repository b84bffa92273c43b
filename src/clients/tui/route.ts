// The stages that lie ahead of a story, as far as the loop's record foretells them.

import type { Config } from "../../workflow/config.ts";
import { callsForAudit, isUnbegun, nextStep } from "../../workflow/next-step.ts";
import { isPlanned, wantsPlan } from "../../workflow/planning.ts";
import type { Progress } from "../../workflow/progress.ts";
import type { Needs } from "../../workflow/stages.ts";
import {
  type Activity,
  isLight,
  isPhase,
  isStage,
  PHASES,
  rowOf,
  STAGE_ORDER,
  STAGES,
  stageOf,
  stagesFor,
  stepAfter,
} from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";

/** What a story does next, and which of the optional stages it has. */
export interface Route extends Needs {
  next: Activity;
  /** How many warnings its evidence holds. */
  warnings: number;
}

/** Works out where a story stands, and which of the optional stages it will have. */
export function routeOf(story: Story, progress: Progress, { sensitivePaths }: Config): Route {
  const needsAudit = callsForAudit(story, progress, sensitivePaths);
  const step = nextStep(story, progress, { base: progress.base ?? "", hasWork: true, needsAudit });
  const startsWithPlan = isUnbegun(story, progress) && wantsPlan(story);
  return {
    next: typeof step === "string" ? step : startsWithPlan ? "analyse" : stageOf(story.status),
    hasAudit: needsAudit || step === "audit",
    isPlanned: isPlanned(story, progress),
    isLight: isLight(story, progress),
    hasSubjects: Boolean(progress.planning?.toResearch.length),
    warnings: progress.warnings.length,
  };
}

/** What the screen shows as one step of a story. The checks are a part of the engineer's stage. */
export type Step = Activity | "checks";

/** Lists the steps to show around the `current` one: while planning its phases, and later the plan as one step. */
export function stepsAround(current: Step, route: Partial<Needs> = {}): Step[] {
  const isPlanning = PHASES.some((phase) => phase === current);
  const planned = stagesFor({ ...route, isPlanned: route.isPlanned || isPlanning });
  const stages = STAGE_ORDER.filter((stage) => stage === current || planned.includes(stage));
  if (isPlanning) return [...stages.filter(isPhase), "implement"];
  const later = stages.filter((stage) => stage === "plan" || !isPhase(stage));
  return [...later.flatMap((stage): Step[] => (STAGES[stage].yields === "code" ? [stage, "checks"] : [stage])), "land"];
}

/** Returns what follows if `activity` passes, unless that is a wait for the operator or nothing. */
export function stageAfter(activity: Activity, route: Route | undefined): Activity | undefined {
  const next = isStage(activity) ? stepAfter(activity, route ?? {}) : undefined;
  return next === "approval" ? undefined : next;
}

/** Returns the screen's name for an activity. */
export function stageName(activity: Activity): string {
  if (activity === "errand") return "ask";
  return (isStage(activity) && rowOf(activity).label) || activity;
}
