// Which stories can run, in which order, and why the others wait.

import { union } from "../base/collections.ts";
import { cyclesIn } from "./dependencies.ts";
import { epicsOf, openEpicsAbove, statusOfEpic } from "./epics.ts";
import { type HoldKind, type Holds, holdOn } from "./hold.ts";
import { type Backlog, hasLanded, isBlocked, isBug, isFinished, type Story, uatFeedbackOf } from "./story.ts";

/** The queues of stories, in the order they are served: work in flight finishes before new work starts. */
const QUEUES = [
  { name: "review", why: "its implementation waits for review", takes: (story) => story.status === "review" },
  { name: "testing", why: "it passed review and waits for QA", takes: (story) => story.status === "testing" },
  { name: "uat_feedback", why: "you gave feedback on it", takes: (story) => uatFeedbackOf(story) !== "" },
  {
    name: "in_progress_feedback",
    why: "it was sent back with feedback",
    takes: (story) => story.status === "in_progress" && story.reviewFeedback !== "",
  },
  { name: "in_progress", why: "it was started and not finished", takes: (story) => story.status === "in_progress" },
  { name: "todo", why: "it is the first new story that is ready", takes: (story) => story.status === "todo" },
] as const satisfies { name: string; why: string; takes: (story: Story) => boolean }[];

const BUGS_FIRST = "bugs go before other new work";
const LONGEST_CYCLE_SHOWN = 8;

export type Queue = (typeof QUEUES)[number]["name"];
export const QUEUE_ORDER: Queue[] = QUEUES.map((queue) => queue.name);

export interface Candidate {
  story: Story;
  queue: Queue;
  why: string;
}

/** A mistake in a story's dependencies, which no work will mend: an id that is in no backlog, or a cycle. */
export type DependencyFault = "unknown" | "cycle";

export interface Survey {
  /** Stories that can run now; the first runs next. */
  ready: Candidate[];
  /** Why each story that cannot run waits, by id. */
  waiting: Map<string, string>;
  /** The kind of hold on each of those that the loop holds. */
  held: Map<string, HoldKind>;
  /** The fault of each of those whose reason is a mistake in its dependencies. */
  faults: Map<string, DependencyFault>;
}

/** Sorts the backlog into the stories that can run, in order, and those that wait, with why. */
export function survey(backlog: Backlog, holds: Holds = {}): Survey {
  const dependencies = dependencyReasons(backlog);
  const ready: Candidate[] = [];
  const waiting = new Map<string, string>();
  const held = new Map<string, HoldKind>();
  const faults = new Map<string, DependencyFault>();

  for (const story of backlog.stories) {
    if (story.isEpic) continue;
    const queue = QUEUES.find(({ takes }) => takes(story));
    const own = ownReason(story);
    const hold = own ? undefined : holdOn(story, holds);
    const unmet = own || hold ? undefined : dependencies.get(story.id);
    const reason = own ?? hold?.reason ?? unmet?.reason;
    if (unmet?.fault) faults.set(story.id, unmet.fault);
    if (hold) held.set(story.id, hold.kind);
    if (reason) waiting.set(story.id, reason);
    else if (queue) ready.push({ story, queue: queue.name, why: isNewBug(story) ? BUGS_FIRST : queue.why });
  }

  ready.sort((a, b) => QUEUE_ORDER.indexOf(a.queue) - QUEUE_ORDER.indexOf(b.queue) || byUrgency(a.story, b.story));
  return { ready, waiting, held, faults };
}

/** The queue that a story belongs to, whether or not something holds it. An epic is in none. */
export function queueOf(story: Story): Queue | undefined {
  return story.isEpic ? undefined : QUEUES.find((queue) => queue.takes(story))?.name;
}

/** Compares two stories of one queue: new bugs first, then by priority, then by id. */
export function byUrgency(a: Story, b: Story): number {
  return Number(isNewBug(b)) - Number(isNewBug(a)) || b.priority - a.priority || (a.id < b.id ? -1 : 1);
}

/** Whether the story goes before other new work, whatever its priority. */
export function isNewBug(story: Story): boolean {
  return story.status === "todo" && isBug(story);
}

/** Why a story waits, whatever the other stories do. */
function ownReason(story: Story): string | undefined {
  if (isBlocked(story)) return story.blockedReason || "blocked, with no reason given";
  if (story.status === "uat_feedback" && !uatFeedbackOf(story))
    return "its status is uat_feedback, but it has no feedback";
  if (story.interactive && queueOf(story)) return "left for a person (ticket_mode: interactive)";
  return undefined;
}

interface DependencyReason {
  reason: string;
  fault?: DependencyFault;
}

/** Why each `todo` story with unmet dependencies waits. What holds an epic holds its stories. */
function dependencyReasons(backlog: Backlog): Map<string, DependencyReason> {
  const { stories, archived } = backlog;
  const statuses = new Map(stories.map((story) => [story.id, story.status]));
  const above = openEpicsAbove(stories);
  const statusOf = (id: string) => statuses.get(id) ?? (archived.has(id) ? "done" : undefined);
  const unmet = new Map<string, string[]>();
  const reasons = new Map<string, DependencyReason>();

  for (const epic of epicsOf(backlog)) {
    statuses.set(epic.id, statusOfEpic(epic));
    unmet.set(
      epic.id,
      epic.stories.flatMap(({ id, status }) => (status === "todo" ? id : [])),
    );
  }

  for (const story of stories) {
    if (story.status !== "todo" || story.isEpic) continue;
    const epics = above(story);
    const requires = epics.reduce((ids, epic) => union(ids, epic.requires), story.requires);
    const requiresReviewed = epics.reduce((ids, epic) => union(ids, epic.requiresReviewed), story.requiresReviewed);
    const unknown = [...requires, ...requiresReviewed].filter((id) => !statusOf(id));
    const unlanded = requires.filter((id) => !hasLanded(statusOf(id) ?? "todo"));
    const unaccepted = requiresReviewed.filter((id) => !isFinished(statusOf(id) ?? "todo"));
    const blocker = epics.find(ownReason);
    const needs = [...unlanded, ...unaccepted.map((id) => `${id} accepted`)];

    if (blocker) reasons.set(story.id, { reason: `its epic ${blocker.id} is held: ${ownReason(blocker)}` });
    else if (unknown.length > 0)
      reasons.set(story.id, { reason: `needs ${unknown.join(", ")}, which is in no backlog`, fault: "unknown" });
    else if (needs.length > 0) reasons.set(story.id, { reason: `needs ${needs.join(", ")}` });
    if (needs.length > 0) unmet.set(story.id, [...unlanded, ...unaccepted]);
  }

  for (const cycle of cyclesIn(unmet)) {
    const shown = cycle.length > LONGEST_CYCLE_SHOWN ? [...cycle.slice(0, LONGEST_CYCLE_SHOWN), "…"] : cycle;
    const reason = `dependency cycle: ${[...shown, cycle[0]].join(" → ")}`;
    for (const id of cycle) reasons.set(id, { reason, fault: "cycle" });
  }
  return reasons;
}
