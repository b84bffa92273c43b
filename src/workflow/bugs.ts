// Which of the bugs that an agent reports become stories. They must not multiply.

import { oneLine, paragraphs, titleKey } from "../base/text.ts";
import type { RoleName } from "./role.ts";
import type { Backlog, Story } from "./story.ts";
import { isFinished } from "./story.ts";
import type { Verdict } from "./verdict.ts";

export type Bug = NonNullable<Verdict["bugs"]>[number];

const DEFAULT_PRIORITY = 70;
const LONGEST_TITLE = 160;
/** The most bugs filed from one run. More is a flood, not a list of findings; the run's RESULTS.md keeps the rest. */
export const MOST_BUGS_A_RUN = 10;

/** The bugs in the backlog whose fix no person has accepted yet. */
export function openBugs({ stories }: Backlog): Story[] {
  return stories.filter(({ id, status }) => id.startsWith("B-") && !isFinished(status));
}

/** Whether the title names, by its id or in the same words, a bug that is open or that a person closed unfixed. */
export function isKnown(bug: Bug, backlog: Backlog): boolean {
  const dismissed = backlog.stories.filter(({ id, status }) => id.startsWith("B-") && status === "closed");
  const cited = /^\W*(B-\d+)\b/.exec(bug.title)?.[1];
  return [...openBugs(backlog), ...dismissed].some(
    ({ id, title }) => id === cited || titleKey(title) === titleKey(oneLine(bug.title, LONGEST_TITLE)),
  );
}

/**
 * The story to file for a bug. It starts blocked under `triage` or unless QA found it, and also if it was found during an
 * agent's own bug, since that chain could go on for ever.
 */
export function bugStory(bug: Bug, role: RoleName, during: Story, { triage = false } = {}) {
  const onAgentsBug = during.id.startsWith("B-") && !during.trusted;
  const heldBecause = onAgentsBug
    ? `while working on ${during.id}, which an agent filed too`
    : role === "qa-expert"
      ? triage && "by QA, and waits for you under `bugs: triage`"
      : `by ${role}, not by QA`;
  return {
    prefix: "B" as const,
    title: oneLine(bug.title, LONGEST_TITLE),
    status: heldBecause ? ("blocked" as const) : ("todo" as const),
    blockedReason: heldBecause ? `It was found ${heldBecause}. Unblock it if it is worth fixing.` : undefined,
    priority: bug.priority ?? DEFAULT_PRIORITY,
    trusted: false,
    requires: [],
    acceptance: bug.acceptance,
    testing: bug.testing,
    notes: paragraphs(bug.notes, `Found by ${role} while working on ${during.id}.`),
  };
}
