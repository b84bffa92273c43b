// Finds the ways in which a story's tests prove less than the base's did.
import { count, listing } from "../../base/text.ts";
import type { Change } from "./change.ts";
import { type Effect, LANGUAGES } from "./languages.ts";

/** A line, a test or a mark. Those with the same key are the same thing, wherever they have moved. */
interface Item {
  key: string;
}

interface Contents {
  lines: (Item & { text: string })[];
  cases: Item[];
  marks: (Item & { effect: Effect; line: number })[];
}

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

export function languageOf(path: string) {
  return LANGUAGES.find(({ files }) => files.test(path));
}

/** Reads a file's lines, tests and marks, without its comments and blank lines. */
export function contentsOf(path: string, text = ""): Contents {
  const language = languageOf(path);
  const code = language ? text.replace(language.comments, (comment) => comment.replace(/.+/g, "")) : text;
  const lines = code.split("\n");
  // What a formatter changes does not make a line another.
  const keys = lines.map((line) => line.replace(/[\s"'`;]/g, ""));
  return {
    lines: keys.flatMap((key, index) => (key ? { key, text: lines[index] ?? "" } : [])),
    cases: (language?.cases ?? []).flatMap((pattern) =>
      [...code.matchAll(pattern)].map(({ groups }) => ({ key: groups?.name ?? "" })),
    ),
    marks: lines.flatMap((line, index) => {
      const mark = language?.marks.find(({ pattern }) => pattern.test(line));
      if (!mark) return [];
      return { key: `${keys[index]} ${keys[index + (mark.beside ?? 0)]}`, effect: mark.effect, line: index + 1 };
    }),
  };
}

function isRenamed({ path, before }: TestFile, created: TestFile): boolean {
  if (languageOf(path) !== languageOf(created.path) || before.lines.length === 0) return false;
  return without(before.lines, tally(created.after.lines)).length <= before.lines.length * (1 - SIMILAR);
}

/** Counts the items by their key. */
export function tally(items: Item[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { key } of items) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** The items that have no counterpart in `counts`. Each counterpart is used up. */
export function without<T extends Item>(items: T[], counts: Map<string, number>): T[] {
  return items.filter(({ key }) => {
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}
