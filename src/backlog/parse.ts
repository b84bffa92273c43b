// What a backlog's YAML means.
import * as z from "zod";
import { nearest } from "../base/suggest.ts";
import { oneLine } from "../base/text.ts";
import { type Document, folded, isMapping, type Path, type Value } from "../base/yaml/document.ts";
import { jsonSchemaOf, shaped } from "../base/yaml/json-schema.ts";
import {
  check,
  errorWith,
  type Fault,
  fields,
  flag,
  keyword,
  listOf,
  number,
  orBlank,
  prose,
  proseOf,
  refuse,
  remembering,
  scalar,
} from "../base/yaml/schema.ts";
import { withLargeStories } from "../workflow/epics.ts";
import {
  type ArchivedStory,
  COMPLEXITIES,
  ID_PATTERN,
  isValidId,
  STATUSES,
  type Story,
  WORKFLOWS,
} from "../workflow/story.ts";

const ID_RULE = 'An id names a branch and a folder: use up to 64 letters, digits, "-", "_" and ".", such as S-001.';

/** Splits a text into ids: `S-001, S-002` is two, with or without brackets around it. */
export function idsIn(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}

const ids = listOf(scalar("List ids, such as [S-001, S-002].", idsIn));

/**
 * The schema of a criterion or a testing note. It refuses a story, since one that is indented too far would otherwise
 * vanish into the list above it.
 */
const sentence = z.unknown().transform((value, context) => {
  const isStory = isMapping(value) && idOf(value) !== "" && fieldOf(value, "title") !== undefined;
  return isStory ? refuse(context, value, "It looks like a story. Line it up with the others.") : proseOf(value);
});
const sentences = listOf(shaped(sentence, () => jsonSchemaOf(prose)));

/** The keys of a story. The descriptions are what an editor shows; after a change here, run `npm run schemas`. */
export const STORY_FIELDS = {
  id: scalar(ID_RULE, (text) => (isValidId(text) ? text : undefined), {
    type: ["string", "number"],
    pattern: ID_PATTERN.source,
    patternErrorMessage: ID_RULE,
  }).describe("Names the story's branch. B- marks a bug."),
  title: scalar("Give it one line of text, in quotes.", (text) => text || undefined).describe("One line."),
  status: orBlank(keyword(STATUSES).optional()).describe("The loop takes a story as far as uat, and you accept it."),
  done: orBlank(flag.default(false)).describe("true means done where there is no status."),
  priority: orBlank(number("Give a number, such as 50; higher goes first.").default(0)).describe("Higher goes first."),
  complexity: orBlank(keyword(COMPLEXITIES).default("medium")).describe("Chooses the models. high is planned first."),
  requires: ids.describe("Ids that must have landed."),
  requires_reviewed: ids.describe("Ids that you must have accepted."),
  description: prose.describe("Text for the agents."),
  acceptance: sentences.describe("The criteria that review and QA judge by."),
  testing: sentences.describe("How to test it. The loop runs entries that start with command:."),
  notes: prose.describe("Text for the agents."),
  review_feedback: prose.describe("Why the story was sent back. The loop writes it."),
  uat_feedback: prose.describe("What you want changed in a story at uat."),
  blocked: orBlank(flag.default(false)).describe("true holds a todo story."),
  blocked_reason: prose.describe("Holds a todo story, and says why."),
  ticket_mode: prose.meta({ description: "interactive leaves the story to a person.", examples: ["interactive"] }),
  trusted: orBlank(flag.default(true)).describe("With false, its command: entries earn no permission."),
  security: orBlank(flag.default(false)).describe("true calls for the security auditor."),
  // Backlogs use these keys for their own ends too, so no value of theirs is an error.
  workflow: prose.meta({
    description: "full has it planned first, and direct does not. light also has one judge in place of two.",
    examples: WORKFLOWS,
  }),
  type: prose.meta({ description: "An epic is a heading for the stories that name it.", examples: ["epic"] }),
  epic: prose.describe("The id of its epic."),
  milestone: prose.describe("The name of its milestone. By default, its epic's."),
  domain: prose.describe("In a hive: whose workers get it. By default its paths decide."),
  source: prose.describe("Where import or plan took it from."),
};

