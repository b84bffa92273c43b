import type { RoleName } from "./role.ts";
import type { Status } from "./story.ts";

/** A stage is one agent run with the code steps that belong to it. A story's status names its next stage. */
export const STAGES = {
  implement: { status: "in_progress", role: "fullstack-developer" },
  review: { status: "review", role: "code-reviewer" },
  qa: { status: "testing", role: "qa-expert" },
} as const satisfies Record<string, { status: Status; role: RoleName }>;

export type Stage = keyof typeof STAGES;

/** What the loop can be busy with: a stage, landing a story that QA approved, or the operator's own request. */
export type Activity = Stage | "land" | "errand";

export function stageOf(status: Status): Stage {
  return (Object.keys(STAGES) as Stage[]).find((stage) => STAGES[stage].status === status) ?? "implement";
}
