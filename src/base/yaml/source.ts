// A text file as a person saved it. Readers see Unicode with "\n"; edits go back in the file's own form.
import { readFileSync, statSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { codeOf, messageOf, UserError } from "../errors.ts";

export const MAX_BYTES = 20 * 1024 * 1024;
const BOM = "\ufeff";
const LINE_END = /\r\n?|\n/g;

type Encoding = "utf-8" | "utf-16le" | "utf-16be";

export interface Source {
  /** The path as messages show it. */
  name: string;
  /** The content without a byte order mark, and with "\n" for every line end. */
  text: string;
  /** The content as it is in the file. */
  raw: string;
  encoding: Encoding;
}

/** Replaces `text.slice(start, end)` of a source. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Reads a file of limited size. Undefined if there is no such file; any other failure is a `UserError`. */
export function readBytes(path: string): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new UserError(`${shownPath(path)} is not a file. Give the path of a text file.`);
    if (stats.size > MAX_BYTES) throw tooLarge(path);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw new UserError(`${shownPath(path)} cannot be read (${messageOf(error)}). Check the file and its permissions.`);
  }
}

/** Decodes the bytes of the file at `path` as UTF-8 or UTF-16, and throws if they are not text. */
export function decode(path: string, bytes: Buffer): Source {
  if (bytes.length > MAX_BYTES) throw tooLarge(path);
  const name = shownPath(path);
  const encoding = encodingOf(bytes);
  const raw = textOf(bytes, encoding);
  const source = { name, raw, encoding, text: normalised(raw) };

  const isWhole = bytesOf(raw, encoding).equals(bytes);
  const stray = isWhole ? source.text.indexOf("\0") : Math.max(0, source.text.indexOf("\ufffd"));
  if (stray >= 0) throw new UserError(`${positionIn(source, stray)} This is not UTF-8 text. Save the file as UTF-8.`);
  return source;
}

/**
 * Reads a text file without checking its bytes, since in prose a stray one does no harm. Undefined if there is no such
 * file.
 */
export function readProse(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && normalised(textOf(bytes, encodingOf(bytes)));
}

function normalised(raw: string): string {
  const text = raw.startsWith(BOM) ? raw.slice(1) : raw;
  return text.includes("\r") ? text.replace(LINE_END, "\n") : text;
}

/** The file's bytes after edits that do not overlap. New lines end as most of the file's do. */
export function edited({ raw, encoding }: Source, edits: Edit[]): Buffer {
  const lineEnd = commonLineEnd(raw);
  const textStart = raw.startsWith(BOM) ? 1 : 0;
  const hasPairs = raw.includes("\r\n");
  let rawAt = textStart;
  let textAt = 0;
  const advanceTo = (offset: number) => {
    if (!hasPairs) return textStart + offset;
    for (; textAt < offset; textAt++) rawAt += raw.startsWith("\r\n", rawAt) ? 2 : 1;
    return rawAt;
  };

  let result = "";
  let kept = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += raw.slice(kept, advanceTo(start)) + text.replaceAll("\n", lineEnd);
    kept = advanceTo(end);
  }
  return bytesOf(result + raw.slice(kept), encoding);
}

/** `file:line:column`, as editors and terminals link it. */
export function positionIn({ name, text }: Source, offset: number): string {
  const lines = text.slice(0, offset).split("\n");
  return `${name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** A path as messages show it: relative, if it lies under the working directory. */
export function shownPath(path: string): string {
  const short = relative(".", path);
  return short === "" || short.startsWith("..") || isAbsolute(short) ? path : short;
}

function encodingOf([first, second]: Buffer): Encoding {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

function textOf(bytes: Buffer, encoding: Encoding): string {
  return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
}

function bytesOf(text: string, encoding: Encoding): Buffer {
  const bytes = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

function commonLineEnd(raw: string): string {
  if (!raw.includes("\r")) return "\n";
  const ends: string[] = raw.match(LINE_END) ?? [];
  return ["\r\n", "\r"].find((end) => ends.filter((each) => each === end).length * 2 > ends.length) ?? "\n";
}

function tooLarge(path: string): UserError {
  return new UserError(`${shownPath(path)} is over the limit of 20 MB. Move what is finished to another file.`);
}
