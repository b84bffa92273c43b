// Another tool's tasks, and the stories that they become.
import { createHash } from "node:crypto";
import type { MarkedToken } from "marked";
import { addTo } from "../../base/collections.ts";
import { listing, oneLine } from "../../base/text.ts";
import type { Source } from "../../base/yaml/source.ts";
import type { Backlog } from "../../workflow/story.ts";
import type { NewStory } from "../draft.ts";
import { idsIn } from "../parse.ts";

/** A file that is being imported. */
export interface TaskFile {
  path: string;
  /** The path as a story gives it: from the project's root, if it lies there. */
  shownAs: string;
  source: Source;
  /** Its Markdown. A JSON file has none. */
  blocks: MarkedToken[];
  /** The Task Master tag that was asked for. */
  tag?: string;
}

export interface Task {
  /** The task's id in its own file, or "". */
  id: string;
  title: string;
  description: string;
  acceptance: string[];
  testing?: string[];
  notes: string;
  /** The file's priority: 1 goes before 2. */
  rank?: number;
  dependsOn: string[];
  passed: boolean;
  /** Why it may not be wanted, such as "is struck out". It then waits for a person. */
  caveat?: string;
  /** The id of the task that this is a part of, which becomes its epic. */
  parent?: string;
  isEpic?: boolean;
  milestone?: string;
  /** What it is recognised by at the next import. By default, its title. */
  identity?: string;
}

export interface TaskList {
  /** What the file calls itself. Unlike its path, this stays when it is moved. */
  name: string;
  tasks: Task[];
  /** What was left out, and what was unclear and how it was read. */
  doubts: string[];
  /** Whether a known id under a new `identity` is always another task, and never a rewording. */
  reusesIds?: boolean;
}

/**
 * The story priority of rank 0. The scale is fixed, so that tasks from a later import fall into place among the earlier
 * ones.
 */
const TOP_PRIORITY = 100;
/**
 * Matches an imported story's `source`: the list's name, the task's id, and hashes of its title and of the file's path.
 */
const SOURCE = /^(.*) #(.*) @([0-9a-f]{8})\.([0-9a-f]{4})$/;
const NAMELESS = "tasks";
export const GENERIC_NAME = /^(implementation )?(tasks?|to.?dos?|backlog|checklist|plan|prd|roadmap)( list)?$/i;
const PASSED = /^(done|completed?|passed|closed)$/i;
const OPEN = /^(|open|new|pending|ready|backlog|planned|to.?do|not.?started|in.?progress|doing|hooked)$/i;
const RANKS = new Map(
  Object.entries({ critical: 0, urgent: 0, highest: 0, high: 1, medium: 2, normal: 2, low: 3, lowest: 4 }),
);

/** The rank that a priority such as `2`, `P2` or `medium` stands for. */
export function rankOf(text: string): number | undefined {
  const digits = /^p?(-?\d+(\.\d+)?)$/i.exec(text)?.[1];
  return digits ? Number(digits) : RANKS.get(text.toLowerCase());
}

/** What a tracker's status means here. One that is neither finished nor plainly open waits for a person. */
export function standingOf(status: string): Pick<Task, "passed" | "caveat"> {
  const word = oneLine(status);
  const passed = PASSED.test(word);
  return { passed, caveat: passed || OPEN.test(word) ? undefined : `has the status "${word}"` };
}

/** A doubt that names what was left out, if anything was. */
export function leftOut(what: string, names: string[]): string[] {
  const quoted = [...new Set(names)].map((name) => `"${oneLine(name, 60)}"`);
  return quoted.length > 0 ? [`Left out ${what}: ${listing(quoted, 20)}.`] : [];
}

/** Whether the backlog has stories from this list, which may have grown or shrunk since. */
export function wasImported({ name, tasks }: TaskList, path: string, backlog: Backlog): boolean {
  const marks = new Set(marksOf(tasks));
  return sharesMost(importedFrom(originOf(name, path), marks, backlog), marks);
}

/**
 * A draft story for each task of the file at `path`. A task imported before gets the `source` that it got then, so it
 * is not added again.
 */
