// What a headless loop prints for people.

import { dollars, oneLine, plain } from "../../base/text.ts";
import { describe } from "../../workflow/describe.ts";
import type { Event, EventOf, Report } from "../../workflow/event.ts";
import { subjectOf } from "../../workflow/tool-call.ts";

const LONGEST_CALL = 120;
const LONGEST_REASON = 400;
const MOST_LISTED = 20;

/** The text to print for an event. Undefined for those that `ralph-tui tail` shows and a log can do without. */
export function linesFor(event: Event): string | undefined {
  if (event.type === "loop.end") return closingReport(event);
  const words = wordsFor(event);
  const time = new Date(event.ts).toTimeString().slice(0, 8);
  return words && [time, event.story, words].filter(Boolean).join("  ");
}

function wordsFor(event: Event): string | undefined {
  if (event.type === "tool.start")
    return (event.parent ? "    " : "  ") + oneLine(`${event.tool} ${subjectOf(event)}`, LONGEST_CALL);
  // The diff and the output that a person is asked to approve are worth their lines.
  if (event.type === "story.held" && event.kind === "checks") return `held: ${plain(event.reason)}`;
  return describe(event);
}

function closingReport({ reason, exit, report }: EventOf<"loop.end">): string {
  const sections = report ? sectionsOf(report).filter(Boolean) : [];
  return plain(["", ...sections, `Ended: ${reason} (exit ${exit})`].join("\n"));
}

function sectionsOf(report: Report): string[] {
  const withReason = ({ id, reason }: { id: string; reason: string }) => `${id}  ${oneLine(reason, LONGEST_REASON)}`;
  const landed = report.landed.map(({ id, commit, title }) => `${id}  ${commit.slice(0, 7)}  ${oneLine(title)}`);
  const warnings = report.warnings.map(({ id, text }) => `${id}  ${oneLine(text)}`);
  const toAccept = report.toAccept.length > 0 ? [report.toAccept.join(", ")] : [];
  return [
    section("Landed", landed),
    section("Warnings", warnings, Number.POSITIVE_INFINITY),
    section("Blocked (`ralph-tui unblock ID [ANSWER]`)", report.blocked.map(withReason)),
    section("Waiting", report.waiting.map(withReason)),
    section("Waiting for you to try (`ralph-tui show`, `accept` or `feedback`)", toAccept),
    wantedRules(report.wantedRules),
    `Cost: ${dollars(report.cost, report.costUnknown)}`,
  ];
}

function section(heading: string, lines: string[], most = MOST_LISTED): string {
  const more = lines.length > most ? [`… and ${lines.length - most} more; see \`ralph-tui status\``] : [];
  return lines.length > 0 ? [`${heading}:`, ...lines.slice(0, most), ...more].join("\n  ") : "";
}

function wantedRules(rules: string[]): string {
  if (rules.length === 0) return "";
  const entries = rules.map((rule) => `      - ${JSON.stringify(rule)}`);
  return [
    "Permission requests were denied because nobody was there. These rules in ralph.yaml would allow them:",
    "  permissions:",
    "    allow:",
    ...entries,
  ].join("\n");
}
