// What must not land, or cannot, is moved to the story's task folder, so that the checks see only what will.

import { cpSync, lstatSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { covers } from "../../base/globs.ts";
import { commitIndex, withTemporaryChanges } from "../../git/checkpoint.ts";
import { writePatch } from "../../git/diff.ts";
import { literal } from "../../git/git.ts";
import { unusualIgnored } from "../../git/untracked.ts";
import { ensureFolder } from "../../record/paths.ts";
import { isProtected } from "../loop-files.ts";
import type { Job } from "../workshop.ts";
import { filesOf } from "./lifecycle.ts";

/** Call before an agent starts. An interrupted run keeps the note that it began with. */
export async function noteIgnoredFiles(job: Job): Promise<void> {
  if (!job.worktree.notes.ignored) job.worktree.note({ ignored: await ignoredSource(job) });
}

/** Moves what the agent made and git ignores. Returns a sentence about it, if there was any. */
export async function setIgnoredFilesAside(job: Job): Promise<string | undefined> {
  const { shop, worktree } = job;
  const { ignored: before } = worktree.notes;
  const made = before ? (await ignoredSource(job)).filter((path) => !before.includes(path)) : [];
  const folder = join(shop.paths.task(worktree.branch), `ignored-${Date.now()}`);
  for (const path of made) {
    // Sockets and pipes cannot be copied, and hold nothing.
    const options = { recursive: true, verbatimSymlinks: true, filter: (each: string) => !isSpecial(lstatSync(each)) };
    cpSync(join(worktree.path, path), join(ensureFolder(shop.paths, folder), path), options);
    rmSync(join(worktree.path, path), { recursive: true, force: true });
  }
  // If some of it was an install, setup puts that back.
  worktree.note({ ignored: undefined, ...(made.length > 0 && { setUpFor: undefined }) });
  if (made.length === 0) return undefined;

  const text = `Git ignores ${made.slice(0, 10).join(", ")}, so that cannot land, and was moved to ${folder}. If it is part of the work, put it elsewhere or change .gitignore.`;
  shop.emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return text;
}

function ignoredSource({ shop, worktree }: Job): Promise<string[]> {
  return unusualIgnored(worktree, (path) => covers(shop.project.config.testPaths, path));
}

function isSpecial(stats: Stats): boolean {
  return !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
}

/** Agents' changes to protected files are undone stage by stage, but a branch that was there before may bring its own. */
export async function setProtectedFilesAside({ shop, worktree }: Job, baseTip: string): Promise<void> {
  const { git, branch } = worktree;
  const files = (await filesOf(shop, branch)).filter((path) => isProtected(shop.files, path));
  if (files.length === 0) return;
  const tip = await worktree.tip();
  // After the base was rewritten, its own earlier commits look like the branch's. Catching up deals with those.
  const cutFrom = worktree.notes.fork;
  if (cutFrom && !(await git.changedFiles(cutFrom, tip)).some((path) => files.includes(path))) return;
  const fork = await git.run(["merge-base", baseTip, tip]);
  const patch = join(ensureFolder(shop.paths, shop.paths.task(branch)), `${tip.slice(0, 7)}-set-aside.patch`);
  await writePatch(git, patch, [fork, tip], files.map(literal));
  await withTemporaryChanges(worktree, async () => {
    await git.restore(fork, files);
    await commitIndex(worktree, "Leave the loop's own files as they were", [tip]);
  });
  const text = `The branch changes ${files.join(", ")}, which no story may. That is undone, and saved in ${patch}`;
  shop.emit({ type: "notice", level: "warning", story: branch, text });
}
