// prd.json, in the dialects of the tools that keep their stories in one.
import * as z from "zod";
import { count, oneLine, paragraphs } from "../../base/text.ts";
import type { Document, Path, Value } from "../../base/yaml/document.ts";
import { check, errorWith, fields, flag, listOf, orBlank, prose, proseOf, scalar } from "../../base/yaml/schema.ts";
import { fieldOf, idOf } from "../parse.ts";
import { jsonOf, listAt, rank, textAt, title, unreadKeys, valueAt } from "./entries.ts";
import { readStatus, type Task, type TaskFile, type TaskList } from "./task-list.ts";

const LISTS = ["userStories", "stories", "tasks"];
/** The keys that only say what a file is. */
const ABOUT = ["project", "name", "branchName", "description", "version", "metadata", "$schema"];
const SET_ASIDE = /^(blocked|cancell?ed|deferred|skipped|dropped|on.?hold|won.?t.?(fix|do))$/i;

const ids = listOf(scalar('List the ids of other stories, such as ["US-001"].', (text) => text.split(/\s*[,;]\s*/)));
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
  if (key !== "tasks") return key !== undefined;
  return listAt(value, [key]).some((entry) => fieldOf(entry, "title") !== undefined);
}

/** The key under which a prd.json has its stories. One with `tasks` of its own is a tag of Task Master's. */
export function listKeyIn(value: Value): string | undefined {
  return LISTS.find((key) => fieldOf(value, key) !== undefined && !Array.isArray(valueAt(value, [key, "tasks"])));
}

export function readPrdJson({ source }: TaskFile): TaskList {
  const document = jsonOf(source);
  const key = listKeyIn(document.value) ?? "userStories";
  const { entries, doubts } = entriesAt(document, [key]);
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

/** The checked entries of the list at `path`. */
export function entriesAt(document: Document, path: string[]): { entries: Entry[]; doubts: string[] } {
  const values = listAt(document.value, path);
  const namer = (at: Path): [string, Path] => {
    const [index, ...field] = at.slice(path.length);
    if (typeof index !== "number") return ["The file", field];
    return [oneLine(idOf(values[index]), 70).replace(/^\d+$/, "Task $&") || `Story ${index + 1}`, field];
  };
  const under = (inner: z.ZodType<Entry[]>, key: string): z.ZodType<Entry[]> =>
    fields({ [key]: inner }, "ignore").transform((mapping) => mapping[key] ?? []);
  const entries = check(document, path.reduceRight(under, listOf(task)), namer);
  requireDistinctIds(document, path, values);

  const unclear = values.filter((entry) => isEmptyList(fieldOf(entry, "passes"))).length;
  const doubt = `"passes" is an empty list in ${count(unclear, "story", "stories")}, which is read as not passed.`;
  return { entries, doubts: [...(unclear > 0 ? [doubt] : []), ...unreadKeys(values, Object.keys(TASK_FIELDS))] };
}

export function taskOf(entry: Entry): Task {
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
  const { passed, caveat } = readStatus(textAt(subtask, "status"));
  const headline = `${textAt(subtask, "title") || proseOf(subtask)}${caveat ? ` (${caveat})` : ""}`;
  const lines = [headline, ...["description", "details", "acceptanceCriteria"].map((key) => textAt(subtask, key))];
  const text = lines.filter(Boolean).join("\n");
  return `- [${passed ? "x" : " "}] ${text.replace(/\n(?=.)/g, "\n  ")}`;
}

export function nameOf({ value }: Document): string {
  const parts = [textAt(value, "project") || textAt(value, "name"), textAt(value, "branchName")];
  return parts.filter(Boolean).join(", ");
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
