// Packs the files that belong with a story but not in its commits, and unpacks them on another machine.

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isInside } from "../base/files.ts";
import type { Files } from "./protocol.ts";

/** The most that is packed of one folder. Hosts refuse files of 100 MB. */
const MOST_BYTES = 20_000_000;

/** Lists the plain files in a folder, by their paths within it. Links are left out. */
export function filesIn(folder: string, { recursive }: { recursive: boolean }): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

/** Reads `paths` of a folder, the smallest first. `onLeftOut` gets those for which there was no room. */
export function pack(folder: string, paths: string[], onLeftOut: (paths: string[]) => void): Files {
  const sized = paths.map((path) => ({ path, size: statSync(join(folder, path)).size }));
  const [files, leftOut]: [Files, string[]] = [{}, []];
  let bytes = 0;
  for (const { path, size } of sized.sort((a, b) => a.size - b.size)) {
    bytes += size;
    if (bytes > MOST_BYTES) leftOut.push(path);
    else files[path] = readFileSync(join(folder, path), "base64");
  }
  if (leftOut.length > 0) onLeftOut(leftOut);
  return files;
}

/** Writes those of `files` that lie within the folder and differ from what it holds. */
export function unpack(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    if (!isInside(folder, file) || (existsSync(file) && readFileSync(file, "base64") === content)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, "base64");
  }
}
