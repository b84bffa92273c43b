// What to do about provider trouble, the same on every back end: wait, fall back to another model, or give up.
import { oneLine } from "../base/text.ts";
import { OWN_DEFAULT } from "../workflow/backends.ts";
import type { RunHost, RunResult } from "./backend.ts";

/**
 * A failed request to the provider. It is classified from status codes and typed fields only, never from words in an
 * agent's output.
 */
export interface Fault {
  /**
   * `fatal`: bad credentials or the like, which no retry mends. `model`: this model cannot serve the request.
   * `limit`: a rate or usage limit. `outage`: an overload, a server error, or a stalled or cut stream.
   * `unreachable`: a provider that has not answered once since the start, so probably a wrong address.
   */
  kind: "fatal" | "model" | "limit" | "outage" | "unreachable";
  /** What happened; for a fault that the operator can mend, also the remedy. */
  message: string;
  /** How long the provider asked us to wait. */
  retryInMs?: number;
}

/** The ways in which an agent's program stops short of a result. */
export type Setback =
  | { kind: "refused"; text: string }
  | { kind: "fault"; fault: Fault }
  /** The process died, or the conversation cannot go on. `isFull` says that a full context is why. */
  | { kind: "crash"; reason: string; isFull?: boolean };

/**
 * Matches the provider's words for an empty balance, a spending limit that the user set, and a closed account. Each
 * comes as a bare 400, like a malformed request.
 */
export const ACCOUNT_TROUBLE =
  /credit balance is too low|reached your specified [\w ]*usage limits|organization has been disabled|disabled organization/i;
export const ACCOUNT_REMEDY = "Check the account's plan, credit and spending limit.";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** The waits between tries of one model. */
const BACK_OFF = [SECOND, 2 * SECOND, 4 * SECOND, 8 * SECOND];
/** The waits between rounds through all the models. */
const ROUND_PAUSES = [MINUTE, 5 * MINUTE, 15 * MINUTE];
/** How often one run starts again after a crash. */
const RESTARTS = 2;

/** Follows one run's faults. `models` is the wanted model, then the fallbacks. */
export class Retries {
  private readonly models: string[];
  private position = 0;
  private tries = 0;
  private rounds = 0;
  private restarts = 0;

  constructor(
    models: string[],
    private readonly host: Pick<RunHost, "waitForProvider" | "emit">,
  ) {
    this.models = [...new Set(models)];
  }

  /** The model to call next. */
  get model(): string {
    return this.models[this.position] ?? "";
  }

  succeeded(): void {
    this.tries = 0;
    this.rounds = 0;
  }

  /** Waits as long as the fault calls for. False means that there is no point in trying again. */
  async recover(fault: Fault): Promise<boolean> {
    if (fault.kind === "fatal") return false;
    if (fault.kind === "model") return this.fallBack(fault);
    // A distant reset time says when the limit ends, so waiting for it uses up no try.
    if (fault.kind === "limit" && fault.retryInMs && fault.retryInMs > MINUTE) return this.wait(fault.retryInMs, fault);

    const backOff = BACK_OFF[this.tries++];
    if (backOff !== undefined) return this.wait(fault.retryInMs ?? backOff, fault);
    if (fault.kind === "unreachable") return false;
    if (this.fallBack(fault)) return true;

    const pause = ROUND_PAUSES[this.rounds++];
    if (pause === undefined) return false;
    this.position = 0;
    this.tries = 0;
    return this.wait(pause, fault);
  }

  /**
   * Recovers from a setback of the program called `title`, or else returns how the run ends. `remedy` is for a program
   * that keeps crashing.
   */
  async resultAfter(setback: Setback, title: string, remedy: string): Promise<RunResult | undefined> {
    if (setback.kind === "refused") {
      const message = `${this.model === OWN_DEFAULT ? title : this.model} declined the work`;
      return this.fallBack({ kind: "model", message }) ? undefined : setback;
    }
    if (setback.kind === "fault")
      return (await this.recover(setback.fault)) ? undefined : { kind: "unavailable", reason: setback.fault.message };

    const what = setback.isFull ? "ran out of context" : "stopped without a result";
    const message = `${title} ${what}: ${oneLine(setback.reason, 600)}`;
    const startsAgain = this.restarts++ < RESTARTS && (await this.recover({ kind: "outage", message }));
    return startsAgain ? undefined : { kind: "unavailable", reason: `${message}. ${remedy}` };
  }

  private fallBack(fault: Fault): boolean {
    if (this.position + 1 >= this.models.length) return false;
    this.position++;
    this.tries = 0;
    const text = `${fault.message.replace(/\.$/, "")}; falling back to ${this.model}`;
    this.host.emit({ type: "notice", level: "warning", text });
    return true;
  }

  private async wait(ms: number, fault: Fault): Promise<true> {
    await this.host.waitForProvider(ms, fault.message);
    return true;
  }
}
