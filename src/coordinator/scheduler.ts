// Fills each free slot with a story, and holds or pauses on what comes back, until the goal is met or the loop is stopped.

import type { ExitCode } from "../base/errors.ts";
import { causeOf, codeOf, EXIT, messageOf, UserError } from "../base/errors.ts";
import { LaterFormatError } from "../base/stored-json.ts";
import { awakeMs } from "../base/time.ts";
import { wrongBranchReason } from "../git/repository.ts";
import { STASHED } from "../landing/checkout.ts";
import type { Recorder } from "../record/recorder.ts";
import type { Ending, Goal, WorkResult } from "../workflow/goal.ts";
import { goalReached, idleEnding, RunTally, slotsFor } from "../workflow/goal.ts";
import type { Hold } from "../workflow/hold.ts";
import { MOST_BLOCKED } from "../workflow/limits.ts";
import { survey } from "../workflow/selection.ts";
import type { Backlog, Story } from "../workflow/story.ts";
import type { ActiveStory } from "./active-stories.ts";
import { ActiveStories } from "./active-stories.ts";
import { runningProposals } from "./ad-hoc/records.ts";
import { ClosedStories } from "./closed-stories.ts";
import { HeldStories } from "./held-stories.ts";
import type { Hive } from "./hive.ts";
import type { ReconcilerParts } from "./reconcile.ts";
import { Reconciler } from "./reconcile.ts";
import { Rivals } from "./rivals.ts";
import type { Turn, WorkParts } from "./work.ts";
import { work } from "./work.ts";

const TICK_MS = 2000;
/** How long a headless loop waits for a broken or stashed backlog to be mended. */
const GRACE_MS = 5000;
const BLOCKED_IN_A_ROW = `${MOST_BLOCKED} stories blocked in a row, which suggests a common cause. Read their reasons, then resume.`;

interface SchedulerParts extends WorkParts, ReconcilerParts {
  recorder: Pick<Recorder, "clearLive" | "restoreSnapshot" | "subscribe">;
  /** Aborted, with an Ending as its reason, to stop all work now. */
  stopping: AbortController;
  hive?: Hive;
  /** How many stories may be worked on at once. */
  concurrency(): number;
}

export class Scheduler {
  readonly holds: HeldStories;
  readonly active: ActiveStories;
  readonly closed: ClosedStories;
  /** Set to end the loop once the running stages have. */
  finishing?: Ending;

  private readonly reconciler: Reconciler;
  private readonly rivals: Rivals;
  private readonly tally = new RunTally();
  private wake = () => {};
  private brokenSince?: number;
  private stashedSince?: number;
  private ignoresStash = false;
  private isIdle = false;

  constructor(
    private readonly parts: SchedulerParts,
    /** What a headless loop is to do before it exits. A loop behind a screen has no goal, and waits instead. */
    private readonly goal?: Goal,
  ) {
    const { checkout, lander, pauses, recorder, emit } = parts;
    const wake = () => this.wake();
    this.holds = new HeldStories(parts, wake);
    this.active = new ActiveStories(checkout, emit, wake);
    this.rivals = new Rivals(parts);
    this.closed = new ClosedStories(parts, (id) => this.active.has(id));
    this.reconciler = new Reconciler(parts, this.holds, this.closed);
    recorder.subscribe(lander.follow(wake));
    pauses.onPause(() => this.putOffLandings());
  }

