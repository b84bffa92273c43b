// Makes and removes worktrees and their branches, whatever state a crash has left them in.

import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { removeAll, tryReadText } from "../base/files.ts";
import { readStored } from "../base/stored-json.ts";
import { sandboxFolderOf } from "../process/sandbox/sandbox.ts";
import { HoldError } from "../workflow/hold.ts";
import { readFork, writeFork } from "./fork.ts";
import { branchRef } from "./git.ts";
import { branchLocks, clearStaleLocks } from "./locks.ts";
import { findTip, type Repository } from "./repository.ts";
import type { Notes } from "./worktree.ts";
import { notesFile, Worktree } from "./worktree.ts";
import { belongsToAnother, folderOf, gitDirOf, gitDirsOf, pathsIn, placeOf, WARM_PREFIX } from "./worktree-folders.ts";

export interface WorktreePlan {
  branch: string;
  /** The commit to cut the branch from, if it does not exist. */
  from: string;
  /** The name of the warm folder that is to hold the files. */
  warmName?: string;
  /** Writes the files, in place of a plain checkout. */
  fill?(worktree: Worktree): Promise<unknown>;
  /** Adds and notes whatever else must be there before anyone works in it. */
  prepare?(worktree: Worktree): Promise<void>;
}

/** Checks a branch out at `path`. */
export async function createWorktree(repository: Repository, path: string, plan: WorktreePlan): Promise<Worktree> {
  const { branch, from, fill = ({ git }) => git.run(["reset", "--quiet", "--hard", "--no-recurse-submodules"]) } = plan;
  const { isNewBranch, added } = await repository.inTurn(() => addWorktree(repository, path, plan));
  const gitDir = gitDirOf(repository, placeOf(path));
  const worktree = new Worktree(repository, placeOf(path), branch, gitDir ?? "");
  try {
    if (!added.ok || !gitDir) throw new Error(added.stderr.replace(/^Preparing worktree.*\n/, ""));
    copyKeys(repository, gitDir);
    await fill(worktree);
  } catch (error) {
    await repository.inTurn(async () => {
      removeFolders(repository, path);
      if (!isNewBranch) return;
      await repository.git.attempt(["update-ref", "-d", branchRef(branch), from]);
      writeFork(repository, branch, undefined);
    });
    const cause = messageOf(error);
    throw new HoldError(`Cannot make a worktree for the branch ${branch}: ${cause}. Mend that, then resume.`, "person");
  }
  await updateSubmodules(worktree);
  await worktree.begin({ fork: isNewBranch ? await worktree.tip() : undefined }, plan.prepare);
  return worktree;
}

/** Clears `path`, and has git add a worktree without files. */
async function addWorktree(repository: Repository, path: string, { branch, from, warmName }: WorktreePlan) {
  const fork = readFork(repository, branch) ?? forkInNotes(repository, branch);
  forgetWorktreesElsewhere(repository, branch);
  if (belongsToAnother(repository, placeOf(path))) {
    throw new HoldError(
      `${path} is a worktree of another repository, as it is when this one is a copy. Give this one its own folder with \`worktrees\` in ralph.yaml, and start again.`,
      "project",
    );
  }
  const remains = gitDirOf(repository, placeOf(path));
  // A worktree without our notes was never handed to an agent. Anything else that lies there may be someone's work.
  if (!remains || existsSync(notesFile(remains))) moveAside(path);
  removeFolders(repository, path);
  removeUnlinked(repository, dirname(path));
  mkdirSync(dirname(path), { recursive: true });
  clearStaleLocks(branchLocks(repository, branch), repository.root);

  const exists = await findTip(repository, branch);
  writeFork(repository, branch, exists ? fork : from);
  if (warmName) symlinkSync(warmName, path);
  const what = exists ? [placeOf(path), branch] : ["--no-track", "-b", branch, placeOf(path), from];
  return { isNewBranch: !exists, added: await repository.git.attempt(["worktree", "add", "--no-checkout", ...what]) };
}

/**
 * Gives a worktree the checkout's git-crypt keys, which its filter looks for in each worktree's own git folder. They
 * are copied, since `git-crypt lock` there would delete the operator's through a link.
 */
function copyKeys(repository: Repository, gitDir: string): void {
  const keys = [repository.gitDir, repository.commonDir].map((folder) => join(folder, "git-crypt")).find(existsSync);
  if (keys) cpSync(keys, join(gitDir, "git-crypt"), { recursive: true, dereference: true });
}

