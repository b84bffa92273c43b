// The operator's edits to a story, shared by the commands and the screen.
import { Problem } from "./problem.ts";
import type { Story, StoryPatch } from "./story.ts";

export function accept(story: Story): StoryPatch {
  requireUat(story, "accepted");
  return { status: "done" };
}

/** Adds to feedback that the loop has not picked up yet, so that none is lost. */
export function giveFeedback(story: Story, text: string): StoryPatch {
  requireUat(story, "given feedback");
  if (text.trim() === "") throw new Problem(`The feedback for ${story.id} is empty. Say what should change.`);
  const field = story.status === "uat_feedback" && story.uatFeedback === "" ? "reviewFeedback" : "uatFeedback";
  return { [field]: paragraphs(story[field], text.trim()) };
}

export function isBlocked(story: Story): boolean {
  return story.status === "blocked" || (story.status === "todo" && (story.blocked || story.blockedReason !== ""));
}

/** An answer reaches the engineer as feedback, together with the question that it answers. */
export function unblock(story: Story, answer = ""): StoryPatch {
  if (!isBlocked(story)) throw new Problem(`${story.id} is not blocked; its status is ${story.status}.`);
  const patch: StoryPatch = { status: "todo", blocked: false, blockedReason: "" };
  if (answer.trim() === "") return patch;
  const question = story.blockedReason && `The story was blocked: ${story.blockedReason}`;
  return {
    ...patch,
    reviewFeedback: paragraphs(story.reviewFeedback, question, `The operator answers: ${answer.trim()}`),
  };
}

function requireUat(story: Story, verb: string): void {
  if (story.status === "uat" || story.status === "uat_feedback") return;
  const remedy = isBlocked(story)
    ? `Run \`ralph-tui unblock ${story.id} [ANSWER]\` to send it on.`
    : story.status === "done" || story.status === "closed"
      ? "For further changes, add a story with `ralph-tui add TITLE`."
      : "Wait until it has landed.";
  throw new Problem(`${story.id} is at ${story.status}; only a story at uat can be ${verb}. ${remedy}`);
}

function paragraphs(...texts: string[]): string {
  return texts.filter((text) => text !== "").join("\n\n");
}
