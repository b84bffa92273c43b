// Gets a pull request merged, by the loop, by an automatic merge or by the merge queue, and takes that back.

import { type Gh, refusalOnly } from "../../github/gh.ts";
import type { PullRequest, Sent, Wait } from "../../github/pull-request.ts";
import { waitFor, waitForPerson } from "../../github/pull-request.ts";
import { dequeue, disableAutoMerge, enableAutoMerge, enqueue, mergeRequest } from "../../github/pulls.ts";
import { readRequest } from "../../github/read.ts";
import type { GitHubConnection } from "./connection.ts";

/** How often a merge is tried. A refusal may only mean that the base moved at that very moment. */
const MOST_REFUSALS = 3;

export type Merged = { next: "merged"; commit: string };

type MergeState = Pick<PullRequest, "id" | "hasQueue" | "isQueued" | "hasAutoMerge">;

/** Asks GitHub to merge once its rules are met. It refuses if none is unmet, and then the loop waits for green itself. */
export async function startAutoMerge(github: GitHubConnection, sent: Sent, request: PullRequest): Promise<void> {
  const { repository } = await github.rights();
  if (!repository.autoMergeAllowed || request.isQueued || sent.autoMerge === "on" || sent.autoMerge === "refused")
    return;
  // With a queue it would not refuse, but queue the request before any check or review bot has shown up.
  if (request.hasQueue && request.mergeState !== "BLOCKED") return;
  github.sent.update(sent, { autoMerge: "asked", queue: queueMark(request) });
  const refusal = await enableAutoMerge(await github.gh(), request, sent).catch(refusalOnly);
  // It also refuses while it is still working out the state of a new commit, which says nothing about the rules.
  const refused = request.mergeState === "UNKNOWN" ? undefined : "refused";
  github.sent.update(sent, { autoMerge: refusal ? refused : "on" });
}

/** Withdraws the automatic merge or the place in the queue that the loop asked for. One that a person asked for stays. */
export async function stopAutoMerge(github: GitHubConnection, sent: Sent, request: PullRequest): Promise<void> {
  if (!sent.autoMerge) return;
  if (request.state === "OPEN" && (request.hasAutoMerge || request.isQueued) && sent.autoMerge !== "refused") {
    github.sent.update(sent, { autoMerge: "asked", queue: undefined });
    await withdraw(await github.gh(), request);
  }
  github.sent.update(sent, { autoMerge: undefined });
}

/** Takes a request out of the queue, or switches its automatic merge off. Neither does the other's work. */
export async function withdraw(gh: Gh, seen: MergeState): Promise<void> {
  const undo = async ({ id, isQueued, hasAutoMerge }: MergeState) => {
    if (isQueued) await dequeue(gh, id);
    else if (hasAutoMerge) await disableAutoMerge(gh, id);
  };
  const refusal = await undo(seen).catch(refusalOnly);
  // Since it was seen, it may have moved on: into the queue, out of it, or into the base.
  if (!refusal && !(seen.hasQueue && seen.hasAutoMerge)) return;
  const request = await readRequest(gh, seen.id);
  if (request.state === "OPEN") await undo(request);
}

/** Notes when the request is first seen in the queue, whoever put it there. */
export function noteQueued(github: GitHubConnection, sent: Sent, request: PullRequest): void {
  const mark = queueMark(request);
  if (request.isQueued && mark && !(sent.queue?.at && sent.queue.after === mark.after))
    github.sent.update(sent, { queue: { ...mark, at: Date.now() } });
}

/** Merges the request and fetches the new commit on the base. With a merge queue, or after a refusal, it returns a wait instead. */
export async function merge(
  github: GitHubConnection,
  sent: Sent,
  request: PullRequest,
  signal: AbortSignal,
): Promise<Merged | Wait> {
  let commit: string;
  try {
    if (request.hasQueue) return await joinQueue(github, sent, request);
    commit = await mergeRequest(await github.gh(), request, sent);
  } catch (error) {
    const { message } = refusalOnly(error);
    const refusedMerges = (sent.refusedMerges ?? 0) + 1;
    github.sent.update(sent, { refusedMerges, autoMerge: undefined });
    return refusedMerges < MOST_REFUSALS ? waitFor("CI") : waitForPerson(`The loop cannot merge it. ${message}`);
  }
  return { next: "merged", commit: await github.fetchMerge(commit, signal) };
}

async function joinQueue(github: GitHubConnection, sent: Sent, request: PullRequest): Promise<Wait> {
  github.sent.update(sent, { autoMerge: "asked", queue: queueMark(request) });
  await enqueue(await github.gh(), request.id, sent.commit);
  github.sent.update(sent, { autoMerge: "on" });
  noteQueued(github, sent, { ...request, isQueued: true });
  return waitFor("the merge queue");
}

/** Marks a commit as bound for the merge queue, so that an earlier removal from that is not taken for its own. */
function queueMark({ hasQueue, removal }: PullRequest): Sent["queue"] {
  return hasQueue ? { after: removal?.id ?? "" } : undefined;
}
