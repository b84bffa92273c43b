import type { Binding } from "../binding.ts";
import type { State } from "../state.ts";
import { joined, type Line, lineWidth, span, spread } from "../text/line.ts";

type Hint = [key: string, word: string];

/** The ways out and onward stand at the right, and are always shown. */
const LAST = ["esc", "tab", "?", "q"];
const NARROW = 60;

/** The keys that can be used now, in the table's order, as far as there is room. */
export function footerLine(state: State, bindings: Binding[]): Line {
  const width = state.size.width - 2;
  const inDialog = dialogHints(state);
  const hints = inDialog ?? bindings.flatMap((binding) => hintOf(state, binding));
  const isLast = ([key]: Hint) => !inDialog && LAST.includes(key);
  const last = hints.filter(([key]) => width >= NARROW || (key !== "q" && !state.shown)).filter(isLast);
  const others = hints.filter((hint) => !isLast(hint));
  const right = lineOf(last);
  const room = width - (right.length > 0 ? lineWidth(right) + 2 : 0);
  const fitting = others.filter((_, index) => lineWidth(lineOf(others.slice(0, index + 1))) <= room);
  return [span(" "), ...spread(lineOf(fitting), right, width)];
}

function hintOf(state: State, { keys: [key], hint, disabled }: Binding): Hint[] {
  const word = typeof hint === "function" ? hint(state) : hint;
  return key && word && !disabled?.(state) ? [[key, word]] : [];
}

function dialogHints({ field, menu }: State): Hint[] | undefined {
  const cancel: Hint = ["esc", "cancel"];
  if (menu) return [["enter", "choose"], cancel];
  if (!field) return undefined;
  const submit: Hint = ["enter", field.verb];
  if (field.change) return [submit, cancel];
  const extra: Hint[] = field.history
    ? [
        ["tab", "complete"],
        ["↑", "history"],
      ]
    : [["alt+enter", "new line"]];
  return [submit, cancel, ...extra, ["ctrl+e", "editor"]];
}

function lineOf(hints: Hint[]): Line {
  return joined(
    hints.map(([key, word]) => [span(key, "cyan", "bold"), span(` ${word}`)]),
    span("  "),
  );
}
