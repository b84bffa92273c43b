// Carries an outcome into the story's state and the backlog, in an order that a crash can interrupt anywhere.

import type { Redact } from "../base/secrets.ts";
import { mapStrings } from "../base/secrets.ts";
import { plain } from "../base/text.ts";
import { landingOf, landingsUnder } from "../git/history.ts";
import { filesChangedSince, findTip, tipOf } from "../git/repository.ts";
import type { Checkout } from "../landing/checkout.ts";
import { awayReason } from "../landing/checkout.ts";
import { lineageOf } from "../landing/claim.ts";
import type { StoryUpdates } from "../landing/lander.ts";
import type { RecordPaths } from "../record/paths.ts";
import type { StoryStore } from "../record/story-store.ts";
import type { Transition } from "../workflow/advance.ts";
import { advance } from "../workflow/advance.ts";
import type { Emit } from "../workflow/event.ts";
import { isAnotherStory } from "../workflow/identity.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { Story } from "../workflow/story.ts";
import { fileFindings } from "./findings.ts";
import type { LoopSettings } from "./settings.ts";

interface UpdaterParts {
  checkout: Checkout;
  store: StoryStore;
  paths: RecordPaths;
  settings: LoopSettings;
  emit: Emit;
  redact: Redact;
}

export class StoryUpdater implements StoryUpdates {
  constructor(private readonly parts: UpdaterParts) {}

  /** Decides what an outcome does, writes that ahead, and applies it. `story` is as it was when the step began. */
  async apply(story: Story, outcome: Outcome): Promise<Transition> {
    const { store, paths, settings, emit, redact } = this.parts;
    // The criteria are compared with the backlog's, so they must stay as they are.
    const redacted = "criteria" in outcome ? outcome : redact(outcome);
    const isUnfinished = outcome.type === "interrupted" || outcome.type === "held";
    let decided!: Transition;
    store.record(story.id, ({ progress }) => {
      decided = advance(story, progress, redacted, settings.config.limits.attempts);
      const transition = { ...decided, patch: mapStrings(decided.patch, plain) };
      return { type: "advanced", from: story.status, transition, isUnfinished };
    });
    if (outcome.type === "planned" && decided.progress.planning?.next === "approval")
      emit({ type: "plan.ready", story: story.id, file: paths.plan(story.id) });
    await this.applyPending(story.id);
    return decided;
  }

  /**
   * Writes a decided change to the backlog, and files what the agent found. If a person has moved or replaced the story since, the
   * person wins. While the checkout is on another branch, or the backlog is stashed, the change stays pending.
   */
  async applyPending(id: string): Promise<void> {
    const { checkout, store, emit } = this.parts;
    const { backlog } = checkout;
    const { pending, progress } = store.read(id);
    if (!pending || (await awayReason(checkout))) return;

    const isOwn = (story?: Story) => story && !isAnotherStory(story, progress, checkout.backlogName);
    // A change to a story of another backlog waits for the loop that works on that one.
    if (progress.owner && progress.owner.backlog !== checkout.backlogName && !isOwn(backlog.find(id))) return;

    if (backlog.find(id)) {
      const { before, after } = await backlog.update(id, (story) =>
        story.status === pending.from && isOwn(story) ? pending.patch : undefined,
      );
      const { note, cause } = pending;
      if (before.status !== after.status)
        emit({ type: "story.transition", story: id, from: before.status, to: after.status, note, cause });
      if (pending.findings) await fileFindings(this.parts, after, pending.findings);
    }
    store.record(id, { type: "applied" });
    emit({ type: "stage.applied", story: id });
  }

  /** Reports a state that had to be rebuilt, and completes it with what git knows. */
  async finishRepair(story: Story): Promise<void> {
    const { checkout, store, settings, emit } = this.parts;
    const { id } = story;
    const { repository, trunk } = checkout;
    const { rebuilt, progress } = store.read(id);
    if (!rebuilt) return;
    const [base, tip] = [await tipOf(repository, trunk), await findTip(repository, id)];
    const files = tip ? await filesChangedSince(repository, base, tip) : [];
    // A landing whose branch is still there has yet to be recorded, which the story's next step does.
    const unsettled = tip && (await landingOf(repository.git, base, id, tip));
    const lineage = lineageOf(story, progress, checkout.backlogName, settings.config.commitMessage);
    const commits = (await landingsUnder(repository.git, base, lineage)).own.filter((commit) => commit !== unsettled);
    store.record(id, { type: "found_in_git", commits, files });
    emit({ type: "notice", level: "warning", story: id, text: rebuilt });
  }
}
