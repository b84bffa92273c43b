// Builds the commit that undoes a story's code, in a worktree of its own.

import { statSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { excluding, writePatch } from "../../git/diff.ts";
import { branchRef } from "../../git/git.ts";
import { commitsOf, revertTrailer } from "../../git/history.ts";
import { readProgress } from "../../record/read.ts";
import { subjectLine } from "../../workflow/commit-message.ts";
import type { Story } from "../../workflow/story.ts";
import { keptPathspecs } from "../loop-files.ts";
import type { Job } from "../workshop.ts";
import { shownAs, type Workshop } from "../workshop.ts";
import { leave, newWorktree } from "../worktree/lifecycle.ts";
import { setUp } from "../worktree/project-commands.ts";
import { revertBranch } from "./recovery.ts";

interface Plan {
  parent: string;
  message: string;
}

/** `commit` is called with the undoing in the worktree's index. */
export async function commitUndoing<Built extends { commit: string }>(
  shop: Workshop,
  story: Story,
  signal: AbortSignal,
  commit: (job: Job, plan: Plan) => Promise<Built | { refusal: string }>,
): Promise<Built & Plan> {
  const { id } = story;
  const commits = await landedCommits(shop, id);
  const name = revertBranch(id);
  await leave(shop, name);
  try {
    const shown = shownAs(shop, id);
    const job = { shop: shown, worktree: await newWorktree(shown, name), signal };
    const subject = subjectLine(shop.project.config.commitMessage, story);
    const plan = {
      parent: await job.worktree.tip(),
      message: `Revert "${subject}"\n\n${commits.map((each) => `This reverts commit ${each}.`).join("\n")}\n\n${revertTrailer(id)}\n`,
    };
    // For the hooks. It may well fail: breaking it is a good reason to be reverted.
    await setUp(job);
    const built = await withTemporaryChanges(job.worktree, async () => {
      for (const each of commits.toReversed()) await undo(job, id, each);
      return commit(job, plan);
    });
    if ("commit" in built) return { ...built, ...plan };
    throw new UserError(
      `The pre-commit hook refuses the revert; nothing was changed.\n${built.refusal}`,
      EXIT.needsPerson,
    );
  } finally {
    await leave(shop, name);
  }
}

/** Oldest first. Whoever merges a pull request by hand may drop its trailer, and then only the record knows the commit. */
async function landedCommits({ repository, trunk, base, remote, paths }: Workshop, id: string): Promise<string[]> {
  const { git } = repository;
  const named = await commitsOf(git, branchRef(trunk), id);
  const recorded = remote ? readProgress(paths, id).commits : [];
  const areOnBase = await Promise.all(recorded.map((commit) => git.isAncestor(commit, branchRef(trunk))));
  const commits = recorded.length > named.length && areOnBase.every(Boolean) ? recorded : named;
  if (commits.length > 0) return commits;
  throw new UserError(
    `No commit on ${base} is left of what ralph-tui landed for ${id}. If it came another way, undo it with \`git revert\`.`,
  );
}

async function undo({ shop, worktree }: Job, id: string, commit: string): Promise<void> {
  const { git, gitDir } = worktree;
  const patch = join(gitDir, "ralph-tui-revert.patch");
  await writePatch(
    git,
    patch,
    [commit, `${commit}^`],
    [".", ...keptPathspecs(shop.files, { exclude: true }), ...excluding([shop.files.changelog])],
  );
  if (statSync(patch).size === 0) return;
  const { ok, stderr } = await git.attempt(["apply", "--3way", "--whitespace=nowarn", patch]);
  if (ok) return;
  const files = [...new Set(await git.changedFiles("--diff-filter=U"))].join(", ");
  const cause = `${id} cannot be reverted, because later commits changed the same lines${files ? ` in ${files}` : `: ${stderr}`}.`;
  throw new UserError(
    `${cause} Nothing was changed. Revert the later stories first, or give ${id} feedback instead.`,
    EXIT.needsPerson,
  );
}
