// Notes how the worktree stood at the moment of a pause, so that what differs afterwards is known to be the operator's.

import { oneAtATime } from "../../base/one-at-a-time.ts";
import type { PauseController } from "../pace.ts";
import type { Job } from "../workshop.ts";
import { changedDuringCall, keepPauseEdits, newsOf, saveAsPatch, snapshot } from "../worktree/operator-edits.ts";

export class PauseWatch {
  private hasAgent = false;
  /** Whether there was a pause since the loop's last command ended. */
  private wasPaused: boolean;
  /** A call of the agent's that may change files, while it runs, and how they stood if it was paused. */
  private call?: { atPause?: Promise<string> };
  /** What changed between a pause and the end of such a call, which either of the two may have done. */
  private unclear: string[] = [];
  /** Snapshots and comparisons take turns. */
  private readonly inTurn = oneAtATime();
  private readonly unlisten: () => void;

  constructor(
    private readonly job: Job,
    private readonly pace: PauseController,
  ) {
    this.wasPaused = pace.mode === "paused";
    this.unlisten = pace.onPause(() => {
      this.wasPaused = true;
      if (this.call) this.call.atPause ??= this.inTurn(() => snapshot(job.worktree));
      else if (this.hasAgent) this.leave(() => snapshot(job.worktree));
    });
  }

  /** `agent` starts on a clean worktree. Edits are kept even if it is stopped while it is paused. */
  async during<T>(agent: () => Promise<T>): Promise<T> {
    this.hasAgent = true;
    if (this.wasPaused) this.leave(() => this.job.worktree.tip());
    try {
      return await agent();
    } finally {
      this.hasAgent = false;
      this.callEnded();
      await this.takeNews();
      this.wasPaused = this.pace.mode === "paused";
    }
  }

  callBegins(): void {
    this.call ??= {};
  }

  /** Only from here on is a change known not to be the agent's, which matters most if the agent is a judge. */
  callEnded(): void {
    const { shop, worktree } = this.job;
    const atPause = this.call?.atPause;
    this.call = undefined;
    if (!atPause) return;
    this.leave(async () => {
      const now = await snapshot(worktree);
      this.unclear = await changedDuringCall(shop, worktree, await atPause, now);
      return now;
    });
  }

  /** Keeps the operator's edits since the pause. Returns what to tell the agent, once, or "". */
  takeNews(): Promise<string> {
    const { shop, worktree } = this.job;
    return this.inTurn(async () => {
      const edited = this.wasPaused && worktree.isWhole ? await keepPauseEdits(shop, worktree) : [];
      return newsOf(edited, this.unclear.splice(0));
    });
  }

  async afterCommand(): Promise<void> {
    const { shop, worktree } = this.job;
    if (this.wasPaused && worktree.isWhole) await saveAsPatch(shop, worktree);
    this.wasPaused = this.pace.mode === "paused";
  }

  close(): void {
    this.unlisten();
  }

  /** On disk, so that the edits of a pause outlast the loop. */
  private leave(state: () => Promise<string>): void {
    const { worktree } = this.job;
    // It fails only if the worktree is gone, which the stage finds out for itself.
    this.inTurn(async () => worktree.notes.leftAt ?? worktree.note({ leftAt: await state() }));
  }
}
