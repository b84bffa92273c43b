// Under `landing: pr`, the work that belongs to no running story: the rolling request, reverts, and stories that have stopped.

import { messageOf } from "../../base/errors.ts";
import type { Event } from "../../workflow/event.ts";
import type { Hold } from "../../workflow/hold.ts";
import { type LockedWorkshop, wrongBranchReason } from "../workshop.ts";
import { isDeclined } from "./escort.ts";
import { followTrunk, isBehind } from "./follow.ts";
import { needsParking, park } from "./park.ts";
import { followRecords, sendRecords } from "./records.ts";
import { isOnline, isOutage, type Online, pollOf, retryOnOutage, warnOnce } from "./remote.ts";
import { followRevert } from "./revert.ts";
import { allSent, RECORDS_BRANCH, readSent, storyOn } from "./sent.ts";

const RECORDS = "The pull request with the backlog and the changelog";
/** After a failure, in units of `pr.poll`. */
const RETRY = 20;

/** `onRest` is called after each round. Nothing is done before the loop first runs. */
export function startUpkeep(shop: LockedWorkshop, onRest: () => void): PullRequestPoller | undefined {
  return isOnline(shop) ? new PullRequestPoller(shop, onRest) : undefined;
}

export class PullRequestPoller {
  private readonly abort = new AbortController();
  /** What each task last waited for, and when it is due again. */
  private readonly waits = new Map<string, { isWatched: boolean; due: number }>();
  private round?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private isAwake = false;
  private isPoked = false;
  private isClosing = false;
  /** `soon` waits until no story has a request open, since each merge of the records leaves those behind the base. */
  private recordsDue?: "soon" | "now";

  constructor(
    private readonly shop: Online<LockedWorkshop>,
    private readonly onRest: () => void,
  ) {
    shop.recorder.subscribe((event) => this.hear(event));
  }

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

  private hear(event: Event): void {
    const starts = event.type === "pr.opened" || (event.type === "loop.state" && event.state === "running");
    if (starts) this.isAwake = true;
    else if (event.type === "loop.idle") this.recordsDue = "now";
    else if (event.type !== "story.transition") return;
    else if (event.to === "uat" || event.to === "blocked") this.recordsDue ??= "soon";
    // A request that waits is looked at less and less often, but news need not wait for that.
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
      await this.shop.withBase(async () => {});
      this.isPoked = false;
      await this.doRound().catch(() => {});
    } while (this.isPoked && !this.abort.signal.aborted);
    this.round = undefined;
    if (!this.isClosing) this.timer = setTimeout(() => this.poke(), pollOf(this.shop)).unref();
    this.onRest();
  }

  /** It fails only while the backlog is unreadable, which the scheduler reports. With nothing due it asks nothing of GitHub. */
  private async doRound(): Promise<void> {
    const { shop } = this;
    const { signal } = this.abort;
    if (await wrongBranchReason(shop)) return this.waits.clear();
    const { stories } = shop.backlog.read();
    const tasks = new Map<string, () => Promise<Hold | undefined>>();
    let hasOpenStory = false;
    for (const sent of allSent(shop)) {
      const reverted = storyOn("revert", sent.branch);
      if (reverted && !isDeclined(sent))
        tasks.set(`The revert of ${reverted}`, () => shop.withBase(() => followRevert(shop, reverted, signal)));
      const id = storyOn("story", sent.branch);
      const story = stories.find((each) => each.id === id);
      if (story?.status === "testing") hasOpenStory = true;
      if (id && needsParking(shop, sent, story)) tasks.set(`The pull request of ${id}`, () => park(shop, sent, story));
    }
    const isDue = this.recordsDue === "now" || (this.recordsDue === "soon" && !hasOpenStory);
    const records = readSent(shop, RECORDS_BRANCH);
    if (isDue || (records && !isDeclined(records))) tasks.set(RECORDS, () => this.tendRecords(isDue));

    for (const name of this.waits.keys()) if (!tasks.has(name)) this.waits.delete(name);
    for (const [name, task] of tasks) await this.attempt(name, task);
    if (await isBehind(shop)) await shop.withBase(() => followTrunk(shop));
  }

  private async attempt(name: string, task: () => Promise<Hold | undefined>): Promise<void> {
    const { shop } = this;
    if ((this.waits.get(name)?.due ?? 0) > Date.now() || this.abort.signal.aborted) return;
    const hold: Hold | undefined = await retryOnOutage(shop, name, task).catch((error) => ({
      reason: messageOf(error),
      kind: "person",
    }));
    if (this.abort.signal.aborted) return;
    const isWatched = hold?.kind === "remote";
    if (hold) this.waits.set(name, { isWatched, due: Date.now() + (hold.after ?? RETRY * pollOf(shop)) });
    else this.waits.delete(name);
    warnOnce(shop, name, hold && !isWatched ? `${name} is held up. ${hold.reason}` : undefined);
  }

  private async tendRecords(isDue: boolean): Promise<Hold | undefined> {
    const { shop } = this;
    const { signal } = this.abort;
    const before = await followRecords(shop, signal);
    if (!isDue && before !== "update") return before;

    this.recordsDue = undefined;
    const isSent = await sendRecords(shop, signal, { again: before === "update" }).catch((error) => {
      // Anything else would only fail again, and so waits for the next change.
      if (isOutage(error)) this.recordsDue = "now";
      throw error;
    });
    const after = isSent ? await followRecords(shop, signal) : before;
    return after === "update" ? { reason: "It cannot be brought up to date. Close it.", kind: "person" } : after;
  }
}
