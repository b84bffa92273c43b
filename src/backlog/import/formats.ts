// The formats that can be imported.
import { extname } from "node:path";
import { UserError } from "../../base/errors.ts";
import { parseJson } from "../../base/text.ts";
import { folded } from "../../base/yaml/document.ts";
import { isBacklogMd, readBacklogMd } from "./backlog-md.ts";
import { isBeads, readBeads } from "./beads.ts";
import { readChecklist } from "./checklist.ts";
import { jsonOf } from "./entries.ts";
import { isKiro, isOpenSpec, isPlan, isSpecKit, readKiro, readPlan, readSpecKit } from "./plans.ts";
import { isPrdJson, readPrdJson } from "./prd-json.ts";
import type { TaskFile, TaskList } from "./task-list.ts";
import { isTaskMaster, readTaskMaster } from "./task-master.ts";

export interface Format {
  /** What messages and `--format` call it. */
  name: string;
  syntax: "json" | "markdown";
  fits(file: TaskFile): boolean;
  read(file: TaskFile): TaskList;
}

const PLAN: Format = { name: "plan", syntax: "markdown", fits: isPlan, read: readPlan };
export const CHECKLIST: Format = {
  name: "checklist",
  syntax: "markdown",
  fits: ({ blocks }) => readChecklist(blocks).tasks.length > 0,
  read: ({ blocks }) => readChecklist(blocks),
};

/** The first that fits a file reads it, so the more particular come first. */
const FORMATS: Format[] = [
  { name: "Beads", syntax: "json", fits: isBeads, read: readBeads },
  {
    name: "Task Master",
    syntax: "json",
    fits: ({ source }) => !isLines(source.text) && isTaskMaster(jsonOf(source).value),
    read: readTaskMaster,
  },
  {
    name: "prd.json",
    syntax: "json",
    fits: ({ source }) => !isLines(source.text) && isPrdJson(jsonOf(source).value),
    read: readPrdJson,
  },
  { name: "Backlog.md", syntax: "markdown", fits: isBacklogMd, read: readBacklogMd },
  { name: "spec-kit", syntax: "markdown", fits: isSpecKit, read: readSpecKit },
  { name: "Kiro", syntax: "markdown", fits: isKiro, read: readKiro },
  { name: "OpenSpec", syntax: "markdown", fits: isOpenSpec, read: readPlan },
  PLAN,
  CHECKLIST,
];

const KNOWN = `The formats are: ${FORMATS.map(({ name }) => name).join(", ")}.`;
/** The endings of files in other syntaxes, where a line may look like a Markdown box by chance. */
const FOREIGN = /^\.(ya?ml|toml|[ct]sv|xml|html?)$/i;
/** A task of Org mode's, whose boxes are only its steps. */
const ORG_TASK = /^\*+ (TODO|DONE) /m;

/** Whether a file is JSON. Any other is taken apart as Markdown. */
export function isJson(path: string, text: string): boolean {
  return /^\.(jsonl?|ndjson)$/i.test(extname(path)) || /^\s*(\{|\[\s*\{)/.test(text);
}

/**
 * The format that a file is in. Throws if it is in none. A file keeps the format in which it was imported before, since
 * in another the same work would be added again, cut up differently.
 */
export function formatOf(file: TaskFile, wasImported: (list: TaskList) => boolean): Format {
  const syntax = isJson(file.path, file.source.text) ? "json" : "markdown";
  const ending = extname(file.path);
  const isForeign =
    syntax === "markdown" && (ending === ".org" ? ORG_TASK.test(file.source.text) : FOREIGN.test(ending));
  const fitting = FORMATS.find((each) => !isForeign && each.syntax === syntax && each.fits(file));
  const earlier = [fitting, PLAN, CHECKLIST].find(
    (each) => each?.syntax === "markdown" && wasImported(each.read(file)),
  );
  const format = earlier ?? fitting;
  if (format) return format;
  const hint = isForeign && CHECKLIST.fits(file) ? " To make a story of each box, add --format checklist." : "";
  const lack = syntax === "json" ? ': it has no "userStories", for one' : "";
  throw unknownFormat(`${file.source.name} holds no tasks in a known format${lack}.${hint}`);
}

export function formatNamed(name: string): Format {
  const format = FORMATS.find((each) => folded(each.name) === folded(name));
  if (!format) throw new UserError(`--format: "${name}" is unknown. ${KNOWN}`);
  return format;
}

export function unknownFormat(finding: string): UserError {
  const remedy =
    'In a checklist, a task is a line such as "- [ ] Export orders". To have prose broken into stories, use `ralph-tui plan`.';
  return new UserError(`${finding} ${KNOWN} ${remedy}`);
}

/** Whether the text has a JSON value on each of several lines. */
function isLines(text: string): boolean {
  const lines = text.trim().split(/\n+/);
  return lines.length > 1 && lines.every((line) => parseJson(line) !== undefined);
}
