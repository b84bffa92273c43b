// What must not land, or cannot, is moved to the story's task folder, so that the checks see only what will.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { borrow, commitIndex } from "../git/checkpoint.ts";
import { writePatch } from "../git/diff.ts";
import { literal } from "../git/git.ts";
import { unusualIgnored } from "../git/untracked.ts";
import { ensureFolder } from "../record/paths.ts";
import { isProtected } from "./loop-files.ts";
import type { Job } from "./verify.ts";
import { filesOf } from "./workspace.ts";

/** Call before the engineer starts. An interrupted run keeps the note that it began with. */
export async function noteIgnoredFiles({ worktree }: Job): Promise<void> {
  if (!worktree.notes.ignored) worktree.note({ ignored: await unusualIgnored(worktree) });
}

/** Moves what the engineer made and git ignores. Returns a sentence about it, if there was any. */
export async function setIgnoredFilesAside({ shop, worktree }: Job): Promise<string | undefined> {
  const { ignored: before } = worktree.notes;
  const made = before ? (await unusualIgnored(worktree)).filter((path) => !before.includes(path)) : [];
  const folder = join(shop.paths.task(worktree.branch), "ignored");
  for (const path of made) {
    cpSync(join(worktree.path, path), join(ensureFolder(shop.paths, folder), path), {
      recursive: true,
      verbatimSymlinks: true,
    });
    rmSync(join(worktree.path, path), { recursive: true, force: true });
  }
  // If some of it was an install, setup puts that back.
  worktree.note({ ignored: undefined, ...(made.length > 0 && { setUpFor: undefined }) });
  if (made.length === 0) return undefined;

  const text = `Git ignores ${made.slice(0, 10).join(", ")}, so that cannot land, and was moved to ${folder} before the checks. If it is part of the work, put it elsewhere or change .gitignore.`;
  shop.emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return text;
}

/** Agents' changes to protected files are undone stage by stage, but a branch that was there before may bring its own. */
export async function setProtectedFilesAside({ shop, worktree }: Job, baseTip: string): Promise<void> {
  const { git, branch } = worktree;
  const files = (await filesOf(shop, branch)).filter((path) => isProtected(shop.files, path));
  if (files.length === 0) return;
  const tip = await worktree.tip();
  const fork = await git.run(["merge-base", baseTip, tip]);
  const patch = join(ensureFolder(shop.paths, shop.paths.task(branch)), `${tip.slice(0, 7)}-set-aside.patch`);
  await writePatch(git, patch, [fork, tip], files.map(literal));
  await borrow(worktree, async () => {
    await git.restore(fork, files);
    await commitIndex(worktree, "Leave the loop's own files as they were", [tip]);
  });
  const text = `The branch changes ${files.join(", ")}, which no story may. That is undone, and saved in ${patch}`;
  shop.emit({ type: "notice", level: "warning", story: branch, text });
}
