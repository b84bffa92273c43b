// A quicker stand-in for Ink's Output, which builds each frame in a grid, cell by cell. patches.js puts it in place.
import Output from "../node_modules/ink/build/output.js";
import { widthOf } from "../src/clients/tui/text/width.ts";

const STYLE_AFTER_ESCAPE = /^\[[\d;]*m/;

/** The cells that a line takes, its styles aside. */
function visibleWidth(line) {
  const pieces = line.split("\x1b").map((piece, index) => (index > 0 ? piece.replace(STYLE_AFTER_ESCAPE, "") : piece));
  return widthOf(pieces.join(""));
}

/** Joins each row's pieces of text from left to right. A frame with a clip or an overlap is left to Ink's own grid. */
export class RowOutput extends Output {
  get() {
    const rows = Array.from({ length: this.height }, () => []);
    for (const { type, x, y, text, transformers } of this.operations) {
      if (type !== "write") return super.get();
      for (const [index, line] of text.split("\n").entries()) {
        const shown = transformers.reduce((result, transform) => transform(result, index), line);
        if (shown) rows[y + index]?.push({ x, text: shown });
      }
    }
    const lines = rows.map(joined);
    return lines.includes(undefined) ? super.get() : { output: lines.join("\n"), height: lines.length };
  }
}

/** The pieces as one line, or undefined if two of them overlap. */
function joined(pieces) {
  let line = "";
  let width = 0;
  for (const { x, text } of pieces.sort((a, b) => a.x - b.x)) {
    if (x < width) return undefined;
    line += " ".repeat(x - width) + text;
    width = x + visibleWidth(text);
  }
  return line.trimEnd();
}
