// The text of a menu or a field, wrapped. The layout needs its height before the dialog is drawn.
import { oneLine } from "../../../base/text.ts";
import type { Field, Menu, State } from "../state.ts";
import { nextCharacter } from "../terminal/editing.ts";
import { type Line, span } from "../text/line.ts";
import { firstLines, shortened, wrap, wrapText } from "../text/wrap.ts";

/** The lines of the open menu or field, which may take `maxLines`. Undefined if neither is open. */
export function dialogLines({ field, menu }: Pick<State, "field" | "menu">, width: number, maxLines: number) {
  if (menu) return menuLines(menu, width, maxLines);
  return field && fieldLines(field, width, maxLines);
}

/** A menu's choices, below as much of its text as they leave room for. */
function menuLines({ text, choices, chosen }: Menu, width: number, maxLines: number): Line[] {
  const room = maxLines - choices.length;
  const rows = choices.map(({ key, label }, index) =>
    index === chosen
      ? [span(`▸ ${key}`, "cyan", "bold"), span(`  ${label}`, "bold")]
      : [span(`  ${key}`, "cyan", "bold"), span(`  ${label}`)],
  );
  return [...(text && room > 0 ? firstLines(wrapText(text, width), room) : []), ...rows];
}

/** A field's lines: what is being answered, the draft around its cursor, and the completions. */
function fieldLines({ about, draft, completions = [], explain }: Field, width: number, height: number): Line[] {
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
  const question = about && height > 1 ? wrapText(oneLine(about, 2000), width, "yellow") : [];
  const asked = shortened(question, Math.floor(height / 2), width);
  const room = height - offers.length - asked.length;
  const cursorLine = lines.findIndex((line) => line.some(({ styles }) => styles.includes("inverse")));
  const top = Math.max(0, cursorLine - room + 1);
  return [...asked, ...lines.slice(top, top + room), ...offers];
}
