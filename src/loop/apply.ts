// Carries an outcome into the story's state and the backlog, in an order that a crash can interrupt anywhere.

import { mapStrings } from "../base/secrets.ts";
import { plain } from "../base/text.ts";
import { writeState } from "../record/progress.ts";
import { readState } from "../record/read.ts";
import type { Transition } from "../workflow/advance.ts";
import { advance } from "../workflow/advance.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { Findings, Progress, StoryState } from "../workflow/progress.ts";
import { STAGES } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import { fileFindings } from "./findings.ts";
import { keepLearnings } from "./stage/memory.ts";
import { type Workshop, wrongBranchReason } from "./workshop.ts";

/** `story` is the story as it was when the step began. If a person has moved it since, the person wins. */
export async function apply(shop: Workshop, story: Story, outcome: Outcome): Promise<Transition> {
  if (outcome.type === "landed") await keepLearnings(shop, story.id);
  const { progress, underway } = readState(shop.paths, story.id);
  // The criteria are compared with the backlog's, so they must stay as they are.
  const redacted = "criteria" in outcome ? outcome : shop.redact(outcome);
  const ruling = advance(story, progress, redacted, shop.project.config.limits.attempts);
  // A verdict that has been paid for stays until its stage gets to an end.
  const isUnfinished = outcome.type === "interrupted" || outcome.type === "held";
  const findings = isUnfinished ? undefined : findingsOf(underway);
  const isPending = Object.keys(ruling.patch).length > 0 || findings !== undefined;
  writeState(shop.paths, story.id, {
    progress: ruling.progress,
    underway: isUnfinished ? underway : undefined,
    pending: isPending
      ? { from: story.status, patch: mapStrings(ruling.patch, plain), note: ruling.note, findings }
      : undefined,
  });
  if (outcome.type === "planned" && ruling.progress.planning?.next === "approval")
    shop.emit({ type: "plan.ready", story: story.id, file: shop.paths.plan(story.id) });
  await applyPending(shop, story.id);
  return ruling;
}

/** Writes a decided change to the backlog, and files what the agent found. While the checkout is on another branch it stays pending. */
export async function applyPending(shop: Workshop, id: string): Promise<void> {
  const { pending } = readState(shop.paths, id);
  if (!pending || (await wrongBranchReason(shop))) return;

  if (shop.backlog.find(id)) {
    const { before, after } = await shop.backlog.update(id, (story) =>
      story.status === pending.from ? pending.patch : undefined,
    );
    if (before.status !== after.status) {
      shop.emit({ type: "story.transition", story: id, from: before.status, to: after.status, note: pending.note });
    }
    if (pending.findings) await fileFindings(shop, after, pending.findings);
  }
  changeState(shop, id, { pending: undefined }, false);
  shop.emit({ type: "stage.applied", story: id });
}

function findingsOf(underway: StoryState["underway"]): Findings | undefined {
  const { bugs = [], ideas = [], questions = [] } = underway?.verdict ?? {};
  if (!underway || bugs.length + ideas.length + questions.length === 0) return undefined;
  return { run: underway.run, role: STAGES[underway.stage].role, bugs, ideas, questions };
}

export function changeState(shop: Workshop, id: string, change: Partial<StoryState>, fsync = true): void {
  writeState(shop.paths, id, { ...readState(shop.paths, id), ...change }, fsync);
}

/** For facts that are gathered along the way. The step's outcome makes them durable. */
export function noteProgress(shop: Workshop, id: string, change: (progress: Progress) => Partial<Progress>): void {
  const { progress } = readState(shop.paths, id);
  changeState(shop, id, { progress: { ...progress, ...change(progress) } }, false);
}
