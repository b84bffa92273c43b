// Accepting, and what follows from it in the backlog.

import { UserError } from "../base/errors.ts";
import { accept } from "../workflow/edits.ts";
import { epicsAbove, epicsOf, isComplete, progressInWords } from "../workflow/epics.ts";
import { queueOf } from "../workflow/selection.ts";
import { isFinished, type Story } from "../workflow/story.ts";
import { type BacklogFile, storyIn } from "./file.ts";

/** Accepts a story, or an epic's stories at uat. Returns what changed: those, then the epics that closed. */
export async function acceptAll(file: BacklogFile, id: string): Promise<Story[]> {
  const backlog = file.read();
  const epic = epicsOf(backlog).find((each) => each.id === id);
  if (!epic) return [(await file.update(id, accept)).after, ...(await closeEpics(file))];

  const changed: Story[] = [];
  for (const member of epic.stories.filter(({ status }) => status === "uat")) {
    // Feedback that waits was given on purpose, so only naming the story itself overrules it.
    if (!queueOf(storyIn(backlog, member.id))) changed.push((await file.update(member.id, accept)).after);
  }
  changed.push(...(await closeEpics(file)));
  if (changed.length > 0) return changed;
  throw new UserError(
    `${id} is an epic with no story ready to accept (${progressInWords(epic)}). An epic closes once all its stories are accepted.`,
  );
}

/** Closes each epic whose stories are all accepted. */
export async function closeEpics(file: BacklogFile): Promise<Story[]> {
  const closed: Story[] = [];
  for (const { id } of epicsOf(file.read()).filter((epic) => isComplete(epic) && !isFinished(epic.status))) {
    const { before, after } = await file.update(id, ({ status }) => (isFinished(status) ? {} : { status: "closed" }));
    if (before.status !== after.status) closed.push(after);
  }
  return closed;
}

/**
 * Reopens the finished epics above a story that is no longer finished. A closed epic satisfies the stories that require
 * it, which must end when one of its stories is taken off the base.
 */
export async function reopenEpics(file: BacklogFile, id: string): Promise<void> {
  const { stories } = file.read();
  const story = stories.find((each) => each.id === id);
  if (!story || isFinished(story.status)) return;
  for (const epic of epicsAbove(stories)(story)) {
    await file.update(epic.id, ({ status }) => (isFinished(status) ? { status: "todo" } : {}));
  }
}
