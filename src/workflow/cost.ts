import { DEFAULT_MODELS } from "./models.ts";

export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Dollars per million tokens of each kind. */
export type Price = Usage;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const HIGHEST_PRICE: Price = { input: 8, output: 40, cacheRead: 0.2, cacheWrite: 10 };

const LIST_PRICES: Record<string, Price> = {
  [DEFAULT_MODELS.haiku]: { input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125 },
  [DEFAULT_MODELS.sonnet]: { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 },
  [DEFAULT_MODELS.opus]: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 },
  "claude-fable-5-2": HIGHEST_PRICE,
};

/** Dollars for each search that the provider runs, on top of the tokens. */
export const SEARCH_PRICE = 0.01;

const LONG_HAIKU_PROMPT = { tokens: 100_000, factor: 5 };

/**
 * The cost of `usage` in dollars. A model with no known price is counted at the highest list price, so that cost limits
 * still bite.
 */
export function costOf(
  model: string,
  usage: Usage,
  ownPrices: Record<string, Price>,
): { cost: number; known: boolean } {
  const listed = Object.keys(LIST_PRICES).find((id) => model.startsWith(id));
  const price = ownPrices[model] ?? (listed ? LIST_PRICES[listed] : undefined);
  const { input, output, cacheRead, cacheWrite } = price ?? HIGHEST_PRICE;
  const isLongHaiku =
    !ownPrices[model] && listed === DEFAULT_MODELS.haiku && promptTokens(usage) > LONG_HAIKU_PROMPT.tokens;
  const millionths =
    usage.input * input + usage.output * output + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite;
  return { cost: (millionths * (isLongHaiku ? LONG_HAIKU_PROMPT.factor : 1)) / 1e6, known: price !== undefined };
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
