// The limits that are counted. Those that are timed run in the loop's clocks.
import type { Limits } from "./config.ts";
import type { Billing } from "./event.ts";

export const DEFAULT_COST = { story: 25, run: 200 };

/** How often in a row one and the same call may fail. */
const MOST_REPEATS = 5;

/** How many stories may block in a row before the loop pauses. */
export const MOST_BLOCKED = 3;

/** Fills in the cost limits that apply. A subscription is not billed by the token, so only limits that the user set apply to it. */
export function withCostLimits(limits: Limits, billing: Billing, maxCost?: number): Limits {
  const defaults = billing === "subscription" ? undefined : DEFAULT_COST;
  return {
    ...limits,
    storyCost: limits.storyCost ?? defaults?.story,
    runCost: maxCost ?? limits.runCost ?? defaults?.run,
  };
}

/** What one agent run has used. */
export interface Tally {
  turns: number;
  repeats: number;
  storyCost: number;
}

export type Breach = { limit: "story_cost" | "turns" | "repeats"; at: number };

/** The limit that forbids another model call, if any does. */
export function breachOf(tally: Tally, limits: Pick<Limits, "storyCost" | "turns">): Breach | undefined {
  const rows = [
    ["story_cost", tally.storyCost, limits.storyCost],
    ["turns", tally.turns, limits.turns],
    ["repeats", tally.repeats, MOST_REPEATS],
  ] as const;
  for (const [limit, used, at] of rows) {
    if (at !== undefined && used >= at) return { limit, at };
  }
  return undefined;
}

/**
 * The defaults of `context` in ralph.yaml. Below `minTokens` a summary costs more than the cached turns that it would
 * shorten, and `maxFileOutput` holds an ordinary source file whole.
 */
export const DEFAULT_CONTEXT = { maxMessages: 40, minTokens: 60_000, maxToolOutput: 6000, maxFileOutput: 40_000 };
