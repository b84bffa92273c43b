// Moves what is on disk in a worktree onto its branch, or off the disk.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writePatch } from "./diff.ts";
import { branchRef, literal } from "./git.ts";
import { AS_THE_LOOP, keepOthersCommits } from "./ownership.ts";
import { isPrivate } from "./private-files.ts";
import { committable, findTip } from "./repository.ts";
import { editsSince, isMerging, noteClean } from "./status.ts";
import { committableChanges, generatedPatterns, noteAsCheckedOut } from "./untracked.ts";
import type { Worktree } from "./worktree.ts";

export interface CheckpointOptions {
  /** The commit that the work started from. Any commit made on top of it since is folded into this one. */
  start: string;
  message: string;
  keep: (path: string) => boolean | Promise<boolean>;
  /** Where to save the changes that are not kept. Without it they are dropped. */
  patchFile?: string;
  /** Is shown the changed files before git reads them, and returns those that must enter neither a commit nor the patch. */
  withhold?(paths: string[]): Promise<string[]>;
}

/**
 * Commits the changes that `keep` accepts, and undoes the rest. Afterwards the worktree is on its branch and clean,
 * whatever an agent did with git. No hook runs; nothing is signed.
 */
export async function checkpoint(
  worktree: Worktree,
  options: CheckpointOptions,
): Promise<{ kept: string[]; undone: string[]; branches: string[] }> {
  const { git, ref } = worktree;
  const { start, patchFile } = options;
  worktree.repair();
  const edits = await editsSince(worktree, start);
  if (edits?.length === 0) return { kept: [], undone: [], branches: [] };
  const branches = edits ? [] : await keepBeforeFolding(worktree, start);
  if (!edits) {
    await git.run(["symbolic-ref", "HEAD", ref]);
    // Only the index and the branch move: the files stay as they are, and so count as changes.
    await git.run(["reset", "--quiet", "--mixed", start, "--"]);
  }

  const all = await committableChanges(worktree, edits);
  const withheld = (await options.withhold?.(all)) ?? [];
  await discard(worktree, start, withheld);
  // The commits that were just kept may hold what is withheld.
  if (withheld.length > 0) for (const name of branches.splice(0)) await git.run(["update-ref", "-d", branchRef(name)]);
  const changed = all.filter((path) => !withheld.includes(path));
  const [kept, undone]: [string[], string[]] = [[], []];
  for (const path of changed) ((await options.keep(path)) ? kept : undone).push(path);
  if (!edits || kept.length < all.length) worktree.lastStatus = undefined;

  if (undone.length > 0) {
    await git.stage(undone);
    if (patchFile) await writePatch(git, patchFile, ["--cached", start], []);
    await git.restore(start, await git.changedFiles("--cached", start));
  }
  if (kept.length > 0) {
    await git.stage(kept);
    noteClean(worktree, await commitIndex(worktree, options.message, [start]));
  }
  return { kept, undone, branches };
}

/**
 * Gives the commits made since `start` a branch of their own, since they may be a person's, and returns the new names. Only
 * an agent's script would commit a file that is ignored or copied in, and no branch may keep that.
 */
export async function keepBeforeFolding(worktree: Worktree, start: string): Promise<string[]> {
  const { repository, branch } = worktree;
  const tip = await findTip(repository, branch);
  if (!tip || tip === start) return [];
  const touched = await repository.git.list(["log", "--format=", "--name-only", "-z", `${start}..${tip}`, "--"]);
  const isCopied = (path: string) => isPrivate(worktree.privateFiles, path);
  if (touched.some(isCopied) || (await committable(repository.git, touched)).length < touched.length) return [];
  return keepOthersCommits(repository, branch, start);
}

/** Makes `paths` as they are in `commit`, without their content ever becoming one of git's objects. */
async function discard({ git, path: root }: Worktree, commit: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  for (const path of paths) rmSync(join(root, path));
  await git.restore(commit, await git.list(["ls-files", "-z", "--", ...paths.map(literal)]));
}

/** Makes the index the branch's new tip, and returns that. Unlike `git commit`, it looks at no file. */
export async function commitIndex({ git, ref }: Worktree, message: string, parents: string[]): Promise<string> {
  const commit = await git.commitTree(await git.run(["write-tree"]), parents, message, AS_THE_LOOP);
  await git.run(["update-ref", ref, commit]);
  return commit;
}

/** Submodules whose files were edited. Those edits would pass the checks and yet not land. */
export async function editedSubmodules({ git, path }: Worktree): Promise<string[]> {
  if (!existsSync(join(path, ".gitmodules"))) return [];
  const entries = await git.list(["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=untracked"]);
  return entries.flatMap((entry) => /^1 .. S.M. (?:\S+ ){5}(.+)$/s.exec(entry)?.[1] ?? []);
}

/**
 * Runs `use` in a clean worktree, then removes whatever it changed that git does not ignore. The outermost call ends on
 * the branch; a nested one ends on the commit that it began on.
 */
export async function withTemporaryChanges<T>(worktree: Worktree, use: () => Promise<T>): Promise<T> {
  const within = worktree.notes.borrowed ? await worktree.head() : undefined;
  const { shellsOpened } = worktree;
  let onlyGitRan = false;
  worktree.note({ borrowed: true });
  try {
    const result = await use();
    onlyGitRan = worktree.shellsOpened === shellsOpened;
    return result;
  } finally {
    worktree.repair();
    await undoChanges(worktree, within, onlyGitRan);
    if (!within) worktree.note({ borrowed: false });
  }
}

/** Takes a worktree back to the commit `within`, or without one to its branch. */
async function undoChanges(worktree: Worktree, within: string | undefined, onlyGitRan: boolean): Promise<void> {
  const { git, ref, detachedAt } = worktree;
  const target = within ?? (await worktree.tip());
  if ((await editsSince(worktree, target))?.length === 0) return;
  worktree.lastStatus = undefined;
  await git.run(within ? ["update-ref", "--no-deref", "HEAD", within] : ["symbolic-ref", "HEAD", ref]);
  // If all that happened is a commit on no branch, git need look only at the files of that.
  const isCommitted = onlyGitRan && detachedAt && !isMerging(worktree);
  if (isCommitted && (await git.attempt(["read-tree", "-m", "-u", detachedAt, target])).ok) return;
  await git.run(["reset", "--quiet", "--hard", "HEAD", "--"]);
  await git.run(["clean", "--quiet", "--force", "--force", "-d", ...generatedPatterns(worktree)]);
  // A merge may have brought files that no reset makes clean.
  if (onlyGitRan) await noteAsCheckedOut(worktree);
}
