// The stories that the loop holds. They are forgotten with the process, so that every start tries them again.
import type { Hold } from "../domain/problem.ts";
import type { Backlog, Story } from "../domain/story.ts";
import { landingObstacle } from "./land.ts";
import type { LockedWorkshop } from "./workshop.ts";

export class Holds {
  private readonly effects = new Map<string, Hold["effect"]>();

  constructor(private readonly shop: LockedWorkshop) {}

  add(story: Story, { reason, effect }: Hold): void {
    this.effects.set(story.id, effect);
    this.shop.emit({ type: "story.held", story: story.id, status: story.status, reason });
  }

  /** False if the story was not held. */
  release(id: string): boolean {
    const wasHeld = this.effects.delete(id);
    if (wasHeld) this.shop.emit({ type: "story.released", story: id });
    return wasHeld;
  }

  releaseAll(): void {
    for (const id of this.effects.keys()) this.release(id);
  }

  /** Lifts the holds on stories that a person has moved, and on landings that nothing stands in the way of any more. */
  async review(backlog: Backlog): Promise<void> {
    for (const [id, effect] of this.effects) {
      const held = this.shop.recorder.live.holds[id];
      const story = backlog.stories.find((each) => each.id === id);
      if (!story || story.status !== held?.status) this.release(id);
      else if (effect === "retry") await this.retry(story, held.reason);
    }
  }

  private async retry(story: Story, before: string): Promise<void> {
    // If the question cannot even be asked, the next step will say why.
    const reason = await landingObstacle(this.shop, story.id).catch(() => undefined);
    if (!reason) this.release(story.id);
    else if (reason !== before) this.add(story, { reason, effect: "retry" });
  }
}
