// Lets one writer at a time replace a file.
//
// A writer makes a claim, a folder with a name of its own beside the file, and goes on if it then sees no other. The
// new content is written inside the claim and renamed over the file. So taking a claim from a writer that only seemed
// dead loses nothing: its rename fails and it starts again. A lock with one shared name cannot promise that.

import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf, EXIT, messageOf, UserError } from "./errors.ts";
import { syncFolder } from "./files.ts";
import { awakeMs } from "./time.ts";
import { shownPath } from "./yaml/source.ts";

const STALE_MS = 3000;
/** A writer parses while it holds its claim, so a large file earns it more time. */
const STALE_MS_PER_BYTE = 0.004;
const PATIENCE = 10;

export interface Replacement<T> {
  result: T;
  /** The content that the result was made from, and what is to replace it. */
  from: Buffer;
  to: Buffer;
}

interface Manner {
  /** What is on the disk when the write returns, and so survives a power cut. */
  flush: "nothing" | "content" | "content and name";
  /** Whether git looks into the file's folder, where it must not see the claim of a writer that was killed. */
  isSeenByGit: boolean;
  /** Wraps each use of the file system. */
  guard<T>(act: () => T): T;
}

/** Runs `prepare` under the lock and writes what it returns. It runs again if an editor saved the file meanwhile. */
export async function replaceFile<T>(path: string, prepare: () => Replacement<T>): Promise<T> {
  const tries = attempts(path, prepare, {
    flush: "content and name",
    isSeenByGit: true,
    guard: (act) => explained(path, act),
  });
  for (let step = tries.next(); ; step = tries.next()) {
    if (step.done) return step.value;
    await delay(step.value);
  }
}

/** The same for one of our own small files, blocking while another process writes it. An absent file is an empty one. */
export function replaceFileSync<T>(path: string, { flush }: { flush: boolean }, prepare: () => Replacement<T>): T {
  const tries = attempts(path, prepare, {
    flush: flush ? "content" : "nothing",
    isSeenByGit: false,
    guard: (act) => act(),
  });
  for (let step = tries.next(); ; step = tries.next()) {
    if (step.done) return step.value;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, step.value);
  }
}

/** Tries until the file is replaced, and yields how many milliseconds to wait between tries. */
function* attempts<T>(path: string, prepare: () => Replacement<T>, manner: Manner): Generator<number, T> {
  const { guard } = manner;
  const started = awakeMs();
  for (;;) {
    const stats = guard(() => fs.statSync(path, { throwIfNoEntry: false }));
    const file = stats ? guard(() => fs.realpathSync.native(path)) : path;
    const staleMs = STALE_MS + (stats?.size ?? 0) * STALE_MS_PER_BYTE;
    const claim = join(dirname(file), `.${basename(file)}.lock-${process.pid}-${randomBytes(6).toString("hex")}`);
    try {
      if (guard(() => stake(claim, staleMs))) {
        const { result, from, to } = prepare();
        if (to.equals(from) || guard(() => commit(claim, file, { from, to }, manner))) return result;
      }
    } finally {
      withdraw(claim);
    }
    if (awakeMs() - started > staleMs * PATIENCE)
      throw new UserError(`${shownPath(path)} is being written by others without pause. Try again.`, EXIT.failed);
    yield 2 + Math.random() * 25;
  }
}

/** Makes the claim, and says whether it is the only one. Those of dead or stuck writers are taken away. */
function stake(claim: string, staleMs: number): boolean {
  fs.mkdirSync(claim);
  const folder = dirname(claim);
  const prefix = basename(claim).replace(/\d+-\w+$/, "");
  return fs
    .readdirSync(folder)
    .filter((name) => name.startsWith(prefix) && name !== basename(claim))
    .every((name) => {
      const rival = join(folder, name);
      const age = Math.abs(Date.now() - (fs.statSync(rival, { throwIfNoEntry: false })?.mtimeMs ?? 0));
      return (age > staleMs || !isAlive(Number.parseInt(name.slice(prefix.length), 10))) && withdraw(rival);
    });
}

/** Renames the new content over the file. False if the claim was taken away, or the file no longer holds `from`. */
function commit(
  claim: string,
  file: string,
  { from, to }: Omit<Replacement<unknown>, "result">,
  { flush, isSeenByGit }: Manner,
): boolean {
  const next = join(claim, "next");
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats) fs.accessSync(file, fs.constants.W_OK);
    if (isSeenByGit) fs.writeFileSync(join(claim, ".gitignore"), "*\n");
    fs.writeFileSync(next, to, { mode: stats?.mode, flush: flush !== "nothing" });
    if (stats) copyOwnership(stats, next);
    if (!(fs.existsSync(file) ? fs.readFileSync(file).equals(from) : from.length === 0)) return false;
    fs.renameSync(next, file);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return false;
    throw error;
  }
  if (flush === "content and name") syncFolder(dirname(file));
  return true;
}

function copyOwnership({ mode, uid, gid }: fs.Stats, file: string): void {
  fs.chmodSync(file, mode);
  if (process.getuid?.() === 0 && fs.statSync(file).uid !== uid) fs.chownSync(file, uid, gid);
}

function withdraw(claim: string): boolean {
  try {
    fs.rmSync(join(claim, "next"), { force: true });
    fs.rmSync(claim, { recursive: true, force: true });
    return true;
  } catch {
    return false;
  }
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function explained<T>(path: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    const remedy = /ENOSPC|EDQUOT|EFBIG/.test(codeOf(error) ?? "")
      ? "Free some disk space"
      : "Check that it and its folder are writable";
    throw new UserError(`${shownPath(path)} could not be written (${messageOf(error)}). ${remedy}.`, EXIT.failed);
  }
}
