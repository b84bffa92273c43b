// Brings a task file into the backlog.
import { dirname, extname, relative } from "node:path";
import { UserError } from "../../base/errors.ts";
import { decode, readBytes, shownPath } from "../../base/yaml/source.ts";
import { survey } from "../../workflow/selection.ts";
import type { Story } from "../../workflow/story.ts";
import type { BacklogFile } from "../file.ts";
import { readChecklist } from "./checklist.ts";
import { readPrdJson } from "./prd-json.ts";
import { draftsOf, type TaskList } from "./task-list.ts";

export interface Imported {
  added: Story[];
  /** How many tasks were imported before. */
  known: number;
  warnings: string[];
}

/** Adds the tasks in the prd.json or Markdown checklist at `path` to the backlog, except those imported before. */
export async function importFile(file: BacklogFile, path: string): Promise<Imported> {
  const list = readTasks(path);
  const added = await file.addAll((backlog) => draftsOf(list, relative(dirname(file.path), path), backlog));
  const { waiting, faults } = survey(file.read());
  const stuck = added.flatMap(({ id }) =>
    faults.has(id) ? `${id} cannot run until you mend its requires: ${waiting.get(id)}.` : [],
  );
  return {
    added,
    known: list.tasks.length - added.length,
    warnings: added.length > 0 ? [...list.doubts, ...stuck] : [],
  };
}

function readTasks(path: string): TaskList {
  const bytes = readBytes(path);
  if (!bytes) throw new UserError(`${shownPath(path)} does not exist. Name a prd.json or a Markdown checklist.`);
  const source = decode(path, bytes);
  const isJson = extname(path).toLowerCase() === ".json" || source.text.trimStart().startsWith("{");
  const list = isJson ? readPrdJson(source) : readChecklist(source.text);
  if (list.tasks.length > 0) return list;
  const remedy = isJson
    ? 'List them under "userStories".'
    : 'A task is a line such as "- [ ] Export orders". To have prose broken into stories, use `ralph-tui plan`.';
  throw new UserError(`${source.name} holds no tasks. ${remedy}`);
}
