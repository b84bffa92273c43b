// What a headless loop was asked for, and whether it has got there.

import { EXIT, type ExitCode } from "../base/errors.ts";
import { count } from "../base/text.ts";
import type { Hold } from "./hold.ts";
import { queueOf } from "./selection.ts";
import { hasLanded, type Story } from "./story.ts";

export interface Goal {
  step?: boolean;
  story?: string;
  maxStories?: number;
}

export interface Ending {
  reason: string;
  exit: ExitCode;
}

export function goalReached({ step, maxStories }: Goal, { steps, stories }: RunTally): Ending | undefined {
  if (step && steps > 0) return { reason: "one stage ran, as asked", exit: EXIT.ok };
  if (!maxStories || stories.size < maxStories) return undefined;
  const exit = [...stories.values()].includes("stuck") ? EXIT.needsPerson : EXIT.ok;
  return { reason: `${count(stories.size, "story", "stories")} finished, as asked`, exit };
}

/** How many stories may be worked on at once, so that none is begun beyond the goal. `watched` ones only await their merge. */
export function slotsFor(
  { step, maxStories }: Goal,
  { stories }: RunTally,
  now: { most: number; watched: number },
): number {
  return Math.min(step ? 1 : now.most, maxStories ? maxStories - stories.size - now.watched : now.most);
}

/** How things stand when no story is eligible. */
export function idleEnding(stories: Story[], { story: only }: Goal = {}): Ending {
  const asked = stories.filter(({ id, isEpic }) => !isEpic && (!only || id === only));
  const left = asked.filter((story) => !hasLanded(story.status) || story.status === "uat_feedback" || queueOf(story));
  if (left.length > 0)
    return { reason: `${count(left.length, "story waits", "stories wait")} for a person`, exit: EXIT.needsPerson };
  if (asked.length === 0)
    return { reason: only ? `${only} has left the backlog` : "the backlog is empty", exit: EXIT.ok };
  const closed = asked.filter(({ status }) => status === "closed").length;
  if (only) return { reason: `${only} ${closed > 0 ? "is closed" : "has landed"}`, exit: EXIT.ok };
  return { reason: `every story has landed${closed > 0 ? `, but for ${closed} closed` : ""}`, exit: EXIT.ok };
}

/** What came of one turn at a story. */
export interface WorkResult {
  /** Whether a stage ran. */
  ran: boolean;
  /** How the story's cycle ended, if it did. */
  ended?: "landed" | "blocked";
  hold?: Hold;
}

/** What a run has done so far. */
export class RunTally {
  steps = 0;
  blockedInARow = 0;
  /** A story is `stuck` if it blocked, or was held after an agent had been paid for it. */
  readonly stories = new Map<string, "landed" | "stuck">();
  private readonly paidFor = new Set<string>();

  add(id: string, { ran, ended, hold }: WorkResult): void {
    if (ran) {
      this.steps++;
      this.paidFor.add(id);
    }
    if (ended === "landed") this.stories.set(id, "landed");
    else if (ended || (hold && hold.kind !== "remote" && this.paidFor.has(id))) this.stories.set(id, "stuck");

    // A story that was paid for and then held for a person tells of a common cause as much as one that blocked.
    if (ended === "landed") this.blockedInARow = 0;
    else if (ended || (ran && hold?.kind === "person" && hold.after === undefined)) this.blockedInARow++;
  }
}
