// The coverage tools: they get a report, and say what the tests reach as totals or as gaps.
import { randomUUID } from "node:crypto";
import { mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { isInside } from "../../../base/files.ts";
import { count, headAndTail } from "../../../base/text.ts";
import { absolutePath, readText, realPathOfExisting } from "../disk.ts";
import { type CallContext, composite, type Plan, pathInput, type Tool, ToolError } from "../tool.ts";
import { type Coverage, type FileCoverage, readReport } from "./reports.ts";
import { choiceInput, declareCommands, NEEDS_SHELL, runLine, testWith } from "./run-tests.ts";
import { type Choice, type Suite, scriptsIn, suitesFor } from "./suites.ts";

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
      planCoverage(source, context, (coverage) => {
        const files = sourcesIn(coverage, path);
        return files.length > 0
          ? [totals(files), ...describe(files)].join("\n")
          : `No source file in ${path} was measured. If the command is at fault, give another as \`command\`.`;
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

/** The measured source files in `folder`, those with the most lines missed first. */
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

/** The share that was reached, as "87.5% (7/8)". It is rounded down, so that 100% means all. */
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

/** The missed lines as ranges, such as "3-7". A range runs on over lines that hold no code. */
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

const USUAL_REPORTS = [
  ...["coverage/lcov.info", "lcov.info", "coverage.lcov", "coverage.out", "cover.out"],
  ...["coverage.xml", "cobertura.xml", "coverage/cobertura-coverage.xml", "coverage/coverage.xml"],
];
const USUAL_SCRIPTS = ["test:coverage", "coverage", "test:cov"];
const LEFT_BEHIND = "Unless git ignores what this command wrote, delete that before you finish, or it is committed.";
const ROOM_FOR_FAILURES = 3000;

/**
 * How to get one coverage report. The first command runs the tests. The report is whichever of `reports` the commands
 * write.
 */
interface Job {
  commands: string[];
  reports: string[];
}

/**
 * Plans how to get coverage: from the project's runner, from its own coverage command, or from a file. `describe` turns
 * the figures into the tool's answer.
 */
function planCoverage(
  { report, ...choice }: Choice & { report?: string },
  context: CallContext,
  describe: (coverage: Coverage) => string,
): Partial<Plan> & Pick<Plan, "run"> {
  const { worktree } = context.request;
  const coverage: Coverage = new Map();
  const read = async (path: string) =>
    readReport(await readText(await realPathOfExisting(worktree, path)), path, worktree, coverage);

  if (report && !choice.command) {
    return {
      acts: [{ tool: "read_file", input: { path: report } }],
      run: () => read(report).then(() => `From ${report}, without running the tests.\n\n${describe(coverage)}`),
    };
  }

  const jobs = suitesFor(choice, context).map((suite) =>
    report ? { commands: [suite.command], reports: [report] } : jobFor(suite, choice, context),
  );
  return {
    ...declareCommands(jobs.flatMap(({ commands }) => commands)),
    async run() {
      const notes: string[] = [];
      for (const job of jobs) {
        const { path, tests } = await carryOut(job, context);
        await read(path);
        const isInWork = !isInside(context.request.scratch, absolutePath(worktree, path));
        notes.push(`Tests: ${tests}\nReport: ${path}${isInWork ? `\n${LEFT_BEHIND}` : ""}`);
      }
      return [...notes, describe(coverage)].join("\n\n");
    },
  };
}

function jobFor({ runner, line, command, commandWith }: Suite, choice: Choice, { request }: CallContext): Job {
  // Outside the worktree, so that nothing of it is committed.
  const report = join(request.scratch, `coverage-${randomUUID().slice(0, 8)}`, runner?.report ?? "lcov.info");
  const [tests, ...rest] = runner?.coverage?.(line, report) ?? [];
  if (tests) return { commands: [commandWith(tests), ...rest], reports: [report] };

  const scripts = scriptsIn(request.worktree);
  const script = choice.command ? undefined : USUAL_SCRIPTS.find((name) => scripts[name]);
  return { commands: [script ? `npm run ${script}` : command], reports: USUAL_REPORTS };
}

async function carryOut({ commands: [command = "", ...rest], reports }: Job, context: CallContext) {
  const { request, host } = context;
  const stampOf = (path: string) => statSync(absolutePath(request.worktree, path), { throwIfNoEntry: false })?.mtimeMs;
  const before = reports.map(stampOf);
  for (const path of reports) if (path.startsWith(`${request.scratch}/`)) mkdirSync(dirname(path), { recursive: true });

  const { ok, text } = await testWith(command, ROOM_FOR_FAILURES, context);
  const said = [text];
  for (const each of rest) said.push(headAndTail((await runLine(each, context)).output.trim(), 500));

  // One that was there before tells of other code.
  const path = reports.find((each, at) => ![undefined, before[at]].includes(stampOf(each)));
  if (!path) {
    throw new ToolError(`No coverage report was written. The project may lack its runner's coverage package. Or give \
a \`command\` that writes lcov or Cobertura, with its file as \`report\`.\n\n${said.join("\n")}`);
  }
  if ((await host.judgeRead(path)) !== "allow") throw new ToolError(`Give \`report\` alone to ask for ${path}.`);
  // After a failure the figures may be of little, so the agent must see why.
  return { path, tests: ok ? text.split("\n", 1)[0] : text };
}
