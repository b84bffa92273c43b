// Makes the record and the branch under a story's id that story's own, before anything is read from them.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { BacklogFile } from "../backlog/file.ts";
import { writeFork } from "../git/fork.ts";
import type { Lineage } from "../git/history.ts";
import { keyOfWork } from "../git/history.ts";
import { findTip } from "../git/repository.ts";
import { ownerOf, ownProgress } from "../record/owner.ts";
import type { StoryStore } from "../record/story-store.ts";
import { subjectLine } from "../workflow/commit-message.ts";
import type { Emit } from "../workflow/event.ts";
import { HoldError } from "../workflow/hold.ts";
import { isAnotherStory, wordingOf } from "../workflow/identity.ts";
import type { Progress } from "../workflow/progress.ts";
import type { Story } from "../workflow/story.ts";
import { hasLanded } from "../workflow/story.ts";
import type { Workspaces } from "../workspace/workspaces.ts";
import type { Checkout } from "./checkout.ts";

interface ClaimParts {
  checkout: Checkout;
  workspaces: Workspaces;
  store: StoryStore;
  emit: Emit;
}

/**
 * Marks the record as the story's. What another story left under its id is first put away whole, after `release` has let go of
 * whatever that sent elsewhere. Throws a HoldError if the other story still needs the id. Safe to repeat after a crash.
 */
export async function claim(parts: ClaimParts, story: Story, release: () => Promise<void>): Promise<void> {
  const { checkout, workspaces, store, emit } = parts;
  const { id } = story;
  const { progress } = store.read(id);
  const owner = ownerOf(story, progress, checkout.backlogName);

  if (isAnotherStory(story, progress, owner.backlog) || (await hasOthersBranch(parts, story, progress, owner.key))) {
    refuseIfInUse(checkout, id, progress);
    await release();
    const branch = await workspaces.putAway(id, progress.worktree);
    const record = store.putAway(id);
    emit({ type: "story.replaced", story: id, title: progress.asked?.title, branch, record });
  }
  store.record(id, { type: "claimed", owner, wording: wordingOf(story) });
  await takeOffShelf(checkout, id, store.read(id).progress);
}

/** Gives a story that was closed and is open again the work that was kept of it, if that is still there. */
async function takeOffShelf({ repository }: Checkout, id: string, { shelved }: Progress): Promise<void> {
  if (!shelved?.branch || (await findTip(repository, id)) || !(await findTip(repository, shelved.branch))) return;
  const rename = ["branch", "--move", shelved.branch, id];
  writeFork(repository, id, shelved.fork);
  await repository.inTurn(() => repository.git.run(rename));
}

/** Returns what tells a story's commits from those of others. `template` is that of a landing's subject line. */
export function lineageOf(story: Story, recorded: Progress, backlog: string, template: string): Lineage {
  const { asked, commits } = ownProgress(story, recorded, backlog);
  const titles = [story.title, asked?.title ?? story.title].map((title) => subjectLine("{title}", { ...story, title }));
  const { key } = ownerOf(story, recorded, backlog);
  return { id: story.id, key, subjects: [...titles, subjectLine(template, story)], recorded: commits };
}

/** Whether a story that nobody has begun meets a branch that the loop made for another, whose record is lost. */
async function hasOthersBranch(
  { checkout: { repository }, workspaces }: ClaimParts,
  { id, status }: Story,
  { owner, asked }: Progress,
  key: string,
): Promise<boolean> {
  const tip = status === "todo" && !owner && !asked && (await findTip(repository, id));
  const found = tip ? await keyOfWork(repository.git, await workspaces.baseCommit(), tip) : undefined;
  return found !== undefined && found !== key;
}

function refuseIfInUse({ repository, backlogName }: Checkout, id: string, { owner, ended }: Progress): void {
  if (!owner || owner.backlog === backlogName || ended === "landed") return;
  const path = resolve(repository.root, owner.backlog);
  const other = existsSync(path) ? new BacklogFile(path).find(id) : undefined;
  if (!other || hasLanded(other.status)) return;
  throw new HoldError(
    `Its id belongs to "${other.title}" in ${owner.backlog}, which is begun and has not landed. Give this story another id, or finish that one first.`,
    "person",
  );
}
