// The words that the demo's script is written in.
import type { ToolCall } from "../../workflow/tool-call.ts";
import type { Verdict } from "../../workflow/verdict.ts";
import { answerFile } from "./sample.ts";

/** One response. Its text also marks the place in the script, so no two steps of one run may share it. */
export interface Step {
  text: string;
  calls: ToolCall[];
  thinking?: string;
  /** The next step deals with a failure of this one. */
  mayFail?: boolean;
}

/** What a request shows. `output` is that of all the tool calls in it. */
export interface Seen {
  story: string;
  brief: string;
  output: string;
}

/** The steps of one agent's run, which may depend on what it has seen. */
export type Script = (seen: Seen) => Step[];

export const step = (text: string, ...calls: ToolCall[]): Step => ({ text, calls });
export const call = (tool: string, input: Record<string, unknown> = {}): ToolCall => ({ tool, input });
export const read = (path: string) => call("read_file", { path });
export const write = (path: string, content = answerFile(path)) => call("write_file", { path, content });
export const run = (command: string) => call("run_command", { command });
export const verdict = (given: Verdict) => call("submit_verdict", given);

export function edit(path: string, before: string, after: string): ToolCall {
  return call("edit_file", { path, old_string: before, new_string: after });
}

/** Returns the call that shows the list with the first `done` items completed. */
export function todoList(...items: string[]): (done: number) => ToolCall {
  const statusOf = (ahead: number) => (ahead < 0 ? "completed" : ahead === 0 ? "in_progress" : "pending");
  return (done) =>
    call("todo_write", { todos: items.map((content, index) => ({ content, status: statusOf(index - done) })) });
}
