// The connection to one MCP server. A server that has hung or died is started again by the next call.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { type CallToolResult, McpError, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../base/errors.ts";
import { oneAtATime } from "../../base/one-at-a-time.ts";
import { pictureInWords, pictureOf } from "../../base/pictures.ts";
import { paragraphs } from "../../base/text.ts";
import { Clock, formatDuration, timerMs } from "../../base/time.ts";
import type { McpServerConfig } from "../../workflow/config.ts";
import { type Link, type McpPlace, openLink } from "./links.ts";
import type { McpResult } from "./tool.ts";

/** Enough for `npx` to fetch a server. */
const LONGEST_START_MS = 120_000;
const STARTS_AFRESH = "The next call starts it afresh, without the state that it had.";

/** Says why a server cannot be used. */
export class McpFailure extends Error {}

interface Session {
  client: Client;
  link: Link;
  isReady?: boolean;
}

export class McpConnection {
  private session?: Session;
  /** A server is asked one thing at a time, as it may keep state. */
  private readonly inTurn = oneAtATime();

  constructor(
    private readonly config: McpServerConfig,
    private readonly place: McpPlace,
    /** The longest that one request may take. */
    private readonly timeout: number,
  ) {}

  /** Starts the server, and returns its tools and its instructions. Throws an `McpFailure` if it does not answer. */
  describe(signal: AbortSignal): Promise<{ tools: Tool[]; instructions?: string }> {
    return this.request(Math.min(this.timeout, LONGEST_START_MS), signal, async (client, options) => {
      const tools: Tool[] = [];
      let cursor: string | undefined;
      do {
        const page = await client.listTools({ cursor }, options);
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor);
      return { tools, instructions: client.getInstructions() };
    });
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<McpResult> {
    try {
      const result = await this.request(this.timeout, signal, (client, options) =>
        client.callTool({ name, arguments: input }, undefined, options),
      );
      return resultOf(result as CallToolResult);
    } catch (error) {
      if (!(error instanceof McpFailure)) throw error;
      const text = paragraphs(`The MCP server failed. ${error.message}`, !this.session && STARTS_AFRESH);
      return { ok: false, text, pictures: [] };
    }
  }

  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.link.close();
  }

  private request<T>(ms: number, signal: AbortSignal, ask: (client: Client, options: RequestOptions) => Promise<T>) {
    return this.inTurn(async () => {
      signal.throwIfAborted();
      const late = new AbortController();
      const clock = new Clock(ms, () => late.abort());
      // The SDK never stops listening to a signal, and would cancel requests that are long answered.
      const abort = () => late.abort();
      signal.addEventListener("abort", abort);
      clock.start();
      try {
        const options = { signal: late.signal, timeout: timerMs(Number.POSITIVE_INFINITY) };
        return await ask(await this.connected(options), options);
      } catch (error) {
        signal.throwIfAborted();
        throw await this.failureOf(error, late.signal.aborted ? ms : undefined);
      } finally {
        clock.stop();
        signal.removeEventListener("abort", abort);
      }
    });
  }

  private async connected(options: RequestOptions): Promise<Client> {
    this.session ??= {
      link: await openLink(this.config, this.place),
      client: new Client({ name: "ralph-tui", version: "1" }),
    };
    const { session } = this;
    if (!session.isReady) await session.client.connect(session.link.transport, options);
    session.isReady = true;
    return session.client;
  }

  /** Words a failure, and ends the server unless it has only refused one request. */
  private async failureOf(error: unknown, waited?: number): Promise<McpFailure> {
    const { session } = this;
    const isRefusal = error instanceof McpError && !waited && session?.isReady && session.client.transport;
    if (isRefusal) return new McpFailure(error.message);
    const what = waited ? `It did not answer within ${formatDuration(waited)}.` : inWords(error);
    const failure = new McpFailure(paragraphs(what, session?.link.lastWords()));
    await this.close();
    return failure;
  }
}

/** An error's message with its cause, since that of a request says only "fetch failed". */
function inWords(error: unknown): string {
  return error instanceof Error && error.cause ? `${error.message}: ${messageOf(error.cause)}` : messageOf(error);
}

function resultOf({ content = [], structuredContent, isError }: CallToolResult): McpResult {
  const pictures = content.flatMap(
    (part) => (part.type === "image" && pictureOf(Buffer.from(part.data, "base64"))) || [],
  );
  const texts = content.flatMap((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return part.uri;
    if (part.type === "resource") return "text" in part.resource ? part.resource.text : part.resource.uri;
    return [];
  });
  if (texts.length === 0 && structuredContent) texts.push(JSON.stringify(structuredContent));
  return { ok: !isError, text: [...texts, ...pictures.map(pictureInWords)].join("\n") || "(no output)", pictures };
}