/** The keys that other tools use for ours, once folded. Each is read where ours is absent. */
export const OTHER_SPELLINGS = new Map(
  Object.entries({
    acceptance: ["acceptance_criteria", "criteria"],
    requires: ["depends_on", "dependencies", "depends", "deps", "blocked_by"],
    testing: ["test_strategy", "test_plan", "testing_notes"],
  }).flatMap(([key, spellings]) => spellings.map((spelling) => [folded(spelling), key] as const)),
);

/** The key under which an entry has `key`: that itself, unless one of `OTHER_SPELLINGS` is read in its place. */
export function spellingIn(entry: Value | undefined, key: string): string {
  if (!isMapping(entry) || (fieldOf(entry, key) ?? null) !== null) return key;
  const isRead = (name: string) =>
    OTHER_SPELLINGS.get(folded(name)) === key &&
    (key === "requires" ? holdsIds(name, entry[name]) : sentences.safeParse(entry[name]).success);
  return Object.keys(entry).find(isRead) ?? key;
}

/**
 * Whether a value lists stories. `dependencies: [react]` and `blocked_by: legal` are their writer's own, so an id needs
 * a digit, unless it stands alone under `depends_on`.
 */
function holdsIds(key: string, value: Value | undefined): boolean {
  const isWord = (names: string[]) =>
    folded(key) === "dependson" && names.length === 1 && !/^no(ne)?$/i.test(`${names}`);
  const areIds = (names: string[]) => names.every((id) => isValidId(id) && (/\d/.test(id) || isWord(names)));
  return ids.safeParse(value).data?.every(areIds) ?? false;
}

function inOurSpelling(entry: unknown): unknown {
  if (!isMapping(entry)) return entry;
  const keys = Object.keys(entry).flatMap((name) => OTHER_SPELLINGS.get(folded(name)) ?? []);
  const read = keys.filter((key) => spellingIn(entry, key) !== key);
  if (read.length === 0) return entry;
  const others = Object.entries(entry).filter(([name]) => !read.includes(folded(name)));
  return Object.fromEntries([...others, ...read.map((key) => [key, entry[spellingIn(entry, key)]])]);
}

const story = z.preprocess(inOurSpelling, fields(STORY_FIELDS, "ignore")).transform(
  (entry): Story => ({
    id: entry.id,
    title: entry.title,
    status: entry.status ?? (entry.done ? "done" : "todo"),
    priority: entry.priority,
    complexity: entry.complexity,
    requires: entry.requires.flat(),
    requiresReviewed: entry.requires_reviewed.flat(),
    description: entry.description,
    acceptance: entry.acceptance,
    testing: entry.testing,
    notes: entry.notes,
    reviewFeedback: entry.review_feedback,
    uatFeedback: entry.uat_feedback,
    blocked: entry.blocked,
    blockedReason: entry.blocked_reason,
    interactive: folded(entry.ticket_mode) === "interactive",
    trusted: entry.trusted,
    security: entry.security,
    workflow: WORKFLOWS.find((each) => each === folded(entry.workflow)) ?? "",
    ...placeOf(entry),
    domain: oneLine(entry.domain) || undefined,
  }),
);

export const backlogSchema = fields(
  {
    stories: listOf(remembering(story)).describe("Each needs only an id and a title. Keys of your own are kept."),
    project: prose.describe("The name on the screen. By default, that of the project's folder."),
  },
  "ignore",
);

/**
 * The schema of an archived story. The archive is history: no value in it is an error, and real ones repeat their ids.
 */
const archived = fields(
  { id: prose, title: prose, type: prose, epic: prose, milestone: prose, source: prose },
  "ignore",
);
const archive = fields({ stories: listOf(archived) }, "ignore");

export interface Parsed {
  project: string;
  stories: Story[];
}

export function parseBacklog(document: Document): Parsed {
  requireStoriesKey(document);
  const { project, stories } = check(document, backlogSchema, namerOf(document));
  const faults = [...repeatedIds(document), ...misspeltStatuses(document)];
  if (faults.length > 0) throw errorWith(document, faults);
  return { project: oneLine(project), stories: withLargeStories(stories) };
}

