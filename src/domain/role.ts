import type { ToolName } from "./tool.ts";
import type { VerdictKind } from "./verdict.ts";

/** The roles that the loop runs, and the verdict that each gives. */
export const ROLES = {
  "fullstack-developer": "work",
  "code-reviewer": "judgement",
  "qa-expert": "judgement",
  debugger: "work",
  "security-auditor": "judgement",
  explore: "work",
  assistant: "work",
} as const satisfies Record<string, VerdictKind>;

export type RoleName = keyof typeof ROLES;

export interface Role {
  name: RoleName;
  description: string;
  prompt: string;
  /** Without submit_verdict, which every role has. */
  tools: ToolName[];
  /** A tier or a model id, from the role's file. It serves where the loop has no rule. */
  model?: string;
}
