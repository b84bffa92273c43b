// What agents have left for the operator beside the backlog: open questions, and ideas that need approval.
import { basename } from "node:path";
import { type Idea, NEEDS_APPROVAL, readIdeas } from "../../backlog/ideas.ts";
import { type Question, readQuestions } from "../../backlog/questions.ts";

export type Note = { kind: "question"; question: Question } | { kind: "idea"; idea: Idea };

/** The notes, each under a key that no story's id can be and that stays with it when the files change. */
export type Notes = ReadonlyMap<string, Note>;

/** Reads the unanswered questions and the ideas that need approval. */
export function readNotes(agentFolder: string): Notes {
  const questions = readQuestions(agentFolder).filter(({ answer }) => answer === "");
  const ideas = readIdeas(agentFolder).filter(({ status }) => status === NEEDS_APPROVAL);
  return new Map<string, Note>([
    ...questions.map((question) => [`question ${question.id}`, { kind: "question", question }] as const),
    ...ideas.map((idea) => [`idea ${basename(idea.file)} ${idea.title}`, { kind: "idea", idea }] as const),
  ]);
}

/** The note's row in the queues. */
export function labelOf(note: Note): string {
  return note.kind === "idea" ? note.idea.title : `${note.question.id} ${note.question.text}`;
}
