// Edits that change one node's text and leave every other byte alone. Printing a parsed document would not.
import {
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type ParsedNode,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { type Document, type Entry, entryOf, isEmpty, isMerge } from "./document.ts";
import { block, flowMap, inline, type Quoting, type Writable } from "./render.ts";
import type { Edit } from "./source.ts";

/** The keys and values of a mapping that is to be written, in order. */
export type Pairs = [string, Writable][];

/** Gives a key a value. A new key goes after the first of `neighbours` that the map has. */
export function setKey(
  document: Document,
  map: YAMLMap.Parsed,
  [key, value]: [string, Writable],
  neighbours: string[],
): Edit[] {
  const entry = entryOf(map, key);
  if (entry) return replaceValue(document, map, entry, value);

  const { text } = document.source;
  const previous = neighbours.map((name) => entryOf(map, name)).find(Boolean) ?? (map.items.at(-1) as Entry);
  const end = entryEnd(text, previous);
  const quoting = quotingOf(previous.key);
  const name = inline(key, quoting);
  if (map.flow) return [insertion(end, `,${gapBefore(text, previous.key)}${name}: ${inline(value, quoting)}`)];

  const column = columnOf(text, map.range[0]);
  const at = lineEnd(text, end);
  const rendered = blockFits(text, at, column) ? block(value, column) : ` ${inline(value)}`;
  return [insertion(at, `\n${" ".repeat(column)}${name}:${rendered}`)];
}

/** Takes a key out. Where that would lose a comment or the item's dash, or bare an inherited value, it gets "". */
export function clearKey(document: Document, map: YAMLMap.Parsed, key: string, neighbours: string[]): Edit[] {
  const { text } = document.source;
  const entry = entryOf(map, key);
  const previous = entry && map.items[map.items.indexOf(entry) - 1];
  if (entry && previous && !inherits(document, map, key) && commentAbove(text, entry) === "") {
    const end = entryEnd(text, entry);
    const removal = map.flow
      ? { start: entryEnd(text, previous), end, text: "" }
      : { start: lineStart(text, entry.key.range[0]) - 1, end: lineEnd(text, end), text: "" };
    const around = text.slice(removal.start, entry.key.range[0]) + text.slice(end, removal.end);
    if (!/[#&]/.test(around)) return [removal, ...inlineAliases(document, entry.value)];
  }
  return setKey(document, map, [key, ""], neighbours);
}

/** Turns an alias of a mapping into a mapping that merges it and overrides some keys. */
export function overrideAlias(alias: ParsedNode, entries: Pairs): Edit[] {
  const [start, end] = alias.range;
  return [insertion(start, "{ <<: "), insertion(end, ` ,${flowMap(entries, "plain").slice(1)}`)];
}

/** Adds mappings to the end of the list that is the value of `entry` in `parent`, laid out like the last item. */
export function appendMappings(document: Document, parent: YAMLMap.Parsed, entry: Entry, mappings: Pairs[]): Edit[] {
  const { text } = document.source;
  const list = entry.value;
  const last = isSeq(list) ? list.items.at(-1) : undefined;
  const quoting = quotingOf(isMap(last) ? last.items[0]?.key : entry.key);
  const flowItems = (gap = " ") => mappings.map((entries) => flowMap(entries, quoting)).join(`,${gap}`);
  const blockItems = (dash: number, at: number, gap = "", flow = false) => {
    const item = (entries: Pairs) => (flow ? `- ${flowMap(entries, quoting)}` : blockItem(entries, dash, text, at));
    return mappings.map((entries) => `${gap}\n${" ".repeat(dash)}${item(entries)}`).join("");
  };

  if (isSeq(list) && last) {
    const end = endOf(text, last);
    if (list.flow) return [insertion(end, `,${gapBefore(text, last)}${flowItems(gapBefore(text, last))}`)];
    const dash = columnOf(text, list.range[0]);
    const at = pastIndentedComments(text, lineEnd(text, end), dash);
    return [insertion(at, blockItems(dash, at, isSpaced(text, list) ? "\n" : "", isMap(last) && last.flow))];
  }

  const [start, end] = [afterColon(text, entry), entryEnd(text, entry)];
  const isBare = !list || isEmpty(list) || /^[ \t]*(\[\s*\]|~|null|""|'')$/i.test(text.slice(start, end));
  if (!isBare) {
    const [open, close] = list.range;
    if (isSeq(list)) return [insertion(open + 1, flowItems())];
    if (!isBlock(list)) return [insertion(open, "["), insertion(close, `, ${flowItems()}]`)];
    // One mapping stood in place of the list, and becomes its first item.
    const at = lineEnd(text, endOf(text, list));
    const first = `- ${text.slice(open, at).replace(/\n(?=.)/g, "\n  ")}`;
    return [{ start: open, end: at, text: first + blockItems(columnOf(text, open), at) }];
  }
  if (parent.flow) return [{ start, end, text: ` [${flowItems()}]` }];
  const at = lineEnd(text, end);
  return [{ start, end, text: "" }, insertion(at, blockItems(columnOf(text, parent.range[0]) + 2, at))];
}

function blockItem(entries: Pairs, dash: number, text: string, at: number): string {
  const column = dash + 2;
  const lines = entries.map(([key, value], index) => {
    const fits = typeof value !== "string" || index < entries.length - 1 || blockFits(text, at, column);
    return `${key}:${fits ? block(value, column) : ` ${inline(value)}`}`;
  });
  return `- ${lines.join(`\n${" ".repeat(column)}`)}`;
}

function replaceValue(document: Document, map: YAMLMap.Parsed, entry: Entry, value: Writable): Edit[] {
  const { text } = document.source;
  const old = entry.value;
  const aliases = inlineAliases(document, old);
  const quoting: Quoting = quotingOf(entry.key) === "double" ? "double" : quotingOf(old);
  if (isSeq(old) && !old.flow && Array.isArray(value) && aliases.length === 0) {
    const added = extension(old, value)?.map(
      (item) => `\n${" ".repeat(columnOf(text, old.range[0]))}- ${inline(item, quoting)}`,
    );
    if (added) return [insertion(lineEnd(text, endOf(text, old)), added.join(""))];
  }

  const [start, end] = [afterColon(text, entry), entryEnd(text, entry)];
  const column = columnOf(text, map.range[0]);
  const comment = map.flow ? "" : commentAbove(text, entry);
  const fits = !map.flow && comment === "" && blockFits(text, end, column);
  const rendered = fits ? block(value, column, quoting) : ` ${inline(value, quoting)}`;
  const colon = start === entry.key.range[1] ? ":" : "";
  // Values that are lined up in a column stay so.
  const gap = /^[ \t]+(?=\S)/.exec(text.slice(start, end))?.[0] ?? " ";
  return [{ start, end, text: colon + rendered.replace(/^ /, gap) + comment }, ...aliases];
}

/** The items that `value` adds to the end of a list, if that is all it does. */
function extension(list: YAMLSeq.Parsed, value: Writable[]): Writable[] | undefined {
  const isKept = list.items.every((item, index) => item.toJSON() === value[index]);
  return isKept ? value.slice(list.items.length) : undefined;
}

/** Writes out the aliases of a node that is about to go, so that they keep their value. */
function inlineAliases({ aliases }: Document, node: ParsedNode | null): Edit[] {
  const within = new Set<unknown>();
  visit(node, (_, inner) => void within.add(inner));
  return [...aliases]
    .filter(([alias, target]) => within.has(target.node) && !within.has(alias))
    .map(([{ range }, { value }]) => ({ start: range?.[0] ?? 0, end: range?.[1] ?? 0, text: inline(value) }));
}

function inherits(document: Document, map: YAMLMap.Parsed, key: string): boolean {
  const parents = map.items.filter(isMerge).flatMap(({ value }) => (isSeq(value) ? value.items : [value]));
  return parents
    .map((parent) => (isAlias(parent) ? document.aliases.get(parent)?.node : parent))
    .some((parent) => isMap(parent) && (entryOf(parent, key) !== undefined || inherits(document, parent, key)));
}

/** The gap to put between the items of a flow collection: a new line if `node` starts one, else a space. */
function gapBefore(text: string, node: ParsedNode): string {
  const lead = text.slice(lineStart(text, node.range[0]), node.range[0]);
  return lead.trim() === "" ? `\n${lead}` : " ";
}

/** Whether blank lines part the items. */
function isSpaced(text: string, { items }: YAMLSeq.Parsed): boolean {
  const [before, last] = items.slice(-2);
  return Boolean(before && last && /\n[ \t]*\n/.test(text.slice(endOf(text, before), last.range[0])));
}

/** The offset after the comments that are indented under the last item, and so belong to it. */
function pastIndentedComments(text: string, offset: number, dash: number): number {
  const comments = new RegExp(`(\\n {${dash + 1},}#.*)*`, "y");
  comments.lastIndex = offset;
  comments.test(text);
  return comments.lastIndex;
}

function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** The offset just past a node's last character. The parser's own ranges take in trailing blank lines and comments. */
function endOf(text: string, node: ParsedNode): number {
  if (isMap(node) && !node.flow) return entryEnd(text, node.items.at(-1) as Entry);
  if (isSeq(node) && !node.flow) return endOf(text, node.items.at(-1) as ParsedNode);
  let end = node.range[1];
  while (/[ \t\n]/.test(text.charAt(end - 1))) end--;
  return end;
}

function entryEnd(text: string, entry: Entry): number {
  return Math.max(afterColon(text, entry), entry.value ? endOf(text, entry.value) : 0);
}

/** The offset after an entry's colon. In a flow mapping a key may have none; then this is the key's end. */
function afterColon(text: string, { key }: Entry): number {
  const colon = /\s*:/y;
  colon.lastIndex = key.range[1];
  return colon.test(text) ? colon.lastIndex : key.range[1];
}

/** Whether a value takes lines of its own, below its key. */
function isBlock(node: ParsedNode): boolean {
  return isCollection(node) ? !node.flow : isScalar(node) && Boolean(node.type?.startsWith("BLOCK"));
}

/** The comment on the key's line, with its leading space, where the value starts below that line. */
function commentAbove(text: string, entry: Entry): string {
  const { value } = entry;
  const start = afterColon(text, entry);
  const end = lineEnd(text, start);
  if (!value || isEmpty(value) || (!isBlock(value) && value.range[0] < end)) return "";
  return /[ \t]+#.*/.exec(text.slice(start, end))?.[0] ?? "";
}

/** Whether a block scalar, under a key at `column`, could end at `offset` without swallowing what follows. */
function blockFits(text: string, offset: number, column: number): boolean {
  const following = /(?:\n+( *)[^ \t\n]|\n*$)/y;
  following.lastIndex = offset;
  const match = following.exec(text);
  return match !== null && (match[1]?.length ?? 0) <= column;
}

function quotingOf(node: ParsedNode | null | undefined): Quoting {
  if (isSeq(node)) return quotingOf(node.items[0]);
  if (!isScalar(node)) return "plain";
  return node.type === "QUOTE_DOUBLE" ? "double" : node.type === "QUOTE_SINGLE" ? "single" : "plain";
}
