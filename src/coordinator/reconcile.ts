// Brings statuses and holds up to date after a crash, and after people's edits. It spends nothing, so it goes on while paused.

import { LaterFormatError } from "../base/stored-json.ts";
import { awayReason } from "../landing/checkout.ts";
import { HoldError } from "../workflow/hold.ts";
import { IN_FLIGHT } from "../workflow/story.ts";
import type { ClosedStories } from "./closed-stories.ts";
import type { HeldStories } from "./held-stories.ts";
import { wrappingUp } from "./milestones.ts";
import type { Parts } from "./wiring.ts";

export type ReconcilerParts = Pick<Parts, "checkout" | "settings" | "paths" | "updates" | "lander" | "emit">;

export class Reconciler {
  private readonly wrapUp: () => Promise<void>;
  private hasRecovered = false;

  constructor(
    private readonly parts: ReconcilerParts,
    private readonly holds: HeldStories,
    private readonly closed: ClosedStories,
  ) {
    const { settings, checkout, paths, emit } = parts;
    this.wrapUp = wrappingUp({ project: settings.project, backlog: checkout.backlog, paths, emit });
  }

  /** Finishes what the last loop left half done, and holds the stories that wait for an answer. Returns what a person must mend first, if anything. */
  async atStart(): Promise<string | undefined> {
    const { checkout, updates, lander } = this.parts;
    if (await awayReason(checkout)) return undefined;
    const obstacle = await this.finishLanding();
    if (obstacle) return obstacle;

    await lander.start();
    const inFlight = () => checkout.backlog.read().stories.filter(({ status }) => IN_FLIGHT.includes(status));
    for (const story of inFlight()) {
      try {
        await updates.finishRepair(story);
        await updates.applyPending(story.id);
      } catch (error) {
        if (!(error instanceof LaterFormatError)) throw error;
        this.holds.add(story, { kind: "person", reason: error.message });
      }
    }
    for (const story of inFlight()) this.holds.restore(story);
    return undefined;
  }

  /** Takes in what people have done to the backlog: lifts holds, frees closed stories, closes epics and wraps up milestones. */
  async followPeople(): Promise<void> {
    const { checkout } = this.parts;
    const backlog = (await awayReason(checkout)) ? undefined : checkout.backlog.readIfValid();
    if (!backlog) return;
    await this.holds.review(backlog);
    await this.closed.follow(backlog);
    await this.wrapUp();
  }

  /** Finishes a landing that stopped halfway. Returns why it cannot, if the checkout is still in that state. */
  async finishLanding(): Promise<string | undefined> {
    try {
      await this.parts.lander.recover({ afterCrash: !this.hasRecovered });
      this.hasRecovered = true;
      return undefined;
    } catch (error) {
      if (error instanceof HoldError) return error.message;
      throw error;
    }
  }
}
