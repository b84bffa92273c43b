// Opening the documents that take the whole screen.

import { previewOf } from "../../../backlog/proposals/preview.ts";
import { readProposal } from "../../../backlog/proposals/proposals.ts";
import { messageOf } from "../../../base/errors.ts";
import { readStats } from "../../../record/stats/stats.ts";
import { statsLines } from "../../../record/stats/tables.ts";
import { readProgress } from "../../../record/story-store.ts";
import { awaitedApproval } from "../../../workflow/approval.ts";
import { awaitsLanding } from "../../../workflow/hold.ts";
import type { App } from "../app.ts";
import { type KeyTable, requestCommands } from "../binding.ts";
import type { Board } from "../board.ts";
import { type Page, positionOf, selectedNote, selectedProposal, selectedStory } from "../state.ts";
import { type Document, documentOf, type Position, plainDocument, TOP } from "../text/document.ts";
import { textOf } from "../text/line.ts";
import { askTitle } from "../views/ask.ts";
import { EMPTY_LINE, prose, text } from "../views/blocks.ts";
import { progressDocument } from "../views/epics.ts";
import { helpDocument } from "../views/help.ts";
import { noteBlocks, noteTitle } from "../views/note.ts";
import { reportBlocks } from "../views/report.ts";

/** Shows a page, or with none the panes. A command that the earlier page ran is cancelled. */
export function openPage(app: App, page: Page | undefined, position: Position = TOP): void {
  const { page: earlier, positions } = app.get();
  earlier?.cancel?.();
  app.set({ page, positions: { ...positions, page: position }, search: undefined });
}

/** Opens a page that leads back to the details or to a review, if one is open. */
export function openOverDetails(app: App, page: Page): void {
  const state = app.get();
  const open = state.page;
  const leadsBack = open && (open.kind === "details" || (open.review && page.kind !== "diff"));
  const under = leadsBack ? { page: open, position: positionOf(state, "page") } : open?.under;
  openPage(app, { ...page, under });
}

/** Goes back to the page under this one, or else to the panes. */
export function closePage(app: App): void {
  const under = app.get().page?.under;
  openPage(app, under?.page, under?.position);
}

export function toggleHelp(app: App, table: KeyTable): void {
  if (app.get().page?.kind === "help") {
    closePage(app);
    return;
  }
  const requests = requestCommands(app.host.project.root, Object.values(table).flat());
  openOverDetails(app, { kind: "help", title: "Help", document: helpDocument(table, app.get(), requests) });
}

/** The page about the selected story, proposal, question or idea. */
export function detailsPage(app: App): Page | undefined {
  const state = app.get();
  const story = selectedStory(state);
  const note = selectedNote(state);
  if (note) return { kind: "details", title: noteTitle(note), document: documentOf(noteBlocks(note, state.board)) };
  const proposal = selectedProposal(state) && readProposal(app.paths, state.selected ?? "");
  if (proposal) {
    const blocks = previewOf(proposal).flatMap((part) => [...prose(part), EMPTY_LINE]);
    return { kind: "details", title: `${proposal.id} · proposal`, document: documentOf(blocks) };
  }
  if (!story) return undefined;
  return {
    kind: "details",
    title: storyTitle(story.id, state.board),
    approval: approvalOf(app),
    document: documentOf(reportBlocks(story, state.board, app.paths)),
  };
}

/** The title of a story's page, which says what the story waits for in the inbox. */
function storyTitle(id: string, { toAccept, placeInInbox, held }: Board): string {
  const placeOf = (each = "") => placeInInbox.get(each) ?? -1;
  const at = placeOf(id) - placeOf(toAccept[0]);
  if (toAccept[at] === id) return `${id} · ${at + 1} of ${toAccept.length} to accept`;
  if (held.get(id) === "plan") return `${id} · plan to approve`;
  return awaitsLanding(held.get(id)) ? `${id} · to approve` : `${id} details`;
}

/** The id of what the selected story waits to have approved. */
export function approvalOf({ get, paths }: App): string | undefined {
  const story = selectedStory(get());
  return story?.status === "testing" ? awaitedApproval(story, readProgress(paths, story.id))?.id : undefined;
}

/** Opens the details of what is selected. */
export function openDetails(app: App): void {
  openPage(app, detailsPage(app));
}

/** Opens the details again, if they are open, after the selection or its story has changed. */
export function reopenDetails(app: App): void {
  if (app.get().page?.kind === "details") openDetails(app);
}

/** Opens the page of the permission request if that has the focus, and otherwise the details. */
export function openFocused(app: App): void {
  if (!app.get().page && app.get().focus === "ask") openAsk(app);
  else openDetails(app);
}

/** Selects `id` and shows it: the filter and any page go, and the selection stops following the work. */
export function goTo(app: App, id: string | undefined): void {
  app.set({ selected: id, following: false, filter: "" });
  openPage(app, undefined);
}

/** Opens the whole of the permission request that is shown. */
export function openAsk(app: App): void {
  const { shown, live } = app.get();
  if (shown)
    openPage(app, { kind: "ask", title: textOf(askTitle(shown.ask, live.asks.length)), document: shown.document });
}

export function openStats(app: App): Promise<void> {
  return openWhenRead(app, { kind: "stats", title: "Stats", document: remark("Reading the journal…") }, async () => ({
    document: plainDocument(statsLines(await readStats(app.paths)).join("\n")),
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

/** A document of one dim sentence. */
export function remark(words: string): Document {
  return documentOf([text(words, "dim")]);
}
