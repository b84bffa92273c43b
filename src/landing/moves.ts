// Fast-forwards of the base in the operator's checkout. Each is remembered from before the first file moves until its last
// trace is cleared, so that half-written files are never taken for the operator's edits.

import { existsSync, rmSync } from "node:fs";
import { messageOf } from "../base/errors.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import type { FastForward, Hooks } from "../git/fast-forward.ts";
import {
  clearLandingLocks,
  fastForward,
  hasArrived,
  planFastForward,
  takeBack,
  whyNotFastForward,
} from "../git/fast-forward.ts";
import { tipOf } from "../git/repository.ts";
import type { RecordPaths } from "../record/paths.ts";
import { ensureFolder } from "../record/paths.ts";
import { HoldError } from "../workflow/hold.ts";
import { type Asked, isReworded } from "../workflow/identity.ts";
import type { Status } from "../workflow/story.ts";
import type { Checkout } from "./checkout.ts";

export interface StoryMove extends FastForward {
  story: string;
  kind: "landed" | "reverted";
  /** The story's status and wording when the move began. */
  status: Status;
  asked?: Asked;
}

/** A `followed` move is to what the remote's base holds. */
export type Move = StoryMove | (FastForward & { kind: "followed" });

export class BaseMoves {
  /** The move that this process has begun and not yet forgotten. */
  underway?: Move;
  /** The moves that this process has begun, by their commits. */
  private readonly begun = new Map<string, Move>();

  constructor(
    private readonly checkout: Checkout,
    private readonly paths: RecordPaths,
    private readonly hooks: () => Hooks,
  ) {}

  get isUnfinished(): boolean {
    return existsSync(this.paths.landing);
  }

  /** Makes a move, which `forget` must follow. If git refuses, returns what it said, with the checkout as it was before. */
  async make(move: Move): Promise<string | undefined> {
    ensureFolder(this.paths, this.paths.durable);
    writeStored(this.paths.landing, move);
    this.begun.set(move.commit, move);
    this.underway = move;
    const refusal = await fastForward(this.checkout.repository, move, this.hooks());
    if (refusal) await this.abandon(move, refusal);
    return refusal;
  }

  /** Returns the moves that took the base from one commit to the other. Undefined if anyone else had a part in that. */
  madeBetween(from: string | undefined, to: string | undefined): Move[] | undefined {
    if (from === to) return [];
    const move = this.begun.get(to ?? "");
    const earlier = move && this.madeBetween(from, move.parent);
    return move && earlier && [...earlier, move];
  }

  forget(): void {
    this.underway = undefined;
    rmSync(this.paths.landing, { force: true });
  }

  /**
   * Completes an unfinished move, or takes it back if the base or the story has gone another way since. Returns the move
   * if the base now holds a story's commit, which has yet to be settled.
   */
  async complete({ afterCrash }: { afterCrash: boolean }): Promise<StoryMove | undefined> {
    const { repository, base, backlog } = this.checkout;
    const move = readStored<Move>(this.paths.landing);
    if (!move || move.base !== base) return undefined;
    if (afterCrash) clearLandingLocks(repository, move);
    const isThere = await hasArrived(repository, move);
    if (isThere && move.kind !== "followed") return move;
    if (isThere) this.forget();
    else await this.abandon(move);
    if (move.kind === "followed") return undefined;

    const story = backlog.find(move.story);
    const isStillWanted =
      story?.status === move.status &&
      !isReworded(story, move.asked) &&
      (await tipOf(repository, base)) === move.parent;
    if (!isStillWanted || (await whyNotFastForward(repository, await this.filesMovedBy(move)))) return undefined;
    return (await this.make({ ...move, ...(await planFastForward(repository, move)) })) ? undefined : move;
  }

  /** Lists the files that a move would change on disk. */
  async filesMovedBy({ parent, commit, kept }: Pick<Move, "parent" | "commit" | "kept">): Promise<string[]> {
    return (await this.checkout.repository.git.changedFiles(parent, commit)).filter((path) => !kept.includes(path));
  }

  private async abandon(move: Move, cause = ""): Promise<void> {
    try {
      await takeBack(this.checkout.repository, move);
    } catch (error) {
      const state = "A landing stopped halfway in your checkout. Commit nothing there; mend this, then resume:";
      throw new HoldError(`${state}\n${cause}\n${messageOf(error)}`, "project");
    }
    this.forget();
  }
}
