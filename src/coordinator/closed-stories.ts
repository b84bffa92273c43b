// Frees the worktrees of closed stories, and finds and removes what closed and deleted ones have left.

import { existsSync } from "node:fs";
import { EXIT, messageOf, UserError } from "../base/errors.ts";
import { namesIn } from "../base/files.ts";
import { oneAtATime } from "../base/one-at-a-time.ts";
import { readFork } from "../git/fork.ts";
import { branchRef } from "../git/git.ts";
import { checkedOutAt, keptBranches, othersCommits } from "../git/ownership.ts";
import { findTip, tipOf } from "../git/repository.ts";
import { hasUnsavedFiles } from "../git/untracked.ts";
import { findWorktree, placeOf } from "../git/worktree-folders.ts";
import { awayReason } from "../landing/checkout.ts";
import { inspectState } from "../record/story-store.ts";
import type { Backlog } from "../workflow/story.ts";
import type { Workspaces } from "../workspace/workspaces.ts";
import { adHocIds } from "./ad-hoc/records.ts";
import type { Parts } from "./wiring.ts";

type ClosingParts = Pick<Parts, "checkout" | "paths" | "store" | "workspaces" | "emit">;

/** Why a branch stays. */
const CHECKED_OUT = "it is checked out";
const OTHERS = "it has commits that the loop did not make";

/** What one closed or deleted story has left. */
interface Leftover {
  id: string;
  why: "closed" | "no longer in the backlog";
  worktree?: string;
  isUnsaved: boolean;
  /** `stays` says why the branch is not the loop's to delete. */
  branches: { name: string; tip: string; stays?: string }[];
}

export class ClosedStories {
  private readonly inTurn = oneAtATime();
  /** The closed stories that have been dealt with, as of this backlog. */
  private seen: { backlog?: Backlog; ids: Set<string> } = { ids: new Set() };

  constructor(
    private readonly parts: ClosingParts,
    /** Whether a stage is still at work on a story. */
    private readonly isBusy: (id: string) => boolean = () => false,
  ) {}

  /** Gives up a closed story's worktree and branch, and says where its work is kept. Safe to repeat. */
  shelve(id: string): Promise<string> {
    return this.inTurn(async () => {
      if (this.parts.checkout.backlog.story(id).status !== "closed") throw new UserError(`${id} is not closed.`);
      await this.putAway(id);
      const branch = inspectState(this.parts.paths, id).progress.shelved?.branch;
      return branch ? `Its work is kept on the branch ${branch}.` : "It had no work to keep.";
    });
  }

  /** Shelves each story that has been closed since the last call, by whatever means. */
  follow(backlog: Backlog): Promise<void> {
    return this.inTurn(async () => {
      if (backlog === this.seen.backlog) return;
      const closed = backlog.stories.filter(({ status, isEpic }) => status === "closed" && !isEpic).map(({ id }) => id);
      const idle = closed.filter((id) => !this.isBusy(id));
      for (const id of idle.filter((each) => !this.seen.ids.has(each))) {
        await this.putAway(id).catch((error) =>
          this.parts.emit({ type: "notice", level: "warning", story: id, text: messageOf(error) }),
        );
      }
      this.seen = { backlog: idle.length === closed.length ? backlog : undefined, ids: new Set(idle) };
    });
  }

  /** Lists what closed and deleted stories have left. */
  async list(): Promise<string> {
    const found = await this.leftovers();
    const isRemovable = found.some(({ worktree, branches }) => worktree || branches.some(({ stays }) => !stays));
    const { spare } = this.parts.workspaces;
    return inWords(found, spare, isRemovable || spare.count > 0 ? "`ralph-tui clean --yes` removes these." : "");
  }

  /** Removes what `list` shows, and says what it was. Records stay, and so do commits that the loop did not make. */
  clean(): Promise<string> {
    return this.inTurn(async () => {
      const { repository } = this.parts.checkout;
      const { spare } = this.parts.workspaces;
      const before = await this.leftovers();
      for (const { id, branches } of before)
        if (!branches.some(({ name, stays }) => name === id && stays === CHECKED_OUT))
          await this.putAway(id, { saves: false });
      const after = await this.leftovers();
      for (const { name, stays } of after.flatMap(({ branches }) => branches))
        if (!stays) await repository.inTurn(() => repository.git.run(["update-ref", "-d", branchRef(name)]));
      // Putting a branch away renames it, so it is reported as it was then.
      const branchesOf = (id: string) => after.find((each) => each.id === id)?.branches ?? [];
      const removed = before.map((each) => ({ ...each, branches: branchesOf(each.id) }));
      await this.parts.workspaces.removeSpares();
      const rest =
        removed.length > 0 ? ", but for what stays. `git branch NAME COMMIT` brings a branch back for now" : "";
      return inWords(removed, spare, `Removed${rest}.`);
    });
  }

