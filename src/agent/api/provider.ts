// One streamed request to the Messages API, which ends in a whole message or a fault.
import Anthropic, { AnthropicError, APIError, type ClientOptions } from "@anthropic-ai/sdk";
import { MessageStream } from "@anthropic-ai/sdk/lib/MessageStream";
import * as z from "zod";
import { openNetwork } from "../../base/network.ts";
import { timerMs } from "../../base/time.ts";
import type { Config } from "../../workflow/config.ts";
import { type Usage, usageOf } from "../../workflow/cost.ts";
import type { RunHost } from "../backend.ts";
import type { ToolRun } from "../tools/tool.ts";
import { type ApiFault, faultOf, faultOfKey, faultOfStop } from "./faults.ts";

const DEFAULT_URL = "https://api.anthropic.com";
const CHARACTERS_PER_TOKEN = 4;

/** All that one agent's run works with. */
export interface ApiRun extends ToolRun {
  provider: Provider;
}

export type Prompt = Omit<Anthropic.MessageCreateParamsStreaming, "max_tokens" | "stream">;
type Listener = Pick<RunHost, "signal" | "emit" | "alive" | "spend">;
type Response = { message: Anthropic.Message } | { fault: ApiFault };

class Client extends Anthropic {
  declare protected _options: ClientOptions;

  constructor(options: ClientOptions) {
    super(options);
    // The SDK fills these from ANTHROPIC_CUSTOM_HEADERS, and has no option against it.
    this._options.defaultHeaders = undefined;
  }
}

export class Provider {
  private readonly client: Anthropic;
  private hasAnswered = false;

  constructor(
    private readonly apiKey: string,
    baseUrl: string | undefined,
    private readonly config: Config,
  ) {
    const silence = timerMs(config.limits.request);
    // Whatever is left out here, the SDK looks for in the environment or the user's profile.
    this.client = new Client({
      apiKey,
      baseURL: baseUrl || DEFAULT_URL,
      fetch: openNetwork().fetch,
      webhookKey: null,
      logLevel: "off",
      openTelemetry: false,
      maxRetries: 0,
      timeout: silence,
      streamIdleTimeout: silence,
    });
  }

  /**
   * Streams one request, and reports its text and its cost to `host`. `session` names the conversation, so that a
   * gateway can route all of it to where its cache is.
   */
  async send(prompt: Prompt, session: string, host: Listener): Promise<Response> {
    host.signal.throwIfAborted();
    const fault = faultOfKey(this.apiKey, this.config);
    if (fault) return { fault };
    const events: Anthropic.RawMessageStreamEvent[] = [];
    let usage: Usage | undefined;
    let searches = 0;
    let billed: number | undefined;
    try {
      const stream = await this.client.messages.create(
        { ...prompt, max_tokens: this.config.maxResponseTokens, stream: true },
        { signal: host.signal, headers: { "x-session-id": session } },
      );
      for await (const given of stream) {
        this.hasAnswered = true;
        const event = completed(given, prompt, usage);
        events.push(event);
        if (event.type === "message_start") usage = usageOf(event.message.usage);
        if (event.type === "message_delta") billed = billedIn(event.usage) ?? billed;
        const characters = event.type === "content_block_delta" ? show(event.delta, host) : 0;
        // A response that breaks off is billed too, but never says for how much.
        if (usage) usage.output += Math.round(characters / CHARACTERS_PER_TOKEN);
        host.alive();
      }
      const message = await messageFrom(events);
      usage = usageOf(message.usage);
      searches = message.usage.server_tool_use?.web_search_requests ?? 0;
      const fault = faultOfStop(message, prompt.model);
      return fault ? { fault } : { message };
    } catch (error) {
      host.signal.throwIfAborted();
      if (!(error instanceof AnthropicError || error instanceof SyntaxError)) throw error;
      return { fault: this.explain(error, prompt.model) };
    } finally {
      if (usage) host.spend(prompt.model, usage, { searches, billed });
    }
  }

  private explain(error: Error, model: string): ApiFault {
    if (error instanceof APIError && error.status) this.hasAnswered = true;
    const { hasAnswered, config } = this;
    const fault = faultOf(error, { model, hasAnswered, config, url: this.client.baseURL });
    return { ...fault, message: fault.message.replaceAll(this.apiKey, "[key]") };
  }
}

const Bill = z.object({
  cost: z.number().nonnegative(),
  is_byok: z.boolean().nullish(),
  cost_details: z.object({ upstream_inference_cost: z.number().nonnegative().nullish() }).nullish(),
});

/** The dollars that a gateway such as OpenRouter adds to the token counts. With the user's own key, `cost` is only its fee. */
function billedIn(usage: object): number | undefined {
  const bill = Bill.safeParse(usage).data;
  if (!bill?.is_byok) return bill?.cost;
  const upstream = bill.cost_details?.upstream_inference_cost;
  return upstream ? bill.cost + upstream : undefined;
}

/** Fills in what a simple gateway leaves out and the SDK cannot do without. Missing counts are estimated, never free. */
function completed(
  event: Anthropic.RawMessageStreamEvent,
  prompt: Prompt,
  soFar?: Usage,
): Anthropic.RawMessageStreamEvent {
  if (event.type === "message_delta") {
    return { ...event, usage: { ...event.usage, output_tokens: event.usage?.output_tokens ?? soFar?.output } };
  }
  if (event.type !== "message_start") return event;
  const { content, usage } = event.message;
  const input_tokens = usage?.input_tokens ?? estimate(prompt);
  return { ...event, message: { ...event.message, content: content ?? [], usage: { ...usage, input_tokens } } };
}

/** Assembles a stream's events into a message. Rejects if the events stop short of a whole message. */
function messageFrom(events: Anthropic.RawMessageStreamEvent[]): Promise<Anthropic.Message> {
  const lines = events.map((event) => `${JSON.stringify(event)}\n`).join("");
  return MessageStream.fromReadableStream(new Blob([lines]).stream()).finalMessage();
}

/** A rough count of the tokens in `value`. */
export function estimate(value: object): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

/** Emits a streamed piece of text or thinking, and returns the piece's length. */
function show(delta: Anthropic.RawContentBlockDelta, host: Listener): number {
  switch (delta.type) {
    case "text_delta":
      host.emit({ type: "agent.text", text: delta.text });
      return delta.text.length;
    case "thinking_delta":
      host.emit({ type: "agent.thinking", text: delta.thinking });
      return delta.thinking.length;
    default:
      return delta.type === "input_json_delta" ? delta.partial_json.length : 0;
  }
}

export function textOf({ content }: Anthropic.Message): string {
  return content
    .flatMap((block) => (block.type === "text" ? block.text : []))
    .join("\n")
    .trim();
}
