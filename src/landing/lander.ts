// How an approved story reaches the base, and how it is taken off again. No agent takes part.

import { reopenEpics } from "../backlog/accept.ts";
import { EXIT, messageOf, UserError } from "../base/errors.ts";
import type { InTurn } from "../base/one-at-a-time.ts";
import { oneAtATime } from "../base/one-at-a-time.ts";
import type { Lineage } from "../git/history.ts";
import type { StoryStore } from "../record/story-store.ts";
import type { Config } from "../workflow/config.ts";
import { dependantsOf } from "../workflow/dependencies.ts";
import type { Emit, Event } from "../workflow/event.ts";
import { isAnotherStory, isReworded, wordingOf } from "../workflow/identity.ts";
import type { Outcome } from "../workflow/outcome.ts";
import { canArise } from "../workflow/outcome.ts";
import type { Story } from "../workflow/story.ts";
import { hasLanded } from "../workflow/story.ts";
import type { Workspaces } from "../workspace/workspaces.ts";
import type { Checkout } from "./checkout.ts";
import { awayReason, keepLearnings } from "./checkout.ts";
import { claim, lineageOf } from "./claim.ts";
import type { BaseMoves, StoryMove } from "./moves.ts";
import { landedCommits, revertBranch } from "./undo.ts";

/** The way from an outcome to the story's state and the backlog. */
export interface StoryUpdates {
  apply(story: Story, outcome: Outcome): Promise<unknown>;
  applyPending(id: string): Promise<void>;
}

export interface LanderParts {
  checkout: Checkout;
  moves: BaseMoves;
  workspaces: Workspaces;
  store: StoryStore;
  updates: StoryUpdates;
  emit: Emit;
  /** A function, since the operator may have it read again. */
  config(): Config;
}

export interface LandingTurn {
  signal: AbortSignal;
  /** Asked as the story's turn comes: whether another must land first after all. */
  mustWait(): boolean;
  /** Told of a conflict before the next story has its turn. */
  onConflict(): void;
  /** Called once the base holds the story, when the landing can no longer be cancelled. */
  onLanded(): void;
}

/** What every way of landing shares: taking turns at the base, finishing after a crash, and recording the result. */
export abstract class Lander {
  /** Runs a task when nothing else is moving the base. */
  readonly inTurn: InTurn = oneAtATime();

  constructor(protected readonly parts: LanderParts) {}

  /** Brings an approved story to the base, or as far as it can go for now. */
  protected abstract deliver(story: Story, signal: AbortSignal): Promise<Outcome>;

  /** Takes a landed story off the base, and returns what was done in words. */
  protected abstract undo(story: Story, signal: AbortSignal): Promise<string>;

  /** Call as the loop starts, after `recover`. */
  abstract start(): Promise<void>;

  /** Throws a UserError unless stories could land. Returns how they will, if there is anything to say. */
  async check(): Promise<string | undefined> {
    return undefined;
  }

  /** Call before each stage. Returns an outcome if the story's landing has ended meanwhile, so that no stage is needed. */
  async beforeStage(_story: Story, _signal: AbortSignal): Promise<Outcome | undefined> {
    return undefined;
  }

  /** Starts any work that goes on beside the stories, and returns its listener to the loop's events. */
  follow(_onChange: () => void): (event: Event) => void {
    return () => {};
  }

  /** Says what an idle loop waits for that needs no person, given how many stories are held for the remote. */
  whyWaiting(_held: number): string | undefined {
    return undefined;
  }

  /** Ends the work that `follow` started. */
  async close(_interrupt: AbortSignal): Promise<void> {}

  /** Lets go of what an earlier story with this id has sent elsewhere, or throws a HoldError if that could still land. */
  protected async release(_id: string): Promise<void> {}

  /** These two surround the recording of a landing or a revert. */
  protected async beforeRecording(_story: Story, _kind: StoryMove["kind"], _commit: string): Promise<void> {}
  protected async afterRecording(_id: string, _kind: StoryMove["kind"]): Promise<void> {}

  /** Call before each step. Makes the record and the branch under the story's id its own, or throws a HoldError. */
  claim(story: Story): Promise<void> {
    return claim(this.parts, story, () => this.release(story.id));
  }

  /** Returns what tells the story's commits from those of any other with its id. */
  protected lineageOf(story: Story): Lineage {
    const { checkout, store, config } = this.parts;
    return lineageOf(story, store.read(story.id).progress, checkout.backlogName, config().commitMessage);
  }

