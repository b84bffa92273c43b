// What each operating system tells of its processes. Linux answers from /proc; macOS, which has none, answers through
// BSD's `ps` and `lsof`. A process can exit between any two questions about it, so every answer may leave it out.
//
// Their clocks differ too: Node's timers stop while Linux sleeps, and run on while a Mac does. `awakeMs` in
// base/time.ts leaves sleep out on both.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { tryReadText } from "../base/files.ts";
import { quoted } from "./quoted.ts";

/** The variable that every child inherits, with a value that names the tree it belongs to. */
export const MARK_VARIABLE = "RALPH_PROCESS_MARK";

/** Names one process for good: a pid can be reused, but a pid with its start time cannot. */
export interface ProcessId {
  pid: number;
  started: number;
}

export interface ProcessInfo extends ProcessId {
  parent: number;
  group: number;
  /** The start of its program's name. */
  program: string;
}

export interface System {
  /** The system and its tools, as an agent is told of them. */
  description: string;
  /** Looks up a process. Undefined once it has exited, even if nobody has reaped it yet. */
  process(pid: number): ProcessInfo | undefined;
  /** Every running process, except perhaps the kernel's own threads. */
  processes(): ProcessInfo[];
  /** What start times count from, if that changes with each boot. */
  bootId(): string;
  /** The working folders of those of `pids` that the system tells of. */
  foldersOf(pids: number[]): Map<number, string>;
  /** Those of `pids` that carry a tree's mark. */
  marked(pids: number[], mark: string): number[];
  /** A script that makes the mark visible in all that a shell goes on to start. It may leave a file in `folder`. */
  markingScript(mark: string, folder: string): string;
  /** Whether some process has this file open. */
  isOpen(file: string): boolean;
}

const linux: System = {
  description: "Linux",

  process(pid) {
    const [, program = "", rest] = /\((.*)\) (.*)/s.exec(readProc(`${pid}/stat`) ?? "") ?? [];
    const fields = rest?.split(" ");
    if (!fields || fields[0] === "Z" || fields[0] === "X") return undefined;
    return { pid, parent: Number(fields[1]), group: Number(fields[2]), started: Number(fields[19]), program };
  },

  processes() {
    // The kernel's threads are often most of all processes. In a container, pid 2 is an ordinary one.
    const kernel = new Set(readProc("2/comm") === "kthreadd\n" ? readProc("2/task/2/children")?.split(" ") : []);
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && !kernel.has(name));
    return pids.flatMap((pid) => linux.process(Number(pid)) ?? []);
  },

  bootId: () => readProc("sys/kernel/random/boot_id")?.trim() ?? "",

  foldersOf(pids) {
    const links = pids.map((pid) => [pid, procLink(`${pid}/cwd`)] as const);
    return new Map(links.flatMap(([pid, folder]) => (folder ? [[pid, folder.replace(/ \(deleted\)$/, "")]] : [])));
  },

  marked: (pids, mark) => pids.filter((pid) => environmentOf(pid).includes(`${MARK_VARIABLE}=${mark}\0`)),

  markingScript: () => "",

  isOpen: (file) =>
    linux.processes().some(({ pid }) => {
      const descriptors = unlessItFails(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
      return descriptors.some((descriptor) => procLink(`${pid}/fd/${descriptor}`) === file);
    }),
};

/** The highest descriptor that every shell can name. */
const MARK_DESCRIPTOR = "9";

