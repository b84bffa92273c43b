// The stories that a list of tasks becomes.
import type { Backlog, Status } from "../../workflow/story.ts";
import type { NewStory } from "../draft.ts";
import { idsIn } from "../parse.ts";
import { importedIds, sourcesOf } from "./sources.ts";
import { leftOut, type Task, type TaskList } from "./task-list.ts";

/**
 * The story priority of rank 0. The scale is fixed, so that tasks from a later import fall into place among the earlier
 * ones.
 */
const TOP_PRIORITY = 100;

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
      status: statusOf(task, isEpic),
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

function statusOf({ caveat, passed }: Task, isEpic: boolean): Status {
  if (caveat) return "blocked";
  if (!passed) return "todo";
  return isEpic ? "closed" : "uat";
}

/** Returns a function that finds a task by its id: in the list, or among the stories that came from a list of its name. */
function keysIn({ name, tasks }: TaskList, backlog: Backlog): (id: string) => string | undefined {
  const keys = importedIds(name, backlog);
  for (const [index, { id }] of tasks.entries()) keys.set(id.toLowerCase(), keyAt(index));
  return (id) => keys.get(id.toLowerCase());
}
