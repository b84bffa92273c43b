// The roles, and what each is asked to report.

import type { ToolName } from "./tool.ts";
import { type Verdict, type VerdictKind, verdictJsonSchema } from "./verdict.ts";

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

const ENGINEERS: RoleName[] = ["fullstack-developer", "assistant"];
const JUDGES: RoleName[] = ["code-reviewer", "qa-expert", "security-auditor"];
const PLANNERS: RoleName[] = ["problem-analyst", "planner", "product-planner", "onboarder"];

/** The fields of a verdict that are of use to some roles only, and those roles. */
const OFFERED_TO: Partial<Record<keyof Verdict, RoleName[]>> = {
  feedback: ROLE_NAMES.filter((name) => ROLES[name] === "judgement"),
  blocked_reason: ROLE_NAMES.filter((name) => ROLES[name] !== "judgement"),
  report: ROLE_NAMES.filter((name) => ROLES[name] !== "judgement" && name !== "fullstack-developer"),
  requires: ["fullstack-developer"],
  complexity: ["fullstack-developer"],
  research: ["problem-analyst"],
  e2e: ["qa-expert"],
  changes: [...ENGINEERS, "planner", "test-writer"],
  decisions: [...ENGINEERS, "planner"],
  assumptions: [...ENGINEERS, ...PLANNERS],
  questions: [...ENGINEERS, ...PLANNERS, ...JUDGES, "debugger", "plan-reviewer"],
  bugs: [...ENGINEERS, ...JUDGES, "debugger", "problem-analyst", "test-writer"],
  ideas: [...ENGINEERS, ...JUDGES],
};

/** The JSON Schema of the verdict that a role is asked for. A field that it is not offered still counts if it gives it. */
export function verdictSchemaOf(name: RoleName): Record<string, unknown> {
  const schema = verdictJsonSchema(ROLES[name]);
  const fields = Object.entries(schema.properties ?? {});
  const offered = fields.filter(([field]) => OFFERED_TO[field as keyof Verdict]?.includes(name) ?? true);
  return { ...schema, properties: Object.fromEntries(offered) };
}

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
  /** Those of its tools that it is not shown, because another does their work or a rule denies them. It can still call one. */
  unlisted?: ToolName[];
  /** The only sub-agents that it may call, if its file names some. */
  subAgents?: SubAgentName[];
  /** A tier or a model id, from the role's file. It serves where the loop has no rule. */
  model?: string;
}
