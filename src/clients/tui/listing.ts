// The rows of the queues pane, whole or filtered.
import { QUEUE_ORDER, type Survey } from "../../workflow/selection.ts";

/** The headings of the queues pane, in their order. Ideas come last, since there may be hundreds. */
export const GROUPS = [
  "asks",
  "plans",
  "to_approve",
  ...QUEUE_ORDER,
  "uat",
  "blocked",
  "questions",
  "epics",
  "done",
  "closed",
  "ideas",
] as const;

export interface Group {
  name: (typeof GROUPS)[number];
  size: number;
  /** The row of its heading. */
  at: number;
}

/** A queue's heading, an item with its label, or the reason why that item waits. */
export type Row = { group: Group } & ({ kind: "heading" } | { kind: "item" | "reason"; id: string; text: string });

export interface Item {
  id: string;
  label: string;
}

/** The rows that a filter leaves. */
export interface Listing {
  groups: Group[];
  rows: Row[];
  rowOf: Map<string, number>;
}

/** What a listing is made from. */
export interface Listable extends Pick<Survey, "waiting"> {
  items: Map<Group["name"], Item[]>;
}

/** How many items are looked at between two yields, which takes well under a frame's time. */
const SLICE = 500;

/** Lists the items that hold every word of the filter, in their label or their queue's name. Yields between slices. */
export function* listInSlices({ items, waiting }: Listable, filter: string): Generator<void, Listing> {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const listing: Listing = { groups: [], rows: [], rowOf: new Map() };
  const { groups, rows, rowOf } = listing;
  let seen = 0;
  for (const [name, members] of items) {
    const group = { name, size: 0, at: rows.length };
    const wanted = words.filter((word) => !name.includes(word));
    for (const { id, label } of members) {
      if (++seen % SLICE === 0) yield;
      if (!wanted.every((word) => label.toLowerCase().includes(word))) continue;
      if (group.size++ === 0) {
        groups.push(group);
        rows.push({ kind: "heading", group });
      }
      rowOf.set(id, rows.length);
      rows.push({ kind: "item", group, id, text: label });
      const reason = waiting.get(id);
      if (reason && name !== "plans" && name !== "to_approve") rows.push({ kind: "reason", group, id, text: reason });
    }
  }
  return listing;
}

/** Lists the items that match the filter, all at once. */
export function listingOf(source: Listable, filter = ""): Listing {
  const slices = listInSlices(source, filter);
  let step = slices.next();
  while (!step.done) step = slices.next();
  return step.value;
}

/** The item `by` items away from the one in row `from`, or the last one on the way there. */
export function itemNear({ rows }: Listing, from: number, by: number): string | undefined {
  let found: string | undefined;
  for (let at = from + Math.sign(by), left = Math.abs(by); left > 0 && rows[at]; at += Math.sign(by)) {
    const row = rows[at];
    if (row?.kind !== "item") continue;
    found = row.id;
    left--;
  }
  return found;
}
