// The merge queue. While a story waits to land, it is checked on the base plus the stories ahead of it.
// The queue decides nothing: a landing uses such a result only if it was for the very code that is about to land.

import { oneAtATime } from "../../base/one-at-a-time.ts";
import type { Git } from "../../git/git.ts";
import { mergeCommits } from "../../git/merge.ts";
import { tipOf } from "../../git/repository.ts";
import type { ProjectCommands } from "../../workflow/config.ts";
import type { Emit, QueuedStory } from "../../workflow/event.ts";
import type { Checked } from "../../workspace/checks.ts";
import { isWrittenByLanding } from "../../workspace/loop-files.ts";
import type { Workspaces } from "../../workspace/workspaces.ts";
import type { Checkout } from "../checkout.ts";

export interface QueueParts {
  checkout: Checkout;
  workspaces: Pick<Workspaces, "baseCommit" | "commands" | "checkCommit">;
  emit: Emit;
}

/** A run of the checks on a commit that the base is expected to become. */
interface Forecast {
  commit: string;
  commands: ProjectCommands;
  abort: AbortController;
  state: "checking" | "passed" | "failed";
  /** Undefined if the run was cancelled or broke off. */
  result: Promise<Checked | undefined>;
}

interface Entry {
  id: string;
  signal: AbortSignal;
  /** The story merged onto `parent`. Without a commit, the two conflict. */
  merge?: { parent: string; commit?: string };
  forecast?: Forecast;
}

export class MergeQueue {
  private readonly entries: Entry[] = [];
  private readonly inTurn = oneAtATime();
  private readonly git: Git;
  private shown = "[]";

  constructor(private readonly parts: QueueParts) {
    this.git = parts.checkout.repository.git;
  }

  /** Keeps a story in the queue for as long as `land` runs. Landings must take their turns in the order of these calls. */
  async during<T>(id: string, signal: AbortSignal, land: () => Promise<T>): Promise<T> {
    const entry: Entry = { id, signal };
    this.entries.push(entry);
    this.replan();
    try {
      return await land();
    } finally {
      this.entries.splice(this.entries.indexOf(entry), 1);
      this.replan();
      await cancel(entry);
    }
  }

  /** Returns the result of the story's checks, if the queue has run or is running `commands` on the code of `commit`. */
  async resultFor(id: string, commit: string, commands: ProjectCommands): Promise<Checked | undefined> {
    const entry = await this.inTurn(() => this.entries.find((each) => each.id === id));
    if (!entry?.forecast) return undefined;
    const { forecast } = entry;
    return (await this.foretells(forecast, commit, commands)) ? forecast.result : cancel(entry);
  }

  /** Works out again what each story will land on. If that fails, as when a branch has gone, each landing runs its own checks. */
  private replan(): void {
    this.inTurn(() => this.plan())
      .catch(() => {})
      .then(() => this.show());
  }

  private async plan(): Promise<void> {
    const { checkout, workspaces } = this.parts;
    const entries = [...this.entries];
    if (entries.length < 2) return;
    const commands = workspaces.commands();
    if (commands.checks.length === 0) return;

    const base = await workspaces.baseCommit();
    // After a landing that went as expected, every merge behind it still holds.
    const expected = entries[0]?.merge?.parent;
    let parent = expected && (await this.isSameCode(expected, base)) ? expected : base;
    for (const entry of entries) {
      if (entry.merge?.parent !== parent) {
        const commit = await mergeCommits(this.git, parent, await tipOf(checkout.repository, entry.id));
        entry.merge = { parent, commit };
        if (entry.forecast && !(commit && (await this.foretells(entry.forecast, commit, commands))))
          await cancel(entry);
      }
      const { commit } = entry.merge;
      // The first is landing, and runs its own checks if it needs any.
      if (commit && !entry.forecast && this.entries.indexOf(entry) > 0) this.startForecast(entry, commit, commands);
      if (commit && entry.forecast?.state !== "failed") parent = commit;
    }
  }

  private startForecast(entry: Entry, commit: string, commands: ProjectCommands): void {
    const abort = new AbortController();
    const signal = AbortSignal.any([entry.signal, abort.signal]);
    const result = this.parts.workspaces.checkCommit(entry.id, commit, commands, signal).then(
      (checked) => {
        if (signal.aborted) return undefined;
        forecast.state = checked.failure ? "failed" : "passed";
        this.replan();
        return checked;
      },
      () => undefined,
    );
    const forecast: Forecast = { commit, commands, abort, state: "checking", result };
    entry.forecast = forecast;
  }

  private async foretells(forecast: Forecast, commit: string, { setup, checks }: ProjectCommands): Promise<boolean> {
    const ran = forecast.commands;
    const isSameBar = JSON.stringify([ran.setup, ran.checks]) === JSON.stringify([setup, checks]);
    return isSameBar && this.isSameCode(forecast.commit, commit);
  }

  /** Whether two commits differ only in what each landing writes, which no landing has checked for itself either. */
  private async isSameCode(one: string, other: string): Promise<boolean> {
    const differing = one === other ? [] : await this.git.changedFiles(one, other);
    return differing.every((path) => isWrittenByLanding(this.parts.checkout.files, path));
  }

  /** Tells the screen of a change. A story alone is no queue. */
  private show(): void {
    const stories = this.entries.length < 2 ? [] : this.entries.map(standingOf);
    if (JSON.stringify(stories) === this.shown) return;
    this.shown = JSON.stringify(stories);
    this.parts.emit({ type: "queue.changed", stories });
  }
}

/** Ends an entry's run of the checks, and waits until its checkout is free. */
async function cancel(entry: Entry): Promise<undefined> {
  const { forecast } = entry;
  entry.forecast = undefined;
  forecast?.abort.abort();
  await forecast?.result;
}

function standingOf({ id, merge, forecast }: Entry, place: number): QueuedStory {
  if (place === 0) return { id, state: "landing" };
  return { id, state: forecast?.state ?? (merge && !merge.commit ? "conflicts" : "waiting") };
}
