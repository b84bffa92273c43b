// Driving the loop, answering its asks, and leaving.

import { EXIT, type ExitCode, UserError } from "../../../base/errors.ts";
import { count } from "../../../base/text.ts";
import type { Command, Reply } from "../../../workflow/command.ts";
import { type App, showMessage } from "../app.ts";
import { agentAtWork, isDown, nextUp, type State } from "../state.ts";
import { askFor } from "./dialogs.ts";

/** A key this soon after an ask appeared was meant for something else. */
const ASK_GUARD_MS = 300;
/** How long an interrupted screen waits for the loop to end. */
const STOP_GRACE_MS = 10_000;
const LEFT_RUNNING = "The loop goes on. `ralph-tui` attaches to it again, and `ralph-tui stop` ends it.";
const LEFT_TO_ANOTHER = "The loop goes on, since another screen is attached. `ralph-tui stop` ends it.";

/** Sends a command and shows the reply. Throws if the loop refuses it. */
export async function sendCommand(app: App, command: Command): Promise<Reply> {
  return showReply(app, await app.link.send(command));
}

/** Sets the loop to work, and has the selection follow that. */
export function startWork(app: App, type: "step" | "resume"): Promise<Reply> {
  app.set({ following: true });
  return sendCommand(app, { type });
}

function showReply(app: App, reply: Reply): Reply {
  app.link.refresh();
  if (!reply.ok) throw new UserError(reply.message);
  showMessage(app, reply.message);
  return reply;
}

/** Resumes a paused loop, or pauses a running one. It decides once the loop is up and has answered the press before. */
export function runOrPause(app: App): Promise<unknown> {
  return app.link.inTurn(async (send) => {
    app.link.refresh();
    const isPaused = app.get().live.state === "paused";
    if (isPaused) app.set({ following: true });
    showReply(app, await send({ type: isPaused ? "resume" : "pause" }));
  });
}

/** Aborts the running stage. Between two stages it pauses, so that the next one does not start. */
export function abort(app: App): Promise<Reply> {
  app.link.refresh();
  const agent = agentAtWork(app.get());
  return sendCommand(app, agent ? { type: "abort", story: agent.story } : { type: "pause" });
}

/** The approval in view. Throws if it appeared too recently for the key to be meant for it. */
function askToAnswer(app: App) {
  const { shown, clock } = app.get();
  if (shown && clock() - shown.since >= ASK_GUARD_MS) return shown.ask;
  throw new UserError("That key came too soon to count as an answer. Read the call, then press it again.");
}

export function allow(app: App, answer: "once" | "always"): Promise<Reply> {
  return sendCommand(app, { type: "answer", ask: askToAnswer(app).id, answer });
}

export function deny(app: App, text?: string): unknown {
  const { id, tool } = askToAnswer(app);
  return askFor(app, text, {
    name: `deny ${id}`,
    title: `Deny ${tool}: give the agent a reason, or none`,
    verb: "deny",
    submit: (reason) => sendCommand(app, { type: "answer", ask: id, answer: "deny", reason: reason || undefined }),
  });
}

/** Stops an idle loop that this screen has to itself, and otherwise asks what to do with the loop. */
export async function quit(app: App): Promise<void> {
  // Keys that were pressed before the loop was up may have started work.
  if (app.get().link === "starting") await app.link.settled();
  app.link.refresh();
  const state = app.get();
  if (isDown(state)) return app.close(EXIT.ok);
  const { active, state: loop } = state.live;
  const isIdle = active.length === 0 && (loop === "paused" || !nextUp(state));
  const isOurs = state.owner && otherScreens(state) === 0;
  if (isIdle && isOurs) return stop(app, "now");

  const choices = [
    { key: "l", label: "Leave the loop running", run: () => leave(app, EXIT.ok) },
    { key: "s", label: "Stop after this stage", run: () => stop(app, "after_stage") },
    { key: "n", label: "Stop now; the work is kept", run: () => stop(app, "now") },
  ];
  const title = otherScreens(state) > 0 ? `Quit · ${count(otherScreens(state), "other screen")} attached` : "Quit";
  app.set({ menu: { title, choices, chosen: isOurs ? 1 : 0 } });
}

function otherScreens({ live: { screens = 1 } }: State): number {
  return Math.max(0, screens - 1);
}

/** Asks the loop to stop. The screen stays until it has, since its last stage may still ask for something. */
async function stop(app: App, when: "now" | "after_stage"): Promise<void> {
  app.set({ leaving: true });
  await app.link.send({ type: "stop", when });
}

async function leave(app: App, exit: ExitCode): Promise<void> {
  await app.link.send({ type: "detach" });
  app.close(exit, LEFT_RUNNING);
}

/** Handles Ctrl+C or a signal. A loop that this screen started and has to itself stops with it; any other goes on. */
export async function interrupt(app: App, exit: ExitCode = EXIT.interrupted): Promise<void> {
  const { page, interrupted } = app.get();
  if (page?.cancel && exit === EXIT.interrupted) return page.cancel();
  if (interrupted || isDown(app.get())) return app.close(exit);
  app.set({ interrupted: exit, menu: undefined });
  setTimeout(() => app.close(exit), STOP_GRACE_MS).unref();
  await app.link.settled();
  app.link.refresh();
  // It does not detach, which would let the loop spend on after the last screen's terminal has closed.
  if (otherScreens(app.get()) > 0) return app.close(exit, LEFT_TO_ANOTHER);
  return app.get().owner ? stop(app, "now") : leave(app, exit);
}
