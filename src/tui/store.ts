// The store. Each change passes through the rules below, so the parts of the state that follow from others always do.
import { createStore, type StoreApi } from "zustand/vanilla";
import { withoutAttachments } from "./attachments.ts";
import { boardOf, itemNear } from "./board.ts";
import { type State, stageOn } from "./state.ts";
import { askDocument } from "./views/ask.ts";

export type Store = Omit<StoreApi<State>, "setState"> & { setState(change: Partial<State>): void };

type Rule = (state: State, before: State) => Partial<State> | undefined;

const errandsSeen: Rule = ({ live, errands }) => {
  const running = live.active.filter(({ stage }) => stage === "errand").map(({ story }) => [story, ""] as const);
  const answered = live.errands.map(({ id, request }) => [id, withoutAttachments(request)] as const);
  const news = [...running, ...answered].filter(([id, request]) => !errands.has(id) || (request && !errands.get(id)));
  return news.length > 0 ? { errands: new Map([...errands, ...news]) } : undefined;
};

const boardRedrawn: Rule = ({ backlog, live, errands, notes, filter }, before) => {
  const sameHolds = live === before.live || JSON.stringify(live.holds) === JSON.stringify(before.live.holds);
  const sameItems = backlog === before.backlog && errands === before.errands && notes === before.notes;
  if (sameItems && sameHolds && filter === before.filter) return;
  return { board: boardOf(backlog, live.holds, { errands, notes, filter }) };
};

const selectionOnTheBoard: Rule = ({ board, selected, filter }, before) => {
  if (board === before.board || board.rowOf.has(selected ?? "")) return;
  if (filter !== before.filter || !selected) return { selected: itemNear(board, -1, 1) };
  const earlier = [...before.board.rowOf.keys()];
  const next = earlier.slice(earlier.indexOf(selected) + 1).find((id) => board.rowOf.has(id));
  return { selected: next ?? itemNear(board, board.rows.length, -1) };
};

/** The selection never moves under a page, a menu or a field, which are about the story that was selected. */
const selectionFollowsWork: Rule = (state) => {
  if (!state.following || state.page || state.menu || state.field || stageOn(state, state.selected)) return;
  const working = state.live.active.find(({ story }) => state.board.rowOf.has(story));
  return working && { selected: working.story };
};

const newSelectionStartsAfresh: Rule = ({ selected, positions, folds: { expanded } }, before) =>
  selected === before.selected
    ? undefined
    : { positions: { ask: positions.ask }, search: undefined, folds: { expanded } };

const followingDropsThePick: Rule = ({ positions, folds }, before) =>
  folds.picked && positions.main !== before.positions.main && typeof positions.main !== "object"
    ? { folds: { ...folds, picked: undefined } }
    : undefined;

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

/** What the operator was told a while ago must not hide what the loop has to say now. */
const messageOvertaken: Rule = ({ live, message, field }, { live: earlier }) => {
  if (!message || field || live === earlier) return;
  const hasNews = (live.reason && live.reason !== earlier.reason) || live.notice?.ts !== earlier.notice?.ts;
  const hasMovedOn = message.ok && live.active.length < earlier.active.length;
  return hasNews || hasMovedOn ? { message: undefined } : undefined;
};

const RULES = [
  errandsSeen,
  boardRedrawn,
  selectionOnTheBoard,
  selectionFollowsWork,
  newSelectionStartsAfresh,
  followingDropsThePick,
  oldestAskShown,
  messageOvertaken,
];

export function createScreenStore(initial: State): Store {
  const store = createStore<State>(() => initial);
  const setState = (change: Partial<State>) =>
    store.setState((before) =>
      RULES.reduce((state, rule) => Object.assign(state, rule(state, before)), { ...before, ...change }),
    );
  return { ...store, setState };
}
