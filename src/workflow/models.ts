import { COMPLEXITIES, type Complexity } from "./story.ts";

export const TIERS = ["haiku", "sonnet", "opus"] as const;
export type Tier = (typeof TIERS)[number];

export const DEFAULT_MODELS: Record<Tier, string> = {
  haiku: "claude-haiku-5-5",
  sonnet: "claude-sonnet-5-6",
  opus: "claude-opus-5-6",
};

const ENGINEER: Record<Complexity, Tier> = { trivial: "haiku", low: "sonnet", medium: "opus", high: "opus" };

/** Each failed attempt moves the engineer one tier up. */
export function engineerTier(planned: Complexity, failedAttempts: number): Tier {
  return TIERS[TIERS.indexOf(ENGINEER[planned]) + failedAttempts] ?? "opus";
}

/** The reviewer follows the higher of planned and reported complexity. An engineer who reports none gets opus. */
export function reviewerTier(planned: Complexity, reported: Complexity = "medium"): Tier {
  const highest = Math.max(COMPLEXITIES.indexOf(planned), COMPLEXITIES.indexOf(reported));
  return highest <= COMPLEXITIES.indexOf("low") ? "sonnet" : "opus";
}
