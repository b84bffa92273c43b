// Finishes what a crash cut short. The normal path ends through the same code, so it is exercised on every landing.
import { rmSync } from "node:fs";
import { canArise } from "../domain/advance.ts";
import {
  clearLandingLocks,
  type FastForward,
  fastForward,
  hasArrived,
  restoreIndex,
  undoPartialCheckout,
} from "../git/fast-forward.ts";
import { tipOf } from "../git/repository.ts";
import { writeDurably } from "../record/progress.ts";
import { readJson, readProgress } from "../record/read.ts";
import { apply, applyPending } from "./apply.ts";
import { offBase, type Workshop } from "./workshop.ts";
import { leave } from "./workspace.ts";

/** A fast-forward of the base. It is remembered from before the first file moves until the last trace is cleared. */
export interface Move extends FastForward {
  story: string;
  kind: "landed" | "reverted";
}

export function rememberMove({ paths }: Workshop, move: Move): void {
  writeDurably(paths, paths.landing, { v: 1, ...move });
}

export function forgetMove({ paths }: Workshop): void {
  rmSync(paths.landing, { force: true });
}

/** The branch and worktree in which a story's revert is built. */
export function revertBranch(story: string): string {
  return `ralph-revert-${story}`;
}

/** Completes an unfinished move, or if the base has gone another way since, takes it back. Returns it if it arrived. */
export async function recoverMove(shop: Workshop): Promise<Move | undefined> {
  const { repository, project } = shop;
  const move = readJson<Move>(shop.paths.landing);
  if (!move || move.base !== shop.base) return undefined;
  clearLandingLocks(repository, move);

  if (!(await hasArrived(repository, move))) {
    await undoPartialCheckout(repository, move);
    if ((await tipOf(repository, move.base)) === move.parent)
      await fastForward(repository, move, project.config.limits.command);
  }
  if (await hasArrived(repository, move)) {
    await settleMove(shop, move);
    return move;
  }
  await restoreIndex(repository, move);
  forgetMove(shop);
  return undefined;
}

/** Once the base holds the commit: the story's status follows, and its worktree and branch go. Safe to repeat. */
export async function settleMove(
  shop: Workshop,
  { story: id, kind, commit }: Pick<Move, "story" | "kind" | "commit">,
): Promise<void> {
  const progress = readProgress(shop.paths, id);
  const story = shop.backlog.read().stories.find((each) => each.id === id);
  const outcome = { type: kind, commit };
  const isRecorded = kind === "landed" ? progress.commits.includes(commit) : progress.ended === "blocked";

  if (story && !isRecorded && canArise(outcome, story.status)) {
    shop.emit({ type: `story.${kind}`, story: id, commit });
    await apply(shop, story, outcome);
  } else {
    await applyPending(shop, id);
  }
  // Until the backlog says so too, the branch is the proof of the landing.
  if (await offBase(shop)) return;
  await (kind === "landed" ? leave(shop, id, progress.worktree) : leave(shop, revertBranch(id)));
  forgetMove(shop);
}
