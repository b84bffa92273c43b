// The checkouts in which the checks that count run. One holds a commit, the `copy` files and what `setup` made of them.
// No agent works there, and whatever a command leaves there, or in its sandbox's home and caches, is gone before the next use.

import type { Stats } from "node:fs";
import { join } from "node:path";
import { namesIn, removeAll } from "../base/files.ts";
import type { Repository } from "../git/repository.ts";
import type { Worktree } from "../git/worktree.ts";
import { createDetachedWorktree, removeDetachedWorktree, updateSubmodules } from "../git/worktree.ts";
import { sandboxFolderOf } from "../process/sandbox/sandbox.ts";
import { rewind, type Snapshot, snapshotOf } from "../process/sandbox/snapshot.ts";
import { copyInto, versionOfCopies } from "./copy.ts";
import { installsSource, isBuilt } from "./setup-output.ts";
import type { Untracked } from "./untracked-files.ts";
import { cachesIn, untrackedIn } from "./untracked-files.ts";

/** No branch, and so no story, can have a name that starts with a dot. */
const PREFIX = ".clean-";

/** What to put in a checkout beside its commit. */
export interface Installation<Failure> {
  copy: string[];
  /** Returns a text that changes whenever `install` would give another result, source code apart. */
  inputs(): Promise<string>;
  install(): Promise<Failure | undefined>;
}

/** What a checkout held when its setup had succeeded. */
interface Installed {
  inputs: string;
  commit: string;
  files: Untracked;
  home: Snapshot;
}

export class CleanCheckout {
  private installed?: Installed;
  /** Whether setup puts the project's code among its packages or in a cache, where it cannot be picked out again. */
  private mixesSourceIn = false;

  constructor(readonly worktree: Worktree) {}

  /** Makes the checkout what a fresh clone of `commit` would be after its setup. That runs only if it must. */
  async show<Failure>(commit: string, { copy, inputs, install }: Installation<Failure>): Promise<Failure | undefined> {
    const { worktree, installed } = this;
    this.installed = undefined;
    await this.checkOut(commit);
    const needs = `${await inputs()}\n${versionOfCopies(worktree, copy)}`;
    const fits = installed?.inputs === needs && (installed.commit === commit || !this.mixesSourceIn);
    if (await this.goBackTo(fits ? installed : undefined, commit)) {
      this.installed = installed;
      return undefined;
    }

    await copyInto(worktree, copy);
    const caches = await cachesIn(worktree);
    const failure = await install();
    await this.checkOut(commit);
    this.mixesSourceIn ||= (await cachesIn(worktree)).length > caches.length;
    if (failure) return failure;
    const files = await untrackedIn(worktree);
    this.mixesSourceIn ||= await installsSource(worktree, files);
    this.installed = { inputs: needs, commit, files, home: snapshotOf(sandboxFolderOf(worktree.path)) };
    return undefined;
  }

  /** Removes all that is untracked, except what still serves `commit` of an installation. Says whether all of that does. */
  private async goBackTo(installed: Installed | undefined, commit: string): Promise<boolean> {
    const { worktree } = this;
    const found = await untrackedIn(worktree);
    const home = sandboxFolderOf(worktree.path);
    const isIntact =
      installed !== undefined &&
      [...installed.files].every(([path, was]) => isSame(was, found.get(path))) &&
      rewind(home, installed.home);
    if (!isIntact) removeAll(home);
    const kept: Untracked = isIntact ? installed.files : new Map();
    // What setup built from one commit's code says nothing about another's.
    const outdated = installed?.commit === commit ? [] : [...kept].filter(isBuilt).map(([path]) => path);
    for (const path of [...found.keys()].filter((each) => !kept.has(each)).concat(outdated))
      removeAll(join(worktree.path, path));
    return isIntact && outdated.length === 0;
  }

  private async checkOut(commit: string): Promise<void> {
    this.worktree.repair();
    await this.worktree.git.run(["checkout", "--quiet", "--force", "--detach", commit, "--"]);
    await updateSubmodules(this.worktree, ["--force"]);
  }
}

function isSame(was: Stats, is?: Stats): boolean {
  if (was.isDirectory()) return is?.isDirectory() === true;
  return was.size === is?.size && was.mtimeMs === is.mtimeMs && was.mode === is.mode;
}

/** Lends a repository's clean checkouts out, one to each user at a time. They are kept, so that `setup` stays rare. */
export class CleanCheckouts {
  private readonly free: CleanCheckout[] = [];
  private readonly waiting = new Set<() => void>();
  private made = 0;
  private lent = 0;

  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
  ) {}

  /** Runs `use` in a checkout of its own, once fewer than `most` are in use. A new one starts at `commit`. */
  async borrow<T>(
    { commit, most, signal }: { commit: string; most: number; signal: AbortSignal },
    use: (checkout: CleanCheckout) => Promise<T>,
  ): Promise<T> {
    while (this.lent >= most) await this.nextReturn(signal);
    this.lent++;
    try {
      let checkout = this.free.pop();
      if (!checkout?.worktree.isWhole) {
        const path = join(this.folder, `${PREFIX}${++this.made}`);
        checkout = new CleanCheckout(await createDetachedWorktree(this.repository, path, commit));
      }
      const borrowed = checkout;
      return await use(borrowed).finally(() => this.free.push(borrowed));
    } finally {
      this.lent--;
      for (const wake of [...this.waiting]) wake();
    }
  }

  /** Removes them all, with those that a killed loop left. Call it when none is in use. */
  async removeAll(): Promise<void> {
    this.free.length = 0;
    for (const name of namesIn(this.folder).filter((each) => each.startsWith(PREFIX)))
      await removeDetachedWorktree(this.repository, join(this.folder, name));
  }

  private async nextReturn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const wake = () => {
        this.waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener("abort", wake);
    });
    signal.throwIfAborted();
  }
}
