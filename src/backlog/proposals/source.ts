// What a proposal is made from.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError, unlessItFails } from "../../base/errors.ts";
import { nearest } from "../../base/suggest.ts";
import { oneLine } from "../../base/text.ts";
import { decode, readBytes } from "../../base/yaml/source.ts";

export interface Source {
  kind: "sentence" | "file" | "issue" | "mcp" | "discord" | "repository";
  /** A file's path or an issue's address. */
  address?: string;
  /** What an issue was called when it was asked for, such as #12. */
  reference?: string;
  text: string;
}

export const REPOSITORY: Source = { kind: "repository", text: "" };

const LONGEST = 200_000;
const ISSUE = /^([\w-]+\/[\w.-]+)?#\d+$|^https:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/issues\/\d+\/?([?#]\S*)?$/;
/**
 * Matches what was meant as a file's name: one word of ASCII, a path, or a line that ends as a document's name does.
 * Not every language puts spaces between words.
 */
const FILE_NAME = /^[!-~]+$|^[\w.-]*\/\S+$|^.*\.(md|markdown|mdx|txt|rst|adoc|org|html|pdf|docx?)$/i;

/** Whether the operator wrote it, or chose to hand it over after reading it. */
export function isTrusted({ kind }: Source): boolean {
  return kind !== "issue" && kind !== "mcp";
}

/**
 * Works out whether `typed` is a sentence, a file or an issue. An issue comes back without its text, which takes a
 * request to GitHub.
 */
export function sourceOf(typed: string, cwd: string): Source {
  const given = typed.trim();
  const path = resolve(cwd, given);
  if (ISSUE.test(given)) return { kind: "issue", address: given, reference: given, text: "" };
  if (given !== "" && existsSync(path)) {
    return checked({ kind: "file", address: path, text: decode(path, readBytes(path) ?? Buffer.alloc(0)).text });
  }
  if (/^https?:\/\/\S+$/.test(given))
    throw new UserError(`${given} is not a GitHub issue. Save the page's text in a file, and plan that.`);
  if (FILE_NAME.test(given))
    throw new UserError(`There is no file "${oneLine(given, 200)}". ${remedyFor(given, path)}`);
  return checked({ kind: "sentence", text: given });
}

/**
 * Whether two sources are the same. Issues are compared without their text, so that what is accepted is what was shown,
 * whoever has edited it since.
 */
export function isSameSource(a: Source, b: Source): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind !== "issue") return a.text === b.text;
  return a.address === b.address || (a.reference !== undefined && a.reference === b.reference);
}

/** Returns `source`, or throws if its text is empty or too long. */
export function checked(source: Source): Source {
  const name = source.address ?? "The text to plan";
  if (source.text.trim() === "") throw new UserError(`${name} is empty. Say in it what should be built.`);
  if (source.text.length > LONGEST)
    throw new UserError(`${name} is over ${LONGEST.toLocaleString("en")} characters long. Plan it in parts.`);
  return source;
}

function remedyFor(given: string, path: string): string {
  if (/^\d+$/.test(given)) return `For the GitHub issue, write "#${given}", in quotes in a shell.`;
  const meant = nearest(basename(path), unlessItFails(() => readdirSync(dirname(path))) ?? []);
  if (meant) return `Did you mean "${join(dirname(given), meant)}"?`;
  return "Check the path. To plan an idea, write it as a sentence that ends in a full stop.";
}
