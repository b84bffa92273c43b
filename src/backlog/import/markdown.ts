// What the readers of Markdown share: blocks, boxes, and the text under a label.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { oneLine, plain } from "../../base/text.ts";

export const FRONT_MATTER = /^\n*---\n+(\w[\w -]*:.*\n)(.*\n)*?---(\n|$)/;
/**
 * Matches a task's box, and captures a mark other than a space or an x. Editors differ on those: `[-]` is cancelled in
 * one and under way in another.
 */
export const BOX = /^\[(?:[ xX]?|([-~/?!>]))\](?![([])\s*/;
/** The labels above a task's criteria, and those above its test notes. */
export const CRITERIA = labelOf("acceptance(?: criteria)?|independent tests?(?: criteria)?|done when|success criteria");
export const TEST_NOTES = labelOf("test(?:ing)? (?:strategy|plan|notes)|testing|verification|validation commands");
const ANY_LABEL = /^(\*\*|__)[^*_]+(:\1|\1:)/;

/** Matches `Label`, `**Label**: text` and the like, and captures the text. */
export function labelOf(words: string): RegExp {
  return new RegExp(String.raw`^[*_]*(?:${words})[*_]*(?::[*_]*\s*(.*))?$`, "i");
}

/** The text without control characters, no-break spaces, and spaces at the ends of lines. */
export function tidy(text: string): string {
  const lines = plain(text).replaceAll("\u00a0", " ").split("\n");
  return lines.map((line) => line.trimEnd()).join("\n");
}

export function blocksOf(text: string): MarkedToken[] {
  return new Lexer({ gfm: true }).lex(tidy(text).replace(FRONT_MATTER, "")) as MarkedToken[];
}

/** The blocks as Markdown again, without rules and comments. */
export function textOf(blocks: MarkedToken[]): string {
  const isNoise = ({ type, raw }: Token) => type === "hr" || type === "space" || /^<!--.*-->$/s.test(raw.trim());
  return blocks.flatMap((block) => (isNoise(block) ? [] : block.raw.trimEnd())).join("\n\n");
}

/** The index of the block at which the section of the heading at `start` has ended. */
export function endOfSection(blocks: MarkedToken[], start: number): number {
  const { depth } = blocks[start] as Tokens.Heading;
  const end = blocks.findIndex((block, index) => index > start && block.type === "heading" && block.depth <= depth);
  return end < 0 ? blocks.length : end;
}

/**
 * Takes what stands under `label` out of the blocks, as a list of sentences. The label is a heading, or starts a line.
 * On a line it owns the text up to the next label, and the list below if there is no such text or that ends in a colon.
 */
export function takeOut(blocks: MarkedToken[], label: RegExp): [items: string[], rest: MarkedToken[]] {
  const rest = blocks.filter(({ type }) => type !== "space");
  const items: string[] = [];
  for (let at = 0; at < rest.length; at++) {
    const block = rest[at] as MarkedToken;
    const lines = block.type === "paragraph" ? block.text.split("\n") : [];
    const start = lines.findIndex((line) => label.test(line.trim()));
    if (block.type === "heading" && label.test(block.text)) {
      const [, ...section] = rest.splice(at, endOfSection(rest, at) - at);
      at--;
      items.push(label.exec(block.text)?.[1] ?? "", ...section.flatMap(sentencesIn));
    } else if (start >= 0) {
      const next = lines.findIndex((line, index) => index > start && ANY_LABEL.test(line));
      const [first = "", ...more] = lines.splice(start, (next < 0 ? lines.length : next) - start);
      const text = oneLine([label.exec(first.trim())?.[1] ?? "", ...more].join(" "));
      const ownsNext = next < 0 && /^$|:$/.test(text) && rest[at + 1]?.type !== "heading";
      items.push(text, ...(ownsNext ? rest.splice(at + 1, 1).flatMap(sentencesIn) : []));
      rest.splice(at--, 1, ...blocksOf(lines.join("\n")));
    }
  }
  return [[...new Set(items.filter(Boolean))], rest];
}

function sentencesIn(block: MarkedToken): string[] {
  if (block.type === "list") return textsIn(block);
  return block.type === "heading" ? [] : [block.type === "code" ? block.text : oneLine(textOf([block]))];
}

/** The outermost items with a box, also below plain items and in quotations. */
export function boxesIn(blocks: Token[]): Tokens.ListItem[] {
  return (blocks as MarkedToken[]).flatMap((block) => {
    if (block.type === "blockquote") return boxesIn(block.tokens);
    if (block.type !== "list") return [];
    return block.items.flatMap((item) => (item.task || BOX.test(item.text) ? item : boxesIn(item.tokens)));
  });
}

/** The text of every item in a list, at any depth. */
export function textsIn({ items }: Tokens.List): string[] {
  return items.flatMap(({ tokens }) => [
    oneLine(tokens.map((token) => (token.type === "list" ? "" : wordsOf(token))).join(" ")),
    ...(tokens as MarkedToken[]).flatMap((token) => (token.type === "list" ? textsIn(token) : [])),
  ]);
}

export function wordsOf(token: Token | undefined): string {
  return (token?.raw ?? "").replace(BOX, "").trim();
}

export function isTicked(item: Tokens.ListItem): boolean {
  return item.checked ?? /^\[x\]/i.test(item.text);
}

/** The text of the first `#` heading, or "". */
export function nameOf(blocks: MarkedToken[]): string {
  const heading = blocks.find((block): block is Tokens.Heading => block.type === "heading" && block.depth === 1);
  return oneLine(heading?.text ?? "");
}
