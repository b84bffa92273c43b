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
  submit_verdict: ["StructuredOutput"],
} as const;

export type ToolName = keyof typeof CLAUDE_NAMES;
export const TOOL_NAMES = Object.keys(CLAUDE_NAMES) as ToolName[];

/** Our name for a tool given by either name, or undefined for a tool that we do not have. */
export function toolNamed(name: string): ToolName | undefined {
  return TOOL_NAMES.find((ours) => ours === name || CLAUDE_NAMES[ours].some((theirs) => theirs === name));
}

export function claudeNameOf(tool: ToolName): string {
  return CLAUDE_NAMES[tool][0];
}

/**
 * A call in our vocabulary, whichever back end made it: file tools have `input.path` and run_command has
 * `input.command`. A tool that we have no name for keeps its own.
 */
export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
  /** Where relative paths start, if not at the worktree's root. */
  cwd?: string;
}

/** The one input that says most about a call. */
export function subjectOf({ input }: ToolCall): string {
  const subject = input.command ?? input.pattern ?? input.path ?? input.task ?? input.url ?? input.verdict;
  return typeof subject === "string" ? subject : "";
}

export interface Todo {
  content: string;
  status: "pending" | "in_progress" | "completed";
}

/** What the permission policy makes of a call. */
export interface Decision {
  action: "allow" | "ask" | "deny";
  /** The rule that decided, as its author wrote it, or the name of a built-in default. */
  rule: string;
  /** One sentence for the agent and the operator. */
  reason: string;
  /** With `ask`: the narrowest rules that would allow this call from now on. Empty if no rule could. */
  suggestions: string[];
}
