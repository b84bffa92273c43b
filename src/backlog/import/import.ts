// Brings a task file, or a folder of them, into the backlog.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../base/errors.ts";
import { isInside, namesIn } from "../../base/files.ts";
import { decode, readBytes, shownPath } from "../../base/yaml/source.ts";
import { epicsOf } from "../../workflow/epics.ts";
import { survey } from "../../workflow/selection.ts";
import type { Backlog, Story } from "../../workflow/story.ts";
import type { BacklogFile } from "../file.ts";
import { isBacklogMd, readBacklogMd } from "./backlog-md.ts";
import { draftsOf, missingParents } from "./drafts.ts";
import { CHECKLIST, formatNamed, formatOf, isJson, unknownFormat } from "./formats.ts";
import { blocksOf } from "./markdown.ts";
import { wasImported } from "./sources.ts";
import { leftOut, type TaskFile, type TaskList } from "./task-list.ts";

/** Where a tool keeps its tasks, within the folder that it has for a project or a feature. */
const TASK_FILES = ["tasks.md", "issues.jsonl", "tasks.json", "tasks/tasks.json"];

export interface ImportOptions {
  /** The name of the format, where the file is not to be recognised by its content. */
  format?: string;
  tag?: string;
  /** The project's root. */
  root?: string;
}

export interface Imported {
  format: string;
  added: Story[];
  /** How many tasks were imported before. */
  known: number;
  warnings: string[];
}

/** Adds the tasks at `given` to the backlog, except those imported before. */
export async function importFile(file: BacklogFile, given: string, options: ImportOptions = {}): Promise<Imported> {
  const path = TASK_FILES.map((name) => join(given, name)).find(existsSync) ?? given;
  const placeOf = (each: string) => relative(dirname(file.path), each);
  const read = existsSync(path) && statSync(path).isDirectory() ? readFolder : readFile;
  const { format, list } = read(path, options, (list, at) => wasImported(list, placeOf(at), file.read()));

  const added = await file.addAll((backlog) => draftsOf(list, placeOf(path), backlog));
  const backlog = file.read();
  const warnings = [...list.doubts, ...missingParents(list, backlog), ...whatWillNotRun(added, backlog)];
  const known = list.tasks.length - added.length;
  return { format, added, known, warnings: added.length > 0 || known === 0 ? warnings : [] };
}

/** A warning for each added story that waits for ever, and for each added epic with work that no story covers. */
function whatWillNotRun(added: Story[], backlog: Backlog): string[] {
  const { waiting, faults } = survey(backlog);
  const stuck = added.flatMap(({ id }) =>
    faults.has(id) ? `${id} cannot run until you mend its requires: ${waiting.get(id)}.` : [],
  );
  const idle = epicsOf(backlog).filter(({ stories, landed, closed }) => landed + closed === stories.length);
  const uncovered = added.flatMap(({ id, isEpic, status, acceptance }) => {
    if (!isEpic || status !== "todo") return [];
    if (idle.some((epic) => epic.id === id))
      return `${id} is an epic with no open story, so no agent works on it. Add a story for what is left.`;
    return acceptance.length > 0
      ? `${id} is an epic, so no agent works on its own criteria. Add a story for any that its stories leave open.`
      : [];
  });
  return [...stuck, ...uncovered];
}

/** Whether the list at a path was imported before. */
type IsKnown = (list: TaskList, path: string) => boolean;

function readFile(path: string, options: ImportOptions, isKnown: IsKnown): { format: string; list: TaskList } {
  const file = open(path, options);
  const format = options.format ? formatNamed(options.format) : formatOf(file, (list) => isKnown(list, path));
  if (options.tag && format.name !== "Task Master")
    throw new UserError(`--tag is for Task Master, and ${file.source.name} is read as ${format.name}. Leave it out.`);
  const list = format.read(file);
  if (list.tasks.length > 0) return { format: format.name, list };
  throw new UserError([`${file.source.name}, read as ${format.name}, holds no tasks.`, ...list.doubts].join(" "));
}

/** Reads Backlog.md's folder of tasks, or the folder above it. */
function readFolder(path: string, options: ImportOptions, isKnown: IsKnown): { format: string; list: TaskList } {
  if (options.tag || (options.format && formatNamed(options.format).name !== "Backlog.md"))
    throw new UserError(`${shownPath(path)} is a folder, which can only be Backlog.md's. Name a file in it.`);
  const folder = existsSync(join(path, "tasks/")) ? join(path, "tasks") : path;
  const visibleIn = (each: string) => namesIn(each).filter((name) => !name.startsWith("."));
  const files = visibleIn(folder).flatMap((name) => (/\.md$/i.test(name) ? open(join(folder, name), options) : []));
  const tasks = files.filter(isBacklogMd);
  if (tasks.length === 0)
    throw unknownFormat(`${shownPath(path)} holds no tasks of Backlog.md, and no ${TASK_FILES[0]}. Name a file.`);
  const earlier = tasks.filter((task) => isKnown(CHECKLIST.read(task), task.path));
  const list = readBacklogMd(...tasks.filter((task) => !earlier.includes(task)));
  const namesOf = (some: TaskFile[]) => some.map((each) => basename(each.path));
  const others = visibleIn(folder).filter((name) => !namesOf(tasks).includes(name));
  const shelves = ["drafts", "completed", "archive/tasks"].filter(
    (name) => namesIn(join(folder, "..", name), ".md")[0],
  );
  list.doubts.push(
    ...leftOut("what is no task", others),
    ...leftOut("what was imported as a checklist", namesOf(earlier)),
    ...leftOut("the folders", shelves),
  );
  return { format: "Backlog.md", list };
}

function open(path: string, { root, tag }: ImportOptions): TaskFile {
  const bytes = readBytes(path);
  if (!bytes) throw new UserError(`${shownPath(path)} does not exist. Name a file of tasks, such as a prd.json.`);
  const source = decode(path, bytes);
  const shownAs = root && isInside(root, path) ? relative(root, path) : basename(path);
  return { path, shownAs, source, tag, blocks: isJson(path, source.text) ? [] : blocksOf(source.text) };
}
