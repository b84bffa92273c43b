// Follows one Claude Code process from its opening request to an ending.

import type { Child } from "../../process/shell.ts";
import { ROLES } from "../../workflow/role.ts";
import { onTopOf, parseVerdict } from "../../workflow/verdict.ts";
import type { RunResult } from "../backend.ts";
import { verdictReminder } from "../prompt.ts";
import type { Setback } from "../retries.ts";
import { Connection } from "./connection.ts";
import { complaintOf, faultOfResult, faultOfRetry, isBrief, type Signs, UPDATE_REMEDY } from "./faults.ts";
import { HOOKS, Hooks } from "./hooks.ts";
import { prompts, VERDICT_TOOL } from "./launch.ts";
import type { Message, MessageOf, Retry } from "./protocol.ts";
import type { ClaudeRun } from "./run.ts";

type Ending = RunResult | Setback;

const CONTEXT_FULL = ["prompt_too_long", "blocking_limit", "rapid_refill_breaker"];
const NO_USABLE_ANSWER = ["structured_output_retry_exhausted", "malformed_tool_use_exhausted"];
const AFTER_STEERING = `Act on that, then end by calling \`${VERDICT_TOOL}\`. It replaces any verdict that you gave, so \
it must describe all of your work.`;

export class Conversation {
  /** Claude Code's id for the session, known once the first turn has begun. */
  sessionId?: string;
  private readonly cli: Connection;
  private readonly hooks: Hooks;
  private readonly unanswered = new Map<string, AbortController>();
  private readonly awaitingTally: (() => void)[] = [];
  private signs: Omit<Signs, "reached"> = {};
  private ending?: Ending | { kind: "thrown"; error: unknown };

  constructor(
    private readonly run: ClaudeRun,
    child: Child,
    private readonly opening: string,
  ) {
    this.cli = new Connection(child, run.host);
    this.hooks = new Hooks(run, { say: (text) => this.cli.say(text), tally: () => this.tally() });
  }

  /**
   * Talks to the process until it ends, and returns how. Settles only when the process and all that it started are
   * gone.
   */
  async follow(): Promise<Ending> {
    const { host, request, narrator } = this.run;
    const abort = () => this.fail(host.signal.reason);
    host.signal.addEventListener("abort", abort);
    let exit: string;
    try {
      this.cli.request("initialize", { hooks: HOOKS, ...prompts(request) });
      for await (const message of this.cli.messages) {
        // After the ending too: an interrupted turn still reports what it spent.
        narrator.read(message);
        if (!this.ending) this.read(message);
      }
    } finally {
      host.signal.removeEventListener("abort", abort);
      this.withdrawAll();
      exit = await this.cli.close();
      narrator.finish();
    }
    if (this.ending?.kind === "thrown") throw this.ending.error;
    return this.ending ?? { kind: "crash", reason: exit };
  }

  private read(message: Message): void {
    if (message.type === "control_response") this.readReply(message);
    else if (message.type === "control_request") this.answer(message).catch((error) => this.fail(error));
    else if (message.type === "control_cancel_request") this.unanswered.get(message.request_id)?.abort();
    else if (message.type === "system" && message.subtype === "init") this.sessionId = message.session_id;
    else if (message.type === "system" && message.subtype === "api_retry") this.takeOverRetry(message);
    else if (message.type === "tool_progress" && !isBrief(message.subagent_retry))
      this.takeOverRetry(message.subagent_retry);
    else if (message.type === "stream_event") this.run.provider.reached = true;
    else if (message.type === "assistant" && !message.parent_tool_use_id) this.signs.error = message.error;
    else if (message.type === "user") this.checkGuard(message);
    else if (message.type === "result") this.readResult(message);
    else if (message.type === "rate_limit_event") this.readRateLimit(message);
  }

  private readRateLimit({ rate_limit_info: info }: MessageOf<"rate_limit_event">): void {
    const { provider, host } = this.run;
    // The plan's own limit stays `rejected` while extra usage pays, but nothing has to wait for its reset.
    this.signs.resetsAt = info.status === "rejected" && !info.isUsingOverage ? info.resetsAt : undefined;
    if (provider.isOverage || !(info.isUsingOverage || info.overageInUse)) return;
    provider.isOverage = true;
    host.emit({ type: "provider.overage" });
  }

  /** Asks for Claude Code's totals, and resolves once the narrator has had them or a refusal. */
  private tally(): Promise<void> {
    // For a subscriber the answer takes a request to the account's service, so the totals wait for the run's end.
    if (this.run.provider.billing === "subscription") return Promise.resolve();
    if (this.awaitingTally.length === 0) this.cli.request("get_usage", { skip_behaviors: true });
    return new Promise((resolve) => this.awaitingTally.push(resolve));
  }

