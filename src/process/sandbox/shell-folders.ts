// The folders that last as long as one shell does. Each is named for its process, so that a killed one's can be told.

import { mkdirSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { unlessItFails } from "../../base/errors.ts";
import { namesIn, removeAll } from "../../base/files.ts";
import { processInfo } from "../processes.ts";

/** No story can have a name that starts with a dot. */
const PREFIX = ".shell-";

export function makeShellFolder(parent: string): string {
  mkdirSync(parent, { recursive: true });
  return mkdtempSync(join(parent, `${PREFIX}${process.pid}-`));
}

/** Removes a shell's folder in the background. On a busy disk that takes longer than most commands do. */
export function discard(folder: string): void {
  rm(folder, { recursive: true, force: true }).catch(() => unlessItFails(() => removeAll(folder)));
}

/** Removes the folders whose process is gone. */
export function discardAbandoned(parent: string): void {
  for (const name of namesIn(parent).filter((each) => each.startsWith(PREFIX))) {
    if (!processInfo(Number.parseInt(name.slice(PREFIX.length), 10))) discard(join(parent, name));
  }
}
