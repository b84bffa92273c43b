// What a merge on GitHub leaves to be done here, before the story's status follows.
import { withEntry, withoutEntry } from "../../backlog/changelog.ts";
import { branchRef } from "../../git/git.ts";
import { findTip } from "../../git/repository.ts";
import { RETURNED } from "../../landing/github/texts.ts";
import { readProgress } from "../../record/read.ts";
import { summaryOf } from "../../workflow/commit-message.ts";
import type { Story } from "../../workflow/story.ts";
import { changeChangelog } from "../landing/changelog.ts";
import type { StoryMove } from "../landing/move.ts";
import { followTrunk } from "./follow.ts";
import type { Online } from "./remote.ts";
import { branchFor, readSent } from "./sent.ts";

export function branchOf(kind: StoryMove["kind"], story: string): string {
  return branchFor(kind === "landed" ? "story" : "revert", story);
}

/** The changelog is edited in the operator's checkout, from where it travels with the backlog. */
export async function takeInMerge(shop: Online, story: Story, kind: StoryMove["kind"]): Promise<void> {
  const { id, title } = story;
  const sent = readSent(shop, branchOf(kind, id));
  await followTrunk(shop);
  const summary = summaryOf(story, readProgress(shop.paths, id));
  changeChangelog(shop, (text) =>
    kind === "landed" ? withEntry(text, { id, title, summary }) : withoutEntry(text, id),
  );
  if (kind === "landed" && story.reviewFeedback && !story.reviewFeedback.startsWith(RETURNED)) {
    const text = `The pull request was merged before this feedback was met. Give it again if it stands: ${story.reviewFeedback}`;
    shop.emit({ type: "notice", level: "warning", story: id, text });
  }
  if (!sent?.request) return;
  shop.emit({ type: "pr.ended", story: kind === "landed" ? id : undefined, number: sent.request.number, merged: true });

  const tip = kind === "landed" && (await findTip(shop.repository, id));
  if (!tip || tip === sent.source) return;
  const name = `ralph-unmerged-${id}-${tip.slice(0, 7)}`;
  await shop.repository.git.run(["update-ref", branchRef(name), tip]);
  const text = `The pull request was merged while the story was being worked on. That later work is kept on the branch ${name}.`;
  shop.emit({ type: "notice", level: "warning", story: id, text });
}
