// Makes a backlog's next bytes, and proves that they say what was meant before anyone writes them.
import { isDeepStrictEqual } from "node:util";
import { isMap, isSeq, type ParsedNode } from "yaml";
import { UserError } from "../base/errors.ts";
import { type Document, entryOf, resolved } from "../base/yaml/document.ts";
import { editsAmong, type ListDocument, parseList } from "../base/yaml/list.ts";
import type { Writable } from "../base/yaml/render.ts";
import { proseOf } from "../base/yaml/schema.ts";
import { decode, type Edit, edited } from "../base/yaml/source.ts";
import { appendMappings, clearKey, overrideAlias, type Pairs, setKey } from "../base/yaml/splice.ts";
import { isFinished, type Story, type StoryPatch } from "../workflow/story.ts";
import { entriesOf, fieldOf, idOf, idsIn, type Parsed, parseBacklog, saysDone, spellingIn } from "./parse.ts";

/** The backlog file at one moment: its bytes, and what they say. */
export interface Version extends Parsed {
  bytes: Buffer;
  document: ListDocument;
}

const KEYS = {
  status: "status",
  blocked: "blocked",
  blockedReason: "blocked_reason",
  reviewFeedback: "review_feedback",
  uatFeedback: "uat_feedback",
  requires: "requires",
  workflow: "workflow",
  title: "title",
  priority: "priority",
  complexity: "complexity",
  epic: "epic",
  milestone: "milestone",
  trusted: "trusted",
  description: "description",
  acceptance: "acceptance",
  testing: "testing",
  notes: "notes",
} as const satisfies Record<keyof StoryPatch, string>;
const FIELDS = Object.keys(KEYS) as (keyof StoryPatch)[];

/** The keys after which a new key is put, so that it is near the top of its story, where it is seen. */
const NEIGHBOURS = ["status", "title", "id"];

/** Parses a backlog's bytes. Given an `earlier` version, it parses only the stories that differ from it. */
export function versionOf(path: string, bytes: Buffer, earlier?: Version): Version {
  const document = parseList(decode(path, bytes), "stories", earlier?.document);
  return { bytes, document, ...parseBacklog(document) };
}

/**
 * The version in which `target` has the patch applied, or the same version if that changes nothing. Throws if the
 * result would not read back as meant.
 */
export function patched(version: Version, target: Story, patch: StoryPatch): Version {
  const wanted = version.stories.map((story) => (story.id === target.id ? withPatch(story, patch) : story));
  // The first round changes the target. Stories that merge it in (`<<`) change with it, so the second gives them their old values.
  let next = version;
  for (let round = 0; round < 2; round++) {
    const edits = editsTowards(next, wanted);
    if (edits.length > 0) next = reread(next, edits, target.id);
  }
  if (!readAlike(next.stories, wanted)) throw unsafe(version, target.id);
  return next;
}

/** The version with new stories at its end. Throws if the result would not read back as meant. */
export function appended(version: Version, mappings: Pairs[]): Version {
  if (mappings.length === 0) return version;
  const { document, stories } = version;
  const what = mappings.length > 1 ? "The new stories" : String(Object.fromEntries(mappings.flat()).id);
  const last = entriesOf(document).length - 1;
  // The last two stories show how the list is laid out.
  const edits = editsAmong(document, [last - 1, last], (part) => {
    const list = isMap(part.root) ? entryOf(part.root, "stories") : undefined;
    if (!isMap(part.root) || !list) throw unsafe(version, what);
    return appendMappings(part, part.root, list, mappings);
  });
  const next = reread(version, edits, what);

  const added = entriesOf(next.document).slice(-mappings.length);
  const readsBack = mappings.every((entries, index) =>
    entries.every(
      ([key, value]) =>
        JSON.stringify(fieldOf(added[index], key)) ===
        JSON.stringify(typeof value === "object" ? value : String(value)),
    ),
  );
  if (!readsBack || !readAlike(next.stories.slice(0, -mappings.length), stories)) throw unsafe(version, what);
  return next;
}

/** Whether two lists of stories say the same. `isEpic` is left out: it depends on the status, the criteria and other stories. */
function readAlike(stories: Story[], wanted: Story[]): boolean {
  const isAlike = (story: Story, goal?: Story) =>
    story === goal || isDeepStrictEqual({ ...story, isEpic: goal?.isEpic }, goal);
  return stories.length === wanted.length && stories.every((story, index) => isAlike(story, wanted[index]));
}

function withPatch(story: Story, patch: StoryPatch): Story {
  const given = FIELDS.flatMap((field) => {
    const value = patch[field];
    return value === undefined ? [] : [[field, typeof value === "string" ? proseOf(value) : value]];
  });
  return { ...story, ...Object.fromEntries(given), requires: (patch.requires ?? story.requires).flatMap(idsIn) };
}

function editsTowards({ document, stories }: Version, wanted: Story[]): Edit[] {
  return stories.flatMap((story, index) => {
    const goal = wanted[index] ?? story;
    const changed = goal === story ? [] : FIELDS.filter((field) => !isDeepStrictEqual(story[field], goal[field]));
    if (changed.length === 0) return [];
    const at = indexOf(document, goal);
    return editsAmong(document, [at, at], (part) => storyEdits(part, goal, changed));
  });
}

function indexOf(document: Document, { id }: Story): number {
  return entriesOf(document).findIndex((entry) => idOf(entry) === id);
}

function storyEdits(document: Document, goal: Story, changed: (keyof StoryPatch)[]): Edit[] {
  const index = indexOf(document, goal);
  const entry = entriesOf(document)[index];
  const has = (key: string) => fieldOf(entry, key) !== undefined;
  const values = changed.map((field): [string, Writable] => [spellingIn(entry, KEYS[field]), goal[field]]);
  const isDone = isFinished(goal.status);
  if (changed.includes("status") && has("done") && isDone !== saysDone(entry)) values.push(["done", isDone]);

  const node = nodeAt(document, index);
  if (!node) return [];
  if (!isMap(node)) return overrideAlias(node, values);
  return values.flatMap(([key, value]) => {
    // Files with a `blocked` flag carry `blocked_reason: ""` beside it on every story.
    const stays = key === "blocked_reason" && has("blocked") && has("done");
    return value === "" && !stays
      ? clearKey(document, node, key, NEIGHBOURS)
      : setKey(document, node, [key, value], NEIGHBOURS);
  });
}

function nodeAt(document: Document, index: number): ParsedNode | undefined {
  const list = isMap(document.root) ? resolved(document, entryOf(document.root, "stories")?.value) : undefined;
  return isSeq(list) ? list.items[index] : list;
}

function reread(version: Version, edits: Edit[], id: string): Version {
  const { source } = version.document;
  try {
    return versionOf(source.name, edited(source, edits), version);
  } catch (error) {
    throw error instanceof UserError ? unsafe(version, id, ` The result would be: ${error.message}`) : error;
  }
}

function unsafe({ document }: Version, id: string, detail = ""): UserError {
  return new UserError(
    `${document.source.name}: ${id} cannot be written safely as the file is laid out, so nothing was changed. Write its stories as a plain list of "key: value" lines, or make the change by hand.${detail}`,
  );
}
