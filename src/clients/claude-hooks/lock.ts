// Claude Code runs the hooks of parallel tool calls at once, and they all write the same files.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { remove } from "../../record/audit/pages.ts";
import { ensureFolder, type RecordPaths } from "../../record/paths.ts";

/** A lock this old was left by a hook that was killed. */
const STALE_MS = 5000;
const POLL_MS = 5;

export async function inTurn<T>(paths: RecordPaths, task: () => Promise<T>): Promise<T> {
  const lock = join(ensureFolder(paths, paths.hooks), "lock");
  while (!take(lock)) {
    const taken = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (taken !== undefined && Math.abs(Date.now() - taken) > STALE_MS) remove(lock);
    else await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  try {
    return await task();
  } finally {
    remove(lock);
  }
}

function take(lock: string): boolean {
  try {
    writeFileSync(lock, "", { flag: "wx" });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}
