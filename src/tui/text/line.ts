// A line is plain text in styled pieces. Control sequences are added only by `paint`, so no text can smuggle any in.
import { plain } from "../../domain/text.ts";
import { headOf, widthOf } from "./width.ts";

/** Only the terminal's own palette, so that light and dark themes both work. */
const COLOURS = { red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };
const EFFECTS = { bold: 1, dim: 2, italic: 3, underline: 4, inverse: 7, struck: 9 };
const CODES = { ...COLOURS, ...EFFECTS };

export type Style = keyof typeof CODES;
export interface Span {
  text: string;
  styles: Style[];
}
export type Line = Span[];

/** How much styling the output takes: a pipe none, and a terminal under NO_COLOR only effects such as bold. */
export type Palette = "colour" | "effects" | "none";

export function paletteFor(output: { isTTY?: boolean }, env: Record<string, string | undefined>): Palette {
  if (!output.isTTY) return "none";
  return env.NO_COLOR ? "effects" : "colour";
}

export function span(text: string, ...styles: Style[]): Span {
  return { text: plain(text).replaceAll("\t", "    ").replaceAll("\n", " "), styles };
}

export function styled(line: Line, ...styles: Style[]): Line {
  return line.map((piece) => ({ text: piece.text, styles: [...piece.styles, ...styles] }));
}

export function textOf(line: Line): string {
  return line.map(({ text }) => text).join("");
}

export function lineWidth(line: Line): number {
  return line.reduce((sum, { text }) => sum + widthOf(text), 0);
}

export function paint(line: Line, palette: Palette): string {
  const pieces = line.map(({ text, styles }) => {
    const shown = styles.filter((style) => palette === "colour" || (palette === "effects" && style in EFFECTS));
    return shown.length > 0 && text ? `${shown.map((style) => `\x1b[${CODES[style]}m`).join("")}${text}\x1b[0m` : text;
  });
  return pieces.join("");
}

/** Cut with an ellipsis if it is wider than `width`. */
export function clip(line: Line, width: number): Line {
  if (lineWidth(line) <= width) return line;
  const clipped: Line = [];
  let room = width - 1;
  for (const { text, styles } of width > 0 ? line : []) {
    const head = headOf(text, room);
    clipped.push({ text: head === text ? text : `${head}…`, styles });
    if (head !== text) break;
    room -= widthOf(head);
  }
  return clipped;
}

/** Exactly `width` cells wide. */
export function fit(line: Line, width: number, filler = span(" ")): Line {
  const clipped = clip(line, width);
  return [...clipped, { ...filler, text: filler.text.repeat(Math.max(0, width - lineWidth(clipped))) }];
}

/** `right` against the right edge. It is `left` that gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const end = clip(right, width);
  if (end.length === 0) return clip(left, width);
  return clip([...fit(left, width - lineWidth(end) - 1), span(" "), ...end], width);
}

export function joined(parts: Line[], separator = span(" · ", "dim")): Line {
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index > 0 ? [separator, ...part] : part));
}

/** The first wording that fits, or else the last. */
export function firstThatFits(wordings: Line[], width: number): Line {
  return wordings.find((line) => lineWidth(line) <= width) ?? wordings.at(-1) ?? [];
}

/** Marks each occurrence of `query`, in either case. */
export function highlight(line: Line, query: string): Line {
  if (query === "") return line;
  const pattern = new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  return line.flatMap(({ text, styles }) =>
    text
      .split(pattern)
      .map((part, index): Span => ({ text: part, styles: index % 2 ? ["yellow", "inverse"] : styles })),
  );
}
