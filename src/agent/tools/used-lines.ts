// Keeps track of which lines of each file an agent has read and edited, so that a compaction can restore just those.

/** The first line and the last, counted from 1. The last is Infinity for "to the end". */
export type Span = [first: number, last: number];

export interface UsedLines {
  /** The agent's name for the file. */
  path: string;
  read: Span[];
  edited: Span[];
}

type Used = Map<string, UsedLines>;

/** The lines on each side of an edit that count as part of it. */
const AROUND_EDIT = 10;

export function noteRead(used: Used, file: string, path: string, span: Span): void {
  const { read = [], edited = [] } = used.get(file) ?? {};
  setLatest(used, file, { path, read: merged([...read, span]), edited });
}

/** Notes the lines in which `after` differs from `before`, and moves the spans that lie below them. */
export function noteEdit(used: Used, file: string, path: string, before: string, after: string): void {
  const [old, now] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  while (head < shorter && old[head] === now[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;

  const move = (line: number) => (line > head ? Math.max(head + 1, line + now.length - old.length) : line);
  const moved = (spans: Span[] = []) => spans.map(([first, last]): Span => [move(first), move(last)]);
  const span: Span = [Math.max(1, head + 1 - AROUND_EDIT), now.length - tail + AROUND_EDIT];
  const { read, edited } = used.get(file) ?? {};
  setLatest(used, file, { path, read: moved(read), edited: merged([...moved(edited), span]) });
}

/** The same lines as `spans`, in order, with those that touch joined. */
export function merged(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const [first, last] of spans.toSorted(([a], [b]) => a - b)) {
    const previous = joined.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else joined.push([first, last]);
  }
  return joined;
}

export function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

function setLatest(used: Used, file: string, lines: UsedLines): void {
  used.delete(file);
  used.set(file, lines);
}
