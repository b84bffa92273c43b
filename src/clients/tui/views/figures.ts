// The todo list, and what the context and the money have come to.

import { count, dollars, oneLine, thousands } from "../../../base/text.ts";
import { traitsOf } from "../../../workflow/backends.ts";
import { promptTokens } from "../../../workflow/cost.ts";
import { DEFAULT_CONTEXT } from "../../../workflow/limits.ts";
import { isCostPartial, type Live, type StageFigures } from "../../../workflow/live.ts";
import type { Todo } from "../../../workflow/tool-call.ts";
import { type State, stageOn } from "../state.ts";
import { delegatedInWords } from "../text/delegated.ts";
import { type Block, type Document, documentOf, type Position } from "../text/document.ts";
import { clip, firstThatFits, joined, type Line, lineWidth, type Style, span } from "../text/line.ts";
import { marked, wrap, wrapText } from "../text/wrap.ts";

/** What the gauge takes for the model's window, where an agent does not say how large that is. */
const USUAL_WINDOW = 200_000;
/** The share of a limit from which a figure turns yellow. */
const NEAR_LIMIT = 0.8;

const TODO_MARKS: Record<Todo["status"], { mark: Line; styles: Style[] }> = {
  completed: { mark: [span("✓ ", "green")], styles: ["dim"] },
  in_progress: { mark: [span("◆ ", "cyan")], styles: ["bold"] },
  pending: { mark: [span("○ ", "dim")], styles: [] },
};

/** The figures to show: those of the selected story's stage, or else the one that is running or ran last. */
export function figuresOf(state: State): StageFigures | undefined {
  const { selected = "", atWork, live } = state;
  const own = stageOn(state, selected);
  // Between two of its stages, a story must not seem to have another's todos.
  if (own || atWork.includes(selected)) return own ?? (live.last?.story === selected ? live.last : undefined);
  return live.active[0] ?? live.last;
}

/** The todo list. Each todo takes one line unless it `wraps`. */
export function todosDocument(todos: Todo[], wraps: boolean): Document {
  const blocks = todos.map(({ content, status }): Block => {
    const { mark, styles } = TODO_MARKS[status];
    const text = oneLine(content, 500);
    return (width) => (wraps ? marked(mark, text, width, ...styles) : [[...mark, span(text, ...styles)]]);
  });
  return documentOf(blocks.length > 0 ? blocks : [() => [[span("No todo list.", "dim")]]]);
}

/** The todo list's position: just above the current todo, unless the pane has the focus and was scrolled. */
export function todosPosition(state: State): Position {
  if (state.focus === "todos" && state.positions.todos) return state.positions.todos;
  const todos = figuresOf(state)?.todos ?? [];
  const current = todos.findIndex(({ status }) => status !== "completed");
  return { block: current < 0 ? todos.length : Math.max(0, current - 1), line: 0 };
}

/** The context's size, its compactions (on one line, unless it `wraps`), the sub-agents' bytes and the costs. */
export function contextDocument(figures: StageFigures | undefined, live: Live, wraps: boolean): Document {
  const { usage, compactions = [], truncations = 0, delegated } = figures ?? {};
  const cached = usage && promptTokens(usage) > 0 ? Math.round((100 * usage.cacheRead) / promptTokens(usage)) : 0;
  const sizes = compactions.map(({ before, after }) => `${thousands(before.tokens)}→${thousands(after.tokens)}`);
  const compacted = [span(count(compactions.length, "compaction")), span(` ${sizes.join(", ")}`, "dim")];
  const savings = joined([
    figures?.costUnknown ? [] : [span(`${cached}% cached`)],
    [span(count(truncations, "truncation"))],
  ]);
  return documentOf([
    (width) => [sizeLine(live, figures, width)],
    (width) => (wraps ? wrap(compacted, width) : [clip(compacted, width)]),
    (width) => (delegated ? wrapText(`sub-agents ${delegatedInWords(delegated)}`, width) : []),
    (width) => costLines(live, figures, savings, width),
  ]);
}

/** A gauge of how near the next compaction is. A figure is shown with its limit while that must still be passed. */
function sizeLine({ session }: Live, figures: StageFigures | undefined, width: number): Line {
  const { tokens = 0, messages = 0, window, compactsAt } = figures?.context ?? {};
  const backend = figures?.backend ?? session?.backend;
  const { countsMessages, mayNotReport } = backend ? traitsOf(backend) : { countsMessages: true, mayNotReport: false };
  if (mayNotReport && tokens === 0) return [span("context size unknown", "dim")];
  const limits =
    compactsAt ??
    (countsMessages ? { messages: session?.limits.maxMessages ?? DEFAULT_CONTEXT.maxMessages } : { tokens: window });
  const words = joined([
    countsMessages ? [span(`${messages}${limits.messages ? `/${limits.messages}` : ""} messages`)] : [],
    [span(`${thousands(tokens)}${limits.tokens ? `/${thousands(limits.tokens)}` : ""} tokens`)],
  ]);
  const tokenLimit = limits.tokens ?? (countsMessages ? undefined : USUAL_WINDOW);
  // A compaction needs both limits to be passed, so the gauge shows the one that is further off.
  const share = Math.min(1, limits.messages ? messages / limits.messages : 1, tokenLimit ? tokens / tokenLimit : 1);
  const cells = width >= 60 ? 20 : Math.min(10, width - lineWidth(words) - 1);
  if (cells < 4) return words;
  const full = Math.round(share * cells);
  return [
    span("█".repeat(full), share > NEAR_LIMIT ? "yellow" : "cyan"),
    span(`${"░".repeat(cells - full)} `, "dim"),
    ...words,
  ];
}

/** `above`, and then the three costs. Where those do not fit on one line, the stage's moves up beside `above`. */
function costLines(live: Live, figures: StageFigures | undefined, above: Line, width: number): Line[] {
  const { storyCost, runCost } = live.session?.limits ?? {};
  const stage = spent("stage", figures?.cost ?? 0, figures?.costUnknown);
  const totals = (of: string) => [
    spent("story", figures?.storyCost ?? 0, figures?.costUnknown, of, storyCost),
    spent("run", live.cost, isCostPartial(live), of, runCost),
  ];
  const all = firstThatFits([joined([stage, ...totals(" of $")]), joined([stage, ...totals("/$")], span("  "))], width);
  if (lineWidth(all) <= width) return [above, all];
  return [joined([above, stage]), joined(totals("/$"))].flatMap((line) => wrap(line, width));
}

/** A named cost, with its limit after the words `of`. It turns yellow near the limit. */
function spent(name: string, amount: number, isPartial?: boolean, of = "", limit = Number.POSITIVE_INFINITY): Line {
  const words = dollars(amount, isPartial);
  const figure = amount >= limit * NEAR_LIMIT ? span(words, "yellow", "bold") : span(words);
  return [span(`${name} `, "dim"), figure, span(Number.isFinite(limit) ? `${of}${limit}` : "", "dim")];
}
