// Adds one story that a person or a client has just typed, so that a wrong id in it is refused there and then.
import { UserError } from "../base/errors.ts";
import { isFinished, type Story } from "../workflow/story.ts";
import type { NewStory } from "./draft.ts";
import { type BacklogFile, storyIn } from "./file.ts";
import { idsIn } from "./parse.ts";

export async function addStory(file: BacklogFile, draft: NewStory): Promise<Story> {
  const backlog = file.read();
  const given = new Set(draft.requires?.flatMap(idsIn));
  const requires = [...given].map((id) => (backlog.archived.has(id) ? id : storyIn(backlog, id).id));
  const epic = draft.epic ? storyIn(backlog, draft.epic) : undefined;
  if (epic && !epic.isEpic) throw new UserError(`${epic.id} is not an epic. \`ralph-tui status\` lists the epics.`);
  if (epic && isFinished(epic.status))
    throw new UserError(`The epic ${epic.id} is ${epic.status}. Name another, or leave the epic out.`);
  return file.add({ ...draft, requires: requires.length > 0 ? requires : undefined });
}
