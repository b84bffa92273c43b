// What the loop writes on GitHub, and what it tells the engineer of a pull request.

import { count, headAndTail, oneLine, paragraphs, plain } from "../../base/text.ts";
import type { Check } from "../../github/checks.ts";
import type { Faults } from "../../github/pull-request.ts";
import type { Progress } from "../../workflow/progress.ts";
import type { Story } from "../../workflow/story.ts";
import { wholeSummary } from "../../workflow/verdict.ts";

const LONGEST_LOG = 4000;
const LONGEST_REMARK = 2000;
const LONGEST_BODY = 60_000;
const LINES_OF_LOG = 200;
/** How many threads the engineer is given at once. The rest stay unresolved, and so come back with the next poll. */
export const MOST_THREADS = 25;
export const MOST_LOGS = 3;
const NOT_THE_CODE =
  "If no change to the code can mend a check, leave the code alone and report the story blocked, with why.";

/** Defuses markers such as `[skip ci]` in a commit's message, unless they come from the operator's `template`. */
export function withoutSkipping(message: string, template: string): string {
  return message.replace(/\[(?:(?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]|^skip-checks:/gim, (marker) =>
    template.includes(marker) ? marker : marker.replace(/[[\]:]/g, ""),
  );
}

export function requestBody(story: Story, summary: string, progress: Progress): string {
  const { checks, engineer, reviewer, auditor, qa, warnings, unreviewed } = progress;
  const evidence = [
    checks.length > 0 ? `Passed: ${checks.map(({ command }) => `\`${command}\``).join(", ")}` : "No checks were run.",
    ...(engineer?.earlier ?? []).map((text) => `The engineer, on an earlier round: ${text}`),
    reviewer && `Reviewing agent: ${wholeSummary(reviewer)}`,
    auditor && `Security agent: ${wholeSummary(auditor)}`,
    qa && `QA agent: ${wholeSummary(qa)}`,
    unreviewed.length > 0 && `Tests that a reviewing agent added, which nobody reviewed: ${unreviewed.join(", ")}`,
    ...warnings,
  ];
  const sections = [summary, section("Acceptance criteria", story.acceptance), section("Evidence", evidence)];
  return headAndTail(paragraphs(...sections), LONGEST_BODY, "shortened");
}

function section(heading: string, items: (string | false | undefined)[]): string {
  const lines = items.flatMap((item) => (item ? `- ${oneLine(item, LONGEST_REMARK)}` : []));
  return lines.length > 0 ? `## ${heading}\n\n${lines.join("\n")}` : "";
}

/** Says in one clause what is wrong with a request, without quoting a log or a reviewer. */
export function faultsInBrief({ failed, threads }: Faults): string {
  return [
    failed.length > 0 && `CI failed in ${oneLine(failed.map(({ name }) => name).join(", "), 200)}`,
    threads.length > 0 && count(threads.length, "review thread is unresolved", "review threads are unresolved"),
  ]
    .filter(Boolean)
    .join(", and ");
}

/** Words failed checks and open threads for the engineer. `logs` go with the first of the checks, in order. */
export function feedbackOn(faults: Faults, logs: string[]): string {
  const checks = faults.failed.slice(0, MOST_LOGS).map((check, index) => accountOf(check, logs[index] ?? ""));
  const threads = faults.threads.map(({ place, remarks }) => {
    const said = remarks.map(
      ({ author, text }) => `${author}: ${headAndTail(plain(text).trim(), LONGEST_REMARK, "shortened")}`,
    );
    return `${place ? `On ${oneLine(place)}` : "On the whole change"}:\n${headAndTail(said.join("\n"), 2 * LONGEST_REMARK, "shortened")}`;
  });
  const advice = checks.length > 0 ? [NOT_THE_CODE] : [];
  return [`The pull request needs more work: ${faultsInBrief(faults)}.`, ...checks, ...advice, ...threads].join("\n\n");
}

function accountOf({ name, url, summary }: Check, log: string): string {
  const said = headAndTail(relevantPart(log) || plain(summary).trim(), LONGEST_LOG);
  return `The check "${oneLine(name)}" failed${url && ` (${oneLine(url)})`}${said ? `:\n\n${said}` : "."}`;
}

/** The step that failed, from a log of GitHub Actions: without time stamps, the runner's set-up and its clean-up. */
export function relevantPart(log: string): string {
  const lines = plain(log)
    .split("\n")
    .map((line) => line.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ""));
  const lastError = lines.findLastIndex((line) => line.startsWith("##[error]"));
  const untilError = lastError < 0 ? lines : lines.slice(0, lastError + 1);
  const start = untilError.findLastIndex((line) => line.startsWith("##[group]Run "));
  const step = start < 0 ? untilError.slice(-LINES_OF_LOG) : untilError.slice(start);
  // The step's first group lists its shell and its environment.
  const preamble = start < 0 ? 0 : Math.max(0, step.indexOf("##[endgroup]"));
  return [...step.slice(0, 1), ...step.slice(preamble + 1)]
    .map((line) => line.replace(/^##\[\w+\]/, ""))
    .join("\n")
    .trim();
}

/** Words the issue about a blocked story. It may be public, so it holds no log and nothing that an agent wrote. */
export function blockingIssue(story: Story, url: string, failure: string): { title: string; body: string } {
  return {
    title: oneLine(`${story.id} is blocked: ${story.title}`, 200),
    body: `ralph-tui has given up on ${url}. When it was last sent back, ${failure}.\n\n\`ralph-tui show ${story.id}\` has the attempts, and \`ralph-tui unblock ${story.id}\` starts another round.`,
  };
}
