// Counts a run's tokens as they are spent, and settles with Claude Code's own totals whenever it gives them.
import { addUsage, NO_USAGE, type Usage, usageOf } from "../../workflow/cost.ts";
import type { SubAgentName } from "../../workflow/role.ts";
import type { RunHost } from "../backend.ts";
import type { MessageOf, Response } from "./protocol.ts";

const IDS_KEPT = 2000;

export class Meter {
  private counted = new Set<string>();
  private readonly spent = new Map<string, Usage>();
  private readonly searches = new Map<string, number>();
  /** The sub-agent that last used each model since the totals came. The next totals' surplus is taken to be its output. */
  private readonly lastSubAgents = new Map<string, SubAgentName>();

  constructor(private readonly host: Pick<RunHost, "spend">) {}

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
    // A response's blocks come close together, so old ids can go.
    if (this.counted.size > IDS_KEPT) this.counted = new Set([...this.counted].slice(-IDS_KEPT / 2));
    if (subAgent) this.lastSubAgents.set(model, subAgent);
    this.spend(model, usageOf(usage), subAgent);
  }

  /**
   * Reports whatever Claude Code's totals hold beyond what was counted. They include what no line shows: summaries,
   * broken streams, and the output of sub-agents.
   */
  settle(totals: MessageOf<"result">["modelUsage"]): void {
    const reported = Object.entries(totals).map(([model, total]) => ({
      // A suffix such as [1m] names a context window, not another model.
      model: model.replace(/\[\w+\]$/, ""),
      searches: total.webSearchRequests ?? 0,
      usage: {
        input: total.inputTokens ?? 0,
        output: total.outputTokens ?? 0,
        cacheRead: total.cacheReadInputTokens ?? 0,
        cacheWrite: total.cacheCreationInputTokens ?? 0,
      },
    }));
    const all = reported.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);

    for (const { model, usage, searches } of reported) {
      const newSearches = searches - (this.searches.get(model) ?? 0);
      if (newSearches > 0) {
        this.host.spend(model, NO_USAGE, newSearches, this.lastSubAgents.get(model));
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
      this.spend(model, surplus, this.lastSubAgents.get(model));
      this.lastSubAgents.delete(model);
    }
  }

  private spend(model: string, usage: Usage, subAgent?: SubAgentName): void {
    if (Object.values(usage).every((tokens) => tokens === 0)) return;
    this.spent.set(model, addUsage(this.spent.get(model) ?? NO_USAGE, usage));
    this.host.spend(model, usage, 0, subAgent);
  }
}
