// Gets an agent's next response, whatever that takes: compacting, waiting, or another model.
import { randomUUID } from "node:crypto";
import type Anthropic from "@anthropic-ai/sdk";
import type { ContextSize } from "../../workflow/event.ts";
import { modelId } from "../../workflow/models.ts";
import type { RunResult } from "../backend.ts";
import { steeringMessage } from "../prompt.ts";
import { Retries } from "../retries.ts";
import type { Toolbox } from "../tools/tool.ts";
import { compactsAt, isFull, restartNotes, summarise } from "./compaction.ts";
import type { ApiFault, Extra } from "./faults.ts";
import { type Block, History, textBlock } from "./history.ts";
import { textOnly } from "./pictures.ts";
import type { ApiRun, Prompt } from "./provider.ts";
import { isMidTurn, rejectedBy, showWebCalls, type WebDefinition } from "./web.ts";

const PICTURE_REFUSED = `You cannot see this picture, because the provider refused the request that held it. It may be \
too large or damaged, or this model may take none.`;

export class Conversation {
  private readonly session = randomUUID();
  private readonly history: History;
  private readonly retries: Retries;
  /** Everything that the operator has said, and how much of it the agent has been told. */
  private readonly steering: string[] = [];
  private steeringTold = 0;
  /** The models that turned down a request for each extra, as older ones and some behind gateways do. */
  private readonly refusing: Record<Extra, Set<string>> = { thinking: new Set(), effort: new Set() };
  /** What the last compaction kept of the messages before it. */
  private summary = "";
  private isMidTurn = false;

  constructor(
    private readonly run: ApiRun,
    private readonly toolbox: Toolbox,
    private readonly preamble: { system: string; tools: Anthropic.Tool[] },
    private web: WebDefinition[],
  ) {
    const { request, host, config } = run;
    const models = [request.model, ...config.models.fallback].map((model) => modelId(model, config.models));
    this.retries = new Retries(models, host);
    this.history = new History(preamble, (entry) => host.record(entry));
    host.record({ role: "system", content: preamble.system, tools: preamble.tools.map(({ name }) => name) });
    host.onSteer((text) => this.steering.push(steeringMessage(text)));
  }

  get hasUntoldSteering(): boolean {
    return this.steeringTold < this.steering.length;
  }

  private get size(): ContextSize {
    const { size } = this.history;
    return { ...size, compactsAt: compactsAt(size, this.retries.model, this.run.config) };
  }

  /** Takes one turn. Returns the response, or how the run ends if there is none to be had. */
  async say(blocks: Block[]): Promise<Anthropic.Message | RunResult> {
    const { host, config } = this.run;
    await host.beforeCall();
    const content = [...blocks, ...(this.isMidTurn ? [] : this.takeSteering(this.steeringTold))];
    host.countKept(bytesIn(textOnly(content)));
    if (content.length > 0) this.history.addUserMessage(content);
    if (isFull(this.history.size, this.retries.model, config) || this.history.hasTooManyPictures) await this.compact();
    return this.respond();
  }

  private async respond(): Promise<Anthropic.Message | RunResult> {
    const { host, provider } = this.run;
    let overflowed = false;
    let refusal: string | undefined;
    for (;;) {
      const { model } = this.retries;
      const response = await provider.send(this.promptFor(model), this.session, host);
      if ("message" in response) {
        this.retries.succeeded();
        this.history.addResponse(response.message, model);
        this.isMidTurn = isMidTurn(response.message);
        host.countKept(bytesIn(response.message.content));
        showWebCalls(response.message, host);
        host.emit({ type: "context.size", ...this.size });
        return response.message;
      }

      const { fault } = response;
      if (fault.cause === "refusal") refusal = fault.message;
      const rejected = rejectedBy(fault, this.web);
      if (rejected.length > 0) {
        this.web = this.web.filter((tool) => !rejected.includes(tool));
        const text = `The provider has no web tools for us: ${fault.message}`;
        if (this.web.length === 0) return { kind: "refused", text, lacksWeb: true };
      } else if (fault.cause === "overflow" && !overflowed) {
        overflowed = true;
        await this.compact();
      } else if (!this.leaveOutCauseOf(fault, model) && !(await this.retries.recover(fault))) {
        if (refusal && fault.kind === "model") return { kind: "refused", text: refusal };
        return { kind: "unavailable", reason: fault.message };
      }
    }
  }

  /** Leaves out of later requests what the model may have turned down, if the work can do without it. Says whether it did. */
  private leaveOutCauseOf({ cause, refusal }: ApiFault, model: string): boolean {
    const { host } = this.run;
    if ((cause === "thinking" || cause === "effort") && !this.refusing[cause].has(model)) {
      this.refusing[cause].add(model);
      const what = cause === "thinking" ? "adaptive thinking" : "the role's effort";
      host.emit({ type: "notice", level: "info", text: `${model} refused ${what}, and goes on without` });
      return true;
    }
    if (!refusal || !this.history.withdrawPictures(`${PICTURE_REFUSED} ${refusal}`)) return false;
    host.emit({ type: "notice", level: "warning", text: `${model} goes on without a picture ${refusal}` });
    return true;
  }

  private promptFor(model: string): Prompt {
    const thinks = !this.refusing.thinking.has(model);
    const { effort } = this.run.request;
    return {
      model,
      tools: [...this.preamble.tools, ...this.web],
      // One cache entry for what all stories share. Another follows the newest message.
      system: [{ type: "text", text: this.preamble.system, cache_control: { type: "ephemeral" } }],
      thinking: thinks ? { type: "adaptive", display: "summarized" } : undefined,
      output_config: effort && !this.refusing.effort.has(model) ? { effort } : undefined,
      messages: this.history.messagesFor(thinks ? model : undefined),
    };
  }

  /**
   * Replaces the history with the brief and a summary. The summary's request uses the turn that the host granted last,
   * so the next request waits for another.
   */
  private async compact(): Promise<void> {
    const { run, history } = this;
    const before = history.size;
    const work = history.entries.slice(1);
    this.summary = await summarise(run, { earlier: this.summary, work }, this.retries.model, this.session);
    await run.host.beforeCall();
    const notes = await restartNotes(run, this.toolbox, this.summary, work);
    this.toolbox.seenFolders.clear();
    history.restart([textBlock(run.request.brief), textBlock(notes), ...this.takeSteering(0)]);
    run.host.emit({ type: "context.compacted", before, after: this.size });
  }

  private takeSteering(from: number): Block[] {
    this.steeringTold = this.steering.length;
    return this.steering.slice(from).map(textBlock);
  }
}

function bytesIn(blocks: (Block | Anthropic.ContentBlock)[]): number {
  const payloads = blocks.map((block) => {
    if (block.type === "text") return block.text;
    if (block.type === "thinking") return block.thinking;
    return "input" in block ? block.input : "content" in block ? block.content : "";
  });
  return Buffer.byteLength(
    payloads.map((payload) => (typeof payload === "string" ? payload : JSON.stringify(payload))).join(""),
  );
}
