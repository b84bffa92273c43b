// Where nodes lie in the text. The parser's own ranges take in trailing blank lines and comments.
import { isCollection, isMap, isScalar, isSeq, type ParsedNode } from "yaml";
import { type Entry, isEmpty } from "./document.ts";
import type { Quoting } from "./render.ts";

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** Just past a node's last character. */
export function endOf(text: string, node: ParsedNode): number {
  if (isMap(node) && !node.flow) return entryEnd(text, node.items.at(-1) as Entry);
  if (isSeq(node) && !node.flow) return endOf(text, node.items.at(-1) as ParsedNode);
  let end = node.range[1];
  while (/[ \t\n]/.test(text.charAt(end - 1))) end--;
  return end;
}

export function entryEnd(text: string, entry: Entry): number {
  return Math.max(afterColon(text, entry), entry.value ? endOf(text, entry.value) : 0);
}

/** In a flow mapping a key may have no colon; then this is the key's end. */
export function afterColon(text: string, { key }: Entry): number {
  const colon = /\s*:/y;
  colon.lastIndex = key.range[1];
  return colon.test(text) ? colon.lastIndex : key.range[1];
}

/** Whether a value takes lines of its own, below its key. */
export function isBlock(node: ParsedNode): boolean {
  return isCollection(node) ? !node.flow : isScalar(node) && Boolean(node.type?.startsWith("BLOCK"));
}

/** The comment on the key's line, with its leading space, where the value starts below that line. */
export function commentAbove(text: string, entry: Entry): string {
  const { value } = entry;
  const start = afterColon(text, entry);
  const end = lineEnd(text, start);
  if (!value || isEmpty(value) || (!isBlock(value) && value.range[0] < end)) return "";
  return /[ \t]+#.*/.exec(text.slice(start, end))?.[0] ?? "";
}

/** Whether a block scalar, under a key at `column`, could end at `offset` without swallowing what follows. */
export function blockFits(text: string, offset: number, column: number): boolean {
  const following = /(?:\n+( *)[^ \t\n]|\n*$)/y;
  following.lastIndex = offset;
  const match = following.exec(text);
  return match !== null && (match[1]?.length ?? 0) <= column;
}

export function quotingOf(node: ParsedNode | null | undefined): Quoting {
  if (isSeq(node)) return quotingOf(node.items[0]);
  if (!isScalar(node)) return "plain";
  return node.type === "QUOTE_DOUBLE" ? "double" : node.type === "QUOTE_SINGLE" ? "single" : "plain";
}
