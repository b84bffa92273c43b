// An agent's calls of its own tools, in our words, so that one policy judges them and one screen shows them.
import { relative, resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { isInside } from "../../base/files.ts";
import { quoted } from "../../process/quoted.ts";
import type { Todo, ToolCall } from "../../workflow/tool-call.ts";

const text = z.string().min(1).optional().catch(undefined);
const todo = z.object({
  content: z.string(),
  status: z.enum(["pending", "in_progress", "completed"]).catch("completed"),
});

/** The protocol leaves a call's input to the agent. These are the usual names. */
const usualInput = z
  .object({
    command: z
      .union([z.string().min(1), z.array(z.string()).min(1)])
      .optional()
      .catch(undefined),
    ...{ workdir: text, cwd: text, path: text, filePath: text, file_path: text, pattern: text, url: text },
    todos: z.array(todo).optional().catch(undefined),
  })
  .catch({});

/** What is known of a call after one more message about it. An ask often leaves out what came before. */
export function merged(known: ToolCallUpdate | undefined, news: ToolCallUpdate): ToolCallUpdate {
  const kind = news.kind && news.kind !== "other" ? news.kind : (known?.kind ?? news.kind);
  return {
    toolCallId: news.toolCallId,
    kind,
    // Its first title is the nearest thing to a name.
    name: news.name ?? known?.name ?? /^[\w.-]+/.exec(news.title ?? "")?.[0],
    title: news.title ?? known?.title,
    status: news.status ?? known?.status,
    content: news.content ?? known?.content,
    locations: news.locations?.length ? news.locations : known?.locations,
    rawInput: { ...Object(known?.rawInput), ...Object(news.rawInput) },
  };
}

/** Turns a call into one of our tool of the same meaning. One that is not understood gets a name that no default allows. */
export function translated(call: ToolCallUpdate, worktree: string): ToolCall {
  const { kind, title } = call;
  const input = usualInput.parse(call.rawInput);
  const named = [
    ...(call.locations ?? []).map(({ path }) => path),
    ...(call.content ?? []).flatMap((each) => (each.type === "diff" ? each.path : [])),
    ...[input.path, input.filePath, input.file_path].flatMap((path) => path ?? []),
  ];
  const paths = [...new Set(named.map((path) => fromRoot(path, worktree)))];
  const onEach = (tool: string, more = {}): ToolCall => {
    const acts = paths.map((path) => ({ tool, input: { path, ...more } }));
    return acts.length === 1 && acts[0] ? acts[0] : { tool, input: { paths, ...more }, acts };
  };
  const running = (command: string) => ({ tool: "run_command", input: { command }, cwd: input.workdir ?? input.cwd });

  if (kind === "execute" && input.command) return running(lineOf(input.command));
  if (kind === "read" && paths.length > 0) return onEach("read_file");
  if (kind === "edit" && paths.length > 0) return onEach("edit_file");
  if ((kind === "delete" || kind === "move") && paths.length > 0)
    return { ...onEach("edit_file"), acts: [running(`rm -r -- ${paths.map(quoted).join(" ")}`)] };
  if (kind === "search" && paths.length > 0) return onEach("search_files", { pattern: input.pattern });
  if (kind === "search" && input.pattern) return { tool: "search_files", input: { pattern: input.pattern } };
  if (kind === "fetch" && input.url) return { tool: "web_fetch", input: { url: input.url } };
  if (input.todos && (kind === "other" || kind === "think"))
    return { tool: "todo_write", input: { todos: input.todos } };

  const unclear = {
    tool: `agent_${kind && kind !== "other" ? kind : (call.name ?? "tool")}`,
    input: { task: title, given: call.rawInput },
  };
  // A title may be the command, so it can be denied as one. It may also be anything else, so it cannot be allowed as one.
  return kind === "execute" && title ? { ...unclear, acts: [unclear, running(title)] } : unclear;
}

export function todosIn(entries: unknown): Todo[] {
  return z.array(todo).catch([]).parse(entries);
}

export function outputOf({ content }: ToolCallUpdate): string {
  const texts = content?.flatMap((each) =>
    each.type === "content" && each.content.type === "text" ? each.content.text : [],
  );
  return texts?.join("\n") ?? "";
}

function lineOf(command: string | string[]): string {
  return typeof command === "string" ? command : command.map(quoted).join(" ");
}

/** A path in the worktree, from its root. Any other stays as it is, for the policy to resolve. */
function fromRoot(path: string, worktree: string): string {
  return path === resolve(path) && isInside(worktree, path) ? relative(worktree, path) || "." : path;
}
