// One thread of Codex, which has our tools in the place of its own.
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { NO_USAGE } from "../../workflow/cost.ts";
import type { BackendOptions } from "../backend.ts";
import type { AgentSession, PromptEnd, SessionSetup } from "../program/session.ts";
import { AppServer, type Listener, Refusal } from "./app-server.ts";
import { type Circumstances, endOf, type TurnError, turnError } from "./faults.ts";
import { NAMESPACE, onlyOurTools, userConfig } from "./settings.ts";

const WORDS: Record<string, "agent.text" | "agent.thinking"> = {
  "item/agentMessage/delta": "agent.text",
  "item/reasoning/summaryTextDelta": "agent.thinking",
  "item/reasoning/textDelta": "agent.thinking",
};

const tokens = z.object({
  totalTokens: z.number(),
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  cacheWriteInputTokens: z.number().default(0),
  outputTokens: z.number(),
});
const tokenUsage = z.object({ total: tokens, last: tokens, modelContextWindow: z.number().nullish() });
const limitWindow = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();
const item = z.looseObject({ type: z.string(), id: z.string(), text: z.string().optional() });
const turn = z.object({ id: z.string(), error: turnError.nullish() });

/** The notifications that we act on. */
const notification = z.discriminatedUnion("method", [
  z.object({ method: z.literal("turn/started"), turn }),
  z.object({ method: z.literal("turn/completed"), turn }),
  z.object({ method: z.literal("item/started"), item }),
  z.object({ method: z.literal("item/completed"), item }),
  z.object({ method: z.literal("thread/tokenUsage/updated"), tokenUsage }),
  z.object({ method: z.literal("model/rerouted"), toModel: z.string() }),
  z.object({ method: z.literal("error"), error: turnError, willRetry: z.boolean() }),
  z.object({
    method: z.literal("account/rateLimits/updated"),
    rateLimits: z.object({ primary: limitWindow, secondary: limitWindow }),
  }),
]);
const delta = z.object({ itemId: z.string(), delta: z.string() });
const toolCall = z.object({ tool: z.string(), arguments: z.unknown() });
const thread = z.object({ thread: z.object({ id: z.string() }), model: z.string() });

/** The turn under way. Its id comes a moment after it is asked for. */
interface Turn {
  id?: string;
  isInterrupted?: boolean;
  /** An error that Codex would try again, though no retry can mend it. */
  error?: TurnError;
  finish(error?: TurnError | null): void;
}

export class CodexSession implements AgentSession, Listener {
  private readonly server: AppServer;
  private opening?: Promise<void>;
  private threadId = "";
  private model = "";
  private turn?: Turn;
  private spent = NO_USAGE;
  private context = 0;
  /** The context's size when the latest compaction began. */
  private beforeCompaction = 0;
  private resetsAt?: number;
  /** The id of the latest message that came in pieces, and so need not be shown again when it is whole. */
  private streamed?: string;

  constructor(
    private readonly setup: SessionSetup,
    options: BackendOptions,
    private readonly provider: Omit<Circumstances, "resetsAt">,
  ) {
    this.server = new AppServer(options, setup.folder, this);
  }

  async prompt(text: string): Promise<PromptEnd> {
    const { host, request } = this.setup;
    const finished = new Promise<TurnError | null | undefined>((finish) => {
      this.turn = { finish };
    });
    try {
      this.opening ??= this.open();
      await this.opening;
      if (this.turn?.isInterrupted) return { kind: "stopped" };
      host.record({ role: "user", content: text });
      const params = { threadId: this.threadId, input: [{ type: "text", text }], effort: request.effort };
      await this.server.request("turn/start", params, z.unknown());
      const end = await Promise.race([finished, this.server.ended]);
      if (typeof end === "string") return { kind: "crash", reason: end };
      return end ? endOf(end, { ...this.provider, resetsAt: this.resetsAt }) : { kind: "stopped" };
    } catch (error) {
      if (!(error instanceof Refusal)) return { kind: "crash", reason: messageOf(error) };
      const message = `Codex would not start the run: ${error.message}. Check that it is up to date and works by itself.`;
      return { kind: "fault", fault: { kind: "fatal", message } };
    } finally {
      this.turn = undefined;
    }
  }

  async steer(text: string): Promise<boolean> {
    const params = { threadId: this.threadId, expectedTurnId: this.turn?.id, input: [{ type: "text", text }] };
    const isTaken = await this.server.request("turn/steer", params, z.unknown()).then(
      () => true,
      () => false,
    );
    if (isTaken) this.setup.host.record({ role: "user", content: text });
    return isTaken;
  }

  interrupt(): void {
    const { turn, threadId } = this;
    if (!turn) return;
    turn.isInterrupted = true;
    if (turn.id) this.server.request("turn/interrupt", { threadId, turnId: turn.id }, z.unknown()).catch(() => {});
  }

