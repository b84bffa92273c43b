import { rmSync } from "node:fs";
import { allProcesses, strangersAmong, workingIn } from "../process/processes.ts";
import { system } from "../process/system.ts";
import { lstatOf } from "./git.ts";

/**
 * Removes git lock files that a killed loop left: those made after `since`, unless someone could be holding them. That
 * is a git process at work in `folder`, or any program that has one open, as an editor with a git library of its own
 * does. The git processes that we started for other stories hold none of these.
 */
export function clearStaleLocks(locks: string[], folder: string, since = 0): void {
  const found = locks.filter((lock) => (lstatOf(lock)?.mtimeMs ?? -1) >= since);
  if (found.length === 0) return;
  const all = allProcesses();
  // A system that does not tell even of this process cannot show that a lock is stale.
  if (all.length === 0 || !system.foldersOf([process.pid]).has(process.pid)) return;
  const gits = strangersAmong(all).flatMap(({ pid, program }) => (program.startsWith("git") ? pid : []));
  if (workingIn(gits, folder).length > 0 || system.isAnyOpen(found)) return;
  for (const lock of found) rmSync(lock, { force: true });
}
