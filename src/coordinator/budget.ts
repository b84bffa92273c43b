// What one run of the loop has spent, and may spend.

import { sum } from "../base/collections.ts";
import { EXIT } from "../base/errors.ts";
import { dollars } from "../base/text.ts";
import type { Limits } from "../workflow/config.ts";
import type { Billing } from "../workflow/event.ts";
import type { Ending } from "../workflow/goal.ts";
import { withCostLimits } from "../workflow/limits.ts";

export class RunBudget {
  /** Set once an agent has said nothing of what it cost. */
  costUnknown?: true;
  private total = 0;
  /** What each story has cost since a subscription began to draw on paid extra usage. Absent until it does. */
  private extra?: Map<string, number>;

  constructor(
    /** The limits of ralph.yaml. A function, since the operator may raise them during a pause. */
    private readonly configured: () => Limits,
    private readonly billing: () => Billing,
    /** `--max-cost`, which beats them. */
    private readonly maxCost?: number,
  ) {}

  get spent(): number {
    return this.total;
  }

  /** The cost limits that apply, each absent if none does. */
  get limits(): Pick<Limits, "storyCost" | "runCost"> {
    const billing = this.extra ? "API key" : this.billing();
    const { storyCost, runCost } = withCostLimits(this.configured(), billing, this.maxCost);
    const finite = (limit?: number) => (Number.isFinite(limit) ? limit : undefined);
    return { storyCost: finite(storyCost), runCost: finite(runCost) };
  }

  /** How the loop must end, if it may not pay for another call. */
  get ending(): Ending | undefined {
    const { runCost } = this.limits;
    if (runCost === undefined || (this.left ?? 0) > 0) return undefined;
    return { reason: `the run's cost limit of ${dollars(runCost)} was reached`, exit: EXIT.limit };
  }

  /** What the run may still spend, if it has a limit. */
  get left(): number | undefined {
    const { runCost } = this.limits;
    const isDefault = (this.maxCost ?? this.configured().runCost) === undefined;
    const counted = this.extra && isDefault ? sum([...this.extra.values()]) : this.total;
    return runCost === undefined ? undefined : runCost - counted;
  }

  /** A story's cost limit. A default one leaves out what the subscription covered, and counts only `countedCost`. */
  forStory(id: string): { storyCost?: number; countedCost?: number } {
    const isDefault = this.configured().storyCost === undefined;
    const countedCost = this.extra && isDefault ? (this.extra.get(id) ?? 0) : undefined;
    return { storyCost: this.limits.storyCost, countedCost };
  }

  /** Applies the default limits to all that is spent from now on, and returns the warning that says so. */
  startExtraUsage(): string {
    this.extra ??= new Map();
    const { storyCost, runCost } = this.limits;
    const limit = (cost?: number) => (cost === undefined ? "none" : dollars(cost));
    return `Your subscription is now drawing on extra usage, which is billed. The cost limits from here on: ${limit(storyCost)} for a story, ${limit(runCost)} for the run.`;
  }

  charge(cost: number, story: string): void {
    this.total += cost;
    this.extra?.set(story, (this.extra.get(story) ?? 0) + cost);
  }
}
