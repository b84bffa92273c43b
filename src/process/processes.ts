// What the operating system says about processes: /proc on Linux, `ps` elsewhere. A process can exit between any
// two questions about it, so every read may fail.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { unlessItFails } from "../base/errors.ts";

/** Names one process for good: a pid can be reused, but a pid with its start time cannot. */
export interface ProcessId {
  pid: number;
  started: number;
}

export interface ProcessInfo extends ProcessId {
  parent: number;
  group: number;
}

const hasProc = existsSync("/proc/self/stat");
let boot: string | undefined;

/** Looks up a process. Undefined once it has exited, even if nobody has reaped it yet. */
export function processInfo(pid: number): ProcessInfo | undefined {
  if (!hasProc) return ps("-p", String(pid))[0];
  const stat = unlessItFails(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  // The fields follow the program's name, which may itself hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!fields || fields[0] === "Z" || fields[0] === "X") return undefined;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), started: Number(fields[19]) };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return processInfo(pid)?.started === started;
}

/** Every running process, except perhaps the kernel's own threads. */
export function allProcesses(): ProcessInfo[] {
  if (!hasProc) return ps("-A");
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const kernel = kernelThreads();
  return pids.flatMap((pid) => (!kernel.has(pid) && processInfo(Number(pid))) || []);
}

/**
 * The pids of the kernel's threads, which are often most of all processes and which one file lists. In a container, pid
 * 2 is an ordinary process.
 */
function kernelThreads(): Set<string> {
  if (programOf(2) !== "kthreadd") return new Set();
  return new Set(unlessItFails(() => readFileSync("/proc/2/task/2/children", "utf8"))?.split(" "));
}

/** The process's working folder. Undefined where the system does not tell. */
export function folderOf(pid: number): string | undefined {
  return unlessItFails(() => readlinkSync(`/proc/${pid}/cwd`))?.replace(/ \(deleted\)$/, "");
}

/** Whether the process works in `folder` or below it. False where the system does not tell. */
export function worksIn(pid: number, folder: string): boolean {
  const cwd = folderOf(pid);
  return cwd !== undefined && `${cwd}/`.startsWith(`${folder}/`);
}

/** Whether the process was started with this `NAME=value`. False where the system does not tell. */
export function hasVariable(pid: number, variable: string): boolean {
  // In the middle of an exec a process seems to have no environment at all, so an empty one is looked at again.
  for (let looks = 0; looks < 10; looks++) {
    const environment = unlessItFails(() => readFileSync(`/proc/${pid}/environ`));
    if (environment?.length !== 0) return environment?.includes(`${variable}\0`) ?? false;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
  return false;
}

function ps(...selection: string[]): ProcessInfo[] {
  const options = { encoding: "utf8", env: { PATH: "/bin:/usr/bin", LC_ALL: "C" } } as const;
  const table = unlessItFails(() =>
    execFileSync("ps", [...selection, "-o", "pid=,ppid=,pgid=,state=,lstart="], options),
  );
  return (table ?? "").split("\n").flatMap((line) => {
    const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started: Date.parse(start.join(" ")) };
  });
}

/**
 * The id of this boot, or "" where the system has none. Start times count from boot on Linux, so a process noted before
 * a reboot must not be looked for after it.
 */
export function bootId(): string {
  boot ??= unlessItFails(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()) ?? "";
  return boot;
}

/** The name of the program that a process runs. Undefined where the system does not tell. */
export function programOf(pid: number): string | undefined {
  return unlessItFails(() => readFileSync(`/proc/${pid}/comm`, "utf8").trim());
}
