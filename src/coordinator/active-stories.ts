// The stories that are being worked on right now, and the means to cancel one.

import { setTimeout as delay } from "node:timers/promises";
import type { Checkout } from "../landing/checkout.ts";
import { awayReason } from "../landing/checkout.ts";
import type { Emit } from "../workflow/event.ts";
import { isAnotherStory, type Wording } from "../workflow/identity.ts";
import { skipsPlan } from "../workflow/planning.ts";
import type { Activity } from "../workflow/stages.ts";
import { isPhase } from "../workflow/stages.ts";
import type { Status } from "../workflow/story.ts";

/** An editor may save in two steps, so what looks like a moved story is looked at again after this long. */
const SECOND_LOOK_MS = 300;

export interface ActiveStory {
  id: string;
  abort: AbortController;
  /** The step under way, and the status that the story must keep for it to go on. */
  step?: { status: Status; asked: Wording; activity?: Activity };
}

export class ActiveStories {
  private readonly active = new Map<string, ActiveStory & { done: Promise<void> }>();

  constructor(
    private readonly checkout: Checkout,
    private readonly emit: Emit,
    private readonly onEnd: () => void,
  ) {}

  get ids(): string[] {
    return [...this.active.keys()];
  }

  has(id: string): boolean {
    return this.active.has(id);
  }

  /** Marks a story as active for as long as `task` runs, which must not reject. */
  start(id: string, task: (story: ActiveStory) => Promise<void>): void {
    const story = { id, abort: new AbortController() };
    const done = task(story).finally(() => {
      this.active.delete(id);
      this.onEnd();
    });
    this.active.set(id, Object.assign(story, { done }));
  }

  abort(id: string): void {
    this.active.get(id)?.abort.abort();
  }

  /** Aborts the work on a story, and resolves when that has ended. */
  async end(id: string): Promise<void> {
    this.abort(id);
    await this.active.get(id)?.done;
  }

  async settled(): Promise<void> {
    await Promise.all([...this.active.values()].map(({ done }) => done));
  }

  /** The stories whose step under way is their landing. */
  get landing(): string[] {
    return this.ids.filter((id) => this.active.get(id)?.step?.activity === "land");
  }

  /** Cancels each stage that an edit to the backlog has left without a purpose: the person wins. Its work is kept. */
  cancelOverruled(): void {
    // If the backlog is unreadable for now, the stage goes on, and its result waits for the file to be mended.
    for (const story of this.active.values()) this.cancelIfOverruled(story).catch(() => {});
  }

  private async cancelIfOverruled(story: ActiveStory): Promise<void> {
    if (!this.whyCancel(story)) return;
    await delay(SECOND_LOOK_MS);
    // Another branch has another backlog, and a stash leaves an older one.
    const text = (await awayReason(this.checkout)) ? undefined : this.whyCancel(story);
    if (!text) return;
    this.emit({ type: "notice", level: "info", story: story.id, text });
    story.abort.abort();
  }

  private whyCancel({ id, step, abort }: ActiveStory): string | undefined {
    if (!step || abort.signal.aborted || !this.active.has(id)) return undefined;
    const now = this.checkout.backlog.find(id);
    if (now?.status !== step.status) return "The story was moved in the backlog, so its stage is cancelled.";
    if (isAnotherStory(now, step)) return "Another story has taken its id, so its stage is cancelled.";
    const isSkipped = skipsPlan(now) && isPhase(step.activity);
    return isSkipped ? "The story goes straight to the engineer, so its planning is cancelled." : undefined;
  }
}