export function parseArchive(document: Document): ArchivedStory[] {
  if (document.value === null) return [];
  requireStoriesKey(document);
  const { stories } = check(document, archive, namerOf(document));
  return stories.map((entry) => ({ id: entry.id.trim(), title: entry.title, ...placeOf(entry) }));
}

function placeOf({ type, epic, milestone, source }: Record<"type" | "epic" | "milestone" | "source", string>) {
  return { isEpic: folded(type) === "epic", epic: epic.trim(), milestone: oneLine(milestone), source: source.trim() };
}

/** The items of `stories` as they were written, the empty ones too. */
export function entriesOf({ value }: Document): Value[] {
  const stories = fieldOf(value, "stories") ?? [];
  return Array.isArray(stories) ? stories : [stories];
}

/** The value of `key` in a mapping, however the key is spelt there. */
export function fieldOf(entry: Value | undefined, key: string): Value | undefined {
  if (!isMapping(entry)) return undefined;
  return entry[key] ?? Object.entries(entry).find(([spelling]) => folded(spelling) === folded(key))?.[1];
}

export function idOf(entry: Value | undefined): string {
  return proseOf(fieldOf(entry, "id")).trim();
}

/** Whether an entry has `done: true`, as in files from before there was a status. */
export function saysDone(entry: Value | undefined): boolean {
  return flag.safeParse(fieldOf(entry, "done")).data === true;
}

/**
 * Throws if the file has no `stories` key. Such a file is never read as "no stories": it is half saved, or in some
 * other format.
 */
function requireStoriesKey(document: Document): void {
  const { value } = document;
  if (fieldOf(value, "stories") !== undefined) return;
  const keys = isMapping(value) ? Object.keys(value) : [];
  const holdsEntries = (list?: Value) => Array.isArray(list) && list.some(isMapping);
  const meant = nearest("stories", keys) ?? keys.find((key) => holdsEntries(fieldOf(value, key)));
  const fault: Fault = meant
    ? {
        path: [meant],
        part: "key",
        message: `The key "stories" is missing. Rename "${oneLine(meant, 40)}" to "stories".`,
      }
    : {
        path: [],
        message: `${value === null ? "The file is empty" : 'The key "stories" is missing'}. Put the list of stories under "stories:", or write "stories: []".`,
      };
  throw errorWith(document, [fault]);
}

function namerOf(document: Document): (path: Path) => [string, Path] {
  return (path) => {
    const [, index, ...field] = path;
    if (typeof index !== "number") return ["The file", path];
    const id = idOf(entriesOf(document)[index]);
    return [isValidId(id) ? id : `Story ${index + 1}`, field];
  };
}

/**
 * A fault for each id that is used again. Letter case does not tell ids apart, because it does not tell branches apart
 * on macOS.
 */
function repeatedIds(document: Document): Fault[] {
  const firsts = new Map<string, number>();
  return entriesOf(document).flatMap((entry, index) => {
    const id = idOf(entry);
    const first = firsts.get(id.toLowerCase());
    if (first === undefined) firsts.set(id.toLowerCase(), index);
    if (first === undefined || id === "") return [];
    const message = `${id} is also the id of story ${first + 1} in this file. Give one of them another id.`;
    return { path: ["stories", index, "id"], message };
  });
}

/**
 * A fault for each key that looks like a slip for `status`. Other unknown keys are the user's own, but `staus: done`
 * would have a finished story built again.
 */
function misspeltStatuses(document: Document): Fault[] {
  const statuses = STATUSES.map(folded);
  return entriesOf(document).flatMap((entry, index) => {
    if (!isMapping(entry) || fieldOf(entry, "status") !== undefined) return [];
    const key = nearest("status", Object.keys(entry));
    if (!key || !statuses.includes(folded(proseOf(entry[key])))) return [];
    const message = `${idOf(entry)} has the key "${oneLine(key)}" and no status. Did you mean "status"?`;
    return { path: ["stories", index, key], part: "key" as const, message };
  });
}
