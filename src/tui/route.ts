// The stages that lie ahead of a story, as far as the loop's record foretells them.
import { callsForAudit } from "../domain/audit.ts";
import type { Config } from "../domain/config.ts";
import { nextStep } from "../domain/next-step.ts";
import type { Progress } from "../domain/progress.ts";
import { type Activity, stageOf } from "../domain/stages.ts";
import type { Story } from "../domain/story.ts";

export interface Route {
  next: Activity;
  hasAudit: boolean;
  /** How many warnings its evidence holds. */
  warnings: number;
}

const NAMES: Partial<Record<Activity, string>> = { qa: "QA", errand: "ask" };

export function routeOf(story: Story, progress: Progress, { sensitivePaths }: Config): Route {
  const needsAudit = callsForAudit(story, progress, sensitivePaths);
  const step = nextStep(story, progress, { base: progress.base ?? "", hasWork: true, needsAudit });
  return {
    next: typeof step === "string" ? step : stageOf(story.status),
    hasAudit: needsAudit || step === "audit",
    warnings: progress.warnings.length,
  };
}

/** The stage that follows if this one passes. */
export function stageAfter(stage: Activity, route: Route | undefined): Activity | undefined {
  const review = route?.hasAudit ? "audit" : "qa";
  const following: Partial<Record<Activity, Activity>> = {
    diagnose: "implement",
    implement: "review",
    review,
    audit: "qa",
    qa: "land",
  };
  return following[stage];
}

export function stageName(stage: Activity): string {
  return NAMES[stage] ?? stage;
}
