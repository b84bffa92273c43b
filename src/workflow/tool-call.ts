// One call of a tool, and what the permission policy makes of it.
import type { RoleName } from "./role.ts";

/**
 * A call in our vocabulary, whichever back end made it: file tools have `input.path` and run_command has
 * `input.command`. A tool that we have no name for keeps its own.
 */
export interface ToolCall {
  /** That of its `tool.start` and `tool.end`, if an agent makes it. */
  id?: string;
  tool: string;
  input: Record<string, unknown>;
  /** Where relative paths start, if not at the worktree's root. */
  cwd?: string;
  /** The calls of basic tools that this one comes to, such as an edit of each file in a patch. */
  acts?: ToolCall[];
  /** Who makes it. A back end says so only of a sub-agent. */
  role?: RoleName;
}

/** The one input that says most about a call, or else the files that it names. */
export function subjectOf({ input }: ToolCall): string {
  const subject =
    input.command ??
    input.pattern ??
    input.path ??
    input.task ??
    input.url ??
    input.query ??
    input.verdict ??
    input.template;
  return typeof subject === "string" ? subject : [...new Set(filesIn(input))].join(" ");
}

function filesIn({ patch, read, edits, paths }: ToolCall["input"]): string[] {
  if (typeof patch === "string")
    return [...patch.matchAll(/^--- (?:a\/)?([^\t\r\n]+).*\r?\n\+\+\+ (?:b\/)?([^\t\r\n]+)/gm)].map(
      ([, from = "", to = ""]) => (to === "/dev/null" ? from : to),
    );
  const entries = [read, edits, paths].flatMap((list): unknown[] => (Array.isArray(list) ? list : []));
  return entries
    .map((entry) => (entry instanceof Object && "path" in entry ? entry.path : entry))
    .filter((path) => typeof path === "string");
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
