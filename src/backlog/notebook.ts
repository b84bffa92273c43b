// The Markdown files beside the backlog share one form: a `### title`, then `* key: value` lines, then prose.
import { isUtf8 } from "node:buffer";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../base/errors.ts";
import { replaceFile } from "../base/locked-file.ts";
import { inLineEndsOf, oneLine, plain } from "../base/text.ts";
import { readProse } from "../base/yaml/source.ts";

export interface Note {
  title: string;
  fields: Record<string, string>;
  body: string;
}

/** A note as found in a file. `start` and `end` are offsets in the file's text. */
export interface FoundNote extends Note {
  start: number;
  end: number;
}

const NOTE = /(?<=^\ufeff?)### +(.+?)\r?\n([\s\S]*?)(?=^#{1,3} |(?![\s\S]))/gm;
const FIELD = /^[*-] +([a-z_]+):(.*)\r?$/;

/** The file's text, or "" if there is no such file. */
export function readNotebook(file: string): string {
  return readProse(file) ?? "";
}

export function notesIn(text: string): FoundNote[] {
  return [...text.matchAll(NOTE)].map((match) => {
    const [whole, title = "", rest = ""] = match;
    const lines = rest.replace(/^\s*\n/, "").split("\n");
    const prose = lines.findIndex((line) => !FIELD.test(line));
    const fieldLines = prose < 0 ? lines : lines.slice(0, prose);
    const fields = Object.fromEntries(fieldLines.map(fieldIn));
    const body = lines
      .slice(fieldLines.length)
      .join("\n")
      .replace(/^\\(?=[#*`~<=-])/gm, "");
    return {
      title: title.trim(),
      fields,
      body: plain(body).trim(),
      start: match.index,
      end: match.index + whole.length,
    };
  });
}

function fieldIn(line: string): [key: string, value: string] {
  const [, key = "", value = ""] = FIELD.exec(line) ?? [];
  return [key, value.trim()];
}

/**
 * A note as Markdown. Its body is an agent's or a person's prose, escaped so that it cannot start a heading, a field or
 * a block of its own.
 */
export function noteText({ title, fields, body }: Note): string {
  const lines = Object.entries(fields).map(([key, value]) => `* ${key}: ${oneLine(value)}`.trimEnd());
  const prose = plain(body)
    .trim()
    .replace(/^ *(?=#|```|~~~|<!--|={2}|-{2}|[*-] +[a-z_]+:)/gm, "\\");
  return `${[`### ${oneLine(title)}`, ...lines, prose].filter(Boolean).join("\n")}\n`;
}

/** Replaces `text[start, end)`, in the line ends that the text already uses. */
export function spliced(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + inLineEndsOf(text, insert) + text.slice(end);
}

/** `text` with the note added at its end. */
export function withNote(text: string, note: Note): string {
  const gap = text.endsWith("\n") ? "\n" : "\n\n";
  return spliced(text, text.length, text.length, gap + noteText(note));
}

/** Rewrites a file through `edit`, under the same lock as the backlog's. A missing file is made, with `heading`. */
export function editNotebook<T>(
  file: string,
  heading: string,
  edit: (text: string) => { text: string; result: T },
): Promise<T> {
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "", { flag: "a" });
  }
  return replaceFile(file, () => {
    const from = editableBytes(file);
    const { text, result } = edit(from.toString() || `${heading}\n`);
    return { result, from, to: Buffer.from(text) };
  });
}

/** Reads a file that is about to be edited. Throws if an edit would garble it. */
export function editableBytes(file: string): Buffer {
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return bytes;
  throw new UserError(`${file} is not UTF-8, so writing to it would garble it. Save it as UTF-8.`);
}
