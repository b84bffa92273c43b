// Writes values so that any YAML reader gets back the same text, whatever that text holds.
import { unicodeEscape } from "../text.ts";
import { isMapping, type Value } from "./document.ts";

export type Writable = Value | boolean | number;
export type Quoting = "plain" | "single" | "double";

/** What an editor would hide, a terminal would act on, or some parser would take for a line break. */
const INVISIBLE = /[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|\p{Cs}/gu;
const WORD = /^(?!(true|false|yes|no|y|n|on|off|null)$)[a-z][\w.-]*$/i;

/** Renders a value on one line, valid in block and flow collections alike. With "double" quoting it is JSON too. */
export function inline(value: Writable, quoting: Quoting = "plain"): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, quoting)).join(", ")}]`;
  if (isMapping(value)) return flowMap(Object.entries(value), quoting);
  if (typeof value !== "string") return String(value);
  if (quoting === "plain" && WORD.test(value)) return value;
  if (quoting === "single" && isVisible(value) && !value.includes("\n")) return `'${value.replaceAll("'", "''")}'`;
  return JSON.stringify(value).replace(INVISIBLE, unicodeEscape);
}

export function flowMap(entries: [string, Writable][], quoting: Quoting): string {
  return `{ ${entries.map(([key, value]) => `${inline(key, quoting)}: ${inline(value, quoting)}`).join(", ")} }`;
}

/** Renders a value to follow the colon of a key at `column`. Lines of text and lists of sentences go below the key. */
export function block(value: Writable, column: number, quoting: Quoting = "plain"): string {
  const newLine = `\n${" ".repeat(column + 2)}`;
  if (typeof value === "string" && value.includes("\n") && value === value.trim() && isVisible(value))
    return ` |-${value.replace(/(?:^|\n)(.*)/g, (_, line) => (line ? newLine + line : "\n"))}`;
  if (Array.isArray(value) && value.some((item) => /\s/.test(String(item))))
    return value.map((item) => `${newLine}- ${inline(item, quoting)}`).join("");
  return ` ${inline(value, quoting)}`;
}

function isVisible(text: string): boolean {
  return text.search(INVISIBLE) < 0;
}
