// Keeps the files of worktrees that were given up, so that the next one need not be written and set up from nothing.
// A spare is no worktree: git knows nothing of it, and it may be deleted at any time.

import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { namesIn, removeAll } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import { inheritPristine, pristineFolderOf } from "../git/pristine.ts";
import type { Repository } from "../git/repository.ts";
import type { Worktree } from "../git/worktree.ts";
import { allProcesses, strangersAmong, workingIn } from "../process/processes.ts";
import { sandboxFolderOf } from "../process/sandbox/sandbox.ts";
import type { Use } from "./installation.ts";

/** Written last and deleted first, so that a folder without it is what a crash left. */
const LABEL = "spare.json";

interface Label {
  use: Use;
  /** The name of the folder that the files were in. What `setup` made may work only there. */
  name: string;
}

export interface Spare extends Label {
  /** Moves the files into a worktree that has none. */
  moveInto(worktree: Worktree): void;
}

/** Returns a name that no folder has had, so that no program which knew an earlier one finds it. */
export function newName(prefix: string): string {
  return prefix + randomBytes(3).toString("hex");
}

/** Whether a program that is not ours works in the worktree, such as the operator's shell or an agent's daemon. */
export function isOccupied({ path }: Worktree): boolean {
  const pids = strangersAmong(allProcesses()).map(({ pid }) => pid);
  return workingIn(pids, path).length > 0;
}

/** A repository's spares. Only the holder of its lock may take, keep or remove one. */
export class Spares {
  /** How many to keep for each use: as many as can be needed at once. */
  most = () => 1;
  private readonly folder: string;
  /** Those whose files are on their way in or out. */
  private readonly busy = new Set<string>();

  constructor(repository: Repository, worktrees: string) {
    // Several repositories may have been given one folder.
    const key = sha256(repository.commonDir, 8);
    this.folder = join(worktrees, `.spares-${key}`);
  }

  get count(): number {
    return namesIn(this.folder).length;
  }

  /** Has `make` make a worktree of the newest spare. If there is none, or that fails, it is called without one. */
  async take<T>(use: Use, make: (spare?: Spare) => Promise<T>): Promise<T> {
    const [newest] = this.labelled(use);
    if (!newest) return make();
    const { folder, label } = newest;
    rmSync(join(folder, LABEL));
    const moveInto = (worktree: Worktree) => {
      renameSync(join(worktree.path, ".git"), join(folder, "files", ".git"));
      renameSync(join(folder, "files"), worktree.path);
      move(join(folder, "sandbox"), sandboxFolderOf(worktree.path));
      inheritPristine(worktree, join(folder, "pristine"));
    };
    return this.using(folder, () => make({ ...label, moveInto })).catch(() => make());
  }

  /** Takes a worktree's files if they can serve again, and has `remove` remove the rest. Only the newest are kept. */
  async keep(worktree: Worktree | undefined, use: Use, remove: () => Promise<void>): Promise<void> {
    if (!worktree || !canServeAgain(worktree)) return remove();
    const folder = join(this.folder, newName(`${Date.now()}-`));
    await this.using(folder, async () => {
      const isMoved = unlessItFails(() => {
        cpSync(pristineFolderOf(worktree), join(folder, "pristine"), { recursive: true, preserveTimestamps: true });
        renameSync(worktree.path, join(folder, "files"));
        move(sandboxFolderOf(worktree.path), join(folder, "sandbox"));
        return true;
      });
      await remove();
      if (isMoved) writeStored(join(folder, LABEL), { use, name: basename(worktree.path) }, { flush: false });
    });
    const surplus = this.labelled(use).slice(this.most());
    this.remove((each) => !labelIn(each) || surplus.some(({ folder }) => folder === each));
  }

  /** Removes them all, or those that `which` picks by their folder. */
  remove(which = (_folder: string) => true): void {
    for (const folder of this.idle().filter(which)) {
      removeAll(join(folder, LABEL));
      removeAll(folder);
    }
    if (this.count === 0 && this.busy.size === 0) removeAll(this.folder);
  }

  private async using<T>(folder: string, use: () => Promise<T>): Promise<T> {
    this.busy.add(folder);
    try {
      return await use();
    } finally {
      this.busy.delete(folder);
      if (!labelIn(folder)) this.remove((each) => each === folder);
    }
  }

  /** Lists their folders, the newest first. */
  private idle(): string[] {
    const folders = namesIn(this.folder).map((name) => join(this.folder, name));
    return folders
      .filter((folder) => !this.busy.has(folder))
      .sort()
      .reverse();
  }

  private labelled(use: Use): { folder: string; label: Label }[] {
    return this.idle().flatMap((folder) => {
      const label = labelIn(folder);
      return label?.use === use ? { folder, label } : [];
    });
  }
}

/** Submodules' repositories go with the worktree's git folder, and what git-crypt has decrypted must not outlast a `lock`. */
function canServeAgain(worktree: Worktree): boolean {
  const { path, gitDir, isWhole } = worktree;
  const isTied = existsSync(join(path, ".gitmodules")) || existsSync(join(gitDir, "git-crypt"));
  return isWhole && existsSync(pristineFolderOf(worktree)) && !isTied && !isOccupied(worktree);
}

function labelIn(folder: string): Label | undefined {
  return unlessItFails(() => readStored<Label>(join(folder, LABEL)));
}

function move(from: string, to: string): void {
  if (!existsSync(from)) return;
  mkdirSync(join(to, ".."), { recursive: true });
  renameSync(from, to);
}
