import { count, dollars, oneLine } from "../../../base/text.ts";
import { holdOn } from "../../../workflow/hold.ts";
import type { State } from "../state.ts";
import { firstThatFits, joined, type Line, lineWidth, type Style, span, spread } from "../text/line.ts";

const STATES = {
  starting: ["◌ starting", "dim"],
  running: ["▶ running", "green"],
  paused: ["‖ paused", "yellow"],
  waiting: ["◌ waiting", "yellow"],
  stopped: ["■ stopped", "red"],
  dead: ["✗ loop dead", "red"],
} as const satisfies Record<string, [string, Style]>;

function stateOf({ link, live }: State): keyof typeof STATES {
  if (link !== "up") return link === "ended" ? "stopped" : link;
  // The loop waits for a story, but an ask is spending money.
  const isAsking = live.state === "waiting" && !live.wait && live.active.some(({ stage }) => stage === "errand");
  return isAsking ? "running" : live.state;
}

export interface Need {
  words: string;
  short: string;
  ids: string[];
}

/** What waits for the operator, most urgent first. */
export function needsOf(state: State): Need[] {
  const { live, board } = state;
  const held = Object.keys(live.holds).filter((id) => {
    const story = board.stories.get(id);
    // Plans are counted apart, and a pull request that waits for GitHub needs nobody.
    const kind = story && holdOn(story, state.live.holds)?.kind;
    return kind && kind !== "plan" && kind !== "remote";
  });
  const asks = live.asks.map(({ id }) => id);
  return [
    { ids: asks, words: count(asks.length, "approval"), short: "?" },
    { ids: board.plans, words: `${count(board.plans.length, "plan")} to approve`, short: "P" },
    { ids: board.proposals, words: count(board.proposals.length, "proposal"), short: "+" },
    { ids: board.blocked, words: `${board.blocked.length} blocked`, short: "✗" },
    { ids: held, words: `${held.length} held`, short: "⊘" },
    { ids: board.questions, words: count(board.questions.length, "question"), short: "Q" },
    { ids: board.toAccept, words: `${board.toAccept.length} to accept`, short: "●" },
    { ids: live.errands.map(({ id }) => id), words: `${live.errands.length} to file`, short: "»" },
  ].filter(({ ids }) => ids.length > 0);
}

export function headerLine(state: State): Line {
  const { backlog, board, live, size } = state;
  const { session } = live;
  const [word, colour] = STATES[stateOf(state)];
  const status = [span(word, colour, "bold")];
  const project = [span(oneLine(backlog.project, 40), "bold")];
  const place = joined([project, session ? [span(session.base, "dim")] : []]);
  const landed = [span(`${board.landed}/${board.total}`), span(" landed", "dim")];
  const cost = [span(dollars(live.cost))];
  const payer = session ? [span(`${session.backend} (${session.billing})`, "dim")] : [];
  const unverified = session?.checks.length === 0 ? [span("unverified", "yellow")] : [];

  const needs = needsOf(state);
  const long = joined(needs.map(({ words }) => [span(words, "yellow", "bold")]));
  const short = needs.map(({ short, ids }) => span(` ${short}${ids.length}`, "yellow", "bold"));
  // Ideas can wait, so they ring no bell and give way to all else.
  const ideas = board.ideas.length > 0 ? [span(count(board.ideas.length, "idea"), "dim")] : [];
  const wordings = [
    [status, place, landed, cost, payer, unverified, ideas],
    [status, place, landed, cost, payer, unverified],
    [status, project, landed, cost, payer, unverified],
    [status, project, landed, cost, unverified],
    [status, project, landed, cost],
    [status, project, cost],
    [status, project],
  ].map((parts) => joined(parts, span("  ")));

  const width = size.width - 2;
  const room = (wording: number) => width - lineWidth(wordings.at(wording) ?? []) - 1;
  const right = lineWidth(long) < room(-2) ? long : firstThatFits([short, []], room(-1));
  return [span(" "), ...spread(firstThatFits(wordings, width - lineWidth(right) - 2), right, width)];
}

export function windowTitle(state: State): string {
  const needs = needsOf(state).map(({ words }) => words);
  const news = needs.length > 0 && state.link === "up" ? `(!) ${needs.join(", ")}` : STATES[stateOf(state)][0];
  return `${news} · ${state.backlog.project} · ralph-tui`;
}
