// Takes a landed story's code and changelog entry off the base.

import { withoutEntry } from "../../backlog/changelog.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { revertedPatch } from "../../workflow/advance.ts";
import { dependantsOf } from "../../workflow/selection.ts";
import { hasLanded, type Story } from "../../workflow/story.ts";
import { isOnline } from "../pulls/remote.ts";
import { revertByRequest } from "../pulls/revert.ts";
import { type Workshop, wrongBranchReason } from "../workshop.ts";
import { commitWithRecords, moveBase } from "./base-commit.ts";
import { recoverMove, settleMove } from "./recovery.ts";
import { commitUndoing } from "./undo.ts";

/** Returns what was done, in words. If it throws, nothing has changed. */
export async function revert(shop: Workshop, id: string, signal: AbortSignal): Promise<string> {
  const away = await wrongBranchReason(shop);
  if (away) throw new UserError(away, EXIT.failed);
  await recoverMove(shop, { afterCrash: true });
  const story = shop.backlog.story(id);
  // A story whose rework has blocked still has its first version on the base.
  if (!hasLanded(story.status) && story.status !== "blocked") {
    throw new UserError(`${id} is at ${story.status}; only a story that has landed can be reverted.`);
  }
  const done = await (isOnline(shop) ? revertByRequest(shop, story, signal) : revertOnBase(shop, story, signal));
  const dependants = dependantsOf(shop.backlog.read().stories, id).flatMap((each) =>
    hasLanded(each.status) ? each.id : [],
  );
  return dependants.length > 0 ? `${done} These landed stories depend on it: ${dependants.join(", ")}.` : done;
}

async function revertOnBase(shop: Workshop, story: Story, signal: AbortSignal): Promise<string> {
  const { id } = story;
  const editChangelog = (text: string) => withoutEntry(text, id);
  const change = { story, kind: "reverted" as const, patch: revertedPatch(story), editChangelog };
  const built = await commitUndoing(shop, story, signal, (job, plan) => commitWithRecords(job, { ...change, ...plan }));
  if (!(await moveBase({ shop, signal }, { ...change, ...built }, built)))
    throw new UserError(`${shop.base} moved meanwhile; nothing was changed. Try again.`, EXIT.failed);
  await settleMove(shop, { story: id, kind: "reverted", commit: built.commit });
  return `Reverted ${id} in ${built.commit.slice(0, 7)}; it is now blocked.`;
}
