// Lands an approved story as one commit on the base. No agent takes part.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { withEntry } from "../../backlog/changelog.ts";
import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { whyNotFastForward } from "../../git/fast-forward.ts";
import { landingTrailer } from "../../git/history.ts";
import { committable, tipOf } from "../../git/repository.ts";
import { readProgress } from "../../record/read.ts";
import { LANDED } from "../../workflow/advance.ts";
import { landingMessage, summaryOf } from "../../workflow/commit-message.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import { noteProgress } from "../apply.ts";
import { isProtected } from "../loop-files.ts";
import { isOnline } from "../pulls/remote.ts";
import { landByRequest } from "../pulls/story.ts";
import { checkTree, checkUnlessPassed, keepUpWithBase } from "../stage/implementation.ts";
import type { Job, Workshop } from "../workshop.ts";
import { enter, filesOf, leaveToOperator } from "../worktree/lifecycle.ts";
import { prepare } from "../worktree/on-the-base.ts";
import { commitWithRecords, moveBase, overruled } from "./base-commit.ts";

/** How often the operator may commit to the base in the middle of one landing. */
const MOST_ROUNDS = 3;

/** Every landing changes the changelog, so an uncommitted edit to it is worth knowing of before anything is spent. */
export async function warnOfEditedChangelog({ repository, files, remote, emit }: Workshop): Promise<void> {
  if (remote || !existsSync(join(repository.root, files.changelog))) return;
  const obstacle = await whyNotFastForward(repository, await committable(repository.git, [files.changelog]));
  if (obstacle) emit({ type: "notice", level: "warning", text: `No story can land as things stand. ${obstacle}` });
}

export async function land(shop: Workshop, story: Story, signal: AbortSignal): Promise<Outcome> {
  if (isOnline(shop)) return landByRequest(shop, story, signal);
  // Asked before any checks and hooks have run for nothing, and again at the last moment.
  const files = [
    ...(await filesOf(shop, story.id)).filter((path) => !isProtected(shop.files, path)),
    ...(await committable(shop.repository.git, [shop.files.changelog])),
  ];
  const obstacle = await whyNotFastForward(shop.repository, files);
  if (obstacle) throw new HoldError(obstacle, "checkout", files);

  const job = { shop, worktree: await enter(shop, story.id, "land"), signal };
  shop.emit({ type: "landing.start", story: story.id, storyCost: readProgress(shop.paths, story.id).cost });
  try {
    // The operator has edited the work since QA approved it.
    if (!readProgress(shop.paths, story.id).approved.qa) return { type: "interrupted" };
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const outcome = await landOnTip(job, story);
      if (outcome) return outcome;
    }
    throw new HoldError(`${shop.base} keeps moving while the story is being landed.`, "checkout");
  } finally {
    shop.emit({ type: "landing.end", story: story.id });
    await leaveToOperator(shop, job.worktree);
  }
}

/** Undefined if the base moved on in the meantime. */
async function landOnTip(job: Job, story: Story): Promise<Outcome | undefined> {
  const { shop, worktree } = job;
  const { id, title } = story;
  const parent = await tipOf(shop.repository, shop.base);
  // The user's hooks may need what setup installs, and the worktree may have been rebuilt.
  const setback = (await keepUpWithBase(job, parent)) ?? (await prepare(job).then(() => checkUnlessPassed(job)));
  if (setback) return setback;

  const files = await filesOf(shop, id);
  noteProgress(shop, id, () => ({ files }));
  const progress = readProgress(shop.paths, id);
  const trailer = landingTrailer(id, await worktree.tip());
  const change = {
    story,
    kind: "landed" as const,
    parent,
    patch: LANDED,
    message: landingMessage(shop.project.config.commitMessage, story, progress, trailer),
    editChangelog: (text: string) => withEntry(text, { id, title, summary: summaryOf(story, progress) }),
  };

  const built = await withTemporaryChanges(worktree, async () => {
    const made = await commitWithRecords(job, change);
    if ("refusal" in made) return { type: "hook_refused", output: made.refusal } satisfies Outcome;
    return (made.rewritten.length > 0 && (await checkTree(job))) || made;
  });
  if ("type" in built) return built;

  const objection = overruled(shop, story);
  if (objection) return objection;
  return (await moveBase(job, change, built)) ? { type: "landed", commit: built.commit } : undefined;
}
