// Opening the documents that take the whole screen.

import { previewOf } from "../../../backlog/proposals/preview.ts";
import { readProposal } from "../../../backlog/proposals/proposals.ts";
import { messageOf } from "../../../base/errors.ts";
import { oneLine, plain } from "../../../base/text.ts";
import { batched } from "../../../record/follow.ts";
import { readStats } from "../../../record/stats/stats.ts";
import { statsLines } from "../../../record/stats/tables.ts";
import { readProgress } from "../../../record/story-store.ts";
import { awaitedApproval } from "../../../workflow/approval.ts";
import { awaitsLanding } from "../../../workflow/hold.ts";
import { type App, showMessage } from "../app.ts";
import { type KeyTable, requestCommands } from "../binding.ts";
import { type Page, positionOf, selectedNote, selectedProposal, selectedStory } from "../state.ts";
import { type Document, documentOf, type Position, TOP } from "../text/document.ts";
import { textOf } from "../text/line.ts";
import { cutAfter, wrapText } from "../text/wrap.ts";
import { askTitle } from "../views/ask.ts";
import { prose, text } from "../views/blocks.ts";
import { progressDocument } from "../views/epics.ts";
import { helpDocument } from "../views/help.ts";
import { noteBlocks, noteTitle, reportBlocks } from "../views/report.ts";

const LONGEST_OUTPUT = 500_000;
const LONGEST_LINE = 10_000;
const BATCH_MS = 100;

/** Shows a page, or with none the panes. A command that the earlier page ran is cancelled. */
export function openPage(app: App, page: Page | undefined, position: Position = TOP): void {
  const { page: earlier, positions } = app.get();
  earlier?.cancel?.();
  app.set({ page, positions: { ...positions, page: position }, search: undefined });
}

/** Opens a page that leads back to the details or to a review, if one is open. */
export function openOverDetails(app: App, page: Page): void {
  const state = app.get();
  const under =
    state.page && (state.page.kind === "details" || (state.page.review && page.kind !== "diff"))
      ? { page: state.page, position: positionOf(state, "page") }
      : state.page?.under;
  openPage(app, { ...page, under });
}

export function closePage(app: App): void {
  const under = app.get().page?.under;
  openPage(app, under?.page, under?.position);
}

export function toggleHelp(app: App, table: KeyTable): void {
  if (app.get().page?.kind === "help") closePage(app);
  else {
    const document = helpDocument(
      table,
      app.get(),
      requestCommands(app.host.project.root, Object.values(table).flat()),
    );
    openOverDetails(app, { kind: "help", title: "Help", document });
  }
}

/** The page about the selected story, proposal, question or idea. */
export function detailsPage(app: App): Page | undefined {
  const state = app.get();
  const story = selectedStory(state);
  const note = selectedNote(state);
  if (note) return { kind: "details", title: noteTitle(note), document: documentOf(noteBlocks(note, state.board)) };
  const proposal = selectedProposal(state) && readProposal(app.paths, state.selected ?? "");
  if (proposal) {
    const blocks = previewOf(proposal).flatMap((part) => [...prose(part), () => [[]]]);
    return { kind: "details", title: `${proposal.id} · proposal`, document: documentOf(blocks) };
  }
  if (!story) return undefined;
  const { proposals, plans, toApprove, toAccept, placeInInbox, held } = state.board;
  const at = (placeInInbox.get(story.id) ?? -1) - proposals.length;
  const before = plans.length + toApprove.length;
  const place = toAccept[at - before] === story.id ? at - before + 1 : 0;
  const what =
    plans[at] === story.id ? "· plan to approve" : awaitsLanding(held.get(story.id)) ? "· to approve" : "details";
  return {
    kind: "details",
    title: `${story.id} ${place > 0 ? `· ${place} of ${toAccept.length} to accept` : what}`,
    approval: approvalOf(app),
    document: documentOf(reportBlocks(story, state.board, app.paths)),
  };
}

