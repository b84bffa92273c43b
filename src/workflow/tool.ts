// The names of the agents' tools, ours and Claude Code's.

/** Our tools, and the Claude Code tools that each stands for in permission rules, role files and its stream. */
const CLAUDE_NAMES = {
  read_file: ["Read"],
  write_file: ["Write"],
  edit_file: ["Edit", "MultiEdit", "NotebookEdit"],
  list_files: ["Glob", "LS"],
  search_files: ["Grep"],
  run_command: ["Bash"],
  todo_write: ["TodoWrite", "TaskCreate", "TaskUpdate"],
  explore_codebase: ["Agent", "Task"],
  web_search: ["WebSearch"],
  web_fetch: ["WebFetch"],
  submit_verdict: ["StructuredOutput"],
} as const;

/** A tool that Claude Code has too. */
export type BasicTool = keyof typeof CLAUDE_NAMES;

/** The tools that only we have, each with the basic tool that does its work in Claude Code. */
const BASIC_TOOL_OF = {
  patch_file: "edit_file",
  bulk_file_operations: "read_file",
  scaffold: "write_file",
  run_tests: "run_command",
  get_coverage: "run_command",
  analyze_coverage_gaps: "run_command",
  delegate: "explore_codebase",
  analyze_code_implementation: "explore_codebase",
  analyze_test_failures: "explore_codebase",
  generate_tests: "explore_codebase",
  generate_regression_test: "explore_codebase",
  generate_mermaid: "explore_codebase",
  parse_prd: "explore_codebase",
  extract_tasks_from_prd: "explore_codebase",
  process_prd_with_tasks: "explore_codebase",
} as const satisfies Record<string, BasicTool>;

type OwnTool = keyof typeof BASIC_TOOL_OF;
export type ToolName = BasicTool | OwnTool;
export type SubAgentTool =
  | "explore_codebase"
  | { [Name in OwnTool]: (typeof BASIC_TOOL_OF)[Name] extends "explore_codebase" ? Name : never }[OwnTool];

/** The tools whose work another does as well, each with that other. `delegate` does that of every sub-agent's tool. */
const REPEATS: Partial<Record<ToolName, ToolName>> = {
  bulk_file_operations: "read_file",
  patch_file: "edit_file",
  get_coverage: "analyze_coverage_gaps",
};

const BASIC_TOOLS = Object.keys(CLAUDE_NAMES) as BasicTool[];
export const TOOL_NAMES: ToolName[] = [...BASIC_TOOLS, ...(Object.keys(BASIC_TOOL_OF) as OwnTool[])];

/** The basic tool of either name, or undefined for any other tool. */
export function toolNamed(name: string): BasicTool | undefined {
  return BASIC_TOOLS.find((ours) => ours === name || CLAUDE_NAMES[ours].some((theirs) => theirs === name));
}

/** What a name in a rule or a role file covers: ours means one tool, and Claude Code's means all of that kind. */
export function toolsNamed(name: string): ToolName[] {
  const basic = toolNamed(name);
  return TOOL_NAMES.filter((tool) => (basic && basic !== name ? basicOf(tool) === basic : tool === name));
}

/** What a name forbids. A basic tool takes all of its kind with it, since any of them could do its work. */
export function toolsBarredBy(name: string): ToolName[] {
  return TOOL_NAMES.filter((tool) => tool === name || basicOf(tool) === toolNamed(name));
}

/** The basic tool that does this tool's work in Claude Code. */
export function basicOf(tool: ToolName): BasicTool {
  return tool in BASIC_TOOL_OF ? BASIC_TOOL_OF[tool as OwnTool] : (tool as BasicTool);
}

/** Whether a tool starts a sub-agent. */
export function isSubAgentTool(name: string): name is SubAgentTool {
  return toolsNamed("Agent").some((tool) => tool === name);
}

/** Whether one of `others` does this tool's work, so that an agent need not be shown both. */
export function isRepeatedBy(tool: ToolName, others: ToolName[]): boolean {
  const other = isSubAgentTool(tool) && tool !== "delegate" ? "delegate" : REPEATS[tool];
  return other !== undefined && others.includes(other);
}

/** Claude Code's name for a tool. Several of ours may have the same one. */
export function claudeNameOf(tool: ToolName): string {
  return CLAUDE_NAMES[basicOf(tool)][0];
}

/** Whether a tool is one of an MCP server's. */
export function isMcpTool(name: string): boolean {
  return name.startsWith("mcp__");
}

/** Whether a tool hands its work to a program, which may take long and may change files. */
export function runsProgram(name: string): boolean {
  return isMcpTool(name) || toolsNamed("Bash").some((tool) => tool === name);
}
