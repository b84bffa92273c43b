// Finds the ways in which a story's tests prove less than the base's did.

import { count, listing } from "../../base/text.ts";
import type { Change } from "./change.ts";
import type { Contents } from "./test-contents.ts";
import { contentsOf, languageOf, tally, without } from "./test-contents.ts";

interface TestFile {
  path: string;
  deleted: boolean;
  before: Contents;
  after: Contents;
}

/** The share of a deleted file's lines that a new file must have to count as its new name. Git uses the same. */
const SIMILAR = 0.5;

/** Warnings of the tests that a story deletes, skips, focuses or expects to fail. */
export async function weakenedTests(change: Change, isTest: (path: string) => boolean): Promise<string[]> {
  const files: TestFile[] = [];
  for (const path of change.files) {
    if (!isTest(path) && !languageOf(path)?.inline) continue;
    const after = await change.read(path, "after");
    if (after === undefined && (await change.exists(path, "after"))) continue;
    const before = await change.read(path, "before");
    const deleted = after === undefined && isTest(path);
    files.push({ path, deleted, before: contentsOf(path, before), after: contentsOf(path, after) });
  }

  const arrivedCases = tally(files.flatMap(({ before, after }) => without(after.cases, tally(before.cases))));
  const departedMarks = tally(files.flatMap(({ before, after }) => without(before.marks, tally(after.marks))));
  const created = files.filter(({ path, deleted, before }) => isTest(path) && !deleted && before.lines.length === 0);

  return files.flatMap((file) => {
    const { path, before, after } = file;
    const lost = without(without(before.cases, tally(after.cases)), arrivedCases);
    const marks = without(without(after.marks, tally(before.marks)), departedMarks);
    const casesMoved = before.cases.length > 0 && lost.length === 0;
    if (file.deleted && !casesMoved && !created.some((other) => isRenamed(file, other)))
      return `${path}: test file deleted${lost.length > 0 ? `, with ${count(lost.length, "test")}` : ""}.`;

    const names = listing(lost.map(({ key }) => `"${key}"`));
    return [
      ...(lost.length > 0 ? [`${path}: ${count(lost.length, "test")} removed or renamed: ${names}.`] : []),
      ...[...new Set(marks.map(({ effect }) => effect))].map((effect) => {
        const lines = marks.filter((mark) => mark.effect === effect).map(({ line }) => line);
        return `${path}: tests newly ${effect}, at ${lines.length > 1 ? "lines" : "line"} ${listing(lines)}.`;
      }),
    ];
  });
}

function isRenamed({ path, before }: TestFile, created: TestFile): boolean {
  if (languageOf(path) !== languageOf(created.path) || before.lines.length === 0) return false;
  return without(before.lines, tally(created.after.lines)).length <= before.lines.length * (1 - SIMILAR);
}
