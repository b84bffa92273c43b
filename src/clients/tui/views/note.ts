// An agent's question or idea.
import { basename } from "node:path";
import type { Board } from "../board.ts";
import type { Note } from "../notes.ts";
import type { Block } from "../text/document.ts";
import { prose, section, storyItem, text } from "./blocks.ts";

export function noteTitle(note: Note): string {
  return note.kind === "idea" ? "Idea" : `Question ${note.question.id}`;
}

/** An agent's question or idea in full. */
export function noteBlocks(note: Note, { stories }: Board): Block[] {
  const facts = (...all: string[]) => text(all.filter(Boolean).join(" · "), "dim");
  if (note.kind === "idea") {
    const { title, priority, source, file, description } = note.idea;
    return [
      text(title, "bold"),
      facts(priority && `${priority} priority`, source && `from ${source}`, basename(file)),
      ...section("Description", prose(description)),
    ];
  }
  const { text: question, source, story: id } = note.question;
  const story = stories.get(id);
  return [
    text(question, "bold"),
    facts(source && `from ${source}`),
    ...section("Asked about", story ? [storyItem(story)] : prose(id)),
  ];
}
