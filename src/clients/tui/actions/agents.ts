// The operator's words for an agent: steering the one at work, or asking another.

import { expanded } from "../../../project/slash-commands.ts";
import type { Command } from "../../../workflow/command.ts";
import type { Specialist } from "../../../workflow/stages.ts";
import type { App } from "../app.ts";
import { withAttachments } from "../attachments.ts";
import { agentAtWork } from "../state.ts";
import { askFor } from "./dialogs.ts";
import { sendCommand } from "./loop.ts";
import { openPage } from "./pages.ts";
import { withComments } from "./review.ts";

export async function steerStory(app: App, story: string | undefined, text: string): Promise<void> {
  if (text === "") return;
  await sendCommand(app, { type: "steer", story, text: withAttachments(app.host.project.root, text) });
}

export function steer(app: App, text?: string): void | Promise<void> {
  const story = agentAtWork(app.get())?.story;
  const submit = (words: string) => steerStory(app, story, words);
  return askFor(app, text, { name: "steer", title: `Steer ${story}`, verb: "send", submit });
}

export function ask(app: App, text?: string): void | Promise<void> {
  return askFor(app, text, {
    name: "ask",
    title: "Ask an agent",
    verb: "ask",
    async submit(request) {
      if (request === "") return;
      const { root } = app.host.project;
      const text = withAttachments(root, expanded(root, request), request);
      await startAdHocRun(app, { type: "errand", text }, request);
    },
  });
}

/** Goes on with the selected ask, whose agent gets the conversation so far, and any comments on its diff. */
export function followUp(app: App, text?: string): void | Promise<void> {
  const { selected: id = "", adHocRuns } = app.get();
  const { root } = app.host.project;
  const submit = (words: string) =>
    startAdHocRun(
      app,
      { type: "errand", text: withAttachments(root, expanded(root, words), words), continues: id },
      adHocRuns.get(id) ?? words,
    );
  return askFor(
    app,
    text,
    withComments(app, id, { name: `follow up ${id}`, title: `Follow up ${id}`, verb: "ask", needsText: true, submit }),
  );
}

/** Has the debugger or the security auditor look at the selected story. */
export function consult(stage: Specialist) {
  return (app: App, words?: string) => {
    const { selected: story = "" } = app.get();
    const text = words && withAttachments(app.host.project.root, words);
    return startAdHocRun(app, { type: "consult", stage, story, text }, `${stage} ${story} ${words ?? ""}`);
  };
}

/** Sends a command that starts an ad-hoc run, and selects that run. */
export async function startAdHocRun(app: App, command: Command, request: string): Promise<void> {
  const { id } = await sendCommand(app, command);
  if (!id) return;
  openPage(app, undefined);
  const adHocRuns = new Map(app.get().adHocRuns).set(id, request);
  app.set({ adHocRuns, selected: id, following: false, filter: "", focus: "main" });
}

/** Takes an ask off this screen's list. */
export function forgetAdHocRun(app: App, id: string): void {
  if (app.get().selected === id) openPage(app, undefined);
  app.set({ adHocRuns: new Map([...app.get().adHocRuns].filter(([each]) => each !== id)) });
}