  /** Removes a story's worktree and renames its branch. Unsaved changes go on the branch if it `saves`, and are otherwise moved aside. */
  private async putAway(id: string, { saves = true } = {}): Promise<void> {
    const { checkout, paths, store, workspaces, emit } = this.parts;
    const { repository, backlogName } = checkout;
    const { worktree, owner, ended } = inspectState(paths, id).progress;
    if (!worktree || ended === "landed" || (owner && owner.backlog !== backlogName)) return;
    const place = await checkedOutAt(repository, id);
    if (place && place !== placeOf(worktree))
      throw new UserError(
        `Its branch is checked out in ${place}. Leave it, then run \`ralph-tui clean\`.`,
        EXIT.failed,
      );
    // Opening it saves what an interrupted stage, or the operator, has left there.
    if (saves && existsSync(worktree)) await workspaces.open(id, "errand");
    const fork = readFork(repository, id);
    const branch = await workspaces.putAway(id, worktree);
    store.record(id, { type: "shelved", branch, fork });
    const text = `Its worktree is removed${branch ? `, and its work is kept on the branch ${branch}` : ""}.`;
    emit({ type: "notice", level: "info", story: id, text });
  }

  private async leftovers(): Promise<Leftover[]> {
    const { checkout, paths, workspaces } = this.parts;
    const { repository, backlogName } = checkout;
    // On another branch, or with the backlog stashed, live stories would seem to be gone.
    const away = await awayReason(checkout);
    if (away) throw new UserError(away, EXIT.failed);
    const statuses = new Map(checkout.backlog.read().stories.map(({ id, status }) => [id, status]));
    const [kept, base, requests] = [await keptBranches(repository), await workspaces.baseCommit(), adHocIds(paths)];
    const found: Leftover[] = [];

    for (const id of namesIn(paths.tasks).sort()) {
      if ((statuses.get(id) ?? "closed") !== "closed" || requests.includes(id) || this.isBusy(id)) continue;
      const { worktree, owner } = inspectState(paths, id).progress;
      if (owner && owner.backlog !== backlogName) continue;
      const names = [...(worktree && (await findTip(repository, id)) ? [id] : []), ...(kept.get(id) ?? [])];
      const branches: Leftover["branches"] = [];
      for (const name of names) {
        const [tip, place] = [await tipOf(repository, name), await checkedOutAt(repository, name)];
        const isOthers = (await othersCommits(repository, base, tip)).length > 0;
        const isElsewhere = place && place !== (worktree && placeOf(worktree));
        branches.push({ name, tip, stays: isElsewhere ? CHECKED_OUT : isOthers ? OTHERS : undefined });
      }
      const why = statuses.has(id) ? "closed" : "no longer in the backlog";
      const folder = worktree && existsSync(worktree) ? worktree : undefined;
      const whole = folder && findWorktree(repository, folder, id);
      const isUnsaved = !!whole && (await hasUnsavedFiles(whole));
      if (folder || branches.length > 0) found.push({ id, why, worktree: folder, isUnsaved, branches });
    }
    return found;
  }
}

function inWords(leftovers: Leftover[], { count, folder }: Workspaces["spare"], lastLine: string): string {
  const nothing = leftovers.length === 0 ? ["Closed and deleted stories have left nothing."] : [];
  const spares = count > 0 ? [`Spare worktrees, which save the next story its setup: ${count} in ${folder}`] : [];
  const lines = leftovers.flatMap(({ id, why, worktree, isUnsaved, branches }) => [
    `${id}, ${why}:`,
    ...(worktree ? [`  worktree ${worktree}${isUnsaved ? " has unsaved changes, so it is only renamed" : ""}`] : []),
    ...branches.map(
      ({ name, tip, stays }) => `  branch ${name} at ${tip.slice(0, 7)}${stays ? ` stays: ${stays}` : ""}`,
    ),
  ]);
  return [...nothing, ...lines, ...spares, lines.length + count > 0 ? lastLine : ""].join("\n").trim();
}
