// The JSON files that the loop goes on from. Each carries the version of its format.

import { existsSync, readFileSync } from "node:fs";
import { EXIT, UserError } from "./errors.ts";
import { writeAtomically } from "./files.ts";
import { parseJson } from "./text.ts";

const VERSION = 1;

/** A file is in a format that only a later release understands. */
export class LaterFormatError extends UserError {}

/** Returns the text of a file that holds `value`. */
export function storedJson(value: object): string {
  return `${JSON.stringify({ v: VERSION, ...value }, null, 2)}\n`;
}

/** Parses such a file's text, which gives undefined if it is not JSON. Throws if its format is a later one. */
export function parseStored(file: string, text: string): unknown {
  const json = parseJson(text.trim());
  const { v } = Object(json);
  if (typeof v !== "number" || v <= VERSION) return json;
  throw new LaterFormatError(
    `${file} was written by a later release of ralph-tui (format ${v}; this one reads ${VERSION}). It is left as it is. Upgrade ralph-tui.`,
    EXIT.failed,
  );
}

/** Reads such a file without checking its shape. Undefined if it is absent or not JSON. */
export function readStored<T>(file: string): T | undefined {
  return existsSync(file) ? (parseStored(file, readFileSync(file, "utf8")) as T | undefined) : undefined;
}

/** Replaces such a file, in a folder that exists. Unless `flush` is false, it is on the disk when this returns. */
export function writeStored(file: string, value: object, { flush = true } = {}): void {
  writeAtomically(file, storedJson(value), { flush });
}
