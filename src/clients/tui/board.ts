// The backlog as the screen looks things up in it. It is worked out when the backlog changes, never for a key.

import { neededBy } from "../../workflow/dependencies.ts";
import { type Epic, epicsOf, milestonesOf, type Group as StoryGroup } from "../../workflow/epics.ts";
import { awaitsLanding, type HoldKind, type Holds } from "../../workflow/hold.ts";
import type { Survey } from "../../workflow/selection.ts";
import { byUrgency, QUEUE_ORDER, queueOf, survey } from "../../workflow/selection.ts";
import { type Backlog, countsAsLanded, isBlocked, isFinished, type Story } from "../../workflow/story.ts";
import { GROUPS, type Group, type Item, type Listable, type Listing, listingOf } from "./listing.ts";
import { labelOf, type Note, type Notes } from "./notes.ts";

/** The backlog, indexed for the screen. Only its listing follows the filter; the rest is of the whole backlog. */
export interface Board extends Omit<Survey, "faults">, Listable, Listing {
  unfiltered: Listing;
  stories: Map<string, Story>;
  /** The stories' ids, sorted, so that those with one beginning stand together. */
  sortedIds: string[];
  epics: Map<string, Epic>;
  /** The milestones and epics, in the order of the page that shows their progress. */
  progress: { milestones: StoryGroup[]; epics: Epic[] };
  /** The stories that require each story. */
  neededBy: Map<string, Story[]>;
  /** How many stories there are, and how many have landed. Epics and closed stories count in neither. */
  total: number;
  landed: number;
  /** The ids of what waits for the operator, by kind. */
  proposals: string[];
  plans: string[];
  toApprove: string[];
  toAccept: string[];
  blocked: string[];
  questions: string[];
  ideas: string[];
  /** What waits for the operator's decision, in the order that the inbox goes through it. */
  inbox: string[];
  placeInInbox: Map<string, number>;
}

/** What the board holds besides the stories. */
export interface Extras {
  /** The operator's own requests, by id. */
  adHocRuns?: ReadonlyMap<string, string>;
  /** Those of them that wait with a proposal. */
  proposals?: string[];
  notes?: Notes;
}

/** Sorts the stories into their queues, and builds every index that a key may need. */
export function boardOf(backlog: Backlog, holds: Holds, { adHocRuns, proposals = [], notes }: Extras = {}): Board {
  const { ready, waiting, held } = survey(backlog, holds);
  const members = new Map(GROUPS.map((name) => [name, [] as Story[]]));
  for (const story of backlog.stories) members.get(groupOf(story, held.get(story.id)))?.push(story);
  for (const queue of QUEUE_ORDER) members.get(queue)?.sort(byUrgency);
  const epics = new Map(epicsOf(backlog).map((epic) => [epic.id, epic]));
  const itemOf = ({ id, title }: Story): Item => {
    const epic = epics.get(id);
    return {
      id,
      label: epic ? `${id} ${epic.landed}/${epic.stories.length - epic.closed} ${title}` : `${id} ${title}`,
    };
  };
  const noted = (kind: Note["kind"]) =>
    [...(notes ?? [])].flatMap(([id, note]) => (note.kind === kind ? { id, label: labelOf(note) } : []));
  const others: Partial<Record<Group["name"], Item[]>> = {
    asks: [...(adHocRuns ?? [])].map(([id, request]) => ({ id, label: `${id} ${request}` })),
    questions: noted("question"),
    ideas: noted("idea"),
  };
  const items = new Map([...members].map(([name, stories]) => [name, others[name] ?? stories.map(itemOf)]));
  const idsIn = (...names: Group["name"][]) => names.flatMap((name) => items.get(name) ?? []).map(({ id }) => id);
  const inbox = [...proposals, ...idsIn("plans", "to_approve", "uat", "blocked", "questions")];
  const unfiltered = listingOf({ items, waiting });
  const closed = items.get("closed")?.length ?? 0;
  const hasMilestones = [backlog.stories, backlog.archive].some((list) => list?.some(({ milestone }) => milestone));

  return {
    ready,
    waiting,
    held,
    items,
    ...unfiltered,
    unfiltered,
    stories: new Map(backlog.stories.map((story) => [story.id, story])),
    sortedIds: backlog.stories.map(({ id }) => id).sort(),
    epics,
    progress: { milestones: hasMilestones ? milestonesOf(backlog) : [], epics: [...epics.values()] },
    neededBy: neededBy(backlog.stories),
    total: backlog.stories.length - epics.size - closed,
    landed: backlog.stories.filter(({ status, isEpic }) => !isEpic && countsAsLanded(status)).length,
    proposals,
    plans: idsIn("plans"),
    toApprove: idsIn("to_approve"),
    toAccept: idsIn("uat"),
    blocked: idsIn("blocked"),
    questions: idsIn("questions"),
    ideas: idsIn("ideas"),
    inbox,
    placeInInbox: new Map(inbox.map((id, index) => [id, index])),
  };
}

/** The board with only the rows that match `filter`. */
export function filtered(board: Board, filter: string): Board {
  return { ...board, ...(filter ? listingOf(board, filter) : board.unfiltered) };
}

/**
 * Up to `most` ids that begin with `start`. Of more, the last is added, so that Tab completes no further than all
 * agree.
 */
export function idsStartingWith({ sortedIds }: Board, start: string, most: number): string[] {
  const [from, to] = [placeOf(start, sortedIds), placeOf(`${start}\uffff`, sortedIds)];
  if (to - from <= most) return sortedIds.slice(from, to);
  return [...sortedIds.slice(from, from + most), ...sortedIds.slice(to - 1, to)];
}

/** The index of the first entry that does not sort before `word`. */
function placeOf(word: string, sorted: string[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? "") < word) low = middle + 1;
    else high = middle;
  }
  return low;
}

function groupOf(story: Story, hold?: HoldKind): Group["name"] {
  if (story.status === "closed" && !story.isEpic) return "closed";
  if (isFinished(story.status) && !queueOf(story)) return "done";
  if (isBlocked(story)) return "blocked";
  if (story.isEpic) return "epics";
  if (awaitsLanding(hold)) return "to_approve";
  return hold === "plan" ? "plans" : (queueOf(story) ?? "uat");
}
