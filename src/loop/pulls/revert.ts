// A revert under `landing: pr`. The story keeps its status until the request is merged.
import { storyIn } from "../../backlog/file.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { type Sent, watch } from "../../github/pull-request.ts";
import type { Hold } from "../../workflow/hold.ts";
import type { Story } from "../../workflow/story.ts";
import { commitIndexOnto } from "../landing/base-commit.ts";
import { settleMove } from "../landing/recovery.ts";
import { commitUndoing } from "../landing/undo.ts";
import { isDeclined, trackPullRequest } from "./escort.ts";
import { holdFor } from "./look.ts";
import { checkRemote, fetchTrunk, type Online } from "./remote.ts";
import { send } from "./send.ts";
import { branchFor, readSent } from "./sent.ts";

/** Asked again, it looks at the request that is open. */
export async function revertByRequest(shop: Online, story: Story, signal: AbortSignal): Promise<string> {
  const { id } = story;
  const branch = branchFor("revert", id);
  await checkRemote(shop);
  const earlier = readSent(shop, branch);
  if (!earlier || isDeclined(earlier)) await sendRevert(shop, story, signal);
  const hold = await followRevert(shop, id, signal);
  if (hold)
    return `The revert of ${id} is a pull request. ${hold.reason}\nThe loop, or this command again, blocks the story once it is merged.`;
  if (!readSent(shop, branch)) return `Reverted ${id}; it is now blocked.`;
  throw new UserError(
    `The pull request that reverts ${id} was closed. Run this again to open another.`,
    EXIT.needsPerson,
  );
}

/** One look. Undefined once the request is merged or closed. */
export async function followRevert(shop: Online, id: string, signal: AbortSignal): Promise<Hold | undefined> {
  const sent = readSent(shop, branchFor("revert", id));
  if (!sent) return undefined;
  const standing = await trackPullRequest(shop, sent, signal);
  if (standing.next === "wait") return holdFor(shop, sent, standing);
  if (standing.next === "update")
    return holdFor(shop, await sendRevert(shop, storyIn(shop.backlog.read(), id), signal), watch("CI"));
  if (standing.next === "merged") await settleMove(shop, { story: id, kind: "reverted", commit: standing.commit });
  return undefined;
}

async function sendRevert(shop: Online, story: Story, signal: AbortSignal): Promise<Sent> {
  await fetchTrunk(shop, signal);
  const { commit, parent, message } = await commitUndoing(shop, story, signal, (job, plan) =>
    commitIndexOnto(job, { ...plan, files: new Map(), pinned: [] }),
  );
  const body = `The operator asked for ${story.id} to be undone.\n\n${message.split("\n\n")[1]}`;
  return send(shop, { branch: branchFor("revert", story.id), commit, parent, message, source: commit, body }, signal);
}
