// `landing: merge`: a story lands as one commit, with the changelog and the loop's files, by a fast-forward of the checkout.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withEntryInStyle, withoutEntry } from "../../backlog/changelog.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { planFastForward, whyNotFastForward } from "../../git/fast-forward.ts";
import { landingTrailers } from "../../git/history.ts";
import { committable, tipOf } from "../../git/repository.ts";
import { LANDED, revertedPatch } from "../../workflow/advance.ts";
import { entryOf, landingMessage } from "../../workflow/commit-message.ts";
import { HoldError } from "../../workflow/hold.ts";
import { wordingOf } from "../../workflow/identity.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story, StoryPatch } from "../../workflow/story.ts";
import { changelogOf, isProtected } from "../../workspace/loop-files.ts";
import { formatted } from "../../workspace/project-commands.ts";
import { checkBeforeLanding, keepUpWithBase, prepare } from "../../workspace/verify.ts";
import type { CommandContext, StoryContext } from "../../workspace/workspace.ts";
import { changedFiles } from "../../workspace/workspace.ts";
import {
  awayReason,
  changeChangelog,
  changelogToCommit,
  keptPaths,
  memoryToCommit,
  readChangelog,
} from "../checkout.ts";
import type { Committed, HookRefusal } from "../commit.ts";
import { commitStory, commitWithHooks, heldForApproval, whileLanding, withTrailers } from "../commit.ts";
import { Lander, type LandingTurn } from "../lander.ts";
import type { StoryMove } from "../moves.ts";
import { commitUndoing } from "../undo.ts";
import { MergeQueue } from "./queue.ts";

/** A story's landing or its revert, as it is to be committed. */
interface BaseChange {
  story: Story;
  kind: StoryMove["kind"];
  parent: string;
  message: string;
  note?: string;
  /** What the commit's copy of the backlog says of the story. */
  patch: StoryPatch;
  editChangelog(text: string): string;
}

interface BuiltCommit extends Committed {
  /** The loop's own files in it. */
  kept: string[];
  /** False if git ignores it; then it is edited in the operator's checkout instead. */
  holdsChangelog: boolean;
}

/** How often the operator may commit to the base in the middle of one landing. */
const MOST_ROUNDS = 3;

export class LocalLander extends Lander {
  private readonly queue = new MergeQueue(this.parts);

  override land(story: Story, turn: LandingTurn, commit?: string): Promise<Outcome> {
    const land = () => super.land(story, turn, commit);
    return commit ? land() : this.queue.during(story.id, turn.signal, land);
  }

  /** Warns of an uncommitted edit to the changelog, which every landing changes, before anything is spent. */
  async start(): Promise<void> {
    const { repository, files } = this.parts.checkout;
    if (!files.changelog || !existsSync(join(repository.root, files.changelog))) return;
    const obstacle = await whyNotFastForward(repository, await committable(repository.git, [files.changelog]));
    if (obstacle)
      this.parts.emit({ type: "notice", level: "warning", text: `No story can land as things stand. ${obstacle}` });
  }

  protected async deliver(story: Story, signal: AbortSignal): Promise<Outcome> {
    const { checkout, workspaces } = this.parts;
    const { repository, files, base } = checkout;
    // Asked before any checks and hooks have run for nothing, and again at the last moment.
    const changed = [
      ...(await workspaces.changedFiles(story.id)).filter((path) => !isProtected(files, path)),
      ...changelogOf({ changelog: await changelogToCommit(checkout) }),
    ];
    const obstacle = await whyNotFastForward(repository, changed);
    if (obstacle) throw new HoldError(obstacle, "checkout", changed);

    return whileLanding(workspaces, story.id, signal, async (context) => {
      for (let round = 0; round < MOST_ROUNDS; round++) {
        const outcome = await this.landOn(await workspaces.refreshed(context), story);
        if (outcome) return outcome;
      }
      throw new HoldError(`${base} keeps moving while the story is being landed.`, "checkout");
    });
  }

  protected async undo(story: Story, signal: AbortSignal): Promise<string> {
    const { id } = story;
    const editChangelog = (text: string) => withoutEntry(text, story);
    const change = { story, kind: "reverted" as const, patch: revertedPatch(story), editChangelog };
    const undoing = { story, signal, lineage: this.lineageOf(story), commitMessage: this.parts.config().commitMessage };
    const built = await commitUndoing(this.parts, undoing, (context, plan) =>
      this.commit(context, { ...change, ...plan }),
    );
    if (!(await this.moveBase({ ...change, ...built }, built, signal)))
      throw new UserError(`${this.parts.checkout.base} moved meanwhile; nothing was changed. Try again.`, EXIT.failed);
    await this.settle({ story: id, kind: "reverted", commit: built.commit });
    return `Reverted ${id} in ${built.commit.slice(0, 7)}; it is now blocked.`;
  }

