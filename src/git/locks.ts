import { rmSync, statSync } from "node:fs";
import { allProcesses, programOf, worksIn } from "../process/processes.ts";

/**
 * Removes git lock files that a killed loop left: those made after `since`, unless some git process is at work in
 * `folder` and could be holding them. Those that we started for other stories hold none of these.
 */
export function clearStaleLocks(locks: string[], folder: string, since = 0): void {
  const found = locks.filter((lock) => (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? -1) >= since);
  if (found.length === 0) return;
  const all = allProcesses();
  const parents = new Map(all.map(({ pid, parent }) => [pid, parent]));
  const isOurs = (pid?: number): boolean => pid !== undefined && (pid === process.pid || isOurs(parents.get(pid)));
  const inUse = all.some(({ pid }) => programOf(pid)?.startsWith("git") && worksIn(pid, folder) && !isOurs(pid));
  if (!inUse) for (const lock of found) rmSync(lock, { force: true });
}
