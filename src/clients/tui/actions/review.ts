// Reviewing a diff: opening it, moving by file and hunk, commenting on lines, and taking the comments for a feedback.

import { UserError } from "../../../base/errors.ts";
import { count } from "../../../base/text.ts";
import { type App, showMessage } from "../app.ts";
import { feedbackOf, keyOf, readComments, saveComments } from "../review/comments.ts";
import { filesIn } from "../review/patch.ts";
import { type Review, reviewDocument, reviewOf } from "../review/review.ts";
import type { Field, Page } from "../state.ts";
import { TOP } from "../text/document.ts";
import { openField } from "./dialogs.ts";
import { moveCursor } from "./navigation.ts";
import { approvalOf, openWhenRead, remark } from "./pages.ts";

/** Opens the selected story's or ask's diff for review. */
export function openDiff(app: App): Promise<void> {
  const { selected: id = "" } = app.get();
  const page: Page = {
    kind: "diff",
    title: `${id} diff`,
    approval: approvalOf(app),
    document: remark("Reading the diff…"),
  };
  return openWhenRead(app, page, async () => {
    const { whole, fresh } = await app.host.diff(id);
    if (whole === "") return { document: remark(`${id} has changed nothing.`) };
    const views = { whole: filesIn(whole), fresh: fresh === undefined ? undefined : filesIn(fresh) };
    return pageOf(reviewOf({ id, ...views, showsFresh: false, comments: readComments(app.paths, id) }));
  });
}

/** Switches between the whole diff and what has changed since the operator last looked. */
export function toggleFresh(app: App): void {
  const review = requireReview(app);
  show(app, reviewOf({ ...review, showsFresh: !review.showsFresh }));
  app.set({ positions: { ...app.get().positions, page: TOP }, search: undefined });
}

/** Goes to the first changed line of the next file or hunk, or of the one before. */
export function toPart(app: App, part: "file" | "hunk", step: 1 | -1): void {
  const { starts, rows, cursor } = requireReview(app);
  const current = starts[part].findLastIndex((at) => at <= cursor);
  const start = starts[part][current + step];
  if (start === undefined) {
    showMessage(app, `That is the ${step === 1 ? "last" : "first"} ${part}.`);
    return;
  }
  const isFirstHunk = part === "hunk" && rows[start - 1]?.kind === "file";
  moveCursor(app, firstChange(rows, start), isFirstHunk ? start - 1 : start);
}

/** Goes from a file to its entry in the list, or from the entry to the file. */
export function toggleList(app: App): void {
  const { starts, rows, cursor } = requireReview(app);
  const { kind, file = 0 } = rows[cursor] ?? {};
  const start = starts.file[file] ?? 0;
  if (kind === "entry") moveCursor(app, firstChange(rows, start), start);
  else moveCursor(app, starts.entry[file] ?? 0, 0);
}

/** Opens the comment on the cursor's line, to be written, changed or, by emptying it, removed. */
export function comment(app: App): void {
  const { id, rows, cursor, comments } = requireReview(app);
  const row = rows[cursor];
  if (row?.kind !== "line") throw new UserError("Move to a line of code first, with j or the full stop.");
  const { line } = row;
  const written = comments.find((each) => keyOf(each) === keyOf(line))?.text ?? "";
  const submit = (text: string) => {
    // Another screen may have added some.
    const others = readComments(app.paths, id).filter((each) => keyOf(each) !== keyOf(line));
    const all = text ? [...others, { ...line, text }] : others;
    saveComments(app.paths, id, all);
    show(app, { ...requireReview(app), comments: all });
    moveCursor(app, cursor);
  };
  const title = `Comment on ${line.path}:${line.number}`;
  openField(app, { name: `comment ${id} ${keyOf(line)}`, title, about: line.code, verb: "keep", submit }, written);
}

/** Makes a field send the comments on `id`'s diff along with its text, which may then be empty. */
export function withComments(app: App, id: string, field: Omit<Field, "draft">): Omit<Field, "draft"> {
  const comments = readComments(app.paths, id);
  if (comments.length === 0) return field;
  return {
    ...field,
    title: `Send ${count(comments.length, "comment")} on ${id}, with any further words`,
    needsText: false,
    async submit(words) {
      await field.submit(feedbackOf(words, app.host.redact(comments)));
      saveComments(app.paths, id, []);
    },
  };
}

/** A sentence for a confirmation that would pass over comments, or "" if there are none. */
export function unsentComments(app: App, id: string): string {
  const { length } = readComments(app.paths, id);
  return length > 0 ? ` You have ${count(length, "comment")} on it that f would send.` : "";
}

/** The first added or removed line from `start` on in the same file, or else `start`. */
function firstChange(rows: Review["rows"], start: number): number {
  for (let at = start; rows[at]?.file === rows[start]?.file && at < rows.length; at++) {
    const row = rows[at];
    if (row?.kind === "line" && row.line.sign !== " ") return at;
  }
  return start;
}

function requireReview(app: App): Review {
  const review = app.get().page?.review;
  if (!review) throw new UserError("No diff is open.");
  return review;
}

function show(app: App, review: Review): void {
  const { page } = app.get();
  app.set({ page: page && { ...page, ...pageOf(review) } });
}

function pageOf(review: Review): Pick<Page, "title" | "document" | "review"> {
  const title = `${review.id} diff${review.showsFresh ? " · since you last looked" : ""}`;
  return { title, document: reviewDocument(review), review };
}
