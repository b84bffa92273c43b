// The operator's edits to a story, shared by the commands and the screen.

import { UserError } from "../base/errors.ts";
import { oneLine, paragraphs, plain } from "../base/text.ts";
import { awaitsApproval, planStep, wantsPlan } from "./planning.ts";
import type { Progress } from "./progress.ts";
import { hasLanded, isBlocked, isFinished, type Story, type StoryPatch, type Workflow } from "./story.ts";

const ADD_ANOTHER = "For further changes, add a story with `ralph-tui add TITLE`.";

export function accept(story: Story): StoryPatch {
  requireUat(story, "accepted");
  return { status: "done" };
}

/**
 * The patch that gives a story at uat feedback. It adds to any that the loop has not picked up yet, so that none is
 * lost.
 */
export function giveFeedback(story: Story, text: string): StoryPatch {
  requireUat(story, "given feedback");
  requireFeedback(story, text);
  const field = story.status === "uat_feedback" && story.uatFeedback === "" ? "reviewFeedback" : "uatFeedback";
  return { [field]: paragraphs(story[field], text.trim()) };
}

export function requireFeedback({ id }: Story, text: string): void {
  if (text.trim() === "") throw new UserError(`The feedback for ${id} is empty. Say what should change.`);
}

/** The patch that holds a story until it is unblocked. A stage that is running for it is then cancelled. */
export function block(story: Story, reason: string): StoryPatch {
  if (oneLine(reason) === "")
    throw new UserError(`The reason for blocking ${story.id} is empty. Say what it waits for.`);
  requireUnlanded(story, "blocked");
  return { status: "blocked", blockedReason: plain(reason).trim() };
}

/** The patch that ends a story without landing it. */
export function close(story: Story): StoryPatch {
  requireUnlanded(story, "closed");
  return { status: "closed", blocked: false, blockedReason: "" };
}

/** The remedy for a story that turns out to need no work. */
export function closeIfNeedless(id: string): string {
  return `If it needs no change, \`ralph-tui close ${id}\` ends it.`;
}

/**
 * The patch that sends a blocked or closed story back to todo. An answer reaches the engineer as feedback, together with the
 * question that it answers.
 */
export function unblock(story: Story, answer = ""): StoryPatch {
  if (!isBlocked(story) && story.status !== "closed")
    throw new UserError(`${story.id} is not blocked; its status is ${story.status}.`);
  const patch: StoryPatch = { status: "todo", blocked: false, blockedReason: "" };
  if (answer.trim() === "") return patch;
  const question = story.blockedReason && `The story was blocked: ${story.blockedReason}`;
  return {
    ...patch,
    reviewFeedback: paragraphs(story.reviewFeedback, question, `The operator answers: ${answer.trim()}`),
  };
}

export function chooseWorkflow(story: Story, workflow: Workflow): StoryPatch {
  refuseEpic(story);
  if (isFinished(story.status)) throw new UserError(`${story.id} is ${story.status}. ${ADD_ANOTHER}`);
  return { workflow };
}

export function refuseEpic({ id, isEpic }: Story): void {
  if (isEpic) throw new UserError(`${id} is an epic, which no agent works on. Name one of its stories.`);
}

export function requireWaitingPlan(story: Story, progress: Progress): void {
  if (!awaitsApproval(story, progress))
    throw new UserError(`No plan of ${story.id} waits for an answer. ${whyNoPlanWaits(story, progress)}`);
}

function whyNoPlanWaits(story: Story, progress: Progress): string {
  const { id } = story;
  if (story.status === "review" || story.status === "testing") return "Nor does its landing.";
  if (hasLanded(story.status)) return `It has landed; at uat, use \`ralph-tui accept ${id}\` or \`feedback\`.`;
  if (isBlocked(story)) return `It is blocked; run \`ralph-tui unblock ${id} [ANSWER]\` first.`;
  if (planStep(story, progress) || (!progress.base && wantsPlan(story)))
    return "It is still to be planned or reviewed; let the loop run.";
  if (progress.planning?.next === "work" && progress.planning.plan)
    return `It is approved already. Use \`ralph-tui steer TEXT\`, or edit .ralph/tasks/${id}/PLAN.md for the engineer's next run.`;
  return `It is built without one, unless you run \`ralph-tui workflow ${id} full\`.`;
}

function requireUnlanded({ id, status }: Story, verb: string): void {
  if (status === "closed") throw new UserError(`${id} is closed already. \`ralph-tui unblock ${id}\` reopens it.`);
  if (!hasLanded(status)) return;
  const ways = status === "done" ? "" : `\`ralph-tui accept ${id}\` ends it, and `;
  throw new UserError(`${id} has landed, so it cannot be ${verb}. ${ways}\`ralph-tui revert ${id}\` undoes it.`);
}

function requireUat(story: Story, verb: string): void {
  if (story.isEpic)
    throw new UserError(`${story.id} is an epic, and only a story can be ${verb}. Name one of its stories.`);
  if (story.status === "uat" || story.status === "uat_feedback") return;
  throw new UserError(`${story.id} is at ${story.status}; only a story at uat can be ${verb}. ${wayToUat(story)}`);
}

function wayToUat(story: Story): string {
  const { id, status } = story;
  if (isBlocked(story)) return `Run \`ralph-tui unblock ${id} [ANSWER]\` to send it on. ${closeIfNeedless(id)}`;
  if (isFinished(status)) return ADD_ANOTHER;
  if (status !== "testing") return "Wait until it has landed.";
  return `Wait until it has landed, or if it waits for your approval run \`ralph-tui approve ${id}\`.`;
}
