// The stories that the loop holds. They are forgotten with the process, so that every start tries them again.

import { whyNotFastForward } from "../git/fast-forward.ts";
import type { Repository } from "../git/repository.ts";
import type { Emit } from "../workflow/event.ts";
import type { Hold, Holds } from "../workflow/hold.ts";
import { isReworded, type Wording, wordingOf } from "../workflow/identity.ts";
import type { Backlog, Status, Story } from "../workflow/story.ts";
import type { PlanApproval } from "./plan-approval.ts";
export class HeldStories {
  private readonly held = new Map<string, Hold & { status: Status; wording: Wording; isDue?: boolean }>();

  constructor(
    private readonly parts: { repository: Repository; plans: PlanApproval; emit: Emit },
    private readonly onDue: () => void,
  ) {}

  /** The holds in the form that selection takes. A story that is due for a look is left out, though it shows as held. */
  get byStory(): Holds {
    return Object.fromEntries([...this.held].filter(([, { isDue }]) => !isDue));
  }

  /** The stories that will go on with no person's help. */
  get watched(): string[] {
    return [...this.held].filter(([, { kind }]) => kind === "remote").map(([id]) => id);
  }

  get anyIsDue(): boolean {
    return [...this.held.values()].some(({ isDue }) => isDue);
  }

  /** Whether the story's hold is one that is looked at again from time to time, which needs no agent and no slot. */
  isRechecked(id: string): boolean {
    return this.held.get(id)?.after !== undefined;
  }

  /** Holds a story, and says so unless it was held for that reason already. */
  add(story: Story, hold: Hold): void {
    const { id, status } = story;
    const before = this.held.get(id);
    const entry = { ...hold, status, wording: wordingOf(story), isDue: false };
    this.held.set(id, entry);
    if (before?.reason !== hold.reason || before.status !== status)
      this.parts.emit({ type: "story.held", story: id, status, kind: hold.kind, reason: hold.reason });
    if (hold.after === undefined) return;
    setTimeout(() => {
      entry.isDue = true;
      this.onDue();
    }, hold.after).unref();
  }

  /** Lifts the hold on a story. False if it had none. */
  release(id: string): boolean {
    const wasHeld = this.held.delete(id);
    if (wasHeld) this.parts.emit({ type: "story.released", story: id });
    return wasHeld;
  }

  /** Has every held story tried again, but for those whose plan waits for an answer. */
  releaseAll(): void {
    for (const [id, hold] of this.held) {
      if (hold.after !== undefined) hold.isDue = true;
      else if (hold.kind !== "plan") this.release(id);
    }
  }

  /** Lifts the holds on stories that a person has moved or reworded, and those whose cause has gone. */
  async review(backlog: Backlog): Promise<void> {
    const held = [...this.held];
    if (held.length === 0) return;
    const stories = new Map(backlog.stories.filter(({ id }) => this.held.has(id)).map((story) => [story.id, story]));
    for (const [id, hold] of held) {
      const story = stories.get(id);
      if (this.held.get(id) !== hold) continue;
      if (story?.status !== hold.status) this.release(id);
      // One that is looked at from time to time finds that out by itself.
      else if (hold.after === undefined && isReworded(story, hold.wording)) this.release(id);
      else if (hold.kind === "plan" && !this.parts.plans.holdOn(story)) this.release(id);
      else if (hold.kind === "checkout") await this.retry(story, hold);
    }
  }

  private async retry(story: Story, hold: Hold): Promise<void> {
    const reason = await whyNotFastForward(this.parts.repository, hold.files ?? []).catch(() => hold.reason);
    if (!reason) this.release(story.id);
    else if (reason !== hold.reason && this.held.has(story.id)) this.add(story, { ...hold, reason });
  }
}
