import type { RoleName } from "./role.ts";
import type { Status } from "./story.ts";

/** A stage is one agent run with the code steps that belong to it. The first stage of a status is its usual one. */
export const STAGES = {
  implement: { status: "in_progress", role: "fullstack-developer", who: "The engineer" },
  diagnose: { status: "in_progress", role: "debugger", who: "The debugger" },
  review: { status: "review", role: "code-reviewer", who: "The reviewer" },
  audit: { status: "review", role: "security-auditor", who: "The security auditor" },
  qa: { status: "testing", role: "qa-expert", who: "QA" },
  // The rest belong to the full workflow.
  analyse: { status: "in_progress", role: "problem-analyst", who: "The problem analyst" },
  explore: { status: "in_progress", role: "explore", who: "The explorer" },
  research: { status: "in_progress", role: "web-researcher", who: "Research" },
  load: { status: "in_progress", role: "context-loader", who: "The context loader" },
  plan: { status: "in_progress", role: "planner", who: "The planner" },
  review_plan: { status: "in_progress", role: "plan-reviewer", who: "The plan reviewer" },
  validate: { status: "in_progress", role: "validator", who: "The validator" },
  verify: { status: "testing", role: "code-goal", who: "The check of the criteria" },
} as const satisfies Record<string, { status: Status; role: RoleName; who: string }>;

export type Stage = keyof typeof STAGES;

/** The stages that approve or reject. */
export type Gate = "review" | "audit" | "qa";

/** The stages of planning, in their order. */
export const PHASES = ["analyse", "explore", "research", "load", "plan", "review_plan"] as const satisfies Stage[];
export type Phase = (typeof PHASES)[number];

/** The stages that change no code and judge none, but prepare a document for a later stage. */
const HELPERS = [...PHASES, "validate", "verify"] as const satisfies Stage[];
export type Helper = (typeof HELPERS)[number];

/** The helpers that a story can do without, if they give no result. */
const OPTIONAL = ["research", "validate", "verify"] as const satisfies Helper[];
export type OptionalStage = (typeof OPTIONAL)[number];

export function isPhase(activity?: Activity): activity is Phase {
  return PHASES.some((each) => each === activity);
}

export function isHelper(stage: Stage): stage is Helper {
  return HELPERS.some((each) => each === stage);
}

export function isOptional(stage: Stage): stage is OptionalStage {
  return OPTIONAL.some((each) => each === stage);
}

/** What the stages of the full workflow leave in the task folder. Research leaves a file for each subject. */
export const ARTIFACTS = {
  analyse: "problem.md",
  explore: "exploration.md",
  load: "context.md",
  plan: "PLAN.md",
  review_plan: "plan-review.md",
  validate: "checks-validation.md",
  review: "code-review.md",
  verify: "verification.md",
} as const satisfies Partial<Record<Stage, string>>;

/** The uncut output of the command that failed last. */
export const FAILURE_LOG = "checks.log";

export function researchArtifact(report: string): string {
  return `research-${report}`;
}

/** The stages that the operator can also call on demand. */
export const SPECIALISTS = ["diagnose", "audit"] as const satisfies Stage[];
export type Specialist = (typeof SPECIALISTS)[number];

/** What the loop can be busy with: a stage, landing a story that QA approved, or the operator's own request. */
export type Activity = Stage | "land" | "errand";

export function stageOf(status: Status): Stage {
  return (Object.keys(STAGES) as Stage[]).find((stage) => STAGES[stage].status === status) ?? "implement";
}
