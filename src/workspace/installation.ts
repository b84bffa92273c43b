// Keeps what `setup` made in a checkout from one use to the next, for as long as it fits and nobody has changed it.

import type { Stats } from "node:fs";
import { dirname, join } from "node:path";
import { removeAll } from "../base/files.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import { checkOutAnew, forgetFiles, pristineFolderOf } from "../git/pristine.ts";
import type { Worktree } from "../git/worktree.ts";
import { sandboxFolderOf } from "../process/sandbox/sandbox.ts";
import { rewind, snapshotOf } from "../process/sandbox/snapshot.ts";
import { installsSource, isBuilt } from "./setup-output.ts";
import { type Untracked, untrackedIn } from "./untracked-files.ts";

/** What a checkout held when its setup had succeeded, before any agent or check had been there. */
interface Installation {
  /** A text that changes whenever `setup` would give another result, source code apart. */
  needs: string;
  commit: string;
  /** The untracked files, and those of the sandbox's home and caches, each with a text that changes when it does. */
  files: [string, string][];
  home: [string, string][];
  /** The files that were made from the commit's code, and so say nothing about another's. */
  built: string[];
}

interface Stored {
  installed?: Installation;
  /** Whether setup puts the project's code among its packages or in a cache, where it cannot be picked out again. */
  mixesSourceIn?: boolean;
}

/** A story's worktree is on its branch, and gets no cache that an agent has filled. A clean checkout keeps its own. */
export type Use = "story" | "checks";

const fileOf = (worktree: Worktree) => join(pristineFolderOf(worktree), "installation.json");
const read = (worktree: Worktree) => readStored<Stored>(fileOf(worktree)) ?? {};
const write = (worktree: Worktree, stored: Stored) => writeStored(fileOf(worktree), stored, { flush: false });

/**
 * Makes a worktree what a fresh clone of `commit` would be, with what still serves of its installation. Says whether all
 * of that does, so that `setup` need not run.
 */
export async function renew(
  worktree: Worktree,
  { commit, use, needs }: { commit: string; use: Use; needs(): Promise<string> },
): Promise<boolean> {
  const { installed, mixesSourceIn } = read(worktree);
  const home = sandboxFolderOf(worktree.path);
  const isSameCode = installed?.commit === commit;
  let isKept = false;
  const keepOnly = async (wanted?: Installation) => {
    const found = await untrackedIn(worktree, { withCaches: use === "story", strict: true });
    isKept = wanted !== undefined && isIntact(new Map(wanted.files), found) && rewind(home, new Map(wanted.home));
    const kept = new Map(isKept ? wanted?.files : []);
    if (!isSameCode) for (const path of wanted?.built ?? []) kept.delete(path);
    const isTopmost = (path: string) => kept.has(dirname(path)) || !found.has(dirname(path));
    for (const path of found.keys()) if (!kept.has(path) && isTopmost(path)) removeAll(join(worktree.path, path));
  };

  const tidy = () => keepOnly(isSameCode || !mixesSourceIn ? installed : undefined);
  const detached = use === "checks";
  try {
    await checkOutAnew(worktree, commit, { detached, tidy });
  } catch (error) {
    // A folder may be locked, or git may have pruned the commit that was there.
    if (!forgetFiles(worktree)) throw error;
    isKept = false;
    await checkOutAnew(worktree, commit, { detached });
  }
  if (isKept && installed?.needs !== (await needs())) await keepOnly();
  if (!isKept) removeAll(home);
  const isComplete = isKept && (isSameCode || installed?.built.length === 0);
  if (installed && !isComplete) write(worktree, { mixesSourceIn });
  return isComplete;
}

/** Notes what `setup` has just made, unless it has failed. `filledCache` says that a cache is among that. */
export async function noteInstallation(
  worktree: Worktree,
  made: { commit: string; use: Use; needs: string } | undefined,
  filledCache: boolean,
): Promise<void> {
  const mixesSourceIn = filledCache || read(worktree).mixesSourceIn;
  if (!made) return write(worktree, { mixesSourceIn });
  const found = await untrackedIn(worktree, { withCaches: made.use === "story" });
  write(worktree, {
    mixesSourceIn: mixesSourceIn || (await installsSource(worktree, found)),
    installed: {
      needs: made.needs,
      commit: made.commit,
      files: [...found].map(([path, stats]) => [path, versionOf(stats)]),
      home: [...snapshotOf(sandboxFolderOf(worktree.path))],
      built: [...found].filter(isBuilt).map(([path]) => path),
    },
  });
}

/** Whether each installed file is as it was, and in no folder that is to go. */
function isIntact(installed: Map<string, string>, found: Untracked): boolean {
  return [...installed].every(([path, version]) => {
    const stats = found.get(path);
    return stats && versionOf(stats) === version && (installed.has(dirname(path)) || !found.has(dirname(path)));
  });
}

/** No program can set `ctime` back. But pnpm and uv link to files in a store, and each new link changes it. */
function versionOf(stats: Stats): string {
  const { ino, mode, size, mtimeMs, ctimeMs, nlink } = stats;
  return stats.isDirectory() ? `${mode}` : `${ino} ${mode} ${size} ${mtimeMs} ${nlink > 1 ? "linked" : ctimeMs}`;
}
