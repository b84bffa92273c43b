import { distance } from "fastest-levenshtein";

/** The choice that `word` is probably a slip for. */
export function nearest(word: string, choices: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(3, Math.ceil(word.length / 3)) + 1;
  for (const choice of choices) {
    if (Math.abs(choice.length - word.length) >= least) continue;
    const gap = distance(word.toLowerCase(), choice.toLowerCase());
    if (gap < least) [best, least] = [choice, gap];
  }
  return best;
}

/** A sentence that names the nearest choice, or else all of them. */
export function suggest(word: string, choices: readonly string[]): string {
  const choice = nearest(word, choices);
  return choice ? `Did you mean "${choice}"?` : `Use one of: ${choices.join(", ")}.`;
}
