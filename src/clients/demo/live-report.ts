// What came of a live demo, in Markdown that can be pasted into a bug report.

import manifest from "../../../package.json" with { type: "json" };
import { sum } from "../../base/collections.ts";
import { EXIT } from "../../base/errors.ts";
import { dollars, oneLine, plain } from "../../base/text.ts";
import type { Event, EventOf } from "../../workflow/event.ts";
import { subjectOf } from "../../workflow/tool-call.ts";

const LONGEST_LINE = 500;

/** Gives the journal's events of one type. */
type EventsOf = <Type extends Event["type"]>(type: Type) => EventOf<Type>[];

/** Sums up a journal, whose secrets are already hidden. `version` is Claude Code's. */
export function liveReport(events: Event[], version?: string): string {
  const of: EventsOf = (type) => events.filter((event): event is EventOf<typeof type> => event.type === type);
  const [start] = of("loop.start");
  const end = of("loop.end").at(-1);
  const titles = new Map(
    of("loop.end").flatMap(({ report }) => report?.landed.map(({ id, title }) => [id, title]) ?? []),
  );
  const unfinished = [...(end?.report?.blocked ?? []), ...(end?.report?.waiting ?? [])];
  const sections = [
    list("ralph-tui demo --live", [
      `ralph-tui ${manifest.version}, Node ${process.versions.node}, ${process.platform} ${process.arch}`,
      start
        ? `Back end: ${start.backend}${version ? ` ${version}` : ""}, paid by ${start.billing}`
        : "The loop did not start",
      `Models: ${[...new Set(of("model.usage").map(({ model }) => model))].join(", ") || "none answered"}`,
      ...(end ? [`Ended: ${end.reason} (exit ${end.exit})`] : []),
    ]),
    list(
      "Landed",
      of("story.landed").map(({ story = "", commit }) => `${story} ${commit.slice(0, 7)} ${titles.get(story) ?? ""}`),
    ),
    list(
      "Blocked or waiting",
      unfinished.map(({ id, reason }) => `${id} ${reason}`),
    ),
    roleTable(of),
    list(
      "Permission requests",
      of("permission.ask").map((ask) => `${ask.role}: ${ask.tool} ${subjectOf(ask)} (${ask.rule})`),
    ),
    list("What the provider refused, and other notices", [
      ...of("provider.wait").map(({ reason }) => reason),
      ...of("notice").map(({ text }) => text),
      ...(end?.exit === EXIT.failed ? [end.reason] : []),
    ]),
    list(
      "Stages without a verdict",
      of("stage.end").flatMap(({ role, result, verdict }) => (verdict ? [] : `${role}: ${result}`)),
    ),
  ];
  return plain(sections.join("\n\n"));
}

function roleTable(of: EventsOf): string {
  const roleOf = new Map(of("stage.start").map(({ run, role }) => [run, role]));
  const spending = of("model.usage").map((event) => ({ ...event, role: event.subAgent ?? roleOf.get(event.run) }));
  const row = (name: string, isIn: (each: { role?: string }) => boolean) => {
    const spent = spending.filter(isIn);
    const turns = spent.filter(({ isCorrection }) => !isCorrection).length;
    const cost = sum(spent.map((each) => each.cost));
    const asks = of("permission.ask").filter(isIn).length;
    const isPartial = of("stage.end").some((each) => isIn(each) && each.costUnknown);
    return `| ${name} | ${turns} | ${asks} | ${dollars(cost, isPartial)} |`;
  };
  const roles = new Set([...roleOf.values(), ...spending.flatMap(({ role }) => role ?? [])]);
  return [
    "| Role | Turns | Permission requests | Cost |\n| --- | --- | --- | --- |",
    ...[...roles].map((name) => row(name, ({ role }) => role === name)),
    row("All", () => true),
  ].join("\n");
}

/** A list under a heading. A line that repeats is given once, with its count. */
function list(heading: string, lines: string[]): string {
  const items = [...new Set(lines)].map((line) => {
    const times = lines.filter((each) => each === line).length;
    return `- ${oneLine(line, LONGEST_LINE)}${times > 1 ? ` (${times} times)` : ""}`;
  });
  return `### ${heading}\n\n${items.join("\n") || "None."}`;
}
