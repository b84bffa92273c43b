// Scrollable text. Only the blocks in view are ever laid out, so a key costs the same in a document of any length.
import { plain } from "../../../base/text.ts";
import { type Line, textOf } from "./line.ts";
import { cutAfter, wrapText } from "./wrap.ts";

/** A line of output or of code is cut after so many characters. */
export const LONGEST_LINE = 10_000;

/** A piece of a document, which lays itself out for a width. */
export type Block = (width: number) => Line[];

/**
 * Scrollable text, in blocks numbered from `first` up to, but not including, `end`. A block keeps its number as old
 * ones go.
 */
export interface Document {
  first: number;
  end: number;
  linesAt(block: number, width: number): Line[];
}

/** The line at the top of a pane. */
export interface Anchor {
  block: number;
  line: number;
}

/** Where a pane is scrolled to. "end" follows the document as it grows. */
export type Position = Anchor | "end";

export interface Size {
  width: number;
  height: number;
}

export const TOP: Anchor = { block: 0, line: 0 };

/** A document of fixed blocks, each laid out once for a width. */
export function documentOf(blocks: Block[]): Document {
  let laidOut = { width: 0, blocks: new Map<number, Line[]>() };
  return {
    first: 0,
    end: blocks.length,
    linesAt(block, width) {
      if (laidOut.width !== width) laidOut = { width, blocks: new Map() };
      const lines = laidOut.blocks.get(block) ?? blocks[block]?.(width) ?? [];
      laidOut.blocks.set(block, lines);
      return lines;
    },
  };
}

/** A document with one block for each line of `text`. */
export function plainDocument(text: string): Document {
  const lines = plain(text).replace(/\n$/, "").split("\n");
  const linesAt = (at: number, width: number) => wrapText(cutAfter(lines[at] ?? "", LONGEST_LINE), width);
  return { first: 0, end: lines.length, linesAt };
}

export interface View {
  lines: Line[];
  moreAbove: boolean;
  moreBelow: boolean;
}

/** The lines that a pane of `size` shows at `position`. */
export function viewOf(document: Document, position: Position, size: Size): View {
  const top = topOf(document, position, size);
  const lines = linesFrom(document, top, size.width, size.height + 1);
  return {
    lines: lines.slice(0, size.height),
    moreAbove: top.block > document.first || top.line > 0,
    moreBelow: lines.length > size.height,
  };
}

/** Where a position really starts: never before the first line, nor so late that the pane is left part empty. */
export function topOf(document: Document, position: Position, { width, height }: Size): Anchor {
  if (position !== "end") {
    const anchor = position.block < document.first ? { block: document.first, line: 0 } : position;
    if (linesFrom(document, anchor, width, height).length === height) return anchor;
  }
  return moved(document, { block: document.end, line: 0 }, -height, width);
}

/** The position `by` lines further on, or "end" once the last line is in view. */
export function scrolled(document: Document, position: Position, by: number, size: Size): Position {
  const anchor = moved(document, topOf(document, position, size), by, size.width);
  return viewOf(document, anchor, size).moreBelow ? anchor : "end";
}

export function blocksInView(document: Document, position: Position, size: Size): [first: number, last: number] {
  const top = topOf(document, position, size);
  return [top.block, moved(document, top, size.height - 1, size.width).block];
}

/** The nearest position that shows all of a block, or its start if it is too long. */
export function revealed(document: Document, position: Position, block: number, size: Size): Anchor {
  const top = topOf(document, position, size);
  const endInView = moved(document, { block: block + 1, line: 0 }, -size.height, size.width);
  const endsBelow = endInView.block === top.block ? endInView.line > top.line : endInView.block > top.block;
  const nearest = endsBelow ? endInView : top;
  return nearest.block >= block ? { block, line: 0 } : nearest;
}

/** The nearest line after (or before) `from` that holds `query`, going round at the ends. */
export function find(document: Document, from: Anchor, query: string, step: 1 | -1, width: number): Anchor | undefined {
  const blocks = document.end - document.first;
  const start = Math.max(0, from.block - document.first);
  for (let distance = 0; blocks > 0 && distance <= blocks; distance++) {
    const block = document.first + ((start + step * distance + blocks) % blocks);
    const matches = matchesIn(document.linesAt(block, width), query.toLowerCase());
    const ahead = matches.filter((line) => distance > 0 || (line - from.line) * step > 0);
    const line = ahead.at(step === 1 ? 0 : -1);
    if (line !== undefined) return { block, line };
  }
  return undefined;
}

/** The numbers of the lines that hold `query`. A phrase that wrapping has split counts for the line where it starts. */
function matchesIn(lines: Line[], query: string): number[] {
  const texts = lines.map((line) => textOf(line).trim().toLowerCase());
  return texts.flatMap((text, index) => {
    const at = `${text} ${texts[index + 1] ?? ""}`.indexOf(query);
    return at >= 0 && at < text.length ? [index] : [];
  });
}

/** Up to `count` lines from an anchor on. */
function linesFrom(document: Document, { block, line }: Anchor, width: number, count: number): Line[] {
  const lines: Line[] = [];
  for (let at = block; at < document.end && lines.length < count; at++) {
    const start = at === block ? line : 0;
    lines.push(...document.linesAt(at, width).slice(start, start + count - lines.length));
  }
  return lines;
}

/** The anchor `by` lines further on, or further back if that is negative. */
function moved(document: Document, from: Anchor, by: number, width: number): Anchor {
  let { block } = from;
  let line = from.line + by;
  while (line < 0 && block > document.first) line += document.linesAt(--block, width).length;
  while (block < document.end - 1 && line > 0 && line >= document.linesAt(block, width).length)
    line -= document.linesAt(block++, width).length;
  return { block, line: Math.max(0, line) };
}
