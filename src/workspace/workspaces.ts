// Opens stories' workspaces, whatever a crash or the operator left in them, and removes them.

import { join } from "node:path";
import type { Redact } from "../base/secrets.ts";
import { isDropped, readFork } from "../git/fork.ts";
import { checkedOutAt, keepCommit, keepOthersCommits } from "../git/ownership.ts";
import { filesChangedSince, findTip, tipOf } from "../git/repository.ts";
import { hasUnsavedFiles, notePrivateFiles } from "../git/untracked.ts";
import type { Worktree } from "../git/worktree.ts";
import { findWorktree, placeOf } from "../git/worktree-folders.ts";
import { moveAside, removeWorktree } from "../git/worktree-lifecycle.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import type { Emit } from "../workflow/event.ts";
import type { Fact, StoryLog } from "../workflow/facts.ts";
import { HoldError } from "../workflow/hold.ts";
import type { Activity } from "../workflow/stages.ts";
import { type Checked, checkCommit } from "./checks.ts";
import { keepEditsBetweenStages, keepPauseEdits, noticeNewCommits } from "./operator-edits.ts";
import { keptFrom, saveWork, sayKept } from "./saving.ts";
import { tearDown } from "./setup.ts";
import { giveUpWorktree, newWorktree } from "./story-worktrees.ts";
import type { CommandContext, Folders, Settings, StoryContext, WorktreePool } from "./workspace.ts";

export interface WorkspacesOptions {
  pool: WorktreePool;
  /** The ref that new branches are cut from. */
  trunk: string;
  /** Reads the settings now. The function that it returns gives those, until the operator has them read again. */
  readSettings(): () => Settings;
  foldersOf(id: string): Folders;
  logOf(id: string): StoryLog<Fact>;
  keep(id: string, name: string, text: string): void;
  emit: Emit;
  redact: Redact;
}

export class Workspaces {
  /** Set to have `checkCommit` try another machine first. It gives undefined if there is none for the story. */
  checkElsewhere?: (...args: Parameters<Workspaces["checkCommit"]>) => Promise<Checked | undefined>;
  /** Set by a loop, to say whether it has been paused since a time. A pause invites the operator to edit. */
  wasPausedSince: (time: number) => boolean = () => true;
  /** The worktrees as they were last opened, by id. */
  private readonly opened = new Map<string, Worktree>();

  constructor(private readonly options: WorkspacesOptions) {}

  /** Returns the commit that stories are cut from and compared with now. */
  baseCommit(): Promise<string> {
    return tipOf(this.options.pool.repository, this.options.trunk);
  }

  /** Returns the commands that the operator's checkout calls for now. */
  commands(): ProjectCommands {
    return this.options.readSettings()().commands;
  }

  /** Runs the checks of the story `id` on any commit, in a clean checkout. */
  async checkCommit(id: string, commit: string, commands: ProjectCommands, signal: AbortSignal): Promise<Checked> {
    const { pool, emit, readSettings } = this.options;
    const owner = { story: id, sandbox: pool.sandbox };
    const elsewhere = await this.checkElsewhere?.(id, commit, commands, signal);
    return elsewhere ?? checkCommit({ pool, owner, settings: readSettings(), signal, emit }, commit, commands);
  }

  /** Lists the files that the branch `id` changes. It needs no worktree. */
  async changedFiles(id: string): Promise<string[]> {
    const { repository } = this.options.pool;
    const [base, tip, fork] = [await this.baseCommit(), await tipOf(repository, id), readFork(repository, id)];
    // What the operator has since amended out of the base is no change of the story's.
    return filesChangedSince(repository, fork && (await isDropped(repository, fork, base, tip)) ? fork : base, tip);
  }

  /** Returns the workspace of a story or an ad-hoc run, clean and on its branch. What an interrupted run left is saved first. */
  async open(id: string, activity: Activity, signal = new AbortController().signal): Promise<StoryContext> {
    const { pool, emit, redact, keep } = this.options;
    const settings = this.options.readSettings();
    const log = this.options.logOf(id);
    const known = log.state.progress.worktree;
    const found = findWorktree(pool.repository, known ?? join(pool.folder, id), id);
    const base = await this.baseCommit();
    const worktree = found ?? (await newWorktree(pool, id, { from: base, base, settings, emit }));
    // When one stage follows straight on another, git need not look at every file again. Before a catch-up it must,
    // since that undoes whatever is not saved.
    const status = this.opened.get(id)?.lastStatus;
    if (found?.fork === base && status && !this.wasPausedSince(status.at)) found.lastStatus = status;
    this.opened.set(id, worktree);
    await notePrivateFiles(worktree, settings().config.copy);
    await log.record({ type: "worktree_opened", path: (found && known) || join(pool.folder, id) });

    await pool.sandbox.status();
    const context: StoryContext = {
      worktree,
      owner: { story: id, sandbox: pool.sandbox },
      pool,
      folders: this.options.foldersOf(id),
      baseCommit: await this.baseCommit(),
      settings,
      signal,
      emit,
      redact,
      log,
      keep: (name, text) => keep(id, name, text),
    };
    await takeUp(context, activity, found ? "found" : known ? "lost" : "new");
    if (activity !== "errand") await noticeNewCommits(context);
    return context;
  }

  /** Returns an open workspace with the base's commit as it is now, and the checks that go with that. */
  async refreshed(context: StoryContext): Promise<StoryContext> {
    return { ...context, baseCommit: await this.baseCommit(), settings: this.options.readSettings() };
  }

