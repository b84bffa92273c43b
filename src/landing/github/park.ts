// Parks the pull request of a story that has been changed, blocked, finished or deleted: it stays open, and does not merge by itself.

import { refusalOnly } from "../../github/gh.ts";
import { openIssue } from "../../github/issues.ts";
import type { Sent } from "../../github/pull-request.ts";
import type { StoryStore } from "../../record/story-store.ts";
import { approvalIsOutdated } from "../../workflow/next-step.ts";
import type { Progress } from "../../workflow/progress.ts";
import type { Story } from "../../workflow/story.ts";
import { hasLanded } from "../../workflow/story.ts";
import type { GitHubConnection } from "./connection.ts";
import { stopAutoMerge } from "./merging.ts";
import { poll } from "./poll.ts";
import { storyOn } from "./sent.ts";
import { blockingIssue } from "./texts.ts";

/** Whether the request could still be merged although its story has changed, or nobody was told that it has stopped. */
export function needsParking(store: StoryStore, sent: Sent, story: Story | undefined): boolean {
  if (story?.status === "testing")
    return sent.autoMerge !== undefined && wasEdited(story, store.read(story.id).progress);
  return sent.autoMerge !== undefined || (hasStopped(story) && !sent.isParked);
}

/** Keeps the request from being merged as it is. If the story has stopped, the request stays open, and someone is told. */
export async function park(
  github: GitHubConnection,
  store: StoryStore,
  sent: Sent,
  story: Story | undefined,
): Promise<undefined> {
  const request = await poll(github, sent);
  if (request) await stopAutoMerge(github, sent, request);
  if (!hasStopped(story) || sent.isParked) return;
  if (request?.state === "OPEN") {
    if (story?.status === "blocked" && sent.failure && store.read(story.id).progress.ended === "blocked")
      await raiseIssue(github, story, request.url, sent.failure);
    else
      github.warn(
        `Its pull request is still open, and yours to merge or close: ${request.url}`,
        storyOn("story", sent.branch),
      );
  }
  github.sent.update(sent, { isParked: true, failure: undefined });
}

async function raiseIssue(github: GitHubConnection, story: Story, url: string, failure: string): Promise<void> {
  const { viewer } = await github.rights();
  const draft = github.redact(blockingIssue(story, url, failure));
  const issue = await openIssue(await github.gh(), { ...draft, author: viewer.login }).catch(refusalOnly);
  if ("url" in issue) github.emit({ type: "issue.opened", story: story.id, number: issue.number, url: issue.url });
  else github.warn(`No issue could be opened. ${issue.message}`, story.id);
}

function hasStopped(story: Story | undefined): boolean {
  return !story || story.status === "blocked" || hasLanded(story.status);
}

/** Whether a person has changed an approved story. Its own next poll may be minutes away, and does not come during a pause. */
function wasEdited(story: Story, progress: Progress): boolean {
  const hasNewFeedback = story.reviewFeedback !== "" && !progress.feedback.includes(story.reviewFeedback);
  return hasNewFeedback || approvalIsOutdated(story, progress);
}
