// One conversation with an agent that speaks the Agent Client Protocol. Each kind of agent adds its launch and its figures.
import { setTimeout as delay } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { oneLine, paragraphs } from "../../base/text.ts";
import type { Child } from "../../process/shell.ts";
import { OWN_DEFAULT } from "../../workflow/backends.ts";
import type { AgentSession, PromptEnd, SessionSetup } from "../program/session.ts";
import { GO_ON } from "../prompt.ts";
import { ACCOUNT_REMEDY, ACCOUNT_TROUBLE, type Fault } from "../retries.ts";
import {
  type AgentNames,
  answerIn,
  Connection,
  type Listener,
  notLoggedIn,
  wantsLogin,
  wordsOf,
} from "./connection.ts";
import { Meter } from "./meter.ts";
import { SERVER_NAME, ToolServer } from "./tool-server.ts";

const TOOLS_TIMEOUT_MS = 60_000;
const POLL_MS = 20;
/** How long to wait after a prompt's answer. The SDK hands over updates a few ticks after an answer that followed them. */
const SETTLE_MS = 10;
/** How long a result is held back after an interruption, so that the agent hears of that first. */
const HEAD_START_MS = 1000;
/** What an agent calls its model when it chooses one for each request. */
export const ROUTER = /^auto\b/;
const WORDS = { agent_message_chunk: "agent.text", agent_thought_chunk: "agent.thinking" } as const;

/** Where an agent without a config option for its model names the current one. */
const olderModels = z.object({ models: z.object({ currentModelId: z.string() }) });

export interface Launch {
  child: Child;
  cwd: string;
  mcpServers: acp.McpServer[];
  /** The model to choose once the session is open. */
  model?: string;
}

/** Ends a prompt with a fault that is known before the agent is asked. */
class Unfit extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export abstract class AcpSession implements AgentSession, Listener {
  protected readonly server: ToolServer;
  protected connection?: Connection;
  protected sessionId = "";
  protected meter?: Meter;
  /** Aborts when the prompt under way is interrupted or over. */
  protected turn = new AbortController();
  /** Whether the agent remembers a prompt whose first request failed. Otherwise that is said again. */
  protected readonly keepsFailedPrompts: boolean = false;
  /** The prompt to repeat, until the agent shows that it has taken it in. */
  private unanswered = "";
  private opening?: Promise<Connection>;
  private isClosed = false;
  private words = "";

  constructor(
    protected readonly setup: SessionSetup,
    protected readonly names: AgentNames,
  ) {
    this.server = new ToolServer({
      definitions: setup.tools.definitions,
      call: async (name, input) => {
        const result = await setup.tools.call(name, input);
        // A result that overtook the interruption would start a request, on whose abort Gemini CLI forgets the prompt.
        if (this.turn.signal.aborted) await delay(HEAD_START_MS, undefined, { ref: false });
        return result;
      },
    });
  }

  /** Starts the program, with a way to `server`. */
  protected abstract launch(): Promise<Launch>;

  /** Lets through the calls of our tools alone, which judge themselves. */
  async permits(call: acp.ToolCallUpdate, _withdrawn: AbortSignal): Promise<boolean> {
    return this.server.serves(call);
  }

  async prompt(given: string): Promise<PromptEnd> {
    const text = this.unanswered ? paragraphs(this.unanswered, given.replace(GO_ON, "")) : given;
    this.unanswered = this.keepsFailedPrompts ? "" : text;
    this.turn = new AbortController();
    const { host } = this.setup;
    try {
      this.opening ??= this.open();
      const { agent } = await this.opening;
      if (this.turn.signal.aborted) return { kind: "stopped" };
      host.record({ role: "user", content: text });
      const response = await agent
        .request("session/prompt", { sessionId: this.sessionId, prompt: [{ type: "text", text }] })
        .finally(() => delay(SETTLE_MS));
      this.unanswered = "";
      this.record(response);
      return await this.ended(response);
    } catch (error) {
      this.record({ error: wordsOf(error) });
      this.meter?.settle(undefined);
      const fault = error instanceof Unfit ? error.fault : await this.faultOf(error);
      return fault ? { kind: "fault", fault } : { kind: "crash", reason: await this.explain(error) };
    } finally {
      this.turn.abort();
    }
  }

  interrupt(): void {
    if (this.turn.signal.aborted) return;
    this.turn.abort();
    const { sessionId } = this;
    if (sessionId) this.connection?.agent.notify("session/cancel", { sessionId }).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.connection?.close();
    await this.opening?.catch(() => undefined);
    this.server.close();
  }

  update(update: acp.SessionUpdate): void {
    const { host } = this.setup;
    host.alive();
    if (update.sessionUpdate === "tool_call") this.unanswered = "";
    if (update.sessionUpdate === "agent_message_chunk" || update.sessionUpdate === "agent_thought_chunk") {
      if (update.content.type !== "text") return;
      this.words += update.content.text;
      host.emit({ type: WORDS[update.sessionUpdate], text: update.content.text });
    } else if (update.sessionUpdate !== "available_commands_update") this.record(update);
    if (update.sessionUpdate === "usage_update" && update.used > 0) {
      host.emit({ type: "context.size", tokens: update.used, window: update.size });
      this.meter?.hear(update);
    }
  }

