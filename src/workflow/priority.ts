// Moves a story within its queue by changing its own priority, and no other story's.

import { UserError } from "../base/errors.ts";
import { listing } from "../base/text.ts";
import { refuseEpic } from "./edits.ts";
import { byUrgency, isNewBug, queueOf, survey } from "./selection.ts";
import type { Backlog, Story } from "./story.ts";

export const MOVES = ["raise", "lower", "next"] as const;
export type Move = (typeof MOVES)[number];

/** Returns the priority that takes a story past its neighbour, or to the front. It also passes those tied with that one. */
export function priorityAfter(move: Move, story: Story, backlog: Backlog): number {
  refuseEpic(story);
  if (!queueOf(story)) throw new UserError(`${story.id} is at ${story.status}, so it is in no queue to move in.`);
  // No priority takes a story past a new bug.
  const rivals = queueWith(story, backlog).filter((each) => isNewBug(each) === isNewBug(story));
  const at = rivals.findIndex(({ id }) => id === story.id);
  const other = rivals[{ raise: at - 1, lower: at + 1, next: 0 }[move]];
  if (!other || other.id === story.id) return story.priority;
  const step = move === "lower" ? -1 : 1;
  const tieSuffices = byUrgency({ ...story, priority: other.priority }, other) * step < 0;
  return other.priority + (tieSuffices ? 0 : step);
}

/** Says where a story stands in its queue, and what keeps it from running next. */
export function placeInWords(story: Story, backlog: Backlog): string {
  const queue = queueWith(story, backlog);
  const place = `${story.id} is ${queue.findIndex(({ id }) => id === story.id) + 1} of ${queue.length} in ${queueOf(story)}, with priority ${story.priority}.`;
  const { ready, waiting } = survey(backlog);
  if (waiting.has(story.id)) return `${place} It waits: ${waiting.get(story.id)}`;
  const position = ready.findIndex((each) => each.story.id === story.id);
  const ahead = ready.slice(0, position);
  const outranking = ahead.filter((each) => each.queue !== queueOf(story) || isNewBug(each.story) !== isNewBug(story));
  if (outranking.length === 0) return place;
  return `${place} Begun work and new bugs go first: ${listing(outranking.map((each) => each.story.id))}.`;
}

function queueWith(story: Story, { stories }: Backlog): Story[] {
  const queue = queueOf(story);
  return stories.filter((each) => queueOf(each) === queue).sort(byUrgency);
}