  /**
   * Lands a story, or with `commit` records that the base already holds it. Both happen in one turn, or the next story's
   * landing would commit this one's old status. A `landed` outcome has been applied; any other is the caller's to apply.
   */
  land(story: Story, { signal, mustWait, onConflict, onLanded }: LandingTurn, commit?: string): Promise<Outcome> {
    return this.inTurn(async () => {
      signal.throwIfAborted();
      // While this story waited for its turn, another landing may have stopped halfway.
      await this.finishMove();
      const now = this.parts.checkout.backlog.find(story.id);
      if (now?.status !== story.status || isReworded(now, wordingOf(story))) return { type: "interrupted" };
      if (!commit && mustWait()) return { type: "interrupted" };
      const outcome: Outcome = commit ? { type: "landed", commit } : await this.deliver(story, signal);
      if (outcome.type === "conflict") onConflict();
      if (outcome.type !== "landed") return outcome;
      onLanded();
      await this.settle({ story: story.id, kind: "landed", commit: outcome.commit });
      return outcome;
    });
  }

  /** Takes a landed story's code and changelog entry off the base, and says what was done. If it throws, nothing has changed. */
  revert(id: string, signal: AbortSignal): Promise<string> {
    const { checkout } = this.parts;
    return this.inTurn(async () => {
      const away = await awayReason(checkout);
      if (away) throw new UserError(away, EXIT.failed);
      await this.finishMove({ afterCrash: true });
      const story = checkout.backlog.story(id);
      // A story whose rework has blocked still has its first version on the base.
      if (!hasLanded(story.status) && story.status !== "blocked")
        throw new UserError(`${id} is at ${story.status}; only a story that has landed can be reverted.`);
      const { others } = await landedCommits(checkout, this.lineageOf(story));
      await this.claim(story);
      const done = [await this.undo(story, signal), others].filter(Boolean).join(" ");
      const dependants = dependantsOf(checkout.backlog.read().stories, id).filter(({ status }) => hasLanded(status));
      const ids = dependants.map((each) => each.id).join(", ");
      return ids ? `${done} These landed stories depend on it: ${ids}.` : done;
    });
  }

  /** Whether the operator's checkout is halfway through a fast-forward. */
  get isHalfway(): boolean {
    return this.parts.moves.isUnfinished;
  }

  /** Finishes a fast-forward that was cut short, if there is one. Only after a crash can git's lock files be the loop's own. */
  async recover(options: { afterCrash: boolean }): Promise<void> {
    if (this.isHalfway) await this.inTurn(() => this.finishMove(options));
  }

  /** Once the base holds the commit, makes the story's status follow and removes its worktree and branch. Safe to repeat. */
  async settle({ story: id, kind, commit }: Pick<StoryMove, "story" | "kind" | "commit">): Promise<void> {
    const { checkout, moves, workspaces, store, updates, emit } = this.parts;
    const { progress } = store.read(id);
    const story = checkout.backlog.find(id);
    const outcome = { type: kind, commit };
    const isRecorded = kind === "landed" ? progress.commits.includes(commit) : progress.revertedBy === commit;
    const isOwn = story && !isAnotherStory(story, progress, checkout.backlogName);

    if (isOwn && !isRecorded && canArise(outcome, story.status)) {
      await this.beforeRecording(story, kind, commit);
      emit({ type: `story.${kind}`, story: id, commit });
      if (kind === "landed") await keepLearnings(checkout, id, progress, emit);
      await updates.apply(story, outcome);
    } else {
      await updates.applyPending(id);
    }
    // Until the backlog says so too, the branch is the proof of the landing.
    if (await awayReason(checkout)) return;
    if (kind === "reverted") await reopenEpics(checkout.backlog, id);
    const removal = kind === "landed" ? workspaces.remove(id, progress.worktree) : workspaces.remove(revertBranch(id));
    await removal.catch((error) => {
      const text = `The worktree could not be removed; delete it when you can: ${messageOf(error)}`;
      emit({ type: "notice", level: "warning", story: id, text });
    });
    await this.afterRecording(id, kind);
    moves.forget();
  }

  private async finishMove(options = { afterCrash: false }): Promise<void> {
    const move = await this.parts.moves.complete(options);
    if (move) await this.settle(move);
  }
}
