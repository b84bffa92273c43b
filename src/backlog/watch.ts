import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { watch } from "chokidar";
import { archivePathOf } from "./file.ts";

/** chokidar drops a change that comes within 50 ms of the last, so each burst ends with one more look after that. */
const SETTLE_MS = 80;

/** Calls `onChange` after the backlog or its archive may have changed. The last call comes after the last change. */
export function watchBacklog(path: string, onChange: () => void): { ready: Promise<void>; close(): Promise<void> } {
  const files = [path, archivePathOf(path)].flatMap((file) => [file, realPathOf(file)]);
  // Folders are watched, because a watch on a file is lost when an editor renames another over it.
  const folders = [...new Set(files.map(dirname))];
  const watched = new Set([...files, ...folders]);
  const watcher = watch(folders, { depth: 0, ignoreInitial: true, ignored: (each) => !watched.has(each) });

  let settling: NodeJS.Timeout | undefined;
  watcher.on("all", () => {
    clearTimeout(settling);
    settling = setTimeout(onChange, SETTLE_MS);
    onChange();
  });
  // The reader reports what is wrong with the file.
  watcher.on("error", () => onChange());

  return {
    ready: new Promise((resolve) => watcher.once("ready", () => resolve())),
    close() {
      clearTimeout(settling);
      return watcher.close();
    },
  };
}

function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
