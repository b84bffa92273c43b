// Takes one story one stage further: the bookkeeping before it, the stage, and after QA's approval the landing.

import type { Outcome } from "../domain/advance.ts";
import { nextStep } from "../domain/next-step.ts";
import { type Hold, Obstacle } from "../domain/problem.ts";
import { queueOf } from "../domain/selection.ts";
import type { Status, Story } from "../domain/story.ts";
import { landingOf } from "../git/history.ts";
import { findTip, tipOf } from "../git/repository.ts";
import { readProgress } from "../record/read.ts";
import { apply, applyPending } from "./apply.ts";
import type { Crew } from "./crew.ts";
import { needsAudit } from "./implementation.ts";
import { land } from "./land.ts";
import { settleMove } from "./recovery.ts";
import { runStage } from "./stage.ts";
import { offBase, type Workshop } from "./workshop.ts";
import { filesOf, leave } from "./workspace.ts";

export interface WorkResult {
  /** How the story's cycle ended, if it did. */
  ended?: "landed" | "blocked";
  hold?: Hold;
}

/** `onStep` is told the status that the story must keep while a long step runs, and undefined when that is over. */
export async function work(
  crew: Crew,
  id: string,
  signal: AbortSignal,
  onStep: (status?: Status) => void,
): Promise<WorkResult> {
  const { shop } = crew;
  const settle = async (commit: string): Promise<WorkResult> => {
    await shop.withBase(() => settleMove(shop, { story: id, kind: "landed", commit }));
    return { ended: "landed" };
  };
  await applyPending(shop, id);

  for (let stageHasRun = false; !signal.aborted; ) {
    const story = shop.backlog.read().stories.find((each) => each.id === id);
    if (!story || !queueOf(story) || (await offBase(shop))) break;

    const branch = await branchOf(shop, story);
    if (branch.landedAs) return settle(branch.landedAs);

    const next = nextStep(story, readProgress(shop.paths, id), {
      base: shop.base,
      hasWork: branch.hasWork,
      needsAudit: branch.hasWork && (await needsAudit(shop, story)),
    });
    if (stageHasRun && next !== "land") break;
    if (typeof next === "object" && next.type === "picked") shop.recorder.clearLive(id);

    onStep(story.status);
    const outcome = await takeStep(crew, story, next, signal);
    onStep(undefined);
    if (outcome.type === "landed") return settle(outcome.commit);

    const { hold, patch } = await apply(shop, story, outcome);
    if (hold || patch.status === "blocked") return hold ? { hold } : { ended: "blocked" };
    if (outcome.type === "interrupted") break;
    // A conflict found before the engineer starts is bookkeeping, not a stage.
    stageHasRun ||= typeof next === "string" && !(next === "implement" && outcome.type === "conflict");
    if (stageHasRun && outcome.type !== "judged") break;
  }
  return {};
}

async function takeStep(
  crew: Crew,
  story: Story,
  step: ReturnType<typeof nextStep>,
  signal: AbortSignal,
): Promise<Outcome> {
  const { shop } = crew;
  if (typeof step === "object") return step;
  try {
    return await (step === "land"
      ? shop.withBase(() => land(shop, story, signal))
      : runStage(crew, story, step, signal));
  } catch (error) {
    if (signal.aborted) return { type: "interrupted" };
    if (error instanceof Obstacle) return { type: "held", reason: error.message, effect: error.effect };
    throw error;
  }
}

/** What git knows, which holds even when .ralph/ is gone. */
async function branchOf(shop: Workshop, story: Story): Promise<{ hasWork: boolean; landedAs?: string }> {
  const { git } = shop.repository;
  const tip = await findTip(shop.repository, story.id);
  if (!tip) return { hasWork: false };
  const landedAs = await landingOf(git, await tipOf(shop.repository, shop.base), story.id, tip);
  if (!landedAs) return { hasWork: (await filesOf(shop, story.id)).length > 0 };
  if (story.status === "testing") return { hasWork: false, landedAs };
  // The branch of an earlier landing was left behind. Rework starts afresh from the base.
  await leave(shop, story.id);
  return { hasWork: false };
}