  /** Builds the story's commit on the context's base commit, and fast-forwards. Undefined if the base has moved since. */
  private async landOn(context: StoryContext, story: Story): Promise<Outcome | undefined> {
    const { checkout, store, config } = this.parts;
    const { id } = story;
    const check = () => checkBeforeLanding(context, (commit, commands) => this.queue.resultFor(id, commit, commands));
    // The user's hooks may need what setup installs, and the worktree may have been rebuilt.
    const setback =
      (await keepUpWithBase(context)) ??
      (await prepare(context).then(check)) ??
      (await heldForApproval(context, story, config()));
    if (setback) return setback;

    const { progress } = store.record(id, { type: "landing_started", files: await changedFiles(context) });
    const change: BaseChange = {
      story,
      kind: "landed",
      parent: context.baseCommit,
      ...withTrailers(checkout.files, landingTrailers(this.lineageOf(story), await context.worktree.tip()), (end) =>
        landingMessage(config().commitMessage, story, progress, end),
      ),
      patch: LANDED,
      editChangelog: (text) => withEntryInStyle(text, entryOf(story, progress)),
    };
    const built = await commitStory(context, { story, backlog: checkout.backlog }, () => this.commit(context, change));
    if ("type" in built) return built;
    return (await this.moveBase(change, built, context.signal)) ? { type: "landed", commit: built.commit } : undefined;
  }

  /** Commits the worktree's index together with the changelog and the files that the loop keeps. */
  private async commit(context: CommandContext, change: BaseChange): Promise<BuiltCommit | HookRefusal> {
    const changelog = await changelogToCommit(this.parts.checkout);
    const files = await this.keptFiles(change);
    const kept = [...files.keys()];
    const holdsChangelog = changelog !== undefined;
    const before = holdsChangelog ? readChangelog(join(context.worktree.path, changelog)) : "";
    const entries = change.editChangelog(before);
    // Or a format check would fail on the base from this commit on.
    if (holdsChangelog && entries !== before)
      files.set(changelog, Buffer.from(await formatted(context, changelog, entries)));

    const made = await commitWithHooks(context, {
      parent: change.parent,
      message: change.message,
      note: change.note,
      files,
      pinned: kept,
    });
    return "commit" in made ? { ...made, kept, holdsChangelog } : made;
  }

  /** Reads the loop's files as they stand in the checkout, apart from this story's status and what it adds to the memory. */
  private async keptFiles({ story, patch, kind }: BaseChange): Promise<Map<string, Buffer>> {
    const { checkout, store } = this.parts;
    const { backlog, files, repository } = checkout;
    const contentOf = (path: string) =>
      path === files.backlog ? backlog.preview(story.id, patch) : readFileSync(join(repository.root, path));
    const standing = (await keptPaths(checkout)).map((path): [string, Buffer] => [path, contentOf(path)]);
    const memory = kind === "landed" ? await memoryToCommit(checkout, story.id, store.read(story.id).progress) : [];
    return new Map([...standing, ...memory]);
  }

  /** Fast-forwards the base, which `settle` must follow. False if the base has moved on since the commit was built. */
  private async moveBase(change: BaseChange, built: BuiltCommit, signal: AbortSignal): Promise<boolean> {
    const { checkout, moves } = this.parts;
    const { repository, base } = checkout;
    const { story, kind, parent } = change;
    const { commit, kept } = built;
    const changed = await moves.filesMovedBy({ parent, commit, kept });
    const obstacle = (await whyNotFastForward(repository, changed)) ?? (await awayReason(checkout));
    const baseMoved = async () => (await tipOf(repository, base)) !== parent;
    if (await baseMoved()) return false;
    if (obstacle) throw new HoldError(obstacle, "checkout", changed);
    signal.throwIfAborted();

    const plan = await planFastForward(repository, { base, parent, commit, kept });
    const refusal = await moves.make({ ...plan, story: story.id, status: story.status, asked: wordingOf(story), kind });
    if (refusal) {
      if (await baseMoved()) return false;
      const away = await awayReason(checkout);
      if (away) throw new HoldError(away, "checkout", changed);
      const reason = `git cannot fast-forward ${base} in your checkout. Mend this, then resume: ${refusal}`;
      throw new HoldError(reason, refusal.includes("index.lock': File exists") ? "checkout" : "person", changed);
    }
    if (!built.holdsChangelog) changeChangelog(checkout, change.editChangelog);
    return true;
  }
}
