// The operator's decisions about stories. Those that only edit the backlog need no loop.

import { existsSync } from "node:fs";
import { acceptAll, reopenEpics } from "../../../backlog/accept.ts";
import { sendForRework } from "../../../backlog/feedback.ts";
import type { BacklogFile } from "../../../backlog/file.ts";
import { messageOf, UserError } from "../../../base/errors.ts";
import { count, oneLine } from "../../../base/text.ts";
import { readProgress } from "../../../record/story-store.ts";
import { dependantsOf } from "../../../workflow/dependencies.ts";
import { unblock } from "../../../workflow/edits.ts";
import { hasLanded, isBlocked, type Story } from "../../../workflow/story.ts";
import { type App, showMessage } from "../app.ts";
import { selectedStory, stageOn } from "../state.ts";
import { askFor, confirm } from "./dialogs.ts";
import { decideInInbox } from "./inbox.ts";
import { sendCommand } from "./loop.ts";
import { goTo } from "./pages.ts";
import { unsentComments, withComments } from "./review.ts";

/** Reads the backlog into the state. If it cannot be read, the last good one stays, with the error. */
export function readBacklog(app: App): void {
  try {
    app.set({ backlog: app.host.backlogFile.read(), backlogError: undefined });
  } catch (error) {
    app.set({ backlogError: messageOf(error) });
  }
}

/** The selected story. Throws if there is none. */
export function requireStory(app: App): Story {
  const story = selectedStory(app.get());
  if (!story) throw new UserError("No story is selected.");
  return story;
}

/** Carries out a decision about `id` that changes the backlog, and shows the message that `change` resolves with. */
export function decide(app: App, id: string, change: (file: BacklogFile) => Promise<string>): Promise<void> {
  return decideInInbox(app, id, async () => {
    // In turn, so that a step pressed next finds the backlog changed.
    const message = await app.link.inTurn(() => change(app.host.backlogFile));
    readBacklog(app);
    showMessage(app, message);
  });
}

/** Accepts the selected story, or an epic's landed stories. It asks first for an epic, or over unsent comments. */
export function acceptStory(app: App): unknown {
  const { id } = requireStory(app);
  const accept = (done: string) => decide(app, id, (file) => acceptAll(file, id).then(() => done));
  const epic = app.get().board.epics.get(id);
  const unsent = unsentComments(app, id).trim();
  if (unsent) return confirm(app, `Accept ${id}?`, unsent, "Accept", () => accept(`${id} is accepted, and done.`));
  if (!epic) return accept(`${id} is accepted, and done.`);
  const stories = count(epic.stories.filter(({ status }) => status === "uat").length, "landed story", "landed stories");
  return confirm(app, `Accept ${id}?`, `That accepts its ${stories}.`, "Accept", () =>
    accept(`Accepted ${stories} of ${id}.`),
  );
}

/** Sends the selected story back for rework, with the operator's words and any comments on its diff. */
export function feedback(app: App, text?: string): unknown {
  const { id } = requireStory(app);
  const submit = (words: string) =>
    decide(app, id, async (file) => {
      await sendForRework(file, app.paths, id, words);
      return `${id} goes back for rework.`;
    });
  const field = { name: `feedback ${id}`, title: `Feedback on ${id}: what should change?`, verb: "send", submit };
  return askFor(app, text, withComments(app, id, field));
}

export function reopenStory(app: App): Promise<void> {
  const { id } = requireStory(app);
  return decide(app, id, async (file) => {
    await file.update(id, unblock);
    await reopenEpics(file, id);
    return `${id} is back in todo.`;
  });
}

/** Unblocks the selected story with the operator's answer, or lifts the loop's hold on it. */
export function unblockStory(app: App, text?: string): unknown {
  const story = requireStory(app);
  const { id, blockedReason } = story;
  if (!isBlocked(story)) return sendCommand(app, { type: "release", story: id });
  return askFor(app, text, {
    name: `unblock ${id}`,
    title: `Answer ${id}, or send nothing to unblock it`,
    about: blockedReason,
    verb: "unblock",
    submit: (answer) =>
      decide(app, id, async (file) => {
        await file.update(id, (story) => unblock(story, answer));
        return `${id} is unblocked.`;
      }),
  });
}

/** Opens the story's evidence in the operator's browser. */
export async function openEvidence(app: App): Promise<void> {
  showMessage(app, `Opened ${await app.host.openEvidence(requireStory(app), app.get().board)}`);
}

/** Shows the path of the story's worktree, and offers a shell there. */
export function openWorktree(app: App): void {
  const { id } = requireStory(app);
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

export function addStory(app: App, text?: string): unknown {
  return askFor(app, text, {
    name: "add",
    title: "The new story's title",
    verb: "add",
    async submit(title) {
      if (title === "") throw new UserError("A story needs a title.");
      const { id } = await app.host.backlogFile.add({ title: oneLine(title) });
      readBacklog(app);
      goTo(app, id);
      showMessage(app, `Added ${id}. M, then e, gives it acceptance criteria.`);
    },
  });
}

export function revert(app: App): void {
  const story = requireStory(app);
  const dependants = dependantsOf(app.get().backlog.stories, story.id).filter(({ status }) => hasLanded(status));
  const warning = dependants.length > 0 ? `Landed on top of it: ${dependants.map(({ id }) => id).join(", ")}. ` : "";
  const text = `${warning}A new commit undoes its code, and the story is blocked.`;
  confirm(app, `Revert ${story.id}?`, text, "Revert it", () => sendCommand(app, { type: "revert", story: story.id }));
}
