// What is valid in a backlog, but probably not what its writer meant.

import { oneLine } from "../base/text.ts";
import { type Document, folded, isMapping, type Value } from "../base/yaml/document.ts";
import { type Fault, faultLines } from "../base/yaml/schema.ts";
import { nearest } from "../base/yaml/suggest.ts";
import { survey } from "../workflow/selection.ts";
import { type Backlog, hasLanded, isFinished, type Story } from "../workflow/story.ts";
import { entriesOf, fieldOf, idOf, STORY_FIELDS, saysDone } from "./parse.ts";

/** What other tools call our keys. */
const SYNONYMS = new Map([
  ["dependson", "requires"],
  ["dependencies", "requires"],
  ["blockedby", "requires"],
  ["acceptancecriteria", "acceptance"],
  ["feedback", "uat_feedback"],
]);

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
      ...unknown(story.requires).map((id) => ["requires", missing(id)]),
      ...unknown(story.requiresReviewed).map((id) => ["requires_reviewed", missing(id)]),
      ...(cycle ? [["requires", `is in a ${cycle}. Remove one of these links.`]] : []),
      ...strayEpic(story, stories, epicShapes, backlog),
      ...(saysDone(entry) ? [["done", `has done: true, but its status, ${story.status}, is what counts.`]] : []),
      ...strayKeys(entry),
    ];
    return findings.map(([key = "", text]) => ({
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
): string[][] {
  if (!epicShapes.has(shapeOf(epic)) || stories.get(epic)?.isEpic || archived.has(epic)) return [];
  const fault = stories.has(epic) ? 'which lacks "type: epic". Add that' : "which is in no backlog. Correct the id";
  return [["epic", `is in the epic ${oneLine(epic, 70)}, ${fault}, or remove the key.`]];
}

function shapeOf(id: string): string {
  return folded(id).replace(/\d+/g, "0");
}

function strayKeys(entry: Value): string[][] {
  const known = Object.keys(STORY_FIELDS);
  return Object.keys(isMapping(entry) ? entry : {}).flatMap((key) => {
    const meant = SYNONYMS.get(folded(key)) ?? nearest(key, known);
    if (!meant || known.map(folded).includes(folded(key)) || fieldOf(entry, meant) !== undefined) return [];
    return [[key, `has the key "${oneLine(key)}", which is ignored. Did you mean "${meant}"?`]];
  });
}
