// The components that put text on the screen. Unlike Ink's own <Text>, they follow the screen's palette and drop the
// control sequences that a story or an agent may have put into the text.
import { Transform } from "ink";
import { type Color, clip, type Line, lineWidth, paint, span } from "../text/line.ts";
import { useScreen } from "./use-screen.ts";

const EFFECTS = ["bold", "dim", "inverse"] as const;

interface Clipped {
  /** Longer text is cut with an ellipsis. Nothing wraps here: `text/wrap.ts` does that beforehand. */
  maxWidth?: number;
}

type TextProps = Clipped & Partial<Record<(typeof EFFECTS)[number], boolean>> & { color?: Color; children: string };

/** A piece of text in one style. */
export function Text({ children, color, maxWidth, ...effects }: TextProps) {
  const styles = [...(color ? [color] : []), ...EFFECTS.filter((effect) => effects[effect])];
  return <Lines lines={[[span(children, ...styles)]]} maxWidth={maxWidth} />;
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
