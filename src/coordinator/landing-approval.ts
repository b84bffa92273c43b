// The operator's approval of a story that waits to land: under `land_approval: ask`, or because it changed its checks.

import { UserError } from "../base/errors.ts";
import { listing } from "../base/text.ts";
import { awaitedApproval } from "../workflow/approval.ts";
import type { Parts } from "./wiring.ts";

/** Records the approval, with a loop or without one, and returns what to tell the operator. `seen` is the id of what they were shown. */
export function approveLanding(
  { checkout, store, emit }: Pick<Parts, "checkout" | "store" | "emit">,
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
