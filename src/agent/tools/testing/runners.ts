// How to tell each test runner to run only some tests, or to write a coverage report.
import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { quoted } from "../../../permissions/parts.ts";
import { kindOf } from "../../../permissions/paths.ts";
import { ToolError } from "../tool.ts";

/**
 * A test runner that we know. Each function takes a command line that ends in this runner, and returns one that does
 * more or less.
 */
export interface Runner {
  /** Matches its name in a command. Its arguments follow. */
  name: RegExp;
  /** Matches the files that it could be asked to run. */
  files: RegExp;
  /** Arguments without which it prints no counts. */
  flags?: string[];
  /** Runs only these test files. `line` has lost the paths that it named. */
  paths(line: string, paths: string[], worktree: string): string;
  named(line: string, name: string): string;
  /** The lines that leave a report at `report`. The first runs the tests. */
  coverage?(line: string, report: string): string[];
  /** What the report is called, in a folder of its own. */
  report?: string;
}

/** `line` with `words` added at its end, quoted for the shell. */
export function withArguments(line: string, words: string[]): string {
  return `${line} ${quoted(words)}`;
}

/** Inserts `words` straight after the runner's name, for runners that take no options after a path. */
function after(name: RegExp, line: string, words: string[]): string {
  return line.replace(name, (found) => withArguments(found, words));
}

const SCRIPTS = /\.[cm]?[jt]sx?$/;
const NODE_TEST = /(?<=\b(?:node|tsx) (?:.* )?)--test(?= |$)/;
const CARGO_TEST = /\bcargo test\b/;
const GO_TEST = /\bgo test\b/;

/** The files that `node --test` finds by itself, and those called `.spec`. */
const NODE_TEST_FILE = /(?:(?:^|\/)test(?:[/-].+)?|[._-](?:test|spec))(?<!\.d)\.[cm]?[jt]sx?$/;

/** `paths` with each folder replaced by its test files. From version 22 on, Node would load a folder as a module. */
function nodeTestFiles(paths: string[], worktree: string): string[] {
  return paths.flatMap((path) => {
    if (kindOf(resolve(worktree, path)) !== "folder") return path;
    const files = filesIn(resolve(worktree, path)).map((file) => relative(worktree, file));
    const tests = files.filter((file) => NODE_TEST_FILE.test(file)).sort();
    if (tests.length === 0) throw new ToolError(`${path} holds no test files. Name the files, or another folder.`);
    return tests;
  });
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)));
}

function pythonCoverage(line: string, report: string): string[] {
  const [, before = "", viaModule = "", tests = ""] =
    /^(.*?)(-m )?(?<![^\s/])((?:pytest|unittest)\b.*)$/.exec(line) ?? [];
  const coverage = `${before}${viaModule}coverage`;
  const data = `--data-file=${report}.data`;
  return [
    `${withArguments(coverage, ["run", data, "--branch", "--source=."])} -m ${tests}`,
    withArguments(coverage, ["xml", data, "--ignore-errors", "-o", report]),
  ];
}

const PYTHON = {
  files: /\.py(::|$)/,
  named: (line: string, name: string) => withArguments(line, ["-k", name]),
  coverage: pythonCoverage,
  report: "coverage.xml",
};

export const RUNNERS: Runner[] = [
  {
    name: /(?<![^\s/])vitest(?= |$)( run\b)?/,
    files: SCRIPTS,
    paths: withArguments,
    named: (line, name) => withArguments(line, [`--testNamePattern=${name}`]),
    coverage: (line, report) => [
      withArguments(line, [
        ...(/ --coverage( |$)/.test(line) ? [] : ["--coverage.enabled"]),
        "--coverage.reportOnFailure",
        "--coverage.reporter=lcovonly",
        `--coverage.reportsDirectory=${dirname(report)}`,
      ]),
    ],
  },
  {
    name: /(?<![^\s/])(jest(\.js)?|(react-scripts|craco) test)(?= |$)/,
    files: SCRIPTS,
    paths: withArguments,
    named: (line, name) => withArguments(line, [`--testNamePattern=${name}`]),
    coverage: (line, report) => [
      withArguments(line, ["--coverage", "--coverageReporters=lcovonly", `--coverageDirectory=${dirname(report)}`]),
    ],
  },
  {
    name: /(?<![^\s/])mocha(?= |$)/,
    files: SCRIPTS,
    paths: withArguments,
    named: (line, name) => withArguments(line, [`--grep=${name}`]),
  },
  {
    name: NODE_TEST,
    files: SCRIPTS,
    paths: (line, paths, worktree) => withArguments(line, nodeTestFiles(paths, worktree)),
    named: (line, name) => after(NODE_TEST, line, [`--test-name-pattern=${name}`]),
    coverage: (line, report) => [
      after(NODE_TEST, line.replace(/ --test-reporter(-destination)?[= ]\S+/g, ""), [
        "--experimental-test-coverage",
        ...["--test-reporter=tap", "--test-reporter-destination=stdout"],
        ...["--test-reporter=lcov", `--test-reporter-destination=${report}`],
      ]),
    ],
  },
  { ...PYTHON, name: /(?<![^\s/])(?<!--with )pytest(?= |$)/, paths: withArguments },
  {
    ...PYTHON,
    name: /-m unittest\b/,
    paths(line, paths) {
      const start = line.replace(/(?<=-m unittest) .*/, "");
      const [first = ""] = paths;
      if (paths.length > 1) return withArguments(start, paths);
      // Discovery, unlike a bare path, lets a test import the files beside it.
      return withArguments(start, [
        "discover",
        "-s",
        ...(first.endsWith(".py") ? [dirname(first), "-p", basename(first)] : [first]),
      ]);
    },
  },
  {
    name: CARGO_TEST,
    files: /\.rs$/,
    paths(line, paths) {
      if (!paths.every((path) => /(^|\/)tests\/[^/]+\.rs$/.test(path)))
        throw new ToolError("By path, cargo runs only the files in tests/. Choose other tests with `name`.");
      return after(
        CARGO_TEST,
        line,
        paths.map((path) => `--test=${basename(path, ".rs")}`),
      );
    },
    named: (line, name) => withArguments(line, [...(line.includes(" -- ") ? [] : ["--"]), name]),
    coverage: (line, report) => [
      line.replace(CARGO_TEST, () => withArguments("cargo llvm-cov", ["--lcov", "--output-path", report])),
    ],
  },
  {
    name: GO_TEST,
    files: /\.go$/,
    flags: ["-v"],
    paths: (line, paths) =>
      withArguments(
        line,
        paths.map((path) => `./${path.endsWith(".go") ? dirname(path) : path}`),
      ),
    named: (line, name) => withArguments(line, [`-run=${name}`]),
    coverage: (line, report) => [withArguments(line, [`-coverprofile=${report}`])],
    report: "cover.out",
  },
];
