// Adds one story that a person or a client has just typed, so that a wrong id in it is refused there and then.
import { UserError } from "../base/errors.ts";
import { type Backlog, isFinished, type Story } from "../workflow/story.ts";
import type { NewStory } from "./draft.ts";
import { type BacklogFile, storyIn } from "./file.ts";
import { idsIn } from "./parse.ts";

export async function addStory(file: BacklogFile, draft: NewStory): Promise<Story> {
  const backlog = file.read();
  const requires = [...new Set(draft.requires?.flatMap(idsIn))];
  requireKnown(backlog, { requires, epic: draft.epic });
  return file.add({ ...draft, requires: requires.length > 0 ? requires : undefined });
}

/** Throws unless each of `requires` is a story, and `epic` is an open epic. */
export function requireKnown(backlog: Backlog, links: Partial<Pick<Story, "requires" | "epic">>): void {
  for (const id of links.requires ?? []) if (!backlog.archived.has(id)) storyIn(backlog, id);
  const epic = links.epic ? storyIn(backlog, links.epic) : undefined;
  if (epic && !epic.isEpic) throw new UserError(`${epic.id} is not an epic. \`ralph-tui status\` lists the epics.`);
  if (epic && isFinished(epic.status))
    throw new UserError(`The epic ${epic.id} is ${epic.status}. Name another, or leave the epic out.`);
}
