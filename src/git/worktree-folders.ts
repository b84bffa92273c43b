// Finds a worktree's folder and its git folder, and tells this repository's from a copy's.

import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { union } from "../base/collections.ts";
import { unlessItFails } from "../base/errors.ts";
import { namesIn, tryReadText } from "../base/files.ts";
import { lstatOf } from "./git.ts";
import type { Repository } from "./repository.ts";
import { Worktree } from "./worktree.ts";

/** Starts the name of a folder that serves one story after another. No branch, and so no story, can have such a name. */
export const WARM_PREFIX = ".warm-";

/** Returns where the worktree `path` lies: there, or in the warm folder beside it that `path` is a link to. */
export function placeOf(path: string): string {
  const name = lstatOf(path)?.isSymbolicLink() ? readlinkSync(path) : "";
  return name.startsWith(WARM_PREFIX) && name === basename(name) ? join(dirname(path), name) : path;
}

/** Returns the worktree at `link`, if it is whole. */
export function findWorktree(repository: Repository, link: string, branch: string): Worktree | undefined {
  const path = placeOf(link);
  const gitDir = gitDirOf(repository, path);
  const worktree = gitDir === undefined ? undefined : new Worktree(repository, path, branch, gitDir);
  return worktree?.isWhole ? worktree : undefined;
}

/** Finds a worktree's git folder by asking the repository, since the .git file in the worktree is within an agent's reach. */
export function gitDirOf(repository: Repository, path: string): string | undefined {
  const gitDir = gitDirsOf(repository).find((each) => folderOf(each) === path);
  return gitDir && !belongsToAnother(repository, path) ? gitDir : undefined;
}

export function gitDirsOf({ commonDir }: Repository): string[] {
  const all = join(commonDir, "worktrees");
  return existsSync(all) ? readdirSync(all).map((name) => join(realpathSync(all), name)) : [];
}

/** Returns the worktree that a git folder says it is for. */
export function folderOf(gitDir: string): string | undefined {
  return unlessItFails(() => dirname(resolve(gitDir, readFileSync(join(gitDir, "gitdir"), "utf8").trim())));
}

/**
 * Whether the folder and another repository name each other. A copy of a repository lists the original's worktrees as
 * its own. One that was moved lists them too, but then the other is gone.
 */
export function belongsToAnother(repository: Repository, path: string): boolean {
  const link = tryReadText(join(path, ".git"))?.replace(/^gitdir:/, "");
  const gitDir = link && unlessItFails(() => realpathSync(resolve(path, link.trim())));
  return !!gitDir && folderOf(gitDir) === path && !gitDirsOf(repository).includes(gitDir);
}

/** Lists what lies in `folder`, and the worktrees that git still has there although a crash took their files away. */
export function pathsIn(repository: Repository, folder: string): string[] {
  const listed = gitDirsOf(repository).flatMap((gitDir) => folderOf(gitDir) ?? []);
  return union(
    namesIn(folder).map((name) => join(folder, name)),
    listed.filter((path) => dirname(path) === folder),
  );
}
