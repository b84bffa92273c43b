import { closeSync, fstatSync, fsyncSync, openSync, readSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../base/errors.ts";
import { ensureFolder, type RecordPaths } from "./paths.ts";

const NEWLINE = 0x0a;

/** Adds one line to a log. The file is opened each time, so it is made anew if someone deletes it. */
export function appendLine(paths: RecordPaths, file: string, line: string, { fsync = false } = {}): void {
  const descriptor = open(paths, file);
  try {
    writeFileSync(descriptor, `${endsMidLine(descriptor) ? "\n" : ""}${line}\n`);
    if (fsync) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Adds to the last line, as streamed text does. */
export function appendText(paths: RecordPaths, file: string, text: string): void {
  const descriptor = open(paths, file);
  try {
    writeFileSync(descriptor, text);
  } finally {
    closeSync(descriptor);
  }
}

function open(paths: RecordPaths, file: string): number {
  try {
    return openSync(file, "a+");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    ensureFolder(paths, dirname(file));
    return openSync(file, "a+");
  }
}

/**
 * Whether the file ends without a line break, as when a crash or a full disk tore a line. The next line must not be
 * glued to it.
 */
function endsMidLine(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== NEWLINE;
}
