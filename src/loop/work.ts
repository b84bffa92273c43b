// Takes one story one stage further: the bookkeeping before it, the stage, and the landing or a plan's approval after it.

import { landingOf } from "../git/history.ts";
import { findTip, tipOf } from "../git/repository.ts";
import { readProgress } from "../record/read.ts";
import type { WorkResult } from "../workflow/goal.ts";
import { HoldError } from "../workflow/hold.ts";
import { nextStep, type Step } from "../workflow/next-step.ts";
import type { Outcome } from "../workflow/outcome.ts";
import { heedingFeedback } from "../workflow/outcome.ts";
import { queueOf } from "../workflow/selection.ts";
import { hasLanded, type Story } from "../workflow/story.ts";
import type { ActiveStory } from "./active-stories.ts";
import { apply, applyPending } from "./apply.ts";
import type { Crew } from "./crew.ts";
import { land } from "./landing/land.ts";
import { recoverMove, settleMove } from "./landing/recovery.ts";
import { isProtected } from "./loop-files.ts";
import { atTheGate } from "./planning/approval.ts";
import { beforeStage } from "./pulls/story.ts";
import { needsAudit } from "./stage/implementation.ts";
import { runStage } from "./stage/stage.ts";
import { type Workshop, wrongBranchReason } from "./workshop.ts";
import { filesOf, leave } from "./worktree/lifecycle.ts";

export interface Turn {
  signal: AbortSignal;
  /** False for a mere look at the story's pull request, which may start no agent. */
  hasSlot: boolean;
  /** Told of each step that can be cancelled, and undefined when that is over. */
  onStep(step: ActiveStory["step"]): void;
}

export async function work(crew: Crew, id: string, turn: Turn): Promise<WorkResult> {
  const { shop } = crew;
  const { signal, hasSlot, onStep } = turn;
  let ran = false;
  await applyPending(shop, id);

  while (!signal.aborted) {
    const story = shop.backlog.find(id);
    if (!story || !queueOf(story) || (await wrongBranchReason(shop))) break;
    const step = await stepFor(shop, story);
    const activity = typeof step === "string" ? step : undefined;
    // Once a stage has run, only what spends nothing may follow it.
    if (ran && step !== "land" && !is(step, "plan_waits")) break;
    if (!hasSlot && activity && activity !== "land") break;
    if (step === "land" && crew.pace.mode === "paused") break;
    if (is(step, "picked")) shop.recorder.clearLive(id);

    onStep({ status: story.status, activity });
    const outcome = await takeStep(crew, story, step, turn).catch((error) => outcomeOfError(error, signal));
    onStep(undefined);
    if (outcome.type === "landed") return { ran: true, ended: "landed" };

    const { hold, patch } = await apply(shop, ...heedingFeedback(story, shop.backlog.find(id), outcome));
    if (hold && outcome.type === "held") return { ran, hold };
    // A conflict that is found before the engineer starts is bookkeeping, not a stage.
    ran ||= activity !== undefined && outcome.type !== "conflict";
    if (hold) return { ran, hold };
    if (patch.status === "blocked") return { ran, ended: "blocked" };
    if (outcome.type === "interrupted") break;
  }
  return { ran };
}

/** Asks git too, since what it knows holds even when .ralph/ is gone. */
async function stepFor(shop: Workshop, story: Story): Promise<Step> {
  const { repository, base } = shop;
  const progress = readProgress(shop.paths, story.id);
  const tip = await findTip(repository, story.id);
  const commit = tip && (await landingOf(repository.git, await tipOf(repository, shop.trunk), story.id, tip));
  if (commit && !hasLanded(story.status) && !progress.commits.includes(commit)) return { type: "landed", commit };
  // The branch of an earlier landing was left behind. Rework starts afresh from the base.
  if (commit) await leave(shop, story.id);

  const hasWork =
    tip !== undefined && !commit && (await filesOf(shop, story.id)).some((path) => !isProtected(shop.files, path));
  return nextStep(story, progress, { base, hasWork, needsAudit: hasWork && (await needsAudit(shop, story)) });
}

async function takeStep(crew: Crew, story: Story, step: Step, turn: Turn): Promise<Outcome> {
  const { shop } = crew;
  if (is(step, "plan_waits")) return atTheGate(crew, story);
  if (step === "land" || is(step, "landed")) return shop.withBase(() => landAndSettle(shop, story, step, turn));
  if (typeof step !== "string") return step;

  // Its pull request may have been merged or closed meanwhile.
  const news = await beforeStage(shop, story, turn.signal);
  return news ? takeStep(crew, story, news, turn) : runStage(crew, story, step, turn.signal);
}

/** In one turn of the base's lock, or the next story's landing would commit this one's old status. */
async function landAndSettle(
  shop: Workshop,
  story: Story,
  step: "land" | Outcome,
  { signal, onStep }: Turn,
): Promise<Outcome> {
  signal.throwIfAborted();
  // While this story waited for the lock, another landing may have stopped halfway.
  await recoverMove(shop);
  if (shop.backlog.find(story.id)?.status !== story.status) return { type: "interrupted" };
  const outcome = step === "land" ? await land(shop, story, signal) : step;
  if (outcome.type !== "landed") return outcome;
  onStep(undefined);
  await settleMove(shop, { story: story.id, kind: "landed", commit: outcome.commit });
  return outcome;
}

/** Only a stop and an obstacle are expected. Anything else is thrown on. */
function outcomeOfError(error: unknown, signal: AbortSignal): Outcome {
  if (signal.aborted) return { type: "interrupted" };
  if (error instanceof HoldError) return { type: "held", reason: error.message, kind: error.kind, files: error.files };
  throw error;
}

function is<Type extends Outcome["type"]>(step: Step, type: Type): step is Extract<Outcome, { type: Type }> {
  return typeof step !== "string" && step.type === type;
}
