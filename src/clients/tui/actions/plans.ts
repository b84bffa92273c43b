// The operator's answers to a story's plan or its landing, and the choice of whether it gets a plan.
import { answerQuestion } from "../../../backlog/questions.ts";
import { agentFolderOf } from "../../../project/project.ts";
import { chooseWorkflow } from "../../../workflow/edits.ts";
import type { Workflow } from "../../../workflow/story.ts";
import { type App, showMessage } from "../app.ts";
import { withAttachments } from "../attachments.ts";
import { askEach, askFor, confirm } from "./dialogs.ts";
import { decideInInbox } from "./inbox.ts";
import { sendCommand } from "./loop.ts";
import { openDetails } from "./pages.ts";
import { unsentComments } from "./review.ts";
import { readBacklog, requireStory } from "./stories.ts";

/** Shows the plan, puts the story's open questions, and asks for a confirmation, since an approval spends money. */
export function approvePlan(app: App): unknown {
  const { id } = requireStory(app);
  if (app.get().page?.kind !== "details") openDetails(app);
  const open = [...app.get().notes.values()].flatMap((note) =>
    note.kind === "question" && note.question.story === id ? note.question : [],
  );
  const questions = open.map(({ text }) => text);
  return askEach(app, id, questions, async (answers) => {
    const given = open.flatMap((question, at) => (answers[at] ? { ...question, answer: answers[at] } : []));
    for (const question of given) await answerQuestion(agentFolderOf(app.host.project), question.id, question.answer);
    const also = given.length > 0 ? " Your answers go with it. To have it revised for them, cancel and press f." : "";
    confirm(app, `Approve the plan of ${id}?`, `The engineer builds it as it stands.${also}`, "Approve it", () =>
      decideInInbox(app, id, () => sendCommand(app, { type: "approve_plan", story: id })),
    );
  });
}

export function revisePlan(app: App, text?: string): unknown {
  const { id } = requireStory(app);
  const send = (words: string) =>
    sendCommand(app, { type: "revise_plan", story: id, text: withAttachments(app.host.project.root, words) });
  return askFor(app, text, {
    name: `revise ${id}`,
    title: `What should change in the plan of ${id}?`,
    verb: "send",
    needsText: true,
    submit: (words) => decideInInbox(app, id, () => send(words)),
  });
}

/** Shows the evidence unless the story is on the page already, and asks for a confirmation of what that page shows. */
export function approveLanding(app: App): void {
  const { id } = requireStory(app);
  const isForChecks = app.get().board.held.get(id) === "checks";
  const { page } = app.get();
  if (!page?.approval || (isForChecks && page.kind !== "details")) openDetails(app);
  const seen = app.get().page?.approval;
  const title = isForChecks ? `Approve the checks of ${id}?` : `Land ${id}?`;
  const text = isForChecks ? "It lands, and later stories are held to its version." : "It lands as it stands.";
  confirm(app, title, text + unsentComments(app, id), "Approve", () =>
    decideInInbox(app, id, () => sendCommand(app, { type: "approve_landing", story: id, seen })),
  );
}

export async function editPlan(app: App): Promise<void> {
  const { id } = requireStory(app);
  await app.suspend(() => app.host.editFile(app.paths.plan(id)));
  openDetails(app);
  showMessage(app, "This is the plan as you left it. It still waits: A approves it.");
}

export function skipPlan(app: App): void {
  const { id } = requireStory(app);
  confirm(app, `Skip planning for ${id}?`, "It goes straight to the engineer.", "Skip it", () =>
    decideInInbox(app, id, () => setWorkflow(app, id, "direct", `${id} goes to the engineer without a plan.`)),
  );
}

export function forcePlan(app: App): void {
  const { id } = requireStory(app);
  const text = "Agents analyse, explore and plan first, which costs more, and the plan waits for approval.";
  confirm(app, `Plan ${id} first?`, text, "Plan it", () =>
    setWorkflow(app, id, "full", `${id} is planned before it is built.`),
  );
}

async function setWorkflow(app: App, id: string, workflow: Workflow, done: string) {
  const wasWaiting = app.get().board.plans.includes(id);
  await app.link.inTurn(() => app.host.backlogFile.update(id, (story) => chooseWorkflow(story, workflow)));
  if (wasWaiting) await app.link.send({ type: "release", story: id });
  app.link.refresh();
  readBacklog(app);
  showMessage(app, done);
}