export function draftsOf(list: TaskList, path: string, backlog: Backlog): NewStory[] {
  const sources = sourcesOf(list, path, backlog);
  const keyOf = keysIn(list, backlog);
  const parents = new Set(list.tasks.map(({ parent }) => parent?.toLowerCase()));
  return list.tasks.map((task, index) => {
    // An epic waits for its stories, so one of them cannot wait for it.
    const requires = task.dependsOn.flatMap((name) => (name === task.parent ? [] : (keyOf(name) ?? idsIn(name))));
    const isEpic = task.isEpic || parents.has(task.id.toLowerCase());
    return {
      key: keyAt(index),
      title: task.title,
      status: task.caveat ? "blocked" : !task.passed ? "todo" : isEpic ? "closed" : "uat",
      isEpic,
      epic: task.parent && keyOf(task.parent),
      milestone: task.milestone,
      blockedReason: task.caveat && `The imported task ${task.caveat}. Unblock it to have it built, or close it.`,
      priority: task.rank === undefined ? undefined : TOP_PRIORITY - task.rank,
      requires: requires.length > 0 ? [...new Set(requires)] : undefined,
      description: task.description,
      acceptance: task.acceptance,
      testing: task.testing,
      notes: task.notes.trim(),
      source: sources[index],
    };
  });
}

/** A doubt that names the parents which are neither in the list nor imported before. */
export function missingParents(list: TaskList, backlog: Backlog): string[] {
  const keyOf = keysIn(list, backlog);
  const missing = list.tasks.flatMap(({ parent }) => (parent && !keyOf(parent) ? parent : []));
  return leftOut("the links to parents that were not imported", missing);
}

/** The key of the draft at `index`. It has a space, which no id has, so it can hide none. */
function keyAt(index: number): string {
  return `task ${index}`;
}

/** Returns a function that finds a task by its id: in the list, or among the stories that came from a list of its name. */
function keysIn({ name, tasks }: TaskList, { stories, archive = [] }: Backlog): (id: string) => string | undefined {
  const keys = new Map<string, string>();
  for (const story of GENERIC_NAME.test(name) ? [] : [...archive, ...stories]) {
    const [, label, id] = SOURCE.exec(story.source) ?? [];
    if (label === name && id) keys.set(id.toLowerCase(), story.id);
  }
  for (const [index, { id }] of tasks.entries()) keys.set(id.toLowerCase(), keyAt(index));
  return (id) => keys.get(id.toLowerCase());
}

/**
 * The `source` of each task, by which it is recognised at the next import. A task is known by its list and its title,
 * since ids are reused and renumbered. A new title under a known id is a rewording only if the list is plainly the same
 * one: at least half of its earlier tasks are still in it.
 */
function sourcesOf({ name, tasks, reusesIds }: TaskList, path: string, backlog: Backlog): string[] {
  const list = originOf(name, path);
  const marks = marksOf(tasks);
  const present = new Set(marks);
  const earlier = importedFrom(list, present, backlog);
  const byMark = new Map(earlier.map(({ mark, source }) => [mark, source]));
  const gone = earlier.filter(({ mark }) => !present.has(mark));
  const isSame = !reusesIds && gone.length * 2 <= earlier.length;
  const reworded = new Map(isSame ? gone.map(({ id, source }) => [id, source]) : []);
  return tasks.map(
    ({ id }, index) =>
      byMark.get(marks[index] ?? "") ||
      (id && reworded.get(id)) ||
      `${list.label} #${id} @${marks[index]}.${list.place}`,
  );
}

/**
 * The stories that were imported from this list before. A name that says something makes two lists the same. Without
 * one they must lie in the same place, and if either name or place has changed they must also share most of their
 * tasks: any two lists may both hold "Write tests".
 */
function importedFrom(list: { label: string; place: string }, marks: Set<string>, { stories, archive = [] }: Backlog) {
  const imported = [...archive, ...stories].flatMap(({ source }) => {
    const [, label, id, mark = "", place] = SOURCE.exec(source) ?? [];
    return label === list.label || place === list.place ? [{ source, label, id, mark, place }] : [];
  });
  const lists = new Map<string, typeof imported>();
  for (const task of imported) {
    const key = `${task.place} ${task.label}`;
    addTo(lists, key, task);
  }
  return [...lists.values()].flatMap((tasks) => {
    const isSame = tasks[0]?.label === list.label && (tasks[0].place === list.place || !GENERIC_NAME.test(list.label));
    return isSame || sharesMost(tasks, marks) ? tasks : [];
  });
}

function originOf(name: string, path: string) {
  return { label: oneLine(name, 100) || NAMELESS, place: markOf(path).slice(0, 4) };
}

/** Whether most tasks of the shorter list are in the other too. */
function sharesMost(earlier: { mark: string }[], marks: Set<string>): boolean {
  return earlier.filter(({ mark }) => marks.has(mark)).length * 2 > Math.min(earlier.length, marks.size);
}

/** A short hash of each task's identity. Tasks that share one are told apart by their order. */
function marksOf(tasks: Task[]): string[] {
  const seen = new Map<string, number>();
  return tasks.map(({ title, identity = title }) => {
    const words = oneLine(identity).normalize().toLowerCase();
    seen.set(words, (seen.get(words) ?? 0) + 1);
    return markOf(`${seen.get(words)} ${words}`);
  });
}

function markOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}
