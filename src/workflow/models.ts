import { COMPLEXITIES, type Complexity } from "./story.ts";

export const TIERS = ["haiku", "sonnet", "opus"] as const;
export type Tier = (typeof TIERS)[number];

export const DEFAULT_MODELS: Record<Tier, string> = {
  haiku: "claude-haiku-5-5",
  sonnet: "claude-sonnet-5-6",
  opus: "claude-opus-5-6",
};

const ENGINEER: Record<Complexity, Tier> = { trivial: "haiku", low: "sonnet", medium: "opus", high: "opus" };

/** The engineer's tier for a story's complexity. Each failed attempt moves it one tier up. */
export function engineerTier(planned: Complexity, failedAttempts: number): Tier {
  return TIERS[TIERS.indexOf(ENGINEER[planned]) + failedAttempts] ?? "opus";
}

/** The reviewer's tier, by the higher of planned and reported complexity. It is opus if the engineer reported none. */
export function reviewerTier(planned: Complexity, reported: Complexity = "medium"): Tier {
  const highest = Math.max(COMPLEXITIES.indexOf(planned), COMPLEXITIES.indexOf(reported));
  return highest <= COMPLEXITIES.indexOf("low") ? "sonnet" : "opus";
}
