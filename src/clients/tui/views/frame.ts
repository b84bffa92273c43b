import type { Size } from "../text/document.ts";
import { clip, fit, type Line, lineWidth, type Style, span, styled } from "../text/line.ts";

export interface Framed {
  title: Line;
  lines: Line[];
  /** Set into the lower border. */
  note?: Line;
  /** The border's colour, where it calls for attention. */
  colour?: Style;
  /** The lines begin with a column for the selection's mark, which takes the place of the padding. */
  hasMarks?: boolean;
}

/** The focused pane's border is heavier, so that it shows without colour. */
const BORDERS = { plain: "╭╮╰╯─│", focused: "┏┓┗┛━┃" };

export function inside({ width, height }: Size): Size {
  return { width: Math.max(1, width - 4), height: Math.max(1, height - 2) };
}

/** Exactly `size.height` lines of exactly `size.width` cells. */
export function framed({ title, lines, note = [], colour, hasMarks }: Framed, size: Size, focused: boolean): Line[] {
  const [topLeft, topRight, bottomLeft, bottomRight, across = "", down] = focused ? BORDERS.focused : BORDERS.plain;
  const edge = (text = "") => span(text, colour ?? (focused ? "cyan" : "dim"));
  const label = (line: Line) => (line.length > 0 ? [span(" "), ...clip(line, size.width - 5), span(" ")] : []);
  const { width, height } = inside(size);
  const [left, right] = [edge(hasMarks ? down : `${down} `), edge(` ${down}`)];
  const foot = label(note);

  return [
    [edge(topLeft), ...fit(label(styled(title, "bold")), size.width - 2, edge(across)), edge(topRight)],
    ...Array.from({ length: height }, (_, row) => [left, ...fit(lines[row] ?? [], width + (hasMarks ? 1 : 0)), right]),
    [
      edge(bottomLeft + across.repeat(Math.max(0, size.width - 3 - lineWidth(foot)))),
      ...foot,
      edge(across + bottomRight),
    ],
  ].slice(0, size.height);
}
