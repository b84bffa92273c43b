// Editing, moving, blocking and closing a story, for the command line, the screen and MCP alike. Each is one splice,
// and returns what to tell the operator.

import { isDeepStrictEqual } from "node:util";
import { UserError } from "../base/errors.ts";
import { listing, oneLine } from "../base/text.ts";
import type { RecordPaths } from "../record/paths.ts";
import { inspectState, StoryStore } from "../record/story-store.ts";
import { neededBy } from "../workflow/dependencies.ts";
import { block, close } from "../workflow/edits.ts";
import { epicsAbove, epicsOf } from "../workflow/epics.ts";
import { isAnotherStory, isReworded, wordingOf } from "../workflow/identity.ts";
import { type Move, placeInWords, priorityAfter } from "../workflow/priority.ts";
import { countsAsLanded, IN_FLIGHT, isFinished, type Story } from "../workflow/story.ts";
import { closeEpics } from "./accept.ts";
import { requireSoundLinks } from "./add.ts";
import { titleFrom, withoutBlanks } from "./draft.ts";
import type { BacklogFile } from "./file.ts";
import { idsIn } from "./parse.ts";

/** The keys of a story that `edit` changes. */
export const EDITABLE = [
  "title",
  "description",
  "acceptance",
  "testing",
  "notes",
  "priority",
  "complexity",
  "requires",
  "epic",
  "milestone",
] as const;

/** A key that is absent stays as it is. "" and [] clear one. */
export type StoryEdit = Partial<Pick<Story, (typeof EDITABLE)[number]>>;

/** Changes a story's keys. The commands in an edit that is not `trusted` earn no permission. */
export async function editStory(
  file: BacklogFile,
  paths: RecordPaths,
  id: string,
  { trusted = true, ...given }: StoryEdit & { trusted?: boolean },
): Promise<string> {
  const { before, after } = await file.update(id, (story) => {
    const edit = differences(story, tidied(given));
    requireSoundLinks(file.read(), story, edit);
    if (edit.title) noteNewTitle(paths, story, edit.title);
    return { ...edit, ...(!trusted && edit.testing && { trusted }) };
  });
  const changed = Object.keys(differences(before, after));
  if (changed.length === 0) return `${id} is as it was.`;
  const done = `Changed ${id}: ${changed.join(", ")}.`;
  if (!isReworded(after, wordingOf(before))) return done;
  if (countsAsLanded(after.status)) return `${done} It has landed, and its code stays as it is.`;
  return IN_FLIGHT.includes(after.status) ? `${done} What was approved for the old wording is done again.` : done;
}

/** Returns the keys of `edit` whose values are not the story's. */
export function differences(story: StoryEdit, edit: StoryEdit): StoryEdit {
  const changed = EDITABLE.filter((key) => edit[key] !== undefined && !isDeepStrictEqual(edit[key], story[key]));
  return Object.fromEntries(changed.map((key) => [key, edit[key]]));
}

/** Raises or lowers a story in its queue, or takes it to the front. */
export async function moveStory(file: BacklogFile, id: string, move: Move): Promise<string> {
  const { after } = await file.update(id, (story) => ({ priority: priorityAfter(move, story, file.read()) }));
  return placeInWords(after, file.read());
}

export async function blockStory(file: BacklogFile, id: string, reason: string): Promise<string> {
  await file.update(id, (story) => block(story, reason));
  return `${id} is blocked until you unblock it.`;
}

/** Ends a story without landing it, and closes the epics that it finishes. Its worktree is the loop's to free. */
export async function closeStory(file: BacklogFile, paths: RecordPaths, id: string): Promise<string> {
  await file.update(id, (story) => {
    const members = epicsOf(file.read()).find((epic) => epic.id === id)?.stories ?? [];
    const open = members.filter(({ status }) => !isFinished(status)).map((member) => member.id);
    if (open.length > 0) throw new UserError(`${id} is an epic. Close or accept its stories first: ${listing(open)}.`);
    return close(story);
  });
  const epics = (await closeEpics(file)).map((epic) => epic.id);
  const freed = (neededBy(file.read().stories).get(id) ?? []).filter(({ status }) => status === "todo");
  return [
    `${id} is closed.`,
    inspectState(paths, id).progress.commits.length > 0 && "What it landed earlier stays, unless you revert it.",
    freed.length > 0 && `These no longer wait for it: ${listing(freed.map((story) => story.id))}.`,
    epics.length > 0 && `That finishes ${listing(epics)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Throws if closing the story would stand in for the operator's acceptance, which no agent may give. */
export function requireNoAcceptance(file: BacklogFile, paths: RecordPaths, id: string): void {
  const { stories } = file.read();
  const ids = [id, ...epicsAbove(stories)(file.story(id)).map((epic) => epic.id)];
  const waiting = stories.find(
    ({ status, requiresReviewed }) => !isFinished(status) && requiresReviewed.some((each) => ids.includes(each)),
  );
  if (!waiting && inspectState(paths, id).progress.commits.length === 0) return;
  const why = waiting ? `${waiting.id} waits for it to be accepted` : "it has landed code that is not accepted";
  throw new UserError(`Only the operator can close ${id}, since ${why}.`);
}

function tidied(edit: StoryEdit): StoryEdit {
  return {
    ...edit,
    title: edit.title === undefined ? undefined : titleFrom(edit.title),
    description: edit.description?.trim(),
    notes: edit.notes?.trim(),
    acceptance: withoutBlanks(edit.acceptance),
    testing: withoutBlanks(edit.testing),
    requires: edit.requires && [...new Set(edit.requires.flatMap(idsIn))],
    epic: edit.epic?.trim(),
    milestone: edit.milestone && oneLine(edit.milestone),
  };
}

/** Tells the story's record of its new title first, or the loop could take it for another story under the same id. */
function noteNewTitle(paths: RecordPaths, story: Story, title: string): void {
  const { progress } = inspectState(paths, story.id);
  if (progress.asked && !isAnotherStory(story, progress))
    new StoryStore(paths).record(story.id, { type: "retitled", title });
}