  /** Fills free slots with stories until the loop is stopped, and returns why it was. */
  async run(): Promise<Ending> {
    const { signal } = this.parts.stopping;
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
        if (this.finishing && this.active.ids.length === 0) this.parts.stopping.abort(this.finishing);
        else if (!(await this.turn())) await woken;
      }
    } catch (error) {
      this.parts.stopping.abort({ reason: causeOf(error), exit: EXIT.failed });
    }
    await this.active.settled();
    clearInterval(tick);
    return signal.reason;
  }

  /** Looks again, since something may have changed: the backlog, the checkout, or what the operator wants. */
  poke(): void {
    this.parts.recorder.restoreSnapshot();
    this.wake();
    this.active.cancelOverruled();
  }

  /** Lets the loop go on, and tries again whatever it had given up on. */
  go(mode: "running" | "stepping"): void {
    this.holds.releaseAll();
    this.tally.blockedInARow = 0;
    this.ignoresStash = this.stashedSince !== undefined;
    this.parts.pauses.set(mode);
    this.wake();
  }

  /** Cancels the landings under way, which cost nothing to repeat. They would sweep away what the operator edits in a pause. */
  private putOffLandings(): void {
    for (const id of this.active.landing) if (!this.holds.isRechecked(id)) this.active.abort(id);
  }

  /** Starts one story's next step. False if there is nothing to start until something changes. */
  private async turn(): Promise<boolean> {
    const { checkout, pauses } = this.parts;
    if (!this.mayStart()) return false;
    const away = await wrongBranchReason(checkout);
    if (away) return this.needPerson(away);
    if ((await this.waitsForStash()) || !this.backlogToDispatch()) return false;
    const halfLanded = await this.reconciler.finishLanding();
    if (halfLanded) return this.needPerson(halfLanded);

    const backlog = this.backlogToDispatch();
    if (!backlog || !this.mayStart()) return false;
    const next = this.pick(backlog);
    if (!next) return this.active.ids.length === 0 && this.idle(backlog);

    if (!this.holds.isRechecked(next)) {
      this.isIdle = false;
      pauses.setIdle(undefined);
    }
    this.active.start(next, (story) => this.workOn(story));
    return true;
  }

  private mayStart(): boolean {
    const { pauses, stopping } = this.parts;
    if (pauses.mode === "paused" || this.finishing || stopping.signal.aborted) return false;
    return this.hasFreeSlot() || this.holds.anyIsDue;
  }

  /** Chooses the next story. Rechecking a held one costs no agent and so takes no slot, but rechecks go one at a time. */
  private pick(backlog: Backlog): string | undefined {
    const { active, holds } = this;
    const mayWork = this.hasFreeSlot();
    const mayRecheck = !active.ids.some((id) => holds.isRechecked(id));
    const ready = survey(backlog, holds.byStory)
      .ready.map(({ story }) => story)
      .filter(({ id }) => this.isAskedFor(id) && !active.has(id));
    const working = backlog.stories.filter(({ id }) => active.has(id));
    const { hive } = this.parts;
    // A stage that an earlier loop left with a worker holds a slot there, and stops unless it is taken up.
    const away = hive && mayWork && ready.find((story) => story.status !== "todo" && hive.isAway(story));
    if (away) return away.id;
    const hasRoom = hive?.roomBeside(working.filter(({ id }) => !holds.isRechecked(id))) ?? (() => true);
    const mayStart = (story: Story) => (holds.isRechecked(story.id) ? mayRecheck : mayWork && hasRoom(story));
    return this.rivals.choose(ready, working, mayStart)?.id;
  }

  private readonly isAskedFor = (id: string) => (this.goal?.story ?? id) === id;

  private hasFreeSlot(): boolean {
    const { holds, goal, tally } = this;
    const { pauses, concurrency } = this.parts;
    const most = pauses.mode === "stepping" ? 1 : concurrency();
    const working = this.active.ids.filter((id) => !holds.isRechecked(id));
    return working.length < slotsFor(goal ?? {}, tally, { most, watched: holds.watched.length });
  }

  private async workOn(story: ActiveStory): Promise<void> {
    const { checkout, stopping, emit } = this.parts;
    const { id } = story;
    const signal = AbortSignal.any([stopping.signal, story.abort.signal]);
    try {
      const turn: Turn = {
        signal,
        hasSlot: !this.holds.isRechecked(id),
        rivals: this.rivals,
        onStep: (step) => Object.assign(story, { step }),
      };
      this.afterStage(id, await work(this.parts, id, turn));
    } catch (error) {
      // A backlog that broke in mid-stage is the next turn's business. Whatever was decided stays pending.
      if (signal.aborted || !checkout.backlog.readIfValid()) return;
      if (error instanceof LaterFormatError) return this.hold(id, { kind: "person", reason: error.message });
      if (codeOf(error) === "ENOSPC") return stopping.abort({ reason: causeOf(error), exit: EXIT.failed });
      emit({ type: "notice", level: "error", story: id, text: causeOf(error) });
      this.hold(id, { reason: causeOf(error), kind: "person" });
      this.needPerson(`${id}: ${causeOf(error)}`, error instanceof UserError ? error.exit : EXIT.failed);
    }
  }

  private afterStage(id: string, result: WorkResult): void {
    const { goal, tally } = this;
    const { pauses } = this.parts;
    const { ran, hold } = result;
    if (hold) this.hold(id, hold);
    else this.holds.release(id);
    tally.add(id, result);

    const reached = goal && goalReached(goal, tally);
    if (hold?.kind === "project") this.needPerson(hold.reason);
    else if (tally.blockedInARow >= MOST_BLOCKED) this.needPerson(BLOCKED_IN_A_ROW);
    else if (reached) this.finishing ??= reached;
    else if (ran && pauses.mode === "stepping" && !this.finishing) pauses.set("paused");
  }

  private hold(id: string, hold: Hold): void {
    const story = this.parts.checkout.backlog.readIfValid()?.stories.find((each) => each.id === id);
    if (story) this.holds.add(story, hold);
  }

  /** Waits, pauses or ends, as fits a loop that has no story to start. */
  private idle({ stories }: Backlog): false {
    const { goal } = this;
    const { lander, paths, pauses, stopping, emit } = this.parts;
    const watched = this.holds.watched.filter(this.isAskedFor);
    if (this.holds.unserved.some(this.isAskedFor) && pauses.mode !== "paused") {
      pauses.setIdle("waiting for a worker");
      return false;
    }
    const reason = lander.whyWaiting(watched.length);
    if (reason && watched.length > 0 && pauses.mode === "running") {
      if (goal?.step) stopping.abort({ reason, exit: EXIT.ok });
      else pauses.setIdle(reason);
      return false;
    }
    const ending = idleEnding(stories, goal);
    // With one story asked for, others may well be eligible.
    if (!this.isIdle && !goal?.story) emit({ type: "loop.idle", reason: ending.reason });
    this.isIdle = true;
    const isPlanning = goal && runningProposals(paths).length > 0;
    const busyWith = isPlanning ? "waiting for a proposal" : lander.whyWaiting(0);
    if (goal && busyWith) pauses.setIdle(busyWith);
    else if (goal) stopping.abort(ending);
    else if (pauses.mode === "stepping") pauses.set("paused", `Nothing to run: ${ending.reason}.`);
    else pauses.setIdle(ending.reason);
    return false;
  }

  /** Pauses the loop, or ends a headless one once the stages in flight, which are paid for, have finished. */
  private needPerson(reason: string, exit: ExitCode = EXIT.needsPerson): false {
    if (this.goal) this.finishing ??= { reason, exit };
    else if (!this.finishing) this.parts.pauses.set("paused", reason);
    this.wake();
    return false;
  }

  /** Whether the operator has stashed the backlog. The loop then waits for it, until they resume in spite of that. */
  private async waitsForStash(): Promise<boolean> {
    const { checkout, pauses, emit } = this.parts;
    if (this.ignoresStash) await checkout.stash.dismiss();
    this.ignoresStash = false;
    if (!(await checkout.stash.holdsFile())) {
      this.stashedSince = undefined;
      return false;
    }
    if (this.stashedSince === undefined) emit({ type: "notice", level: "warning", text: STASHED });
    this.stashedSince ??= awakeMs();
    if (this.active.ids.length > 0) return true;
    if (this.goal && awakeMs() - this.stashedSince > GRACE_MS) this.needPerson(STASHED);
    else pauses.setIdle("the backlog is stashed");
    return true;
  }

  /** Reads the backlog. A broken one gives undefined: it stops dispatch, and is never written to. */
  private backlogToDispatch(): Backlog | undefined {
    const { checkout, pauses, emit } = this.parts;
    try {
      const backlog = checkout.backlog.read();
      this.brokenSince = undefined;
      return backlog;
    } catch (error) {
      const reason = messageOf(error);
      if (this.brokenSince === undefined && this.goal) emit({ type: "notice", level: "warning", text: reason });
      this.brokenSince ??= awakeMs();
      if (this.active.ids.length > 0) return undefined;
      if (this.goal && awakeMs() - this.brokenSince > GRACE_MS) this.parts.stopping.abort({ reason, exit: EXIT.usage });
      else pauses.setIdle("the backlog cannot be read");
      return undefined;
    }
  }
}
