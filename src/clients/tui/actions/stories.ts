// The operator's decisions about stories. Those that only edit the backlog need no loop.

import { existsSync } from "node:fs";
import { acceptAll } from "../../../backlog/accept.ts";
import { sendForRework } from "../../../backlog/feedback.ts";
import type { BacklogFile } from "../../../backlog/file.ts";
import { messageOf, UserError } from "../../../base/errors.ts";
import { count, oneLine } from "../../../base/text.ts";
import { readProgress } from "../../../record/read.ts";
import { unblock } from "../../../workflow/edits.ts";
import { dependantsOf } from "../../../workflow/selection.ts";
import { hasLanded, isBlocked, type Story } from "../../../workflow/story.ts";
import { type App, say } from "../app.ts";
import { selectedStory, stageOn } from "../state.ts";
import { forgetErrand } from "./agents.ts";
import { confirm } from "./confirm.ts";
import { askFor } from "./field.ts";
import { tell } from "./loop.ts";
import { leadOn } from "./pages.ts";

export function readBacklog(app: App): void {
  try {
    app.set({ backlog: app.host.backlogFile.read(), backlogError: undefined });
  } catch (error) {
    app.set({ backlogError: messageOf(error) });
  }
}

export function chosen(app: App): Story {
  const story = selectedStory(app.get());
  if (!story) throw new UserError("No story is selected.");
  return story;
}

async function decide(app: App, id: string, change: (file: BacklogFile) => Promise<unknown>, done: string) {
  const { inbox } = app.get().board;
  // In turn, so that a step pressed next finds the backlog changed.
  await app.link.inTurn(() => change(app.host.backlogFile));
  readBacklog(app);
  leadOn(app, id, inbox);
  say(app, done);
}

export function acceptStory(app: App): void | Promise<void> {
  const { id } = chosen(app);
  const accept = (done: string) => decide(app, id, (file) => acceptAll(file, id), done);
  const epic = app.get().board.epics.get(id);
  if (!epic) return accept(`${id} is accepted, and done.`);
  const stories = count(epic.stories.filter(({ status }) => status === "uat").length, "landed story", "landed stories");
  confirm(app, `Accept ${id}?`, `That accepts its ${stories}.`, "Accept", () =>
    accept(`Accepted ${stories} of ${id}.`),
  );
}

export function feedback(app: App, text?: string): void | Promise<void> {
  const { id } = chosen(app);
  return askFor(app, text, {
    name: `feedback ${id}`,
    title: `Feedback on ${id}: what should change?`,
    verb: "send",
    submit(text) {
      const change = (file: BacklogFile) => sendForRework(file, app.paths, id, text);
      return decide(app, id, change, `${id} goes back for rework.`);
    },
  });
}

export function unblockStory(app: App, text?: string): unknown {
  const story = chosen(app);
  const { id, blockedReason } = story;
  if (!isBlocked(story)) return tell(app, { type: "release", story: id });
  return askFor(app, text, {
    name: `unblock ${id}`,
    title: `Answer ${id}, or send nothing to unblock it`,
    about: blockedReason,
    verb: "unblock",
    submit: (answer) =>
      decide(app, id, (file) => file.update(id, (story) => unblock(story, answer)), `${id} is unblocked.`),
  });
}

/** The operator's edits there count as soon as the loop goes on. */
export function openWorktree(app: App): void {
  const { id } = chosen(app);
  const { worktree = "" } = readProgress(app.paths, id);
  if (!existsSync(worktree))
    throw new UserError(`${id} has no worktree now. It has one from its first stage until it lands.`);
  const isBusy = stageOn(app.get(), id) && app.get().live.state !== "paused";
  const advice = isBusy ? "Its agent is at work: pause before you edit." : "The agent is told what you change.";
  const choices = [
    // Not s, which would run a stage if there were no worktree and so no menu.
    { key: "o", label: "Open a shell there; exit comes back", run: () => app.suspend(() => app.host.shell(worktree)) },
    { key: "n", label: "Close", run: () => {} },
  ];
  app.set({ menu: { title: `Worktree of ${id}`, text: `${worktree}\n${advice}`, choices, chosen: 0 } });
}

export function addStory(app: App, text?: string): void | Promise<void> {
  return askFor(app, text, {
    name: "add",
    title: "The new story's title",
    verb: "add",
    async submit(title) {
      if (title === "") throw new UserError("A story needs a title.");
      const { id } = await app.host.backlogFile.add({ title: oneLine(title) });
      readBacklog(app);
      app.set({ selected: id, filter: "" });
      say(app, `Added ${id}. Give it acceptance criteria in the backlog file.`);
    },
  });
}

export function revert(app: App): void {
  const story = chosen(app);
  const dependants = dependantsOf(app.get().backlog.stories, story.id).filter(({ status }) => hasLanded(status));
  const warning = dependants.length > 0 ? `Landed on top of it: ${dependants.map(({ id }) => id).join(", ")}. ` : "";
  const text = `${warning}A new commit undoes its code, and the story is blocked.`;
  confirm(app, `Revert ${story.id}?`, text, "Revert it", () => tell(app, { type: "revert", story: story.id }));
}

export function fileErrand(app: App, text?: string): void | Promise<void> {
  const { selected: id = "" } = app.get();
  return askFor(app, text, {
    name: `file ${id}`,
    title: "The new story's title, or none to use the request",
    verb: "file",
    async submit(title) {
      const filed = await tell(app, { type: "file_errand", id, title: title || undefined });
      readBacklog(app);
      if (filed.id && app.get().selected === id && !app.get().page) app.set({ selected: filed.id, filter: "" });
    },
  });
}

export function dropErrand(app: App): void {
  const { selected: id = "", live } = app.get();
  if (!live.errands.some((errand) => errand.id === id)) {
    forgetErrand(app, id);
    return;
  }
  confirm(app, `Drop ${id}?`, "Its changes are thrown away.", "Drop them", () =>
    tell(app, { type: "drop_errand", id }),
  );
}
