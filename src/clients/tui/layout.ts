// Divides the terminal among the panes. Drawing and scrolling both go by this, so they agree on what is in view.
import { isTiny, isWide, type PaneName, positionOf, type State } from "./state.ts";
import { type Document, documentOf, type Position, type Size, TOP, viewOf } from "./text/document.ts";
import type { Line } from "./text/line.ts";
import { dialogLineCount } from "./views/dialog.ts";
import { contextDocument, figuresOf, todosDocument, todosPosition } from "./views/figures.ts";
import { mainDocument, mainHeading, selectMain } from "./views/main.ts";
import { backlogErrorLines, statusLines } from "./views/status.ts";

const BORDERS = 2;
const SMALLEST_PANE = 3;
export type Placed = Size & { pane: PaneName };

export interface DialogSize extends Size {
  /** The most lines that its text may take. */
  maxLines: number;
}

export interface Layout {
  showsWorkTabs: boolean;
  /** Rows of panes, top to bottom. */
  rows: Placed[][];
  dialog?: DialogSize;
  /** The pane that the keys go to. */
  focus: PaneName;
}

/** Decides which panes are shown, and how large. */
export function layoutOf(state: State): Layout {
  const { width, height } = state.size;
  const showsWorkTabs = state.atWork.length > 1 && !isTiny(state);
  const above = 1 + backlogErrorLines(state).length + (showsWorkTabs ? 1 : 0);
  const below = statusLines(state).length + 1;
  let room = Math.max(0, height - above - below);

  const maxLines = Math.max(1, state.menu ? room - BORDERS : Math.min(8, Math.floor(room / 2) - 1));
  const lines = dialogLineCount(state, inside(state.size).width, maxLines);
  const dialog = lines === undefined ? undefined : { width, height: Math.min(room, lines + BORDERS), maxLines };
  room -= dialog?.height ?? 0;

  const askHeight = heightOfAsk(state, room);
  const ask: Placed[][] = askHeight > 0 ? [[{ pane: "ask", width, height: askHeight }]] : [];
  const rows = [...body(state, room - askHeight), ...ask];
  const panes = rows.flat().map(({ pane }) => pane);
  const focus = [state.page && "page", state.focus, "ask", "main"].find((pane) => panes.includes(pane as PaneName));
  return { showsWorkTabs, rows, dialog, focus: (focus as PaneName | undefined) ?? "queues" };
}

/** The room within a pane's border and padding. */
export function inside({ width, height }: Size): Size {
  return { width: Math.max(1, width - 4), height: Math.max(1, height - BORDERS) };
}

function heightOfAsk(state: State, room: number): number {
  if (!state.shown || state.page?.kind === "ask" || room < SMALLEST_PANE) return 0;
  const most = Math.floor(room / 2);
  if (most < 2 * SMALLEST_PANE - 1) return state.page && room >= 2 * SMALLEST_PANE ? SMALLEST_PANE : room;
  const { lines } = viewOf(state.shown.document, TOP, inside({ width: state.size.width, height: most }));
  return lines.length + BORDERS;
}

function body(state: State, height: number): Placed[][] {
  const { width } = state.size;
  if (height < SMALLEST_PANE) return [];
  const left = Math.min(48, Math.max(30, Math.round(width * (isWide(state) ? 1 / 3 : 0.4))));
  const pair = (first: PaneName, second: PaneName, height: number): Placed[] => [
    { pane: first, width: left, height },
    { pane: second, width: width - left, height },
  ];
  if (state.page)
    return [
      state.page.kind === "details" && isWide(state)
        ? pair("queues", "page", height)
        : [{ pane: "page", width, height }],
    ];
  if (isTiny(state)) return [[{ pane: state.focus === "ask" ? "main" : state.focus, width, height }]];

  const isReading = state.focus === "todos" || state.focus === "context";
  const figures = Math.max(figuresOf(state)?.delegated ? 7 : 6, isReading ? Math.floor(height / 2) : 0);
  // An approval is judged by the output before it, so the figures give way, and sooner if there are no todos.
  const least = !state.shown || isReading ? 5 : figuresOf(state)?.todos.length ? 8 : 16;
  if (height - figures < least) return [isReading ? pair("todos", "context", height) : pair("queues", "main", height)];
  return [pair("queues", "main", height - figures), pair("todos", "context", figures)];
}

export interface Viewport {
  pane: PaneName;
  document: Document;
  position: Position;
  size: Size;
}

type Content = { heading?: Line[]; document?: Document; position?: Position };

const CONTENTS: Record<PaneName, (state: State, size: Size) => Content> = {
  queues: () => ({}),
  ask: ({ shown }) => ({ document: shown?.document }),
  main: (state, size) => ({ heading: mainHeading(selectMain(state), size), document: mainDocument(selectMain(state)) }),
  todos: (state) => ({
    document: todosDocument(figuresOf(state)?.todos ?? [], state.focus === "todos"),
    position: todosPosition(state),
  }),
  context: (state) => ({ document: contextDocument(figuresOf(state), state.live, state.focus === "context") }),
  page: ({ page }) => ({ document: page?.document }),
};

/** What a pane's component shows, for the keys that scroll and search it. */
export function viewportOf(state: State, { pane, ...outer }: Placed): Viewport {
  const { width, height } = inside(outer);
  const content = CONTENTS[pane](state, { width, height });
  const { heading = [], document = documentOf([]), position = positionOf(state, pane) } = content;
  return { pane, document, position, size: { width, height: height - heading.length } };
}
