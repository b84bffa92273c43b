// Sees a request through that no agent works on: the rolling one, or a revert. What is wrong with it is a person's to mend.
import { needs, type Sent, type Wait } from "../../github/pull-request.ts";
import { faultsInBrief } from "../../landing/github/texts.ts";
import { arrival, merge, read, steer } from "./look.ts";
import type { Online } from "./remote.ts";
import { noteSent } from "./sent.ts";

type Standing = { next: "merged"; commit: string } | { next: "closed" | "update" } | Wait;

/** One look. */
export async function trackPullRequest(shop: Online, sent: Sent, signal: AbortSignal): Promise<Standing> {
  const request = await read(shop, sent);
  if (request?.state === "MERGED" && request.base === shop.base)
    return { next: "merged", commit: await arrival(shop, request.mergeCommit, signal) };
  if (request && request.state !== "OPEN") {
    shop.emit({ type: "pr.ended", number: request.number, merged: false });
    noteSent(shop, sent, { request: undefined, autoMerge: undefined });
    return { next: "closed" };
  }
  if (!request || !sent.at) return { next: "update" };

  const course = await steer(shop, sent, request, signal);
  if (course.next === "wait") return course;
  if (course.next === "update") return { next: "update" };
  if (course.next === "mend") return needs(`It needs you, as ${faultsInBrief(course)}`);
  const result = await merge(shop, sent, request);
  return typeof result === "string" ? { next: "merged", commit: await arrival(shop, result, signal) } : result;
}

/** Closed by a person, and not to be opened again unless there is something new to send. */
export function isDeclined({ at, request }: Sent): boolean {
  return at !== undefined && request === undefined;
}
