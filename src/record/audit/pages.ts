import { unlinkSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { ensureFolder, type RecordPaths } from "../paths.ts";

/** The file, beside the pages of a run or a task, with the data that they are made from. */
export const FACTS = ".facts.json";

/** Writes those of `pages`, by file name, that differ from what `folder` holds. */
export function writePages(paths: RecordPaths, folder: string, pages: Record<string, string>): void {
  ensureFolder(paths, folder);
  for (const [name, content] of Object.entries(pages)) writeAtomically(join(folder, name), content);
}

/** Removes a file, if it is there. `rmSync` would load a module first, which a hook has no time for. */
export function remove(file: string): void {
  try {
    unlinkSync(file);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}
