import { oneLine } from "../../domain/text.ts";
import type { Group, Row } from "../board.ts";
import { type State, stageOn } from "../state.ts";
import type { Size } from "../text/document.ts";
import { fit, joined, type Line, type Span, span } from "../text/line.ts";
import { wrapText } from "../text/wrap.ts";
import type { Framed } from "./frame.ts";

const MARKS: Partial<Record<Group["name"], Span>> = {
  asks: span("»", "magenta"),
  uat: span("●", "green"),
  blocked: span("✗", "red"),
  done: span("✓", "dim"),
};

export function queuesPane(state: State, { width, height }: Size): Framed {
  const { board, selected, filter } = state;
  const title = [span("Queues"), span(filter && ` /${filter}`, "yellow")];
  if (board.rows.length === 0)
    return { title, lines: wrapText(filter ? "Nothing matches. esc clears the filter." : "No stories.", width, "dim") };

  const at = board.rowOf.get(selected ?? "") ?? 0;
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), board.rows.length - height));
  const rows = board.rows.slice(top, top + height);
  const lines = rows.map((row) => rowLine(state, row, width));
  // The first line always says which queue is in view.
  if (rows[0] && top !== at) lines[0] = [span(" "), ...heading(rows[0].group)];
  const below = board.groups.filter((group) => group.at >= top + height).map(heading);
  const note = top + height < board.rows.length ? [span(below.length > 0 ? "↓ " : "↓", "dim"), ...joined(below)] : [];
  return { title, lines, note, hasMarks: true };
}

function heading({ name, size }: Group): Line {
  return [span(name.replaceAll("_", " ").toUpperCase(), "bold"), span(` ${size}`, "dim")];
}

function rowLine(state: State, row: Row, width: number): Line {
  if (row.kind === "heading") return [span(" "), ...heading(row.group)];
  if (row.kind === "reason") return [span(`   └ ${oneLine(row.text, width * 2)}`, "dim")];
  const mark = markOf(state, row.id, row.group);
  const words = `${row.id} ${oneLine(row.title, width * 4)}`;
  if (row.id !== state.selected)
    return [span(" "), mark, row.group.name === "done" ? span(` ${words}`, "dim") : span(` ${words}`)];
  const bar = fit([span(` ${words}`, "inverse")], width - 1, span(" ", "inverse"));
  return [span("▸", "cyan", "bold"), mark, ...bar];
}

function markOf(state: State, id: string, group: Group): Span {
  if (state.live.asks.some(({ story }) => story === id)) return span("?", "yellow", "bold");
  if (stageOn(state, id)) return span("◆", "cyan");
  return MARKS[group.name] ?? (state.board.waiting.has(id) ? span("⊘", "dim") : span("○"));
}
