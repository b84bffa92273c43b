// The pull requests that belong to no running story: the rolling one, reverts, and those of stories that have stopped.

import { messageOf } from "../../base/errors.ts";
import type { InTurn } from "../../base/one-at-a-time.ts";
import type { StoryStore } from "../../record/story-store.ts";
import type { Event } from "../../workflow/event.ts";
import type { Hold } from "../../workflow/hold.ts";
import type { Workspaces } from "../../workspace/workspaces.ts";
import { awayReason } from "../checkout.ts";
import type { BaseMoves } from "../moves.ts";
import type { GitHubConnection } from "./connection.ts";
import { isOutage } from "./connection.ts";
import { followTrunk, isBehind } from "./follow.ts";
import { needsParking, park } from "./park.ts";
import { followRecords, sendRecords } from "./records.ts";
import { isDeclined, RECORDS_BRANCH, storyOn } from "./sent.ts";

const RECORDS = "The pull request with the backlog and the changelog";
/** How long to wait after a failure, in units of `pr.poll`. */
const RETRY = 20;

interface PollerParts {
  moves: BaseMoves;
  workspaces: Workspaces;
  store: StoryStore;
  /** Runs a task when nothing else is moving the base. */
  inTurn: InTurn;
  followRevert(id: string, signal: AbortSignal): Promise<Hold | undefined>;
}

/** Polls those requests in rounds, beside the stories. It does nothing until it hears that the loop runs. */
export class PullRequestPoller {
  private readonly abort = new AbortController();
  /** What each task last waited for, and when it is due again. */
  private readonly waits = new Map<string, { isWatched: boolean; due: number }>();
  private round?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private isAwake = false;
  private isPoked = false;
  private isClosing = false;
  /** When the rolling request is to be sent. `soon` waits until no story has a request open, since each merge of the records leaves those behind the base. */
  private recordsDue?: "soon" | "now";

  constructor(
    private readonly github: GitHubConnection,
    private readonly parts: PollerParts,
    /** Called after each round. */
    private readonly onRest: () => void,
  ) {}

  /** Whether something is under way that will end with no person's help. */
  get isBusy(): boolean {
    return this.round !== undefined || [...this.waits.values()].some(({ isWatched }) => isWatched);
  }

  /** Sends what is still to be sent, without waiting for its merge. */
  async close(interrupt: AbortSignal): Promise<void> {
    const end = () => this.abort.abort();
    if (interrupt.aborted) end();
    interrupt.addEventListener("abort", end);
    this.recordsDue &&= "now";
    this.isClosing = true;
    this.poke();
    await this.round;
    end();
    clearTimeout(this.timer);
  }

  /** Takes in one of the loop's events, and starts a round if it calls for one. */
  hear(event: Event): void {
    const starts = event.type === "pr.opened" || (event.type === "loop.state" && event.state === "running");
    if (starts) this.isAwake = true;
    else if (event.type === "loop.idle") this.recordsDue = "now";
    else if (event.type !== "story.transition") return;
    else if (event.to === "uat" || event.to === "blocked") this.recordsDue ??= "soon";
    // A request that waits is polled less and less often, but news need not wait for that.
    if (this.recordsDue) this.waits.delete(RECORDS);
    if (!this.isClosing) this.poke();
  }

  private poke(): void {
    if (!this.isAwake || this.abort.signal.aborted) return;
    this.isPoked = true;
    this.round ??= this.runRounds();
  }

  private async runRounds(): Promise<void> {
    clearTimeout(this.timer);
    do {
      // What set this off is part of a step that is still being recorded.
      await this.parts.inTurn(async () => {});
      this.isPoked = false;
      await this.doRound().catch(() => {});
    } while (this.isPoked && !this.abort.signal.aborted);
    this.round = undefined;
    if (!this.isClosing) this.timer = setTimeout(() => this.poke(), this.github.pollMs).unref();
    this.onRest();
  }

  /** Does all that is due, and otherwise asks nothing of GitHub. It fails only on a broken backlog, which the scheduler reports. */
  private async doRound(): Promise<void> {
    const { github } = this;
    const { moves, store, inTurn, followRevert } = this.parts;
    const { signal } = this.abort;
    if (await awayReason(github.checkout)) return this.waits.clear();
    const { stories } = github.checkout.backlog.read();
    const tasks = new Map<string, () => Promise<Hold | undefined>>();
    let hasOpenStory = false;
    for (const sent of github.sent.all()) {
      const reverted = storyOn("revert", sent.branch);
      if (reverted && !isDeclined(sent))
        tasks.set(`The revert of ${reverted}`, () => inTurn(() => followRevert(reverted, signal)));
      const id = storyOn("story", sent.branch);
      const story = stories.find((each) => each.id === id);
      if (story?.status === "testing") hasOpenStory = true;
      if (id && needsParking(store, sent, story))
        tasks.set(`The pull request of ${id}`, () => park(github, store, sent, story));
    }
    const isDue = this.recordsDue === "now" || (this.recordsDue === "soon" && !hasOpenStory);
    const records = github.sent.read(RECORDS_BRANCH);
    if (isDue || (records && !isDeclined(records))) tasks.set(RECORDS, () => this.tendRecords(isDue));

    for (const name of this.waits.keys()) if (!tasks.has(name)) this.waits.delete(name);
    for (const [name, task] of tasks) await this.attempt(name, task);
    if (await isBehind(github.checkout)) await inTurn(() => followTrunk(github, moves));
  }

  /** Runs a task if it is due, and notes what it then waits for. */
  private async attempt(name: string, task: () => Promise<Hold | undefined>): Promise<void> {
    const { github } = this;
    if ((this.waits.get(name)?.due ?? 0) > Date.now() || this.abort.signal.aborted) return;
    const hold: Hold | undefined = await github.retryOnOutage(name, task).catch((error) => ({
      reason: messageOf(error),
      kind: "person",
    }));
    if (this.abort.signal.aborted) return;
    const isWatched = hold?.kind === "remote";
    if (hold) this.waits.set(name, { isWatched, due: Date.now() + (hold.after ?? RETRY * github.pollMs) });
    else this.waits.delete(name);
    github.warnOnce(name, hold && !isWatched ? `${name} is held up. ${hold.reason}` : undefined);
  }

  private async tendRecords(isDue: boolean): Promise<Hold | undefined> {
    const { github } = this;
    const { signal } = this.abort;
    const before = await followRecords(github, signal);
    if (!isDue && before !== "update") return before;

    this.recordsDue = undefined;
    const isSent = await sendRecords(github, this.parts, signal, { again: before === "update" }).catch((error) => {
      // Anything else would only fail again, and so waits for the next change.
      if (isOutage(error)) this.recordsDue = "now";
      throw error;
    });
    const after = isSent ? await followRecords(github, signal) : before;
    return after === "update" ? { reason: "It cannot be brought up to date. Close it.", kind: "person" } : after;
  }
}
