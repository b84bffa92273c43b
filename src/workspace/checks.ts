// Runs the project's checks on a commit, in a clean checkout, and tells a flaky one from one that fails.

import { join } from "node:path";
import { placeOf } from "../git/worktree-folders.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import type { CommandKind } from "../workflow/event.ts";
import type { CheckResult } from "../workflow/progress.ts";
import { checkOut } from "./clean-checkout.ts";
import type { Failure } from "./project-commands.ts";
import { commandsIn, failureOf, runCommand } from "./project-commands.ts";
import { needsOfSetup, runSetup } from "./setup.ts";
import type { CommandContext, StoryContext } from "./workspace.ts";
import { shownAs } from "./workspace.ts";

export interface Checked {
  checks: CheckResult[];
  failure?: Failure;
}

/** A clean checkout while it is borrowed. */
export interface CleanContext extends CommandContext {
  /** Makes it a fresh clone of `commit`, set up. Returns how `setup` failed, if it did. */
  checkOut(commit: string, kind?: CommandKind): Promise<Failure | undefined>;
}

type Borrower = Pick<StoryContext, "pool" | "owner" | "settings" | "signal" | "emit">;

/** Runs `use` with a clean checkout, whose commands are shown as the story's. It waits for its turn under `checks_at_once`. */
export async function inCleanCheckout<T>(context: StoryContext, use: (clean: CleanContext) => Promise<T>): Promise<T> {
  context.worktree.lastStatus = undefined;
  // With no checks in the operator's checkout these are the story's, whichever commit they then run on.
  return borrowFor(context, await context.worktree.head(), commandsIn(context), use);
}

/** Runs a story's checks on a commit that no worktree holds, as the merge queue does. */
export function checkCommit(context: Borrower, commit: string, commands: ProjectCommands): Promise<Checked> {
  return borrowFor(context, commit, commands, (clean) =>
    checkUntilSure(clean, commit, "in the queue", commands.checks),
  );
}

function borrowFor<T>(
  context: Borrower,
  start: string,
  commands: ProjectCommands,
  use: (clean: CleanContext) => Promise<T>,
): Promise<T> {
  const { pool, settings, signal } = context;
  const { checksAtOnce: most, copy } = settings().config;
  return pool.clean.borrow({ commit: start, most, signal }, (checkout) => {
    const clean: CleanContext = {
      worktree: checkout,
      shownAt: placeOf(join(pool.folder, context.owner.story)),
      owner: context.owner,
      settings: () => ({ ...settings(), commands }),
      signal,
      emit: shownAs(context.owner.story, context.emit),
      checkOut: (commit, kind = "setup") =>
        checkOut(checkout, commit, { copy, needs: () => needsOfSetup(clean), install: () => runSetup(clean, kind) }),
    };
    return use(clean);
  });
}

/** Runs `commands` on `commit`, up to the first that fails. It is not run again. */
export async function checkOnce(
  clean: CleanContext,
  commit: string,
  kind: CommandKind,
  commands: string[],
): Promise<Checked> {
  const failure = await clean.checkOut(commit, kind === "check" ? "setup" : kind);
  return failure ? { checks: [], failure } : runInOrder(clean, kind, commands);
}

/** Runs `commands` in the checkout as it is, up to the first that fails. */
export async function runInOrder(context: CommandContext, kind: CommandKind, commands: string[]): Promise<Checked> {
  const checks: CheckResult[] = [];
  for (const command of commands) {
    const run = await runCommand(context, kind, command);
    checks.push({ command, ok: run.ok, ms: run.ms });
    if (!run.ok) return { checks, failure: failureOf(command, run) };
  }
  return { checks };
}

/**
 * Like `checkOnce`, but a failure gets a second run. If that passes a third decides, and the command is marked as flaky.
 * Each run starts from a clean checkout, or a check would pass on what its own failure left behind.
 */
export async function checkUntilSure(
  clean: CleanContext,
  commit: string,
  kind: CommandKind,
  commands: string[],
): Promise<Checked> {
  const first = await checkOnce(clean, commit, kind, commands);
  const failed = first.checks.find(({ ok }) => !ok)?.command;
  if (failed === undefined) return first;
  const second = await checkOnce(clean, commit, kind, commands.slice(0, first.checks.length));
  if (second.failure?.command === failed) return first;

  const third = await checkOnce(clean, commit, kind, commands);
  const unsteady = [failed, second.failure?.command];
  const checks = third.checks.map((check) => (unsteady.includes(check.command) ? { ...check, flaky: true } : check));
  if (third.failure?.command !== failed) return { ...third, checks };
  const account = `${third.failure.account}\n\nIt is flaky: of three runs on this code, the second passed.`;
  return { checks, failure: { ...third.failure, account } };
}

/**
 * Commits what the checks that just passed did to the files in `fixable`, as `eslint --fix` does. Returns that commit with
 * its own result, if a second run passes and changes nothing more. Whatever changes with every run is only litter.
 */
export async function takeFixes(
  clean: CleanContext,
  commit: string,
  fixable: string[],
): Promise<(Checked & { commit: string }) | undefined> {
  const { git } = clean.worktree;
  const changed = async (from: string) => (await git.changedFiles(from)).filter((path) => fixable.includes(path));
  const fixes = fixable.length > 0 ? await changed(commit) : [];
  if (fixes.length === 0) return undefined;
  await git.run(["read-tree", commit]);
  await git.stage(fixes);
  const fixed = await git.commitTree(await git.run(["write-tree"]), [commit], "Fixes by the checks");
  const second = await checkOnce(clean, fixed, "check", commandsIn(clean).checks);
  return second.failure || (await changed(fixed)).length > 0 ? undefined : { ...second, commit: fixed };
}

/** Returns how `setup`, or then `command`, fails on the base, where the story cannot be the cause. */
export async function failureOnBase(context: StoryContext, command: string): Promise<Failure | undefined> {
  const { pool, baseCommit } = context;
  const { setup, checks } = context.settings().commands;
  const key = [baseCommit, setup, command].join("\n");
  if (pool.passedOnBase.has(key)) return undefined;

  // A check may need what an earlier one builds.
  const commands = command === setup ? [] : [...checks.slice(0, Math.max(checks.indexOf(command), 0)), command];
  const { failure } = await inCleanCheckout(context, (clean) => checkOnce(clean, baseCommit, "on the base", commands));
  if (!failure) pool.passedOnBase.add(key);
  return failure?.command === command || failure?.command === setup ? failure : undefined;
}
