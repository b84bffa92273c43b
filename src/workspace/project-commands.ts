// The project's own commands, run by the loop in a worktree: setup, format and checks.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { headAndTail, plain } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { checkpoint, withTemporaryChanges } from "../git/checkpoint.ts";
import { adoptUntracked } from "../git/untracked.ts";
import type { CommandResult } from "../process/shell.ts";
import { commandsFor, LOCK_FILES } from "../project/detect.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import type { CommandKind } from "../workflow/event.ts";
import type { CheckResult } from "../workflow/progress.ts";
import type { CommandContext } from "./workspace.ts";
export interface Failure {
  command: string;
  /** The command, how it ended, and the relevant output. */
  account: string;
  output: string;
  /** All that it printed. */
  log: string;
}

const OUTPUT_IN_FEEDBACK = 4000;

/** Returns the commands of the operator's checkout. Only while that has no checks do the worktree's own count. */
export function commandsIn({ worktree, settings }: Pick<CommandContext, "worktree" | "settings">): ProjectCommands {
  const { commands, config } = settings();
  return commands.checks.length === 0 ? commandsFor(config, worktree.path) : commands;
}

/** Runs one command in the worktree, and shows it and its output as events. */
export async function runCommand(
  { worktree, settings, signal, emit, afterCommand }: CommandContext,
  kind: CommandKind,
  command: string,
): Promise<CommandResult> {
  const story = worktree.branch;
  const startedAt = Date.now();
  let ok = false;
  emit({ type: "check.start", story, kind, command });
  try {
    const onOutput = (text: string) => emit({ type: "check.output", story, text });
    const result = await worktree.git.shell.run(command, {
      cwd: worktree.path,
      timeout: settings().config.limits.command,
      signal,
      onOutput,
    });
    ok = result.ok;
    return result;
  } finally {
    emit({ type: "check.end", story, kind, command, ok, ms: Date.now() - startedAt });
    await afterCommand?.();
  }
}

/** Describes a command that has failed. */
export function failureOf(command: string, { timedOut, code, output, ms }: CommandResult): Failure {
  const ending = timedOut
    ? `was stopped after ${formatDuration(ms)} (limits.command)`
    : `failed with exit code ${code}`;
  const said = headAndTail(plain(output).trim(), OUTPUT_IN_FEEDBACK);
  return {
    command,
    output: said,
    log: output,
    account: `\`${command}\` ${ending}${said ? `:\n\n${said}` : ", and printed nothing."}`,
  };
}

/** Runs `setup`, unless it has already succeeded here with the same lock files. */
export async function setUp(context: CommandContext, kind: CommandKind = "setup"): Promise<Failure | undefined> {
  const { worktree } = context;
  const { setup } = commandsIn(context);
  if (!setup) return undefined;
  const locks = await worktree.git.run(["ls-files", "--stage", "--", ...LOCK_FILES.map((name) => `:(glob)**/${name}`)]);
  const setUpFor = `${setup}\n${locks}`;
  if (worktree.notes.setUpFor === setUpFor) return undefined;

  return withTemporaryChanges(worktree, async () => {
    worktree.note({ setUpFor: undefined });
    const result = await runCommand(context, kind, setup);
    const generated = await adoptUntracked(worktree);
    if (generated.length > 0) {
      const text = `Setup made ${generated.slice(0, 5).join(", ")}, which git does not ignore. It will not be committed.`;
      context.emit({ type: "notice", level: "info", story: worktree.branch, text });
    }
    if (result.ok) worktree.note({ setUpFor });
    return result.ok ? undefined : failureOf(setup, result);
  });
}

/** Runs the formatter, keeps what it does to `files` and undoes the rest. If it fails, the checks will say why that matters. */
export async function format(context: CommandContext, files: string[]): Promise<void> {
  const { worktree } = context;
  const command = commandsIn(context).format;
  if (!command) return;
  const start = await worktree.tip();
  await withTemporaryChanges(worktree, async () => {
    await runCommand(context, "format", command);
    await checkpoint(worktree, { start, message: "Format", keep: (path) => files.includes(path) });
  });
}

/** Returns what the formatter makes of a file that the loop writes. Call it within `withTemporaryChanges`; the index stays as it is. */
export async function formatted(context: CommandContext, path: string, text: string): Promise<string> {
  const { worktree } = context;
  const command = commandsIn(context).format;
  if (!command) return text;
  const file = join(worktree.path, path);
  writeFileSync(file, text);
  await runCommand(context, "format", command);
  const result = existsSync(file) ? readFileSync(file, "utf8") : text;
  await worktree.git.run(["checkout-index", "--all", "--force", "--index"]);
  return result;
}

export interface Checked {
  checks: CheckResult[];
  failure?: Failure;
}

/**
 * Runs the checks on what is checked out, up to the first that fails. One such as `eslint --fix` passes by changing
 * files, so what they do to those in `fixable` is kept if a second run passes and changes nothing more. Whatever
 * changes with every run is only litter.
 */
export async function runChecks(context: CommandContext, fixable: string[] = []): Promise<Checked> {
  const { worktree } = context;
  const start = await worktree.tip();
  const first = await runChecksOnce(context, fixable);
  const fixed = await worktree.tip();
  if (fixed === start) return first;

  const second = await runChecksOnce(context, fixable);
  if (!second.failure && (await worktree.tip()) === fixed) return second;
  await withTemporaryChanges(worktree, () => worktree.git.run(["update-ref", worktree.ref, start]));
  return first;
}

async function runChecksOnce(context: CommandContext, fixable: string[]): Promise<Checked> {
  const { worktree } = context;
  const checks: CheckResult[] = [];
  const commands = commandsIn(context).checks;
  const failure = await setUp(context);
  if (failure || commands.length === 0) return { checks, failure };

  const start = await worktree.tip();
  return withTemporaryChanges(worktree, async () => {
    for (const command of commands) {
      const run = await runCommand(context, "check", command);
      checks.push({ command, ok: run.ok, ms: run.ms });
      if (!run.ok) return { checks, failure: failureOf(command, run) };
    }
    const keep = (path: string) => fixable.includes(path);
    if (fixable.length > 0) await checkpoint(worktree, { start, message: "Fixes by the checks", keep });
    return { checks };
  });
}
