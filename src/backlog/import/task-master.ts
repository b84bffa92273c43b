// Task Master's tasks.json: a list of tasks under each tag, whose entries read like those of a prd.json.
import { UserError } from "../../base/errors.ts";
import { folded, isMapping, type Value } from "../../base/yaml/document.ts";
import { fieldOf } from "../parse.ts";
import { jsonOf, listAt, textAt, valueAt } from "./entries.ts";
import { entriesAt, listKeyIn, nameOf, taskOf } from "./prd-json.ts";
import { leftOut, readStatus, type TaskFile, type TaskList } from "./task-list.ts";

const DEFAULT_TAG = "master";
/** Where the tags are: at the top of the file, or within a key of their own. */
const PLACES = [[], ["tags"]];
/** Where a file from before tags has its tasks. */
const UNTAGGED = ["tasks"];

/** Whether a file is Task Master's: it has tags, or is from before those and has its keys. */
export function isTaskMaster(value: Value): boolean {
  const key = listKeyIn(value);
  if (!key || listAt(value, [key]).length === 0) return tagsIn(value).length > 0;
  const has = (field: string) => listAt(value, UNTAGGED).some((entry) => fieldOf(entry, field) !== undefined);
  return has("testStrategy") && !has("passes");
}

/** Reads one tag: tags are separate lists, and often copies of each other. */
export function readTaskMaster({ source, tag: asked }: TaskFile): TaskList {
  const document = jsonOf(source);
  const hasTasks = (path: string[]) => listAt(document.value, path).length > 0;
  const tags = tagsIn(document.value).filter(({ path }) => hasTasks(path));
  const named = tags.find(({ name }) => folded(name) === folded(asked ?? DEFAULT_TAG));
  if (asked && !named) {
    const names = tags.map(({ name }) => name).join(", ") || "none";
    throw new UserError(`${source.name} has no tasks under the tag "${asked}". Its tags: ${names}.`);
  }
  const tag = named ?? tags[0];
  const { entries, doubts } = entriesAt(document, tag?.path ?? UNTAGGED);
  const ids = new Set(entries.map(({ id }) => id));
  const tasks = entries.map((entry) => {
    const task = taskOf(entry);
    // "3.2" is a subtask of 3. Among subtasks, a plain number is a sibling.
    const ofSubtasks = entry.subtasks.flatMap((subtask) => textAt(subtask, "dependencies").match(/\d+\.\d+/g) ?? []);
    const owners = [...task.dependsOn, ...ofSubtasks].map((id) => (ids.has(id) ? id : id.replace(/\.\d+$/, "")));
    return { ...task, ...readStatus(entry.status), dependsOn: owners.filter((id) => id !== task.id) };
  });
  const others = tags.flatMap((each) => (each === tag ? [] : each.name));
  const hasUntagged = tag && listKeyIn(document.value) && hasTasks(UNTAGGED);
  return {
    name: tag && folded(tag.name) !== DEFAULT_TAG ? tag.name : nameOf(document),
    tasks,
    doubts: [
      ...leftOut("the other tags, which --tag imports", others),
      ...leftOut("the list outside the tags", hasUntagged ? UNTAGGED : []),
      ...doubts,
    ],
  };
}

/** Each tag's name, and the path to its list of tasks. */
function tagsIn(value: Value): { name: string; path: string[] }[] {
  return PLACES.flatMap((place) => {
    const holder = valueAt(value, place);
    const tags = Object.keys(isMapping(holder) ? holder : {}).map((name) => ({
      name,
      path: [...place, name, "tasks"],
    }));
    return tags.filter(({ path }) => Array.isArray(valueAt(value, path)));
  });
}
