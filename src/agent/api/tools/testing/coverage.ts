// What the tests reach, as totals and as gaps.
import * as z from "zod";
import { count } from "../../../../base/text.ts";
import { isInside } from "../../../../permissions/paths.ts";
import { composite, pathInput, type Tool } from "../tool.ts";
import { measuring } from "./measure.ts";
import type { Coverage, FileCoverage } from "./reports.ts";
import { choiceInput, NEEDS_SHELL } from "./run-tests.ts";

type Files = [path: string, coverage: FileCoverage][];

const MOST_FILES = 20;
const MOST_GAPS = 12;
/** Tests, dependencies and whatever lies outside the worktree. */
const NOT_SOURCE =
  /^\.\.\/|(^|\/)(node_modules|\.?venv|tests?|__tests__)\/|(^|\/)(test_[^/]*|conftest\.py)$|[._-](test|spec)\.\w+$/;

function coverageTool(description: string, describe: (files: Files) => string[]): Tool {
  return composite({
    description,
    input: z.object({
      path: pathInput.optional().describe("Only the sources in this file or folder, relative to the worktree"),
      report: pathInput.optional().describe("An lcov or Cobertura file. Without `command`, no test is run"),
      command: choiceInput.command,
    }),
    needs: NEEDS_SHELL,
    plan: ({ path = ".", ...source }, context) =>
      measuring(source, context, (coverage) => {
        const files = sourcesIn(coverage, path);
        return files.length > 0
          ? [totals(files), ...describe(files)].join("\n")
          : `No source file in ${path} was measured.`;
      }),
  });
}

export const getCoverage = coverageTool(
  "Runs the project's tests with coverage. Returns the totals, the least covered files, and the report's path.",
  (files) => firstOf(files, MOST_FILES, ([path, file]) => `${path}: ${share([file.lines])}`, "file"),
);

export const analyzeCoverageGaps = coverageTool(
  `Lists the lines, functions and branches that no test reaches, worst file first. It runs the tests, unless you \
give the \`report\` of an earlier run.`,
  (files) => {
    const gapped = files.map(([path, file]) => [`${path}:`, ...gapsIn(file)]).filter((rows) => rows.length > 1);
    return gapped.length > 0
      ? firstOf(gapped, MOST_FILES, (rows) => rows.join("\n  "), "file")
      : ["There are no gaps."];
  },
);

/** Those with the most lines missed come first. */
function sourcesIn(coverage: Coverage, folder: string): Files {
  const isWanted = (path: string) =>
    (/^\.\/?$/.test(folder) || isInside(folder, path)) && (path === folder || !NOT_SOURCE.test(path));
  return [...coverage]
    .filter(([path, { lines }]) => isWanted(path) && lines.size > 0)
    .sort(([, one], [, other]) => missed(other.lines).length - missed(one.lines).length);
}

function totals(files: Files): string {
  const kinds = (["lines", "branches", "functions"] as const).flatMap((kind) => {
    const things = files.map(([, file]) => file[kind]);
    return things.some(({ size }) => size > 0) ? `${kind} ${share(things)}` : [];
  });
  return `Coverage of ${count(files.length, "file")}: ${kinds.join(", ")}`;
}

/** Rounded down, so that 100% means all. */
function share(things: Map<unknown, boolean>[]): string {
  const all = things.flatMap((each) => [...each.values()]);
  const reached = all.filter(Boolean).length;
  return `${Math.floor((1000 * reached) / all.length) / 10}% (${reached}/${all.length})`;
}

function missed<Key>(things: Map<Key, boolean>): Key[] {
  return [...things].flatMap(([key, isReached]) => (isReached ? [] : [key]));
}

function gapsIn({ lines, branches, functions }: FileCoverage): string[] {
  const branchLines = new Set(missed(branches).map((key) => Number.parseInt(key, 10)));
  const gaps = {
    lines: missedRanges(lines),
    functions: missed(functions).map((key) => key.replace(/^(\d+):(.*)/, "$2 (line $1)")),
    "branches at lines": [...branchLines].filter((line) => lines.get(line) !== false).map(String),
  };
  return Object.entries(gaps).flatMap(([kind, items]) =>
    items.length > 0 ? `${kind} ${firstOf(items, MOST_GAPS, String, "gap").join(", ")}` : [],
  );
}

/** A range runs on over lines that hold no code. */
function missedRanges(lines: Map<number, boolean>): string[] {
  const ranges: [number, number][] = [];
  let open: [number, number] | undefined;
  for (const [line, isReached] of [...lines].sort(([one], [other]) => one - other)) {
    if (isReached) open = undefined;
    else if (open) open[1] = line;
    else {
      open = [line, line];
      ranges.push(open);
    }
  }
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
}

function firstOf<Item>(items: Item[], most: number, show: (item: Item) => string, noun: string): string[] {
  const rest = items.length > most ? [`and ${count(items.length - most, `more ${noun}`)}`] : [];
  return [...items.slice(0, most).map((item) => show(item)), ...rest];
}
