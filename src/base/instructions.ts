// A project's instructions to coding agents, found as Claude Code finds them, so that every back end gets the same.

import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { unlessItFails } from "./errors.ts";
import { oneLine } from "./text.ts";
import { readProse } from "./yaml/source.ts";

export interface Instructions {
  /** From the project's root. */
  path: string;
  /** What a prompt calls it. */
  name: string;
  isImport?: boolean;
  /** Absent if the file is too long to include. */
  text?: string;
}

export const MAX_INLINE_BYTES = 50 * 1024;

const RULES_FOLDER = ".claude/rules";
/** How many imports deep Claude Code goes. */
const MOST_HOPS = 4;

const FRONTMATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const FENCE = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
const COMMENT_OR_FENCE = new RegExp(`${FENCE.source}|^ {0,3}<!--[\\s\\S]*?-->`, "gm");
const SPAN_OR_COMMENT = /(`+)[^`]*\1|<!--[\s\S]*?-->/g;
const IMPORT = /(?<=^|\s|\*)@((?:\\ |[^\s\\#])+)/g;

/** The files of instructions that `folder` has, in the order that they are read. */
export function instructionFiles(folder: string): string[] {
  const rules = unlessItFails(() => readdirSync(join(folder, RULES_FOLDER), { recursive: true, encoding: "utf8" }));
  const existing = (...names: string[]) => names.map((name) => join(folder, name)).filter((file) => sizeOf(file) >= 0);
  return [
    ...(sizeOf(join(folder, "CLAUDE.md")) >= 0 ? existing("CLAUDE.md") : existing("AGENTS.md", ".claude/AGENTS.md")),
    ...existing(".claude/CLAUDE.md"),
    ...existing(...(rules ?? []).filter((name) => name.endsWith(".md")).map((name) => join(RULES_FOLDER, name))).sort(),
    ...existing("CLAUDE.local.md"),
  ];
}

/**
 * Reads the instructions of `folder`, each followed by the files that it imports with `@path`. No file is given twice,
 * and no import leads out of `root`.
 */
export function readInstructions(root: string, folder = root): Instructions[] {
  const files = instructionFiles(folder);
  const realRoot = realpathSync(root);
  const seen = new Set<string>();

  function read(file: string, hops: number): Instructions[] {
    const real = realpathSync(file);
    const isImport = !files.some((each) => realpathSync(each) === real);
    if (seen.has(real) || (isImport && !real.startsWith(`${realRoot}/`))) return [];
    seen.add(real);
    // An import goes by its real path, which is the one that permission rules must be asked about.
    const path = isImport ? relative(realRoot, real) : relative(root, file);
    const doc = { path, name: path, ...(isImport && { isImport }) };
    if (sizeOf(file) > MAX_INLINE_BYTES) return [doc];

    const whole = readProse(file) ?? "";
    if (whole.includes("\0")) return [];
    if (isImport && !/\.(md|mdx|markdown|txt)$/i.test(file)) return [{ ...doc, text: whole.trim() }];
    const imported = hops < MOST_HOPS ? importsIn(whole, dirname(real)) : [];
    return [{ ...doc, text: shown(whole) }, ...imported.flatMap((each) => read(each, hops + 1))];
  }

  return files.flatMap((file) => read(file, 0));
}

/** A file's text without its frontmatter and the comments for its maintainers. A rule for some paths says which. */
function shown(whole: string): string {
  const [all = "", frontmatter = ""] = FRONTMATTER.exec(whole) ?? [];
  const isFrontmatter = /^[\w-]+:/m.test(frontmatter);
  const paths = /^paths:(.*(?:\n[ \t-].*)*)/m.exec(frontmatter)?.[1]?.replace(/^\s*- /gm, " ");
  const text = whole
    .slice(isFrontmatter ? all.length : 0)
    .replace(COMMENT_OR_FENCE, (found, fence) => (fence ? found : ""));
  return `${paths?.trim() ? `This applies only to files that match: ${oneLine(paths)}\n\n` : ""}${text.trim()}`;
}

/** The files that a text imports. An `@path` in code or in a comment is no import, and punctuation may follow one. */
function importsIn(text: string, folder: string): string[] {
  const prose = text.replace(FENCE, "").replace(SPAN_OR_COMMENT, " ");
  return [...prose.matchAll(IMPORT)].flatMap(([, written = ""]) => {
    const spellings = [written, written.replace(/[.,;:!?)*]+$/, "")];
    return (
      spellings.map((path) => resolve(folder, path.replaceAll("\\ ", " "))).find((file) => sizeOf(file) >= 0) ?? []
    );
  });
}

/** Returns a file's size, or -1 for anything but a file. */
export function sizeOf(path: string): number {
  const stats = unlessItFails(() => statSync(path));
  return stats?.isFile() ? stats.size : -1;
}
