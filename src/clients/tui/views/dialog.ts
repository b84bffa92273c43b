// The box that takes the keys: a text field or a menu.
import { oneLine } from "../../../base/text.ts";
import type { Field, Menu, State } from "../state.ts";
import { nextCharacter } from "../terminal/editing.ts";
import { type Line, span } from "../text/line.ts";
import { firstLines, shortened, wrap, wrapText } from "../text/wrap.ts";
import type { Framed } from "./frame.ts";

/** `height` is the most lines that it may take inside its border. */
export function dialogOf({ field, menu }: State, width: number, height: number): Framed | undefined {
  if (menu) return menuBox(menu, width, height);
  return field && fieldBox(field, width, height);
}

function menuBox({ title, text, choices, chosen }: Menu, width: number, height: number): Framed {
  const options = choices.map(({ key, label }, index) => [
    span(index === chosen ? "▸ " : "  ", "cyan", "bold"),
    span(key, "cyan", "bold"),
    index === chosen ? span(`  ${label}`, "bold") : span(`  ${label}`),
  ]);
  const room = height - options.length;
  const words = text && room > 0 ? firstLines(wrapText(text, width), room) : [];
  return { title: [span(title)], lines: [...words, ...options] };
}

function fieldBox({ title, about, draft, completions = [], explain }: Field, width: number, height: number): Framed {
  // Only the text near the cursor is laid out, however much was pasted.
  const before = draft.before.slice(-width * height).split("\n");
  const under = nextCharacter(draft).replace("\n", "");
  const after = draft.after.slice(under.length, width * height).split("\n");
  const cursor = span(under.trim() || "\u00a0", "inverse");
  const rows: Line[] = [
    ...before.slice(0, -1).map((text) => [span(text)]),
    [span(before.at(-1) ?? ""), cursor, span(after[0] ?? "")],
    ...after.slice(1).map((text) => [span(text)]),
  ];
  const lines = rows.flatMap((row) => wrap(row, width));
  const help = (completions.length < 2 && explain?.(draft.before)) || completions.slice(0, 80).join("  ");
  const offers = help && height > 1 ? shortened(wrapText(help, width, "dim"), Math.min(4, height - 1), width) : [];
  const asked =
    about && height > 1
      ? shortened(wrapText(oneLine(about, 2000), width, "yellow"), Math.floor(height / 2), width)
      : [];
  const room = height - offers.length - asked.length;
  const top = Math.max(0, lines.findIndex((line) => line.some(({ styles }) => styles.length > 0)) - room + 1);
  const total = (draft.before + draft.after).split("\n").length;
  return {
    title: [span(title)],
    lines: [...asked, ...lines.slice(top, top + room), ...offers],
    note: total > 1 ? [span(`${total} lines`, "dim")] : [],
  };
}
