// The figures of `stats`. This is also its JSON, which may only grow. docs/stats.md defines each figure.

import { sum } from "../../base/collections.ts";
import { readJournal } from "../journal.ts";
import type { RecordPaths } from "../paths.ts";
import type { Spending, StoryHistory } from "./digest.ts";
import { JournalDigest } from "./digest.ts";

/** A share: `count` out of `of`. `rate` is from 0 to 1, and null where there is nothing to count. */
export interface Rate {
  count: number;
  of: number;
  rate: number | null;
}

export interface Spread {
  median: number;
  mean: number;
  p90: number;
}

export type Stats = ReturnType<typeof statsOf>;

export function statsOf(digest: JournalDigest) {
  const stories = [...digest.stories.values()].filter(({ startedAt, landedAt }) => startedAt ?? landedAt);
  const cost = sum([...digest.models.values()].map((each) => each.cost));
  const pulls = [...digest.pulls.values()];
  const pullsThatAre = (state: string) => pulls.filter((each) => each === state).length;
  return {
    from: digest.from ?? null,
    to: digest.to ?? null,
    ...figuresOf(stories),
    cost: rounded(cost),
    costUnknown: digest.costUnknown,
    costOutsideStories: rounded(Math.max(0, cost - sum(stories.map((each) => each.cost)))),
    pullRequests: {
      opened: pulls.length,
      merged: pullsThatAre("merged"),
      closed: pullsThatAre("closed"),
      returned: digest.returns,
    },
    stages: [...digest.stages].map(([stage, { runs, ms }]) => {
      return { stage, runs, totalMs: ms, meanMs: Math.round(ms / Math.max(1, runs)) };
    }),
    roles: byCost(digest.roles).map(([role, spending]) => ({ role, ...spending })),
    models: byCost(digest.models).map(([model, spending]) => ({ model, ...spending })),
    agents: agentsOf(stories),
    stories: stories.map(rowOf),
  };
}

/** The rates and spreads of a set of stories: all of them, or those of one milestone. */
export function figuresOf(stories: StoryHistory[]) {
  const landed = stories.filter(({ landedAt }) => landedAt);
  const ended = stories.filter(hasEnded);
  const merged = sum(stories.map(({ merges }) => merges.succeeded));
  return {
    started: stories.length,
    landed: landed.length,
    cycleMs: spreadOf(landed.flatMap(({ startedAt, cycleMs }) => (startedAt ? cycleMs : []))),
    storyCost: spreadOf(landed.flatMap(({ cost, costUnknown }) => (costUnknown ? [] : cost))),
    firstPass: rateOf(ended.filter(({ setBack }) => !setBack).length, ended.length),
    escalation: rateOf(ended.filter(({ escalated }) => escalated).length, ended.length),
    mergeSuccess: rateOf(merged, merged + sum(stories.map(({ merges }) => merges.failed))),
    rework: rateOf(landed.filter(({ reworks }) => reworks > 0).length, landed.length),
  };
}

/** Counting only what landed would hide the worst failures. */
function hasEnded({ landedAt, wasBlocked }: StoryHistory): boolean {
  return landedAt !== undefined || wasBlocked;
}

/** For each role, how the stories fared that each back end and model began, and what the role then cost. */
function agentsOf(stories: StoryHistory[]) {
  const parts = stories
    .filter(hasEnded)
    .flatMap(({ cast, setBack }) => [...cast].map(([role, player]) => ({ role, ...player, setBack })));
  const keyOf = ({ role, backend, model }: (typeof parts)[number]) => [role, backend, model].join("\n");
  return [...new Map(parts.map((part) => [keyOf(part), part]))]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([key, { role, backend, model }]) => {
      const own = parts.filter((part) => keyOf(part) === key);
      return {
        role,
        backend,
        model,
        firstPass: rateOf(own.filter(({ setBack }) => !setBack).length, own.length),
        cost: spreadOf(own.flatMap(({ cost, costUnknown }) => (costUnknown ? [] : cost))),
      };
    });
}

export function rowOf({ id, startedAt, landedAt, cycleMs, cost, setBack, ...story }: StoryHistory) {
  const { reworkMs, attempts, rejections, reworks, escalated, wasBlocked } = story;
  return {
    id,
    startedAt: startedAt ?? null,
    landedAt: landedAt ?? null,
    cycleMs: startedAt && landedAt ? cycleMs : null,
    reworkMs,
    cost: rounded(cost),
    costUnknown: story.costUnknown,
    attempts,
    rejections,
    reworks,
    firstPass: landedAt || wasBlocked ? !setBack : null,
    escalated,
  };
}

function byCost(accounts: Map<string, Spending>): [string, Spending][] {
  return [...accounts]
    .map(([name, spending]): [string, Spending] => [name, { ...spending, cost: rounded(spending.cost) }])
    .sort(([, a], [, b]) => b.cost - a.cost);
}

function rateOf(count: number, of: number): Rate {
  return { count, of, rate: of > 0 ? rounded(count / of) : null };
}

function spreadOf(values: number[]): Spread | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  const at = (index: number) => sorted[index] ?? 0;
  const middle = (sorted.length - 1) / 2;
  return {
    median: rounded((at(Math.floor(middle)) + at(Math.ceil(middle))) / 2),
    mean: rounded(sum(values) / values.length),
    p90: rounded(at(Math.ceil(sorted.length * 0.9) - 1)),
  };
}

function rounded(value: number): number {
  return Number(value.toFixed(6));
}

export async function readStats(paths: RecordPaths): Promise<Stats> {
  const digest = new JournalDigest();
  await readJournal(paths, (event) => digest.add(event));
  return statsOf(digest);
}
