// The operator's words for an agent: steering the one at work, or an ad-hoc run and what becomes of its changes.

import { expanded } from "../../../project/slash-commands.ts";
import type { Command } from "../../../workflow/command.ts";
import type { Specialist } from "../../../workflow/stages.ts";
import type { App } from "../app.ts";
import { withAttachments } from "../attachments.ts";
import { agentAtWork } from "../state.ts";
import { askFor, confirm } from "./dialogs.ts";
import { sendCommand } from "./loop.ts";
import { goTo, openPage } from "./pages.ts";
import { withComments } from "./review.ts";
import { readBacklog } from "./stories.ts";

export async function steerStory(app: App, story: string | undefined, text: string): Promise<void> {
  if (text === "") return;
  await sendCommand(app, { type: "steer", story, text: withAttachments(app.host.project.root, text) });
}

export function steer(app: App, text?: string): unknown {
  const story = agentAtWork(app.get())?.story;
  const submit = (words: string) => steerStory(app, story, words);
  return askFor(app, text, { name: "steer", title: `Steer ${story}`, verb: "send", submit });
}

export function ask(app: App, text?: string): unknown {
  return askFor(app, text, {
    name: "ask",
    title: "Ask an agent",
    verb: "ask",
    async submit(request) {
      if (request !== "") await startAdHocRun(app, { type: "errand", text: inFull(app, request) }, request);
    },
  });
}

/** A request as the agent gets it: with its slash command expanded and its files attached. */
function inFull({ host: { project } }: App, request: string): string {
  return withAttachments(project.root, expanded(project.root, request), request);
}

/** Goes on with the selected ask, whose agent gets the conversation so far, and any comments on its diff. */
export function followUp(app: App, text?: string): unknown {
  const { selected: id = "", adHocRuns } = app.get();
  const submit = (words: string) =>
    startAdHocRun(app, { type: "errand", text: inFull(app, words), continues: id }, adHocRuns.get(id) ?? words);
  const field = { name: `follow up ${id}`, title: `Follow up ${id}`, verb: "ask", needsText: true, submit };
  return askFor(app, text, withComments(app, id, field));
}

/** Has the debugger or the security auditor look at the selected story. */
export function consult(app: App, stage: Specialist, words?: string): Promise<void> {
  const { selected: story = "" } = app.get();
  const text = words && withAttachments(app.host.project.root, words);
  return startAdHocRun(app, { type: "consult", stage, story, text }, `${stage} ${story} ${words ?? ""}`);
}

/** Sends a command that starts an ad-hoc run, and selects that run. */
export async function startAdHocRun(app: App, command: Command, request: string): Promise<void> {
  const { id } = await sendCommand(app, command);
  if (!id) return;
  app.set({ adHocRuns: new Map(app.get().adHocRuns).set(id, request), focus: "main" });
  goTo(app, id);
}

/** Takes an ask off this screen's list. */
export function forgetAdHocRun(app: App, id: string): void {
  if (app.get().selected === id) openPage(app, undefined);
  app.set({ adHocRuns: new Map([...app.get().adHocRuns].filter(([each]) => each !== id)) });
}

/** Files the selected ask's changes as a story. */
export function fileAdHocRun(app: App, text?: string): unknown {
  const { selected: id = "" } = app.get();
  return askFor(app, text, {
    name: `file ${id}`,
    title: "The new story's title, or none to use the request",
    verb: "file",
    async submit(title) {
      const filed = await sendCommand(app, { type: "file_errand", id, title: title || undefined });
      readBacklog(app);
      if (filed.id && app.get().selected === id && !app.get().page) app.set({ selected: filed.id, filter: "" });
    },
  });
}

/** Throws the selected ask's changes away, or if it made none, takes it off the list. */
export function dropAdHocRun(app: App): void {
  const { selected: id = "", live } = app.get();
  if (!live.errands.some((run) => run.id === id)) {
    forgetAdHocRun(app, id);
    return;
  }
  confirm(app, `Drop ${id}?`, "Its changes are thrown away.", "Drop them", () =>
    sendCommand(app, { type: "drop_errand", id }),
  );
}
