import { plain } from "../../../base/text.ts";
import { clip, type Line, lineWidth, type Style, span } from "./line.ts";
import { graphemes, headOf, widthOf } from "./width.ts";

/** Wraps a line at spaces, and inside a word that is wider than `width`. Nothing but those spaces is lost. */
export function wrap(line: Line, width: number): Line[] {
  if (lineWidth(line) <= width) return [line];
  let current: Line = [];
  let used = 0;
  const lines = [current];
  const breakLine = () => {
    current = [];
    used = 0;
    lines.push(current);
  };

  for (const { text, styles } of line) {
    for (let rest = text; rest !== ""; ) {
      const head = headOf(rest, width - used);
      const taken = head === rest ? rest : wholeWords(head, rest, used, width);
      current.push({ text: taken, styles });
      used += widthOf(taken);
      if (taken === rest) break;
      rest = rest.slice(taken.length).replace(/^ /, "");
      breakLine();
    }
  }
  return lines.filter((each) => lineWidth(each) > 0);
}

/** How much of `head`, the part of `text` that fits, stays on a line that has `used` cells already. */
function wholeWords(head: string, text: string, used: number, width: number): string {
  if (text[head.length] === " ") return head;
  const wordStart = head.lastIndexOf(" ") + 1;
  const word = text.slice(wordStart, wordStart + width + 1).split(" ", 1)[0] ?? "";
  if (widthOf(word) <= width && used + wordStart > 0) return head.slice(0, wordStart);
  // On an empty line something must be taken, even a character that is too wide.
  return head || used > 0 ? head : (graphemes(text.slice(0, 16))[0] ?? text);
}

export function wrapText(text: string, width: number, ...styles: Style[]): Line[] {
  return plain(text)
    .split("\n")
    .flatMap((line) => wrap([span(line, ...styles)], width));
}

/** Puts `first` before the first line, and `rest` (by default as many spaces) before the others. */
export function hang(first: Line, lines: Line[], rest: Line = [span(" ".repeat(lineWidth(first)))]): Line[] {
  return lines.map((line, index) => [...(index === 0 ? first : rest), ...line]);
}

/** Text that wraps beside a mark, such as a bullet. */
export function marked(mark: Line, text: string, width: number, ...styles: Style[]): Line[] {
  return hang(mark, wrapText(text, width - lineWidth(mark), ...styles));
}

/** At most `max` lines, with an ellipsis if there were more. */
export function shortened(lines: Line[], max: number, width: number): Line[] {
  if (lines.length <= max) return lines;
  return [...lines.slice(0, max - 1), clip([...(lines[max - 1] ?? []), span("…")], width)];
}

/** At most `max` lines, the last of which says how many were left out. */
export function firstLines(lines: Line[], max: number): Line[] {
  if (lines.length <= max) return lines;
  return [...lines.slice(0, max - 1), [span(`… ${lines.length - max + 1} more lines`, "dim")]];
}

/** The text, cut with an ellipsis after `max` code units, but never between the halves of a surrogate pair. */
export function cutAfter(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
