// Runs one of the user's commit hooks as a command of the story. In the sandbox a hook works on a private repository, so
// what it stages and what it makes of the message are carried over afterwards.

import { closeSync, constants, openSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import type { Hook } from "../git/hooks.ts";
import type { Worktree } from "../git/worktree.ts";
import { quoted } from "../process/quoted.ts";
import type { Confinement, StoryShell } from "../process/sandbox/story-shell.ts";
import type { CommandResult } from "../process/shell.ts";
import { type ShownOptions, whileShown } from "./project-commands.ts";
import { withStoryShell } from "./story-shell.ts";
import type { CommandContext } from "./workspace.ts";

/** Runs a hook, and shows it and its output as events. */
export function runHook(context: CommandContext, hook: Hook): Promise<CommandResult> {
  const { name, file, args, cwd, env } = hook;
  // A shell starts it, since git also takes a script that has no `#!` line.
  const runIn = (shell: StoryShell, options: ShownOptions) =>
    shell.confinement
      ? runConfined(context.worktree, shell, shell.confinement, hook, options)
      : shell.run(`exec ${[file, ...args].map(quoted).join(" ")}`, { ...options, cwd, env });
  return whileShown(context, "hook", name, (options) =>
    withStoryShell(context, (shell) => runIn(shell, options), { readable: filesOf(hook, context.worktree) }),
  );
}

/** What a hook from the operator's checkout must read there. Husky's lie in `_`, and call the user's beside that. */
function filesOf({ file }: Hook, worktree: Worktree): string[] {
  if (isInside(worktree.path, file)) return [];
  const folder = dirname(file);
  return [basename(folder) === "_" ? dirname(folder) : folder, realpathSync(file)];
}

async function runConfined(
  worktree: Worktree,
  shell: StoryShell,
  { git, tmp }: Confinement,
  { file, args, cwd, env }: Hook,
  options: ShownOptions,
): Promise<CommandResult> {
  const [messageFile, ...rest] = args;
  const privateMessage = join(git.folder, "COMMIT_EDITMSG");
  const [message, patch] = [join(tmp, "ralph-message"), join(tmp, "ralph-staged")];
  if (messageFile) writeFileSync(privateMessage, readFileSync(messageFile));
  const steps = [
    "before=$(git write-tree)",
    [file, ...(messageFile ? [privateMessage, ...rest] : [])].map(quoted).join(" "),
    `git diff-index --cached --binary --full-index $before > ${quoted(patch)}`,
    ...(messageFile ? [`command -p cat ${quoted(privateMessage)} > ${quoted(message)}`] : []),
  ];
  const result = await shell.run(steps.join(" && "), { ...options, cwd, env: { ...env, ...git.variables } });
  if (!result.ok) return result;

  if (messageFile) writeFileSync(messageFile, readLeft(message));
  const staged = readLeft(patch);
  if (staged.length === 0) return result;
  const kept = join(worktree.gitDir, "ralph-tui-staged");
  writeFileSync(kept, staged);
  await worktree.git.run(["apply", "--cached", "--whitespace=nowarn", kept]);
  return result;
}

/** Reads a file that a confined command wrote, unless it has left a link to a file that it could not read itself. */
function readLeft(file: string): Buffer {
  const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const descriptor = unlessItFails(() => openSync(file, flag));
  if (descriptor === undefined) return Buffer.alloc(0);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
