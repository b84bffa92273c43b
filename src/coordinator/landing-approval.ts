// The operator's approval of a story that waits to land: under `land_approval: ask`, or because it changed its checks.

import { UserError } from "../base/errors.ts";
import { listing } from "../base/text.ts";
import type { Checkout } from "../landing/checkout.ts";
import type { StoryStore } from "../record/story-store.ts";
import { awaitedApproval } from "../workflow/approval.ts";
import type { Emit } from "../workflow/event.ts";

/** Takes that approval, with a loop or without one. `seen` is the id of what they were shown. Returns what to tell them. */
export function approveLanding(
  { checkout, store, emit }: { checkout: Checkout; store: StoryStore; emit: Emit },
  { story: id, seen }: { story: string; seen?: string },
): string {
  const awaited = awaitedApproval(checkout.backlog.story(id), store.read(id).progress);
  if (!awaited) throw new UserError(`Nothing of ${id} waits for an approval.`);
  if (seen && seen !== awaited.id) throw new UserError(`${id} has changed since you opened it. Look at it again.`);

  const { checks, landing } = awaited;
  if (landing) {
    store.record(id, { type: "landing_approved", id: landing });
    emit({ type: "landing.approved", story: id });
  }
  if (!checks) return `${id} may land.`;
  store.record(id, { type: "checks_approved", id: checks.id });
  emit({ type: "checks.approved", story: id, files: checks.files });
  return `${id} may land with its change to ${listing(checks.files)}.`;
}
