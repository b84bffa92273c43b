// A story on its way into the backlog.
import { UserError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Writable } from "../base/yaml/render.ts";
import type { Pairs } from "../base/yaml/splice.ts";
import type { Backlog, Story } from "../workflow/story.ts";

type Undrafted = "id" | "title" | "requiresReviewed" | "reviewFeedback" | "uatFeedback" | "blocked" | "interactive";

export interface NewStory extends Partial<Omit<Story, Undrafted>> {
  title: string;
  /** "B" files a bug. An epic always gets "E". */
  prefix?: "S" | "B";
  /**
   * A temporary name, by which drafts that are added with this one refer to it in `requires` and `epic`. It hides an id
   * that reads the same.
   */
  key?: string;
}

/** Gives the drafts their ids, in order and none of them `spent`, and puts those in place of their keys. A `source` is added only once. */
export function mappingsFor(backlog: Backlog, drafts: NewStory[], spent: string[]): Pairs[] {
  const keys = new Set(drafts.map(({ key }) => key));
  const named = drafts.flatMap(({ requires = [] }) => requires).filter((id) => !keys.has(id));
  // A branch such as S-2024-rewrite takes no id, and must not make the numbers jump.
  const taken = spent.filter((id) => /^[A-Z]-\d+$/i.test(id));
  const nextId = allocator([...idsInUse(backlog), ...named, ...taken], drafts.length);
  const known = new Map([...backlog.archive, ...backlog.stories].map(({ source, id }) => [source, id]));
  const numbered = drafts.map((draft) => {
    const earlier = draft.source && known.get(draft.source.trim());
    return { draft, isNew: !earlier, id: earlier || nextId(draft.isEpic ? "E" : (draft.prefix ?? "S")) };
  });
  const ids = new Map(numbered.map(({ draft, id }) => [draft.key, id]));
  const idOf = (name: string) => ids.get(name) ?? name;
  return numbered
    .filter(({ isNew }) => isNew)
    .map(({ draft, id }) =>
      entriesFor(id, { ...draft, requires: draft.requires?.map(idOf), epic: draft.epic && idOf(draft.epic) }),
    );
}

/**
 * The ids that a new story may not get. Those that a story only refers to count too, or a new story would meet that
 * need, or a new epic adopt the story.
 */
function idsInUse({ stories, archived }: Backlog): string[] {
  return [
    ...archived,
    ...stories.flatMap((story) => [story.id, story.epic, ...story.requires, ...story.requiresReviewed]),
  ];
}

/**
 * Returns a function that gives out ids, counting on from the highest number in use. Ids sort as text, so the next
 * `most` get one width, to keep their order.
 */
function allocator(used: string[], most: number): (prefix: string) => string {
  const highest = new Map<string, { number: bigint; width: number }>();
  for (const id of used) {
    const [, prefix = "", digits = "0"] = /^([A-Z])-(\d+)/.exec(id.toUpperCase()) ?? [];
    const number = BigInt(digits);
    if (number > (highest.get(prefix)?.number ?? 0n)) highest.set(prefix, { number, width: digits.length });
  }
  const given = new Map<string, bigint>();
  return (prefix) => {
    const { number, width } = highest.get(prefix) ?? { number: 0n, width: 3 };
    const next = (given.get(prefix) ?? number) + 1n;
    given.set(prefix, next);
    return `${prefix}-${String(next).padStart(Math.max(width, String(number + BigInt(most)).length), "0")}`;
  };
}

/** The keys to write, in order. What the draft leaves out or empty is not written, but for `requires: []`. */
export function entriesFor(id: string, draft: NewStory): Pairs {
  const values: Record<string, Writable | undefined> = {
    id,
    title: titleFrom(draft.title),
    type: draft.isEpic ? "epic" : undefined,
    status: draft.status ?? "todo",
    blocked_reason: draft.blockedReason,
    priority: draft.priority,
    complexity: draft.complexity,
    workflow: draft.workflow,
    epic: draft.epic,
    milestone: oneLine(draft.milestone ?? ""),
    security: draft.security || undefined,
    trusted: draft.trusted === false ? false : undefined,
    requires: draft.requires,
    description: draft.description?.trim(),
    acceptance: withoutBlanks(draft.acceptance),
    testing: withoutBlanks(draft.testing),
    notes: draft.notes,
    source: draft.source,
  };
  return Object.entries(values).flatMap(
    ([key, value]): Pairs =>
      value !== undefined && (key === "requires" || String(value).trim() !== "") ? [[key, value]] : [],
  );
}

/** Returns a typed title on one line. Throws if it is empty. */
export function titleFrom(typed: string): string {
  const title = oneLine(typed);
  if (title === "") throw new UserError("The title is empty. Say in a few words what the story is for.");
  return title;
}

export function withoutBlanks(entries?: string[]): string[] | undefined {
  return entries?.filter((entry) => entry.trim() !== "");
}
