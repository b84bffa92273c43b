// Reconcile, select, work; until the goal is met or someone says stop.

import { setTimeout as delay } from "node:timers/promises";
import { type Ending, type Goal, goalReached, idleEnding, type Score } from "../domain/goal.ts";
import { MOST_BLOCKED } from "../domain/limits.ts";
import { codeOf, EXIT, type ExitCode, messageOf, Obstacle, Problem } from "../domain/problem.ts";
import { survey } from "../domain/selection.ts";
import type { Backlog, Status, Story } from "../domain/story.ts";
import { applyPending } from "./apply.ts";
import { type Crew, stop } from "./crew.ts";
import { Holds } from "./holds.ts";
import { warnOfEditedChangelog } from "./land.ts";
import { recoverMove } from "./recovery.ts";
import { type WorkResult, work } from "./work.ts";
import { offBase } from "./workshop.ts";

const TICK_MS = 2000;
/** How long a headless loop waits for a broken backlog to be mended. */
const GRACE_MS = 5000;
/** An editor may save in two steps, so what looks like a moved story is looked at again after this long. */
const SECOND_LOOK_MS = 300;
const BLOCKED_IN_A_ROW = `${MOST_BLOCKED} stories blocked in a row, which suggests a common cause. Read their reasons, then resume.`;
const IN_FLIGHT: Status[] = ["in_progress", "review", "testing"];

export class Scheduler {
  readonly holds: Holds;
  /** `status` is what the story must keep for its running step to go on. */
  current?: { id: string; abort: AbortController; status?: Status };
  /** Set to end the loop once the running stage has. */
  finishing?: Ending;

  private wake = () => {};
  private brokenSince?: number;
  private hasRecovered = false;
  private isIdle = false;
  private blockedInARow = 0;
  private readonly score: Score = { steps: 0, stories: new Map() };

  constructor(
    private readonly crew: Crew,
    /** A loop behind a screen has none: it waits instead of exiting. */
    private readonly goal?: Goal,
  ) {
    this.holds = new Holds(crew.shop);
  }

  async run(): Promise<Ending> {
    const { signal } = this.crew.stopping;
    const tick = setInterval(() => this.poke(), TICK_MS);
    signal.addEventListener("abort", () => this.wake());
    try {
      await this.recover();
      while (!signal.aborted) {
        const woken = new Promise<void>((resolve) => {
          this.wake = resolve;
        });
        if (this.finishing) stop(this.crew, this.finishing);
        else if (!(await this.turn())) await woken;
      }
    } catch (error) {
      stop(this.crew, { reason: causeOf(error), exit: EXIT.failed });
    }
    clearInterval(tick);
    return signal.reason;
  }

  /** Something may have changed: the backlog, the checkout, or what the operator wants. */
  poke(): void {
    this.crew.shop.recorder.restoreSnapshot();
    this.wake();
    void this.cancelIfMoved();
  }

  /** Lets the loop go on, and tries again whatever it had given up on. */
  go(mode: "running" | "stepping"): void {
    this.holds.releaseAll();
    this.blockedInARow = 0;
    this.crew.pace.set(mode);
    this.wake();
  }

  /** Makes every status true before anything else, even while paused. It spends nothing. */
  private async recover(): Promise<void> {
    const { shop } = this.crew;
    if ((await offBase(shop)) || !(await this.finishMove())) return;
    await warnOfEditedChangelog(shop);
    for (const { id, status } of shop.backlog.read().stories) {
      if (IN_FLIGHT.includes(status)) await applyPending(shop, id);
    }
  }

  /** False if there is nothing to do until something changes. */
  private async turn(): Promise<boolean> {
    const { shop, pace } = this.crew;
    if (pace.mode === "paused") return false;
    const away = await offBase(shop);
    if (away) return this.needPerson(away);
    if (!this.readBacklog() || !(await this.finishMove())) return false;

    await this.holds.review(shop.backlog.read());
    const backlog = this.readBacklog();
    if (!backlog) return false;
    const { ready } = survey(backlog, this.holds.byStory);
    const next = ready.find(({ story }) => !this.goal?.story || story.id === this.goal.story);
    if (!next) return this.idle(backlog);

    this.isIdle = false;
    pace.setIdle(undefined);
    await this.workOn(next.story);
    return true;
  }

