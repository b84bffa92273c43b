import { rmSync, statSync } from "node:fs";
import { allProcesses, programOf, worksIn } from "../shell/processes.ts";

/**
 * Removes git lock files that a killed loop left: those made after `since`, unless some git process is at work in
 * `folder` and could be holding them.
 */
export function clearStaleLocks(locks: string[], folder: string, since = 0): void {
  const found = locks.filter((lock) => (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? -1) >= since);
  if (found.length === 0) return;
  const inUse = allProcesses().some(({ pid }) => programOf(pid)?.startsWith("git") && worksIn(pid, folder));
  if (!inUse) for (const lock of found) rmSync(lock, { force: true });
}
