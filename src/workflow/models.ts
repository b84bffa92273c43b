// The models' short names, and which tier a stage gets.

import { COMPLEXITIES, type Complexity } from "./story.ts";

const TIERS = ["haiku", "sonnet", "opus"] as const;
export type Tier = (typeof TIERS)[number];

/** The names that stand for a model. The loop picks only tiers, but a role's file may ask for fable. */
export const MODEL_NAMES = [...TIERS, "fable"] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

export const DEFAULT_MODELS: Record<ModelName, string> = {
  haiku: "claude-haiku-5-5",
  sonnet: "claude-sonnet-5-6",
  opus: "claude-opus-5-6",
  fable: "claude-fable-5-2",
};

/** How much a model thinks and checks before it answers. The API and Claude Code have the same levels. */
export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** Claude Code's other aliases, which a role file written for it may hold. */
const ALIASES: Record<string, ModelName> = { best: "fable", default: "opus", opusplan: "sonnet" };

/** The id to send to the Messages API, which knows neither aliases nor Claude Code's suffix for a context window. */
export function modelId(model: string, models: Record<ModelName, string>): string {
  const bare = model.replace(/\[\w+\]$/, "");
  const alias = bare.toLowerCase();
  const name = MODEL_NAMES.find((each) => each === alias || each === ALIASES[alias]);
  return name ? models[name] : bare;
}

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
