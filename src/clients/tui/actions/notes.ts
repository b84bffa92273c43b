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
import { advanceInbox, detailsPage, openPage } from "./pages.ts";
import { readBacklog } from "./stories.ts";

export function refreshNotes(app: App): void {
  try {
    app.set({ notes: readNotes(agentFolderOf(app.host.project)) });
  } catch (error) {
    showMessage(app, `The questions and ideas cannot be read: ${messageOf(error)}`, false);
  }
}

export function answer(app: App, text?: string): void | Promise<void> {
  const { selected = "" } = app.get();
  const note = selectedNote(app.get());
  if (note?.kind !== "question") return;
  const { id, text: question } = note.question;
  return askFor(app, text, {
    name: `answer ${id}`,
    title: `Answer ${id}`,
    about: question,
    verb: "answer",
    async submit(words) {
      const { inbox } = app.get().board;
      await app.link.inTurn(() => answerQuestion(agentFolderOf(app.host.project), id, words));
      refreshNotes(app);
      advanceInbox(app, selected, inbox);
      showMessage(app, `${id} is answered. Agents are told at their next stage.`);
    },
  });
}

export function goToIdeas(app: App): void {
  openPage(app, undefined);
  app.set({ filter: "" });
  app.set({ selected: app.get().board.ideas[0], following: false, focus: "queues" });
}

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
    if (app.get().page?.kind === "details") openPage(app, detailsPage(app));
    showMessage(app, `Added ${id}: ${oneLine(title, 200)}`);
  });
}
