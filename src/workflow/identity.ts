// Which story a record belongs to, and what it asked. An id alone says neither: it can be reworded, or used again.

import type { Progress } from "./progress.ts";
import type { Story } from "./story.ts";

/** What a story asks for. Work is built, planned and approved for one wording. */
export type Wording = Pick<Story, "title" | "description" | "acceptance" | "testing">;
export type Asked = NonNullable<Progress["asked"]>;
export type Owner = NonNullable<Progress["owner"]>;

const PARTS: Record<keyof Wording, string> = {
  title: "title",
  description: "description",
  acceptance: "acceptance criteria",
  testing: "testing notes",
};

export function wordingOf({ title, description, acceptance, testing }: Story): Wording {
  return { title, description, acceptance, testing };
}

/** Names the parts of a story that no longer read as they were asked. */
export function rewordedParts(story: Story, asked: Asked = {}): string[] {
  return (Object.keys(PARTS) as (keyof Wording)[])
    .filter((part) => asked[part] !== undefined && JSON.stringify(asked[part]) !== JSON.stringify(story[part]))
    .map((part) => PARTS[part]);
}

export function isReworded(story: Story, asked?: Asked): boolean {
  return rewordedParts(story, asked).length > 0;
}

/**
 * Whether `story` has taken the id of the story that a record is about, and is not that one reworded. `backlog` is the path
 * of its own backlog, where that is known. A wrong yes costs the work done so far; a wrong no is judged again all the same.
 */
export function isAnotherStory(
  story: Story,
  { asked, owner, ended, retitled }: Pick<Progress, "asked" | "owner" | "ended" | "retitled">,
  backlog?: string,
): boolean {
  // The same words in another file are a backlog that was moved.
  if (owner && backlog !== undefined && owner.backlog !== backlog) return isReworded(story, asked);
  if (asked?.title === undefined || asked.title === story.title || retitled === story.title) return false;

  const details = detailsOf(asked);
  const sharesDetails = detailsOf(story).some((detail) => details.includes(detail));
  // Whoever rewords a story leaves its status alone, so one that the loop did not lead to marks a new entry.
  if (story.status === "todo") return !(ended === "blocked" && sharesDetails);
  if (story.status === "blocked" && ended === "landed") return !sharesDetails;
  return details.length > 0 && !sharesDetails;
}

function detailsOf({ description = "", acceptance = [] }: Asked): string[] {
  return [description, ...acceptance].filter(Boolean);
}
