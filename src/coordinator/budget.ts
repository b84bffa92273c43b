// What one run of the loop has spent, and may spend.

import { EXIT } from "../base/errors.ts";
import { dollars } from "../base/text.ts";
import type { Limits } from "../workflow/config.ts";
import type { Billing } from "../workflow/event.ts";
import type { Ending } from "../workflow/goal.ts";
import { withCostLimits } from "../workflow/limits.ts";

export class RunBudget {
  private total = 0;

  constructor(
    /** The limits of ralph.yaml. A function, since the operator may raise them during a pause. */
    private readonly configured: () => Limits,
    private readonly billing: Billing,
    /** `--max-cost`, which beats them. */
    private readonly maxCost?: number,
  ) {}

  get spent(): number {
    return this.total;
  }

  /** The cost limits that apply, each absent if none does. */
  get limits(): Pick<Limits, "storyCost" | "runCost"> {
    const { storyCost, runCost } = withCostLimits(this.configured(), this.billing, this.maxCost);
    const finite = (limit?: number) => (Number.isFinite(limit) ? limit : undefined);
    return { storyCost: finite(storyCost), runCost: finite(runCost) };
  }

  /** How the loop must end, if it may not pay for another call. */
  get ending(): Ending | undefined {
    const { runCost } = this.limits;
    if (runCost === undefined || this.total < runCost) return undefined;
    return { reason: `the run's cost limit of ${dollars(runCost)} was reached`, exit: EXIT.limit };
  }

  charge(cost: number): void {
    this.total += cost;
  }
}
