// What the readers of JSON and of front matter share: common fields, and the keys that go unread.
import { messageOf, UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { type Document, folded, isMapping, parseDocument, type Value } from "../../base/yaml/document.ts";
import { orBlank, proseOf, scalar } from "../../base/yaml/schema.ts";
import type { Source } from "../../base/yaml/source.ts";
import { fieldOf } from "../parse.ts";
import { leftOut, rankOf } from "./task-list.ts";

/** Matches the keys, once folded, that say nothing of the work itself. */
const BOOKKEEPING = /(created|updated|completed|closed|started|compacted)(at|by|date)$|count$|^(assignee|owner)$/;

export const title = scalar("Give it one line of text.", (text) => oneLine(text) || undefined);
export const rank = orBlank(scalar("Give a number, where 1 goes first, or high, medium or low.", rankOf).optional());

/** The value that a path of keys leads to, however they are spelt. */
export function valueAt(value: Value, path: string[]): Value | undefined {
  return path.reduce<Value | undefined>(fieldOf, value);
}

/** The entries of the list at `path`. One value counts as a list of one. */
export function listAt(value: Value, path: string[]): Value[] {
  return [valueAt(value, path) ?? []].flat();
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
