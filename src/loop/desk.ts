// Takes the operator's commands from the control socket.

import { EXIT, UserError } from "../base/errors.ts";
import type { ControlHandlers } from "../clients/control/server.ts";
import { forgetLanding } from "../record/progress.ts";
import type { Command, Reply } from "../workflow/command.ts";
import type { Session } from "../workflow/event.ts";
import { type Crew, rereadConfig, stop } from "./crew.ts";
import { type AdHocCommand, dropErrand, fileErrand, newErrand, runErrand, settleProposal } from "./errands/errands.ts";
import { revert } from "./landing/revert.ts";
import { answerPlan } from "./planning/approval.ts";
import type { Scheduler } from "./scheduler.ts";

export class CommandHandler implements ControlHandlers {
  /** Whether any client has spoken yet. */
  contacted = false;
  /** Whether the loop was started by a screen, and nobody has asked it to go on without one. */
  private needsScreen: boolean;
  private readonly screens = new Set<object>();
  private readonly errands = new Map<string, { abort: AbortController; done: Promise<unknown> }>();
  private readonly underway = new Set<Promise<unknown>>();

  constructor(
    private readonly crew: Crew,
    private readonly scheduler: Scheduler,
    private readonly options: { mode: Session["mode"]; maxCost?: number; concurrency?: number; task?: unknown },
  ) {
    this.needsScreen = options.mode === "screen";
  }

  async command(command: Command, client: object): Promise<Reply> {
    this.contacted = true;
    this.crew.approvals.operatorIsBack();
    if (this.crew.stopping.signal.aborted) return { ok: command.type === "stop", message: "The loop is stopping." };
    const handling = this.handle(command, client);
    this.underway.add(handling);
    const reply = await handling.finally(() => this.underway.delete(handling));
    return typeof reply === "string" ? { ok: true, message: reply } : { ok: true, ...reply };
  }

  /** Nothing spends money unasked: without its screen the loop finishes the stage in flight and exits. */
  disconnect(client: object): void {
    if (!this.screens.delete(client) || this.crew.stopping.signal.aborted) return;
    this.countScreens();
    if (this.screens.size > 0 || !this.needsScreen) return;
    const { approvals, pace } = this.crew;
    const ending = { reason: "its screen went away", exit: EXIT.ok };
    approvals.denyFromNowOn();
    if (pace.mode === "paused") stop(this.crew, ending);
    this.scheduler.finishing ??= ending;
    this.scheduler.poke();
  }

  /** Resolves when no errand or command is at work any more. */
  async settled(): Promise<void> {
    while (this.underway.size + this.errands.size > 0)
      await Promise.allSettled([...this.underway, ...[...this.errands.values()].map(({ done }) => done)]);
  }

  private async handle(command: Command, client: object): Promise<string | { message: string; id: string }> {
    const { crew, scheduler } = this;
    const { shop, pace } = crew;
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
        pace.set("paused");
        return active.length > 0 ? `Paused; no further call is made for ${active.join(", ")}.` : "Paused.";
      case "resume":
        rereadConfig(crew, this.options);
        scheduler.go("running");
        return "Running.";
      case "step":
        rereadConfig(crew, this.options);
        scheduler.go("stepping");
        if (active.length > 1) return `${active.join(", ")} go on until one has finished its stage; then all pause.`;
        return active.length > 0 ? "Finishing this stage, then pausing." : "Running one stage.";
      case "stop":
        return this.stop(command.when);
      case "abort":
        return this.abort(command.story);
      case "answer":
        return crew.approvals.answer(command.ask, command.answer, command.reason);
      case "steer":
        return this.steer(command.text, command.story);
      case "release":
        if (!scheduler.holds.release(command.story)) throw new UserError(`The loop does not hold ${command.story}.`);
        forgetLanding(shop.paths, command.story);
        scheduler.poke();
        return `${command.story} is no longer held.`;
      case "approve_plan":
      case "revise_plan":
        return answerPlan(shop, command).then((message) => {
          scheduler.holds.release(command.story);
          scheduler.poke();
          return message;
        });
      case "revert":
        return shop.withBase(() => revert(shop, command.story, crew.stopping.signal));
      case "errand":
      case "consult":
      case "propose":
      case "research":
      case "revise_proposal":
        return this.startErrand(command);
      case "accept_proposal":
      case "drop_proposal":
        return settleProposal(shop, command);
      case "file_errand":
        return fileErrand(shop, command.id, command.title);
      case "drop_errand":
        return dropErrand(shop, command.id);
    }
  }

  private countScreens(): void {
    this.crew.shop.emit({ type: "loop.screens", count: this.screens.size });
  }

  private stop(when: "now" | "after_stage"): string {
    const { crew, scheduler } = this;
    // Whatever waits for a headless run must not take a stop for success.
    const ending = { reason: "stopped by the operator", exit: this.options.mode === "ci" ? EXIT.terminated : EXIT.ok };
    if (when === "now" || scheduler.active.ids.length === 0) {
      stop(crew, ending);
      return "Stopping; the work so far is kept.";
    }
    scheduler.finishing = ending;
    if (crew.pace.mode === "paused") crew.pace.set("stepping");
    return `Stopping after this stage of ${scheduler.active.ids.join(", ")}.`;
  }

  private abort(id?: string): string {
    const { active } = this.scheduler;
    const story = id ?? onlyOne(active.ids);
    if (story && active.has(story)) {
      this.crew.pace.set("paused");
      active.abort(story);
      return `Aborted the stage of ${story} and paused. Its work is kept, and no attempt is spent.`;
    }
    const errand = id ?? [...this.errands.keys()].at(-1) ?? "";
    if (!this.errands.has(errand)) throw new UserError(id ? `No stage of ${id} is running.` : "No stage is running.");
    this.errands.get(errand)?.abort.abort();
    return `Aborted ${errand}.`;
  }

  private steer(text: string, story?: string): string {
    const running = [...this.crew.steering.keys()];
    const latest = running.at(-1) ?? "";
    const id =
      story ?? (this.errands.has(latest) ? latest : onlyOne(running.filter((each) => !this.errands.has(each)))) ?? "";
    const tell = this.crew.steering.get(id);
    if (!tell)
      throw new UserError(
        "No agent is running. Use `ask` for a request of your own, or `feedback` for a landed story.",
      );
    tell(text);
    this.crew.shop.emit({ type: "operator.steer", story: id, text });
    return `The agent on ${id} reads it at its next turn.`;
  }

  private async startErrand(order: AdHocCommand): Promise<{ message: string; id: string }> {
    const { crew, errands } = this;
    const errand = await newErrand(crew.shop, order);
    const abort = new AbortController();
    const done = runErrand(crew, errand, order, AbortSignal.any([crew.stopping.signal, abort.signal]));
    errands.set(errand.id, { abort, done: done.finally(() => errands.delete(errand.id)) });
    return { message: `Asked, as ${errand.id}.`, id: errand.id };
  }
}

function onlyOne(stories: string[]): string | undefined {
  if (stories.length > 1)
    throw new UserError(`${stories.join(", ")} are all running. Name one, as with --story ${stories[0]}.`);
  return stories[0];
}
