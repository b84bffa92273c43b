// A finished milestone's retrospective, made from the journal by code alone.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../../base/collections.ts";
import { tryReadText, writeAtomically } from "../../base/files.ts";
import { count, dollars, slug } from "../../base/text.ts";
import type { Group } from "../../workflow/epics.ts";
import type { EventOf } from "../../workflow/event.ts";
import { inline, list, page, section } from "../audit/markdown.ts";
import { readJournal } from "../journal.ts";
import type { RecordPaths } from "../paths.ts";
import { isRejection, JournalDigest } from "./digest.ts";
import { figuresOf, rowOf } from "./stats.ts";
import { figureRows, storyTable } from "./tables.ts";

const LONGEST_NOTE = 400;
const LONGEST_NAME = 60;

/**
 * Writes each milestone's retrospective into `folder`, unless it was written before or none of its stories ran here.
 */
export async function writeRetrospectives(
  paths: RecordPaths,
  folder: string,
  milestones: Group[],
): Promise<{ milestone: string; file: string }[]> {
  const wanted = new Set(milestones.flatMap(({ stories }) => stories.map(({ id }) => id)));
  const digest = new JournalDigest();
  const announced = new Set<string>();
  const notes: Notes[] = [];
  await readJournal(paths, (event) => {
    digest.add(event);
    if (event.type === "milestone.finished") announced.add(event.milestone);
    if (event.type === "stage.end" && wanted.has(event.story ?? "")) notes.push(notesOf(event));
  });

  return milestones.flatMap((milestone) => {
    const file = fileFor(folder, milestone.id);
    const ranHere = milestone.stories.some(({ id }) => digest.stories.get(id)?.startedAt);
    if (!ranHere || announced.has(milestone.id) || existsSync(file)) return [];
    mkdirSync(folder, { recursive: true });
    writeAtomically(file, retrospective(milestone, digest, notes));
    return { milestone: milestone.id, file };
  });
}

interface Notes {
  story?: string;
  rejections: string[];
  learnings: string[];
}

function notesOf(event: EventOf<"stage.end">): Notes {
  const { story, role, verdict } = event;
  const feedback = inline(verdict?.feedback ?? verdict?.summary ?? "", LONGEST_NOTE);
  return {
    story,
    rejections: isRejection(event) ? [`${story}, ${role}: ${feedback}`] : [],
    learnings: (verdict?.learnings ?? []).map((text) => `${story}: ${inline(text, LONGEST_NOTE)}`),
  };
}

function retrospective({ id: name, stories: members }: Group, digest: JournalDigest, allNotes: Notes[]): string {
  const titles = new Map(members.map(({ id, title }) => [id, inline(title, 100)]));
  const stories = members.flatMap(({ id }) => digest.stories.get(id) ?? []);
  const notes = allNotes.filter(({ story = "" }) => titles.has(story));
  const unknown = members.filter(({ id }) => !digest.stories.has(id)).map(({ id }) => inline(id));
  const { head, rows } = storyTable(stories.map(rowOf));
  return page(
    titleOf(name),
    `${count(members.length, "story", "stories")}, for ${dollars(
      sum(stories.map(({ cost }) => cost)),
      stories.some((each) => each.costUnknown),
    )}.`,
    list(figureRows(figuresOf(stories)).map((row) => row.join(": "))),
    section(
      "Stories",
      table([head, head.map(() => "---"), ...rows.map(([id = "", ...rest]) => [`${id} ${titles.get(id)}`, ...rest])]),
      unknown.length > 0 && `Not in this checkout's journal, and so not counted: ${unknown.join(", ")}.`,
    ),
    section("Rejections", list(notes.flatMap(({ rejections }) => rejections)) || "None."),
    section("Learnings", list([...new Set(notes.flatMap(({ learnings }) => learnings))]) || "None were reported."),
  );
}

function table(rows: string[][]): string {
  return rows.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

function titleOf(name: string): string {
  return `Retrospective: ${inline(name)}`;
}

/** The milestone's own file, or a free one: "C++" and "C#" come to the same name. */
function fileFor(folder: string, name: string): string {
  const words = slug(name, LONGEST_NAME) || "milestone";
  for (let number = 1; ; number++) {
    const file = join(folder, `${words}${number > 1 ? `-${number}` : ""}.md`);
    const text = tryReadText(file);
    if (text === undefined || text.split(/\r?\n/, 1)[0] === `# ${titleOf(name)}`) return file;
  }
}
