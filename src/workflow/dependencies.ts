// Which stories wait for which, and the waits that could never end.

import { addTo } from "../base/collections.ts";
import { openEpicsAbove } from "./epics.ts";
import { type Backlog, isFinished, type Story } from "./story.ts";

/** A story, or one that is about to be added, as far as it ties in with others. */
export type Linked = Pick<Story, "id" | "epic" | "requires" | "requiresReviewed">;

/** For each id, the ids that it waits for. */
type Waits = Map<string, string[]>;

/** The stories that name each id among their needs. */
export function neededBy(stories: Story[]): Map<string, Story[]> {
  const dependants = new Map<string, Story[]>();
  for (const story of stories) {
    for (const id of new Set(needsOf(story))) addTo(dependants, id, story);
  }
  return dependants;
}

/** The stories that need `id`, directly or through others. */
export function dependantsOf(stories: Story[], id: string): Story[] {
  const dependants = neededBy(stories);
  const affected = new Set([id]);
  for (const each of affected) for (const dependant of dependants.get(each) ?? []) affected.add(dependant.id);
  return stories.filter((story) => story.id !== id && affected.has(story.id));
}

/**
 * What each of `waiting` waits for, and each open epic of `stories` above one of them. An epic waits for its stories,
 * and they for what it requires. Of two with one id, the first counts.
 */
export function waitsAmong(waiting: Linked[], stories: Story[]): Waits {
  const above = openEpicsAbove(stories);
  const waits: Waits = new Map();
  const seen = new Set<string>();
  for (const story of waiting) {
    if (seen.has(story.id)) continue;
    seen.add(story.id);
    const epics = above(story);
    for (const id of [story, ...epics].flatMap(needsOf)) addTo(waits, story.id, id);
    for (const epic of epics) addTo(waits, epic.id, story.id);
  }
  return waits;
}

/**
 * Finds a wait that would never end if `story` were added to the backlog, or replaced the one with its id: `waiter`
 * would wait for `needed`, which waits for it in turn. Cycles that the backlog has already are not its fault.
 */
export function endlessWait({ stories }: Backlog, story: Linked): { waiter: string; needed: string } | undefined {
  const old = stories.find(({ id }) => id === story.id);
  const changed = stories.map((each) => (each === old ? { ...each, ...story } : each));
  const before = waitsAmong(unfinished(stories), stories);
  const after = waitsAmong([...unfinished(changed), ...(old ? [] : [story])], changed);
  for (const [waiter, needs] of after) {
    const known = new Set(before.get(waiter));
    const needed = needs.find((id) => !known.has(id) && reachedFrom(id, after).has(waiter));
    if (needed) return { waiter, needed };
  }
  return undefined;
}

/** Those of `ids` that the story `id` could wait for. One that is unknown, or that needs it, would hold it for ever. */
export function possibleNeeds({ stories }: Backlog, id: string, ids: string[]): string[] {
  const waits = waitsAmong(unfinished(stories), stories);
  return ids.filter((each) => stories.some((story) => story.id === each) && !reachedFrom(each, waits).has(id));
}

function needsOf({ requires, requiresReviewed }: Linked): string[] {
  return [...requires, ...requiresReviewed];
}

/** The stories and epics that may yet have to wait. An epic comes without the needs that are its own stories. */
function unfinished(stories: Story[]): Story[] {
  const above = openEpicsAbove(stories);
  const open = stories.filter(({ status }) => !isFinished(status));
  return open.map((story) => (story.isEpic && above({ epic: story.id })[0]) || story);
}

/** `start` and all that it waits for, directly or through others. */
function reachedFrom(start: string, waits: Waits): Set<string> {
  const reached = new Set([start]);
  for (const id of reached) for (const next of waits.get(id) ?? []) reached.add(next);
  return reached;
}

/** The cycles in a graph. It searches depth-first with its own stack, because a chain can be as long as the backlog. */
export function cyclesIn(edges: Waits): string[][] {
  const cycles: string[][] = [];
  const finished = new Set<string>();

  for (const start of edges.keys()) {
    const path = finished.has(start) ? [] : [{ id: start, nextEdge: 0 }];
    const depths = new Map([[start, 0]]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const target = edges.get(top.id)?.[top.nextEdge++];
      if (target === undefined) {
        finished.add(top.id);
        depths.delete(top.id);
        path.pop();
      } else if (depths.has(target)) {
        cycles.push(path.slice(depths.get(target)).map((step) => step.id));
      } else if (!finished.has(target)) {
        depths.set(target, path.length);
        path.push({ id: target, nextEdge: 0 });
      }
    }
  }
  return cycles;
}
