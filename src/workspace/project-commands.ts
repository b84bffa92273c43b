// Runs one of the project's own commands in a worktree, such as a check or the formatter.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { aroundFirstError, plain } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { checkpoint, withTemporaryChanges } from "../git/checkpoint.ts";
import type { StoryShell } from "../process/sandbox/story-shell.ts";
import type { CommandResult, RunOptions } from "../process/shell.ts";
import { commandsFor } from "../project/detect.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import type { CommandKind } from "../workflow/event.ts";
import { withStoryShell } from "./story-shell.ts";
import { type CommandContext, projectFolderOf } from "./workspace.ts";

export interface Failure {
  command: string;
  /** The command, how it ended, and the relevant output. */
  account: string;
  output: string;
  /** All that it printed. */
  log: string;
}

export type ShownOptions = Pick<RunOptions, "timeout" | "signal" | "onOutput">;

const OUTPUT_IN_FEEDBACK = 4000;
/** Returns the commands of the operator's checkout. Only while that has no checks do the worktree's own count. */
export function commandsIn({ worktree, settings }: Pick<CommandContext, "worktree" | "settings">): ProjectCommands {
  const { commands, config } = settings();
  return commands.checks.length === 0 ? commandsFor(config, join(worktree.path, config.folder)) : commands;
}

/** Runs one command in the worktree, with a temporary folder of its own, and shows it and its output as events. */
export async function runCommand(context: CommandContext, kind: CommandKind, command: string): Promise<CommandResult> {
  const { worktree, shownAt = worktree.path, settings, afterCommand } = context;
  const runIn = async (shell: StoryShell, options: ShownOptions) => {
    // A sandbox brings such a folder. What setup puts in the machine's, such as a tool, may be meant to last.
    const needsFolder = !shell.confinement && command !== settings().commands.setup;
    const temporary = needsFolder ? worktree.git.shell.temporaryFolder() : undefined;
    const env = temporary && { TMPDIR: temporary.path, TMP: temporary.path, TEMP: temporary.path };
    return shell.run(command, { ...options, cwd: projectFolderOf(context), env }).finally(temporary?.remove);
  };
  const result = await whileShown(context, kind, command, (options) =>
    withStoryShell(context, (shell) => runIn(shell, options)),
  ).finally(afterCommand);
  return { ...result, output: result.output.split(worktree.path).join(shownAt) };
}

/** Has `run` run a command under the story's limits, and shows its start, its output and its end as events. */
export async function whileShown(
  { worktree: { branch: story }, settings, signal, emit }: CommandContext,
  kind: CommandKind,
  command: string,
  run: (options: ShownOptions) => Promise<CommandResult>,
): Promise<CommandResult> {
  const startedAt = Date.now();
  const onOutput = (text: string) => emit({ type: "check.output", story, text });
  let result: CommandResult | undefined;
  emit({ type: "check.start", story, kind, command });
  try {
    result = await run({ timeout: settings().config.limits.command, signal, onOutput });
    return result;
  } finally {
    emit({ type: "check.end", story, kind, command, ok: result?.ok === true, ms: Date.now() - startedAt });
  }
}

/** Describes a command that has failed. */
export function failureOf(command: string, { timedOut, code, output, ms }: CommandResult): Failure {
  const ending = timedOut
    ? `was stopped after ${formatDuration(ms)} (limits.command)`
    : `failed with exit code ${code}`;
  const said = aroundFirstError(plain(output).trim(), OUTPUT_IN_FEEDBACK);
  return {
    command,
    output: said,
    log: output,
    account: `\`${command}\` ${ending}${said ? `:\n\n${said}` : ", and printed nothing."}`,
  };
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
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  await runCommand(context, "format", command);
  const result = existsSync(file) ? readFileSync(file, "utf8") : text;
  await worktree.git.run(["checkout-index", "--all", "--force", "--index"]);
  return result;
}
