import type { ToolName } from "./tool.ts";
import type { VerdictKind } from "./verdict.ts";

/** The roles that the loop runs, and the verdict that each gives. */
export const ROLES = {
  "fullstack-developer": "work",
  "code-reviewer": "judgement",
  "qa-expert": "judgement",
  debugger: "work",
  "security-auditor": "judgement",
  assistant: "work",
  "product-planner": "proposal",
  onboarder: "onboarding",
  "problem-analyst": "work",
  explore: "work",
  "web-researcher": "work",
  "context-loader": "work",
  planner: "work",
  "plan-reviewer": "judgement",
  validator: "work",
  "log-analyzer": "work",
  "code-simplifier": "work",
  "code-goal": "work",
  "test-writer": "work",
} as const satisfies Record<string, VerdictKind>;

export type RoleName = keyof typeof ROLES;

export const ROLE_NAMES = Object.keys(ROLES) as RoleName[];

/** The roles that work for another agent, as a phase of planning or when called, and the most bytes that each returns. */
export const RESULT_BYTES = {
  "problem-analyst": 2000,
  explore: 1000,
  "web-researcher": 5000,
  "context-loader": 10_000,
  planner: 5000,
  "plan-reviewer": 2000,
  validator: 500,
  "log-analyzer": 3000,
  "code-simplifier": 2000,
  "code-reviewer": 3000,
  "code-goal": 1000,
  "test-writer": 5000,
} as const satisfies Partial<Record<RoleName, number>>;

export type SubAgentName = keyof typeof RESULT_BYTES;
export const SUB_AGENTS = Object.keys(RESULT_BYTES) as SubAgentName[];

export function isSubAgent(name: unknown): name is SubAgentName {
  return SUB_AGENTS.some((each) => each === name);
}

/** What a role's file says. */
export interface Role {
  name: RoleName;
  description: string;
  prompt: string;
  /** Its tools, without submit_verdict, which every role has. */
  tools: ToolName[];
  /** The only sub-agents that it may call, if its file names some. */
  subAgents?: SubAgentName[];
  /** A tier or a model id, from the role's file. It serves where the loop has no rule. */
  model?: string;
}
