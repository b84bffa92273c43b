// Tells the loop and the screen when the backlog has changed.

import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { unlessItFails } from "../base/errors.ts";
import { archivePathOf } from "../project/project.ts";

/**
 * How long to wait after a file event. A save is several events: the wait makes them one call, and mostly spares the
 * reader a half-written file.
 */
const SETTLE_MS = 20;

/** Calls `onChange` after the backlog or its archive may have changed. The last call comes after the last change. */
export function watchBacklog(path: string, onChange: () => void): { ready: Promise<void>; close(): Promise<void> } {
  let settling: NodeJS.Timeout | undefined;
  let isClosed = false;
  let current = targetsOf(path);
  let watcher = watchFolders(current, noticed);

  function noticed(): void {
    settling ??= setTimeout(settled, SETTLE_MS);
  }

  async function settled(): Promise<void> {
    const targets = targetsOf(path);
    const hasMoved = targets.identity !== current.identity;
    // A watch dies with its folder, as when git checks out a branch that lacks it.
    if (hasMoved) await watcher.close();
    if (isClosed) return;
    settling = undefined;
    if (hasMoved) {
      current = targets;
      watcher = watchFolders(current, noticed).once("ready", noticed);
    }
    onChange();
  }

  return {
    ready: new Promise((resolve) => watcher.once("ready", () => resolve())),
    close() {
      isClosed = true;
      clearTimeout(settling);
      return watcher.close();
    },
  };
}

/**
 * Calls `notice` at any event for one of `names`. Their folders are watched, because a watch on a file is lost when an
 * editor renames another over it.
 */
function watchFolders({ folders, names }: Targets, notice: () => void): FSWatcher {
  return (
    watch(folders, { depth: 0, ignoreInitial: true, ignored: (each) => !folders.includes(each) })
      // chokidar's own events drop a change that comes within 50 ms of another; its raw ones drop none.
      .on("raw", (_event, name) => (!name || names.has(basename(name))) && notice())
      .on("error", notice)
  );
}

interface Targets {
  folders: string[];
  /** The names whose events matter. */
  names: Set<string>;
  /** A fingerprint, which differs once a folder has been replaced or a link leads elsewhere. */
  identity: string;
}

function targetsOf(path: string): Targets {
  const files = [path, archivePathOf(path)].flatMap((file) => [file, unlessItFails(() => realpathSync(file)) ?? file]);
  const awaited = files.map(firstInExistingFolder);
  const folders = [...new Set(awaited.map(dirname))];
  const births = folders
    .map((folder) => unlessItFails(() => statSync(folder)))
    .map((stats) => [stats?.ino, stats?.birthtimeMs]);
  const names = new Set([...awaited, ...folders].map((each) => basename(each)));
  return { folders, names, identity: JSON.stringify([awaited, births]) };
}

/** The path itself, or the highest of its folders that is missing. */
function firstInExistingFolder(path: string): string {
  return existsSync(dirname(path)) ? path : firstInExistingFolder(dirname(path));
}
