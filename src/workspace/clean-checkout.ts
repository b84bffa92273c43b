// The checkouts in which the checks that count run. One holds a commit, the `copy` files and what `setup` made of them.
// No agent works there, and whatever a command leaves there, or in its sandbox's home and caches, is gone before the next use.

import { basename, join } from "node:path";
import { Changes } from "../base/changes.ts";
import { checkOutAnew } from "../git/pristine.ts";
import type { Repository } from "../git/repository.ts";
import type { Worktree } from "../git/worktree.ts";
import { pathsIn } from "../git/worktree-folders.ts";
import { createDetachedWorktree, removeDetachedWorktree, updateSubmodules } from "../git/worktree-lifecycle.ts";
import { copyInto } from "./copy.ts";
import { noteInstallation, renew } from "./installation.ts";
import { isOccupied, newName, type Spares } from "./spares.ts";
import { cachesIn } from "./untracked-files.ts";

/** No branch, and so no story, can have a name that starts with a dot. */
const PREFIX = ".clean-";

/** What to put in a checkout beside its commit. */
export interface Setup<Failure> {
  copy: string[];
  /** Returns a text that changes whenever `install` would give another result, source code apart. */
  needs(): Promise<string>;
  install(): Promise<Failure | undefined>;
}

/** Makes a clean checkout what a fresh clone of `commit` would be after its setup. That runs only if it must. */
export async function checkOut<Failure>(
  worktree: Worktree,
  commit: string,
  { copy, needs, install }: Setup<Failure>,
): Promise<Failure | undefined> {
  worktree.repair();
  const isSetUp = await renew(worktree, { commit, use: "checks", needs });
  await updateSubmodules(worktree, ["--force"]);
  if (isSetUp) return undefined;

  const installed = { commit, use: "checks", needs: await needs() } as const;
  await copyInto(worktree, copy);
  const caches = await cachesIn(worktree);
  const failure = await install();
  worktree.repair();
  await checkOutAnew(worktree, commit, { detached: true });
  await updateSubmodules(worktree, ["--force"]);
  const filledCache = (await cachesIn(worktree)).length > caches.length;
  await noteInstallation(worktree, failure ? undefined : installed, filledCache);
  return failure;
}

/** Lends a repository's clean checkouts out, one to each user at a time. They are kept, so that `setup` stays rare. */
export class CleanCheckouts {
  private readonly free: Worktree[] = [];
  /** The folders of those that are lent. */
  private readonly inUse = new Set<string>();
  private readonly returns = new Changes();
  private lent = 0;

  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    private readonly spares: Spares,
  ) {}

  /** Runs `use` in a checkout of its own, once fewer than `most` are in use. A new one starts at `commit`. */
  async borrow<T>(
    { commit, most, signal }: { commit: string; most: number; signal: AbortSignal },
    use: (checkout: Worktree) => Promise<T>,
  ): Promise<T> {
    while (this.lent >= most) {
      await this.returns.next(signal);
      signal.throwIfAborted();
    }
    this.lent++;
    try {
      const last = this.free.pop();
      const canServe = last?.isWhole && !isOccupied(last);
      if (last && !canServe) await removeDetachedWorktree(this.repository, last.path);
      const checkout = canServe ? last : await this.make(commit);
      this.inUse.add(checkout.path);
      return await use(checkout).finally(() => {
        this.inUse.delete(checkout.path);
        this.free.push(checkout);
      });
    } finally {
      this.lent--;
      this.returns.announce();
    }
  }

  /** The folders of those that are not lent, with those that a killed loop left. */
  get idle(): string[] {
    const paths = pathsIn(this.repository, this.folder);
    return paths.filter((path) => basename(path).startsWith(PREFIX) && !this.inUse.has(path));
  }

  /** Removes those, and makes spares of those whose state is known. */
  async giveUp(): Promise<void> {
    const free = this.free.splice(0);
    for (const path of this.idle) {
      const checkout = free.find((each) => each.path === path);
      await this.spares.keep(checkout, "checks", () => removeDetachedWorktree(this.repository, path));
    }
  }

  private make(commit: string): Promise<Worktree> {
    return this.spares.take("checks", async (spare) => {
      const path = join(this.folder, spare?.name ?? newName(PREFIX));
      this.inUse.add(path);
      try {
        const checkout = await createDetachedWorktree(this.repository, path, commit);
        spare?.moveInto(checkout);
        return checkout;
      } catch (error) {
        this.inUse.delete(path);
        throw error;
      }
    });
  }
}
