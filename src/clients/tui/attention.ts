// What needs the operator's attention, for the header, the window's title and the bell.

import { count } from "../../base/text.ts";
import { awaitsLanding, holdOn } from "../../workflow/hold.ts";
import { isDown, type State } from "./state.ts";
import type { Terminal } from "./terminal/terminal.ts";
import type { Style } from "./text/line.ts";

const STATUSES = {
  starting: ["◌ starting", "dim"],
  running: ["▶ running", "green"],
  paused: ["‖ paused", "yellow"],
  waiting: ["◌ waiting", "yellow"],
  stopped: ["■ stopped", "red"],
  dead: ["✗ loop dead", "red"],
} as const satisfies Record<string, [string, Style]>;

/** The loop's state in a word, with its style. */
export function loopStatusOf({ link, live }: Pick<State, "link" | "live">): readonly [string, Style] {
  if (link !== "up") return STATUSES[link === "ended" ? "stopped" : link];
  // The loop waits for a story, but an ask is spending money.
  const isAsking = live.state === "waiting" && !live.wait && live.active.some(({ stage }) => stage === "errand");
  return STATUSES[isAsking ? "running" : live.state];
}

/** One kind of thing that waits for the operator, in words and as a mark for a narrow screen. */
interface Need {
  words: string;
  mark: string;
  ids: string[];
}

/** What waits for the operator, most urgent first. */
export function needsOf({ live, board }: Pick<State, "live" | "board">): Need[] {
  const held = Object.keys(live.holds).filter((id) => {
    const story = board.stories.get(id);
    // Plans and landings are counted apart, and a pull request that waits for GitHub needs nobody.
    const kind = story && holdOn(story, live.holds)?.kind;
    return kind && kind !== "plan" && !awaitsLanding(kind) && kind !== "remote";
  });
  const asks = live.asks.map(({ id }) => id);
  return [
    { ids: asks, words: count(asks.length, "approval"), mark: "?" },
    { ids: board.plans, words: `${count(board.plans.length, "plan")} to approve`, mark: "P" },
    { ids: board.toApprove, words: `${board.toApprove.length} to approve`, mark: "A" },
    { ids: board.proposals, words: count(board.proposals.length, "proposal"), mark: "+" },
    { ids: board.blocked, words: `${board.blocked.length} blocked`, mark: "✗" },
    { ids: held, words: `${held.length} held`, mark: "⊘" },
    { ids: board.questions, words: count(board.questions.length, "question"), mark: "Q" },
    { ids: board.toAccept, words: `${board.toAccept.length} to accept`, mark: "●" },
    { ids: live.errands.map(({ id }) => id), words: `${live.errands.length} to file`, mark: "»" },
  ].filter(({ ids }) => ids.length > 0);
}

/** Sets the window's title, and rings the bell when something new needs an operator who may be looking elsewhere. */
export function alertOperator(terminal: Pick<Terminal, "setTitle" | "ring">, state: State, before: State): void {
  if (state.board === before.board && state.live === before.live && state.link === before.link) return;
  terminal.setTitle(windowTitle(state));
  const earlier = needsOf(before);
  const hasNewNeed = needsOf(state).some(({ mark, ids }) => {
    const known = earlier.find((need) => need.mark === mark)?.ids;
    if (known === ids) return false;
    const seen = new Set(known);
    return ids.some((id) => !seen.has(id));
  });
  const hasGone = isDown(state) && before.link === "up" && !state.leaving;
  const pausedItself = state.live.state === "paused" && before.live.state !== "paused" && state.live.reason;
  if (hasNewNeed || hasGone || pausedItself) terminal.ring();
}

function windowTitle(state: State): string {
  const needs = needsOf(state).map(({ words }) => words);
  const news = needs.length > 0 && state.link === "up" ? `(!) ${needs.join(", ")}` : loopStatusOf(state)[0];
  return `${news} · ${state.backlog.project} · ralph-tui`;
}
