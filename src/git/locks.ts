// Git's lock files, and which of them a killed loop left behind.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { allProcesses, strangersAmong, workingIn } from "../process/processes.ts";
import { system } from "../process/system.ts";
import { branchRef, lstatOf } from "./git.ts";

/** With reftable, this one lock in a git folder stands for those of all its refs. */
const REFTABLE_LOCK = "reftable/tables.list.lock";
/** The locks that git may take for any branch. */
const SHARED = ["packed-refs.lock", basename(REFTABLE_LOCK)];

/** The locks of one checkout's index and HEAD. */
export function checkoutLocks(gitDir: string): string[] {
  return ["index.lock", "HEAD.lock", "ORIG_HEAD.lock", REFTABLE_LOCK].map((name) => join(gitDir, name));
}

/** The locks that keep a branch from moving. */
export function branchLocks({ commonDir }: { commonDir: string }, branch: string): string[] {
  return [`${branchRef(branch)}.lock`, REFTABLE_LOCK].map((name) => join(commonDir, name));
}

/**
 * Removes git lock files that a killed loop left: those made after `since`, unless someone could be holding them. That
 * is a git process at work in `folder`, or any program that has one open, as an editor with a git library of its own
 * does. The git processes that we started for other stories can hold only the shared ones.
 */
export function clearStaleLocks(locks: string[], folder: string, since = 0): void {
  const madeAt = (lock: string) => lstatOf(lock)?.mtimeMs ?? -1;
  const found = new Map(locks.map((lock) => [lock, madeAt(lock)] as const).filter(([, time]) => time >= since));
  if (found.size === 0) return;
  const all = allProcesses();
  // A system that does not tell even of this process cannot show that a lock is stale.
  if (all.length === 0 || !system.foldersOf([process.pid]).has(process.pid)) return;

  const strangers = strangersAmong(all);
  const gits = all.filter(({ program }) => program.startsWith("git"));
  const othersGits = gits.flatMap((git) => (strangers.includes(git) ? git.pid : []));
  if (workingIn(othersGits, folder).length > 0) return;
  const weRunGit = gits.length > othersGits.length;
  for (const [lock, time] of found) {
    const mayBeHeld = (weRunGit && SHARED.includes(basename(lock))) || system.isOpen(lock);
    // While we looked, its holder may have finished and another may have taken it.
    if (!mayBeHeld && madeAt(lock) === time) rmSync(lock, { force: true });
  }
}
