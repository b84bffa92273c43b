// Agents' suggestions, in five files under agent/ideas/, until a person makes a story of one.
import { join } from "node:path";
import { oneLine, titleKey } from "../base/text.ts";
import type { Story } from "../workflow/story.ts";
import type { Verdict } from "../workflow/verdict.ts";
import type { BacklogFile } from "./file.ts";
import { editableBytes, editNotebook, notesIn, readNotebook, withNote } from "./notebook.ts";

type ReportedIdea = NonNullable<Verdict["ideas"]>[number];

export interface Idea {
  file: string;
  title: string;
  description: string;
  status: string;
  priority: string;
  source: string;
}

export const NEEDS_APPROVAL = "needs_approval";

const FILES: Record<ReportedIdea["category"], { name: string; heading: string }> = {
  feature: { name: "new_features.md", heading: "# New features" },
  enhancement: { name: "enhancements.md", heading: "# Enhancements" },
  devops: { name: "devops.md", heading: "# DevOps" },
  workflow: { name: "agent_workflow.md", heading: "# Agent workflow" },
  testing: { name: "testing.md", heading: "# Testing" },
};

/** Each word, with the story priority that it stands for. */
const PRIORITIES = { high: 60, medium: 40, low: 20, "very-low": 10 };

export function readIdeas(agentFolder: string): Idea[] {
  return Object.values(FILES).flatMap(({ name }) => {
    const file = join(agentFolder, "ideas", name);
    return notesIn(readNotebook(file)).map(({ title, body, fields: { status = "", priority = "", source = "" } }) => ({
      file,
      title,
      description: body,
      status,
      priority,
      source,
    }));
  });
}

/** Adds an agent's idea to the file for its category. Returns false if it is there already, in any of the files. */
export async function fileIdea(agentFolder: string, idea: ReportedIdea, source: string): Promise<boolean> {
  if (readIdeas(agentFolder).some(({ title }) => titleKey(title) === titleKey(oneLine(idea.title)))) return false;
  const { name, heading } = FILES[idea.category];
  const fields = { status: NEEDS_APPROVAL, priority: priorityWord(idea.priority), source };
  const note = { title: idea.title, fields, body: idea.description };
  return editNotebook(join(agentFolder, "ideas", name), heading, (text) => ({
    text: withNote(text, note),
    result: true,
  }));
}

/** Adds an idea to the backlog as a story, and notes the story's id in the idea's status. */
export async function promoteIdea(backlog: BacklogFile, idea: Idea): Promise<Story> {
  // An idea that cannot be marked would be offered again, so that is found out before its story is added.
  editableBytes(idea.file);
  const priority = PRIORITIES[priorityWord(idea.priority)];
  const story = await backlog.add({ title: idea.title, priority, acceptance: [idea.description || idea.title] });
  return editNotebook(idea.file, "", (text) => {
    const note = notesIn(text).find(({ title, fields }) => title === idea.title && fields.status === idea.status);
    if (!note) return { text, result: story };
    const marked = text.slice(note.start, note.end).replace(/^([*-] +status:).*/m, `$1 filed as ${story.id}`);
    return { text: text.slice(0, note.start) + marked + text.slice(note.end), result: story };
  });
}

function priorityWord(given: ReportedIdea["priority"]): keyof typeof PRIORITIES {
  const words = Object.keys(PRIORITIES) as (keyof typeof PRIORITIES)[];
  if (typeof given === "number") return words.find((word) => given >= PRIORITIES[word]) ?? "very-low";
  return words.find((word) => titleKey(word) === titleKey(given ?? "")) ?? "medium";
}
