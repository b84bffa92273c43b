// The stories that the loop holds. They are forgotten with the process, so that every start tries them again.
import type { Hold } from "../domain/problem.ts";
import type { Backlog, Status, Story } from "../domain/story.ts";
import { obstacleTo } from "../git/fast-forward.ts";
import type { Workshop } from "./workshop.ts";

export class Holds {
  private readonly held = new Map<string, Hold & { status: Status }>();

  constructor(private readonly shop: Workshop) {}

  /** In the form that selection takes. */
  get byStory(): Record<string, { status: Status; reason: string }> {
    return Object.fromEntries(this.held);
  }

  add({ id, status }: Story, hold: Hold): void {
    this.held.set(id, { ...hold, status });
    this.shop.emit({ type: "story.held", story: id, status, reason: hold.reason });
  }

  /** False if the story was not held. */
  release(id: string): boolean {
    const wasHeld = this.held.delete(id);
    if (wasHeld) this.shop.emit({ type: "story.released", story: id });
    return wasHeld;
  }

  releaseAll(): void {
    for (const id of this.held.keys()) this.release(id);
  }

  /** Lifts the holds on stories that a person has moved, and on landings that nothing stands in the way of any more. */
  async review(backlog: Backlog): Promise<void> {
    for (const [id, hold] of this.held) {
      const story = backlog.stories.find((each) => each.id === id);
      if (story?.status !== hold.status) this.release(id);
      else if (hold.effect === "retry") await this.retry(story, hold);
    }
  }

  private async retry(story: Story, hold: Hold): Promise<void> {
    const reason = await obstacleTo(this.shop.repository, hold.files ?? []).catch(() => hold.reason);
    if (!reason) this.release(story.id);
    else if (reason !== hold.reason && this.held.has(story.id)) this.add(story, { ...hold, reason });
  }
}
