// What a loop and a hive's worker both need in order to run stories' code on this machine.

import { join } from "node:path";
import { openRepository, type Repository } from "../git/repository.ts";
import { TOKEN_VARIABLES } from "../github/gh.ts";
import type { Rules } from "../permissions/rules.ts";
import { ruleOnHost } from "../permissions/web-rules.ts";
import type { Environment } from "../process/child.ts";
import { childEnvironment, secretVariables } from "../process/environment.ts";
import { takeLock } from "../process/lock.ts";
import { Sandbox } from "../process/sandbox/sandbox.ts";
import { Secrets } from "../process/secrets.ts";
import { Shell } from "../process/shell.ts";
import { type Project, topOf } from "../project/project.ts";
import type { Config } from "../workflow/config.ts";
import { placeWorktrees } from "../workspace/placing.ts";
import { worktreePool } from "../workspace/workspace.ts";

/** Opens the project's repository, with a shell whose children get neither the model's keys nor the variables in `tokens`. */
export async function openMachine(project: Pick<Project, "root" | "config">, env: Environment, tokens: Environment) {
  const { keyVariables } = project.config;
  const inherited = Object.entries(env).filter(([name]) => !Object.hasOwn(tokens, name));
  const childEnv = childEnvironment(Object.fromEntries(inherited), ...keyVariables);
  const { folder, redirect, diversions } = await placeWorktrees(project, childEnv);
  const shell = new Shell(childEnv, redirect);
  const repository = await openRepository(shell, topOf(project));
  const secrets = new Secrets(env, shell, secretVariables(env, ...keyVariables), TOKEN_VARIABLES);

  /** Makes the pool of worktrees. Its sandbox asks for the settings and the rules each time, since both may change. */
  function openPool(config: () => Config["sandbox"], rules: () => Rules) {
    const sandbox = new Sandbox({
      shell,
      config,
      checkout: repository.root,
      worktrees: folder,
      secrets: secrets.names,
      ruleOn: (host) => ruleOnHost(rules(), host),
    });
    return worktreePool(repository, folder, sandbox);
  }
  return { shell, repository, secrets, diversions, openPool };
}

/**
 * Takes the repository's lock, ends the processes that a killed holder left, and returns the function that unlocks it. The lock
 * and the list of processes lie in .git, which outlasts .ralph/.
 */
export async function lockRepository({ commonDir, git }: Repository): Promise<() => void> {
  const unlock = await takeLock(join(commonDir, "ralph-tui", "lock"));
  await git.shell.keepLedger(join(commonDir, "ralph-tui", "processes"));
  return unlock;
}
