// What tokens cost.

import { DEFAULT_MODELS, MODEL_NAMES, type ModelName } from "./models.ts";

export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Dollars per million tokens of each kind. */
export type Price = Usage;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** A list price, which holds from the version `since` until the next row's. */
interface Listing {
  since: number;
  price: Price;
  /** Above this many prompt tokens, the price is `factor` times as high. */
  long?: { tokens: number; factor: number };
}

function listing(since: number, input: number, output: number, cacheRead: number): Listing {
  return { since, price: { input, output, cacheRead, cacheWrite: input * 1.25 } };
}

const DEAREST = listing(5.2, 8, 40, 0.2);

/** Each family's prices, the latest first. */
const LIST_PRICES: Record<ModelName, Listing[]> = {
  haiku: [{ ...listing(5.5, 0.1, 0.5, 0.01), long: { tokens: 100_000, factor: 5 } }, listing(0, 1, 5, 0.1)],
  sonnet: [listing(5.5, 2, 10, 0.1), listing(5, 2, 10, 0.2), listing(0, 3, 15, 0.3)],
  opus: [listing(5.5, 4, 20, 0.2), listing(4.5, 5, 25, 0.5), listing(0, 15, 75, 1.5)],
  fable: [DEAREST, listing(5.1, 10, 50, 0.25), listing(0, 10, 50, 1)],
};

/** Dollars for each search that the provider runs, on top of the tokens. */
export const SEARCH_PRICE = 0.01;

/**
 * The cost of `usage` in dollars. A model that is newer than our list is counted at its family's latest price, and one
 * of no family at that of the dearest current model, so that cost limits still bite. Neither is `known`.
 */
export function costOf(
  model: string,
  usage: Usage,
  ownPrices: Record<string, Price>,
): { cost: number; known: boolean } {
  const own = ownPrices[model];
  const { price, long } = own ? { price: own, long: undefined } : listingOf(model);
  const millionths =
    usage.input * price.input +
    usage.output * price.output +
    usage.cacheRead * price.cacheRead +
    usage.cacheWrite * price.cacheWrite;
  const factor = long && promptTokens(usage) > long.tokens ? long.factor : 1;
  return { cost: (millionths * factor) / 1e6, known: own !== undefined || hasListPrice(model) };
}

/** Whether the model is of a known family, and no newer than the family's default model. */
export function hasListPrice(model: string): boolean {
  const family = familyOf(model);
  return family !== undefined && versionOf(model) <= versionOf(DEFAULT_MODELS[family]);
}

/** The family that an id names, in the spelling of any provider, such as `us.anthropic.claude-opus-4-8-v1:0`. */
export function familyOf(model: string): ModelName | undefined {
  const words = model.toLowerCase().split(/[^a-z]+/);
  return MODEL_NAMES.find((name) => words.includes(name));
}

function listingOf(model: string): Listing {
  const family = familyOf(model);
  return (family && LIST_PRICES[family].find(({ since }) => versionOf(model) >= since)) ?? DEAREST;
}

/** The version in an id: 4.5 for `claude-haiku-4-5-20251001` and `claude-4.5-haiku`. Without one it is the latest. */
function versionOf(model: string): number {
  const [, major, minor = "0"] = /(?:claude|haiku|sonnet|opus|fable)[-_](\d)(?:[-._](\d))?(?!\d)/i.exec(model) ?? [];
  return major ? Number(`${major}.${minor}`) : Number.POSITIVE_INFINITY;
}

type TokenCount = `${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`;

/**
 * Reads the token counts in a response of the Messages API. Gateways leave out counts that its types promise, and those
 * count as 0.
 */
export function usageOf(counts: Partial<Record<TokenCount, unknown>>): Usage {
  return {
    input: Number(counts.input_tokens) || 0,
    output: Number(counts.output_tokens) || 0,
    cacheRead: Number(counts.cache_read_input_tokens) || 0,
    cacheWrite: Number(counts.cache_creation_input_tokens) || 0,
  };
}

export function promptTokens(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}
