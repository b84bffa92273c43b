// prd.json, in the dialects of the tools that keep their stories in one, and Task Master's tasks.json.
import * as z from "zod";
import { messageOf, UserError } from "../../base/errors.ts";
import { count, oneLine, paragraphs } from "../../base/text.ts";
import { type Document, folded, isMapping, type Path, parseDocument, type Value } from "../../base/yaml/document.ts";
import { check, errorWith, fields, flag, listOf, orBlank, prose, proseOf, scalar } from "../../base/yaml/schema.ts";
import type { Source } from "../../base/yaml/source.ts";
import { fieldOf, idOf } from "../parse.ts";
import { leftOut, rankOf, standingOf, type Task, type TaskFile, type TaskList } from "./task-list.ts";

const LISTS = ["userStories", "stories", "tasks"];
/** The keys that only say what a file is. */
const ABOUT = ["project", "name", "branchName", "description", "version", "metadata", "$schema"];
const SET_ASIDE = /^(blocked|cancell?ed|deferred|skipped|dropped|on.?hold|won.?t.?(fix|do))$/i;
/** Matches the keys, once folded, that say nothing of the work itself. */
const BOOKKEEPING = /(created|updated|completed|closed|started|compacted)(at|by|date)$|count$|^(assignee|owner)$/;

const ids = listOf(scalar('List the ids of other stories, such as ["US-001"].', (text) => text.split(/\s*[,;]\s*/)));
export const title = scalar("Give it one line of text.", (text) => oneLine(text) || undefined);
export const rank = orBlank(scalar("Give a number, where 1 goes first, or high, medium or low.", rankOf).optional());
const passed = z.preprocess((value) => (isEmptyList(value) ? undefined : value), orBlank(flag.default(false)));

const TASK_FIELDS = {
  id: prose,
  title,
  description: prose,
  details: prose,
  subtasks: listOf(z.custom<Value>()),
  acceptanceCriteria: listOf(prose),
  acceptance: listOf(prose),
  testStrategy: listOf(prose),
  notes: prose,
  completionNotes: prose,
  priority: rank,
  dependsOn: ids,
  dependencies: ids,
  passes: passed,
  status: prose,
};
const task = fields(TASK_FIELDS, "ignore");
type Entry = z.output<typeof task>;

/** Whether a file has a list of stories. Many other tools have "tasks" too, but without titles. */
export function isPrdJson(value: Value): boolean {
  const key = listKeyIn(value);
  const hasTitle = (entry: Value | undefined) => fieldOf(entry, "title") !== undefined;
  return key === "tasks" ? [fieldOf(value, key)].flat().some(hasTitle) : key !== undefined;
}

/** The key under which a prd.json has its stories. */
function listKeyIn(value: Value | undefined): string | undefined {
  return LISTS.find((name) => fieldOf(value, name) !== undefined && !tagsIn(value).includes(name));
}

/** Whether a file is Task Master's: it has tags, or is from before those and has its keys. */
export function isTaskMaster(value: Value): boolean {
  const has = (key: string) => [fieldOf(value, "tasks")].flat().some((entry) => fieldOf(entry, key) !== undefined);
  return listKeyIn(value) ? has("testStrategy") && !has("passes") : tagsIn(value).length > 0;
}

/** Task Master's tags, each of which holds a list of tasks. */
function tagsIn(value: Value | undefined): string[] {
  return Object.keys(isMapping(value) ? value : {}).filter((tag) => Array.isArray(tasksOfTag(value, tag)));
}

function tasksOfTag(value: Value | undefined, tag: string): Value | undefined {
  return fieldOf(fieldOf(value, tag), "tasks");
}

export function readPrdJson({ source }: TaskFile): TaskList {
  const document = jsonOf(source);
  const key = listKeyIn(document.value) ?? "userStories";
  const { entries, doubts } = entriesAt(document, [], key);
  const tasks = entries.map((entry) => {
    const status = entry.status.trim();
    const caveat = !entry.passes && SET_ASIDE.test(status) ? `has the status "${status}"` : undefined;
    return { ...taskOf(entry), caveat };
  });
  return {
    name: nameOf(document),
    tasks,
    doubts: [...doubts, ...unreadKeys([document.value], [key, ...ABOUT], "the file's own keys")],
  };
}

/** Reads one tag: tags are separate lists, and often copies of each other. */
export function readTaskMaster({ source, tag: asked }: TaskFile): TaskList {
  const document = jsonOf(source);
  const tags = tagsIn(document.value).filter((tag) => !isEmptyList(tasksOfTag(document.value, tag)));
  const tag = tags.find((each) => folded(each) === folded(asked ?? "master")) ?? (asked ? undefined : tags[0]);
  if (asked && !tag)
    throw new UserError(
      `${source.name} has no tasks under the tag "${asked}". Its tags: ${tags.join(", ") || "none"}.`,
    );
  const { entries, doubts } = entriesAt(document, tag ? [tag] : [], "tasks");
  const ids = new Set(entries.map(({ id }) => id));
  const tasks = entries.map((entry) => {
    const task = taskOf(entry);
    // "3.2" is a subtask of 3. Among subtasks, a plain number is a sibling.
    const ofSubtasks = entry.subtasks.flatMap((subtask) => textAt(subtask, "dependencies").match(/\d+\.\d+/g) ?? []);
    const owners = [...task.dependsOn, ...ofSubtasks].map((id) => (ids.has(id) ? id : id.replace(/\.\d+$/, "")));
    return { ...task, ...standingOf(entry.status), dependsOn: owners.filter((id) => id !== task.id) };
  });
  const others = tags.filter((each) => each !== tag);
  return {
    name: tag && folded(tag) !== "master" ? tag : nameOf(document),
    tasks,
    doubts: [...leftOut("the other tags, which --tag imports", others), ...doubts],
  };
}

