// The list of stories, asks, questions and ideas, by queue. Only the rows in view are rendered.
import { memo } from "react";
import { oneLine } from "../../../base/text.ts";
import type { Board } from "../board.ts";
import { inside } from "../layout.ts";
import { GROUPS, type Group, type Row } from "../listing.ts";
import { type State, stageOn } from "../state.ts";
import { firstThatFits, fit, joined, type Line, type Span, span } from "../text/line.ts";
import { wrapText } from "../text/wrap.ts";
import { Pane, type Placement } from "./pane.tsx";
import { Lines, TextLine } from "./text.tsx";
import { useScreen } from "./use-screen.ts";

const CURSOR = span("▸", "cyan", "bold");
const NEEDS_ANSWER = span("?", "yellow", "bold");
const AT_WORK = span("◆", "cyan");
const WAITING = span("⊘", "dim");
const READY = span("○");
const GROUP_MARKS: Partial<Record<Group["name"], Span>> = {
  asks: span("»", "magenta"),
  plans: NEEDS_ANSWER,
  to_approve: NEEDS_ANSWER,
  epics: span("≡", "cyan"),
  uat: span("●", "green"),
  blocked: span("✗", "red"),
  questions: span("?", "yellow"),
  ideas: span("+", "magenta"),
  done: span("✓", "dim"),
  closed: span("–", "dim"),
};

/** The order in which empty queues get a spare line. */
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

export const QueuesPane = memo(function QueuesPane(placement: Placement) {
  const { board, selected = "", filter } = useScreen(({ board, selected, filter }) => ({ board, selected, filter }));
  const { width, height } = inside(placement);
  const title = [span("Queues"), span(filter && ` /${filter}`, "yellow")];

  if (board.rows.length === 0) {
    const words = filter ? "Nothing matches. esc clears the filter." : "No stories.";
    return (
      <Pane {...placement} title={title}>
        <Lines lines={wrapText(words, width, "dim").slice(0, height)} />
      </Pane>
    );
  }

  const at = board.rowOf.get(selected) ?? 0;
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), board.rows.length - height));
  const hasSpareLines = board.rows.length < height && !filter;
  const rows = hasSpareLines ? withEmptyQueues(board, height) : rowsInView(board, top, height, at);
  return (
    // The selection's cursor takes the place of the padding.
    <Pane {...placement} title={title} note={queuesBelow(board, top + height, width - 1)} paddingLeft={0}>
      {rows.map((row) => {
        const { name, size } = row.group;
        if (row.kind === "heading") return <Heading key={`heading ${name}`} name={name} size={size} width={width} />;
        const { id, text } = row;
        if (row.kind === "reason") return <Reason key={`reason ${id}`} text={text} width={width} />;
        return (
          <Item key={`${name} ${id}`} id={id} label={text} group={name} selected={id === selected} width={width} />
        );
      })}
    </Pane>
  );
});

const Heading = memo(function Heading({ width, ...group }: Pick<Group, "name" | "size"> & { width: number }) {
  return <TextLine line={[span(" "), ...headingOf(group)]} maxWidth={width + 1} />;
});

/** Why the item above it waits. */
const Reason = memo(function Reason({ text, width }: { text: string; width: number }) {
  return <TextLine line={[span(`   └ ${oneLine(text, width * 2)}`, "dim")]} maxWidth={width + 1} />;
});

interface ItemProps {
  id: string;
  label: string;
  group: Group["name"];
  selected: boolean;
  width: number;
}

const Item = memo(function Item({ id, label, group, selected, width }: ItemProps) {
  const mark = useScreen((state) => markOf(state, id, group));
  const words = oneLine(label, width * 4);
  const line = selected
    ? [CURSOR, mark, span(" "), ...fit([span(words, "inverse")], width - 2, span(" ", "inverse"))]
    : [span(" "), mark, group === "done" || group === "closed" ? span(` ${words}`, "dim") : span(` ${words}`)];
  return <TextLine line={line} maxWidth={width + 1} />;
});

function markOf(state: State, id: string, group: Group["name"]): Span {
  if (state.live.asks.some(({ story }) => story === id) || state.board.proposals.includes(id)) return NEEDS_ANSWER;
  if (stageOn(state, id)) return AT_WORK;
  return GROUP_MARKS[group] ?? (state.board.waiting.has(id) ? WAITING : READY);
}

function headingOf({ name, size }: Pick<Group, "name" | "size">): Line {
  return [span(name.replaceAll("_", " ").toUpperCase(), size > 0 ? "bold" : "dim"), span(` ${size}`, "dim")];
}

/** The rows from `top` on. The first becomes its queue's heading, unless it is selected or the queue ends there. */
function rowsInView(board: Board, top: number, height: number, selectedAt: number): Row[] {
  const rows = board.rows.slice(top, top + height);
  const [first, second] = rows;
  if (first && top !== selectedAt && second?.kind !== "heading") rows[0] = { kind: "heading", group: first.group };
  return rows;
}

/** All rows, with headings for empty queues on the spare lines, so that a story's whole way is in view. */
function withEmptyQueues({ rows, groups }: Board, height: number): Row[] {
  const empty = BY_INTEREST.filter((name) => !groups.some((group) => group.name === name));
  const headings = empty
    .slice(0, height - rows.length)
    .map((name): Row => ({ kind: "heading", group: { name, size: 0, at: 0 } }));
  return [...rows, ...headings].sort((a, b) => GROUPS.indexOf(a.group.name) - GROUPS.indexOf(b.group.name));
}

/** An arrow if there are rows from `end` on, and as many of the queues down there as fit. */
function queuesBelow({ rows, groups }: Board, end: number, width: number): Line {
  if (end >= rows.length) return [];
  const below = groups.filter((group) => group.at >= end).map(headingOf);
  const wordings = [...below.map((_, less) => below.slice(0, below.length - less)), []].map((named) =>
    joined([[span("↓", "dim")], joined(named)], span(" ")),
  );
  return firstThatFits(wordings, width);
}
