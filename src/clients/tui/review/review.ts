// The diff as a page to review: a list of its files, then their lines with the operator's comments below them.

import { count } from "../../../base/text.ts";
import { changeLine } from "../text/diff.ts";
import { type Document, LONGEST_LINE } from "../text/document.ts";
import { type Line, span, styled } from "../text/line.ts";
import { cutAfter, hang, marked, wrap, wrapText } from "../text/wrap.ts";
import { type Comment, keyOf } from "./comments.ts";
import type { ChangedFile, CodeLine } from "./patch.ts";

/** One block of the page. An `entry` is a file's line in the list at the top. `file` is an index into `files`. */
export type Row =
  | { kind: "remark"; text: string; file?: undefined }
  | { kind: "entry" | "file"; file: number }
  | { kind: "hunk"; text: string; file: number }
  | { kind: "line"; line: CodeLine; file?: number };

export interface Review {
  id: string;
  whole: ChangedFile[];
  /** What has changed since the operator last looked, if they saw another version. */
  fresh?: ChangedFile[];
  showsFresh: boolean;
  comments: Comment[];
  /** The files of the view that is shown. */
  files: ChangedFile[];
  /** One for each block of the page's document. */
  rows: Row[];
  /** The rows at which each file and each hunk starts, and each file's entry in the list. */
  starts: Record<"entry" | "file" | "hunk", number[]>;
  /** The row that keys act on. */
  cursor: number;
}

/** Lays out one of the two views, with the cursor on its first file. */
export function reviewOf(source: Pick<Review, "id" | "whole" | "fresh" | "showsFresh" | "comments">): Review {
  const { whole, fresh, showsFresh, comments } = source;
  const files = showsFresh ? (fresh ?? []) : whole;
  const code = files.flatMap(({ hunks }, file): Row[] => [
    { kind: "file", file },
    ...hunks.flatMap(({ header, lines }): Row[] => [
      { kind: "hunk", text: header, file },
      ...lines.map((line): Row => ({ kind: "line", line, file })),
    ]),
  ]);
  const shown = new Set(comments.length > 0 ? code.flatMap((row) => (row.kind === "line" ? keyOf(row.line) : [])) : []);
  const elsewhere = comments
    .filter((comment) => !shown.has(keyOf(comment)))
    .flatMap((line): Row[] => [
      { kind: "remark", text: `Your comment on ${line.path}, whose line is not in this view:` },
      { kind: "line", line },
    ]);
  const rows: Row[] = [
    { kind: "remark", text: introduction(source) },
    ...files.map((_, file): Row => ({ kind: "entry", file })),
    ...elsewhere,
    ...code,
  ];
  const startsOf = (kind: Row["kind"]) => rows.flatMap((row, at) => (row.kind === kind ? at : []));
  const starts = { entry: startsOf("entry"), file: startsOf("file"), hunk: startsOf("hunk") };
  return { ...source, files, rows, starts, cursor: starts.entry[0] ?? 0 };
}

function introduction({ whole, fresh, showsFresh }: Pick<Review, "whole" | "fresh" | "showsFresh">): string {
  const all = count(whole.length, "file");
  if (!fresh) return all;
  const news = `${fresh.length > 0 ? count(fresh.length, "file") : "Nothing"} changed since you last looked`;
  return showsFresh
    ? `${news}. L shows the whole diff.`
    : `${all}. ${news}${fresh.length > 0 ? ": L shows only that" : ""}.`;
}

/** The page's document. Each line starts with a blank cell, which `withCursor` takes. */
export function reviewDocument({ files, rows, comments }: Review): Document {
  const byLine = new Map(comments.map((comment) => [keyOf(comment), comment.text]));
  const linesOf = (row: Row, width: number): Line[] => {
    if (row.kind === "remark") return wrapText(row.text, width, "dim");
    if (row.kind === "hunk") return wrapText(row.text, width, "cyan");
    if (row.kind !== "line") return fileLines(files[row.file] as ChangedFile, row.kind, width);
    const { sign, number, code } = row.line;
    const gutter = `${String(number).padStart(4)} `;
    const text = sign + cutAfter(code, LONGEST_LINE);
    const comment = byLine.get(keyOf(row.line));
    return [
      ...hang([span(gutter, "dim")], changeLine(text, width - gutter.length)),
      ...(comment ? marked([span("     » ", "yellow", "bold")], comment, width, "yellow") : []),
    ];
  };
  return { first: 0, end: rows.length, linesAt: (at, width) => hang([span(" ")], linesOf(rows[at] as Row, width - 1)) };
}

/** The document with the row at `cursor` marked. */
export function withCursor(document: Document, cursor: number): Document {
  const linesAt = (at: number, width: number) => {
    const lines = document.linesAt(at, width);
    if (at !== cursor) return lines;
    const [[, ...first] = [], ...others] = lines;
    return [[span("▸", "cyan", "bold"), ...styled(first.slice(0, 1), "inverse"), ...first.slice(1)], ...others];
  };
  return { ...document, linesAt };
}

/** Says which file the cursor is in, and how many comments wait to be sent. */
export function whereabouts({ files, rows, cursor, comments }: Review): Line {
  const file = rows[cursor]?.file;
  const place = file === undefined ? "" : `${file + 1}/${files.length} ${files[file]?.path}`;
  const unsent = comments.length > 0 ? `${count(comments.length, "comment")} to send${place && " · "}` : "";
  return place || unsent ? [span(unsent, "yellow"), span(place, "dim")] : [];
}

function fileLines({ path, notes, added, removed }: ChangedFile, kind: "entry" | "file", width: number): Line[] {
  const name = notes.length > 0 ? `${path} (${notes.join(", ")})` : path;
  if (kind === "entry") return wrap([span(name), span(` +${added}`, "green"), span(` -${removed}`, "red")], width);
  return wrap([span(`── ${name} ${"─".repeat(Math.max(0, width - name.length - 4))}`, "bold")], width);
}
