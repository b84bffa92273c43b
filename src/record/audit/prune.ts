// Keeps transcripts within their size limit. Sizes are logged as runs end, so that no old run folder is looked at.

import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { sum } from "../../base/collections.ts";
import { namesIn, tryReadText, writeAtomically } from "../../base/files.ts";
import { appendLine } from "../append.ts";
import { ensureFolder, type RecordPaths } from "../paths.ts";

/** Counts the transcript of `run` as the newest, then removes the oldest that are over `limit` bytes and not in use. */
export function pruneTranscripts(paths: RecordPaths, run: string, limit: number): void {
  const inUse = [paths.openRuns, paths.openTurns].flatMap((folder) => namesIn(folder));
  const measured = [...(existsSync(paths.transcriptSizes) ? [] : everyRun(paths)), ...inUse, run];
  const lines = measured.map(
    (each) => `${statSync(paths.transcript(each), { throwIfNoEntry: false })?.size ?? 0} ${each}`,
  );
  appendLine(paths, paths.transcriptSizes, lines.join("\n"));

  const sizes = readSizes(paths);
  let total = sum([...sizes.values()]);
  if (total <= limit) return;
  for (const [oldest, bytes] of sizes) {
    if (total <= limit || inUse.includes(oldest)) continue;
    rmSync(paths.transcript(oldest), { force: true });
    sizes.delete(oldest);
    total -= bytes;
  }
  writeAtomically(paths.transcriptSizes, [...sizes].map(([each, bytes]) => `${bytes} ${each}\n`).join(""));
}

/** Each transcript's size by its run, oldest first. A run that is logged again has grown, and counts as newer. */
function readSizes(paths: RecordPaths): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const [, bytes, run = ""] of tryReadText(paths.transcriptSizes)?.matchAll(/^(\d+) ([^./\n][^/\n]*)$/gm) ?? []) {
    sizes.delete(run);
    if (Number(bytes) > 0) sizes.set(run, Number(bytes));
  }
  return sizes;
}

function everyRun(paths: RecordPaths): string[] {
  const entries = readdirSync(ensureFolder(paths, paths.runs), { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort();
}
