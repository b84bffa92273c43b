// Which of the bugs that an agent reports become stories. They must not multiply.

import { oneLine, paragraphs, titleKey } from "../base/text.ts";
import type { RoleName } from "./role.ts";
import { type Backlog, isBug, isFinished, type Story } from "./story.ts";
import type { Verdict } from "./verdict.ts";

export type Bug = NonNullable<Verdict["bugs"]>[number];

const DEFAULT_PRIORITY = 70;
const LONGEST_TITLE = 160;
/** The most bugs filed from one run. More is a flood, not a list of findings; the run's RESULTS.md keeps the rest. */
export const MOST_BUGS_A_RUN = 10;

/** The bugs in the backlog whose fix no person has accepted yet. */
export function openBugs({ stories }: Backlog): Story[] {
  return stories.filter((story) => isBug(story) && !isFinished(story.status));
}

/** Whether the title names, by its id or in the same words, a bug that is open or that a person closed unfixed. */
export function isKnown(bug: Bug, backlog: Backlog): boolean {
  const dismissed = backlog.stories.filter((story) => isBug(story) && story.status === "closed");
  const cited = /^\W*(B-\d+)\b/.exec(bug.title)?.[1];
  return [...openBugs(backlog), ...dismissed].some(
    ({ id, title }) => id === cited || titleKey(title) === titleKey(oneLine(bug.title, LONGEST_TITLE)),
  );
}

/** The story to file for a bug that `role` found while it worked on `during`. */
export function bugStory(bug: Bug, role: RoleName, during: Story, { triage = false } = {}) {
  const heldBecause = whyHeld(role, during, triage);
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

/** Says how a bug was found, if that makes it start blocked. A chain of agents' bugs could otherwise go on for ever. */
function whyHeld(role: RoleName, during: Story, triage: boolean): string | undefined {
  if (isBug(during) && !during.trusted) return `while working on ${during.id}, which an agent filed too`;
  if (role !== "qa-expert") return `by ${role}, not by QA`;
  return triage ? "by QA, and waits for you under `bugs: triage`" : undefined;
}
