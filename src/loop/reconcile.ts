// Keeps the loop's picture true, after a crash and after what people did. It spends nothing, so it goes on while paused.
import { existsSync } from "node:fs";
import { HoldError } from "../workflow/hold.ts";
import { IN_FLIGHT } from "../workflow/story.ts";
import { applyPending } from "./apply.ts";
import type { Crew } from "./crew.ts";
import type { HeldStories } from "./held-stories.ts";
import { warnOfEditedChangelog } from "./landing/land.ts";
import { recoverMove } from "./landing/recovery.ts";
import { wrappingUp } from "./milestones.ts";
import { planHold } from "./planning/approval.ts";
import { followTrunk } from "./pulls/follow.ts";
import { isOnline } from "./pulls/remote.ts";
import { wrongBranchReason } from "./workshop.ts";

export class Reconciler {
  private readonly wrapUp: () => Promise<void>;
  private hasRecovered = false;

  constructor(
    private readonly crew: Crew,
    private readonly holds: HeldStories,
  ) {
    this.wrapUp = wrappingUp(crew.shop);
  }

  /** Makes every status true. Returns what a person must mend first, if anything. */
  async atStart(): Promise<string | undefined> {
    const { shop } = this.crew;
    if (await wrongBranchReason(shop)) return undefined;
    const obstacle = await this.finishLanding();
    if (obstacle) return obstacle;

    await warnOfEditedChangelog(shop);
    if (isOnline(shop)) await shop.withBase(() => followTrunk(shop));
    const inFlight = () => shop.backlog.read().stories.filter(({ status }) => IN_FLIGHT.includes(status));
    for (const { id } of inFlight()) await applyPending(shop, id);
    for (const story of inFlight()) {
      const hold = planHold(this.crew, story);
      if (hold) this.holds.add(story, hold);
    }
    return undefined;
  }

  async followPeople(): Promise<void> {
    const { shop } = this.crew;
    const backlog = (await wrongBranchReason(shop)) ? undefined : shop.backlog.readIfValid();
    if (!backlog) return;
    await this.holds.review(backlog);
    await this.wrapUp();
  }

  /** Returns why the checkout is still halfway through a landing, if it is. */
  async finishLanding(): Promise<string | undefined> {
    const { shop } = this.crew;
    try {
      if (existsSync(shop.paths.landing))
        await shop.withBase(() => recoverMove(shop, { afterCrash: !this.hasRecovered }));
      this.hasRecovered = true;
      return undefined;
    } catch (error) {
      if (error instanceof HoldError) return error.message;
      throw error;
    }
  }
}
