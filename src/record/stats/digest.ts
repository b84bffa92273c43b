// Folds the journal into what each story took. Memory grows with the stories, not with the events.

import { OWN_DEFAULT } from "../../workflow/backends.ts";
import { addUsage, NO_USAGE, type Usage } from "../../workflow/cost.ts";
import type { Event, EventOf } from "../../workflow/event.ts";
import { isGate, isStage } from "../../workflow/stages.ts";

export interface StoryHistory {
  id: string;
  cost: number;
  /** `cost` leaves out agents that said nothing of theirs. */
  costUnknown?: true;
  /** Who first played each role for it, and what the role has cost in all. */
  cast: Map<string, Player>;
  /** Working time until it first landed, and after that. */
  cycleMs: number;
  reworkMs: number;
  startedAt?: string;
  landedAt?: string;
  /** How many times the engineer ran. */
  attempts: number;
  rejections: number;
  /** How often it was taken up again after it had landed. */
  reworks: number;
  wasBlocked: boolean;
  /** Before it first landed: whether an attempt failed, and whether the engineer was then given another model. */
  setBack: boolean;
  escalated: boolean;
  /** Landings that reached the base, and those that sent the story back. */
  merges: { succeeded: number; failed: number };
}

export interface Player {
  backend: string;
  model: string;
  cost: number;
  costUnknown?: true;
}

export interface Spending {
  cost: number;
  calls: number;
  usage: Usage;
}

/** What is known of a story between its events. Times are on the working clock. */
interface Underway {
  since?: number;
  lastSeen: number;
  stage?: { name: string; since: number };
  run?: string;
  engineerModel?: string;
  isLanding?: boolean;
}

export class JournalDigest {
  readonly stories = new Map<string, StoryHistory>();
  readonly stages = new Map<string, { runs: number; ms: number }>();
  readonly roles = new Map<string, Spending>();
  readonly models = new Map<string, Spending>();
  readonly pulls = new Map<number, "open" | "merged" | "closed">();
  readonly returns = { ci: 0, format: 0, review: 0, conflict: 0 };
  costUnknown?: true;
  from?: string;
  to?: string;

  /** The working clock: it stands still while the loop is paused, and while there is none. */
  #clock = 0;
  #ticks = true;
  /** The loop's main back end. Release 0.1.0 names none for a stage. */
  #backend = "unknown";
  readonly #underway = new Map<string, Underway>();
  readonly #runs = new Map<string | undefined, { role: string; story?: StoryHistory; unnamedCalls: number }>();

  add(event: Event): void {
    // A killed loop's last sign of life is its last event, and these may come from a command long after.
    if (!event.run && !/^(loop|pr)\.|^landing\.(start|end)|^story\.(transition|landed|held)/.test(event.type)) return;
    if (event.type === "story.transition" && event.to === "blocked" && !this.#isOpen(event.story)) return;
    if (event.type === "loop.start") this.#restart(event.backend);
    else if (this.#ticks && this.to) this.#clock += Math.max(0, Date.parse(event.ts) - Date.parse(this.to));
    this.from ??= event.ts;
    this.to = event.ts;

    if (event.type === "loop.state") this.#ticks = event.state === "running" || event.state === "waiting";
    else if (event.type === "loop.end") this.#ticks = false;
    else if (event.type === "model.usage") this.#spend(event);
    else if (event.type === "stage.start") {
      const story = event.story && isStage(event.stage) ? this.#story(event.story) : undefined;
      const { role, backend = this.#backend, model } = event;
      this.#runs.set(event.run, { role, story, unnamedCalls: 0 });
      if (!story?.cast.has(role)) story?.cast.set(role, { backend, model, cost: 0 });
    } else if (event.type === "stage.end") this.#endRun(event);
    else if (event.story && !event.run) this.#story(event.story);

    const story = this.stories.get(event.story ?? "");
    const now = this.#underway.get(event.story ?? "");
    if (!story || !now) return;
    this.#follow(story, now, event);
    now.lastSeen = this.#clock;
  }

  #follow(story: StoryHistory, now: Underway, event: Event): void {
    switch (event.type) {
      case "story.transition":
        // A person took it out of an earlier cycle, which left no event.
        if (event.from === "todo") this.#close(story, now, now.lastSeen);
        // The operator's wish for a change is no failure to merge.
        if (event.cause === "operator") now.isLanding = false;
        if (event.to === "in_progress" || event.to === "blocked") this.#landingEnds(story, now, "failed");
        if (event.to === "in_progress") this.#open(story, now, event.ts);
        if (event.to !== "blocked") break;
        story.wasBlocked = true;
        story.setBack ||= !story.landedAt;
        this.#close(story, now);
        break;
      case "stage.start":
        this.#open(story, now, event.ts);
        this.#beginStage(now, event.stage, event.run !== now.run);
        if (event.run !== now.run) this.#noteAttempt(story, now, event);
        now.run = event.run;
        break;
      case "landing.start":
        this.#open(story, now, event.ts);
        this.#beginStage(now, "land", !now.isLanding);
        now.isLanding = true;
        break;
      case "stage.end":
      case "landing.end":
        if (isRejection(event)) story.rejections++;
        this.#endStage(now);
        break;
      case "pr.opened":
        this.#open(story, now, event.ts);
        this.pulls.set(event.number, "open");
        now.isLanding = true;
        break;
      case "pr.returned":
        this.returns[event.cause]++;
        // Formatting is mended without an agent, and the landing goes on.
        if (event.cause !== "format") this.#landingEnds(story, now, "failed");
        story.setBack ||= !story.landedAt && (event.cause === "ci" || event.cause === "review");
        break;
      case "pr.ended":
        this.pulls.set(event.number, event.merged ? "merged" : "closed");
        if (!event.merged) this.#landingEnds(story, now, "failed");
        break;
      case "story.landed":
        // A recovery may say it a second time.
        now.isLanding = now.since !== undefined || !story.landedAt;
        this.#landingEnds(story, now, "succeeded");
        this.#close(story, now);
        story.landedAt ??= event.ts;
        break;
    }
  }

  #noteAttempt(story: StoryHistory, now: Underway, { stage, attempt, model }: EventOf<"stage.start">): void {
    const followsFailure = attempt > 1 && !story.landedAt;
    story.setBack ||= followsFailure;
    if (stage !== "implement") return;
    story.attempts++;
    story.escalated ||= followsFailure && model !== (now.engineerModel ?? model);
    now.engineerModel = model;
  }

  #spend({ run, subAgent, model, usage, cost, isCorrection }: EventOf<"model.usage">): void {
    const played = this.#runs.get(run);
    const { role = "unknown", story } = played ?? {};
    if (story) story.cost += cost;
    const player = story?.cast.get(role);
    if (player) player.cost += cost;
    if (player?.model === OWN_DEFAULT && !subAgent) player.model = model;
    const charge = (accounts: Map<string, Spending>, name: string) => {
      const before = accounts.get(name) ?? { cost: 0, calls: 0, usage: NO_USAGE };
      const calls = before.calls + (isCorrection ? 0 : 1);
      accounts.set(name, { cost: before.cost + cost, calls, usage: addUsage(before.usage, usage) });
    };
    charge(this.roles, subAgent ?? role);
    charge(this.models, model);
    // Calls that were estimated before the agent named its model are that model's.
    const [unnamed, named] = [this.models.get(OWN_DEFAULT), this.models.get(model)];
    if (!played) return;
    if (model === OWN_DEFAULT) played.unnamedCalls += isCorrection ? 0 : 1;
    else if (isCorrection && unnamed && named) {
      named.calls += played.unnamedCalls;
      unnamed.calls -= played.unnamedCalls;
      played.unnamedCalls = 0;
      if (unnamed.calls === 0) this.models.delete(OWN_DEFAULT);
    }
  }

