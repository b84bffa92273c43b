// /plan: an agent proposes epics and stories, which the operator revises, accepts or drops.
import { revisionFrom } from "../../../backlog/proposals/commission.ts";
import { readProposal } from "../../../backlog/proposals/proposals.ts";
import type { App } from "../app.ts";
import { withAttachments } from "../attachments.ts";
import { forgetAdHocRun, startAdHocRun } from "./agents.ts";
import { askEach, askFor, confirm } from "./dialogs.ts";
import { sendCommand } from "./loop.ts";
import { openDetails, openPage } from "./pages.ts";
import { readBacklog } from "./stories.ts";

export function propose(app: App, text?: string): unknown {
  return askFor(app, text, {
    name: "plan",
    title: "Plan what? A sentence, a PRD file or a GitHub issue",
    verb: "plan",
    needsText: true,
    // Tab completes a path after an @.
    submit: (source) => startAdHocRun(app, { type: "propose", source: source.replace(/^@(?=\S+$)/, "") }, source),
  });
}

/** Puts the proposal's questions first. If any is answered, the proposal is revised instead, and waits again. */
export function acceptProposal(app: App): unknown {
  const { selected: id = "", page } = app.get();
  if (page?.kind !== "details") openDetails(app);
  const { questions } = readProposal(app.paths, id) ?? { questions: [] };
  return askEach(app, id, questions, (answers) => {
    const revision = revisionFrom(questions, answers);
    return revision ? revise(app, id, revision) : confirmAcceptance(app, id);
  });
}

function confirmAcceptance(app: App, id: string): void {
  const text = "Its stories join the backlog, and a running loop starts on them.";
  confirm(app, `Accept ${id}?`, text, "Accept it", async () => {
    await sendCommand(app, { type: "accept_proposal", id });
    readBacklog(app);
    forgetAdHocRun(app, id);
    app.set({ focus: "queues", following: true });
  });
}

export function reviseProposal(app: App, text?: string): unknown {
  const { selected: id = "" } = app.get();
  return askFor(app, text, {
    name: `revise ${id}`,
    title: `What should change in ${id}?`,
    verb: "send",
    needsText: true,
    submit: (words) => revise(app, id, withAttachments(app.host.project.root, words)),
  });
}

async function revise(app: App, id: string, text: string): Promise<void> {
  await sendCommand(app, { type: "revise_proposal", id, text });
  openPage(app, undefined);
}

export function dropProposal(app: App): void {
  const { selected: id = "" } = app.get();
  confirm(app, `Drop ${id}?`, "Nothing of it is kept.", "Drop it", async () => {
    await sendCommand(app, { type: "drop_proposal", id });
    forgetAdHocRun(app, id);
  });
}
