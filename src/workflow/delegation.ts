// Which sub-agents an agent may call, and what they may do for it.

import { isSubAgent, RESULT_BYTES, type Role, SUB_AGENTS, type SubAgentName } from "./role.ts";
import { basicOf, isSubAgentTool, type SubAgentTool, type ToolName } from "./tool.ts";
import type { ToolCall } from "./tool-call.ts";

export interface SubAgentJob {
  role: SubAgentName;
  /** What the job does, for the agent that calls it. */
  description: string;
  /** Standing orders, which follow the caller's task in the sub-agent's brief. */
  instruction?: string;
  /** The sub-agent gets only the tools that read, so several can run side by side. */
  readOnly?: boolean;
}

const INSTEAD = "Instead of your usual report,";
const TASKS = `list the tasks that would build it, in order: each with a title, acceptance criteria that can be tried, \
and the tasks that it needs. Leave out what the code already does.`;

/** The tools that are one role with one standing instruction. */
export const JOBS: Record<Exclude<SubAgentTool, "delegate">, SubAgentJob> = {
  explore_codebase: {
    role: "explore",
    description: "Answers a broad question about the code, with the paths that matter.",
    readOnly: true,
  },
  analyze_code_implementation: {
    role: "problem-analyst",
    description: "Explains how a feature or a module is built, and where it is weak.",
    instruction: `${INSTEAD} explain how this is built: its entry points, the flow of data, what it relies on, and its \
weak places, each with \`path:line\`.`,
    readOnly: true,
  },
  analyze_test_failures: {
    role: "log-analyzer",
    description: "Finds why tests fail. Name the tests, or the file that holds their output.",
    instruction: `Group the failures by cause. Run the tests if you were given no output. For each cause read the test \
and the code, and say which of the two is wrong and what the smallest fix is.`,
  },
  generate_tests: {
    role: "test-writer",
    description: "Writes and runs tests for the code that you name.",
    instruction: "Test the behaviour of this code that no test covers yet.",
  },
  generate_regression_test: {
    role: "test-writer",
    description: "Writes and runs one test that reproduces a bug. Give the input, what happens and what should.",
    instruction: "Write the smallest test that fails because of this bug, and say whether it fails now.",
  },
  generate_mermaid: {
    role: "problem-analyst",
    description: "Draws a Mermaid diagram of the flow, structure or data that you name, from the code.",
    instruction: `${INSTEAD} give one diagram in a \`mermaid\` code fence, of the kind that fits best. Draw only what you \
have read, under the code's own names, and put labels in double quotes.`,
    readOnly: true,
  },
  parse_prd: {
    role: "problem-analyst",
    description: "Condenses a requirements document. Give its path.",
    instruction: `${INSTEAD} give this document's goal, users, numbered requirements and exclusions, then what it leaves \
unclear. Add nothing of your own.`,
    readOnly: true,
  },
  extract_tasks_from_prd: {
    role: "planner",
    description: "Lists the tasks that a requirements document calls for. Give its path.",
    instruction: `${INSTEAD} read this document and ${TASKS}`,
    readOnly: true,
  },
  process_prd_with_tasks: {
    role: "planner",
    description: "Condenses a requirements document and lists its tasks, in one run. Give its path.",
    instruction: `${INSTEAD} number this document's requirements and say what it leaves unclear. Then ${TASKS} Name \
the requirements that each task meets.`,
    readOnly: true,
  },
};

export const WEB_TOOLS = ["web_search", "web_fetch"] as const satisfies ToolName[];
export type WebTool = (typeof WEB_TOOLS)[number];

export function isWebTool(name: string): name is WebTool {
  return WEB_TOOLS.some((tool) => tool === name);
}

export function jobOf(tool: string): SubAgentJob | undefined {
  return isSubAgentTool(tool) && tool !== "delegate" ? JOBS[tool] : undefined;
}

/** The role that a call starts, if any. */
export function subAgentOf({ tool, input: { role } }: ToolCall): SubAgentName | undefined {
  return tool === "delegate" && isSubAgent(role) ? role : jobOf(tool)?.role;
}

/** The roles that an agent can reach with its tools. */
export function subAgentsOf({ tools, subAgents = SUB_AGENTS }: Role): SubAgentName[] {
  const isReached = (name: SubAgentName) => tools.some((tool) => tool === "delegate" || jobOf(tool)?.role === name);
  return subAgents.filter((name) => isReached(name) && (tools.includes("write_file") || name !== "test-writer"));
}

/**
 * `child` as it works for `parent`, whatever its file says: it starts no agent of its own, and can do nothing
 * that the parent cannot. The web is the exception, since the researcher is there to keep pages out of the parent.
 */
export function confined(child: Role, parent: Role): Role {
  const parentCan = (tool: ToolName) => parent.tools.includes(tool) || parent.tools.includes(basicOf(tool));
  const isGiven = (tool: ToolName) =>
    isWebTool(tool) || (parentCan(tool) && !isSubAgentTool(tool) && tool !== "todo_write");
  return { ...child, tools: child.tools.filter(isGiven) };
}

/**
 * Cuts a sub-agent's result to its role's size, so that the reader's context stays small. A cut result ends in a line
 * that names `file`, where the caller must then save the whole. `taken` bytes of that room are needed for something
 * else.
 */
export function capped(role: SubAgentName, result: string, file: string, taken = 0): { text: string; isCut: boolean } {
  const size = Buffer.byteLength(result);
  const room = RESULT_BYTES[role] - taken;
  if (size <= room) return { text: result, isCut: false };
  const note = `\n[… cut from ${size} bytes; the whole is in ${file} …]`;
  return { text: beginningOf(result, room - Buffer.byteLength(note)) + note, isCut: true };
}

/**
 * The start of `text` within `bytes`. It ends with a whole character, and with a whole line unless that would waste
 * half of the room.
 */
function beginningOf(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes)));
  const lineEnd = text.lastIndexOf("\n", read);
  return text.slice(0, lineEnd > read / 2 ? lineEnd : read);
}
