// An imported story's `source`, by which the next import knows its task.

import { addTo } from "../../base/collections.ts";
import { sha256 } from "../../base/hash.ts";
import { oneLine } from "../../base/text.ts";
import type { Backlog } from "../../workflow/story.ts";
import type { Task, TaskList } from "./task-list.ts";

/**
 * Matches an imported story's `source`: the list's name, the task's id, and hashes of its title and of the file's path.
 */
const SOURCE = /^(.*) #(.*) @([0-9a-f]{8})\.([0-9a-f]{4})$/;
const NAMELESS = "tasks";
export const GENERIC_NAME = /^(implementation )?(tasks?|to.?dos?|backlog|checklist|plan|prd|roadmap)( list)?$/i;

/** Whether the backlog has stories from this list, which may have grown or shrunk since. */
export function wasImported({ name, tasks }: TaskList, path: string, backlog: Backlog): boolean {
  const marks = new Set(marksOf(tasks));
  return sharesMost(importedFrom(originOf(name, path), marks, backlog), marks);
}

/** The ids of the stories that came from a list of this name, by their task's id in lower case. */
export function importedIds(name: string, { stories, archive }: Backlog): Map<string, string> {
  const ids = new Map<string, string>();
  for (const story of GENERIC_NAME.test(name) ? [] : [...archive, ...stories]) {
    const [, label, id] = SOURCE.exec(story.source) ?? [];
    if (label === name && id) ids.set(id.toLowerCase(), story.id);
  }
  return ids;
}

/**
 * The `source` of each task, by which it is recognised at the next import. A task is known by its list and its title,
 * since ids are reused and renumbered. A new title under a known id is a rewording only if the list is plainly the same
 * one: at least half of its earlier tasks are still in it.
 */
export function sourcesOf({ name, tasks, reusesIds }: TaskList, path: string, backlog: Backlog): string[] {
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
function importedFrom(list: { label: string; place: string }, marks: Set<string>, { stories, archive }: Backlog) {
  const imported = [...archive, ...stories].flatMap(({ source }) => {
    const [, label, id, mark = "", place] = SOURCE.exec(source) ?? [];
    return label === list.label || place === list.place ? [{ source, label, id, mark, place }] : [];
  });
  const lists = new Map<string, typeof imported>();
  for (const task of imported) addTo(lists, `${task.place} ${task.label}`, task);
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
  return sha256(text, 8);
}
