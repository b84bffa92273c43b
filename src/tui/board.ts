// The backlog as the rows of the queues pane. It is worked out when the backlog changes, never for a key.
import { isBlocked } from "../domain/edits.ts";
import { byUrgency, type Holds, QUEUE_ORDER, queueOf, type Survey, survey } from "../domain/selection.ts";
import { type Backlog, hasLanded, type Story } from "../domain/story.ts";
import { labelOf, type Note, type Notes } from "./notes.ts";

/** Ideas come last, since there may be hundreds. */
export const GROUPS = ["asks", ...QUEUE_ORDER, "uat", "blocked", "questions", "done", "ideas"] as const;

export interface Group {
  name: (typeof GROUPS)[number];
  size: number;
  /** The row of its heading. */
  at: number;
}

export type Row = { group: Group } & (
  | { kind: "heading" }
  | { kind: "item"; id: string; label: string }
  | { kind: "reason"; text: string }
);

export interface Board extends Survey {
  stories: Map<string, Story>;
  groups: Group[];
  rows: Row[];
  rowOf: Map<string, number>;
  /** These count the whole backlog, whatever the filter. */
  landed: number;
  toAccept: string[];
  blocked: string[];
  questions: string[];
  ideas: string[];
}

/** What the board holds besides the stories. */
export interface Extras {
  /** The operator's own requests, by id. */
  errands?: ReadonlyMap<string, string>;
  notes?: Notes;
  filter?: string;
}

export function boardOf(backlog: Backlog, holds: Holds, { errands, notes, filter = "" }: Extras = {}): Board {
  const { ready, waiting } = survey(backlog, holds);
  const members = new Map(GROUPS.map((name) => [name, [] as Story[]]));
  for (const story of backlog.stories) members.get(groupOf(story))?.push(story);
  for (const queue of QUEUE_ORDER) members.get(queue)?.sort(byUrgency);
  const noted = (kind: Note["kind"]) =>
    [...(notes ?? [])].flatMap(([id, note]) => (note.kind === kind ? { id, label: labelOf(note) } : []));
  const others: Partial<Record<Group["name"], { id: string; label: string }[]>> = {
    asks: [...(errands ?? [])].map(([id, request]) => ({ id, label: `${id} ${request}` })),
    questions: noted("question"),
    ideas: noted("idea"),
  };
  const idsIn = (name: Group["name"]) => (others[name] ?? members.get(name) ?? []).map(({ id }) => id);

  const groups: Group[] = [];
  const rows: Row[] = [];
  const rowOf = new Map<string, number>();
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [name, stories] of members) {
    const all = others[name] ?? stories.map(({ id, title }) => ({ id, label: `${id} ${title}` }));
    const items = words.length === 0 ? all : all.filter(({ label }) => hasAll(`${label} ${name}`, words));
    if (items.length === 0) continue;
    const group = { name, size: items.length, at: rows.length };
    groups.push(group);
    rows.push({ kind: "heading", group });
    for (const { id, label } of items) {
      rowOf.set(id, rows.length);
      rows.push({ kind: "item", group, id, label });
      const reason = waiting.get(id);
      if (reason) rows.push({ kind: "reason", group, text: reason });
    }
  }

  const stories = new Map(backlog.stories.map((story) => [story.id, story]));
  const landed = backlog.stories.filter(({ status }) => hasLanded(status)).length;
  const counts = {
    landed,
    toAccept: idsIn("uat"),
    blocked: idsIn("blocked"),
    questions: idsIn("questions"),
    ideas: idsIn("ideas"),
  };
  return { stories, ready, waiting, groups, rows, rowOf, ...counts };
}

/** What waits for the operator's decision, in the order that the inbox goes through it. */
export function inboxOf({ toAccept, blocked, questions }: Board): string[] {
  return [...toAccept, ...blocked, ...questions];
}

function groupOf(story: Story): Group["name"] {
  if (isBlocked(story)) return "blocked";
  return queueOf(story) ?? (story.status === "done" || story.status === "closed" ? "done" : "uat");
}

function hasAll(text: string, words: string[]): boolean {
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}

/** The item `by` items away from the one in row `from`, or the last one on the way there. */
export function itemNear({ rows }: Board, from: number, by: number): string | undefined {
  let found: string | undefined;
  for (let at = from + Math.sign(by), left = Math.abs(by); left > 0 && rows[at]; at += Math.sign(by)) {
    const row = rows[at];
    if (row?.kind !== "item") continue;
    found = row.id;
    left--;
  }
  return found;
}
