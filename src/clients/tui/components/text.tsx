// The components that put text on the screen. Unlike Ink's own <Text>, they follow the screen's palette and drop the
// control sequences that a story or an agent may have put into the text.
import { Transform } from "ink";
import { clip, type Line, lineWidth, paint } from "../text/line.ts";
import { useScreen } from "./use-screen.ts";

interface Clipped {
  /** Longer text is cut with an ellipsis. Nothing wraps here: `text/wrap.ts` does that beforehand. */
  maxWidth?: number;
}

/** One line in several styles. */
export function TextLine({ line, maxWidth }: Clipped & { line: Line }) {
  return <Lines lines={[line]} maxWidth={maxWidth} />;
}

/**
 * Lines from the text engine, one below the other. Ink lays out blanks of their size, and the text takes their place
 * on output. Given the text itself, Ink would measure it slowly in every frame, and keep each string for ever.
 */
export function Lines({ lines, maxWidth = Number.POSITIVE_INFINITY }: Clipped & { lines: Line[] }) {
  const palette = useScreen((state) => state.palette);
  if (lines.length === 0) return null;
  const clipped = lines.map((line) => clip(line, maxWidth));
  const painted = clipped.map((line) => paint(line, palette));
  const blanks = " ".repeat(Math.max(1, ...clipped.map(lineWidth))) + "\n".repeat(lines.length - 1);
  return <Transform transform={(_, row) => painted[row] ?? ""}>{blanks}</Transform>;
}