/** Checks `commit` out at `path`, on no branch, in place of any worktree that was there. */
export async function createDetachedWorktree(repository: Repository, path: string, commit: string): Promise<Worktree> {
  const gitDir = await repository.inTurn(async () => {
    removeFolders(repository, path);
    removeAll(path);
    await repository.git.run(["worktree", "add", "--detach", "--no-checkout", path, commit]);
    return gitDirOf(repository, path) ?? "";
  });
  copyKeys(repository, gitDir);
  const worktree = new Worktree(repository, path, basename(path), gitDir);
  await worktree.begin();
  return worktree;
}

export function removeDetachedWorktree(repository: Repository, path: string): Promise<void> {
  return repository.inTurn(async () => {
    if (belongsToAnother(repository, path)) return;
    removeFolders(repository, path);
    removeAll(path);
  });
}

export async function updateSubmodules({ git, path, repository }: Worktree, flags: string[] = []): Promise<void> {
  if (!existsSync(join(path, ".gitmodules"))) return;
  const { ok, stderr } = await repository.inTurn(() =>
    git.attempt(["submodule", "update", "--init", "--recursive", ...flags]),
  );
  if (ok) return;
  const remedy = "Make `git submodule update --init` work in a fresh clone without a prompt, then resume.";
  throw new HoldError(`The submodules cannot be checked out in a new worktree: ${stderr}\n${remedy}`, "project");
}

/** Removes the worktree at `path` and its branch, whatever state a crash left them in. */
export function removeWorktree(repository: Repository, path: string, branch: string): Promise<void> {
  return repository.inTurn(async () => {
    removeFolders(repository, path);
    removeUnlinked(repository, dirname(path));
    clearStaleLocks(branchLocks(repository, branch), repository.root);
    await repository.git.run(["update-ref", "-d", branchRef(branch)]);
    writeFork(repository, branch, undefined);
  });
}

/** Renames a folder out of the way. Returns its new name, unless there was nothing to move. */
export function moveAside(path: string): string | undefined {
  if (!existsSync(path) || readdirSync(path).length === 0) return undefined;
  const aside = `${path}.unsaved-${Date.now()}`;
  renameSync(placeOf(path), aside);
  return aside;
}

/** Deletes a worktree. Its notes go first and its git folder last, so that a removal cut short is recognised as one. */
function removeFolders(repository: Repository, link: string): void {
  const path = placeOf(link);
  if (belongsToAnother(repository, path)) return;
  const gitDir = gitDirOf(repository, path);
  removeAll(sandboxFolderOf(path));
  if (gitDir) for (const target of [notesFile(gitDir), path, gitDir]) removeAll(target);
  if (path !== link) unlinkSync(link);
}

/** Deletes the warm worktrees in `folder` that no story's link leads to. Whoever deleted that meant the worktree. */
function removeUnlinked(repository: Repository, folder: string): void {
  const paths = pathsIn(repository, folder);
  const linked = paths.flatMap((path) => (placeOf(path) === path ? [] : placeOf(path)));
  for (const path of paths)
    if (basename(path).startsWith(WARM_PREFIX) && !linked.includes(path)) removeFolders(repository, path);
}

/** Lists the git folders of the loop's own worktrees that have `branch` checked out. */
function gitDirsOn(repository: Repository, branch: string): string[] {
  const headOf = (gitDir: string) => tryReadText(join(gitDir, "HEAD"));
  return gitDirsOf(repository).filter(
    (gitDir) => existsSync(notesFile(gitDir)) && headOf(gitDir) === `ref: ${branchRef(branch)}\n`,
  );
}

/** Release 0.1.0 kept the fork in the notes alone, which outlast a folder that was deleted by hand. */
function forkInNotes(repository: Repository, branch: string): string | undefined {
  return gitDirsOn(repository, branch).map((gitDir) => readStored<Notes>(notesFile(gitDir))?.fork)[0];
}

/** Drops this repository's entries for worktrees of the loop's that are another's, or were the branch's and are gone. */
function forgetWorktreesElsewhere(repository: Repository, branch: string): void {
  const onBranch = gitDirsOn(repository, branch);
  for (const gitDir of gitDirsOf(repository)) {
    const path = folderOf(gitDir);
    if (!path || !existsSync(notesFile(gitDir))) continue;
    if (belongsToAnother(repository, path) || (onBranch.includes(gitDir) && !existsSync(path))) removeAll(gitDir);
  }
}
