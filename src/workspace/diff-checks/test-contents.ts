import { type Effect, LANGUAGES } from "./languages.ts";

/** A line, a test or a mark. Those with the same key are the same thing, wherever they have moved. */
interface Item {
  key: string;
}

export interface Contents {
  lines: (Item & { text: string })[];
  cases: Item[];
  marks: (Item & { effect: Effect; line: number })[];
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
