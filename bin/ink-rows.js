// Quicker stand-ins for the two parts of Ink that take most of a frame's time. build.js puts them in place.
import Output from "../node_modules/ink/build/output.js";
import { widthOf } from "../src/clients/tui/text/width.ts";

const STYLE_AFTER_ESCAPE = /^\[[\d;]*m/;

function visibleWidth(line) {
  const pieces = line.split("\x1b").map((piece, index) => (index > 0 ? piece.replace(STYLE_AFTER_ESCAPE, "") : piece));
  return widthOf(pieces.join(""));
}

export function widestLine(text) {
  return Math.max(...text.split("\n").map(visibleWidth));
}

/** Ink builds a frame cell by cell. Text that is written from left to right and never clipped can simply be joined. */
export class RowOutput extends Output {
  get() {
    const rows = Array.from({ length: this.height }, () => ({ text: "", width: 0 }));
    for (const { type, x, y, text, transformers } of this.operations) {
      if (type !== "write") return super.get();
      for (const [index, line] of text.split("\n").entries()) {
        const row = rows[y + index];
        if (!row) continue;
        if (x < row.width) return super.get();
        const shown = transformers.reduce((result, transform) => transform(result, index), line);
        row.text += " ".repeat(x - row.width) + shown;
        row.width = x + visibleWidth(shown);
      }
    }
    return { output: rows.map(({ text }) => text.trimEnd()).join("\n"), height: rows.length };
  }
}
