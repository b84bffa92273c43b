// A held story keeps its status and takes no slot, while the others go on.
import { EXIT, UserError } from "../base/errors.ts";
import type { Status, Story } from "./story.ts";

/**
 * What a held story waits for.
 *
 * - `person`: someone must mend something, and then resume.
 * - `project`: the same, but every story would meet that fault, so the loop pauses.
 * - `plan`: someone must answer its plan. Nothing is amiss.
 * - `checks`: someone must approve its change to what the checks run.
 * - `landing`: someone must approve its landing, under `land_approval: ask`. Nothing is amiss.
 * - `checkout`: something in the operator's checkout is in the way. The story lands by itself once that is gone.
 * - `remote`: it waits for another machine, as for GitHub or a worker, with no person's help.
 */
export type HoldKind = "person" | "project" | "plan" | "checks" | "landing" | "checkout" | "remote";

/** Whether a story with such a hold has passed its judges, and lands once a person approves. */
export function awaitsLanding(kind: HoldKind | undefined): boolean {
  return kind === "checks" || kind === "landing";
}

/** Why a story is held. `resume` and the next start try it again. */
export interface Hold {
  kind: HoldKind;
  reason: string;
  /** Milliseconds until the story is looked at again, without an agent. */
  after?: number;
  /** With `checkout`: the files that the landing would change there. */
  files?: string[];
  /** The domain of a hive, if the story waits for a worker of that. */
  domain?: string;
}

/** The held stories, by id. A hold lapses when the story's status changes. */
export type Holds = Readonly<Record<string, StandingHold>>;
export type StandingHold = Pick<Hold, "kind" | "reason"> & { status: Status };

/** Returns the hold on a story, unless it has lapsed. */
export function holdOn({ id, status }: Story, holds: Holds): StandingHold | undefined {
  const hold = holds[id];
  return hold?.status === status ? hold : undefined;
}

/** A failure that is not the agents' doing, and so holds the story at no attempt's cost. */
export class HoldError extends UserError {
  constructor(
    message: string,
    readonly kind: HoldKind,
    readonly files?: string[],
  ) {
    super(message, EXIT.needsPerson);
  }

  get hold(): Hold {
    return { kind: this.kind, reason: this.message, files: this.files };
  }
}
