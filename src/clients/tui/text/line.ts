// A line is plain text in styled pieces. Control sequences are added only by `paint`, so no text can smuggle any in.
import { escapeRegExp, plain } from "../../../base/text.ts";
import { headOf, widthOf } from "./width.ts";

/** The terminal's own colours. Its plain blue is often too dark to read, so this is the bright one. */
const COLOURS = { red: 31, green: 32, yellow: 33, blue: 94, magenta: 35, cyan: 36 };
/** Most terminals keep their pale yellow, green and cyan on a white ground, so there the colours are fixed ones. */
const ON_LIGHT = { red: 124, green: 28, yellow: 130, blue: 26, magenta: 127, cyan: 24, dim: 242 };
const EFFECTS = { bold: 1, dim: 2, italic: 3, underline: 4, inverse: 7, struck: 9 };

export type Color = keyof typeof COLOURS;
export type Style = Color | keyof typeof EFFECTS;
export interface Span {
  text: string;
  styles: Style[];
}
export type Line = Span[];

export type Shade = "dark" | "light";

/** How much styling the output takes: a pipe none, and a terminal under NO_COLOR only effects such as bold. */
export type Palette = Shade | "effects" | "none";

const PALETTES: Record<Palette, Partial<Record<Style, number | string>>> = {
  dark: { ...EFFECTS, ...COLOURS },
  light: { ...EFFECTS, ...Object.fromEntries(Object.entries(ON_LIGHT).map(([style, n]) => [style, `38;5;${n}`])) },
  effects: EFFECTS,
  none: {},
};

/**
 * The palette for an output. Without the terminal's own `shade` it goes by COLORFGBG, which ends in the background's
 * colour.
 */
export function paletteFor(
  output: { isTTY?: boolean },
  env: Record<string, string | undefined>,
  shade?: Shade,
): Palette {
  if (!output.isTTY) return "none";
  if (env.NO_COLOR) return "effects";
  return shade ?? (/;(7|15)$/.test(env.COLORFGBG ?? "") ? "light" : "dark");
}

/** A piece of text in some styles, without control sequences, tabs or line breaks. */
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

/** The line as a string, with the palette's control sequences. */
export function paint(line: Line, palette: Palette): string {
  const pieces = line.map(({ text, styles }) => {
    const codes = styles.flatMap((style) => PALETTES[palette][style] ?? []);
    return codes.length > 0 && text ? `${codes.map((code) => `\x1b[${code}m`).join("")}${text}\x1b[0m` : text;
  });
  return pieces.join("");
}

/** The line, cut with an ellipsis if it is wider than `width`. */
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

/** The line, cut or filled to exactly `width` cells. */
export function fit(line: Line, width: number, filler = span(" ")): Line {
  const clipped = clip(line, width);
  return [...clipped, { ...filler, text: filler.text.repeat(Math.max(0, width - lineWidth(clipped))) }];
}

/** Puts `left` and `right` at the two edges of a line. Where they do not fit, `left` gives way. */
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
  const pattern = new RegExp(`(${escapeRegExp(query)})`, "i");
  return line.flatMap(({ text, styles }) =>
    text
      .split(pattern)
      .map((part, index): Span => ({ text: part, styles: index % 2 ? ["yellow", "inverse"] : styles })),
  );
}

/** Writes lines to standard output, styled only if it is a terminal. */
export function printLines(lines: Line[]): void {
  const palette = paletteFor(process.stdout, process.env);
  if (lines.length > 0) process.stdout.write(lines.map((line) => `${paint(line, palette).trimEnd()}\n`).join(""));
}
