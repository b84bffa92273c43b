// Finds the files that a story adds by accident: dumps, build output, and what editors and patches leave behind.
import { posix } from "node:path";
import type { Change } from "./change.ts";

const MB = 1_000_000;
/** GitHub warns of a larger file, and once one has landed every clone carries it for good. */
const LARGEST_FILE = 50 * MB;
const LARGE_TEXT = 1 * MB;
const LEFTOVER = /^(nohup\.out|.+\.(orig|rej|bak|tmp|log|pid)|.+~)$/;

/** Refuses a file that the story makes huge, and warns of a new one that a reader of the diff cannot read or would pass over. */
export async function litterIn(change: Change): Promise<{ refusals: string[]; warnings: string[] }> {
  const refusals: string[] = [];
  const warnings: string[] = [];
  for (const path of change.files) {
    const size = await change.size(path, "after");
    if (!size) continue;
    const kind = await oddKindOf(change, path, size);
    if (!kind) continue;
    const before = await change.size(path, "before");
    if (size > LARGEST_FILE && (before ?? 0) <= LARGEST_FILE) {
      refusals.push(
        `${path} has ${sizeInWords(size)}, and no file of more than ${sizeInWords(LARGEST_FILE)} may land. Delete it, or have git ignore it. If the story needs it, report it blocked, so that a person can commit it or set up Git LFS.`,
      );
    } else if (before === undefined) {
      warnings.push(`${path}: a new ${kind} of ${sizeInWords(size)}. Is it meant to be committed?`);
    }
  }
  return { refusals, warnings };
}

async function oddKindOf(change: Change, path: string, size: number): Promise<string | undefined> {
  if (size > LARGE_TEXT) return "large file";
  if ((await change.read(path, "after")) === undefined) return "binary file";
  return LEFTOVER.test(posix.basename(path)) ? "log, backup or temporary file" : undefined;
}

function sizeInWords(bytes: number): string {
  return bytes >= MB ? `${Math.ceil(bytes / MB)} MB` : `${Math.ceil(bytes / 1000)} kB`;
}
