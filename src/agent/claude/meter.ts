// Counts a run's tokens as they are spent, and settles with Claude Code's own totals whenever it gives them.
import { addUsage, costOf, hasListPrice, NO_USAGE, SEARCH_PRICE, type Usage, usageOf } from "../../workflow/cost.ts";
import type { SubAgentName } from "../../workflow/role.ts";
import type { RunHost, SpendDetails } from "../backend.ts";
import type { MessageOf, Response } from "./protocol.ts";

const IDS_KEPT = 2000;

type Totals = MessageOf<"result">["modelUsage"];

export class Meter {
  private counted = new Set<string>();
  private readonly spent = new Map<string, Usage>();
  private readonly searches = new Map<string, number>();
  /** The sub-agent that last used each model since the totals came. The next totals' surplus is taken to be its output. */
  private readonly lastSubAgents = new Map<string, SubAgentName>();
  /** What was spent on models that we have no price for. It waits for the totals, which may hold Claude Code's. */
  private readonly unpriced: { model: string; usage: Usage; details: SpendDetails }[] = [];
  /** For each such model: Claude Code's latest total, the weight of its tokens, and how the two last grew against each other. */
  private readonly figures = new Map<string, { theirs: number; ours: number; ratio: number }>();

  constructor(private readonly host: Pick<RunHost, "spend">) {}

  get awaitsPrice(): boolean {
    return this.unpriced.length > 0;
  }

  /** Reports what has waited for a price: at Claude Code's, if it has given one by now. */
  release(): void {
    for (const { model, usage, details } of this.unpriced.splice(0)) {
      const figure = this.figures.get(model);
      this.host.spend(model, usage, { ...details, billed: figure && figure.ratio * weightOf(usage) });
    }
  }

  /**
   * Notes that a new response starts, even if its id was seen: a simple gateway may give every response the same one.
   */
  begin({ id }: Response): void {
    this.counted.delete(id);
  }

  /** Reports a response's usage. Every block of a response repeats its usage, so only the first mention counts. */
  count({ id, model, usage }: Response, subAgent?: SubAgentName): void {
    if (this.counted.has(id)) return;
    this.counted.add(id);
    // Memory must not grow with the length of a run. A response's blocks come close together, so old ids can go.
    if (this.counted.size > IDS_KEPT) this.counted = new Set([...this.counted].slice(-IDS_KEPT / 2));
    if (subAgent) this.lastSubAgents.set(model, subAgent);
    this.spend(model, usageOf(usage), { subAgent });
  }

  /**
   * Reports whatever Claude Code's totals hold beyond what was counted. They include what no line shows: summaries,
   * broken streams, and the output of sub-agents.
   */
  settle(totals: Totals): void {
    const reported = Object.entries(totals).map(([model, total]) => ({
      // A suffix such as [1m] names a context window, not another model.
      model: model.replace(/\[\w+\]$/, ""),
      dollars: total.costBasis && total.costBasis !== "unknown" ? total.costUSD : undefined,
      searches: total.webSearchRequests ?? 0,
      usage: {
        input: total.inputTokens ?? 0,
        output: total.outputTokens ?? 0,
        cacheRead: total.cacheReadInputTokens ?? 0,
        cacheWrite: total.cacheCreationInputTokens ?? 0,
      },
    }));
    const all = reported.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);

    for (const { model, usage, searches, dollars } of reported) {
      if (dollars !== undefined) this.learnPrice(model, usage, dollars - searches * SEARCH_PRICE);
      const details = { subAgent: this.lastSubAgents.get(model), isCorrection: true };
      const newSearches = searches - (this.searches.get(model) ?? 0);
      if (newSearches > 0) {
        this.host.spend(model, NO_USAGE, { ...details, searches: newSearches });
        this.searches.set(model, searches);
      }
      // A gateway may answer under another name than the one asked for, so the shortfall over all models is the cap.
      const allSpent = [...this.spent.values()].reduce(addUsage, NO_USAGE);
      const spent = this.spent.get(model) ?? NO_USAGE;
      const owed = (kind: keyof Usage) => Math.max(0, Math.min(usage[kind] - spent[kind], all[kind] - allSpent[kind]));
      const surplus = {
        input: owed("input"),
        output: owed("output"),
        cacheRead: owed("cacheRead"),
        cacheWrite: owed("cacheWrite"),
      };
      this.spend(model, surplus, details);
      this.lastSubAgents.delete(model);
    }
    this.release();
  }

  /** Compares Claude Code's cost with the weight of the tokens, over what was spent since its last totals or its process's start. */
  private learnPrice(model: string, usage: Usage, theirs: number): void {
    const ours = weightOf(usage);
    const last = this.figures.get(model);
    const before = last && last.ours <= ours && last.theirs <= theirs ? last : { ours: 0, theirs: 0 };
    if (ours > before.ours)
      this.figures.set(model, { theirs, ours, ratio: (theirs - before.theirs) / (ours - before.ours) });
  }

  private spend(model: string, usage: Usage, details: SpendDetails): void {
    if (Object.values(usage).every((tokens) => tokens === 0)) return;
    this.spent.set(model, addUsage(this.spent.get(model) ?? NO_USAGE, usage));
    if (hasListPrice(model)) this.host.spend(model, usage, details);
    else this.unpriced.push({ model, usage, details });
  }
}

/** A measure by which one cost is shared among several responses: what they would cost at a flat price. */
function weightOf(usage: Usage): number {
  return costOf("any model", usage, {}).cost;
}