  close(): Promise<void> {
    return this.server.close();
  }

  async answer(method: string, params: unknown): Promise<object | undefined> {
    // Its patch tool cannot be unlisted. It has no folder to work in, and would be refused here too.
    if (method.endsWith("/requestApproval")) return { decision: "decline" };
    const call = method === "item/tool/call" ? toolCall.safeParse(params).data : undefined;
    if (!call) return undefined;
    const result = await this.setup.tools.call(call.tool, call.arguments);
    this.setup.host.record({ role: "tool", ...call, ...result });
    const pictures = (result.pictures ?? []).map(({ format, data }) => ({
      type: "inputImage",
      imageUrl: `data:image/${format};base64,${data}`,
    }));
    // The model is not shown `success`.
    const text = result.ok ? result.output : `Error: ${result.output}`;
    return { success: result.ok, contentItems: [{ type: "inputText", text }, ...pictures] };
  }

  hear(method: string, params: unknown): void {
    const { host } = this.setup;
    const { turn } = this;
    host.alive();
    const [type, piece] = [WORDS[method], delta.safeParse(params).data];
    if (type && piece) {
      this.streamed = piece.itemId;
      host.emit({ type, text: piece.delta });
    }
    const news = notification.safeParse({ ...Object(params), method }).data;
    switch (news?.method) {
      case "turn/started":
        if (turn) turn.id = news.turn.id;
        if (turn?.isInterrupted) this.interrupt();
        break;
      case "turn/completed":
        host.record({ from: "agent", method, ...news.turn });
        turn?.finish(news.turn.error ?? turn.error);
        break;
      case "item/started":
        if (news.item.type === "contextCompaction") this.beforeCompaction = this.context;
        break;
      case "item/completed":
        this.complete(news.item);
        break;
      case "thread/tokenUsage/updated":
        this.count(news.tokenUsage);
        break;
      case "model/rerouted":
        this.model = news.toModel;
        break;
      case "account/rateLimits/updated": {
        const usedUp = Object.values(news.rateLimits).filter((each) => each && each.usedPercent >= 100);
        this.resetsAt = Math.max(0, ...usedUp.map((each) => (each?.resetsAt ?? 0) * 1000)) || undefined;
        break;
      }
      case "error":
        if (!news.willRetry) break;
        if (turn && news.error.status === 401) {
          turn.error = news.error;
          this.interrupt();
        } else host.emit({ type: "notice", level: "info", text: `Codex tries again: ${news.error.words}` });
    }
  }

  private async open(): Promise<void> {
    const { folder, model, system, tools } = this.setup;
    await this.server.initialize();
    const { mcpServers } = await this.server.request("config/read", { cwd: folder }, userConfig);
    const ours = tools.definitions.map(({ name, description, input_schema: inputSchema }) => ({
      type: "function",
      name,
      description,
      inputSchema,
    }));
    const params = {
      cwd: folder,
      model,
      ephemeral: true,
      baseInstructions: system,
      dynamicTools: [{ type: "namespace", name: NAMESPACE, description: "The tools for this run.", tools: ours }],
      config: onlyOurTools(mcpServers),
      environments: [],
      sandbox: "read-only",
      approvalPolicy: "untrusted",
      approvalsReviewer: "user",
    };
    const started = await this.server.request("thread/start", params, thread);
    this.threadId = started.thread.id;
    this.model = started.model;
  }

  private complete(done: z.infer<typeof item>): void {
    const { host } = this.setup;
    if (done.type === "contextCompaction")
      host.emit({
        type: "context.compacted",
        before: { tokens: this.beforeCompaction },
        after: { tokens: this.context },
      });
    if (done.type === "agentMessage" && done.text && done.id !== this.streamed)
      host.emit({ type: "agent.text", text: done.text });
    if (done.type !== "dynamicToolCall" && done.type !== "userMessage") host.record({ from: "agent", item: done });
  }

  /** Spends what the thread's totals have grown by. Codex may give the same totals twice. */
  private count({ total, last, modelContextWindow }: z.infer<typeof tokenUsage>): void {
    const { host } = this.setup;
    const { cachedInputTokens: cacheRead, cacheWriteInputTokens: cacheWrite, outputTokens: output } = total;
    const [before, input] = [this.spent, total.inputTokens - cacheRead - cacheWrite];
    this.spent = { input, output, cacheRead, cacheWrite };
    const usage = {
      input: input - before.input,
      output: output - before.output,
      cacheRead: cacheRead - before.cacheRead,
      cacheWrite: cacheWrite - before.cacheWrite,
    };
    if (Object.values(usage).some((amount) => amount > 0)) {
      this.provider.wasReached = true;
      host.spend(this.model, usage);
    }
    this.context = last.totalTokens;
    host.emit({ type: "context.size", tokens: this.context, window: modelContextWindow ?? undefined });
  }
}
