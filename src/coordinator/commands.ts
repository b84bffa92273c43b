// Carries out the operator's commands, as they come from the control socket.

import { EXIT, UserError } from "../base/errors.ts";
import type { Command, Reply } from "../workflow/command.ts";
import type { Session } from "../workflow/event.ts";
import type { AdHocRuns } from "./ad-hoc/runs.ts";
import { dropChanges, fileChanges, type SettlingParts, settleProposal } from "./ad-hoc/settling.ts";
import type { Agents } from "./agents.ts";
import type { Approvals } from "./approvals.ts";
import { approveLanding } from "./landing-approval.ts";
import type { PauseController } from "./pauses.ts";
import type { PlanApproval } from "./plan-approval.ts";
import type { Scheduler } from "./scheduler.ts";
import type { TrackerRounds } from "./tracker-rounds.ts";
import type { Parts } from "./wiring.ts";

interface CommandParts extends SettlingParts, Pick<Parts, "lander"> {
  scheduler: Scheduler;
  adHoc: AdHocRuns;
  agents: Pick<Agents, "steering">;
  approvals: Approvals;
  pauses: PauseController;
  plans: PlanApproval;
  tracker: TrackerRounds;
  stopping: AbortController;
}

export class CommandHandler {
  /** Whether any client has spoken yet. */
  contacted = false;
  /** Whether the loop was started by a screen, and nobody has asked it to go on without one. */
  private needsScreen: boolean;
  private readonly screens = new Set<object>();
  private readonly underway = new Set<Promise<unknown>>();

  constructor(
    private readonly parts: CommandParts,
    private readonly options: { mode: Session["mode"]; task?: unknown },
  ) {
    this.needsScreen = options.mode === "screen";
  }

  /** Carries out a command from the control socket. `client` identifies the connection that it came on. */
  command(command: Command, client: object): Promise<Reply> {
    this.contacted = true;
    this.parts.approvals.operatorIsBack();
    return this.carryOut(command, client);
  }

  /** Carries out a command from anywhere, such as a chat. It is no sign that someone is there to answer an ask. */
  async carryOut(command: Command, client: object = {}): Promise<Reply> {
    if (this.parts.stopping.signal.aborted) return { ok: command.type === "stop", message: "The loop is stopping." };
    const handling = this.handle(command, client);
    this.underway.add(handling);
    const reply = await handling.finally(() => this.underway.delete(handling));
    return typeof reply === "string" ? { ok: true, message: reply } : { ok: true, ...reply };
  }

  /** Notes that a client has gone. Nothing spends money unasked: without its screen the loop finishes the stage in flight and exits. */
  disconnect(client: object): void {
    if (!this.screens.delete(client) || this.parts.stopping.signal.aborted) return;
    this.countScreens();
    if (this.screens.size > 0 || !this.needsScreen) return;
    const { approvals, pauses, scheduler, stopping } = this.parts;
    const ending = { reason: "its screen went away", exit: EXIT.ok };
    approvals.denyFromNowOn();
    if (pauses.mode === "paused") stopping.abort(ending);
    scheduler.finishing ??= ending;
    scheduler.poke();
  }

  /** Resolves when no command or ad-hoc run is at work any more. */
  async settled(): Promise<void> {
    const { adHoc } = this.parts;
    while (this.underway.size + adHoc.ids.length > 0) await Promise.allSettled([...this.underway, adHoc.settled()]);
  }

