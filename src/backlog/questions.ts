// Agents' questions in agent/QUESTIONS.md. One is answered once anything is written after its `* answer:`.
import { join } from "node:path";
import { UserError } from "../base/errors.ts";
import { oneLine, titleKey } from "../base/text.ts";
import { editNotebook, type FoundNote, notesIn, noteText, readNotebook, spliced, withNote } from "./notebook.ts";

export interface Question {
  id: string;
  text: string;
  story: string;
  source: string;
  /** The answer, or "" while the question is open. */
  answer: string;
}

const HEADING = "# Questions\n\nAnswer after `* answer:`, or on the screen. Agents are told at their next stage.";
const TITLE = /^(Q-\d+): (.*)$/;

export function readQuestions(agentFolder: string): Question[] {
  return questionsIn(readNotebook(fileIn(agentFolder)));
}

/** The file's text without the open questions, which leaves what a person has written or answered. */
export function settledQuestions(agentFolder: string): string {
  const text = readNotebook(fileIn(agentFolder));
  const open = notesIn(text).filter((note) => questionOf(note)?.answer === "");
  const settled = open.reduceRight((rest, { start, end }) => spliced(rest, start, end, ""), text);
  return settled.replace(HEADING, "").trim();
}

/** Adds an agent's question to the file. Returns its id, or undefined if it has been asked before. */
export function fileQuestion(
  agentFolder: string,
  { text, story, source }: Omit<Question, "id" | "answer">,
): Promise<string | undefined> {
  return editNotebook(fileIn(agentFolder), HEADING, (before) => {
    const asked = questionsIn(before);
    if (asked.some((question) => titleKey(question.text) === titleKey(oneLine(text))))
      return { text: before, result: undefined };
    const highest = asked.reduce((most, { id }) => Math.max(most, Number(id.slice(2))), 0);
    const id = `Q-${String(highest + 1).padStart(3, "0")}`;
    return {
      text: withNote(before, { title: `${id}: ${text}`, fields: { story, source, answer: "" }, body: "" }),
      result: id,
    };
  });
}

export function answerQuestion(agentFolder: string, id: string, answer: string): Promise<void> {
  const [first = "", ...more] = answer.trim().split("\n");
  if (first === "") throw new UserError(`The answer to ${id} is empty.`);
  return editNotebook(fileIn(agentFolder), HEADING, (text) => {
    const note = notesIn(text).find((each) => questionOf(each)?.id === id);
    if (!note) throw new UserError(`${fileIn(agentFolder)} has no question ${id}.`);
    if (questionOf(note)?.answer)
      throw new UserError(`${id} has been answered meanwhile. Edit ${fileIn(agentFolder)} to change that.`);
    const answered = noteText({ ...note, fields: { ...note.fields, answer: first }, body: more.join("\n") });
    return {
      text: spliced(text, note.start, note.end, note.end < text.length ? `${answered}\n` : answered),
      result: undefined,
    };
  });
}

function questionsIn(text: string): Question[] {
  return notesIn(text).flatMap((note) => questionOf(note) ?? []);
}

function questionOf({ title, fields, body }: FoundNote): Question | undefined {
  const [, id, text = ""] = TITLE.exec(title) ?? [];
  const answer = [fields.answer, body].filter(Boolean).join("\n");
  return id ? { id, text, story: fields.story ?? "", source: fields.source ?? "", answer } : undefined;
}

function fileIn(agentFolder: string): string {
  return join(agentFolder, "QUESTIONS.md");
}
