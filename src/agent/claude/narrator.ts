// Turns Claude Code's stream into the events that every back end reports.

import { headAndTail, oneLine } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import { promptTokens, usageOf } from "../../workflow/cost.ts";
import { isWebTool, subAgentOf } from "../../workflow/delegation.ts";
import type { AgentEvent } from "../../workflow/event.ts";
import { isSubAgentTool } from "../../workflow/tool.ts";
import type { Todo, ToolCall } from "../../workflow/tool-call.ts";
import type { RunHost } from "../backend.ts";
import { isBrief } from "./faults.ts";
import { Meter } from "./meter.ts";
import type { Block, Message, MessageOf, Response } from "./protocol.ts";
import { todosIn, translateCall } from "./vocabulary.ts";

/** What Claude Code puts before the reason for a denial. */
const HOOK_PREFIX = /^PreToolUse:\S+ hook error: /;

export class Narrator {
  /** The main agent's latest todo list. */
  todos: Todo[] = [];

  readonly meter: Meter;
  /** The latest streamed response of each agent, by its parent. Other responses arrive only as whole blocks. */
  private readonly streamed = new Map<string | undefined, Response>();
  private readonly running = new Map<string, { call: ToolCall; since: number; parent?: string }>();
  /** The bytes in each sub-agent's messages, by the call that started it. */
  private readonly kept = new Map<string, number>();
  /** For each agent that has used a web tool: the latest error, or null once a call has worked. */
  private readonly webErrors = new Map<string | undefined, string | null>();

  constructor(
    private readonly host: Pick<RunHost, "emit" | "spend" | "countKept" | "sawPictures">,
    private readonly worktree: string,
    private readonly maxOutput: number,
  ) {
    this.meter = new Meter(host);
  }

  read(message: Message): void {
    if (message.type === "stream_event") this.readPiece(message);
    else if (message.type === "assistant") this.readBlocks(message);
    else if (message.type === "user") this.readResults(message);
    else if (message.type === "result") this.meter.settle(message.modelUsage);
    else if (message.type === "control_response")
      this.meter.settle(message.response.response?.session.model_usage ?? {});
    else if (message.type === "tool_progress" && isBrief(message.subagent_retry)) {
      const wait = formatDuration(message.subagent_retry.retry_delay_ms ?? 0);
      const text = `The sub-agent's request failed; Claude Code tries again in ${wait}`;
      this.emit({ type: "notice", level: "warning", text }, message.parent_tool_use_id);
    } else if (message.type === "system" && message.subtype === "compact_boundary") {
      const { pre_tokens = 0, post_tokens = 0 } = message.compact_metadata;
      this.emit({ type: "context.compacted", before: { tokens: pre_tokens }, after: { tokens: post_tokens } });
    }
  }

  /** Counts `text` as having joined the messages of the agent that the call `parent` started, or else the main one's. */
  countKept(text: string, parent?: string): void {
    if (parent) this.kept.set(parent, this.keptBy(parent) + Buffer.byteLength(text));
    else this.host.countKept(Buffer.byteLength(text));
  }

  keptBy(parent: string): number {
    return this.kept.get(parent) ?? 0;
  }

  /** An explanation if that agent tried the web and never got through, so that whatever it reports is from memory. */
  webFailure(parent?: string): string | undefined {
    const error = this.webErrors.get(parent);
    return error ? `None of Claude Code's web calls worked: ${oneLine(error, 300)}` : undefined;
  }

  /** Closes what a process left open when it ended. */
  finish(): void {
    for (const response of this.streamed.values()) this.meter.count(response);
    this.meter.release();
    for (const id of this.running.keys()) this.endTool(id, false, "Interrupted.");
  }

  private readPiece({ event, parent_tool_use_id: parent }: MessageOf<"stream_event">): void {
    const response = this.streamed.get(parent);
    if (event.type === "message_start") {
      this.streamed.set(parent, event.message);
      this.meter.begin(event.message);
    } else if (event.type === "content_block_delta") this.say(event.delta, parent);
    else if (response) {
      const final = Object.entries(event.usage).filter(([, tokens]) => tokens);
      this.responded({ ...response, usage: { ...response.usage, ...Object.fromEntries(final) } }, parent);
    }
  }

  private readBlocks({ message, parent_tool_use_id: parent, error, aborted }: MessageOf<"assistant">): void {
    if (error || aborted) return;
    const wasStreamed = this.streamed.get(parent)?.id === message.id;
    for (const block of message.content) {
      if (block?.type === "tool_use") this.startTool(block, parent);
      else if (!wasStreamed && (block?.type === "text" || block?.type === "thinking")) this.say(block, parent);
    }
    if (!wasStreamed) this.responded(message, parent);
  }

  private readResults({ message, tool_use_result, parent_tool_use_id: parent }: MessageOf<"user">): void {
    for (const block of message.content) {
      if (block?.type !== "tool_result") continue;
      // What the model reads of a sub-agent's report is wrapped in a long preamble.
      const tool = this.running.get(block.tool_use_id)?.call.tool ?? "";
      const { text, pictures } = block.content;
      const output = (isSubAgentTool(tool) && tool_use_result?.content) || text.replace(HOOK_PREFIX, "");
      this.countKept(text, parent);
      if (pictures.length > 0) this.host.sawPictures(block.tool_use_id, pictures);
      if (isWebTool(tool) && this.webErrors.get(parent) !== null)
        this.webErrors.set(parent, block.is_error ? output : null);
      this.endTool(block.tool_use_id, !block.is_error, output);
    }
  }

  private say({ text, thinking }: { text?: string; thinking?: string }, parent?: string): void {
    this.countKept(`${text ?? ""}${thinking ?? ""}`, parent);
    if (text) this.emit({ type: "agent.text", text }, parent);
    if (thinking) this.emit({ type: "agent.thinking", text: thinking }, parent);
  }

  private responded(response: Response, parent?: string): void {
    const started = parent ? this.running.get(parent) : undefined;
    this.meter.count(response, started && subAgentOf(started.call));
    const usage = usageOf(response.usage);
    if (!parent) this.emit({ type: "context.size", tokens: promptTokens(usage) + usage.output });
  }

  private startTool({ id, name, input }: Extract<Block, { type: "tool_use" }>, parent?: string): void {
    const call = translateCall(name, input, this.worktree);
    this.countKept(JSON.stringify(input), parent);
    this.running.set(id, { call, since: Date.now(), parent });
    this.emit({ type: "tool.start", id, tool: call.tool, input: call.input }, parent);
  }

  private endTool(id: string, ok: boolean, whole: string): void {
    const started = this.running.get(id);
    if (!started) return;
    this.running.delete(id);
    const { call, since, parent } = started;
    if (ok && call.tool === "todo_write") {
      this.todos = todosIn(call.input);
      this.emit({ type: "todos.changed", todos: this.todos }, parent);
    }
    const output = headAndTail(whole, this.maxOutput);
    const cut = output !== whole && { truncated: true };
    this.emit({ type: "tool.end", id, ok, output, ms: Date.now() - since, ...cut }, parent);
  }

  private emit(event: AgentEvent, parent?: string): void {
    this.host.emit(parent ? { ...event, parent } : event);
  }
}
