// The stories that the loop holds. They are forgotten with the process, so that every start tries them again.

import { whyNotFastForward } from "../git/fast-forward.ts";
import { inspectState } from "../record/story-store.ts";
import { standingLandingHold } from "../workflow/approval.ts";
import { awaitsLanding, type Hold, type HoldKind, type Holds } from "../workflow/hold.ts";
import { isReworded, type Wording, wordingOf } from "../workflow/identity.ts";
import type { Backlog, Status, Story } from "../workflow/story.ts";
import type { Hive } from "./hive.ts";
import type { PlanApproval } from "./plan-approval.ts";
import type { Parts } from "./wiring.ts";

interface HoldsParts extends Pick<Parts, "checkout" | "settings" | "paths" | "emit"> {
  plans: PlanApproval;
  hive?: Hive;
}

/** The holds that the story's record alone accounts for. Trying such a story again would change nothing. */
const AWAIT_ANSWERS: HoldKind[] = ["plan", "landing"];

export class HeldStories {
  private readonly held = new Map<string, Hold & { status: Status; wording: Wording; isDue?: boolean }>();

  constructor(
    private readonly parts: HoldsParts,
    private readonly onDue: () => void,
  ) {}

  /** The holds in the form that selection takes. A story that is due for a look is left out, though it shows as held. */
  get byStory(): Holds {
    return Object.fromEntries([...this.held].filter(([, { isDue }]) => !isDue));
  }

  /** The stories whose landing will go on with no person's help. */
  get watched(): string[] {
    return [...this.held].filter(([, { kind, domain }]) => kind === "remote" && !domain).map(([id]) => id);
  }

  /** The stories that will go on once a worker joins the hive. */
  get unserved(): string[] {
    return [...this.held].filter(([, { kind, domain }]) => kind === "remote" && domain).map(([id]) => id);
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

  /** Holds a story whose plan or landing was waiting when the last loop ended. */
  restore(story: Story): void {
    const hold = this.awaitedAnswer(story);
    if (hold && AWAIT_ANSWERS.includes(hold.kind)) this.add(story, hold);
  }

  /** Lifts the hold on a story. False if it had none. */
  release(id: string): boolean {
    const wasHeld = this.held.delete(id);
    if (wasHeld) this.parts.emit({ type: "story.released", story: id });
    return wasHeld;
  }

  /** Has every held story tried again, but for those whose plan or landing waits for an answer. */
  releaseAll(): void {
    for (const [id, hold] of this.held) {
      if (hold.after !== undefined) hold.isDue = true;
      else if (!AWAIT_ANSWERS.includes(hold.kind)) this.release(id);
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
      else if ((hold.kind === "plan" || awaitsLanding(hold.kind)) && !this.awaitedAnswer(story)) this.release(id);
      else if (hold.domain && this.parts.hive?.mayGoOn(story, hold.domain)) this.release(id);
      else if (hold.kind === "checkout") await this.retry(story, hold);
    }
  }

  private awaitedAnswer(story: Story): Hold | undefined {
    const { plans, paths, settings } = this.parts;
    if (story.status !== "testing") return plans.holdOn(story);
    return standingLandingHold(story, inspectState(paths, story.id).progress, settings.config);
  }

  private async retry(story: Story, hold: Hold): Promise<void> {
    const reason = await whyNotFastForward(this.parts.checkout.repository, hold.files ?? []).catch(() => hold.reason);
    if (!reason) this.release(story.id);
    else if (reason !== hold.reason && this.held.has(story.id)) this.add(story, { ...hold, reason });
  }
}
