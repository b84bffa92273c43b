// The lines around the panes: a broken backlog's error above them, and the latest news below.

import { oneLine } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { backendsInWords, queueInWords } from "../../../workflow/describe.ts";
import type { Session } from "../../../workflow/event.ts";
import { QUEUE_ORDER } from "../../../workflow/selection.ts";
import { stageOf } from "../../../workflow/stages.ts";
import type { Board } from "../board.ts";
import { stageAfter, stageName } from "../route.ts";
import { isTiny, nextUp, type State } from "../state.ts";
import { type Line, type Style, span } from "../text/line.ts";
import { firstLines, marked, shortened, wrap } from "../text/wrap.ts";

/** How long a notice stays. It goes sooner once work has moved on. */
const NOTICE_MS = { latest: 60_000, overtaken: 10_000 };
/** From this height on, an error or the news may take more lines. */
const ROOMY_HEIGHT = 20;

/** Why the backlog file cannot be read. Empty while it can. */
export function backlogErrorLines({ backlogError, size }: Pick<State, "backlogError" | "size">): Line[] {
  if (!backlogError) return [];
  const text = `${backlogError.trim()}\nThis is the last good view. Mend the file, and the screen goes on.`;
  return firstLines(
    marked([span(" ✗ ", "red", "bold")], text, size.width - 1, "red"),
    size.height >= ROOMY_HEIGHT ? 5 : 2,
  );
}

/** The latest news or else what runs next, and at first who pays. A tiny screen gives them up for a dialog. */
export function statusLines(state: State): Line[] {
  if (isTiny(state) && (state.field || state.menu) && !state.message) return [];
  const { live, link, size } = state;
  const usual = size.height >= ROOMY_HEIGHT ? 3 : 2;
  // A refusal ends with its remedy, and goes at the next key, so it may take more room.
  const most = state.message?.ok === false ? Math.max(usual, Math.floor(size.height / 2) - 1) : usual;
  const width = size.width - 2;
  const isFresh = link === "up" && live.state === "paused" && live.active.length === 0 && !live.last;
  const facts = isFresh && live.session && !state.field && !state.page ? wrap(factsOf(live.session), width) : [];
  const news = newsOf(state);
  const lines = news ? wrap([span(inOneLine(news[0]), news[1])], width) : [outlook(state)];
  return [...shortened(facts, usual, width), ...shortened(lines, most, width)];
}

/** Joins the lines of a text, with a dot between those that would run into each other. */
function inOneLine(text: string): string {
  return oneLine(text.trim().replace(/(?<=[^\s.:,;?!])\n+/g, " · "), 1000);
}

/** Who pays and what verifies the work, which the operator should know before the first call. */
function factsOf(session: Session): Line {
  const { hive, setup, format, checks } = session;
  const fact = (name: string, value?: string) => (value ? [span(` · ${name} `, "dim"), span(oneLine(value))] : []);
  return [
    span(hive ? "hive " : "back end ", "dim"),
    span(hive ?? backendsInWords(session)),
    ...(checks.length > 0
      ? fact("checks:", checks.join(", "))
      : [span(" · no checks, so work is unverified", "yellow")]),
    ...fact("setup:", setup),
    ...fact("format:", format),
  ];
}

/** The most pressing thing to tell the operator, if there is any. */
function newsOf({ message, link, live, leaving, now }: State): [string, Style] | undefined {
  if (live.wait && (!message || message.ok)) {
    const left = Math.max(1, Math.ceil((Date.parse(live.wait.until) - now) / 1000)) * 1000;
    return [`Trying again in ${formatDuration(left)}: ${live.wait.reason}`, "yellow"];
  }
  if (message) return [message.text, message.ok ? "green" : "red"];
  if (link === "dead") return ["The loop is dead. Its work is kept: press R to restart it.", "red"];
  if (link === "ended") return [`The loop has stopped (${live.reason?.replace(/\.$/, "")}). R restarts it.`, "yellow"];
  if (leaving) return ["Stopping. The screen closes with the loop.", "yellow"];
  // A loop that waits with nothing to do needs no warning: the outlook says as much.
  if (live.reason && link === "up" && live.state !== "waiting") return [live.reason, "yellow"];
  const { notice, active, last } = live;
  if (!notice) return undefined;
  const isOvertaken = [...active, last].some((stage) => stage && stage.startedAt > notice.ts);
  const lasts = isOvertaken ? NOTICE_MS.overtaken : NOTICE_MS.latest;
  return now - Date.parse(notice.ts) < lasts ? [notice.text, "yellow"] : undefined;
}

/** What runs next and why, or why nothing does. */
function outlook(state: State): Line {
  const stages = state.live.active.filter(({ stage }) => stage !== "errand");
  const shown = stages.find(({ story }) => story === state.selected) ?? stages[0];
  if (shown && state.live.state === "paused")
    return [
      span(`Paused in ${stageName(shown.stage)} ${shown.story}`),
      span(" — space goes on; o opens its worktree for your edits", "dim"),
    ];
  if (state.live.queue?.length) return [span("merge queue: ", "dim"), span(queueInWords(state.live.queue))];
  const next = nextUp(state);
  const after = shown && stageAfter(shown.stage, state.routes[shown.story]);
  const working = after && `${stageName(after)} ${shown.story}`;
  if (working && (!next || QUEUE_ORDER.indexOf(next.queue) > QUEUE_ORDER.indexOf("testing")))
    return [span("next: ", "dim"), span(working), span(" — if this stage passes", "dim")];
  if (next) {
    const stage = stageName(state.routes[next.story.id]?.next ?? stageOf(next.story.status));
    return [span("next: ", "dim"), span(`${stage} ${next.story.id}`), span(` — ${next.why}`, "dim")];
  }
  if (state.live.active.length > 0) return [span("next: nothing else is ready", "dim")];
  const [fact, advice] = idleWords(state.board);
  return [span(state.page ? fact : `${fact} ${advice}`, "dim")];
}

function idleWords({ toAccept, waiting, plans, proposals, toApprove }: Board): [fact: string, advice: string] {
  const nothing = "Nothing is ready to run.";
  if (proposals.length > 0) return ["A proposal waits for you.", "Press i to read it."];
  if (plans.length > 0) return ["A plan waits for you.", "Press i to read it."];
  if (toApprove.length > 0) return ["A story waits for your approval.", "Press i to review it."];
  if (toAccept.length > 0) return [nothing, "Press i to look over what has landed."];
  if (waiting.size > 0) return [nothing, "The queues say what each story waits for."];
  return [nothing, "For more, press : and type /plan or /add."];
}
