// The lines that Claude Code prints, as far as we read them. Every release adds types and fields, so all else is ignored.
import * as z from "zod";
import { pictureInWords, pictureOf } from "../../base/pictures.ts";

/**
 * Makes a field lenient: absent, null or of an unexpected shape, it reads as undefined, and the rest of its line still
 * counts.
 */
const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = maybe(z.string());
const amount = maybe(z.number());
const input = z.record(z.string(), z.unknown());

const usage = z.object({
  input_tokens: amount,
  output_tokens: amount,
  cache_read_input_tokens: amount,
  cache_creation_input_tokens: amount,
});

const total = z.object({
  inputTokens: amount,
  outputTokens: amount,
  cacheReadInputTokens: amount,
  cacheCreationInputTokens: amount,
  webSearchRequests: amount,
  costUSD: amount,
  /** Where `costUSD` comes from. `unknown` marks a guess. */
  costBasis: text,
});
const totals = z.record(z.string(), total).catch({});

const prose = z.union([
  z.string(),
  z.array(z.object({ text })).transform((parts) => parts.flatMap((part) => part.text ?? []).join("\n")),
]);

/** A tool's result: its pictures, and its text, which names them if it has nothing else. */
const result = z.union([
  z.string().transform((text) => ({ text, pictures: [] })),
  z.array(z.object({ text, source: maybe(z.object({ data: z.string() })) })).transform((parts) => {
    const pictures = parts.flatMap(({ source }) => (source && pictureOf(Buffer.from(source.data, "base64"))) ?? []);
    const said = parts.flatMap((part) => part.text ?? []).join("\n");
    return { text: said || pictures.map(pictureInWords).join("\n"), pictures };
  }),
]);

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: input.catch({}) }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: result.catch({ text: "", pictures: [] }),
    is_error: maybe(z.boolean()),
  }),
]);
const blocks = z.array(maybe(block)).catch([]);

const response = z.object({ id: z.string(), model: z.string(), usage: usage.catch({}), content: blocks });

const streamEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message_start"), message: response }),
  z.object({ type: z.literal("content_block_delta"), delta: z.object({ text, thinking: text }) }),
  z.object({ type: z.literal("message_delta"), usage: usage.catch({}) }),
]);

const hookInput = z.object({
  hook_event_name: z.string(),
  cwd: text,
  agent_id: text,
  agent_type: text,
  source: text,
  tool_name: text,
  tool_input: input.catch({}),
  tool_use_id: text,
  tool_response: z.unknown().optional(),
  error: text,
});

const mcpRequest = z.object({
  subtype: z.literal("mcp_message"),
  server_name: z.string(),
  message: z.object({
    id: maybe(z.union([z.string(), z.number()])),
    method: text,
    params: maybe(z.object({ protocolVersion: text, name: text, arguments: maybe(input) })),
  }),
});

const request = z.discriminatedUnion("subtype", [
  z.object({ subtype: z.literal("hook_callback"), input: hookInput }),
  z.object({ subtype: z.literal("can_use_tool"), tool_name: z.string(), input, tool_use_id: text }),
  mcpRequest,
]);

const retry = z.object({ attempt: amount, retry_delay_ms: amount, error_status: amount, error: text });

const system = z.discriminatedUnion("subtype", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("system"), subtype: z.literal("api_retry"), ...retry.shape }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("compact_boundary"),
    compact_metadata: z.object({ pre_tokens: amount, post_tokens: amount }),
  }),
]);

const message = z.discriminatedUnion("type", [
  system,
  z.object({ type: z.literal("stream_event"), event: streamEvent, parent_tool_use_id: text }),
  z.object({
    type: z.literal("assistant"),
    message: response,
    parent_tool_use_id: text,
    /** Marks a message that Claude Code made up to report a failure. */
    error: text,
    /** Marks the repeat of what a broken stream had delivered. */
    aborted: maybe(z.boolean()),
  }),
  z.object({
    type: z.literal("user"),
    message: z.object({ content: blocks }),
    parent_tool_use_id: text,
    tool_use_result: maybe(z.object({ content: prose })),
  }),
  z.object({
    type: z.literal("result"),
    subtype: text,
    is_error: z.boolean().catch(true),
    terminal_reason: text,
    stop_reason: text,
    api_error_status: amount,
    result: text,
    errors: maybe(z.array(z.string())),
    structured_output: z.unknown().optional(),
    modelUsage: totals,
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: text,
      resetsAt: amount,
      /** Extra usage pays because the plan's limit is reached. */
      isUsingOverage: maybe(z.boolean()),
      /** Extra usage pays, whatever the reason. */
      overageInUse: maybe(z.boolean()),
    }),
  }),
  z.object({ type: z.literal("tool_progress"), parent_tool_use_id: text, subagent_retry: retry }),
  z.object({ type: z.literal("control_request"), request_id: z.string(), request: maybe(request) }),
  z.object({ type: z.literal("control_cancel_request"), request_id: z.string() }),
  z.object({
    type: z.literal("control_response"),
    response: z.object({
      subtype: z.string(),
      request_id: z.string(),
      error: text,
      response: maybe(z.object({ session: z.object({ model_usage: totals }) })),
    }),
  }),
]);

export type Message = z.infer<typeof message>;
export type MessageOf<Type extends Message["type"]> = Extract<Message, { type: Type }>;
export type Block = z.infer<typeof block>;
export type Response = z.infer<typeof response>;
export type ControlRequest = z.infer<typeof request>;
export type McpRequest = z.infer<typeof mcpRequest>;
export type HookInput = z.infer<typeof hookInput>;
export type Retry = z.infer<typeof retry>;

export function parseMessage(value: unknown): Message | undefined {
  return message.safeParse(value).data;
}

/** Whether a line only shows progress towards a message that arrives whole later. */
export function isNoise(value: unknown): boolean {
  // Not by a schema, which would build an error for every other line.
  const { type, subtype } = Object(value);
  return type === "stream_event" || type === "keep_alive" || subtype === "thinking_tokens";
}
