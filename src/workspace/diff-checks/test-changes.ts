// Sorts a story's changes to tests into those that only add tests and those that alter what the base's tests demand.

import { diffArrays } from "diff";
import type { Change, Swap } from "./change.ts";
import { contentsOf, languageOf, tally, without } from "./test-contents.ts";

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
/** A line of an import that takes several. */
const IMPORTED_NAMES = /^[\w$\s,]+$/;
/** Says how many assertions follow, and so changes with each new one. */
const PLAN = /^\s*(?:t\.plan|expect\.assertions)\(\d+\);?$/;
const ASSERTION =
  /assert|expect|should|\brequire[.(]\w|\bt\.(?!end|plan|log|cleanup|teardown)\w+\(|\b(?:check|verify)\w*\(|\.raises\(/i;
/** One case in a table of them. */
const ROW = /^\s*(?:[([{].*|.*["'\d].*),$/;
const BRACKETS = /^[\s{}[\](),;]+$/;
const DECLARATION = /^(?:export |pub |async )*(?:(?:const|let|var|function|def|fn|func|class|type)\b|@)/;
/** In C and C++ a test is a function, or a macro that looks like one, and may have to be called by name. */
const C_FILE = /\.(?:c|cc|cpp|cxx|h|hpp)$/;
const C_FUNCTION = /^\w[\w *]*\(.*\)\s*\{?$/;
const C_TEST_CALL = /test\w*\s*\(/i;
/** What keeps the lines after it from running, and an option or a row that lets a test off. */
const ESCAPE = /^\s*(?:return\b|(?:\w+\.)?_?exit\b)/;
const EXCUSE = /\b(?:skip|only|todo|xfail|ignore)["']?\s*[:=]/i;
/** A Rust file's module of tests, as rustfmt lays it out, or the line that includes it from another file. */
const INLINE_TESTS =
  /^#\[cfg\((?:test|all\(test\b.*)\)\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? )?mod \w+(?:;| \{(?:.*\}$|[\s\S]*?^\}))\n?/gm;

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
    return (
      without(is.cases, knownCases).length > 0 || arrived.some(({ text }) => ASSERTION.test(text) || ROW.test(text))
    );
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

  const stillImported = importedBy(is.lines, (text) => IMPORT.test(text) || IMPORTED_NAMES.test(text));
  // With another module in the place of the one under test, the same lines demand something else.
  if ([...importedBy(was.lines, (text) => IMPORT.test(text))].some((name) => !stillImported.has(name))) return false;

  const [old = [], now = []] = [was, is].map(({ lines }) =>
    lines.filter(({ text }) => !IMPORT.test(text) && !PLAN.test(text)),
  );
  const hunks = diffArrays(old, now, { comparator: (a, b) => a.key.replace(/,$/, "") === b.key.replace(/,$/, "") });
  const hasNewCases = without(is.cases, tally(was.cases)).length > 0;
  return hunks.every(({ added, removed, value }, index) => {
    if (!added) return !removed;
    const lines = value.map(({ text }) => text);
    if (lines.some((line) => !/^\s/.test(line) && ESCAPE.test(line))) return false;
    if (contentsOf(path, lines.join("\n")).cases.length > 0)
      return hasNewCases && !hidesPythonTest(path, before, after);
    // Of a new row's brackets, the diff may match some with an old row's.
    if (lines.every((line) => BRACKETS.test(line))) return true;
    const isC = C_FILE.test(path);
    const [first = ""] = lines;
    if (index === hunks.length - 1 || DECLARATION.test(first) || (isC && C_FUNCTION.test(first))) return true;
    const isTesting = (line: string) =>
      ASSERTION.test(line) || ROW.test(line) || /^\s*[\w$]+,$/.test(line) || (isC && C_TEST_CALL.test(line));
    return !lines.some((line) => ESCAPE.test(line) || EXCUSE.test(line)) && lines.some(isTesting);
  });
}

/** Returns the names and the modules in the lines that `isImport` picks. */
function importedBy(lines: { text: string }[], isImport: (text: string) => boolean): Set<string> {
  return new Set(lines.flatMap(({ text }) => (isImport(text) && text.match(/[\w$./@-]+/g)) || []));
}

/** Whether a new test or class has the name of an old one in the same scope. In Python it then replaces that one. */
function hidesPythonTest(path: string, before: string, after: string): boolean {
  const repeats = (code: string) => {
    let scope = "";
    const names = [...code.matchAll(/^([ \t]*)(?:class (\w+)|(?:async )?def (test\w*))/gm)].map(
      ([, indent, type, test]) => {
        if (!indent) scope = type ?? "";
        return `${indent && scope}.${type ?? test}`;
      },
    );
    return names.length - new Set(names).size;
  };
  return path.endsWith(".py") && repeats(after) > repeats(before);
}

function inlineFile(path: string, before?: string, after?: string) {
  const [was, is] = [inlineTests(before), inlineTests(after)];
  const isOnBothSides = before !== undefined && after !== undefined;
  const swap: Swap = isOnBothSides ? { path, onStory: withTests(after, was), onBase: withTests(before, is) } : { path };
  return { swap, before: was, after: is, existed: isOnBothSides && was !== "", exists: is !== "" };
}

/** Returns Rust code with `tests` in the place of its own, laid out so that `cargo fmt --check` still passes. */
function withTests(code: string, tests: string): string {
  const parts = [...code.split(INLINE_TESTS), tests].map((part) => part.trim());
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function inlineTests(code = ""): string {
  return code.match(INLINE_TESTS)?.join("\n") ?? "";
}
