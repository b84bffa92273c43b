import { UserError } from "../../base/errors.ts";
import { count, oneLine, plain } from "../../base/text.ts";
import { readProgress } from "../../record/read.ts";
import { advance } from "../../workflow/advance.ts";
import type { Command } from "../../workflow/command.ts";
import { requireWaitingPlan } from "../../workflow/edits.ts";
import type { Hold } from "../../workflow/hold.ts";
import { isUnbegun } from "../../workflow/next-step.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import { approvalHold, planNeedsPerson, planningForCycle, planStep, wantsPlan } from "../../workflow/planning.ts";
import { queueOf } from "../../workflow/selection.ts";
import { ARTIFACTS } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import { isBlocked } from "../../workflow/story.ts";
import { changeState } from "../apply.ts";
import type { Crew } from "../crew.ts";
import type { Workshop } from "../workshop.ts";
import { readArtifact } from "./artifacts.ts";

export type PlanAnswer = Extract<Command, { type: "approve_plan" | "revise_plan" }>;

const IDS_SHOWN = 8;

/** Why the story is held, if its plan waits for a person. */
export function planHold(crew: Crew, story: Story): Hold | undefined {
  if (story.status !== "in_progress") return undefined;
  const progress = readProgress(crew.shop.paths, story.id);
  return planNeedsPerson(story, progress, approvesItself(crew)) ? approvalHold(story, progress) : undefined;
}

export function atTheGate(crew: Crew, story: Story): Outcome {
  if (planHold(crew, story)) return { type: "plan_waits" };
  crew.shop.emit({ type: "plan.approved", story: story.id, by: "auto" });
  return { type: "plan_answered" };
}

/** Works with a loop or without one. Returns what to tell the operator. */
export async function answerPlan(shop: Workshop, command: PlanAnswer): Promise<string> {
  const story = shop.backlog.story(command.story);
  const { id } = story;
  const before = readProgress(shop.paths, id);
  requireWaitingPlan(story, before);
  const request = command.type === "revise_plan" ? plain(shop.redact(command.text)) : undefined;
  if (request === undefined && readArtifact(shop, id, ARTIFACTS.plan) === "") {
    const remedy = `Write it, have it written with \`ralph-tui revise ${id} TEXT\`, or do without: \`ralph-tui workflow ${id} direct\`.`;
    throw new UserError(`${shop.paths.plan(id)} is empty or gone. ${remedy}`);
  }

  const { progress } = advance(story, before, { type: "plan_answered", request }, shop.project.config.limits.attempts);
  changeState(shop, id, { progress });
  if (request === undefined) shop.emit({ type: "plan.approved", story: id, by: "operator" });
  else shop.emit({ type: "plan.returned", story: id, feedback: request });
  return request === undefined ? `The plan of ${id} is approved.` : `The planner will revise the plan of ${id}.`;
}

/** What the loop says at its start, so that nobody comes back to a night's work that has only been planned. */
export function approvalNotice(crew: Crew, only?: string): string | undefined {
  if (approvesItself(crew)) return undefined;
  const { backlog, paths } = crew.shop;
  const willWait = (story: Story) => {
    if (story.interactive || isBlocked(story) || (story.status !== "todo" && story.status !== "in_progress"))
      return false;
    if (story.status === "todo" && !wantsPlan(story)) return false;
    const progress = readProgress(paths, story.id);
    const cycle = isUnbegun(story, progress) ? "first" : "again";
    return planStep(story, planningForCycle(story, progress, cycle)) !== undefined;
  };
  const ids = backlog
    .read()
    .stories.filter((story) => (only ?? story.id) === story.id && queueOf(story) && willWait(story))
    .map(({ id }) => id);
  if (ids.length === 0) return undefined;
  const named = oneLine(`${ids.slice(0, IDS_SHOWN).join(", ")}${ids.length > IDS_SHOWN ? ", …" : ""}`);
  return `${count(ids.length, "story", "stories")} will wait for you to approve a plan (${named}). \`plan_approval: auto\` in ralph.yaml, or --ci --yes, approves reviewed plans.`;
}

function approvesItself({ yes, shop }: Crew): boolean {
  return yes || shop.project.config.planApproval === "auto";
}
