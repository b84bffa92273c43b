// Divides the terminal among the panes. Drawing and scrolling both go by this, so they agree on what is in view.
import { isTiny, isWide, type PaneName, positionOf, type State } from "./state.ts";
import { type Document, documentOf, type Position, type Size, TOP, viewOf } from "./text/document.ts";
import type { Line } from "./text/line.ts";
import { dialogLines } from "./views/dialog.ts";
import { contextDocument, figuresOf, todosDocument, todosPosition } from "./views/figures.ts";
import { mainDocument, mainHeading, selectMain } from "./views/main.ts";
import { backlogErrorLines, statusLines } from "./views/status.ts";

/** The cells that a pane's two borders take in either direction, and its padding across. */
const BORDERS = 2;
const PADDING = 2;
/** A pane with room for one line. */
const SMALLEST_PANE = BORDERS + 1;
const MOST_FIELD_LINES = 8;
const LEFT_COLUMN = { least: 30, most: 48 };
/** The height of the todos and the context, without the line on sub-agents. */
const FIGURES_HEIGHT = 6;
/** The height that the output must keep for those two to be shown. A permission request is judged by the output. */
const LEAST_OUTPUT = { usually: 5, inAskWithTodos: 8, inAskWithoutTodos: 16 };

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
  // The header and the footer take a line each.
  const above = 1 + backlogErrorLines(state).length + (showsWorkTabs ? 1 : 0);
  const below = statusLines(state).length + 1;
  let room = Math.max(0, height - above - below);

  const maxLines = Math.max(1, state.menu ? room - BORDERS : Math.min(MOST_FIELD_LINES, Math.floor(room / 2) - 1));
  const lines = dialogLines(state, inside(state.size).width, maxLines);
  const dialog = lines && { width, height: Math.min(room, lines.length + BORDERS), maxLines };
  room -= dialog?.height ?? 0;

  const askHeight = heightOfAsk(state, room);
  const ask: Placed[][] = askHeight > 0 ? [[{ pane: "ask", width, height: askHeight }]] : [];
  const rows = [...body(state, room - askHeight), ...ask];
  const panes = rows.flat().map(({ pane }) => pane);
  const wanted: PaneName[] = ["page", state.focus, "ask", "main"];
  return { showsWorkTabs, rows, dialog, focus: wanted.find((pane) => panes.includes(pane)) ?? "queues" };
}

/** The room within a pane's border and padding. */
export function inside({ width, height }: Size): Size {
  return { width: Math.max(1, width - BORDERS - PADDING), height: Math.max(1, height - BORDERS) };
}

/** The height of the permission request: as much as it needs up to half of `room`, or on a low screen all of it. */
function heightOfAsk(state: State, room: number): number {
  if (!state.shown || state.page?.kind === "ask" || room < SMALLEST_PANE) return 0;
  const most = Math.floor(room / 2);
  if (most < 2 * SMALLEST_PANE - 1) return state.page && room >= 2 * SMALLEST_PANE ? SMALLEST_PANE : room;
  const { lines } = viewOf(state.shown.document, TOP, inside({ width: state.size.width, height: most }));
  return lines.length + BORDERS;
}

/** The rows of panes above any permission request. */
function body(state: State, height: number): Placed[][] {
  const { width } = state.size;
  if (height < SMALLEST_PANE) return [];
  const left = Math.min(
    LEFT_COLUMN.most,
    Math.max(LEFT_COLUMN.least, Math.round(width * (isWide(state) ? 1 / 3 : 0.4))),
  );
  const pair = (first: PaneName, second: PaneName, height: number): Placed[] => [
    { pane: first, width: left, height },
    { pane: second, width: width - left, height },
  ];
  if (state.page?.kind === "details" && isWide(state)) return [pair("queues", "page", height)];
  if (state.page) return [[{ pane: "page", width, height }]];
  if (isTiny(state)) return [[{ pane: state.focus === "ask" ? "main" : state.focus, width, height }]];

  const isReading = state.focus === "todos" || state.focus === "context";
  const { delegated, todos = [] } = figuresOf(state) ?? {};
  const figures = Math.max(FIGURES_HEIGHT + (delegated ? 1 : 0), isReading ? Math.floor(height / 2) : 0);
  const inAsk = todos.length > 0 ? LEAST_OUTPUT.inAskWithTodos : LEAST_OUTPUT.inAskWithoutTodos;
  const least = state.shown && !isReading ? inAsk : LEAST_OUTPUT.usually;
  if (height - figures < least) return [isReading ? pair("todos", "context", height) : pair("queues", "main", height)];
  return [pair("queues", "main", height - figures), pair("todos", "context", figures)];
}

/** A scrolling pane's document, where it stands, and the room that it has. */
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
