// The figures as tables of text, for the command, the screen and retrospectives.

import { count, dollars, oneLine, thousands } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import { promptTokens } from "../../workflow/cost.ts";
import type { Spending } from "./digest.ts";
import type { figuresOf, Rate, Spread, Stats } from "./stats.ts";

export interface Table {
  title: string;
  /**
   * The column headings, or none for a list of labels and values. Under headings, all columns but the first hold
   * figures.
   */
  head: string[];
  rows: string[][];
}

const STORIES_SHOWN = 20;

/** The tables that `stats` shows, or none if nothing has run yet. */
function statsTables(stats: Stats): Table[] {
  if (stats.started === 0 && stats.models.length === 0) return [];
  const { stages, roles, models, agents, stories } = stats;
  const spending = ["Cost", "Calls", "Tokens in", "Tokens out"];
  const tables = [
    {
      title: `From ${stats.from?.slice(0, 10)} to ${stats.to?.slice(0, 10)}`,
      head: [],
      rows: [...totalRows(stats), ...figureRows(stats), ...pullRows(stats)],
    },
    {
      title: "Time per stage",
      head: ["Stage", "Runs", "Mean", "Total"],
      rows: stages.map((each) => [
        each.stage,
        `${each.runs}`,
        formatDuration(each.meanMs),
        formatDuration(each.totalMs),
      ]),
    },
    { title: "Cost per role", head: ["Role", ...spending], rows: roles.map((each) => spendingRow(each.role, each)) },
    {
      title: "Cost per model",
      head: ["Model", ...spending],
      rows: models.map((each) => spendingRow(each.model, each)),
    },
    {
      title: "Back ends and models, by the stories that they began",
      head: ["Role and agent", "First pass", "Per story"],
      rows: agents.flatMap(({ role, backend, model, firstPass, cost }, index) => [
        ...(agents[index - 1]?.role === role ? [] : [[role, "", ""]]),
        [`  ${oneLine(`${backend} ${model}`, 40)}`, share(firstPass), dollars(cost?.mean ?? 0, !cost)],
      ]),
    },
    {
      ...storyTable(stories.slice(-STORIES_SHOWN)),
      ...(stories.length > STORIES_SHOWN && { title: `The last ${STORIES_SHOWN} stories; \`stats --json\` has all` }),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

export function statsLines(stats: Stats): string[] {
  const tables = statsTables(stats);
  if (tables.length === 0) return ["No agent has run here yet, so there is nothing to count."];
  return tables.flatMap((table) => ["", table.title, ...aligned(table)]).slice(1);
}

export function figureRows(figures: ReturnType<typeof figuresOf>): string[][] {
  return [
    ["Cycle time", spread(figures.cycleMs, formatDuration)],
    ["Cost per story", spread(figures.storyCost, dollars)],
    ["First pass", share(figures.firstPass)],
    ["Escalation", share(figures.escalation)],
    ["Merge success", share(figures.mergeSuccess)],
    ["Rework", share(figures.rework)],
  ];
}

export function storyTable(stories: Stats["stories"]): Table {
  return {
    title: "Stories",
    head: ["Story", "Cycle", "Cost", "Attempts", "Rejections", "Reworks"],
    rows: stories.map(({ id, cycleMs, cost, costUnknown, attempts, rejections, reworks }) => [
      oneLine(id),
      cycleMs === null ? "-" : formatDuration(cycleMs),
      dollars(cost, costUnknown),
      ...[attempts, rejections, reworks].map(String),
    ]),
  };
}

function totalRows({ started, landed, cost, costUnknown, costOutsideStories: outside }: Stats): string[][] {
  return [
    ["Stories", `${started} started, ${landed} landed`],
    ["Cost", dollars(cost, costUnknown) + (outside > 0 ? `, with ${dollars(outside)} outside stories` : "")],
  ];
}

function pullRows({ pullRequests: { opened, merged, closed, returned } }: Stats): string[][] {
  const causes = Object.entries(returned).flatMap(([cause, times]) =>
    times > 0 ? `${cause} ${count(times, "time")}` : [],
  );
  return [
    ...(opened > 0 ? [["Pull requests", `${opened} opened, ${merged} merged, ${closed} closed`]] : []),
    ...(causes.length > 0 ? [["Returned for", causes.join(", ")]] : []),
  ];
}

function spendingRow(name: string, { cost, calls, usage }: Spending): string[] {
  return [oneLine(name, 36), dollars(cost), `${calls}`, thousands(promptTokens(usage)), thousands(usage.output)];
}

function spread(values: Spread | null, format: (value: number) => string): string {
  return values ? `median ${format(values.median)}, mean ${format(values.mean)}, p90 ${format(values.p90)}` : "-";
}

function share({ count, of, rate }: Rate): string {
  return rate === null ? "-" : `${Math.round(rate * 100)}% (${count} of ${of})`;
}

function aligned({ head, rows }: Table): string[] {
  const all = head.length > 0 ? [head, ...rows] : rows;
  const widthOf = (column: number) => Math.max(...all.map((row) => row[column]?.length ?? 0));
  const padded = (cell: string, column: number) =>
    column > 0 && head.length > 0 ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  return all.map((row) => `  ${row.map(padded).join("  ")}`.trimEnd());
}
