// Expands a word as the shell would, as far as that can be told without running anything.
import {
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { escapeGlob, expandGlob, globMatcher, isGlob, unescapeGlob } from "./globs.ts";
import { isKnown, UNKNOWN } from "./unknowns.ts";

export interface Expansion {
  cwd: string;
  variable(name: string): string | undefined;
  /** Judges a substituted script, and returns the lines that it would print. */
  substitute(script: ParsedScript | undefined): string[];
  /** Whether globs can be expanded from the disk. False once the line has made a link, which a glob might match. */
  canGlob: boolean;
  spend(steps: number): void;
}

/** Ends a field, even inside quotes. */
export const BREAK = "\uE002";

/**
 * Stand-in values for the shell's special variables. Where only "some number" matters, any will do. `$!` is given as a
 * job's name, which `kill` accepts.
 */
const SPECIAL: Record<string, string> = { "?": "0", $: "0", "#": "0", RANDOM: "0", "!": "%%" };

/** The fields that a word becomes, after braces, variables, splitting and globs. */
export function fieldsOf(word: Word, expansion: Expansion): string[] {
  const fields = patternsOf(word, expansion, false).flatMap((pattern) => pattern.split(BREAK));
  const kept = fields.filter((field) => field !== "" || (fields.length === 1 && /["']/.test(word.text)));
  return kept.flatMap((field) => {
    if (!isGlob(field) || !isKnown(field)) return [unescapeGlob(field)];
    return expansion.canGlob ? expandGlob(field, expansion.cwd, expansion.spend) : [UNKNOWN];
  });
}

/** The text of a word that is not split, such as an assignment's value. */
export function textOf(word: Word, expansion: Expansion): string {
  const patterns = patternsOf(word, expansion, true);
  return patterns.length === 1 ? unescapeGlob(patterns.join()) : UNKNOWN;
}

export function textOfParts(parts: readonly WordPart[], expansion: Expansion): string {
  return unescapeGlob(parts.flatMap((part) => alternativesOf(part, expansion, true)).join(""));
}

/** Judges the substitutions below a node whose own value does not matter. */
export function substituteWithin(node: SyntaxNode, expansion: Expansion): void {
  forEachChild(node, (child) => {
    if (child.type === "Script") expansion.substitute(child);
    else substituteWithin(child, expansion);
  });
}

function patternsOf(word: Word, expansion: Expansion, quoted: boolean): string[] {
  let patterns = [word.parts ? "" : escapeGlob(word.value)];
  for (const part of word.parts ?? []) {
    const alternatives = alternativesOf(part, expansion, quoted);
    expansion.spend(patterns.length * alternatives.length);
    patterns = patterns.flatMap((start) => alternatives.map((end) => start + end));
  }
  if (!/^[~{]/.test(word.text)) return patterns;
  const home = escapeGlob(expansion.variable("HOME") ?? UNKNOWN);
  return patterns.map((pattern) => pattern.replace(/^~[^/]*/, (tilde) => (tilde === "~" ? home : UNKNOWN)));
}

function alternativesOf(part: WordPart, expansion: Expansion, quoted: boolean): string[] {
  const expanded = (value: string) => [quoted || !isKnown(value) ? escapeGlob(value) : splittable(value)];
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [escapeGlob(part.value)];
    case "DoubleQuoted":
    case "LocaleString":
      return [escapeGlob(textOfParts(part.parts, expansion))];
    case "SimpleExpansion":
      return expanded(variable(part.text.slice(1), expansion));
    case "ParameterExpansion":
      return expanded(parameter(part, expansion));
    case "CommandExpansion":
      return expanded(expansion.substitute(part.script).join(BREAK).replace(/\n+$/, ""));
    case "ProcessSubstitution":
      expansion.substitute(part.script);
      return ["/dev/fd/63"];
    case "ArithmeticExpansion":
      substituteWithin(part, expansion);
      return ["0"];
    case "Glob":
    case "BraceExpansion":
    case "ExtendedGlob":
      substituteWithin(part, expansion);
      if (part.type === "ExtendedGlob" || /["'`$\\]/.test(part.text)) return [UNKNOWN];
      return part.type === "Glob" ? [part.text] : braces(part.text, expansion);
  }
}

function splittable(value: string): string {
  return value.replaceAll("\\", "\\\\").replace(/[ \t\n]+/g, BREAK);
}

function variable(name: string, expansion: Expansion): string {
  return expansion.variable(name) ?? (Object.hasOwn(SPECIAL, name) ? SPECIAL[name] : undefined) ?? UNKNOWN;
}

function parameter(part: ParameterExpansionPart, expansion: Expansion): string {
  const { operation, prefix, index } = part;
  const value = prefix || index ? UNKNOWN : variable(part.parameter, expansion);
  if (operation?.type !== "Remove" || prefix || index) {
    substituteWithin(part, expansion);
    return operation ? UNKNOWN : value;
  }
  const pattern = operation.operand.parts
    ? patternsOf(operation.operand, expansion, true).join()
    : operation.operand.text;
  return value.includes(UNKNOWN) || !isKnown(pattern) ? UNKNOWN : trimmed(value, operation.operator, pattern);
}

/** Removes a prefix or a suffix, as `${name%.js}` and its three relatives do. */
function trimmed(value: string, operator: string, pattern: string): string {
  const matches = globMatcher(pattern);
  const fromStart = operator.startsWith("#");
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  const fits = (length: number) => matches(fromStart ? value.slice(0, length) : value.slice(value.length - length));
  const length = (operator.length === 1 ? lengths.find(fits) : lengths.findLast(fits)) ?? 0;
  return fromStart ? value.slice(length) : value.slice(0, value.length - length);
}

/** Expands braces. A range of numbers gives only its two ends. */
function braces(text: string, expansion: Expansion): string[] {
  const innermost = /\{([^{}]*(?:,|\.\.)[^{}]*)\}/.exec(text);
  if (!innermost) return [text];
  const [whole, inside = ""] = innermost;
  const choices = inside.includes(",") ? inside.split(",") : (/^(\d+)\.\.(\d+)/.exec(inside)?.slice(1) ?? [UNKNOWN]);
  expansion.spend(choices.length);
  return choices.flatMap((choice) =>
    braces(
      text.replace(whole, () => choice),
      expansion,
    ),
  );
}