  #endRun({ run, role, costUnknown }: EventOf<"stage.end">): void {
    const { story } = this.#runs.get(run) ?? {};
    this.#runs.delete(run);
    if (!costUnknown) return;
    this.costUnknown = true;
    for (const account of [story, story?.cast.get(role)]) if (account) account.costUnknown = true;
  }

  /**
   * Handles a loop's start. What a killed loop left open ended with its last event. The new one starts paused, and
   * does not say so.
   */
  #restart(backend: string): void {
    this.#backend = backend;
    for (const { story } of this.#runs.values()) this.#endStage(this.#underway.get(story?.id ?? ""));
    this.#runs.clear();
    this.#ticks = false;
  }

  #isOpen(id = ""): boolean {
    return this.#underway.get(id)?.since !== undefined;
  }

  #open(story: StoryHistory, now: Underway, ts: string): void {
    if (now.since === undefined && story.landedAt) story.reworks++;
    story.startedAt ??= ts;
    now.since ??= this.#clock;
  }

  #close(story: StoryHistory, now: Underway, until = this.#clock): void {
    story[story.landedAt ? "reworkMs" : "cycleMs"] += until - (now.since ?? until);
    now.since = undefined;
    now.isLanding = false;
  }

  #landingEnds(story: StoryHistory, now: Underway, outcome: keyof StoryHistory["merges"]): void {
    if (now.isLanding) story.merges[outcome]++;
    now.isLanding = false;
  }

  /** Starts timing a stage. A run that is taken up again after a restart is not new, and counts once. */
  #beginStage(now: Underway, name: string, isNew: boolean): void {
    this.#endStage(now, now.lastSeen);
    const { runs, ms } = this.stages.get(name) ?? { runs: 0, ms: 0 };
    this.stages.set(name, { runs: runs + Number(isNew), ms });
    now.stage = { name, since: this.#clock };
  }

  #endStage(now: Underway | undefined, until = this.#clock): void {
    const total = this.stages.get(now?.stage?.name ?? "");
    if (!now?.stage || !total) return;
    total.ms += until - now.stage.since;
    now.stage = undefined;
  }

  #story(id: string): StoryHistory {
    const known = this.stories.get(id);
    if (known) return known;
    const counts = { cost: 0, cycleMs: 0, reworkMs: 0, attempts: 0, rejections: 0, reworks: 0 };
    const flags = { wasBlocked: false, setBack: false, escalated: false };
    const story = { id, ...counts, ...flags, cast: new Map(), merges: { succeeded: 0, failed: 0 } };
    this.stories.set(id, story);
    this.#underway.set(id, { lastSeen: this.#clock });
    return story;
  }
}

/**
 * Whether an event is a rejection of code, not of a plan. It goes by the stage's result, since a stage that is
 * interrupted and taken up again has its verdict twice.
 */
export function isRejection(event: Event): boolean {
  return event.type === "stage.end" && isGate(event.stage) && event.result === "rejected";
}