  private async handle(command: Command, client: object): Promise<string | { message: string; id: string }> {
    const { parts } = this;
    const { scheduler, pauses } = parts;
    const active = scheduler.active.ids;
    if (this.options.task && (command.type === "resume" || command.type === "step"))
      throw new UserError(
        "This loop only serves one request, and takes no stories. Start one with `ralph-tui` when it has ended.",
        EXIT.failed,
      );
    switch (command.type) {
      case "attach":
        this.screens.add(client);
        this.countScreens();
        return "Attached.";
      case "detach":
        this.screens.delete(client);
        this.countScreens();
        this.needsScreen = false;
        return "The loop goes on. Run `ralph-tui` to return to it, or `ralph-tui stop` to end it.";
      case "pause":
        pauses.set("paused");
        return active.length > 0 ? `Paused; no further call is made for ${active.join(", ")}.` : "Paused.";
      case "resume":
        this.reloadSettings();
        scheduler.go("running");
        return "Running.";
      case "step":
        this.reloadSettings();
        scheduler.go("stepping");
        if (active.length > 1) return `${active.join(", ")} go on until one has finished its stage; then all pause.`;
        return active.length > 0 ? "Finishing this stage, then pausing." : "Running one stage.";
      case "stop":
        return this.stop(command.when);
      case "abort":
        return this.abort(command.story);
      case "answer":
        return parts.approvals.answer(command.ask, command.answer, command.reason);
      case "steer":
        return this.steer(command.text, command.story);
      case "release":
        if (!scheduler.holds.release(command.story)) throw new UserError(`The loop does not hold ${command.story}.`);
        parts.store.record(command.story, { type: "rebuild_requested" });
        scheduler.poke();
        return `${command.story} is no longer held.`;
      case "approve_plan":
      case "revise_plan":
        return this.answered(command.story, parts.plans.answer(command));
      case "approve_landing": {
        const when = pauses.mode === "paused" ? " It does when the loop runs." : "";
        return this.answered(command.story, approveLanding(parts, command) + when);
      }
      case "shelve":
        if (parts.checkout.backlog.story(command.story).status === "closed") await scheduler.active.end(command.story);
        return scheduler.closed.shelve(command.story);
      case "clean":
        return scheduler.closed.clean();
      case "sync":
        return parts.tracker.onRequest(parts.stopping.signal);
      case "revert":
        return parts.lander.revert(command.story, parts.stopping.signal);
      case "errand":
      case "consult":
      case "propose":
      case "research":
      case "revise_proposal":
        return parts.adHoc.start(command).then((id) => ({ message: `Asked, as ${id}.`, id }));
      case "accept_proposal":
      case "drop_proposal":
        return settleProposal(parts, command);
      case "file_errand":
        return fileChanges(parts, command.id, command.title);
      case "drop_errand":
        return dropChanges(parts, command.id);
    }
  }

  /** Lets a story go on that waited for the operator's answer, and returns `message`. */
  private answered(id: string, message: string): string {
    this.parts.scheduler.holds.release(id);
    this.parts.scheduler.poke();
    return message;
  }

  private countScreens(): void {
    this.parts.emit({ type: "loop.screens", count: this.screens.size });
  }

  private stop(when: "now" | "after_stage"): string {
    const { scheduler, pauses, stopping } = this.parts;
    // Whatever waits for a headless run must not take a stop for success.
    const ending = { reason: "stopped by the operator", exit: this.options.mode === "ci" ? EXIT.terminated : EXIT.ok };
    if (when === "now" || scheduler.active.ids.length === 0) {
      stopping.abort(ending);
      return "Stopping; the work so far is kept.";
    }
    scheduler.finishing = ending;
    if (pauses.mode === "paused") pauses.set("stepping");
    return `Stopping after this stage of ${scheduler.active.ids.join(", ")}.`;
  }

  private abort(id?: string): string {
    const { scheduler, adHoc, pauses } = this.parts;
    const { active } = scheduler;
    const story = id ?? onlyOne(active.ids);
    if (story && active.has(story)) {
      pauses.set("paused");
      active.abort(story);
      return `Aborted the stage of ${story} and paused. Its work is kept, and no attempt is spent.`;
    }
    const run = id ?? adHoc.ids.at(-1) ?? "";
    if (!adHoc.ids.includes(run)) throw new UserError(id ? `No stage of ${id} is running.` : "No stage is running.");
    adHoc.abort(run);
    return `Aborted ${run}.`;
  }

  private steer(text: string, story?: string): string {
    const { agents, emit } = this.parts;
    const id = story ?? this.agentToSteer() ?? "";
    const tell = agents.steering.get(id);
    if (!tell)
      throw new UserError(
        "No agent is running. Use `ask` for a request of your own, or `feedback` for a landed story.",
      );
    tell(text);
    emit({ type: "operator.steer", story: id, text });
    return `The agent on ${id} reads it at its next turn.`;
  }

  /** Chooses the agent that an unaddressed message is for: the newest if that is an ad-hoc run's, else the only story's. */
  private agentToSteer(): string | undefined {
    const { agents, adHoc } = this.parts;
    const running = [...agents.steering.keys()];
    const latest = running.at(-1) ?? "";
    return adHoc.ids.includes(latest) ? latest : onlyOne(running.filter((id) => !adHoc.ids.includes(id)));
  }

  /** Reads ralph.yaml again, and says so if that changes the project's commands. */
  private reloadSettings(): void {
    const { settings, emit } = this.parts;
    const before = JSON.stringify(settings.read().commands);
    settings.reload();
    const { commands } = settings.read();
    if (JSON.stringify(commands) !== before) emit({ type: "loop.commands", ...commands });
  }
}

function onlyOne(stories: string[]): string | undefined {
  if (stories.length > 1)
    throw new UserError(`${stories.join(", ")} are all running. Name one, as with --story ${stories[0]}.`);
  return stories[0];
}
