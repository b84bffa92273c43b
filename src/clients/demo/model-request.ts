// What a scripted model needs to know about a request to the Messages API.
import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";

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

export interface ModelRequest {
  role?: string;
  story?: string;
  /** The first user message, from its `Role:` line on. */
  brief: string;
  headers: IncomingHttpHeaders;
  body: z.infer<typeof body>;
}

export function parseRequest(json: string, headers: IncomingHttpHeaders): ModelRequest {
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
