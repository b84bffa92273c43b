// The screen's state, and the selectors that components and actions share.

import type { ExitCode } from "../../base/errors.ts";
import { awaitsLanding } from "../../workflow/hold.ts";
import { type Live, NOT_STARTED, type StageFigures } from "../../workflow/live.ts";
import type { Candidate } from "../../workflow/selection.ts";
import type { Backlog, Story } from "../../workflow/story.ts";
import { type Board, boardOf } from "./board.ts";
import type { Note, Notes } from "./notes.ts";
import type { Review } from "./review/review.ts";
import type { Route } from "./route.ts";
import type { Folds, Stream } from "./stream/stream.ts";
import type { Draft } from "./terminal/editing.ts";
import { type Anchor, type Document, type Position, type Size, TOP } from "./text/document.ts";
import type { Palette } from "./text/line.ts";

/** Below this the body is a single pane. */
const SMALLEST_SPLIT: Size = { width: 72, height: 18 };
/** From this width on, the queues stay beside a story's details. */
const WIDE = 110;

export type PaneName = "queues" | "ask" | "main" | "todos" | "context" | "page";

/** A document that takes the screen until `esc`. */
export interface Page {
  kind: "details" | "diff" | "help" | "output" | "ask" | "epics" | "stats";
  title: string;
  document: Document;
  /** The id of what the story waited to have approved when the page was opened. An approval from here is for that alone. */
  approval?: string;
  /** With a diff, once it is read. */
  review?: Review;
  /** Ends the page's command. Present while that runs. */
  cancel?: () => void;
  /** The page that `esc` goes back to, and where it stood. */
  under?: { page: Page; position: Position };
}

/** A text field in the dialog box, such as the prompt line. */
export interface Field {
  /** Identifies the field: a draft that was left with `esc` comes back when one of the same name opens. */
  name: string;
  title: string;
  /** What is being answered, shown above the text. */
  about?: string;
  /** What Enter does, in a word or two. */
  verb: string;
  /** Enter does not send an empty text. */
  needsText?: boolean;
  draft: Draft;
  /** Acts on the text. If this throws, the field comes back with it. */
  submit(text: string): unknown;
  /** Acts on the text as it is typed. `esc` calls it with "". */
  change?(text: string): void;
  /** What Tab could make of the word before the cursor. */
  complete?(before: string): string[];
  completions?: string[];
  /** A line about the text so far, shown while there is no choice of completions. */
  explain?(text: string): string | undefined;
  /** Earlier texts, oldest first, and how far back the operator has gone in them. */
  history?: string[];
  recalled?: { steps: number; own: Draft };
}

/** A list of choices in the dialog box. `chosen` is the index of the one that Enter takes. */
export interface Menu {
  title: string;
  text?: string;
  choices: { key: string; label: string; run(): unknown }[];
  chosen: number;
}

export interface State {
  size: Size;
  palette: Palette;
  now: number;
  /** Milliseconds that only ever go forward, for timing keys. */
  clock(): number;

  backlog: Backlog;
  board: Board;
  /** Why the backlog file cannot be read. `backlog` is then the last good one. */
  backlogError?: string;
  notes: Notes;
  /** The stories and asks that are being worked on, which keep their places from one stage to the next. */
  atWork: string[];
  /** The stages ahead of the stories that are selected, at work or next. */
  routes: Readonly<Record<string, Route>>;
  live: Live;
  /** The connection to the loop. One that has `ended` said so; a `dead` one just vanished. */
  link: "starting" | "up" | "ended" | "dead";
  /** Whether this screen started the loop. */
  owner: boolean;
  /** Whether the screen closes when the loop does. */
  leaving: boolean;
  /** The exit code, once Ctrl+C or a signal has come. */
  interrupted?: ExitCode;
  /** The requests of the ad-hoc runs that this screen has seen, by id. */
  adHocRuns: ReadonlyMap<string, string>;
  /** The oldest open permission request, which is the one that keys answer, and the `clock` time when it appeared. */
  shown?: { ask: Live["asks"][number]; since: number; document: Document };

