// Moving the selection, the focus and the view, searching, and picking the calls in the output.

import { setImmediate as nextTurn } from "node:timers/promises";
import { type App, showMessage } from "../app.ts";
import { layoutOf, type Viewport, viewportOf } from "../layout.ts";
import { itemNear, listInSlices } from "../listing.ts";
import { type PaneName, type State, streamOf } from "../state.ts";
import type { Call } from "../stream/stream.ts";
import { Stream } from "../stream/stream.ts";
import { type Anchor, blocksInView, find, type Position, revealed, scrolled, TOP, topOf } from "../text/document.ts";
import { openField } from "./dialogs.ts";
import { closePage, detailsPage, openPage } from "./pages.ts";

const PANES: PaneName[] = ["queues", "ask", "main", "todos", "context"];

/** The first of `panes` that is on the screen. By default the focused one, unless that is the list of stories. */
export function viewport(state: State, ...panes: PaneName[]): Viewport | undefined {
  const { rows, focus } = layoutOf(state);
  const wanted = panes.length > 0 ? panes : [focus].filter((pane) => pane !== "queues");
  const [placed] = wanted.flatMap((pane) => rows.flat().filter((each) => each.pane === pane));
  return placed && viewportOf(state, placed);
}

/**
 * Scrolls a pane. Scrolling the output back stops the selection from following the work, since the operator is
 * reading.
 */
function scrollTo(app: App, pane: PaneName, position: Position): void {
  const { positions, following, page } = app.get();
  const isReading = pane === "main" && position !== "end";
  app.set({ positions: { ...positions, [pane]: position }, following: following && !isReading });
  if (pane !== "page" || !page?.review) return;
  const cursor = position === "end" ? page.document.end - 1 : position.block;
  app.set({ page: { ...page, review: { ...page.review, cursor } } });
}

/** Puts a review's cursor on a row, and scrolls as little as it takes to show that, from `top` if that is given. */
export function moveCursor(app: App, row: number, top?: number): void {
  const { page, positions } = app.get();
  const view = viewport(app.get(), "page");
  if (!page?.review || !view) return;
  const cursor = Math.max(0, Math.min(row, page.document.end - 1));
  const position = revealed(
    view.document,
    top === undefined ? view.position : { block: top, line: 0 },
    cursor,
    view.size,
  );
  app.set({ page: { ...page, review: { ...page.review, cursor } }, positions: { ...positions, page: position } });
}

function scroll(app: App, { pane, document, position, size }: Viewport, by: number): void {
  const top = topOf(document, position, size);
  const isAtTop = top.block === document.first && top.line === 0;
  if (pane === "main" && by < 0 && isAtTop && readEarlier(app)) return;
  scrollTo(app, pane, scrolled(document, position, by, size));
}

/** Reads more of a long stream than its end, and keeps the view where it is. */
function readEarlier(app: App): boolean {
  const { positions } = app.get();
  const recent = streamOf(app.get());
  if (!recent?.isPartial) return false;
  const path = app.paths.stream(recent.id);
  if (recent.depth === "deep") {
    showMessage(app, `Still earlier output is in ${path}.`);
    return false;
  }
  const stream = new Stream(recent.id, path, "deep");
  stream.update();
  const shift = stream.document().end - recent.document().end;
  const { main } = positions;
  app.set({
    stream,
    positions: { ...positions, main: typeof main === "object" ? { ...main, block: main.block + shift } : main },
  });
  return true;
}

function select(app: App, id: string | undefined): void {
  app.set({ selected: id ?? app.get().selected, following: false });
}

function moveSelection(app: App, by: number): void {
  const { board, selected = "" } = app.get();
  select(app, itemNear(board, board.rowOf.get(selected) ?? -1, by));
}

/** Scrolls the focused pane by lines, or moves the selection in the queues, or the cursor in a review. */
export function move(app: App, by: number): void {
  const focused = viewport(app.get());
  const review = app.get().page?.review;
  if (review) moveCursor(app, review.cursor + by);
  else if (focused) scroll(app, focused, by);
  else moveSelection(app, by);
}

