import { join } from "node:path";
import { writeAtomically } from "../disk/atomic.ts";
import { ensureFolder, type RecordPaths } from "./paths.ts";
import { readText } from "./read.ts";

/** Beside the pages of a run or a task: the data that they are made from. */
export const FACTS = ".facts.json";

/** Writes those of `pages`, by file name, that differ from what `folder` holds. */
export function writePages(paths: RecordPaths, folder: string, pages: Record<string, string>): void {
  ensureFolder(paths, folder);
  for (const [name, content] of Object.entries(pages)) {
    const file = join(folder, name);
    if (readText(file) !== content) writeAtomically(file, content);
  }
}
