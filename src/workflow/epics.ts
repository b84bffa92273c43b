// Epics and milestones are groups of stories. How far one has come is read from its stories, never stored.

import { addTo } from "../base/collections.ts";
import { type ArchivedStory, type Backlog, countsAsLanded, isFinished, type Status, type Story } from "./story.ts";

/** A story in a group. One in the archive counts as done. */
export type Member = ArchivedStory & Pick<Story, "status">;

export interface Group {
  /** An epic's id, or a milestone's name. */
  id: string;
  title: string;
  /** The group's stories, never an epic: one that lies within this group gives its own stories. */
  stories: Member[];
  /** How many of them are at uat or done. */
  landed: number;
  accepted: number;
  /** Those that ended without landing. They count as neither. */
  closed: number;
}

export interface Epic extends Group {
  status: Status;
  milestone: string;
}

const EPIC_ID = /^e(p|pic)?[-_.\d]/i;

/**
 * Turns into plain stories the epics that head nothing and are plainly work of their own, since some backlogs call a
 * large story an epic.
 */
export function withLargeStories(stories: Story[]): Story[] {
  const named = new Set(stories.map(({ epic }) => epic));
  const isWork = ({ id, status, acceptance }: Story) =>
    !named.has(id) && !EPIC_ID.test(id) && (acceptance.length > 0 || status !== "todo");
  return stories.map((story) => (story.isEpic && isWork(story) ? { ...story, isEpic: false } : story));
}

/** The backlog's epics with their stories, in the backlog's order. */
export function epicsOf(backlog: Backlog): Epic[] {
  const epics = backlog.stories.filter(({ isEpic }) => isEpic);
  if (epics.length === 0) return [];
  const members = gather(backlog, (_story, above) => above.map(({ id }) => id));
  return epics.map(({ id, title, status, milestone }) => ({ ...groupOf(id, title, members), status, milestone }));
}

/**
 * The milestones, in the order that the backlog first has a story of each. A story that names no milestone has its
 * epic's.
 */
export function milestonesOf(backlog: Backlog): Group[] {
  const members = gather(backlog, (story, above) =>
    [story, ...above].flatMap((each) => each.milestone || []).slice(0, 1),
  );
  const archived = ({ id }: Member) => backlog.archived.has(id);
  const named = new Set(backlog.stories.map(({ milestone }) => milestone));
  const groups = [...members.keys()].map((name) => groupOf(name, name, members));
  return groups.filter(({ id, stories }) => named.has(id) || !stories.every(archived));
}

/**
 * Whether all of a group's stories are accepted or closed. An empty group is not complete: its stories have yet to be written.
 */
export function isComplete({ stories, accepted, closed }: Group): boolean {
  return stories.length > 0 && accepted + closed === stories.length;
}

/** What an epic amounts to for a story that requires it. */
export function statusOfEpic(epic: Epic): Status {
  if (isFinished(epic.status) || isComplete(epic)) return "closed";
  return epic.stories.length > 0 && epic.landed + epic.closed === epic.stories.length ? "uat" : "todo";
}

/** A group's progress in words, such as "3/5 landed, 2 accepted". */
export function progressInWords({ stories, landed, accepted, closed }: Group): string {
  if (stories.length === 0) return "no stories yet";
  return `${landed}/${stories.length - closed} landed, ${accepted} accepted${closed > 0 ? `, ${closed} closed` : ""}`;
}

/**
 * Returns a function that finds a story's epic, that epic's own, and so on. A name that is no epic's id means nothing.
 */
export function epicsAbove<T extends ArchivedStory>(stories: T[]): (story: Pick<Story, "epic">) => T[] {
  const epics = new Map(stories.filter(({ isEpic }) => isEpic).map((epic) => [epic.id, epic]));
  return (story) => {
    const chain = new Set<T>();
    for (let epic = epics.get(story.epic); epic && !chain.has(epic); epic = epics.get(epic.epic)) chain.add(epic);
    return [...chain];
  };
}

/**
 * Like `epicsAbove`, for open epics only. Each comes without the needs that are its own stories, since none can wait
 * for itself.
 */
export function openEpicsAbove(stories: Story[]): (story: Pick<Story, "epic">) => Story[] {
  const above = epicsAbove(stories);
  const byId = new Map(stories.map((story) => [story.id, story]));
  const outside = (epic: Story, ids: string[]) =>
    ids.filter((id) => !above(byId.get(id) ?? { epic: "" }).includes(epic));
  const open = new Map(
    stories
      .filter(({ isEpic, status }) => isEpic && !isFinished(status))
      .map((epic) => [
        epic,
        { ...epic, requires: outside(epic, epic.requires), requiresReviewed: outside(epic, epic.requiresReviewed) },
      ]),
  );
  return (story) => above(story).flatMap((epic) => open.get(epic) ?? []);
}

/** Sorts the stories, archived ones too, into the groups that `namesOf` gives each. */
function gather(backlog: Backlog, namesOf: (story: Member, above: Member[]) => string[]): Map<string, Member[]> {
  const all = new Map<string, Member>(backlog.stories.map((story) => [story.id, story]));
  for (const story of backlog.archive) if (!all.has(story.id)) all.set(story.id, { ...story, status: "done" });
  const above = epicsAbove([...all.values()]);
  const members = new Map<string, Member[]>();
  for (const story of all.values()) {
    for (const name of story.isEpic ? [] : namesOf(story, above(story))) addTo(members, name, story);
  }
  return members;
}

function groupOf(id: string, title: string, members: Map<string, Member[]>): Group {
  const stories = members.get(id) ?? [];
  const counted = (test: (status: Status) => boolean) => stories.filter(({ status }) => test(status)).length;
  const [accepted, closed] = [counted((status) => status === "done"), counted((status) => status === "closed")];
  return { id, title, stories, landed: counted(countsAsLanded), accepted, closed };
}
