// A fast-forward of the base. It is remembered from before the first file moves until the last trace is cleared.
import { rmSync } from "node:fs";
import { messageOf } from "../../base/errors.ts";
import { type FastForward, fastForward, takeBack } from "../../git/fast-forward.ts";
import { writeDurably } from "../../record/progress.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { Status } from "../../workflow/story.ts";
import type { Workshop } from "../workshop.ts";

export interface StoryMove extends FastForward {
  story: string;
  kind: "landed" | "reverted";
  /** The story's status when the move began. */
  status: Status;
}

/** `followed`: to what the remote's base holds. */
export type Move = StoryMove | (FastForward & { kind: "followed" });

/** Undefined once the base holds the commit. Otherwise what git said, with the checkout as it was before. */
export async function makeMove(shop: Workshop, move: Move): Promise<string | undefined> {
  writeDurably(shop.paths, shop.paths.landing, { v: 1, ...move });
  const refusal = await fastForward(shop.repository, move, shop.project.config.limits.command);
  if (refusal) await abandonMove(shop, move, refusal);
  return refusal;
}

/** The move stays on disk until the checkout is whole again, so that half-written files are never taken for edits. */
export async function abandonMove(shop: Workshop, move: Move, cause = ""): Promise<void> {
  try {
    await takeBack(shop.repository, move);
  } catch (error) {
    const state = `A landing stopped halfway in your checkout. Commit nothing there; mend this, then resume:`;
    throw new HoldError(`${state}\n${cause}\n${messageOf(error)}`, "project");
  }
  forgetMove(shop);
}

export function forgetMove({ paths }: Workshop): void {
  rmSync(paths.landing, { force: true });
}
