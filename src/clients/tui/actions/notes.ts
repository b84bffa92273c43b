// Answering an agent's question, and making a story of its idea. Neither needs a loop.
import { promoteIdea } from "../../../backlog/ideas.ts";
import { answerQuestion } from "../../../backlog/questions.ts";
import { messageOf, UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { agentFolderOf } from "../../../project/project.ts";
import { type App, showMessage } from "../app.ts";
import { readNotes } from "../notes.ts";
import { selectedNote } from "../state.ts";
import { askFor } from "./dialogs.ts";
import { decideInInbox } from "./inbox.ts";
import { goTo, reopenDetails } from "./pages.ts";
import { readBacklog } from "./stories.ts";

/** Reads the questions and ideas into the state. */
export function refreshNotes(app: App): void {
  try {
    app.set({ notes: readNotes(agentFolderOf(app.host.project)) });
  } catch (error) {
    showMessage(app, `The questions and ideas cannot be read: ${messageOf(error)}`, false);
  }
}

export function answer(app: App, text?: string): unknown {
  const { selected = "" } = app.get();
  const note = selectedNote(app.get());
  if (note?.kind !== "question") return;
  const { id, text: question } = note.question;
  return askFor(app, text, {
    name: `answer ${id}`,
    title: `Answer ${id}`,
    about: question,
    verb: "answer",
    submit: (words) =>
      decideInInbox(app, selected, async () => {
        await app.link.inTurn(() => answerQuestion(agentFolderOf(app.host.project), id, words));
        refreshNotes(app);
        showMessage(app, `${id} is answered. Agents are told at their next stage.`);
      }),
  });
}

export function goToIdeas(app: App): void {
  goTo(app, app.get().board.ideas[0]);
  app.set({ focus: "queues" });
}

/** Makes a story of the selected idea. */
export function promote(app: App): Promise<void> {
  const { selected = "" } = app.get();
  return app.link.inTurn(async () => {
    // The key may have been pressed twice, or on another screen too.
    refreshNotes(app);
    const note = app.get().notes.get(selected);
    if (note?.kind !== "idea") throw new UserError("That idea has been dealt with already.");
    const { id, title } = await promoteIdea(app.host.backlogFile, note.idea);
    readBacklog(app);
    refreshNotes(app);
    reopenDetails(app);
    showMessage(app, `Added ${id}: ${oneLine(title, 200)}`);
  });
}