  /**
   * Handles Claude Code's reply to a request of ours. The opening message is sent only now, once our hooks are in
   * place.
   */
  private readReply({ response }: MessageOf<"control_response">): void {
    if (response.request_id === "get_usage") for (const resolve of this.awaitingTally.splice(0)) resolve();
    if (response.request_id !== "initialize") return;
    if (response.subtype === "success") this.cli.say([this.opening, ...this.run.steering.splice(0)].join("\n\n"));
    else
      this.end({ kind: "unavailable", reason: `Claude Code refused our set-up (${response.error}). ${UPDATE_REMEDY}` });
  }

  private async answer({ request_id, request }: MessageOf<"control_request">): Promise<void> {
    const reply = (fields: object) => this.cli.send({ type: "control_response", response: { request_id, ...fields } });
    if (!request) return reply({ subtype: "error", error: "ralph-tui does not support this request." });

    const withdrawal = new AbortController();
    this.unanswered.set(request_id, withdrawal);
    try {
      const response = await this.hooks.answer(request, withdrawal.signal);
      if (!withdrawal.signal.aborted) reply({ subtype: "success", response });
    } catch (error) {
      if (!withdrawal.signal.aborted) throw error;
    } finally {
      this.unanswered.delete(request_id);
    }
  }

  /**
   * Ends the run if a tool ran that we did not allow. A tool result also proves that the provider served a whole
   * response.
   */
  private checkGuard({ message }: MessageOf<"user">): void {
    for (const block of message.content) {
      if (block?.type !== "tool_result") continue;
      this.run.retries.succeeded();
      if (block.is_error || this.hooks.hasAllowed(block.tool_use_id)) continue;
      this.interrupt({
        kind: "unavailable",
        reason: `Claude Code ran a tool without asking ralph-tui. ${UPDATE_REMEDY}`,
      });
    }
  }

  /**
   * Interrupts Claude Code when it is about to retry a request. We do the waiting, so that it shows a countdown, can be
   * cut short, and leads to the fallback models.
   */
  private takeOverRetry(retry: Retry): void {
    if (retry.error_status) this.run.provider.reached = true;
    const { billing, reached } = this.run.provider;
    const fault = faultOfRetry(retry, { ...this.signs, reached });
    const renewsLogin = fault.kind === "fatal" && billing === "subscription" && retry.attempt === 1;
    if (!renewsLogin) this.interrupt({ kind: "fault", fault });
  }

  private readResult(result: MessageOf<"result">): void {
    const { run } = this;
    // Of several verdicts in one response Claude Code keeps one, though they may disagree.
    const ending = this.endingOf(this.hooks.endTurn() > 1 ? { ...result, structured_output: undefined } : result);
    if (ending.kind === "verdict") run.verdict = ending.verdict;
    const hasStopped = ending.kind === "verdict" || ending.kind === "silent";
    if (hasStopped && run.steering.length > 0) this.startTurn(AFTER_STEERING);
    else if (ending.kind === "silent" && !run.reminded) {
      run.reminded = true;
      this.startTurn(verdictReminder(VERDICT_TOOL));
    } else this.end(ending);
  }

  /**
   * Works out how a turn ended. The result's subtype says `success` even when the provider failed, so it decides
   * nothing.
   */
  private endingOf(result: MessageOf<"result">): Ending {
    const reason = result.terminal_reason ?? "";
    if (result.stop_reason === "refusal") return { kind: "refused", text: complaintOf(result) };
    const isFull = CONTEXT_FULL.includes(reason) || result.api_error_status === 413;
    if (isFull) return { kind: "crash", reason: complaintOf(result), isFull };
    if (!result.is_error || NO_USABLE_ANSWER.includes(reason) || this.signs.error === "max_output_tokens") {
      const parsed = parseVerdict(ROLES[this.run.request.role.name], result.structured_output);
      if (!result.is_error && "verdict" in parsed)
        return { kind: "verdict", verdict: onTopOf(this.run.verdict, parsed.verdict) };
      return { kind: "silent", text: result.result ?? complaintOf(result) };
    }
    if (reason !== "api_error" && !result.api_error_status) return { kind: "crash", reason: complaintOf(result) };
    return { kind: "fault", fault: faultOfResult(result, { ...this.signs, reached: this.run.provider.reached }) };
  }

  private startTurn(text: string): void {
    this.run.host.beforeCall().then(
      () => this.cli.say([...this.run.steering.splice(0), text].join("\n\n")),
      (error) => this.fail(error),
    );
  }

  private fail(error: unknown): void {
    this.interrupt({ kind: "thrown", error });
  }

  private interrupt(ending: NonNullable<Conversation["ending"]>): void {
    this.cli.request("interrupt");
    this.end(ending);
  }

  private end(ending: NonNullable<Conversation["ending"]>): void {
    if (this.ending) return;
    this.ending = ending;
    this.withdrawAll();
    this.cli.hangUp();
  }

  private withdrawAll(): void {
    for (const withdrawal of this.unanswered.values()) withdrawal.abort();
  }
}
