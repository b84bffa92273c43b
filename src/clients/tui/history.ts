// The prompt line's history, which outlasts the screen.
import { renameSync, writeFileSync } from "node:fs";
import type { Redact } from "../../base/secrets.ts";
import { ensureFolder, type RecordPaths } from "../../record/paths.ts";
import { readJson } from "../../record/read.ts";

const MOST_LINES = 200;
/** A longer line, which is a paste, is not saved. Cut short, it could be sent again unnoticed. */
const LONGEST_SAVED = 4000;

/** The history with `line` as its newest entry. It stays oldest first, with each line once. */
export function withLine(history: string[], line: string): string[] {
  return [...history.filter((each) => each !== line), line].slice(-MOST_LINES);
}

/** The saved lines, oldest first. A missing or damaged file counts as empty. */
export function readHistory(paths: RecordPaths): string[] {
  const lines = readJson(paths.promptHistory);
  return Array.isArray(lines) ? lines.filter((line) => typeof line === "string").slice(-MOST_LINES) : [];
}

/** Adds a line, redacted, to the history file. The file is read again first, since other screens write to it too. */
export function saveLine(paths: RecordPaths, line: string, redact: Redact): void {
  if (line.length > LONGEST_SAVED) return;
  const draft = `${paths.promptHistory}.${process.pid}`;
  try {
    ensureFolder(paths, paths.durable);
    writeFileSync(draft, JSON.stringify(withLine(readHistory(paths), redact(line)), null, 1), { mode: 0o600 });
    renameSync(draft, paths.promptHistory);
  } catch {
    // A full disk must not keep the line from being carried out: it may be /abort.
  }
}
