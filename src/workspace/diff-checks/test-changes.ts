// Sorts a story's changes to tests into those that only add tests and those that alter what the base's tests demand.

import { diffArrays } from "diff";
import type { Change, Swap } from "./change.ts";
import { contentsOf, languageOf, tally, without } from "./tests.ts";

export interface TestChanges {
  /** Every changed file with tests or their fixtures. */
  all: Swap[];
  /** Those of the base that the story alters or removes. */
  changed: Swap[];
  /** The files with new tests. */
  added: string[];
}

const IMPORT =
  /^\s*(?:import\b|from\s.*\simport\b|use\s|require[\s(_]|#include\b|(?:const|let|var)\s.*\brequire\(|\}\s*from\s)/;
const ASSERTION = /assert|expect|should|\brequire\.\w|\bt\.(?:Error|Fatal)/i;
const DECLARATION = /^(?:export |pub |async )*(?:const|let|var|function|def|fn|func|class|type|@)/;
/** What keeps the lines after it from running. */
const ESCAPE = /^\s*(?:return\b|(?:\w+\.)?exit\b)/;
/** A Rust file's module of tests, as rustfmt lays it out. */
const INLINE_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+ \{(?:.*\}$|[\s\S]*?^\})\n?/gm;

/** Reads each changed test file on both sides, and sorts it. */
export async function testChanges(change: Change, isTest: (path: string) => boolean): Promise<TestChanges> {
  const files = [];
  for (const path of change.files) {
    if (!isTest(path) && !languageOf(path)?.inline) continue;
    const [before, after] = [await change.read(path, "before"), await change.read(path, "after")];
    const [existed, exists] = [await change.exists(path, "before"), await change.exists(path, "after")];
    if (isTest(path)) files.push({ swap: { path }, before, after, existed, exists });
    else if (inlineTests(before) !== inlineTests(after)) files.push(inlineFile(path, before, after));
  }

  const sides = files.map((file) => {
    const { path } = file.swap;
    return { ...file, path, was: contentsOf(path, file.before), is: contentsOf(path, file.after) };
  });
  const knownCases = tally(sides.flatMap(({ was }) => was.cases));
  const knownLines = tally(sides.flatMap(({ was }) => was.lines));
  const hasNewTests = ({ is, existed, exists, after }: (typeof sides)[number]) => {
    if (after === undefined) return exists && !existed;
    const arrived = without(is.lines, knownLines).filter(({ text }) => !IMPORT.test(text));
    // In a script or a fixture there is no telling which line is a test.
    if (is.cases.length === 0) return arrived.length > 0;
    return without(is.cases, knownCases).length > 0 || arrived.some(({ text }) => ASSERTION.test(text));
  };
  return {
    // The tests in a new Rust file cannot be had without its code, nor those in a deleted one.
    all: sides.filter(({ path, swap }) => isTest(path) || "onBase" in swap).map(({ swap }) => swap),
    changed: sides
      .filter(({ path, existed, before, after }) => existed && !onlyAddsTests(path, before, after))
      .map(({ swap }) => swap),
    added: sides.filter(hasNewTests).map(({ path }) => path),
  };
}

/** Whether a test file keeps all that it demanded: its lines are still there, and no new line lets a test off. */
export function onlyAddsTests(path: string, before?: string, after?: string): boolean {
  if (before === undefined || after === undefined) return false;
  const [was, is] = [contentsOf(path, before), contentsOf(path, after)];
  if (without(is.marks, tally(was.marks)).length > 0) return false;

  const [old = [], now = []] = [was, is].map(({ lines }) => lines.filter(({ text }) => !IMPORT.test(text)));
  const hunks = diffArrays(old, now, { comparator: (a, b) => a.key === b.key });
  const hasNewCases = without(is.cases, tally(was.cases)).length > 0;
  return hunks.every(({ added, removed, value }, index) => {
    if (!added) return !removed;
    const lines = value.map(({ text }) => text);
    // A test under an old name replaces the old one in some languages.
    const { cases } = contentsOf(path, lines.join("\n"));
    if (cases.length > 0)
      return hasNewCases && !(path.endsWith(".py") && cases.some(({ key }) => tally(was.cases).has(key)));
    if (index === hunks.length - 1 || DECLARATION.test(lines[0] ?? "")) return true;
    return (
      !lines.some((line) => ESCAPE.test(line)) &&
      lines.some((line) => ASSERTION.test(line) || /^\s*[\w$]+,$/.test(line))
    );
  });
}

function inlineFile(path: string, before?: string, after?: string) {
  const [was, is] = [inlineTests(before), inlineTests(after)];
  const withTests = (code: string, tests: string) => `${code.replace(INLINE_TESTS, "")}\n${tests}`;
  const isOnBothSides = before !== undefined && after !== undefined;
  const swap: Swap = isOnBothSides ? { path, onStory: withTests(after, was), onBase: withTests(before, is) } : { path };
  return { swap, before: was, after: is, existed: isOnBothSides && was !== "", exists: is !== "" };
}

function inlineTests(code = ""): string {
  return code.match(INLINE_TESTS)?.join("\n") ?? "";
}
