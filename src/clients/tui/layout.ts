// Shares the terminal out. Drawing and scrolling both go by this, so they agree on what is in view.
import { type Pane, positionOf, type State } from "./state.ts";
import { type Document, documentOf, type Position, type Size, TOP, viewOf } from "./text/document.ts";
import type { Line } from "./text/line.ts";
import { dialogOf } from "./views/dialog.ts";
import { contextDocument, figuresOf, todosDocument, todosStart } from "./views/figures.ts";
import { type Framed, inside } from "./views/frame.ts";
import { mainDocument, mainHeading } from "./views/main.ts";
import { alertLines, statusLines } from "./views/status.ts";
import { workLines } from "./views/work.ts";

const BORDERS = 2;
const SMALLEST_PANE = 3;
/** Below this the body is a single pane. */
const SMALLEST_SPLIT: Size = { width: 72, height: 18 };
/** From this width on, the queues stay beside a story's details. */
const WIDE = 110;

export type Placed = Size & { pane: Pane };

export interface Layout {
  /** What stands between the header and the panes. */
  alert: Line[];
  /** Rows of panes, top to bottom. */
  rows: Placed[][];
  dialog?: Size & { content: Framed };
  status: Line[];
  /** The pane that the keys go to. */
  focus: Pane;
}

export function layoutOf(state: State): Layout {
  const { width, height } = state.size;
  const alert = [...alertLines(state), ...(isTiny(state) ? [] : workLines(state))];
  const allStatus = statusLines(state);
  const hasDialog = Boolean(state.field ?? state.menu);
  const status = isTiny(state) && hasDialog && !state.message ? [] : allStatus;
  // The header and the footer take a line each.
  let room = Math.max(0, height - 2 - alert.length - status.length);

  const most = state.menu ? room - BORDERS : Math.min(8, Math.floor(room / 2) - 1);
  const content = dialogOf(state, inside(state.size).width, Math.max(1, most));
  const dialog = content && { content, width, height: Math.min(room, content.lines.length + BORDERS) };
  room -= dialog?.height ?? 0;

  const askHeight = heightOfAsk(state, room);
  const ask: Placed[][] = askHeight > 0 ? [[{ pane: "ask", width, height: askHeight }]] : [];
  const rows = [...body(state, room - askHeight), ...ask];
  const panes = rows.flat().map(({ pane }) => pane);
  const focus = [state.page && "page", state.focus, "ask", "main"].find((pane) => panes.includes(pane as Pane));
  return { alert, rows, dialog, status, focus: (focus as Pane | undefined) ?? "queues" };
}

export function isTiny({ size }: State): boolean {
  return size.width < SMALLEST_SPLIT.width || size.height < SMALLEST_SPLIT.height;
}

export function isWide({ size }: State): boolean {
  return size.width >= WIDE;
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
  const pair = (first: Pane, second: Pane, height: number): Placed[] => [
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
  if (height - figures < 5) return [isReading ? pair("todos", "context", height) : pair("queues", "main", height)];
  return [pair("queues", "main", height - figures), pair("todos", "context", figures)];
}

export interface Viewport {
  pane: Pane;
  /** Lines that stay above the document. */
  heading: Line[];
  document: Document;
  position: Position;
  size: Size;
}

const DOCUMENTS: Record<Pane, (state: State) => Document | undefined> = {
  queues: () => undefined,
  ask: ({ shown }) => shown?.document,
  main: mainDocument,
  todos: todosDocument,
  context: contextDocument,
  page: ({ page }) => page?.document,
};

export function viewportOf(state: State, placed: Placed): Viewport {
  const { pane } = placed;
  const { width, height } = inside(placed);
  const heading = pane === "main" ? mainHeading(state, width).slice(0, Math.floor(height / 2)) : [];
  const followsTodos = pane === "todos" && (state.focus !== "todos" || !state.positions.todos);
  return {
    pane,
    heading,
    document: DOCUMENTS[pane](state) ?? documentOf([]),
    position: followsTodos ? { block: todosStart(state), line: 0 } : positionOf(state, pane),
    size: { width, height: height - heading.length },
  };
}