  /** Removes a worktree and its branch, after `teardown`. Unsaved work in it is moved aside, and commits that the loop did not make are kept. */
  async remove(id: string, path = join(this.options.pool.folder, id), heldElsewhere?: string): Promise<void> {
    const { pool, emit } = this.options;
    const worktree = findWorktree(pool.repository, path, id);
    this.opened.delete(id);
    const hasUnsavedWork = worktree && !worktree.notes.borrowed && (await hasUnsavedFiles(worktree));
    const owner = { story: id, sandbox: pool.sandbox };
    if (worktree) await tearDown({ worktree, owner, settings: this.options.readSettings(), emit });
    if (hasUnsavedWork) {
      const text = `The worktree held unsaved work, which is kept in ${moveAside(path)}`;
      emit({ type: "notice", level: "warning", story: id, text });
    }
    sayKept(emit, id, await keepOthersCommits(pool.repository, id, heldElsewhere ?? (await this.baseCommit())));
    await giveUpWorktree(pool, path, id);
  }

  /** Says how many checkouts are kept only to be used again, and where. */
  get spare(): { count: number; folder: string } {
    const { spares, clean, folder } = this.options.pool;
    return { count: spares.count + clean.idle.length, folder };
  }

  /** Removes those, so that the next story is checked out and set up from nothing. */
  async removeSpares(): Promise<void> {
    const { spares, clean } = this.options.pool;
    await clean.giveUp();
    spares.remove();
  }

  /** Frees the name `id` for another story. Returns the branch that now holds the earlier one's work, if there was any. */
  async putAway(id: string, path = join(this.options.pool.folder, id)): Promise<string | undefined> {
    const { repository } = this.options.pool;
    const tip = await findTip(repository, id);
    const place = tip && (await checkedOutAt(repository, id));
    if (place && place !== placeOf(path)) {
      const remedy = "Give this story another id, or remove that worktree and resume.";
      throw new HoldError(
        `The branch ${id} holds another story's work, and is checked out in ${place}. ${remedy}`,
        "person",
      );
    }
    const hasWork = tip && !(await repository.git.holds(await this.baseCommit(), tip));
    const kept = hasWork ? await keepCommit(repository, id, tip) : undefined;
    await this.remove(id, path);
    return kept;
  }

  /** Runs `use` in a new worktree of the commit `from`, for the operator. It is then removed like a story's, so nothing is lost. */
  async lend<T>(
    { name, from }: { name: string; from: string },
    signal: AbortSignal,
    use: (context: CommandContext) => Promise<T>,
  ): Promise<T> {
    const { pool, emit } = this.options;
    const settings = this.options.readSettings();
    const { copy } = settings().config;
    try {
      const worktree = await newWorktree(pool, name, { from, settings, emit });
      await notePrivateFiles(worktree, copy);
      return await use({ worktree, owner: { story: name, sandbox: pool.sandbox }, settings, signal, emit });
    } finally {
      await this.remove(name, undefined, from);
    }
  }

  /** Runs `use` in a worktree of the base that belongs to no story, and is removed afterwards. A `fresh` one is no spare's. */
  async temporary<T>(
    name: string,
    { signal, emit, fresh }: Pick<CommandContext, "signal" | "emit"> & { fresh?: boolean },
    use: (context: CommandContext) => Promise<T>,
  ): Promise<T> {
    const { pool } = this.options;
    const [path, from, settings] = [join(pool.folder, name), await this.baseCommit(), this.options.readSettings()];
    await removeWorktree(pool.repository, path, name);
    try {
      const worktree = await newWorktree(pool, name, { from, base: fresh ? undefined : from, settings, emit });
      await notePrivateFiles(worktree, settings().config.copy);
      const context = { worktree, owner: { story: name, sandbox: pool.sandbox }, settings, signal, emit };
      return await use(context).finally(() => tearDown(context));
    } finally {
      await giveUpWorktree(pool, path, name);
    }
  }
}

/** Brings onto the branch what lies in a worktree that was just opened: an interrupted run's work, or the operator's edits. */
async function takeUp(context: StoryContext, activity: Activity, origin: "found" | "lost" | "new"): Promise<void> {
  const { worktree, log, emit } = context;
  const { progress, underway } = log.state;
  const { branch: story } = worktree;
  const { borrowed, fork } = worktree.notes;
  const wasInterrupted = underway?.start !== undefined;

  if (origin === "lost") {
    const text = `The worktree was gone and is rebuilt from the branch ${story}. Edits since its last checkpoint are lost.`;
    emit({ type: "notice", level: "warning", story, text });
    if (wasInterrupted) await log.record({ type: "verdict_voided" });
  } else if (origin === "new" && !fork && activity !== "errand") {
    emit({ type: "notice", level: "info", story, text: `Going on from the branch ${story}, which was there already.` });
  }

  const isBetweenStages = !borrowed && !wasInterrupted && activity !== "errand";
  const isRebuilt = origin === "lost" && !fork;
  if (isBetweenStages && isRebuilt) worktree.note({ leftAt: progress.leftAt });
  if (isBetweenStages && (origin === "found" || isRebuilt)) await keepEditsBetweenStages(context);
  else if (origin === "found" || wasInterrupted) {
    if (wasInterrupted) await keepPauseEdits(context);
    await saveWork(context, borrowed ? undefined : keptFrom(activity));
  }
}
