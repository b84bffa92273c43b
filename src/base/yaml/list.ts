// A document that is mostly one long list. Reading it again or editing it parses only the items concerned.
import { UserError } from "../errors.ts";
import { type Document, documentOf, isMapping, parseDocument, requireFewTokens } from "./document.ts";
import type { Edit, Source } from "./source.ts";
import type { Value } from "./value.ts";

/** A text cut at the list's dashes. YAML indents all that belongs to an item, so no cut falls inside one. */
interface Outline {
  head: string;
  items: string[];
  tail: string;
}

export interface ListDocument extends Document {
  /**
   * The list's text and values, item by item. Absent unless it is in block style and no alias ties one part to another.
   */
  list?: Outline & { values: Value[] };
}

/**
 * Parses a document whose list is the value of the top-level `key`. An item whose text is as in `earlier` is not parsed
 * again, and keeps the very same object.
 */
export function parseList(source: Source, key: string, earlier?: ListDocument): ListDocument {
  const outline = outlineOf(source.text, key);
  const reused = outline && earlier?.list?.head === outline.head && reparse(source, key, outline, earlier.list);
  if (reused) return reused;

  const document = parseDocument(source);
  const values = outline && valuesIn(document, key, outline.items.length);
  return Object.assign(document, values && { list: { ...outline, values } });
}

/**
 * Has `make` work out edits on an excerpt that holds the items `first` to `last`, and returns them with offsets in the
 * whole document.
 */
export function editsAmong(
  document: ListDocument,
  [first, last]: [number, number],
  make: (part: Document) => Edit[],
): Edit[] {
  const { list, source } = document;
  if (!list) return make(document);
  const from = Math.max(0, first);
  const skipped = list.items.slice(0, from).reduce((length, item) => length + item.length, 0);
  const part = excerpt(
    source,
    list,
    chosen(list, (_, index) => index >= from && index <= last),
  );
  return make(part).map(({ start, end, text }) => ({ start: start + skipped, end: end + skipped, text }));
}

/**
 * Parses only the items that have changed. Undefined if they do not stand alone; the whole text must then be parsed,
 * for the fault's place too.
 */
function reparse(
  source: Source,
  key: string,
  outline: Outline,
  earlier: NonNullable<ListDocument["list"]>,
): ListDocument | undefined {
  requireFewTokens(source);
  const known = new Map<string, Value | undefined>();
  for (const [index, item] of earlier.items.slice(0, -1).entries()) known.set(item, earlier.values[index]);
  const changed = chosen(outline, (item) => !known.has(item));
  try {
    const part = excerpt(source, outline, changed);
    const parsed = valuesIn(part, key, changed.length);
    if (!parsed) return undefined;
    for (const [index, item] of changed.entries()) known.set(item, parsed[index]);
    const values = outline.items.map((item) => known.get(item) ?? null);
    return Object.assign(documentOf(source, { ...Object(part.value), [key]: values }), {
      list: { ...outline, values },
    });
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The wanted items, and always the last one, because it meets the tail. */
function chosen({ items }: Outline, isWanted: (item: string, index: number) => boolean): string[] {
  return items.filter((item, index) => index === items.length - 1 || isWanted(item, index));
}

function excerpt({ name }: Source, { head, tail }: Outline, items: string[]): Document {
  const text = head + items.join("") + tail;
  return parseDocument({ name, text, raw: text, encoding: "utf-8" });
}

function valuesIn({ value, aliases }: Document, key: string, count: number): Value[] | undefined {
  const values = isMapping(value) ? value[key] : undefined;
  return Array.isArray(values) && values.length === count && aliases.size === 0 ? values : undefined;
}

function outlineOf(text: string, key: string): Outline | undefined {
  const opening = new RegExp(`(?<![^\\n])${key}:(?: +#[^\\n]*| *)\\n(?: *(?:#[^\\n]*)?\\n)*(?=( *)-[ \\n])`).exec(text);
  if (!opening) return undefined;
  const dash = opening[1]?.length ?? 0;
  // A line that is not indented past the dashes starts an item or ends the list, unless it is empty or a comment.
  const breaks = new RegExp(`\\n(?:( {${dash}}-(?=[ \\n]))| {0,${dash}}[^ #\\n])`, "g");
  const head = text.slice(0, opening.index + opening[0].length);
  const items: string[] = [];
  for (let start = head.length; ; ) {
    breaks.lastIndex = start;
    const found = breaks.exec(text);
    const end = found ? found.index + 1 : text.length;
    items.push(text.slice(start, end));
    if (!found?.[1]) return { head, items, tail: text.slice(end) };
    start = end;
  }
}
