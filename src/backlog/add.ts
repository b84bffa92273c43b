// Adds one story that a person or a client has just typed, so that a wrong id in it is refused there and then.
import { UserError } from "../base/errors.ts";
import { endlessWait, type Linked } from "../workflow/dependencies.ts";
import { type Backlog, isFinished, type Story } from "../workflow/story.ts";
import type { NewStory } from "./draft.ts";
import { type BacklogFile, storyIn } from "./file.ts";
import { idsIn } from "./parse.ts";

export async function addStory(file: BacklogFile, draft: NewStory): Promise<Story> {
  const requires = [...new Set(draft.requires?.flatMap(idsIn))];
  const unlinked = { id: "the new story", epic: "", requires: [], requiresReviewed: [] };
  requireSoundLinks(file.read(), unlinked, { requires, epic: draft.epic });
  return file.add({ ...draft, requires: requires.length > 0 ? requires : undefined });
}

/** Throws if giving `story` these links would tie it to what is not there, or to what waits for it. */
export function requireSoundLinks(
  backlog: Backlog,
  story: Linked,
  { requires = story.requires, epic = story.epic }: Partial<Linked>,
): void {
  const added = requires.filter((id) => !story.requires.includes(id));
  const newEpic = epic === story.epic ? "" : epic;
  if (added.length === 0 && !newEpic) return;
  for (const id of added) if (!backlog.archived.has(id)) storyIn(backlog, id);
  if (newEpic) requireOpenEpic(storyIn(backlog, newEpic));
  if ([...added, newEpic].includes(story.id)) throw new UserError(`${story.id} cannot name itself. Take its id out.`);
  const wait = endlessWait(backlog, { ...story, requires, epic });
  if (wait) throw new UserError(`${wait.needed} needs ${wait.waiter}, so each would wait for ever. Take it out.`);
}

function requireOpenEpic({ id, isEpic, status }: Story): void {
  if (!isEpic) throw new UserError(`${id} is not an epic. \`ralph-tui status\` lists the epics.`);
  if (isFinished(status)) throw new UserError(`The epic ${id} is ${status}. Name another, or leave the epic out.`);
}