/** The id of what the selected story waits to have approved. */
export function approvalOf({ get, paths }: App): string | undefined {
  const story = selectedStory(get());
  return story?.status === "testing" ? awaitedApproval(story, readProgress(paths, story.id))?.id : undefined;
}

export function openDetails(app: App): void {
  if (!app.get().page && app.get().focus === "ask") openAsk(app);
  else openPage(app, detailsPage(app));
}

export function openInbox(app: App): void {
  const { board, selected = "", page } = app.get();
  const next = page?.kind === "details" ? (board.placeInInbox.get(selected) ?? -1) + 1 : 0;
  showInInbox(app, board.inbox[next % board.inbox.length]);
}

/** After a decision on a page about `id`, shows the next thing that waits for one. `before` is the inbox as it was. */
export function advanceInbox(app: App, id: string, before: string[]): void {
  const { page, selected, board } = app.get();
  // An answered question has left the board, and the selection with it.
  const hasMovedAway = selected !== id && board.rowOf.has(id);
  if (hasMovedAway || (page?.kind !== "details" && page?.kind !== "diff")) return;
  // The loop may not have lifted its hold yet.
  const next =
    before.slice(before.indexOf(id) + 1).find((each) => board.placeInInbox.has(each)) ??
    board.inbox.find((each) => each !== id);
  if (next) showInInbox(app, next);
  else openPage(app, undefined);
}

function showInInbox(app: App, id: string | undefined): void {
  app.set({ selected: id, following: false, filter: "" });
  openPage(app, detailsPage(app));
}

export function openAsk(app: App): void {
  const { shown, live } = app.get();
  if (shown)
    openPage(app, { kind: "ask", title: textOf(askTitle(shown.ask, live.asks.length)), document: shown.document });
}

export function openStats(app: App): Promise<void> {
  return openWhenRead(app, { kind: "stats", title: "Stats", document: remark("Reading the journal…") }, async () => ({
    document: byLine(statsLines(await readStats(app.paths)).join("\n")),
  }));
}

export function epicsPage(app: App): Page {
  return { kind: "epics", title: "Milestones and epics", document: progressDocument(app.get().board) };
}

/** Opens the page at once and fills it when its document is read, so that keys go on working meanwhile. */
export async function openWhenRead(app: App, page: Page, read: () => Promise<Partial<Page>>): Promise<void> {
  openOverDetails(app, page);
  const opened = app.get().page;
  const filling = await read().catch((error) => ({ document: remark(messageOf(error)) }));
  if (opened && app.get().page === opened) app.set({ page: { ...opened, ...filling } });
}

export function remark(words: string): Document {
  return documentOf([text(words, "dim")]);
}

/** Runs the operator's own shell command. Closing its page ends it. */
export async function openOutput(app: App, command: string): Promise<void> {
  const aborter = new AbortController();
  const cancel = () => aborter.abort();
  const title = `$ ${oneLine(command, 200)}`;
  let output = "";
  const show = (change: Partial<Page>) => {
    const { page } = app.get();
    if (page?.cancel === cancel) app.set({ page: { ...page, document: byLine(output), ...change } });
  };
  const update = batched(() => show({}), BATCH_MS);

  openPage(app, { kind: "output", title, document: documentOf([]), cancel }, "end");
  const onOutput = (text: string) => {
    output = (output + text).slice(-LONGEST_OUTPUT);
    update();
  };
  const { ok, message } = await app.host
    .run(command, aborter.signal, onOutput)
    .catch((error) => ({ ok: false, message: aborter.signal.aborted ? "Cancelled." : messageOf(error) }));
  update.cancel();
  show({ cancel: undefined, title: `${ok ? "✓" : "✗"} ${title}` });
  showMessage(app, message, ok);
}

/** A document with one block for each line of `text`. */
function byLine(text: string): Document {
  const lines = plain(text).replace(/\n$/, "").split("\n");
  return {
    first: 0,
    end: lines.length,
    linesAt: (at, width) => wrapText(cutAfter(lines[at] ?? "", LONGEST_LINE), width),
  };
}