/** Selects the first item of the next queue, or of the one before. */
export function toQueue(app: App, step: 1 | -1): void {
  const { board, selected = "" } = app.get();
  const current = board.rows[board.rowOf.get(selected) ?? 0]?.group;
  const group = current && board.groups[board.groups.indexOf(current) + step];
  if (group) select(app, itemNear(board, group.at, 1));
  if (app.get().page?.kind === "details") openPage(app, detailsPage(app));
}

/** Shows the next story that is at work, or the one before, and follows it. */
export function toWork(app: App, step: 1 | -1): void {
  const { atWork, selected = "" } = app.get();
  const at = atWork.indexOf(selected);
  openPage(app, undefined);
  app.set({ selected: atWork.at(at < 0 ? 0 : (at + step) % atWork.length), following: true, filter: "" });
}

/**
 * Scrolls by a page. From the queues it scrolls what there is to read beside them, and with nothing there, the list.
 */
export function page(app: App, direction: 1 | -1): void {
  const state = app.get();
  const target = viewport(state) ?? viewport(state, "ask") ?? (streamOf(state) && viewport(state, "main"));
  if (target) scroll(app, target, direction * Math.max(1, target.size.height - 1));
  else moveSelection(app, direction * Math.ceil(state.size.height / 2));
}

export function top(app: App): void {
  const focused = viewport(app.get());
  if (focused?.pane === "main") readEarlier(app);
  if (focused) scrollTo(app, focused.pane, TOP);
  else select(app, itemNear(app.get().board, -1, 1));
}

/** Goes to the end of the focused pane, and follows the work again. */
export function follow(app: App): void {
  const { board, live, positions } = app.get();
  const pane = viewport(app.get())?.pane;
  if (!pane && live.active.length === 0) select(app, itemNear(board, board.rows.length, -1));
  if (pane && pane !== "main") scrollTo(app, pane, "end");
  else app.set({ following: true, positions: { ...positions, main: pane ? "end" : undefined } });
}

/**
 * Moves the focus to the next pane or the one before. On a story's details it goes to the neighbouring story instead.
 */
export function nextPane(app: App, step: 1 | -1): void {
  const { focus, shown, page } = app.get();
  if (page?.kind === "details") {
    moveSelection(app, step);
    openPage(app, detailsPage(app));
  } else if (!page) {
    const panes = PANES.filter((pane) => pane !== "ask" || shown);
    app.set({ focus: panes.at((panes.indexOf(focus) + step) % panes.length) });
  }
}

/** Undoes the innermost thing that is open: a command, a search, a page, a pick, the focus or the filter. */
export function back(app: App): void {
  const { page, search, filter, focus, folds } = app.get();
  if (page?.cancel) page.cancel();
  else if (search) app.set({ search: undefined });
  else if (page) closePage(app);
  else if (folds.picked) app.set({ following: true, positions: { ...app.get().positions, main: undefined } });
  else if (focus !== "queues") app.set({ focus: "queues" });
  else if (filter) app.set({ filter: "" });
  else app.set({ following: true, positions: {} });
}

/** Scrolls the output to the start of the next stage, or of the one before. */
export function toStage(app: App, step: 1 | -1): void {
  app.set({ focus: "main" });
  openPage(app, undefined);
  const main = viewport(app.get(), "main");
  if (!main) return;
  const { block } = topOf(main.document, main.position, main.size);
  const stages = streamOf(app.get())?.stages() ?? [];
  const stage = step === 1 ? stages.find((at) => at > block) : stages.findLast((at) => at < block);
  if (stage === undefined && step === -1 && readEarlier(app)) toStage(app, step);
  else if (stage === undefined) scrollTo(app, "main", step === 1 ? "end" : TOP);
  else scrollTo(app, "main", { block: stage, line: 0 });
}

