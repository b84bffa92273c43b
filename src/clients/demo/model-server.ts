// A stand-in for the Messages API on loopback, good enough for the SDK and for Claude Code.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import type { Usage } from "../../workflow/cost.ts";
import type { ToolCall } from "../../workflow/tool-call.ts";

/** One model response. */
export interface Reply {
  thinking?: string;
  text?: string;
  calls?: ToolCall[];
  /** The blocks of tools that the provider ran itself. */
  served?: { type: "server_tool_use" | "web_search_tool_result" | "web_fetch_tool_result" }[];
  stop_reason?: string;
  usage?: Partial<Usage>;
  /** Milliseconds before each chunk. */
  delay?: number;
}

/**
 * Decides the answer to a request. In place of a reply it may give a function that writes the response itself, as a
 * failing provider would.
 */
export type Respond = (request: ModelRequest) => Promise<Reply | ((response: ServerResponse) => void)> | Reply;

const CHUNK = /[\s\S]{1,24}/gu;
const CHARACTERS_PER_TOKEN = 4;

/** Starts the server on a free port. */
export async function startModelServer(respond: Respond): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((incoming, response) => {
    serve(incoming, response, respond).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendError(response, 400, "invalid_request_error", `The scripted model failed: ${messageOf(error)}`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

async function serve(incoming: IncomingMessage, response: ServerResponse, respond: Respond): Promise<void> {
  if (incoming.method !== "POST" || incoming.url?.split("?")[0] !== "/v1/messages")
    return sendError(response, 404, "not_found_error", "Not found");
  const request = parseRequest(await readText(incoming), incoming.headers);
  const reply = await respond(request);
  if (typeof reply === "function") return reply(response);
  if (!request.body.stream) return sendJson(response, 200, messageFor(request, reply));

  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of eventsFor(request, reply)) {
    if (reply.delay && event.type === "content_block_delta") await delay(reply.delay);
    if (response.destroyed) return;
    sendEvent(response, event);
  }
  response.end();
}

export function sendEvent(response: ServerResponse, event: { type: string }): void {
  response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

export function sendError(response: ServerResponse, status: number, type: string, message: string): void {
  sendJson(response, status, { type: "error", error: { type, message } });
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** A reply as the API's whole message. */
function messageFor(request: ModelRequest, reply: Reply) {
  const { thinking, text, calls = [], served = [] } = reply;
  const { model } = request.body;
  const content = [
    ...(thinking ? [{ type: "thinking" as const, thinking, signature: `signed by ${model}` }] : []),
    ...served,
    ...(text ? [{ type: "text" as const, text }] : []),
    ...calls.map(({ tool, input }) => ({ type: "tool_use" as const, id: newId("toolu"), name: tool, input })),
  ];
  const { input, output, cacheRead, cacheWrite } = { ...usageFor(request, content), ...reply.usage };
  return {
    id: newId("msg"),
    type: "message",
    role: "assistant",
    model,
    content,
    stop_reason: reply.stop_reason ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    stop_sequence: null,
    usage: {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
      server_tool_use: { web_search_requests: served.filter(({ type }) => type === "web_search_tool_result").length },
    },
  };
}

/** The server-sent events that stream a reply. */
export function* eventsFor(request: ModelRequest, reply: Reply): Generator<{ type: string; [field: string]: unknown }> {
  const { content, stop_reason, usage, ...message } = messageFor(request, reply);
  yield {
    type: "message_start",
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  };
  for (const [index, block] of content.entries()) {
    const { empty, deltas } = inPieces(block);
    yield { type: "content_block_start", index, content_block: { ...block, ...empty } };
    for (const delta of deltas) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  yield { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage };
  yield { type: "message_stop" };
}

/** How a block is streamed: the fields that start out empty, and the deltas that fill them. */
function inPieces(block: ReturnType<typeof messageFor>["content"][number]): { empty: object; deltas: object[] } {
  const pieces = (type: string, field: string, whole: string) =>
    (whole.match(CHUNK) ?? []).map((piece) => ({ type, [field]: piece }));
  switch (block.type) {
    case "server_tool_use":
    case "web_search_tool_result":
    case "web_fetch_tool_result":
      return { empty: {}, deltas: [] };
    case "text":
      return { empty: { text: "" }, deltas: pieces("text_delta", "text", block.text) };
    case "tool_use":
      return { empty: { input: {} }, deltas: pieces("input_json_delta", "partial_json", JSON.stringify(block.input)) };
    case "thinking": {
      const signature = { type: "signature_delta", signature: block.signature };
      const deltas = [...pieces("thinking_delta", "thinking", block.thinking), signature];
      return { empty: { thinking: "", signature: "" }, deltas };
    }
  }
}

/** Makes up token counts, as if everything before the newest message had been cached. */
function usageFor({ body }: ModelRequest, content: object): Usage {
  const tokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  const fresh = tokens(body.messages.slice(-1));
  return { input: 3, output: tokens(content), cacheRead: tokens(body) - fresh, cacheWrite: fresh };
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}

const block = z.looseObject({ type: z.string(), text: z.string().optional() });
const message = z.looseObject({ role: z.string(), content: z.union([z.string(), z.array(block)]) });
const body = z.looseObject({
  model: z.string(),
  stream: z.boolean().optional(),
  tools: z.array(z.looseObject({ name: z.string() })).optional(),
  messages: z.array(message),
});
const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: z.string(),
  content: message.shape.content.default(""),
  is_error: z.boolean().default(false),
});

type Message = z.infer<typeof message>;

/** What a scripted model needs to know about a request to the Messages API. */
export interface ModelRequest {
  role?: string;
  story?: string;
  /** The first user message, from its `Role:` line on. */
  brief: string;
  headers: IncomingHttpHeaders;
  body: z.infer<typeof body>;
}

function parseRequest(json: string, headers: IncomingHttpHeaders): ModelRequest {
  const parsed = body.parse(JSON.parse(json));
  const first = textOf(parsed.messages.find(({ role }) => role === "user")?.content ?? "");
  const brief = first.slice(Math.max(0, first.search(/^Role: /m)));
  const [, role, story] = /^Role: (\S+)(?:\s*\nStory: (\S+))?/.exec(brief) ?? [];
  return { role, story, brief, headers, body: parsed };
}

export function textOf(content: Message["content"]): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}

export function toolResultsOf(messages: Message[]): { id: string; text: string; isError: boolean }[] {
  return messages
    .flatMap(({ content }) => (typeof content === "string" ? [] : content))
    .flatMap((each) => toolResult.safeParse(each).data ?? [])
    .map(({ tool_use_id, content, is_error }) => ({ id: tool_use_id, text: textOf(content), isError: is_error }));
}
