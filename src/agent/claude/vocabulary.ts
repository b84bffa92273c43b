// Claude Code's tool calls in our words, so that one policy judges every back end and one screen shows it.
import { isAbsolute, relative, resolve, sep } from "node:path";
import * as z from "zod";
import type { BasicTool, ToolName } from "../../workflow/tool.ts";
import { isSubAgentTool, toolNamed } from "../../workflow/tool.ts";
import type { Todo, ToolCall } from "../../workflow/tool-call.ts";

type Input = Record<string, unknown>;

const todos = z.array(z.object({ content: z.string(), status: z.enum(["pending", "in_progress", "completed"]) }));

const INPUTS: Record<BasicTool, (input: Input) => Input> = {
  read_file: ({ file_path, offset, limit }) => ({ path: file_path, offset, limit }),
  write_file: ({ file_path, content }) => ({ path: file_path, content }),
  edit_file: ({ file_path, old_string, new_string }) => ({ path: file_path, old_string, new_string }),
  list_files: ({ pattern, path }) => ({ pattern, path }),
  search_files: ({ pattern, path, glob }) => ({ pattern, path, glob }),
  run_command: ({ command }) => ({ command }),
  todo_write: (input) => ({ todos: todosIn(input) }),
  explore_codebase: ({ prompt }) => ({ task: prompt }),
  web_search: (input) => input,
  web_fetch: (input) => input,
  submit_verdict: (input) => input,
};

const SEARCHES: ToolName[] = ["list_files", "search_files"];

/**
 * Turns a call of Claude Code's into a call to our tool of the same meaning. `cwd` is Claude Code's current folder,
 * which follows the agent's `cd`.
 */
export function translateCall(name: string, theirs: Input, worktree: string, cwd = worktree): ToolCall {
  const tool = toolNamed(name);
  if (!tool) return { tool: name, input: theirs, cwd };
  const type = tool === "explore_codebase" ? agentTypeIn(theirs) : "explore";
  if (isSubAgentTool(type)) return { tool: type, input: { task: theirs.prompt }, cwd };
  if (type !== "explore") return { tool: "delegate", input: { role: type, task: theirs.prompt }, cwd };

  const input = Object.fromEntries(Object.entries(INPUTS[tool](theirs)).filter(([, value]) => value !== undefined));
  const path = input.path ?? (SEARCHES.includes(tool) && cwd !== worktree ? cwd : undefined);
  if (typeof path !== "string") return { tool, input, cwd };
  // The path now starts at the worktree's root, so Claude Code's own folder must not be applied to it again.
  return { tool, input: { ...input, path: fromRoot(path, worktree, cwd) }, cwd: worktree };
}

export function agentTypeIn({ subagent_type }: Input): string {
  return String(subagent_type ?? "explore").toLowerCase();
}

export function todosIn(input: Input): Todo[] {
  return todos.safeParse(input.todos).data ?? [];
}

function fromRoot(path: string, worktree: string, cwd: string): string {
  if (path === "~" || path.startsWith("~/")) return path;
  const absolute = resolve(cwd, path);
  const inside = relative(worktree, absolute);
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? absolute : inside || ".";
}
