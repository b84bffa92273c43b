// The operator's comments on lines of a diff. They are kept in the story's record until they are sent as one feedback.

import { rmSync } from "node:fs";
import { readStored, writeStored } from "../../../base/stored-json.ts";
import { paragraphs, plain } from "../../../base/text.ts";
import { ensureFolder, type RecordPaths } from "../../../record/paths.ts";
import { cutAfter } from "../text/wrap.ts";
import type { CodeLine } from "./patch.ts";

export interface Comment extends CodeLine {
  text: string;
}

const LONGEST_QUOTE = 400;

export function readComments(paths: RecordPaths, id: string): Comment[] {
  return readStored<{ comments: Comment[] }>(paths.comments(id))?.comments ?? [];
}

export function saveComments(paths: RecordPaths, id: string, comments: Comment[]): void {
  ensureFolder(paths, paths.task(id));
  if (comments.length > 0) writeStored(paths.comments(id), { comments });
  else rmSync(paths.comments(id), { force: true });
}

/** Identifies a line in any view of the same code, whether that shows it as added or as unchanged. */
export function keyOf({ path, sign, number, code }: CodeLine): string {
  return JSON.stringify([path, sign === "-", number, code]);
}

/** Joins the operator's words and their comments into one feedback, which quotes each file, line and code. */
export function feedbackOf(words: string, comments: Comment[]): string {
  const quoted = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.number - b.number)
    .map(({ path, sign, number, code, text }) => {
      const quote = plain(cutAfter(code, LONGEST_QUOTE)).trim();
      return `${path}:${number}${sign === "-" ? ", a removed line" : ""}\n> ${quote}\n\n${text}`;
    });
  return paragraphs(words, ...quoted);
}
