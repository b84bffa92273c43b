// prd.json, in the dialects of the tools that keep their stories in one.
import * as z from "zod";
import { messageOf, UserError } from "../../base/errors.ts";
import { count, oneLine, paragraphs } from "../../base/text.ts";
import { type Document, type Path, parseDocument, type Value } from "../../base/yaml/document.ts";
import { check, errorWith, fields, flag, listOf, orBlank, prose, scalar } from "../../base/yaml/schema.ts";
import type { Source } from "../../base/yaml/source.ts";
import { fieldOf, idOf } from "../parse.ts";
import { rankOf, type Task, type TaskList } from "./task-list.ts";

const LISTS = ["userStories", "stories", "tasks"];
const SET_ASIDE = /^(blocked|cancell?ed|deferred|skipped|dropped|on.?hold|won.?t.?(fix|do))$/i;

const ids = listOf(scalar('List the ids of other stories, such as ["US-001"].', (text) => text.split(/\s*[,;]\s*/)));
const passed = z.preprocess((value) => (isEmptyList(value) ? undefined : value), orBlank(flag.default(false)));

const task = fields(
  {
    id: prose,
    title: scalar("Give it one line of text.", (text) => oneLine(text) || undefined),
    description: prose,
    acceptanceCriteria: listOf(prose),
    acceptance: listOf(prose),
    notes: prose,
    completionNotes: prose,
    priority: orBlank(scalar("Give a number, where 1 goes first, or high, medium or low.", rankOf).optional()),
    dependsOn: ids,
    dependencies: ids,
    passes: passed,
    status: prose,
  },
  "ignore",
).transform(
  (entry): Task => ({
    id: oneLine(entry.id),
    title: entry.title,
    description: entry.description,
    acceptance: [...entry.acceptanceCriteria, ...entry.acceptance],
    notes: paragraphs(entry.notes, entry.completionNotes),
    rank: entry.priority,
    dependsOn: [...entry.dependsOn, ...entry.dependencies].flat().filter(Boolean),
    passed: entry.passes || /^(done|completed?|passed)$/i.test(entry.status.trim()),
    caveat:
      !entry.passes && SET_ASIDE.test(entry.status.trim()) ? `has the status "${entry.status.trim()}"` : undefined,
  }),
);

export function readPrdJson(source: Source): TaskList {
  const document = documentOf(source);
  const key = LISTS.find((name) => fieldOf(document.value, name) !== undefined);
  if (!key) {
    const message = 'This is no prd.json: it has no "userStories". Put the list of stories under that key.';
    throw errorWith(document, [{ path: [], message }]);
  }
  const entries = [fieldOf(document.value, key) ?? []].flat();
  const namer = ([, index, ...field]: Path): [string, Path] => [
    typeof index === "number" ? oneLine(idOf(entries[index]), 70) || `Story ${index + 1}` : "The file",
    field,
  ];
  const tasks = check(document, fields({ [key]: listOf(task) }, "ignore"), namer)[key] ?? [];
  requireDistinctIds(document, key, entries);

  const about = check(document, fields({ project: prose, name: prose, branchName: prose }, "ignore"), namer);
  const unclear = entries.filter((entry) => isEmptyList(fieldOf(entry, "passes"))).length;
  const doubt = `"passes" is an empty list in ${count(unclear, "story", "stories")}, which is read as not passed.`;
  return {
    name: [about.project || about.name, about.branchName].flatMap((part) => part.trim() || []).join(", "),
    tasks,
    doubts: unclear > 0 ? [doubt] : [],
  };
}

/** Parses JSON with our YAML reader, which names the place of a fault and keeps the id 1.10 apart from 1.1. */
function documentOf(source: Source): Document {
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

function requireDistinctIds(document: Document, key: string, entries: Value[]): void {
  const seen = new Set<string>();
  const faults = entries.flatMap((entry, index) => {
    const id = idOf(entry);
    const isRepeat = id !== "" && seen.has(id.toLowerCase());
    seen.add(id.toLowerCase());
    const message = `${oneLine(id, 70)} is the id of an earlier story too. Give one of them another.`;
    return isRepeat ? { path: [key, index, "id"], message } : [];
  });
  if (faults.length > 0) throw errorWith(document, faults);
}