/** The checked entries of the list under `key`, in the mapping at `path`. */
function entriesAt(document: Document, path: string[], key: string): { entries: Entry[]; doubts: string[] } {
  const values = [[...path, key].reduce<Value | undefined>(fieldOf, document.value) ?? []].flat();
  const namer = (at: Path): [string, Path] => {
    const [index, ...field] = at.slice(path.length + 1);
    if (typeof index !== "number") return ["The file", field];
    return [oneLine(idOf(values[index]), 70).replace(/^\d+$/, "Task $&") || `Story ${index + 1}`, field];
  };
  const list = fields({ [key]: listOf(task) }, "ignore").transform((lists) => lists[key] ?? []);
  const [tag] = path;
  const schema = tag ? fields({ [tag]: list }, "ignore").transform((tags) => tags[tag] ?? []) : list;
  const entries = check(document, schema, namer);
  requireDistinctIds(document, [...path, key], values);

  const unclear = values.filter((entry) => isEmptyList(fieldOf(entry, "passes"))).length;
  const doubt = `"passes" is an empty list in ${count(unclear, "story", "stories")}, which is read as not passed.`;
  return { entries, doubts: [...(unclear > 0 ? [doubt] : []), ...unreadKeys(values, Object.keys(TASK_FIELDS))] };
}

function taskOf(entry: Entry): Task {
  const steps = entry.subtasks.map(stepOf).join("\n");
  const stepTests = entry.subtasks.map((subtask) => textAt(subtask, "testStrategy"));
  return {
    id: oneLine(entry.id),
    title: entry.title,
    description: paragraphs(entry.description, entry.details, steps && `Steps:\n${steps}`),
    acceptance: [...entry.acceptanceCriteria, ...entry.acceptance],
    testing: [...entry.testStrategy, ...stepTests],
    notes: paragraphs(entry.notes, entry.completionNotes),
    rank: entry.priority,
    dependsOn: [...entry.dependsOn, ...entry.dependencies].flat().filter(Boolean),
    passed: entry.passes || /^(done|completed?|passed)$/i.test(entry.status.trim()),
  };
}

/** A subtask as an item of a checklist. */
function stepOf(subtask: Value): string {
  const { passed, caveat } = standingOf(textAt(subtask, "status"));
  const headline = `${textAt(subtask, "title") || proseOf(subtask)}${caveat ? ` (${caveat})` : ""}`;
  const lines = [headline, ...["description", "details", "acceptanceCriteria"].map((key) => textAt(subtask, key))];
  return `- [${passed ? "x" : " "}] ${lines
    .filter(Boolean)
    .join("\n")
    .replace(/\n(?=.)/g, "\n  ")}`;
}

function nameOf({ value }: Document): string {
  const parts = [textAt(value, "project") || textAt(value, "name"), textAt(value, "branchName")];
  return parts.filter(Boolean).join(", ");
}

export function textAt(value: Value | undefined, key: string): string {
  return proseOf(fieldOf(value, key)).trim();
}

/** A doubt that names the keys which have a value in some entry, and are not among `read`. */
export function unreadKeys(entries: Value[], read: string[], what = "the keys"): string[] {
  const known = new Set(read.map(folded));
  const isUnread = ([key, value]: [string, Value]) =>
    !known.has(folded(key)) && !BOOKKEEPING.test(folded(key)) && proseOf(value) !== "";
  const unread = entries.flatMap((entry) => Object.entries(isMapping(entry) ? entry : {}).filter(isUnread));
  return leftOut(
    what,
    unread.map(([key]) => key),
  );
}

/** Parses JSON with our YAML reader, which names the place of a fault and keeps the id 1.10 apart from 1.1. */
export function jsonOf(source: Source): Document {
  try {
    return parseDocument(source);
  } catch (error) {
    const remedy = "valid JSON. Look here and just above for a missing comma, quote or bracket, or a comment.";
    throw new UserError(
      messageOf(error)
        .replace(/valid YAML: (?!it has).*/s, remedy)
        .replace("valid YAML", "valid JSON"),
    );
  }
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

function requireDistinctIds(document: Document, path: Path, entries: Value[]): void {
  const seen = new Set<string>();
  const faults = entries.flatMap((entry, index) => {
    const id = idOf(entry);
    const isRepeat = id !== "" && seen.has(id.toLowerCase());
    seen.add(id.toLowerCase());
    const message = `${oneLine(id, 70)} is the id of an earlier story too. Give one of them another.`;
    return isRepeat ? { path: [...path, index, "id"], message } : [];
  });
  if (faults.length > 0) throw errorWith(document, faults);
}
