// The help page, which is made from the key table.
import { type Binding, type HelpRow, type KeyTable, ownCommands } from "../binding.ts";
import type { State } from "../state.ts";
import { type Block, type Document, documentOf } from "../text/document.ts";
import { fit, type Line, span } from "../text/line.ts";
import { hang, wrapText } from "../text/wrap.ts";

const KEY_WIDTH = 10;
const LONGEST_FORM = 32;
const COLUMN_WIDTH = 38;
/** The first line, which names what a small screen would not show without scrolling. */
const FURTHER_DOWN = "Further down: M a story's menu, m epics, t stats, and commands such as /plan";

export const FIELD_KEYS: HelpRow[] = [
  ["enter", "Send the text"],
  ["alt+enter", "Start a new line (so does ctrl+j)"],
  ["ctrl+e", "Edit the text in $EDITOR"],
  ["esc", "Close the field"],
];

const TERMINAL_KEYS: HelpRow[] = [
  ["ctrl+z", "Go to your shell while the loop goes on; fg comes back"],
  ["ctrl+c", "Quit, and stop a loop that this screen started and has to itself"],
];

export const PROMPT_FORMS: HelpRow[] = [
  ["text", "Steer the running agent; with none running, ask one"],
  ["/command", "Act on the story named after it, or else on the selected one"],
  ["@file", "Attach a file to the text"],
  ["!command", "Run a shell command in your checkout and show its output"],
];

/** The help page. Keys that are disabled in `state`, which the operator comes back to, are dim. */
export function helpDocument(table: KeyTable, state: State, requests: HelpRow[]): Document {
  const bindings = Object.values(table).flat();
  const keyed = bindings.filter(({ keys }) => keys.length > 0);
  const overview = Object.entries(table).flatMap(([title, members]) => {
    const lines = members.filter(({ keys, menu }) => keys.length > 0 && !menu).map((each) => keyLine(each, state));
    return lines.length > 0 ? [[[span(title, "bold")], ...lines]] : [];
  });
  const inMenu = bindings.flatMap(({ keys, menu, does }): HelpRow[] =>
    menu ? [[`M ${menu}`, keys.length > 0 ? `${does} (or ${keys[0]} alone)` : does]] : [],
  );
  const reasons = keyed.flatMap(({ keys: [key = ""], disabled }): HelpRow[] => {
    const why = disabled?.(state);
    return why ? [[key, why]] : [];
  });
  const others = keyed.flatMap(({ keys: [first, ...more] }) =>
    more.map((key): HelpRow => [key, `The same as ${first}`]),
  );
  return documentOf([
    (width) => wrapText(FURTHER_DOWN, width, "dim"),
    (width) => inColumns(overview, width),
    ...section("On the prompt line", PROMPT_FORMS),
    ...section("In the story's menu", inMenu),
    ...section("Commands that ask an agent", requests),
    ...section("Commands", ownCommands(bindings)),
    ...section("In a text field", FIELD_KEYS),
    ...section("Why the dim keys are disabled", reasons),
    ...section("Other keys", [...others, ...TERMINAL_KEYS]),
  ]);
}

function keyLine({ keys: [key = ""], does, disabled }: Binding, state: State): Line {
  const padded = key.padEnd(KEY_WIDTH);
  return disabled?.(state) ? [span(padded + does, "dim")] : [span(padded, "cyan", "bold"), span(does)];
}

/** Lays the groups out in up to three columns. The last group, which is the longest, gets one of its own. */
function inColumns(groups: Line[][], width: number): Line[] {
  const beside = Math.min(2, Math.floor(width / COLUMN_WIDTH) - 1);
  if (beside < 1) return groups.flat();
  const [others, last] = [groups.slice(0, -1), groups.slice(-1)];
  const split = Math.ceil(others.length / beside);
  const columns = [others.slice(0, split), others.slice(split), last]
    .map((each) => each.flat())
    .filter(({ length }) => length > 0);
  const columnWidth = Math.min(COLUMN_WIDTH + 10, Math.floor(width / columns.length));
  return Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, row) =>
    columns.flatMap((column) => fit(column[row] ?? [], columnWidth)),
  );
}

function section(title: string, rows: HelpRow[]): Block[] {
  const keyWidth = Math.min(LONGEST_FORM, Math.max(KEY_WIDTH, ...rows.map(([keys]) => keys.length + 1)));
  const blocks = rows.map(([keys, does]): Block => {
    return (width) => hang(fit([span(`${keys} `, "cyan")], keyWidth), wrapText(does, width - keyWidth));
  });
  return [() => [[], [span(title, "bold")]], ...blocks];
}
