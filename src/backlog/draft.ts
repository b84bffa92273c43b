// A story on its way into the backlog.
import { Problem } from "../domain/problem.ts";
import type { Backlog, Story } from "../domain/story.ts";
import { oneLine } from "../domain/text.ts";
import type { Writable } from "../yaml/render.ts";

type Optional = "status" | "priority" | "complexity" | "requires" | "acceptance" | "testing" | "notes";

export interface NewStory extends Partial<Pick<Story, Optional | "blockedReason" | "trusted">> {
  title: string;
  /** "B" files a bug. */
  prefix?: "S" | "B";
}

/** One past the highest number in use. Ids that a story only requires count too, or the new story would meet that need. */
export function nextId({ stories, archived }: Backlog, prefix: string): string {
  const ids = [...archived, ...stories.flatMap((story) => [story.id, ...story.requires, ...story.requiresReviewed])];
  const pattern = new RegExp(`^${prefix}-(\\d+)`, "i");
  let highest = { number: 0n, width: 3 };
  for (const id of ids) {
    const digits = pattern.exec(id)?.[1];
    if (digits && BigInt(digits) > highest.number) highest = { number: BigInt(digits), width: digits.length };
  }
  return `${prefix}-${String(highest.number + 1n).padStart(highest.width, "0")}`;
}

/** The keys to write, in order. What the draft leaves out or empty is not written, but for `requires: []`. */
export function entriesFor(id: string, draft: NewStory): [string, Writable][] {
  const title = oneLine(draft.title);
  if (title === "") throw new Problem("The title is empty. Say in a few words what the story is for.");
  const filled = (text: string) => text.trim() !== "";
  const values: Record<string, Writable | undefined> = {
    id,
    title,
    status: draft.status ?? "todo",
    blocked_reason: draft.blockedReason,
    priority: draft.priority,
    complexity: draft.complexity,
    trusted: draft.trusted === false ? false : undefined,
    requires: draft.requires,
    acceptance: draft.acceptance?.filter(filled),
    testing: draft.testing?.filter(filled),
    notes: draft.notes,
  };
  return Object.entries(values).flatMap(([key, value]): [string, Writable][] =>
    value !== undefined && (key === "requires" || filled(String(value))) ? [[key, value]] : [],
  );
}
