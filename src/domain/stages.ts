import type { RoleName } from "./role.ts";
import type { Status } from "./story.ts";

/** A stage is one agent run with the code steps that belong to it. The first stage of a status is its usual one. */
export const STAGES = {
  implement: { status: "in_progress", role: "fullstack-developer", who: "The engineer" },
  diagnose: { status: "in_progress", role: "debugger", who: "The debugger" },
  review: { status: "review", role: "code-reviewer", who: "The reviewer" },
  audit: { status: "review", role: "security-auditor", who: "The security auditor" },
  qa: { status: "testing", role: "qa-expert", who: "QA" },
} as const satisfies Record<string, { status: Status; role: RoleName; who: string }>;

export type Stage = keyof typeof STAGES;

/** The stages that approve or reject. */
export type Gate = "review" | "audit" | "qa";

/** The stages that the operator can also call on demand. */
export const SPECIALISTS = ["diagnose", "audit"] as const satisfies Stage[];
export type Specialist = (typeof SPECIALISTS)[number];

/** What the loop can be busy with: a stage, landing a story that QA approved, or the operator's own request. */
export type Activity = Stage | "land" | "errand";

export function stageOf(status: Status): Stage {
  return (Object.keys(STAGES) as Stage[]).find((stage) => STAGES[stage].status === status) ?? "implement";
}
