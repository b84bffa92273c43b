// The queue of tool calls that wait for the operator.

import type { Permission } from "../agent/backend.ts";
import { UserError } from "../base/errors.ts";
import { Clock, formatDuration } from "../base/time.ts";
import { keepRules } from "../permissions/rules.ts";
import type { RecordPaths } from "../record/paths.ts";
import { ensureFolder } from "../record/paths.ts";
import type { AskWaiting } from "../stage/boundary.ts";
import type { Answer, Ask, Emit, EventOf } from "../workflow/event.ts";

type Answerer = EventOf<"permission.answer">["by"];

interface ApprovalsParts {
  paths: RecordPaths;
  emit: Emit;
  /** How long an ask may wait, in milliseconds. */
  patience(): number;
}

interface OpenAsk extends AskWaiting {
  suggestions: string[];
  settle(answer: Answer, by: Answerer, reason?: string): void;
}

const NOBODY_THERE =
  "This needs the operator's approval, and nobody is there to give it. Do not try it again. Reach the goal with the project's own commands and the file tools, or say in your verdict what you could not do.";

export class Approvals {
  /** Rules that would have allowed the asks that nobody answered. */
  readonly wantedRules = new Set<string>();
  private readonly open = new Map<string, OpenAsk>();
  private asked = 0;
  private operatorIsAway = false;

  constructor(
    private readonly parts: ApprovalsParts,
    /** Who answers: a person, the flag that allows every ask, or nobody, so that every ask is denied. */
    private answerer: Answerer,
  ) {}

  /** Resolves with the answer to an ask. `emit` is that of the run which asks. */
  ask(ask: Omit<Ask, "id">, waiting: AskWaiting, emit: Emit): Promise<Permission> {
    const { signal } = waiting;
    const id = String(++this.asked);
    emit({ type: "permission.ask", id, ...ask, waits: this.answerer === "operator" && !this.operatorIsAway });

    return new Promise((resolve) => {
      const withdraw = () => settle("deny", "nobody", "withdrawn");
      const patience = new Clock(this.parts.patience(), () => this.giveUpOnOperator());
      const settle: OpenAsk["settle"] = (answer, by, reason) => {
        this.open.delete(id);
        patience.stop();
        signal.removeEventListener("abort", withdraw);
        emit({ type: "permission.answer", id, answer, by, reason });
        if (by === "nobody" && !signal.aborted) for (const rule of ask.suggestions) this.wantedRules.add(rule);
        resolve(answer === "deny" ? { allowed: false, message: denial(by, reason) } : { allowed: true });
      };

      if (signal.aborted) withdraw();
      else if (this.answerer === "--yes") settle("once", "--yes");
      else if (this.answerer === "nobody" || this.operatorIsAway) settle("deny", "nobody");
      else {
        this.open.set(id, { ...waiting, suggestions: ask.suggestions, settle });
        signal.addEventListener("abort", withdraw);
        patience.start();
      }
    });
  }

  /** Answers the oldest ask unless `id` names one. Returns what was done, in words. */
  async answer(id: string | undefined, answer: Answer, reason?: string): Promise<string> {
    const ids = [...this.open.keys()];
    const chosen = id ?? ids[0] ?? "";
    const ask = this.open.get(chosen);
    if (!ask)
      throw new UserError(
        ids.length > 0
          ? `There is no open permission request ${id}. Open now: ${ids.join(", ")}.`
          : "No permission request is waiting for an answer.",
      );
    if (answer !== "always") {
      ask.settle(answer, "operator", reason);
      return `${answer === "deny" ? "Denied" : "Allowed"} permission request ${chosen}.`;
    }

    if (ask.suggestions.length === 0)
      throw new UserError("No narrow rule would allow this call from now on. Allow it once, or deny it.");
    ensureFolder(this.parts.paths, this.parts.paths.durable);
    keepRules(this.parts.paths.permissions, ask.suggestions);
    ask.settle("always", "operator", ask.suggestions.join(", "));
    await this.settleAllowed();
    return `Allowed from now on: ${ask.suggestions.join(", ")}`;
  }

  /** Allows the open asks that a new rule covers. */
  async settleAllowed(): Promise<void> {
    for (const [id, ask] of this.open) {
      if ((await ask.isAllowedNow()) && this.open.has(id)) ask.settle("once", "operator", "by the new rule");
    }
  }

  /** Lets asks wait again after one went unanswered. */
  operatorIsBack(): void {
    this.operatorIsAway = false;
  }

  /** Denies every ask, open and to come, as the screen has gone for good. */
  denyFromNowOn(): void {
    this.answerer = "nobody";
    this.denyAll();
  }

  private giveUpOnOperator(): void {
    const waited = formatDuration(this.parts.patience());
    const text = `A permission request went unanswered for ${waited} (limits.ask). Further ones are denied until you next give the loop a command.`;
    this.parts.emit({ type: "notice", level: "warning", text });
    this.operatorIsAway = true;
    this.denyAll();
  }

  private denyAll(): void {
    for (const ask of this.open.values()) ask.settle("deny", "nobody");
  }
}

function denial(by: Answerer, reason?: string): string {
  if (by === "nobody") return NOBODY_THERE;
  return reason ? `The operator denied this: ${reason}` : "The operator denied this. Find another way.";
}
