// What is valid in a backlog, but probably not what its writer meant.

import { distance } from "fastest-levenshtein";
import { addTo } from "../base/collections.ts";
import { nearest } from "../base/suggest.ts";
import { count, oneLine } from "../base/text.ts";
import { type Document, folded, isMapping, type Value } from "../base/yaml/document.ts";
import { type Fault, faultLines, proseOf } from "../base/yaml/schema.ts";
import { survey } from "../workflow/selection.ts";
import { type Backlog, hasLanded, isFinished, type Story } from "../workflow/story.ts";
import { entriesOf, fieldOf, idOf, OTHER_SPELLINGS, STORY_FIELDS, saysDone, spellingIn } from "./parse.ts";

/** Keys, once folded, that may mean one of ours, but not so surely that they are read. */
const LOOK_ALIKES = new Map(
  Object.entries({
    uat_feedback: ["feedback"],
    status: ["state", "passes", "completed"],
    description: ["desc", "details", "body"],
    acceptance: ["ac", "donewhen", "successcriteria"],
    requires: ["needs", "after", "prerequisites"],
    testing: ["test", "tests"],
  }).flatMap(([key, names]) => names.map((name) => [name, key] as const)),
);
/** A key of a story, and what is amiss with it. */
type Finding = [key: string, text: string];

const KEYS = Object.keys(STORY_FIELDS);
const FOLDED_KEYS = new Set(KEYS.map(folded));

/** A line for each key of an unfinished story that looks like one of ours and is ignored, at its first use. */
export function ignoredKeysOf(document: Document, { stories }: Backlog): string[] {
  const open = new Set(stories.flatMap(({ id, status }) => (isFinished(status) ? [] : id)));
  const uses = new Map<string, Fault[]>();
  for (const [index, entry] of entriesOf(document).entries())
    for (const [key, text] of open.has(idOf(entry)) ? strayKeys(entry) : [])
      addTo(uses, text, { path: ["stories", index, key], part: "key", message: `${idOf(entry)} ${text}` });
  const firsts = [...uses.values()].flatMap(([first, ...others]) => {
    const more = others.length > 0 ? ` The same goes for ${count(others.length, "more story", "more stories")}.` : "";
    return first ? { ...first, message: first.message + more } : [];
  });
  return faultLines(document, firsts);
}

/** A line for each doubtful link, flag or key of an unfinished story, led by its position. */
export function warningsOf(document: Document, backlog: Backlog): string[] {
  const stories = new Map(backlog.stories.map((story) => [story.id, story]));
  // Other reasons to wait would hide a cycle, so they are lifted.
  const unhindered = backlog.stories.map((story) =>
    hasLanded(story.status)
      ? story
      : { ...story, status: "todo" as const, blocked: false, blockedReason: "", interactive: false },
  );
  const { waiting, faults: dependencyFaults } = survey({ ...backlog, stories: unhindered });
  const epicShapes = new Set(backlog.stories.flatMap(({ id, isEpic }) => (isEpic ? shapeOf(id) : [])));

  const faults = entriesOf(document).flatMap((entry, index): Fault[] => {
    const story = stories.get(idOf(entry));
    if (!story || isFinished(story.status)) return [];
    const unknown = (ids: string[]) => ids.filter((id) => !stories.has(id) && !backlog.archived.has(id));
    const missing = (id: string) => `needs ${oneLine(id, 70)}, which is in no backlog. Correct the id, or remove it.`;
    const cycle = dependencyFaults.get(story.id) === "cycle" && waiting.get(story.id);
    const findings = [
      ...unknown(story.requires).map((id): Finding => ["requires", missing(id)]),
      ...unknown(story.requiresReviewed).map((id): Finding => ["requires_reviewed", missing(id)]),
    ];
    if (cycle) findings.push(["requires", `is in a ${cycle}. Remove one of these links.`]);
    findings.push(...strayEpic(story, stories, epicShapes, backlog));
    if (saysDone(entry)) findings.push(["done", `has done: true, but its status, ${story.status}, is what counts.`]);
    findings.push(...strayKeys(entry));
    return findings.map(([key, text]) => ({
      path: ["stories", index, key],
      part: "key",
      message: `warning: ${story.id} ${text}`,
    }));
  });
  return faultLines(document, faults);
}

/**
 * A warning if the story's `epic` names no epic. Other backlogs use that key as a label or for a tracker's id, so only
 * a name shaped like the epics here counts as a slip.
 */
function strayEpic(
  { epic }: Story,
  stories: Map<string, Story>,
  epicShapes: Set<string>,
  { archived }: Backlog,
): Finding[] {
  if (!epicShapes.has(shapeOf(epic)) || stories.get(epic)?.isEpic || archived.has(epic)) return [];
  const fault = stories.has(epic) ? 'which lacks "type: epic". Add that' : "which is in no backlog. Correct the id";
  return [["epic", `is in the epic ${oneLine(epic, 70)}, ${fault}, or remove the key.`]];
}

/** An id without its number, so that E-1 and E-20 have one shape. */
function shapeOf(id: string): string {
  return folded(id).replace(/\d+/g, "0");
}

/** A finding for each key of an entry that looks like one of ours and is ignored. */
function strayKeys(entry: Value): Finding[] {
  return Object.entries(isMapping(entry) ? entry : {}).flatMap(([key, value]) => {
    if (FOLDED_KEYS.has(folded(key)) || proseOf(value) === "") return [];
    const ignored = (remedy: string): Finding[] => [
      [key, `has the key "${oneLine(key)}", which is ignored. ${remedy}`],
    ];
    const ours = OTHER_SPELLINGS.get(folded(key));
    if (ours) {
      const read = spellingIn(entry, ours);
      return read === key ? [] : ignored(`List its ${ours === "requires" ? "ids" : "entries"} under "${read}".`);
    }
    const meant = LOOK_ALIKES.get(folded(key)) ?? slipFor(key);
    return meant && fieldOf(entry, meant) === undefined ? ignored(`Did you mean "${meant}"?`) : [];
  });
}

/** The key that `key` is a slip for. Short words are near each other by chance, as `date` is to `done`. */
function slipFor(key: string): string | undefined {
  for (const [spelling, ours] of OTHER_SPELLINGS)
    if (key.length > 5 && distance(folded(key), spelling) === 1) return ours;
  const meant = nearest(key, KEYS);
  const letters = (word: string) => [...folded(word)].sort().join("");
  return meant && (key.length > 5 || distance(letters(key), letters(meant)) <= 1) ? meant : undefined;
}
