// Counts and failures, read from what a test runner prints. That works behind any script or Makefile that wraps it.
import { sum } from "../../../base/collections.ts";

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface Results {
  /** The totals, or undefined if no known runner printed a summary. */
  counts?: Counts;
  failures: string[];
}

interface Format {
  /** Matches the runner's summary. One log may hold several, which add up. */
  summary: RegExp;
  counts(summary: string): Counts;
  /**
   * Matches one failure's text. A match must also be able to end where the log does, or a log that was cut short would
   * be searched again from every start.
   */
  failure: RegExp;
}

const WORDS = {
  passed: "passed|passing",
  failed: "failed|failing|errors?",
  skipped: "skipped|pending|ignored|todo|xfailed",
};

/** Adds up the numbers that `pattern` captures. */
function sumOf(text: string, pattern: string): number {
  return sum([...text.matchAll(new RegExp(pattern, "g"))].map(([, amount]) => Number(amount)));
}

function tally(summary: string): Counts {
  const of = (words: string) => sumOf(summary, `(\\d+) (?:${words})\\b`);
  return { passed: of(WORDS.passed), failed: of(WORDS.failed), skipped: of(WORDS.skipped) };
}

function nodeCounts(summary: string): Counts {
  const of = (words: string) => sumOf(summary, `(?:${words}) +(\\d+)`);
  return { passed: of("pass"), failed: of("fail|cancelled"), skipped: of("skipped|todo") };
}

const FORMATS: Record<string, Format> = {
  vitest: {
    summary: /^ +Tests {2}(\d.*\(\d+\)|no tests)$/gm,
    counts: tally,
    failure: /^( FAIL {2}|⎯+ Unhandled (Rejection|Error) |⎯+ Uncaught )[\s\S]*?(?=^⎯|^ Test Files|(?![\s\S]))/gm,
  },
  jest: {
    summary: /^Tests: +.*\d+ total$/gm,
    counts: tally,
    failure: /^ {2}● (?!Console$).*\n(\n| {3}.*\n)*/gm,
  },
  mocha: {
    summary: /^ {2}\d+ passing \(.*(\n {2}\d+ (pending|failing))*/gm,
    counts: tally,
    failure: /^ {2}\d+\) (.*\n {7})*.*:\n(\n| {3}.*\n)*/gm,
  },
  "node as TAP, and tape": {
    summary: /^# tests \d+(\n# \w+ +\d+)+/gm,
    counts: nodeCounts,
    // A file that cannot be loaded says why in the comments above its entry. A suite only repeats its tests.
    failure:
      /(?:^# .*\n){0,40}^( *)not ok (?!.*# TODO).*\n(?!(?:\1 {2}.*\n)*?\1 {2}failureType: 'subtestsFailed')(?:\1 {2}.*\n)*/gm,
  },
  "node, as spec": {
    summary: /^ℹ tests \d+(\nℹ \w+ \d+)+/gm,
    counts: nodeCounts,
    failure: /^test at .*\n✖ .*\n(\n| .*\n)*/gm,
  },
  pytest: {
    summary: /^(=+ )?(\d+ [a-z]+(, \d+ [a-z ]+)*|no tests ran) in [\d.]+s.*$/gm,
    counts: tally,
    failure: /^_+ [^_\s].* _+\n[\s\S]*?(?=^_+ [^_\s].* _+$|^={3,} |(?![\s\S]))/gm,
  },
  unittest: {
    summary: /^Ran \d+ tests? in .*\n\n.*/gm,
    counts(summary) {
      const failed = sumOf(summary, "(?:(?<!expected )failures|errors|unexpected successes)=(\\d+)");
      const skipped = sumOf(summary, "(?:skipped|expected failures)=(\\d+)");
      // Each failed subtest counts, though its test ran once.
      return { passed: Math.max(0, sumOf(summary, "Ran (\\d+)") - failed - skipped), failed, skipped };
    },
    failure: /^(FAIL|ERROR): .*\n[\s\S]*?(?=^={70}$|^-{70}\nRan |(?![\s\S]))/gm,
  },
  cargo: {
    summary: /^test result: .*/gm,
    counts: tally,
    failure: /^---- .* stdout ----\n[\s\S]*?(?=^---- |^failures:|^stack backtrace:|(?![\s\S]))/gm,
  },
  go: {
    summary: /^--- (PASS|FAIL|SKIP): |^testing: warning: no tests to run/gm,
    counts: (line) => ({
      passed: Number(line.includes("PASS")),
      failed: Number(line.includes("FAIL")),
      skipped: Number(line.includes("SKIP")),
    }),
    // With -v, what a test logs comes before its verdict. The last form is a package that does not compile.
    failure: /(^(=== \w+ +\S+\/| ).*\n){0,40}^--- FAIL: .*\n(( |panic: ).*\n)*|^# \S+.*\n(\S+\.go:\d+.*\n)+/gm,
  },
};

/** Frames of the runtime and of dependencies, rules, carets, and details that say nothing of the cause. */
const NOISE =
  /^\s*$|^[\s_.|^~-]{3,}$|[( ]node:[\w/]+:\d|node_modules\/.*:\d+:\d+|\((<anonymous>|index \d+)\)$|^\s*(duration_ms|failureType|signal|stack):|# Subtest: /;

export function resultsOf(log: string): Results {
  const found = Object.values(FORMATS).flatMap(({ summary, counts, failure }) => {
    const summaries = log.match(summary);
    return summaries ? { counts: summaries.map(counts), failures: `${log}\n`.match(failure) ?? [] } : [];
  });
  const counts = found.flatMap((each) => each.counts);
  const total = (kind: keyof Counts) => sum(counts.map((each) => each[kind]));
  const failures = found.flatMap((each) => each.failures).map(withoutNoise);
  return {
    counts:
      counts.length > 0 ? { passed: total("passed"), failed: total("failed"), skipped: total("skipped") } : undefined,
    // Some runners list each failure twice.
    failures: [...new Set(failures)],
  };
}

function withoutNoise(failure: string): string {
  const lines = failure.split("\n").filter((line) => !NOISE.test(line));
  return lines.map((line) => line.replace(/([_⎯])\1{12,}/g, "$1$1$1")).join("\n");
}
