import { oneLine } from "../../../base/text.ts";
import type { Board } from "../board.ts";
import { GROUPS, type Group, type Row } from "../listing.ts";
import { type State, stageOn } from "../state.ts";
import type { Size } from "../text/document.ts";
import { firstThatFits, fit, joined, type Line, type Span, span } from "../text/line.ts";
import { wrapText } from "../text/wrap.ts";
import type { Framed } from "./frame.ts";

const MARKS: Partial<Record<Group["name"], Span>> = {
  asks: span("»", "magenta"),
  plans: span("?", "yellow", "bold"),
  epics: span("≡", "cyan"),
  uat: span("●", "green"),
  blocked: span("✗", "red"),
  questions: span("?", "yellow"),
  ideas: span("+", "magenta"),
  done: span("✓", "dim"),
};

const BY_INTEREST = [
  "review",
  "testing",
  "todo",
  "uat",
  "uat_feedback",
  "in_progress",
  "in_progress_feedback",
  "blocked",
] as const;

export function queuesPane(state: State, { width, height }: Size): Framed {
  const { board, selected, filter } = state;
  const title = [span("Queues"), span(filter && ` /${filter}`, "yellow")];
  if (board.rows.length === 0)
    return { title, lines: wrapText(filter ? "Nothing matches. esc clears the filter." : "No stories.", width, "dim") };

  if (board.rows.length < height && !filter)
    return { title, lines: withEmptyQueues(board, height).map((row) => rowLine(state, row, width)), hasMarks: true };

  const at = board.rowOf.get(selected ?? "") ?? 0;
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), board.rows.length - height));
  const rows = board.rows.slice(top, top + height);
  const lines = rows.map((row) => rowLine(state, row, width));
  // The first line says which queue is in view, unless that queue ends there.
  if (rows[0] && top !== at && rows[1]?.kind !== "heading") lines[0] = [span(" "), ...heading(rows[0].group)];
  const below = board.groups.filter((group) => group.at >= top + height).map(heading);
  const wordings = [...below.map((_, less) => below.slice(0, below.length - less)), []].map((named) =>
    joined([[span("↓", "dim")], joined(named)], span(" ")),
  );
  const note = top + height < board.rows.length ? firstThatFits(wordings, width - 1) : [];
  return { title, lines, note, hasMarks: true };
}

/** Spare lines go to the empty queues, so that a story's whole way is in view. */
function withEmptyQueues({ rows, groups }: Board, height: number): Row[] {
  const empty = BY_INTEREST.filter((name) => !groups.some((group) => group.name === name));
  const headings = empty
    .slice(0, height - rows.length)
    .map((name): Row => ({ kind: "heading", group: { name, size: 0, at: 0 } }));
  return [...rows, ...headings].sort((a, b) => GROUPS.indexOf(a.group.name) - GROUPS.indexOf(b.group.name));
}

function heading({ name, size }: Group): Line {
  return [span(name.replaceAll("_", " ").toUpperCase(), size > 0 ? "bold" : "dim"), span(` ${size}`, "dim")];
}

function rowLine(state: State, row: Row, width: number): Line {
  if (row.kind === "heading") return [span(" "), ...heading(row.group)];
  if (row.kind === "reason") return [span(`   └ ${oneLine(row.text, width * 2)}`, "dim")];
  const mark = markOf(state, row.id, row.group);
  const words = oneLine(row.label, width * 4);
  if (row.id !== state.selected)
    return [span(" "), mark, row.group.name === "done" ? span(` ${words}`, "dim") : span(` ${words}`)];
  const bar = fit([span(words, "inverse")], width - 2, span(" ", "inverse"));
  return [span("▸", "cyan", "bold"), mark, span(" "), ...bar];
}

function markOf(state: State, id: string, group: Group): Span {
  if (state.live.asks.some(({ story }) => story === id) || state.board.proposals.includes(id))
    return span("?", "yellow", "bold");
  if (stageOn(state, id)) return span("◆", "cyan");
  return MARKS[group.name] ?? (state.board.waiting.has(id) ? span("⊘", "dim") : span("○"));
}