const bsd: System = {
  description:
    "macOS, with BSD's tools (write `sed -i ''`; there is no `timeout` or `grep -P`) and a /bin/bash of version 3",

  process: (pid) => processTable("-p", String(pid))[0],

  processes: () => processTable("-A"),

  bootId: () => "",

  foldersOf: (pids) => filesAt("cwd", pids),

  marked(pids, mark) {
    if (pids.length === 0) return [];
    const lines = linesFrom("ps", ["eww", "-p", pids.join(","), ...columns("pid command")]);
    const shown = lines.filter((line) => line.includes(` ${MARK_VARIABLE}=${mark}`)).map((line) => parseInt(line, 10));
    const others = pids.filter((pid) => !shown.includes(pid));
    const holding = [...filesAt(MARK_DESCRIPTOR, others)].filter(([, file]) => file.includes(`/mark-${mark}`));
    return [...shown, ...holding.map(([pid]) => pid)];
  },

  // macOS hides the environment of its own programs, such as sh and sleep, but not the files that they have open.
  markingScript(mark, folder) {
    const file = join(folder, `mark-${mark}`);
    writeFileSync(file, "");
    return `exec ${MARK_DESCRIPTOR}<${quoted(file)}\n`;
  },

  isOpen: (file) => linesFrom("lsof", ["-w", "-t", "--", file]).length > 0,
};

export const system: System = existsSync("/proc/self/stat") ? linux : bsd;

function readProc(path: string): string | undefined {
  return tryReadText(`/proc/${path}`);
}

function procLink(path: string): string | undefined {
  return unlessItFails(() => readlinkSync(`/proc/${path}`));
}

/** A process's variables on Linux. In the middle of an exec it seems to have none, so then it is looked at again. */
function environmentOf(pid: number): string {
  for (let looks = 0; looks < 10; looks++) {
    const environment = readProc(`${pid}/environ`);
    if (environment !== "") return environment ?? "";
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
  return "";
}

/** The processes that `ps` lists. Their start times are in milliseconds since 1970, but only as fine as a second. */
function processTable(...selection: string[]): ProcessInfo[] {
  return linesFrom("ps", ["-ww", ...selection, ...columns("pid ppid pgid state lstart ucomm")]).flatMap((line) => {
    const [pid, parent, group, state, ...rest] = line.trim().split(/\s+/);
    const [started, program] = [Date.parse(`${rest.slice(0, 5).join(" ")} UTC`), rest.slice(5).join(" ")];
    if (!state || state.startsWith("Z")) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started, program };
  });
}

/** The flags that make `ps` print these columns with no heading. */
function columns(names: string): string[] {
  return names.split(" ").flatMap((name) => ["-o", `${name}=`]);
}

/** The file that each of `pids` has open under one descriptor, by `lsof`. */
function filesAt(descriptor: string, pids: number[]): Map<number, string> {
  const files = new Map<number, string>();
  if (pids.length === 0) return files;
  let pid = 0;
  for (const line of linesFrom("lsof", ["-w", "-n", "-P", "-Fpn", "-a", "-d", descriptor, "-p", pids.join(",")])) {
    if (line.startsWith("p")) pid = Number(line.slice(1));
    if (line.startsWith("n")) files.set(pid, unescaped(line.slice(1)));
  }
  return files;
}

/** A name that `lsof` printed, which doubles a backslash and writes each byte beyond ASCII as `\xNN`. */
function unescaped(name: string): string {
  return name.replace(/\\\\|(?:\\x[0-9a-f]{2})+/g, (found) =>
    found === "\\\\" ? "\\" : Buffer.from(found.replaceAll("\\x", ""), "hex").toString(),
  );
}

/**
 * The output of one of the system's own programs, in the same language and time zone for every user. The exit code says
 * nothing: it is 1 as soon as one of the processes asked about is gone.
 */
function linesFrom(program: "ps" | "lsof", args: string[]): string[] {
  const env = { PATH: "/bin:/usr/bin:/usr/sbin", LC_ALL: "C", TZ: "UTC0" };
  // In a group of its own, where a Ctrl-C at the terminal cannot cut its answer short.
  const options = { env, cwd: "/", detached: true, encoding: "utf8", maxBuffer: Infinity } as const;
  return (spawnSync(program, args, options).stdout ?? "").split("\n").filter(Boolean);
}
