// Reconcile, select, work; until the goal is met or someone says stop.

import type { ExitCode } from "../base/errors.ts";
import { causeOf, codeOf, EXIT, messageOf, UserError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import {
  type Ending,
  type Goal,
  goalReached,
  idleEnding,
  RunTally,
  slotsFor,
  type WorkResult,
} from "../workflow/goal.ts";
import type { Hold } from "../workflow/hold.ts";
import { MOST_BLOCKED } from "../workflow/limits.ts";
import { survey } from "../workflow/selection.ts";
import type { Backlog } from "../workflow/story.ts";
import { ActiveStories, type ActiveStory } from "./active-stories.ts";
import { type Crew, stop } from "./crew.ts";
import { HeldStories } from "./held-stories.ts";
import { type PullRequestPoller, startUpkeep } from "./pulls/upkeep.ts";
import { Reconciler } from "./reconcile.ts";
import { type Turn, work } from "./work.ts";
import { wrongBranchReason } from "./workshop.ts";

const TICK_MS = 2000;
/** How long a headless loop waits for a broken backlog to be mended. */
const GRACE_MS = 5000;
const BLOCKED_IN_A_ROW = `${MOST_BLOCKED} stories blocked in a row, which suggests a common cause. Read their reasons, then resume.`;

export class Scheduler {
  readonly holds: HeldStories;
  readonly active: ActiveStories;
  /** Only under `landing: pr`. */
  readonly upkeep?: PullRequestPoller;
  /** Set to end the loop once the running stages have. */
  finishing?: Ending;

  private readonly reconciler: Reconciler;
  private readonly score = new RunTally();
  private wake = () => {};
  private brokenSince?: number;
  private isIdle = false;

  constructor(
    private readonly crew: Crew,
    /** A loop behind a screen has none: it waits instead of exiting. */
    private readonly goal?: Goal,
  ) {
    this.holds = new HeldStories(crew, () => this.wake());
    this.reconciler = new Reconciler(crew, this.holds);
    this.upkeep = startUpkeep(crew.shop, () => this.wake());
    this.active = new ActiveStories(crew.shop, () => this.wake());
    crew.pace.onPause(() => this.putOffLandings());
  }

  async run(): Promise<Ending> {
    const { signal } = this.crew.stopping;
    const tick = setInterval(() => this.poke(), TICK_MS);
    signal.addEventListener("abort", () => this.wake());
    try {
      const obstacle = await this.reconciler.atStart();
      if (obstacle) this.needPerson(obstacle);
      while (!signal.aborted) {
        const woken = new Promise<void>((resolve) => {
          this.wake = resolve;
        });
        await this.reconciler.followPeople();
        if (this.finishing && this.active.ids.length === 0) stop(this.crew, this.finishing);
        else if (!(await this.turn())) await woken;
      }
    } catch (error) {
      stop(this.crew, { reason: causeOf(error), exit: EXIT.failed });
    }
    await this.active.settled();
    clearInterval(tick);
    return signal.reason;
  }

  /** Something may have changed: the backlog, the checkout, or what the operator wants. */
  poke(): void {
    this.crew.shop.recorder.restoreSnapshot();
    this.wake();
    this.active.cancelOverruled();
  }

  /** Lets the loop go on, and tries again whatever it had given up on. */
  go(mode: "running" | "stepping"): void {
    this.holds.releaseAll();
    this.score.blockedInARow = 0;
    this.crew.pace.set(mode);
    this.wake();
  }

  /** A pause gives the worktrees to the operator, and a landing would sweep their edits away. It costs nothing to repeat. */
  private putOffLandings(): void {
    for (const id of this.active.landing) if (!this.holds.isPolled(id)) this.active.abort(id);
  }

  /** Starts one story's next step. False if there is nothing to start until something changes. */
  private async turn(): Promise<boolean> {
    const { shop, pace } = this.crew;
    if (!this.mayStart()) return false;
    const away = await wrongBranchReason(shop);
    if (away) return this.needPerson(away);
    if (!this.backlogToDispatch()) return false;
    const halfLanded = await this.reconciler.finishLanding();
    if (halfLanded) return this.needPerson(halfLanded);

    const backlog = this.backlogToDispatch();
    if (!backlog || !this.mayStart()) return false;
    const next = this.pick(backlog);
    if (!next) return this.active.ids.length === 0 && this.idle(backlog);

    if (!this.holds.isPolled(next)) {
      this.isIdle = false;
      pace.setIdle(undefined);
    }
    this.active.start(next, (story) => this.workOn(story));
    return true;
  }

  private mayStart(): boolean {
    const { pace, stopping } = this.crew;
    if (pace.mode === "paused" || this.finishing || stopping.signal.aborted) return false;
    return this.hasFreeSlot() || this.holds.anyIsDue;
  }

  /** A look at a pull request costs no agent, and so takes no slot. They go one at a time. */
  private pick(backlog: Backlog): string | undefined {
    const { active, holds, goal } = this;
    const mayWork = this.hasFreeSlot();
    const mayLook = !active.ids.some((id) => holds.isPolled(id));
    return survey(backlog, holds.byStory).ready.find(
      ({ story: { id } }) => (goal?.story ?? id) === id && !active.has(id) && (holds.isPolled(id) ? mayLook : mayWork),
    )?.story.id;
  }

  private hasFreeSlot(): boolean {
    const { crew, holds, goal, score } = this;
    const most = crew.pace.mode === "stepping" ? 1 : crew.concurrency;
    const working = this.active.ids.filter((id) => !holds.isPolled(id));
    return working.length < slotsFor(goal ?? {}, score, { most, watched: holds.watched.length });
  }

  private async workOn(story: ActiveStory): Promise<void> {
    const { shop, stopping } = this.crew;
    const { id } = story;
    const signal = AbortSignal.any([stopping.signal, story.abort.signal]);
    try {
      const turn: Turn = {
        signal,
        hasSlot: !this.holds.isPolled(id),
        onStep: (step) => Object.assign(story, { step }),
      };
      this.afterStage(id, await work(this.crew, id, turn));
    } catch (error) {
      // A backlog that broke in mid-stage is the next turn's business. Whatever was decided stays pending.
      if (signal.aborted || !shop.backlog.readIfValid()) return;
      if (codeOf(error) === "ENOSPC") return stop(this.crew, { reason: causeOf(error), exit: EXIT.failed });
      shop.emit({ type: "notice", level: "error", story: id, text: causeOf(error) });
      this.hold(id, { reason: causeOf(error), kind: "person" });
      this.needPerson(`${id}: ${causeOf(error)}`, error instanceof UserError ? error.exit : EXIT.failed);
    }
  }

  private afterStage(id: string, result: WorkResult): void {
    const { crew, goal, score } = this;
    const { ran, hold } = result;
    if (hold) this.hold(id, hold);
    else this.holds.release(id);
    score.add(id, result);

    const reached = goal && goalReached(goal, score);
    if (hold?.kind === "project") this.needPerson(hold.reason);
    else if (score.blockedInARow >= MOST_BLOCKED) this.needPerson(BLOCKED_IN_A_ROW);
    else if (reached) this.finishing ??= reached;
    else if (ran && crew.pace.mode === "stepping" && !this.finishing) crew.pace.set("paused");
  }

  private hold(id: string, hold: Hold): void {
    const story = this.crew.shop.backlog.readIfValid()?.stories.find((each) => each.id === id);
    if (story) this.holds.add(story, hold);
  }

  private idle({ stories }: Backlog): false {
    const { crew, goal } = this;
    const watched = this.holds.watched.filter((id) => (goal?.story ?? id) === id);
    if (watched.length > 0 && crew.pace.mode === "running") {
      const reason = `waiting for ${count(watched.length, "pull request")}`;
      if (goal?.step) stop(crew, { reason, exit: EXIT.ok });
      else crew.pace.setIdle(reason);
      return false;
    }
    const ending = idleEnding(stories, goal);
    // With one story asked for, others may well be eligible.
    if (!this.isIdle && !goal?.story) crew.shop.emit({ type: "loop.idle", reason: ending.reason });
    this.isIdle = true;
    if (goal && this.upkeep?.isBusy) crew.pace.setIdle("waiting for GitHub");
    else if (goal) stop(crew, ending);
    else if (crew.pace.mode === "stepping") crew.pace.set("paused", `Nothing to run: ${ending.reason}.`);
    else crew.pace.setIdle(ending.reason);
    return false;
  }

  /** Headless, the stages in flight are paid for, and so may finish. */
  private needPerson(reason: string, exit: ExitCode = EXIT.needsPerson): false {
    if (this.goal) this.finishing ??= { reason, exit };
    else if (!this.finishing) this.crew.pace.set("paused", reason);
    this.wake();
    return false;
  }

  /** A broken backlog stops dispatch, and is never written to. */
  private backlogToDispatch(): Backlog | undefined {
    const { shop, pace } = this.crew;
    try {
      const backlog = shop.backlog.read();
      this.brokenSince = undefined;
      return backlog;
    } catch (error) {
      const reason = messageOf(error);
      if (this.brokenSince === undefined && this.goal) shop.emit({ type: "notice", level: "warning", text: reason });
      this.brokenSince ??= Date.now();
      if (this.active.ids.length > 0) return undefined;
      if (this.goal && Date.now() - this.brokenSince > GRACE_MS) stop(this.crew, { reason, exit: EXIT.usage });
      else pace.setIdle("the backlog cannot be read");
      return undefined;
    }
  }
}
