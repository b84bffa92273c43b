import { type Line, paint, paletteFor } from "./line.ts";

/** Writes lines to standard output, styled only if it is a terminal. */
export function printLines(lines: Line[]): void {
  const palette = paletteFor(process.stdout, process.env);
  if (lines.length > 0) process.stdout.write(lines.map((line) => `${paint(line, palette).trimEnd()}\n`).join(""));
}