  /** Counts what a prompt cost, and says how it ended. */
  protected async ended(response: acp.PromptResponse, model?: string): Promise<PromptEnd> {
    this.meter?.settle(response, model);
    if (response.stopReason === "refusal") return { kind: "refused", text: "The model declined the work." };
    if (response.stopReason === "max_tokens") return { kind: "crash", reason: "it ran out of tokens" };
    return { kind: "stopped" };
  }

  /** The fault behind a request that failed. Without one, the conversation starts afresh. */
  protected async faultOf(error: unknown): Promise<Fault | undefined> {
    if (wantsLogin(error)) return { kind: "fatal", message: notLoggedIn(this.names, wordsOf(error)) };
    return this.faultOfStatus(answerIn(error)?.code, wordsOf(error));
  }

  /** The fault that a provider's HTTP status stands for. Some agents pass that on as their error's code. */
  protected faultOfStatus(status = 0, words: string): Fault | undefined {
    const message = `${this.names.title}'s provider answered ${status}: ${oneLine(words, 600)}`;
    if (status === 402 || (status === 400 && ACCOUNT_TROUBLE.test(words)))
      return { kind: "fatal", message: `${message}. ${ACCOUNT_REMEDY}` };
    // Google answers a bad key with a bare 400, and names the end of a limit only in its words.
    if (status === 401 || status === 403 || (status === 400 && /API.key/i.test(words)))
      return { kind: "fatal", message: `${message}. ${this.names.loginRemedy}` };
    if (status === 404) return { kind: "model", message: `${message}. Check the model's name.` };
    if (status === 429) return { kind: "limit", message, retryInMs: waitIn(words) };
    return status >= 500 ? { kind: "outage", message } : undefined;
  }

  protected async explain(error: unknown): Promise<string> {
    return (await this.connection?.explain(error)) ?? messageOf(error);
  }

  /** Holds the first prompt until the agent has fetched our tools, without which it would spend for nothing. */
  protected async ready({ closed }: Connection): Promise<void> {
    for (let waited = 0; !this.server.isListed; waited += POLL_MS) {
      await delay(POLL_MS, undefined, { signal: closed });
      if (waited < TOOLS_TIMEOUT_MS) continue;
      const remedy = `Check that its settings, or its administrator's, allow an MCP server named ${SERVER_NAME}.`;
      throw new Unfit({ kind: "fatal", message: `${this.names.title} did not take our tools. ${remedy}` });
    }
  }

  private async open(): Promise<Connection> {
    const { child, cwd, mcpServers, model } = await this.launch();
    const connection = new Connection(child, this);
    this.connection = connection;
    if (this.isClosed) await connection.close();
    await connection.initialize();
    this.setup.host.alive();
    const session = await connection.agent.request("session/new", { cwd, mcpServers });
    this.setup.host.alive();
    this.sessionId = session.sessionId;
    this.meter = new Meter(this.setup.host, await this.chooseModel(connection, session, model));
    await this.ready(connection);
    return connection;
  }

  /** Chooses the model, and the role's effort if the model has it. Returns the model that will answer. */
  private async chooseModel({ agent }: Connection, session: acp.NewSessionResponse, wanted?: string): Promise<string> {
    const { sessionId } = session;
    let options = session.configOptions ?? [];
    const optionFor = (kind: string) => options.find(({ category }) => category === kind);
    const set = async ({ id: configId }: acp.SessionConfigOption, value: string) => {
      options = (await agent.request("session/set_config_option", { sessionId, configId, value })).configOptions;
    };
    const option = optionFor("model");
    const current = option?.currentValue ?? olderModels.safeParse(session).data?.models.currentModelId;
    if (wanted && wanted !== current) {
      const choosing = option
        ? set(option, wanted)
        : agent.request("session/set_model", { sessionId, modelId: wanted });
      await choosing.catch((error) => {
        const message = `${this.names.title} cannot use the model ${wanted} (${wordsOf(error)}). Check its name, and the login.`;
        throw answerIn(error) ? new Unfit({ kind: "model", message }) : error;
      });
    }
    const [effort, levels] = [this.setup.request.effort, optionFor("thought_level")];
    if (effort && levels) await set(levels, effort).catch(() => undefined);
    return wanted ?? (current && !ROUTER.test(String(current)) ? String(current) : OWN_DEFAULT);
  }

  /** Adds to the transcript what the agent has said since its last entry, and then this. */
  private record(message: object): void {
    const { host } = this.setup;
    if (this.words) host.record({ role: "assistant", content: this.words });
    this.words = "";
    host.record({ from: "agent", message });
  }
}

/** The wait in "Please retry in 34.5s" or "Your quota will reset after 2h3m4s". */
function waitIn(words: string): number | undefined {
  const [, hours = 0, minutes = 0, seconds = 0] =
    /(?:retry in|reset after) (?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/i.exec(words) ?? [];
  return Math.ceil(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000) || undefined;
}
