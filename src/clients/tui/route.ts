// The stages that lie ahead of a story, as far as the loop's record foretells them.

import type { Config } from "../../workflow/config.ts";
import { callsForAudit, isUnbegun, nextStep } from "../../workflow/next-step.ts";
import { isPlanned, wantsPlan } from "../../workflow/planning.ts";
import type { Progress } from "../../workflow/progress.ts";
import { type Activity, stageOf } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";

export interface Route {
  next: Activity;
  hasAudit: boolean;
  isPlanned: boolean;
  /** How many warnings its evidence holds. */
  warnings: number;
}

const NAMES: Partial<Record<Activity, string>> = { qa: "QA", errand: "ask", review_plan: "review plan" };

export function routeOf(story: Story, progress: Progress, { sensitivePaths }: Config): Route {
  const needsAudit = callsForAudit(story, progress, sensitivePaths);
  const step = nextStep(story, progress, { base: progress.base ?? "", hasWork: true, needsAudit });
  const startsWithPlan = isUnbegun(story, progress) && wantsPlan(story);
  return {
    next: typeof step === "string" ? step : startsWithPlan ? "analyse" : stageOf(story.status),
    hasAudit: needsAudit || step === "audit",
    isPlanned: isPlanned(story, progress),
    warnings: progress.warnings.length,
  };
}

/** The stage that follows if this one passes. */
export function stageAfter(stage: Activity, route: Route | undefined): Activity | undefined {
  const testing = route?.isPlanned ? "verify" : "qa";
  const following: Partial<Record<Activity, Activity>> = {
    analyse: "explore",
    research: "load",
    load: "plan",
    plan: "review_plan",
    validate: "implement",
    diagnose: "implement",
    implement: "review",
    review: route?.hasAudit ? "audit" : testing,
    audit: testing,
    verify: "qa",
    qa: "land",
  };
  return following[stage];
}

export function stageName(stage: Activity): string {
  return NAMES[stage] ?? stage;
}
