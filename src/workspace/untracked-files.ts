// Lists what lies in a worktree beside its commit: installed packages, copied files, build output and litter.

import { existsSync, lstatSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { isCode, isInside, namesIn } from "../base/files.ts";
import { SCRATCH_FOLDER } from "../git/untracked.ts";
import type { Worktree } from "../git/worktree.ts";

/** Files, links and folders by their path in the worktree. A folder comes before what it holds. */
export type Untracked = Map<string, Stats>;

const NEVER_THE_CAUSE =
  /(?:^|\/)(?:__pycache__|\.DS_Store|\.[\w-]*cache|\.vite\w*(?:-temp)?|[^/]+\.(?:log|tsbuildinfo))(?:\/|$)/;

/**
 * Lists all that git does not track, ignored or not. The caches that their tools keep up to date are left out by default.
 * A `strict` listing throws rather than leave out a file that it cannot reach, such as one whose name is not UTF-8.
 */
export async function untrackedIn(
  { git, path: root }: Worktree,
  { withCaches = false, strict = false } = {},
): Promise<Untracked> {
  const found: Untracked = new Map();
  const visit = async (path: string): Promise<void> => {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: strict });
    const names = stats?.isDirectory() ? await readdir(join(root, path)) : [];
    if (!stats || (!withCaches && isCache(names))) return;
    found.set(path, stats);
    for (const name of names) await visit(`${path}/${name}`);
  };
  for (const path of await git.list(["ls-files", "-z", "--others", "--directory"]))
    await visit(path.replace(/\/$/, ""));
  return found;
}

/** Lists the untracked folders that are such caches. */
export async function cachesIn({ git, path: root }: Worktree): Promise<string[]> {
  const paths = await git.list(["ls-files", "-z", "--others", "--directory"]);
  return paths.filter((path) => path.endsWith("/") && isCache(namesIn(join(root, path))));
}

/** Cargo's `target` and others bear a tag among their `names`. So may a Python environment, which is no cache to us. */
function isCache(names: string[]): boolean {
  return names.includes("CACHEDIR.TAG") && !names.includes("pyvenv.cfg");
}

/** Returns those of `paths` that are links to a folder or a program in the operator's checkout. */
export function linksIntoCheckout({ path: worktree, repository }: Worktree, paths: string[]): string[] {
  return paths.filter((path) => {
    if (!unlessItFails(() => lstatSync(join(worktree, path)))?.isSymbolicLink()) return false;
    const target = unlessItFails(() => realpathSync(join(worktree, path))) ?? "";
    if (!isInside(repository.root, target) || isInside(worktree, target)) return false;
    // Where the home folder is the repository, it also holds the user's interpreters and package stores.
    if (isInside(repository.root, repository.git.shell.env.HOME ?? "")) return false;
    return isCode(target) || statSync(target).isDirectory();
  });
}

/**
 * Lists the untracked files that were written in a story's worktree since its setup, and that `clean` does not have in
 * that form. Those that `output` mentions come first.
 */
export async function differingFiles(worktree: Worktree, clean: Worktree, output: string): Promise<string[]> {
  const { preparedAt = 0 } = worktree.notes;
  const bytes = (root: string, path: string) => unlessItFails(() => readFileSync(join(root, path)));
  const words = new Set(output.match(/[\w-]+/g));
  const isMentioned = (path: string) => words.has(basename(path).split(".")[0] ?? "");
  const differs = (path: string, stats: Stats) => {
    if (stats.isSymbolicLink()) return !existsSync(join(clean.path, path));
    return stats.isFile() && !bytes(clean.path, path)?.equals(bytes(worktree.path, path) ?? Buffer.alloc(0));
  };
  const files = [...(await untrackedIn(worktree))]
    .filter(([path, stats]) => stats.ctimeMs >= preparedAt && !NEVER_THE_CAUSE.test(path) && differs(path, stats))
    .map(([path]) => path)
    .filter((path) => !path.split("/").includes(SCRATCH_FOLDER) || isMentioned(path));
  return [...files.filter(isMentioned), ...files.filter((path) => !isMentioned(path))];
}
