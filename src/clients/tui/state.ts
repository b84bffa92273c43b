// All that the screen shows. Views are pure functions of it.

import type { ExitCode } from "../../base/errors.ts";
import { type Live, NOT_STARTED, type StageFigures } from "../../workflow/live.ts";
import type { Candidate } from "../../workflow/selection.ts";
import type { Backlog, Story } from "../../workflow/story.ts";
import { type Board, boardOf } from "./board.ts";
import type { Note, Notes } from "./notes.ts";
import type { Route } from "./route.ts";
import type { Folds, Stream } from "./stream/stream.ts";
import type { Draft } from "./terminal/editing.ts";
import { type Anchor, type Document, type Position, type Size, TOP } from "./text/document.ts";
import type { Palette } from "./text/line.ts";

export type Pane = "queues" | "ask" | "main" | "todos" | "context" | "page";

/** A document that takes the screen until `esc`. */
export interface Page {
  kind: "details" | "diff" | "help" | "output" | "ask" | "epics" | "stats";
  title: string;
  document: Document;
  /** Present while the page's command runs. */
  cancel?: () => void;
  /** The page that `esc` goes back to, and where it stood. */
  under?: { page: Page; position: Position };
}

export interface Field {
  /** A draft that was left with `esc` comes back when a field of the same name opens. */
  name: string;
  title: string;
  /** What is being answered, shown above the text. */
  about?: string;
  /** What Enter does, in a word or two. */
  verb: string;
  /** Enter does not send an empty text. */
  needsText?: boolean;
  draft: Draft;
  /** The field comes back with its text if this throws. */
  submit(text: string): void | Promise<void>;
  /** For a field that acts as it is typed in. `esc` calls it with "". */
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

export interface Menu {
  title: string;
  text?: string;
  choices: { key: string; label: string; run(): void | Promise<void> }[];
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
  /** For the stories that are selected, at work or next. */
  routes: Readonly<Record<string, Route>>;
  live: Live;
  /** A loop that ended says so; a dead one just vanished. */
  link: "starting" | "up" | "ended" | "dead";
  /** Whether this screen started the loop. */
  owner: boolean;
  /** The screen closes when the loop does. */
  leaving: boolean;
  /** The exit code, once Ctrl+C or a signal has come. */
  interrupted?: ExitCode;
  /** The operator's own requests that this screen has seen, by id. */
  errands: ReadonlyMap<string, string>;
  /** The oldest open ask, which is the one that keys answer. */
  shown?: { ask: Live["asks"][number]; since: number; document: Document };

  selected?: string;
  /** Whether the selection goes to each story as its stage starts. */
  following: boolean;
  filter: string;
  stream?: Stream;
  folds: Folds;
  focus: Pane;
  positions: Partial<Record<Pane, Position>>;
  search?: { pane: Pane; query: string; found?: Anchor };
  page?: Page;
  field?: Field;
  drafts: Readonly<Record<string, Draft>>;
  history: string[];
  menu?: Menu;
  /** Stays until the next key. Good news goes by itself after a while. */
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
    errands: new Map(),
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

export function selectedStory({ board, selected }: State): Story | undefined {
  return board.stories.get(selected ?? "");
}

export function selectedNote({ notes, selected }: State): Note | undefined {
  return notes.get(selected ?? "");
}

export function selectedProposal({ board, selected }: State): string | undefined {
  return board.proposals.find((id) => id === selected);
}

export function stageOn({ live }: State, id: string | undefined): StageFigures | undefined {
  return live.active.find(({ story }) => story === id);
}

/** The running agent that steering and aborting are meant for: the selected story's, or else the only one. */
export function agentAtWork({ live, selected, atWork }: State): StageFigures | undefined {
  const agents = live.active.filter(({ stage }) => stage !== "land");
  return agents.find(({ story }) => story === selected) ?? (atWork.length > 1 ? undefined : agents[0]);
}

export function nextUp(state: State): Candidate | undefined {
  return state.board.ready.find(({ story }) => !stageOn(state, story.id));
}

export function streamOf({ stream, selected }: State): Stream | undefined {
  return stream && stream.id === selected && !stream.isEmpty ? stream : undefined;
}

export function positionOf(state: State, pane: Pane): Position {
  return state.positions[pane] ?? (pane === "main" && streamOf(state) ? "end" : TOP);
}

export function isDown({ link }: State): boolean {
  return link === "ended" || link === "dead";
}
