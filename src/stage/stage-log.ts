// A stage's own view of its story's state, and the way in which what it finds gets out.

import { oneAtATime } from "../base/one-at-a-time.ts";
import type { StoryLog, WorkFact } from "../workflow/facts.ts";
import { applyFact } from "../workflow/facts.ts";
import type { Progress, StoryState } from "../workflow/progress.ts";
import type { StageHost } from "./boundary.ts";

/** Evidence that costs nothing but a command to find again, and so can wait for a later fact or for the result. */
const CAN_WAIT: WorkFact["type"][] = [
  "diff_checked",
  "checks_ran",
  "proven",
  "story_commands_ran",
  "tried",
  "warned",
  "worktree_left",
];

export class StageLog implements StoryLog {
  state: StoryState;
  private unsaved: WorkFact[] = [];
  private readonly inTurn = oneAtATime();

  constructor(
    progress: Progress,
    private readonly save: StageHost["save"],
  ) {
    this.state = { progress };
  }

  /** Applies a fact at once. Unless it can wait, this resolves when the host has it and all that came before it. */
  async record(fact: WorkFact): Promise<void> {
    this.state = applyFact(this.state, fact);
    this.unsaved.push(fact);
    if (CAN_WAIT.includes(fact.type)) return;
    const facts = this.takeUnsaved();
    await this.inTurn(() => this.save(facts));
  }

  /** Returns the facts that the host has not been given, and forgets them. */
  takeUnsaved(): WorkFact[] {
    return this.unsaved.splice(0);
  }
}
