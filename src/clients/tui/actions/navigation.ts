// Moving the selection, the focus and the view.

import { type App, showMessage } from "../app.ts";
import { layoutOf, type Viewport, viewportOf } from "../layout.ts";
import { itemNear } from "../listing.ts";
import { type PaneName, type State, streamOf } from "../state.ts";
import { Stream } from "../stream/stream.ts";
import { type Position, revealed, scrolled, TOP, topOf } from "../text/document.ts";
import { closePage, openDetails, openPage, reopenDetails } from "./pages.ts";

const PANES: PaneName[] = ["queues", "ask", "main", "todos", "context"];

/**
 * The viewport of the first of `panes` that is on the screen. By default it is the focused pane's; the queues have
 * none.
 */
export function viewport(state: State, ...panes: PaneName[]): Viewport | undefined {
  const { rows, focus } = layoutOf(state);
  const wanted = panes.length > 0 ? panes : [focus].filter((pane) => pane !== "queues");
  const [placed] = wanted.flatMap((pane) => rows.flat().filter((each) => each.pane === pane));
  return placed && viewportOf(state, placed);
}

/**
 * Scrolls a pane. Once the operator has scrolled the output back to read it, the selection stops following the work.
 */
export function scrollTo(app: App, pane: PaneName, position: Position): void {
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
  const from = top === undefined ? view.position : { block: top, line: 0 };
  const position = revealed(view.document, from, cursor, view.size);
  app.set({ page: { ...page, review: { ...page.review, cursor } }, positions: { ...positions, page: position } });
}

function scroll(app: App, { pane, document, position, size }: Viewport, by: number): void {
  const top = topOf(document, position, size);
  const isAtTop = top.block === document.first && top.line === 0;
  if (pane === "main" && by < 0 && isAtTop && readEarlier(app)) return;
  scrollTo(app, pane, scrolled(document, position, by, size));
}

/** Reads more of a long stream than its end, and keeps the view where it is. Returns whether there was more. */
export function readEarlier(app: App): boolean {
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
  reopenDetails(app);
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
export function scrollPage(app: App, direction: 1 | -1): void {
  const state = app.get();
  const target = viewport(state) ?? viewport(state, "ask") ?? (streamOf(state) && viewport(state, "main"));
  if (target) scroll(app, target, direction * Math.max(1, target.size.height - 1));
  else moveSelection(app, direction * Math.ceil(state.size.height / 2));
}

export function toTop(app: App): void {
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
    openDetails(app);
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
