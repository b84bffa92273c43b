// What the loop needs of a hive, which runs its stages on other machines. src/hive/ has the one implementation.

import type { Environment } from "../process/child.ts";
import type { StageHost, StageInput, StageResult } from "../stage/boundary.ts";
import type { Fact } from "../workflow/facts.ts";
import type { Story } from "../workflow/story.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import type { Workspaces } from "../workspace/workspaces.ts";
import type { Approvals } from "./approvals.ts";
import type { RunBudget } from "./budget.ts";
import type { PauseController } from "./pauses.ts";
import type { LockedParts } from "./wiring.ts";

export interface HiveParts
  extends Pick<LockedParts, "checkout" | "settings" | "store" | "workspaces" | "recorder" | "tokens" | "emit"> {
  env: Environment;
  budget: RunBudget;
  pauses: PauseController;
  approvals: Approvals;
  stopping: AbortController;
}

/** A stage's result, once its code is on the story's branch here. The facts must be recorded in one write. */
export type HiveResult = Omit<StageResult, "facts"> & { facts: Fact[] };

export interface Hive {
  /** Finds the workers. Call it once the loop has announced itself. */
  start(): Promise<void>;
  /** Runs a stage on a worker, or takes up the one that an earlier loop sent. A lost worker makes it `interrupted`. */
  runStage(input: StageInput, context: StoryContext, host: StageHost): Promise<HiveResult>;
  /** Runs the merge queue's checks on a worker. Undefined if the story's domain has none. */
  checkCommit: NonNullable<Workspaces["checkElsewhere"]>;
  /** Whether a stage of the story is with a worker, or has ended there and is yet to be fetched. */
  isAway(story: Story): boolean;
  /** Returns a test of whether a story's workers have a slot for it, beside the stories in `working`. */
  roomBeside(working: Story[]): (story: Story) => boolean;
  /** Whether a story that was held for want of a worker of `domain` need wait no longer. */
  mayGoOn(story: Story, domain: string): boolean;
  /** Gives up the workers' slots. Safe to repeat. */
  close(): Promise<void>;
}
