// Runs the user's commit hooks in a worktree as they would run in an ordinary checkout. Git itself would give them
// GIT_DIR there, and a hook whose tests run `git init` or `git config` elsewhere would then change the operator's repository.

import { accessSync, constants, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import type { CommandResult, Environment } from "../process/shell.ts";
import { branchRef } from "./git.ts";
import type { Worktree } from "./worktree.ts";

/** The hooks of a commit, in git's order, each with its arguments. All but the last may refuse. */
const ARGUMENTS = {
  "pre-commit": () => [],
  "prepare-commit-msg": (messageFile: string) => [messageFile, "message"],
  "commit-msg": (messageFile: string) => [messageFile],
  "post-commit": () => [],
} satisfies Record<string, (messageFile: string) => string[]>;

export type HookName = keyof typeof ARGUMENTS;

/** All that it takes to run one hook. */
export interface Hook {
  name: HookName;
  file: string;
  args: string[];
  cwd: string;
  /** Added to the shell's environment. */
  env: Environment;
}

export type RunHook = (hook: Hook) => Promise<CommandResult>;

/** Lists the hooks that a commit in the worktree calls for, in their order. */
export async function commitHooks(worktree: Worktree, messageFile: string): Promise<Hook[]> {
  const folder = await hooksFolder(worktree);
  const isExecutable = (file: string) => unlessItFails(() => accessSync(file, constants.X_OK) ?? true);
  const names = (Object.keys(ARGUMENTS) as HookName[]).filter((name) => isExecutable(join(folder, name)));
  if (names.length === 0) return [];
  const env = await hookEnvironment(worktree);
  return names.map((name) => ({
    name,
    file: join(folder, name),
    args: ARGUMENTS[name](messageFile),
    cwd: worktree.path,
    env,
  }));
}

/**
 * Runs the hooks that come before a commit on `parent`, up to the first that refuses, and returns that one. They see the
 * change in the index, and a branch that is made for them, since many refuse a detached HEAD. HEAD is `parent` afterwards.
 */
export async function runHooksBeforeCommit(
  { git, repository, branch }: Worktree,
  parent: string,
  hooks: Hook[],
  run: RunHook,
): Promise<{ by: HookName; result: CommandResult } | undefined> {
  if (hooks.length === 0) return undefined;
  const ref = branchRef(`ralph-commit-${branch}`);
  await repository.inTurn(() => git.run(["update-ref", ref, parent]));
  try {
    await git.run(["symbolic-ref", "HEAD", ref]);
    for (const hook of hooks) {
      const result = await run(hook);
      if (!result.ok) return { by: hook.name, result };
    }
    return undefined;
  } finally {
    await git.attempt(["update-ref", "--no-deref", "HEAD", parent]);
    await repository.inTurn(() => repository.git.run(["update-ref", "-d", ref]));
  }
}

/** Finds the hooks' folder. One that the worktree lacks is taken from the checkout: husky keeps its own in an ignored one. */
async function hooksFolder({ git, path, repository }: Worktree): Promise<string> {
  const settings = await git.list(["config", "--get-all", "--type=path", "-z", "core.hooksPath"]);
  // The last one is our own, which switches hooks off for this very command.
  const folder = settings.at(-2);
  if (folder === undefined) return join(repository.commonDir, "hooks");
  return resolve(existsSync(resolve(path, folder)) ? path : repository.root, folder);
}

/** Returns the variables that git gives a hook, less those that name the repository. */
async function hookEnvironment({ git }: Worktree): Promise<Environment> {
  const programs = await git.run(["--exec-path"]);
  const [, name, email, date] = /^(.*) <(.*)> (.*)$/.exec(await git.run(["var", "GIT_AUTHOR_IDENT"])) ?? [];
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_AUTHOR_DATE: `@${date}`,
    GIT_EDITOR: ":",
    GIT_EXEC_PATH: programs,
    PATH: `${programs}:${git.shell.env.PATH}`,
  };
}
