// Notes how the worktree stood at the moment of a pause, so that what differs afterwards is known to be the operator's.
import { oneAtATime } from "../base/one-at-a-time.ts";
import { changedDuringCall, keepPauseEdits, newsOf, saveAsPatch, snapshot } from "../workspace/operator-edits.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import type { Pauses } from "./boundary.ts";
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
    private readonly context: StoryContext,
    private readonly pauses: Pauses,
  ) {
    this.wasPaused = pauses.isPaused;
    this.unlisten = pauses.onPause(() => {
      this.wasPaused = true;
      if (this.call) this.call.atPause ??= this.inTurn(() => snapshot(context.worktree));
      else if (this.hasAgent) this.leave(() => snapshot(context.worktree));
    });
  }

  /** Watches while `agent` runs, from a clean worktree. Edits are kept even if it is stopped while it is paused. */
  async during<T>(agent: () => Promise<T>): Promise<T> {
    this.hasAgent = true;
    if (this.wasPaused) this.leave(() => this.context.worktree.tip());
    try {
      return await agent();
    } finally {
      this.hasAgent = false;
      this.callEnded();
      await this.takeNews();
      this.wasPaused = this.pauses.isPaused;
    }
  }

  /** Marks the start of a call that may change files. */
  callBegins(): void {
    this.call ??= {};
  }

  /** Marks the end of such a call. Only from here on is a change known not to be the agent's, which matters most if the agent is a judge. */
  callEnded(): void {
    const { worktree } = this.context;
    const atPause = this.call?.atPause;
    this.call = undefined;
    if (!atPause) return;
    this.leave(async () => {
      const now = await snapshot(worktree);
      this.unclear = await changedDuringCall(this.context, await atPause, now);
      return now;
    });
  }

  /** Keeps the operator's edits since the pause. Returns what to tell the agent, once, or "". */
  takeNews(): Promise<string> {
    const { worktree } = this.context;
    return this.inTurn(async () => {
      const edited = this.wasPaused && worktree.isWhole ? await keepPauseEdits(this.context) : [];
      return newsOf(edited, this.unclear.splice(0));
    });
  }

  /** Saves what changed if one of the project's commands ran into a pause. */
  async afterCommand(): Promise<void> {
    const { worktree } = this.context;
    if (this.wasPaused && worktree.isWhole) await saveAsPatch(this.context);
    this.wasPaused = this.pauses.isPaused;
  }

  close(): void {
    this.unlisten();
  }

  /** Notes how the files stand, on disk, so that the edits of a pause outlast the loop. */
  private leave(state: () => Promise<string>): void {
    const { worktree } = this.context;
    // It fails only if the worktree is gone, which the stage finds out for itself.
    this.inTurn(async () => worktree.notes.leftAt ?? worktree.note({ leftAt: await state() }));
  }
}