/** Searches the focused pane, or in the queues filters them. */
export function search(app: App, text?: string): void {
  const pane = viewport(app.get())?.pane;
  const filterBy = (filter: string) => app.set({ filter });
  const searchFor = (query: string) => {
    if (pane === "main") readEarlier(app);
    app.set({ search: pane && query ? { pane, query } : undefined });
    if (query) searchAgain(app, pane === "main" ? -1 : 1);
  };
  const mark = (query: string) => app.set({ search: pane && query ? { pane, query } : undefined });
  const submit = pane ? searchFor : filterBy;
  if (text) submit(text);
  else {
    const title = pane ? "Search" : "Filter by id, title or queue";
    const change = pane ? mark : (filter: string) => void filterAsTyped(app, filter);
    openField(app, { name: "search", title, verb: pane ? "find" : "keep", submit, change });
  }
}

/** Filters the queues in slices between keys, so that typing never waits. The next key calls the rest off. */
async function filterAsTyped(app: App, filter: string): Promise<void> {
  if (filter === "" || filter === app.get().filter) return app.set({ filter });
  const { board, field } = app.get();
  const slices = listInSlices(board, filter);
  let step = slices.next();
  for (; !step.done; step = slices.next()) {
    await nextTurn();
    if (app.get().field !== field) return;
  }
  const isCurrent = app.get().board.items === board.items;
  app.set(isCurrent ? { filter, board: { ...board, ...step.value } } : { filter });
}

export function searchAgain(app: App, step: 1 | -1): void {
  const { search } = app.get();
  const target = search && viewport(app.get(), search.pane);
  if (!search || !target) return;
  const { document, position, size, pane } = target;
  const top = topOf(document, position, size);
  const edge: Anchor = step === 1 ? { ...top, line: top.line - 1 } : { block: document.end, line: 0 };
  const found = find(document, search.found ?? edge, search.query, step, size.width);
  app.set({ search: { ...search, found } });
  if (found) scrollTo(app, pane, found);
  else showMessage(app, `"${search.query}" is not here.`, false);
}

/** Picks the call before the picked one, or the next. With none picked in view, it starts from what is in view. */
export function pickCall(app: App, step: -1 | 0 | 1): Call | undefined {
  app.set({ focus: "main" });
  const main = viewport(app.get(), "main");
  if (!main) return undefined;
  const { folds } = app.get();
  const calls = streamOf(app.get())?.calls() ?? [];
  const [top, bottom] = blocksInView(main.document, main.position, main.size);
  const at = calls.findIndex(({ key, block }) => key === folds.picked && block >= top && block <= bottom);
  const nearest = step === 1 ? calls.find(({ block }) => block >= top) : calls.findLast(({ block }) => block <= bottom);
  const call = at < 0 ? (nearest ?? calls.at(step === 1 ? -1 : 0)) : calls[at + step];
  if (!call && step === -1 && readEarlier(app)) return pickCall(app, step);
  if (call) {
    app.set({ folds: { ...folds, picked: call.key } });
    scrollTo(app, "main", revealed(main.document, main.position, call.block, main.size));
  } else
    showMessage(
      app,
      at < 0 ? "There is no call in this output." : `That is the ${step === 1 ? "last" : "first"} call.`,
    );
  return call;
}

export function toggleCall(app: App): void {
  const call = pickCall(app, 0);
  if (!call) return;
  const { folds } = app.get();
  const exceptions = new Set(folds.exceptions);
  if (!exceptions.delete(call.key)) exceptions.add(call.key);
  app.set({ folds: { ...folds, exceptions } });
  const main = viewport(app.get(), "main");
  if (main) scrollTo(app, "main", revealed(main.document, main.position, call.block, main.size));
}

export function toggleAllCalls(app: App): void {
  const { folds } = app.get();
  app.set({ folds: { picked: folds.picked, expanded: !folds.expanded } });
}
