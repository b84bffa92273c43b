// Another tool's tasks, and the stories that they become.
import { createHash } from "node:crypto";
import { addTo } from "../../base/collections.ts";
import { oneLine } from "../../base/text.ts";
import type { Backlog } from "../../workflow/story.ts";
import type { NewStory } from "../draft.ts";
import { idsIn } from "../parse.ts";

export interface Task {
  /** The task's id in its own file, or "". */
  id: string;
  title: string;
  description: string;
  acceptance: string[];
  notes: string;
  /** The file's priority: 1 goes before 2. */
  rank?: number;
  dependsOn: string[];
  passed: boolean;
  /** Why it may not be wanted, such as "is struck out". It then waits for a person. */
  caveat?: string;
}

export interface TaskList {
  /** What the file calls itself. Unlike its path, this stays when it is moved. */
  name: string;
  tasks: Task[];
  /** What was unclear, and how it was read. */
  doubts: string[];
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
const GENERIC_NAME = /^(tasks?|to.?dos?|backlog|checklist|plan|implementation plan|prd|roadmap)( list)?$/i;
const RANKS = new Map(
  Object.entries({ critical: 0, urgent: 0, highest: 0, high: 1, medium: 2, normal: 2, low: 3, lowest: 4 }),
);

/** The rank that a priority such as `2`, `P2` or `medium` stands for. */
export function rankOf(text: string): number | undefined {
  const digits = /^p?(-?\d+(\.\d+)?)$/i.exec(text)?.[1];
  return digits ? Number(digits) : RANKS.get(text.toLowerCase());
}

/**
 * A draft story for each task of the file at `path`. A task imported before gets the `source` that it got then, so it
 * is not added again.
 */
export function draftsOf(list: TaskList, path: string, backlog: Backlog): NewStory[] {
  const sources = sourcesOf(list, path, backlog);
  const keyOf = keysIn(list);
  return list.tasks.map((task, index) => {
    const requires = task.dependsOn.flatMap((name) => keyOf(name) ?? idsIn(name));
    return {
      key: keyAt(index),
      title: task.title,
      status: task.caveat ? "blocked" : task.passed ? "uat" : "todo",
      blockedReason: task.caveat && `The imported task ${task.caveat}. Unblock it to have it built, or close it.`,
      priority: task.rank === undefined ? undefined : TOP_PRIORITY - task.rank,
      requires: requires.length > 0 ? [...new Set(requires)] : undefined,
      description: task.description,
      acceptance: task.acceptance,
      notes: task.notes.trim(),
      source: sources[index],
    };
  });
}

/** The key of the draft at `index`. It has a space, which no id has, so it can hide none. */
function keyAt(index: number): string {
  return `task ${index}`;
}

function keysIn({ tasks }: TaskList): (id: string) => string | undefined {
  const keys = new Map(tasks.map(({ id }, index) => [id.toLowerCase(), keyAt(index)]));
  return (id) => keys.get(id.toLowerCase());
}

/**
 * The `source` of each task, by which it is recognised at the next import. A task is known by its list and its title,
 * since ids are reused and renumbered. A new title under a known id is a rewording only if the list is plainly the same
 * one: at least half of its earlier tasks are still in it.
 */
function sourcesOf({ name, tasks }: TaskList, path: string, backlog: Backlog): string[] {
  const list = { label: oneLine(name, 100) || NAMELESS, place: markOf(path).slice(0, 4) };
  const marks = marksOf(tasks);
  const present = new Set(marks);
  const earlier = importedFrom(list, present, backlog);
  const byMark = new Map(earlier.map(({ mark, source }) => [mark, source]));
  const gone = earlier.filter(({ mark }) => !present.has(mark));
  const reworded = new Map(gone.length * 2 <= earlier.length ? gone.map(({ id, source }) => [id, source]) : []);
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
    const shared = tasks.filter(({ mark }) => marks.has(mark)).length;
    return isSame || shared * 2 > Math.min(tasks.length, marks.size) ? tasks : [];
  });
}

/** A short hash of each task's title. Tasks with one title are told apart by their order. */
function marksOf(tasks: Task[]): string[] {
  const seen = new Map<string, number>();
  return tasks.map(({ title }) => {
    const words = oneLine(title).normalize().toLowerCase();
    seen.set(words, (seen.get(words) ?? 0) + 1);
    return markOf(`${seen.get(words)} ${words}`);
  });
}

function markOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}
