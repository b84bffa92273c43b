// Takes one story one stage further: the bookkeeping before it, the stage, and the landing or a plan's approval after it.

import { landingOf } from "../git/history.ts";
import { findTip } from "../git/repository.ts";
import { awayReason } from "../landing/checkout.ts";
import type { LandingTurn } from "../landing/lander.ts";
import type { Recorder } from "../record/recorder.ts";
import type { WorkResult } from "../workflow/goal.ts";
import { HoldError } from "../workflow/hold.ts";
import { wordingOf } from "../workflow/identity.ts";
import type { Step } from "../workflow/next-step.ts";
import { callsForAudit, nextStep } from "../workflow/next-step.ts";
import type { Outcome } from "../workflow/outcome.ts";
import { heedingFeedback, outcomeOfError } from "../workflow/outcome.ts";
import { queueOf } from "../workflow/selection.ts";
import type { Story } from "../workflow/story.ts";
import { hasLanded } from "../workflow/story.ts";
import { isProtected } from "../workspace/loop-files.ts";
import type { ActiveStory } from "./active-stories.ts";
import type { Agents } from "./agents.ts";
import type { PauseController } from "./pauses.ts";
import type { PlanApproval } from "./plan-approval.ts";
import type { Rivals } from "./rivals.ts";
import type { Parts } from "./wiring.ts";

export interface WorkParts
  extends Pick<Parts, "checkout" | "settings" | "store" | "updates" | "workspaces" | "lander"> {
  agents: Agents;
  plans: PlanApproval;
  pauses: PauseController;
  recorder: Pick<Recorder, "clearLive">;
}

export interface Turn {
  signal: AbortSignal;
  /** False for a mere look at a held story, which may start no agent. */
  hasSlot: boolean;
  rivals: Rivals;
  /** Told of each step that can be cancelled, and undefined when that is over. */
  onStep(step: ActiveStory["step"]): void;
}

/** Takes steps until one stage has run, and then those that cost nothing. */
export async function work(parts: WorkParts, id: string, turn: Turn): Promise<WorkResult> {
  const { checkout, updates, pauses, recorder } = parts;
  const { backlog } = checkout;
  const { signal, hasSlot, onStep } = turn;
  let ran = false;
  await updates.applyPending(id);

  while (!signal.aborted) {
    const story = backlog.find(id);
    if (!story || !queueOf(story) || (await awayReason(checkout))) break;
    try {
      await parts.lander.claim(story);
    } catch (error) {
      if (error instanceof HoldError) return { ran, hold: error.hold };
      throw error;
    }
    await updates.finishRepair(story);
    const step = await stepFor(parts, story);
    const activity = typeof step === "string" ? step : undefined;
    // Once a stage has run, only what spends nothing may follow it.
    if (ran && step !== "land" && !is(step, "plan_waits")) break;
    if (!hasSlot && activity && activity !== "land") break;
    if (step === "land" && (pauses.isPaused || turn.rivals.mustWait(story))) break;
    if (is(step, "picked")) recorder.clearLive(id);

    onStep({ status: story.status, asked: wordingOf(story), activity });
    const outcome = await takeStep(parts, story, step, turn).catch((error) => outcomeOfError(error, signal));
    onStep(undefined);
    if (outcome.type === "landed") return { ran: true, ended: "landed" };

    const { hold, patch } = await updates.apply(...heedingFeedback(story, backlog.find(id), outcome));
    if (hold && outcome.type === "held") return { ran, hold };
    // A conflict that is found before the engineer starts is bookkeeping, not a stage.
    ran ||= activity !== undefined && outcome.type !== "conflict";
    if (hold) return { ran, hold };
    if (patch.status === "blocked") return { ran, ended: "blocked" };
    // After a conflict, the scheduler says whose turn it is.
    if (outcome.type === "interrupted" || outcome.type === "conflict") break;
  }
  return { ran };
}

/** Works out the story's next step. It asks git too, since what that knows holds even when .ralph/ is gone. */
async function stepFor({ checkout, settings, store, workspaces }: WorkParts, story: Story): Promise<Step> {
  const { repository, base } = checkout;
  const { id } = story;
  const { progress } = store.read(id);
  const tip = await findTip(repository, id);
  const commit = tip && (await landingOf(repository.git, await workspaces.baseCommit(), id, tip));
  if (commit && !hasLanded(story.status) && !progress.commits.includes(commit)) return { type: "landed", commit };
  // The branch of an earlier landing was left behind. Rework starts afresh from the base.
  if (commit) await workspaces.remove(id);

  const files = tip && !commit ? await workspaces.changedFiles(id) : [];
  const hasWork = files.some((path) => !isProtected(checkout.files, path));
  const needsAudit = hasWork && callsForAudit(story, { ...progress, files }, settings.config.sensitivePaths);
  return nextStep(story, progress, { base, hasWork, needsAudit });
}

async function takeStep(parts: WorkParts, story: Story, step: Step, turn: Turn): Promise<Outcome> {
  const { agents, plans, lander } = parts;
  const { signal, rivals } = turn;
  const landing: LandingTurn = {
    signal,
    mustWait: () => rivals.mustWait(story),
    onConflict: () => rivals.note(story),
    onLanded: () => turn.onStep(undefined),
  };
  if (step === "land") return lander.land(story, landing);
  if (is(step, "landed")) return lander.land(story, landing, step.commit);
  if (is(step, "plan_waits")) return plans.decide(story);
  if (typeof step !== "string") return step;

  const news = await lander.beforeStage(story, signal);
  return news ? takeStep(parts, story, news, turn) : agents.runStage(story, step, signal);
}

function is<Type extends Outcome["type"]>(step: Step, type: Type): step is Extract<Outcome, { type: Type }> {
  return typeof step !== "string" && step.type === type;
}
