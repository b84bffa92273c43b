// The bottom line: the keys that can be used now.
import { Box } from "ink";
import { memo } from "react";
import { BINDINGS } from "../keys.ts";
import type { Field, State } from "../state.ts";
import { joined, type Line, lineWidth, span } from "../text/line.ts";
import { TextLine } from "./text.tsx";
import { useScreen, useScreenDeep } from "./use-screen.ts";

type Hint = [key: string, word: string];

/** The keys that stand at the right, and do not give way to the others. */
const PINNED = ["esc", "tab", "?", "q"];
/** Below this width `q` is not shown, and a permission request gets the whole line. */
const NARROW = 60;
const CANCEL: Hint = ["esc", "cancel"];

/** Shows the hints in the key table's order, as far as there is room beside the pinned ones. */
export const Footer = memo(function Footer() {
  const width = useScreen(({ size }) => size.width - 2);
  const { hints, pinned } = useScreenDeep(hintsOf);
  const right = lineOf(pinned);
  const room = width - (pinned.length > 0 ? lineWidth(right) + 2 : 0);
  const fitting = hints.filter((_, index) => lineWidth(lineOf(hints.slice(0, index + 1))) <= room);
  return (
    <Box paddingX={1} flexShrink={0} justifyContent="space-between">
      <TextLine line={lineOf(fitting)} />
      {pinned.length > 0 && <TextLine line={right} maxWidth={width - 1} />}
    </Box>
  );
});

function hintsOf(state: State): { hints: Hint[]; pinned: Hint[] } {
  if (state.menu) return { hints: [["enter", "choose"], CANCEL], pinned: [] };
  if (state.field) return { hints: fieldHints(state.field), pinned: [] };
  const all = BINDINGS.flatMap(({ keys: [key], hint, disabled }): Hint[] => {
    const word = typeof hint === "function" ? hint(state) : hint;
    return key && word && !disabled?.(state) ? [[key, word]] : [];
  });
  const isWide = state.size.width - 2 >= NARROW;
  return {
    hints: all.filter(([key]) => !PINNED.includes(key)),
    pinned: all.filter(([key]) => PINNED.includes(key) && (isWide || (key !== "q" && !state.shown))),
  };
}

function fieldHints({ verb, change, history }: Field): Hint[] {
  const hints: Hint[] = [["enter", verb], CANCEL];
  if (change) return hints;
  if (history) hints.push(["tab", "complete"], ["↑", "history"]);
  else hints.push(["alt+enter", "new line"]);
  return [...hints, ["ctrl+e", "editor"]];
}

function lineOf(hints: Hint[]): Line {
  return joined(
    hints.map(([key, word]) => [span(key, "cyan", "bold"), span(` ${word}`)]),
    span("  "),
  );
}
