// Coverage reports in lcov, Cobertura and Go's profile format, read into one shape.
import { isAbsolute, join, relative, resolve } from "node:path";
import * as z from "zod";
import { messageOf } from "../../../base/errors.ts";
import { isInside } from "../../../base/files.ts";
import { kindOf, realPath } from "../../../permissions/paths.ts";
import { ToolError } from "../tool.ts";

/**
 * Whether each line, branch and function of a file was reached. One that is listed twice was reached if it was either
 * time.
 */
export interface FileCoverage {
  lines: Map<number, boolean>;
  /** Keyed by `line:which`. */
  branches: Map<string, boolean>;
  /** Keyed by `line:name`. */
  functions: Map<string, boolean>;
}

/** Each file's coverage, by its path from the worktree's root. */
export type Coverage = Map<string, FileCoverage>;

type FileFor = (name: string, roots?: string[]) => FileCoverage;

/** Adds a report to `coverage`. */
export async function readReport(text: string, where: string, worktree: string, coverage: Coverage): Promise<void> {
  const fileFor: FileFor = (name, roots = []) => {
    const path = pathOf(name, roots, worktree);
    const file = coverage.get(path) ?? { lines: new Map(), branches: new Map(), functions: new Map() };
    coverage.set(path, file);
    return file;
  };
  if (/^\s*</.test(text)) await readCobertura(text, where, fileFor);
  else if (text.startsWith("mode: ")) readGoProfile(text, fileFor);
  else if (/^SF:/m.test(text)) readLcov(text, fileFor);
  else
    throw new ToolError(
      `${where} ${text.trim() ? "is neither lcov nor Cobertura" : "is empty: nothing was measured"}.`,
    );
}

/**
 * Finds the file that a report names, as a path from the worktree's root. A report may start its paths at a folder of
 * sources, at a Go module's name, or on another machine.
 */
function pathOf(name: string, roots: string[], worktree: string): string {
  const root = realPath(worktree);
  const parts = name.split(/[\\/]/);
  const whole = [...roots, "."].map((each) => resolve(root, each, name));
  const tails = parts.map((_, at) => join(root, ...parts.slice(at)));
  const isElsewhere = isAbsolute(name) && kindOf(name) && !isInside(root, name);
  const found = [...whole, ...(isElsewhere ? [] : tails)].find(
    (path) => isInside(root, path) && kindOf(path) === "file",
  );
  return relative(root, found ?? resolve(root, name));
}

function mark<Key>(things: Map<Key, boolean>, key: Key, isReached: boolean): void {
  things.set(key, isReached || (things.get(key) ?? false));
}

function readLcov(text: string, fileFor: FileFor): void {
  for (const record of text.split(/^SF:/m).slice(1)) {
    const file = fileFor(record.split("\n", 1)[0]?.trim() ?? "");
    const rows = (pattern: RegExp) => [...record.matchAll(pattern)].map(([, ...fields]) => fields);
    for (const [line, hits] of rows(/^DA:(\d+),([^,\s]+)/gm)) mark(file.lines, Number(line), Number(hits) > 0);
    for (const [line, which, hits] of rows(/^BRDA:(\d+),(.*),(\S+)/gm))
      mark(file.branches, `${line}:${which}`, Number(hits) > 0);
    // Names repeat, as `constructor` does, so the hits of each name are taken in turn.
    const hitRows = rows(/^FNDA:(\d+),(.*)/gm);
    for (const [line, name] of rows(/^FN:(\d+),(?:\d+,)?(.*)/gm)) {
      const at = hitRows.findIndex(([, each]) => each === name);
      mark(file.functions, `${line}:${name}`, at >= 0 && Number(hitRows.splice(at, 1)[0]?.[0]) > 0);
    }
  }
}

function readGoProfile(text: string, fileFor: FileFor): void {
  const files = new Map<string, FileCoverage>();
  for (const [, name = "", first, last, hits] of text.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)) {
    const file = files.get(name) ?? fileFor(name);
    files.set(name, file);
    for (let line = Number(first); line <= Number(last); line++) mark(file.lines, line, Number(hits) > 0);
  }
}

/** `<lines><line/>…</lines>` as a list. The parser gives an element with no children as text. */
function listOf<Item>(child: string, item: z.ZodType<Item>): z.ZodType<Item[]> {
  const children = z.looseObject({}).transform((parent): unknown[] => [parent[child] ?? []].flat());
  return z
    .union([z.string().transform((): unknown[] => []), children])
    .default([])
    .pipe(z.array(item));
}

const Lines = listOf(
  "line",
  z.object({ number: z.coerce.number(), hits: z.coerce.number(), "condition-coverage": z.string().default("") }),
);
const Methods = listOf("method", z.object({ name: z.string(), lines: Lines }));
const Classes = listOf("class", z.object({ filename: z.string(), lines: Lines, methods: Methods }));
const Cobertura = z.object({
  coverage: z.object({
    "line-rate": z.string(),
    sources: listOf("source", z.string()),
    packages: listOf("package", z.object({ classes: Classes })),
  }),
});

async function readCobertura(text: string, where: string, fileFor: FileFor): Promise<void> {
  const { XMLParser } = await import("fast-xml-parser");
  let report: z.infer<typeof Cobertura>["coverage"];
  try {
    const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", parseTagValue: false });
    report = Cobertura.parse(parser.parse(text, true)).coverage;
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new ToolError(`${where} is not a Cobertura report: ${why}`);
  }
  for (const { filename, lines, methods } of report.packages.flatMap(({ classes }) => classes)) {
    const file = fileFor(filename, report.sources);
    for (const { number, hits, "condition-coverage": conditions } of lines) {
      mark(file.lines, number, hits > 0);
      const [, taken = 0, all = 0] = /\((\d+)\/(\d{1,4})\)/.exec(conditions)?.map(Number) ?? [];
      for (let which = 0; which < all; which++) mark(file.branches, `${number}:${which}`, which < taken);
    }
    for (const { name, lines } of methods)
      mark(
        file.functions,
        `${lines[0]?.number ?? 0}:${name}`,
        lines.some(({ hits }) => hits > 0),
      );
  }
}
