// Finishes what a crash cut short. The normal path ends through the same code, so it is exercised on every landing.

import { rmSync } from "node:fs";
import { canArise } from "../domain/outcome.ts";
import { messageOf, Obstacle } from "../domain/problem.ts";
import type { Status } from "../domain/story.ts";
import {
  clearLandingLocks,
  type FastForward,
  fastForward,
  hasArrived,
  obstacleTo,
  planFastForward,
  takeBack,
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
  /** The story's status when the move began. */
  status: Status;
}

/** The branch and worktree in which a story's revert is built. */
export function revertBranch(story: string): string {
  return `ralph-revert-${story}`;
}

/** Undefined once the base holds the commit. Otherwise what git said, with the checkout as it was before. */
export async function makeMove(shop: Workshop, move: Move): Promise<string | undefined> {
  writeDurably(shop.paths, shop.paths.landing, { v: 1, ...move });
  const refusal = await fastForward(shop.repository, move, shop.project.config.limits.command);
  if (refusal) await abandonMove(shop, move, refusal);
  return refusal;
}

/** The move stays on disk until the checkout is whole again, so that half-written files are never taken for edits. */
async function abandonMove(shop: Workshop, move: Move, cause = ""): Promise<void> {
  try {
    await takeBack(shop.repository, move);
  } catch (error) {
    const state = `A landing stopped halfway in your checkout. Commit nothing there; mend this, then resume:`;
    throw new Obstacle(`${state}\n${cause}\n${messageOf(error)}`, "pause");
  }
  rmSync(shop.paths.landing, { force: true });
}

/**
 * Completes an unfinished move, or takes it back if the base or the story has gone another way since. Only after a
 * crash can git's lock files be the loop's own.
 */
export async function recoverMove(shop: Workshop, { afterCrash = false } = {}): Promise<void> {
  const { repository } = shop;
  const move = readJson<Move>(shop.paths.landing);
  if (!move || move.base !== shop.base) return;
  if (afterCrash) clearLandingLocks(repository, move);
  if (await hasArrived(repository, move)) return settleMove(shop, move);

  await abandonMove(shop, move);
  const story = shop.backlog.read().stories.find(({ id }) => id === move.story);
  const isStillWanted = story?.status === move.status && (await tipOf(repository, move.base)) === move.parent;
  if (!isStillWanted || (await obstacleTo(repository, await filesMovedBy(shop, move)))) return;
  if (!(await makeMove(shop, { ...move, ...(await planFastForward(repository, move)) }))) await settleMove(shop, move);
}

export async function filesMovedBy(
  { repository }: Workshop,
  move: Pick<Move, "parent" | "commit" | "kept">,
): Promise<string[]> {
  return (await repository.git.changedFiles(move.parent, move.commit)).filter((path) => !move.kept.includes(path));
}

/** Once the base holds the commit: the story's status follows, and its worktree and branch go. Safe to repeat. */
export async function settleMove(
  shop: Workshop,
  { story: id, kind, commit }: Pick<Move, "story" | "kind" | "commit">,
): Promise<void> {
  const progress = readProgress(shop.paths, id);
  const story = shop.backlog.read().stories.find((each) => each.id === id);
  const outcome = { type: kind, commit };
  const isRecorded = kind === "landed" ? progress.commits.includes(commit) : progress.revertedBy === commit;

  if (story && !isRecorded && canArise(outcome, story.status)) {
    shop.emit({ type: `story.${kind}`, story: id, commit });
    await apply(shop, story, outcome);
  } else {
    await applyPending(shop, id);
  }
  // Until the backlog says so too, the branch is the proof of the landing.
  if (await offBase(shop)) return;
  await (kind === "landed" ? leave(shop, id, progress.worktree) : leave(shop, revertBranch(id))).catch((error) => {
    const text = `The worktree could not be removed; delete it when you can: ${messageOf(error)}`;
    shop.emit({ type: "notice", level: "warning", story: id, text });
  });
  rmSync(shop.paths.landing, { force: true });
}
