// Takes a sandbox's home and caches back to an earlier moment, for a checkout that one story uses after another.

import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { removeAll } from "../../base/files.ts";

/** Every path in a folder, with a text that changes whenever the file does. */
export type Snapshot = Map<string, string>;

/** What package managers rewrite or prune at each use, and can do without. */
const BOOKKEEPING = /\/(_logs|_update-notifier-last-checked|\.global-cache|\.package-cache[\w-]*|trim\.txt)$/;

export function snapshotOf(folder: string): Snapshot {
  const snapshot: Snapshot = new Map();
  walk(folder, (path, version) => {
    if (!BOOKKEEPING.test(path)) snapshot.set(path, version);
    return snapshot.has(path);
  });
  return snapshot;
}

/** Removes what the folder has gained since the snapshot, and says whether the rest is as it was. */
export function rewind(folder: string, snapshot: Snapshot): boolean {
  let unchanged = 0;
  walk(folder, (path, version) => {
    const isKept = snapshot.get(path) === version;
    if (isKept) unchanged++;
    else removeAll(path);
    return isKept;
  });
  return unchanged === snapshot.size;
}

/** Visits what lies in a folder, without following links. It enters a folder only if `visit` returns true. */
function walk(folder: string, visit: (path: string, version: string) => boolean): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    // No program can set the time of the last change back.
    const version = stats.isDirectory() ? `folder ${stats.mode}` : `${stats.ino} ${stats.ctimeMs}`;
    if (visit(path, version) && stats.isDirectory()) walk(path, visit);
  }
}
