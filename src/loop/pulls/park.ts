// The request of a story that is no longer waiting for it.

import { openIssue } from "../../github/issues.ts";
import type { Sent } from "../../github/pull-request.ts";
import { blockingIssue } from "../../landing/github/texts.ts";
import { readProgress } from "../../record/read.ts";
import { criteriaChanged } from "../../workflow/next-step.ts";
import { hasLanded, type Story } from "../../workflow/story.ts";
import { disarm, read, refusalOnly } from "./look.ts";
import { hubOf, type Online } from "./remote.ts";
import { noteSent, storyOn } from "./sent.ts";

export function needsParking(shop: Online, sent: Sent, story: Story | undefined): boolean {
  if (story?.status === "testing") return sent.autoMerge !== undefined && wasEdited(shop, story);
  return sent.autoMerge !== undefined || (hasStopped(story) && !sent.isParked);
}

/** It must not be merged as it is. If the story has stopped, the request stays open, and someone is told. */
export async function park(shop: Online, sent: Sent, story: Story | undefined): Promise<undefined> {
  const request = await read(shop, sent);
  if (request) await disarm(shop, sent, request);
  if (!hasStopped(story) || sent.isParked) return;
  if (request?.state === "OPEN") {
    if (story?.status === "blocked" && sent.failure && readProgress(shop.paths, story.id).ended === "blocked")
      await raiseIssue(shop, story, request.url, sent.failure);
    else
      warn(
        shop,
        storyOn("story", sent.branch),
        `Its pull request is still open, and yours to merge or close: ${request.url}`,
      );
  }
  noteSent(shop, sent, { isParked: true, failure: undefined });
}

async function raiseIssue(shop: Online, story: Story, url: string, failure: string): Promise<void> {
  const { gh, viewer } = await hubOf(shop);
  const draft = shop.redact(blockingIssue(story, url, failure));
  const issue = await openIssue(gh, { ...draft, author: viewer.login }).catch(refusalOnly);
  if ("url" in issue) shop.emit({ type: "issue.opened", story: story.id, number: issue.number, url: issue.url });
  else warn(shop, story.id, `No issue could be opened. ${issue.message}`);
}

function hasStopped(story: Story | undefined): boolean {
  return !story || story.status === "blocked" || hasLanded(story.status);
}

/** The story's own next look would find that too, but may be minutes away, and does not come during a pause. */
function wasEdited({ paths }: Online, story: Story): boolean {
  const progress = readProgress(paths, story.id);
  const hasNewFeedback = story.reviewFeedback !== "" && !progress.feedback.includes(story.reviewFeedback);
  return hasNewFeedback || criteriaChanged(story, progress);
}

function warn({ emit }: Online, story: string | undefined, text: string): void {
  emit({ type: "notice", level: "warning", story, text });
}