  /** The id of a story or an ad-hoc run, or the key of a note. */
  selected?: string;
  /** Whether the selection goes to each story as its stage starts. */
  following: boolean;
  filter: string;
  stream?: Stream;
  folds: Folds;
  focus: PaneName;
  positions: Partial<Record<PaneName, Position>>;
  search?: { pane: PaneName; query: string; found?: Anchor };
  page?: Page;
  field?: Field;
  /** What was typed into fields that were left with `esc`, by their names. */
  drafts: Readonly<Record<string, Draft>>;
  /** The prompt line's earlier texts, oldest first. */
  history: string[];
  menu?: Menu;
  /** What the last action had to say. It stays until the next key; good news goes by itself after a while. */
  message?: { text: string; ok: boolean };
}

export function initialState(backlog: Backlog, size: Size, palette: Palette): State {
  const board = boardOf(backlog, {});
  return {
    size,
    palette,
    now: Date.now(),
    clock: () => performance.now(),
    backlog,
    board,
    notes: new Map(),
    atWork: [],
    routes: {},
    live: NOT_STARTED,
    link: "starting",
    owner: false,
    leaving: false,
    adHocRuns: new Map(),
    selected: board.ready[0]?.story.id ?? board.rowOf.keys().next().value,
    following: true,
    filter: "",
    folds: { expanded: false },
    focus: "queues",
    positions: {},
    drafts: {},
    history: [],
  };
}

export function selectedStory({ board, selected }: Pick<State, "board" | "selected">): Story | undefined {
  return board.stories.get(selected ?? "");
}

export function selectedNote({ notes, selected }: Pick<State, "notes" | "selected">): Note | undefined {
  return notes.get(selected ?? "");
}

export function selectedProposal({ board, selected }: Pick<State, "board" | "selected">): string | undefined {
  return board.proposals.find((id) => id === selected);
}

/** Whether the selected story's plan waits for approval. */
export function planWaits({ board, selected = "" }: State): boolean {
  return board.held.get(selected) === "plan";
}

/** Whether the selected story waits for approval to land. */
export function landingWaits({ board, selected = "" }: State): boolean {
  return awaitsLanding(board.held.get(selected));
}

/** The stage that is running for a story or an ad-hoc run. */
export function stageOn({ live }: Pick<State, "live">, id: string | undefined): StageFigures | undefined {
  return live.active.find(({ story }) => story === id);
}

/** The running agent that steering and aborting are meant for: the selected story's, or else the only one. */
export function agentAtWork({ live, selected, atWork }: State): StageFigures | undefined {
  const agents = live.active.filter(({ stage }) => stage !== "land");
  return agents.find(({ story }) => story === selected) ?? (atWork.length > 1 ? undefined : agents[0]);
}

/** The first ready story that is not running. */
export function nextUp(state: State): Candidate | undefined {
  return state.board.ready.find(({ story }) => !stageOn(state, story.id));
}

/** The output of what is selected, if it has any. */
export function streamOf({ stream, selected }: Pick<State, "stream" | "selected">): Stream | undefined {
  return stream && stream.id === selected && !stream.isEmpty ? stream : undefined;
}

/** Where a pane is scrolled to. Output starts at its end, and all else at the top. */
export function positionOf(state: State, pane: PaneName): Position {
  return state.positions[pane] ?? (pane === "main" && streamOf(state) ? "end" : TOP);
}

/** Whether the loop has ended or died. */
export function isDown({ link }: State): boolean {
  return link === "ended" || link === "dead";
}

/** Whether the terminal has room for one pane only. */
export function isTiny({ size }: State): boolean {
  return size.width < SMALLEST_SPLIT.width || size.height < SMALLEST_SPLIT.height;
}

/** Whether the terminal has room for the queues beside a page. */
export function isWide({ size }: State): boolean {
  return size.width >= WIDE;
}
