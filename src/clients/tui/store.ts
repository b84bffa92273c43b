// The store. Each change passes through the rules below, so the parts of the state that follow from others always do.
import { createStore, type StoreApi } from "zustand/vanilla";
import type { Live } from "../../workflow/live.ts";
import { IN_FLIGHT } from "../../workflow/story.ts";
import { withoutAttachments } from "./attachments.ts";
import { boardOf, filtered } from "./board.ts";
import { itemNear } from "./listing.ts";
import type { State } from "./state.ts";
import { askDocument } from "./views/ask.ts";

export type Store = Omit<StoreApi<State>, "setState"> & { setState(change: Partial<State>): void };

/** Gives the further change that `state` calls for. `before` is the state as it was. */
type Rule = (state: State, before: State) => Partial<State> | undefined;

/** Remembers each ad-hoc run and proposal that the snapshot names. */
const adHocRunsSeen: Rule = ({ live, adHocRuns }) => {
  const running = live.active.filter(({ stage }) => stage === "errand").map(({ story }) => [story, ""] as const);
  const answered = live.errands.map(({ id, request }) => [id, withoutAttachments(request)] as const);
  const proposed = live.proposals.map(({ id, title }) => [id, title] as const);
  const news = [...running, ...answered, ...proposed].filter(
    ([id, request]) => !adHocRuns.has(id) || (request && !adHocRuns.get(id)),
  );
  return news.length > 0 ? { adHocRuns: new Map([...adHocRuns, ...news]) } : undefined;
};

/** The ids of the proposals that wait for the operator, which one that is being revised does not. */
function waitingProposals({ proposals, active }: Live): string[] {
  return proposals.flatMap(({ id }) => (active.some(({ story }) => story === id) ? [] : id));
}

/** Builds or filters the board again when what it is made of has changed. */
const boardRedrawn: Rule = ({ backlog, live, adHocRuns, notes, filter, board: given }, before) => {
  const waits = (live: Live) => JSON.stringify([live.holds, waitingProposals(live)]);
  const sameHolds = live === before.live || waits(live) === waits(before.live);
  const sameItems = backlog === before.backlog && adHocRuns === before.adHocRuns && notes === before.notes;
  // A filter that is being typed comes with its board.
  const needsFiltering = filter !== before.filter && given === before.board;
  if (sameItems && sameHolds) return needsFiltering ? { board: filtered(given, filter) } : undefined;
  const board = boardOf(backlog, live.holds, { adHocRuns, proposals: waitingProposals(live), notes });
  return { board: filter ? filtered(board, filter) : board };
};

/** Moves a selection that has left the board to its nearest neighbour. */
const selectionOnTheBoard: Rule = ({ board, selected, filter }, before) => {
  if (board === before.board || board.rowOf.has(selected ?? "")) return;
  if (filter !== before.filter || !selected) return { selected: itemNear(board, -1, 1) };
  const earlier = [...before.board.rowOf.keys()];
  const next = earlier.slice(earlier.indexOf(selected) + 1).find((id) => board.rowOf.has(id));
  return { selected: next ?? itemNear(board, board.rows.length, -1) };
};

/**
 * Keeps a story in `atWork` between two stages, where no snapshot lists it, until it rests or another needs its place.
 */
const workKeepsItsPlace: Rule = ({ live, board, atWork, link }, before) => {
  if (live === before.live && board === before.board) return;
  const isRunning = link === "up" && live.state === "running";
  const active = live.active.map(({ story }) => story);
  const fresh = active.filter((id) => !atWork.includes(id));
  const goesOn = (id: string) =>
    isRunning && IN_FLIGHT.some((status) => status === board.stories.get(id)?.status) && !board.waiting.has(id);
  const staying = atWork.filter((id) => active.includes(id) || goesOn(id));
  const hasRoom = fresh.length === 0 || staying.length + fresh.length <= (live.session?.concurrency ?? 1);
  const keepers = hasRoom ? staying : active;
  // A newcomer takes the place of one that leaves, so that the others' tabs do not move.
  const kept = atWork.flatMap((id) => (keepers.includes(id) ? id : (fresh.shift() ?? [])));
  return { atWork: [...kept, ...fresh] };
};

/**
 * Moves the selection to a story at work, but never under a page, a menu or a field, which are about the selected one.
 */
const selectionFollowsWork: Rule = (state) => {
  const { following, page, menu, field, atWork, selected = "", board } = state;
  if (!following || page || menu || field || atWork.includes(selected)) return;
  const working = atWork.find((id) => board.rowOf.has(id));
  return working ? { selected: working } : undefined;
};

/** Forgets the scrolling, the search and the picked call when the selection moves. */
const newSelectionStartsAfresh: Rule = ({ selected, positions, folds: { expanded } }, before) =>
  selected === before.selected
    ? undefined
    : { positions: { ask: positions.ask }, search: undefined, folds: { expanded } };

/** Forgets the picked call when the output goes back to following its end. */
const followingDropsThePick: Rule = ({ positions, folds }, before) =>
  folds.picked && positions.main !== before.positions.main && typeof positions.main !== "object"
    ? { folds: { ...folds, picked: undefined } }
    : undefined;

/** Shows the oldest open approval, and notes since when. */
const oldestAskShown: Rule = ({ live, shown, positions, page, focus, field, clock }) => {
  const [ask] = live.asks;
  if (ask?.id === shown?.ask.id && ask?.askedAt === shown?.ask.askedAt) return;
  return {
    shown: ask && { ask, since: clock(), document: askDocument(ask) },
    positions: { ...positions, ask: undefined },
    page: page?.kind === "ask" ? undefined : page,
    focus: !ask && focus === "ask" && !field ? "queues" : focus,
  };
};

/** Clears the message once the loop has newer news, which it would hide. */
const messageOvertaken: Rule = ({ live, message, field }, { live: earlier }) => {
  if (!message || field || live === earlier) return;
  // Why an idle loop waits is not shown, and changes with each story that is closed or blocked.
  const hasNews =
    (live.reason && live.reason !== earlier.reason && live.state !== "waiting") ||
    live.notice?.ts !== earlier.notice?.ts;
  const hasMovedOn = message.ok && live.active.length < earlier.active.length;
  return hasNews || hasMovedOn ? { message: undefined } : undefined;
};

const RULES = [
  adHocRunsSeen,
  boardRedrawn,
  selectionOnTheBoard,
  workKeepsItsPlace,
  selectionFollowsWork,
  newSelectionStartsAfresh,
  followingDropsThePick,
  oldestAskShown,
  messageOvertaken,
];

/** Creates the store. Its `setState` applies the rules, in order, to each change. */
export function createScreenStore(initial: State): Store {
  const store = createStore<State>(() => initial);
  const setState = (change: Partial<State>) =>
    store.setState((before) =>
      RULES.reduce((state, rule) => Object.assign(state, rule(state, before)), { ...before, ...change }),
    );
  return { ...store, setState };
}
