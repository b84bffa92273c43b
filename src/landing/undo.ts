// Builds the commit that undoes a story's code, in a worktree of its own.

import { statSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../base/errors.ts";
import { oneLine, paragraphs } from "../base/text.ts";
import { withTemporaryChanges } from "../git/checkpoint.ts";
import type { CommitPlan } from "../git/commit.ts";
import { excluding, writePatch } from "../git/diff.ts";
import { branchRef } from "../git/git.ts";
import { type Lineage, landingsUnder, revertTrailers } from "../git/history.ts";
import type { Worktree } from "../git/worktree.ts";
import { subjectLine } from "../workflow/commit-message.ts";
import type { Emit } from "../workflow/event.ts";
import type { Story } from "../workflow/story.ts";
import type { LoopFiles } from "../workspace/loop-files.ts";
import { changelogOf, keptPathspecs } from "../workspace/loop-files.ts";
import { setUp } from "../workspace/setup.ts";
import type { CommandContext } from "../workspace/workspace.ts";
import { shownAs } from "../workspace/workspace.ts";
import type { Workspaces } from "../workspace/workspaces.ts";
import type { Checkout } from "./checkout.ts";
import { type Committed, type HookRefusal, withTrailers } from "./commit.ts";

type UndoPlan = Pick<CommitPlan, "parent" | "message" | "note">;

export interface Undoing {
  story: Story;
  lineage: Lineage;
  /** The template of the story's subject line. */
  commitMessage: string;
  signal: AbortSignal;
}

/** Names the branch and worktree in which a story's revert is built. */
export function revertBranch(story: string): string {
  return `ralph-revert-${story}`;
}

/** Undoes the story's commits on a copy of the base, and has `commit` commit that worktree's index. */
export async function commitUndoing<Built extends Committed>(
  { checkout, workspaces, emit }: { checkout: Checkout; workspaces: Workspaces; emit: Emit },
  { story, lineage, commitMessage, signal }: Undoing,
  commit: (context: CommandContext, plan: UndoPlan) => Promise<Built | HookRefusal>,
): Promise<Built & UndoPlan> {
  const { id } = story;
  const { commits } = await landedCommits(checkout, lineage);
  return workspaces.temporary(revertBranch(id), { signal, emit: shownAs(id, emit) }, async (context) => {
    const reverted = commits.map((each) => `This reverts commit ${each}.`).join("\n");
    const subject = `Revert "${subjectLine(commitMessage, story)}"`;
    const plan = {
      parent: await context.worktree.tip(),
      ...withTrailers(checkout.files, revertTrailers(lineage), (end) => `${paragraphs(subject, reverted, end)}\n`),
    };
    // For the hooks. It may well fail: breaking it is a good reason to be reverted.
    await setUp(context);
    const built = await withTemporaryChanges(context.worktree, async () => {
      for (const each of commits.toReversed()) await undo(context.worktree, checkout.files, id, each);
      return commit(context, plan);
    });
    if ("commit" in built) return { ...built, ...plan };
    throw new UserError(
      `The pre-commit hook refuses the revert; nothing was changed.\n${built.refusal}`,
      EXIT.needsPerson,
    );
  });
}

/**
 * Lists the story's commits on the base, oldest first, and says in words which `others` have its id. Throws if it has none.
 * Whoever merges a pull request by hand may drop the trailers, so the record may know more than those.
 */
export async function landedCommits(
  { repository: { git }, trunk, base }: Checkout,
  lineage: Lineage,
): Promise<{ commits: string[]; others: string }> {
  const { id, recorded } = lineage;
  const found = await landingsUnder(git, branchRef(trunk), lineage);
  const areOnBase = await Promise.all(recorded.map((commit) => git.isAncestor(commit, branchRef(trunk))));
  const commits = recorded.length > found.own.length && areOnBase.every(Boolean) ? recorded : found.own;
  const named = found.others.map(({ hash, subject }) => `${hash.slice(0, 7)} "${oneLine(subject)}"`).join(", ");
  const others = named && `What landed under that id for another story, or under another title, stays: ${named}.`;
  if (commits.length > 0) return { commits, others };
  const cause = `No commit on ${base} is left of what ralph-tui landed for ${id}.`;
  throw new UserError([cause, others, "If it came another way, undo it with `git revert`."].filter(Boolean).join(" "));
}

async function undo({ git, gitDir }: Worktree, files: LoopFiles, id: string, commit: string): Promise<void> {
  const patch = join(gitDir, "ralph-tui-revert.patch");
  const code = [".", ...keptPathspecs(files, { exclude: true }), ...excluding(changelogOf(files))];
  await writePatch(git, patch, [commit, `${commit}^`], code);
  if (statSync(patch).size === 0) return;
  const { ok, stderr } = await git.attempt(["apply", "--3way", "--whitespace=nowarn", patch]);
  if (ok) return;
  const conflicts = [...new Set(await git.changedFiles("--diff-filter=U"))].join(", ");
  const cause = `${id} cannot be reverted, because later commits changed the same lines${conflicts ? ` in ${conflicts}` : `: ${stderr}`}.`;
  throw new UserError(
    `${cause} Nothing was changed. Revert the later stories first, or give ${id} feedback instead.`,
    EXIT.needsPerson,
  );
}
