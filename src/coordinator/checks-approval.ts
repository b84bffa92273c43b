// The operator's answer to a story that passes only its own version of the checks.

import { UserError } from "../base/errors.ts";
import type { Redact } from "../base/secrets.ts";
import { listing, plain } from "../base/text.ts";
import type { Checkout } from "../landing/checkout.ts";
import type { StoryStore } from "../record/story-store.ts";
import type { Command } from "../workflow/command.ts";
import type { Emit } from "../workflow/event.ts";
import { waitingChecks } from "../workflow/proof.ts";

export type ChecksAnswer = Extract<Command, { type: "approve_checks" | "refuse_checks" }>;

/** Takes that answer, with a loop or without one. Returns what to tell the operator. */
export async function answerChecks(
  { checkout, store, emit, redact }: { checkout: Checkout; store: StoryStore; emit: Emit; redact: Redact },
  command: ChecksAnswer,
): Promise<string> {
  const story = checkout.backlog.story(command.story);
  const { id } = story;
  const changed = waitingChecks(story, store.read(id).progress);
  if (!changed) throw new UserError(`No change to the checks by ${id} waits for an answer.`);

  if (command.type === "refuse_checks") {
    await checkout.backlog.update(id, () => ({ reviewFeedback: plain(redact(command.text)) }));
    return `${id} goes back to the engineer.`;
  }
  store.record(id, { type: "checks_approved", id: changed.id });
  emit({ type: "checks.approved", story: id, files: changed.files });
  return `${id} may land with its change to ${listing(changed.files)}.`;
}
