// Gives the operator a story's code to try, landed or not, in a worktree that nothing else uses. It takes no lock.

import { EXIT, UserError } from "../base/errors.ts";
import { landingsUnder } from "../git/history.ts";
import { findTip } from "../git/repository.ts";
import { lineageOf } from "../landing/claim.ts";
import { readProgress } from "../record/story-store.ts";
import { isAnotherStory } from "../workflow/identity.ts";
import type { Story } from "../workflow/story.ts";
import { setUp } from "../workspace/setup.ts";
import type { CommandContext } from "../workspace/workspace.ts";
import type { Parts } from "./wiring.ts";

export interface StoryCode {
  story: Story;
  commit: string;
  /** False if the code is that of the story's branch. */
  hasLanded: boolean;
  context: CommandContext;
}

/** Runs `use` in a worktree of the story's code, after `setup`. What the operator changes there is kept aside afterwards. */
export async function withStoryCode<T>(
  parts: Parts,
  id: string,
  signal: AbortSignal,
  use: (code: StoryCode) => Promise<T>,
): Promise<T> {
  const story = parts.checkout.backlog.story(id);
  const code = await newestCode(parts, story);
  const place = { name: `ralph-try-${story.id}-${process.pid}`, from: code.commit };
  return parts.workspaces.lend(place, signal, async (context) => {
    const failure = await setUp(context);
    if (failure) throw new UserError(parts.redact(`${id} cannot be set up: ${failure.account}`), EXIT.failed);
    return use({ story, ...code, context });
  });
}

/** Finds the story's newest code: its branch if that holds work, or else the commit that last landed it. */
async function newestCode(
  { checkout, workspaces, paths, settings }: Parts,
  story: Story,
): Promise<Pick<StoryCode, "commit" | "hasLanded">> {
  const { repository, backlogName } = checkout;
  const progress = readProgress(paths, story.id);
  const tip = isAnotherStory(story, progress, backlogName) ? undefined : await findTip(repository, story.id);
  if (tip && (await workspaces.changedFiles(story.id)).length > 0) return { commit: tip, hasLanded: false };

  const lineage = lineageOf(story, progress, backlogName, settings.config.commitMessage);
  const commit = (await landingsUnder(repository.git, await workspaces.baseCommit(), lineage)).own.at(-1);
  if (commit) return { commit, hasLanded: true };
  throw new UserError(
    `${story.id} has no code to try yet: it is at ${story.status}, with no work on a branch and none landed.`,
  );
}
