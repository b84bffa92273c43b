// Questions about processes, the same on every system.

import { type ProcessId, type ProcessInfo, system } from "./system.ts";

export const { process: processInfo, processes: allProcesses } = system;

let boot: string | undefined;

/**
 * The id of this boot, or "" where none is needed. Start times count from boot on Linux, so a process noted before a
 * reboot must not be looked for after it.
 */
export function bootId(): string {
  boot ??= system.bootId();
  return boot;
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return processInfo(pid)?.started === started;
}

/** Those of `pids` that work in `folder` or below it, or with `orRoot` in / itself. */
export function workingIn(pids: number[], folder: string, { orRoot = false } = {}): number[] {
  const isThere = (cwd: string) => `${cwd}/`.startsWith(`${folder}/`) || (orRoot && cwd === "/");
  return [...system.foldersOf(pids)].filter(([, cwd]) => isThere(cwd)).map(([pid]) => pid);
}

/** `ancestors`, and all of `processes` that descend from one of them. */
export function withDescendants(ancestors: ProcessInfo[], processes: ProcessInfo[]): ProcessInfo[] {
  const family = new Set(ancestors);
  for (const { pid } of family) for (const other of processes) if (other.parent === pid) family.add(other);
  return [...family];
}

/** Those of `processes` that are neither this one nor descended from it. */
export function strangersAmong(processes: ProcessInfo[]): ProcessInfo[] {
  const closest = processes.filter(({ pid, parent }) => pid === process.pid || parent === process.pid);
  const ours = withDescendants(closest, processes);
  return processes.filter((each) => !ours.includes(each));
}
