// Finishes what a crash cut short. The normal path ends through the same code, so it is exercised on every landing.

import { reopenEpics } from "../../backlog/accept.ts";
import { messageOf } from "../../base/errors.ts";
import { clearLandingLocks, hasArrived, planFastForward, whyNotFastForward } from "../../git/fast-forward.ts";
import { tipOf } from "../../git/repository.ts";
import { readJson, readProgress } from "../../record/read.ts";
import { canArise } from "../../workflow/outcome.ts";
import { apply, applyPending } from "../apply.ts";
import { branchOf, takeInMerge } from "../pulls/merged.ts";
import { isOnline } from "../pulls/remote.ts";
import { clearAway } from "../pulls/send.ts";
import { type Workshop, wrongBranchReason } from "../workshop.ts";
import { leave } from "../worktree/lifecycle.ts";
import { abandonMove, forgetMove, type Move, makeMove, type StoryMove } from "./move.ts";

/** The branch and worktree in which a story's revert is built. */
export function revertBranch(story: string): string {
  return `ralph-revert-${story}`;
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
  if (await hasArrived(repository, move)) return move.kind === "followed" ? forgetMove(shop) : settleMove(shop, move);

  await abandonMove(shop, move);
  if (move.kind === "followed") return;
  const story = shop.backlog.find(move.story);
  const isStillWanted = story?.status === move.status && (await tipOf(repository, move.base)) === move.parent;
  if (!isStillWanted || (await whyNotFastForward(repository, await filesMovedBy(shop, move)))) return;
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
  { story: id, kind, commit }: Pick<StoryMove, "story" | "kind" | "commit">,
): Promise<void> {
  const progress = readProgress(shop.paths, id);
  const story = shop.backlog.find(id);
  const outcome = { type: kind, commit };
  const isRecorded = kind === "landed" ? progress.commits.includes(commit) : progress.revertedBy === commit;

  if (story && !isRecorded && canArise(outcome, story.status)) {
    if (isOnline(shop)) await takeInMerge(shop, story, kind);
    shop.emit({ type: `story.${kind}`, story: id, commit });
    await apply(shop, story, outcome);
  } else {
    await applyPending(shop, id);
  }
  // Until the backlog says so too, the branch is the proof of the landing.
  if (await wrongBranchReason(shop)) return;
  if (kind === "reverted") await reopenEpics(shop.backlog, id);
  await (kind === "landed" ? leave(shop, id, progress.worktree) : leave(shop, revertBranch(id))).catch((error) => {
    const text = `The worktree could not be removed; delete it when you can: ${messageOf(error)}`;
    shop.emit({ type: "notice", level: "warning", story: id, text });
  });
  if (isOnline(shop)) await clearAway(shop, branchOf(kind, id));
  forgetMove(shop);
}
