// The one gate of the full workflow: a reviewed plan waits for the operator, unless they have said that it need not.

import { UserError } from "../base/errors.ts";
import { count, oneLine, plain } from "../base/text.ts";
import { inspectState } from "../record/story-store.ts";
import type { Command } from "../workflow/command.ts";
import { requireWaitingPlan } from "../workflow/edits.ts";
import type { Hold } from "../workflow/hold.ts";
import { isUnbegun } from "../workflow/next-step.ts";
import type { Outcome } from "../workflow/outcome.ts";
import { approvalHold, planNeedsPerson, planningForCycle, planStep, wantsPlan } from "../workflow/planning.ts";
import { queueOf } from "../workflow/selection.ts";
import { STAGES } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import { isBlocked } from "../workflow/story.ts";
import { readArtifact } from "./stage-input.ts";
import type { Parts } from "./wiring.ts";

export type PlanAnswer = Extract<Command, { type: "approve_plan" | "revise_plan" }>;

type PlanApprovalParts = Pick<Parts, "checkout" | "settings" | "store" | "paths" | "emit" | "redact">;

const IDS_SHOWN = 8;

export class PlanApproval {
  constructor(
    private readonly parts: PlanApprovalParts,
    /** `--yes`, which approves reviewed plans. */
    private readonly yes = false,
  ) {}

  /** Returns why the story is held, if its plan waits for a person. */
  holdOn(story: Story): Hold | undefined {
    if (story.status !== "in_progress") return undefined;
    const { progress } = inspectState(this.parts.paths, story.id);
    return planNeedsPerson(story, progress, this.isAutomatic) ? approvalHold(story, progress) : undefined;
  }

  /** Approves a reviewed plan if that needs no person, and otherwise has the story wait. */
  decide(story: Story): Outcome {
    const { store, emit } = this.parts;
    if (planNeedsPerson(story, store.read(story.id).progress, this.isAutomatic)) return { type: "plan_waits" };
    emit({ type: "plan.approved", story: story.id, by: "auto" });
    return { type: "plan_answered" };
  }

  /** Takes the operator's answer, with a loop or without one. Returns what to tell them. */
  answer(command: PlanAnswer): string {
    const { checkout, store, paths, emit, redact } = this.parts;
    const story = checkout.backlog.story(command.story);
    const { id } = story;
    requireWaitingPlan(story, store.read(id).progress);
    const request = command.type === "revise_plan" ? plain(redact(command.text)) : undefined;
    if (request === undefined && readArtifact(paths, id, STAGES.plan.artifact) === "") {
      const remedy = `Write it, have it written with \`ralph-tui revise ${id} TEXT\`, or do without: \`ralph-tui workflow ${id} direct\`.`;
      throw new UserError(`${paths.plan(id)} is empty or gone. ${remedy}`);
    }

    store.record(id, { type: "plan_answered", request });
    if (request === undefined) emit({ type: "plan.approved", story: id, by: "operator" });
    else emit({ type: "plan.returned", story: id, feedback: request });
    return request === undefined ? `The plan of ${id} is approved.` : `The planner will revise the plan of ${id}.`;
  }

  /** Says at the start which stories will wait, so that nobody comes back to a night's work that has only been planned. */
  notice(only?: string): string | undefined {
    if (this.isAutomatic) return undefined;
    const { checkout, paths } = this.parts;
    const willWait = (story: Story) => {
      if (story.interactive || isBlocked(story) || (story.status !== "todo" && story.status !== "in_progress"))
        return false;
      if (story.status === "todo" && !wantsPlan(story)) return false;
      const { progress } = inspectState(paths, story.id);
      const cycle = isUnbegun(story, progress) ? "first" : "again";
      return planStep(story, planningForCycle(story, progress, cycle)) !== undefined;
    };
    const ids = checkout.backlog
      .read()
      .stories.filter((story) => (only ?? story.id) === story.id && queueOf(story) && willWait(story))
      .map(({ id }) => id);
    if (ids.length === 0) return undefined;
    const named = oneLine(`${ids.slice(0, IDS_SHOWN).join(", ")}${ids.length > IDS_SHOWN ? ", …" : ""}`);
    return `${count(ids.length, "story", "stories")} will wait for you to approve a plan (${named}). \`plan_approval: auto\` in ralph.yaml, or --ci --yes, approves reviewed plans.`;
  }

  private get isAutomatic(): boolean {
    return this.yes || this.parts.settings.config.planApproval === "auto";
  }
}