  private async workOn({ id }: Story): Promise<void> {
    const { shop, stopping } = this.crew;
    const current: NonNullable<Scheduler["current"]> = { id, abort: new AbortController() };
    const signal = AbortSignal.any([stopping.signal, current.abort.signal]);
    this.current = current;
    try {
      const result = await work(this.crew, id, signal, (status) => Object.assign(current, { status }));
      this.afterStage(id, result);
    } catch (error) {
      // A backlog that broke in mid-stage is the next turn's business. Whatever was decided stays pending.
      if (signal.aborted || !this.readBacklog()) return;
      if (codeOf(error) === "ENOSPC") throw error;
      shop.emit({ type: "notice", level: "error", story: id, text: causeOf(error) });
      this.hold(id, { reason: causeOf(error), effect: "wait" });
      this.needPerson(`${id}: ${causeOf(error)}`, error instanceof Problem ? error.exit : EXIT.failed);
    } finally {
      this.current = undefined;
    }
  }

  private afterStage(id: string, { ran, ended, hold }: WorkResult): void {
    const { crew, goal, score } = this;
    if (hold) this.hold(id, hold);
    if (ran) score.steps++;
    if (ended || (hold && ran)) score.stories.set(id, ended === "landed" ? "landed" : "stuck");
    // A story that was paid for and then held for a person tells of a common cause as much as one that blocked.
    if (ended || (hold?.effect === "wait" && ran)) this.blockedInARow = ended === "landed" ? 0 : this.blockedInARow + 1;

    const reached = goal && goalReached(goal, score);
    if (hold?.effect === "pause") this.needPerson(hold.reason);
    else if (this.blockedInARow >= MOST_BLOCKED) this.needPerson(BLOCKED_IN_A_ROW);
    else if (reached) stop(crew, reached);
    else if (ran && crew.pace.mode === "stepping") crew.pace.set("paused");
  }

  private hold(id: string, hold: NonNullable<WorkResult["hold"]>): void {
    const story = this.readBacklog()?.stories.find((each) => each.id === id);
    if (story) this.holds.add(story, hold);
  }

  private idle({ stories }: Backlog): false {
    const { crew, goal } = this;
    const ending = idleEnding(stories, goal);
    // With one story asked for, others may well be eligible.
    if (!this.isIdle && !goal?.story) crew.shop.emit({ type: "loop.idle", reason: ending.reason });
    this.isIdle = true;
    if (goal) stop(crew, ending);
    else if (crew.pace.mode === "stepping") crew.pace.set("paused", `Nothing to run: ${ending.reason}.`);
    else crew.pace.setIdle(ending.reason);
    return false;
  }

  /** False if the checkout is still half way through a landing. */
  private async finishMove(): Promise<boolean> {
    const { shop } = this.crew;
    try {
      await shop.withBase(() => recoverMove(shop, { afterCrash: !this.hasRecovered }));
      this.hasRecovered = true;
      return true;
    } catch (error) {
      if (error instanceof Obstacle) return this.needPerson(error.message);
      throw error;
    }
  }

  private needPerson(reason: string, exit: ExitCode = EXIT.needsPerson): false {
    if (this.goal) stop(this.crew, { reason, exit });
    else this.crew.pace.set("paused", reason);
    return false;
  }

  /** A broken backlog stops dispatch, and is never written to. */
  private readBacklog(): Backlog | undefined {
    const { shop, pace } = this.crew;
    try {
      const backlog = shop.backlog.read();
      this.brokenSince = undefined;
      return backlog;
    } catch (error) {
      const reason = messageOf(error);
      if (this.brokenSince === undefined && this.goal) shop.emit({ type: "notice", level: "warning", text: reason });
      this.brokenSince ??= Date.now();
      if (this.goal && Date.now() - this.brokenSince > GRACE_MS) stop(this.crew, { reason, exit: EXIT.usage });
      else pace.setIdle("the backlog cannot be read");
      return undefined;
    }
  }

  /** The person wins: moving or removing the active story cancels its stage. Its work is kept. */
  private async cancelIfMoved(): Promise<void> {
    const { shop } = this.crew;
    const { current } = this;
    const wasMoved = async () => {
      if (!current?.status || current.abort.signal.aborted || (await offBase(shop))) return false;
      return shop.backlog.read().stories.find(({ id }) => id === current.id)?.status !== current.status;
    };
    try {
      if (!(await wasMoved())) return;
      await delay(SECOND_LOOK_MS);
      if (!(await wasMoved()) || !current?.status) return;
      shop.emit({
        type: "notice",
        level: "info",
        story: current.id,
        text: "The story was moved in the backlog, so its stage is cancelled.",
      });
      current.abort.abort();
    } catch {
      // The backlog is unreadable for now. The stage goes on, and its result waits for the file to be mended.
    }
  }
}

export function causeOf(error: unknown): string {
  if (codeOf(error) !== "ENOSPC") return messageOf(error);
  return `The disk is full (${messageOf(error)}). Free some space and start again; the work so far is kept.`;
}
