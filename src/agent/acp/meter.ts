// What an agent spends, from the little that the protocol says while a prompt runs. Estimates let the cost limits bite
// in time, and are taken back when the agent gives its own figures.
import type { UsageUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { addUsage, NO_USAGE, type Usage } from "../../workflow/cost.ts";
import type { RunHost, SpendDetails } from "../backend.ts";

const tokens = z.number().catch(0);
const totals = z.object({
  usage: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    totalTokens: tokens,
    thoughtTokens: tokens,
    cachedReadTokens: tokens,
    cachedWriteTokens: tokens,
  }),
});

export class Meter {
  /** What has been spent on estimates alone, since the agent last gave figures. */
  private estimated = NO_USAGE;
  private context = 0;
  /** The session's cost in dollars, if the agent gives it. */
  private billed?: number;

  constructor(
    private readonly host: Pick<RunHost, "spend">,
    private readonly model: string,
  ) {}

  hear({ used, cost }: UsageUpdate): void {
    // An agent that does not know its model's price says that all was free.
    if (cost?.currency === "USD" && cost.amount > 0) {
      this.replaceEstimates(this.model, NO_USAGE, { billed: cost.amount - (this.billed ?? 0) });
      this.billed = cost.amount;
      this.context = used;
    } else this.estimate(used);
  }

  /** Spends for one response that left the context at this size, as if the context before it had been cached. */
  private estimate(size: number): void {
    const cacheRead = size < this.context ? 0 : this.context;
    const usage = { ...NO_USAGE, input: size - cacheRead, cacheRead };
    this.context = size;
    this.estimated = addUsage(this.estimated, usage);
    if (size > 0) this.host.spend(this.model, usage);
  }

  /** Takes the answer to a prompt. If that has no figures, the estimates stand. */
  settle(response: unknown, model = this.model): void {
    const usage = usageIn(response);
    const isCorrection = this.context > 0;
    if (usage) this.replaceEstimates(model, usage, { billed: this.billed && 0, isCorrection });
    this.estimated = NO_USAGE;
  }

  private replaceEstimates(model: string, usage: Usage, details: SpendDetails): void {
    const { input, cacheRead } = this.estimated;
    const refund = { ...NO_USAGE, input: -input, cacheRead: -cacheRead };
    this.estimated = NO_USAGE;
    const isOnePrice = model === this.model && details.billed === undefined;
    if (!isOnePrice && input + cacheRead > 0) this.host.spend(this.model, refund, { isCorrection: true });
    this.host.spend(model, isOnePrice ? addUsage(usage, refund) : usage, details);
  }
}

function usageIn(response: unknown): Usage | undefined {
  const given = totals.safeParse(response).data?.usage;
  if (!given || given.inputTokens + given.outputTokens === 0) return undefined;
  const {
    inputTokens,
    outputTokens,
    thoughtTokens,
    cachedReadTokens: cacheRead,
    cachedWriteTokens: cacheWrite,
  } = given;
  // Agents differ in whether the input includes what was cached, and their total shows which.
  const isIncluded = given.totalTokens < inputTokens + outputTokens + cacheRead + cacheWrite;
  const input = Math.max(0, inputTokens - (isIncluded ? cacheRead + cacheWrite : 0));
  return { input, output: outputTokens + thoughtTokens, cacheRead, cacheWrite };
}
