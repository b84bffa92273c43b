// What every step on a repository needs, whether or not an agent takes part.
import { createHash } from "node:crypto";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { BacklogFile } from "../backlog/file.ts";
import { messageOf, UserError } from "../base/errors.ts";
import { type InTurn, oneAtATime } from "../base/one-at-a-time.ts";
import { type Redact, redactor } from "../base/secrets.ts";
import { openRemote, type Remote } from "../git/remote.ts";
import { chooseBase, currentBranch, openRepository, type Repository } from "../git/repository.ts";
import type { Worktree } from "../git/worktree.ts";
import { TOKEN_VARIABLES, tokensIn } from "../github/gh.ts";
import { childEnvironment, secretVariables } from "../process/environment.ts";
import { takeLock } from "../process/lock.ts";
import { type Environment, Shell } from "../process/shell.ts";
import type { Project } from "../project/project.ts";
import { type RecordPaths, recordPaths } from "../record/paths.ts";
import { Recorder } from "../record/recorder.ts";
import type { Emit } from "../workflow/event.ts";
import { type LoopFiles, loopFiles } from "./loop-files.ts";

export interface Workshop {
  project: Project;
  backlog: BacklogFile;
  files: LoopFiles;
  paths: RecordPaths;
  shell: Shell;
  repository: Repository;
  base: string;
  /** What stories are cut from and compared with: the base, or under `landing: pr` the fetched copy of the remote's. */
  trunk: string;
  /** Only under `landing: pr`. */
  remote?: Remote;
  /** The folder that holds this repository's worktrees. */
  worktrees: string;
  redact: Redact;
  emit: Emit;
}

/** A workshop that is the repository's only one: it holds the lock and writes the record. */
export interface LockedWorkshop extends Workshop {
  recorder: Recorder;
  /** Runs `task` when nothing else is moving the base. */
  withBase: InTurn;
  unlock(): void;
}

/** One piece of work in one worktree, which `signal` can stop. */
export interface Job {
  shop: Workshop;
  worktree: Worktree;
  signal: AbortSignal;
  /** Runs after each of the loop's commands, before what it left is taken away. */
  afterCommand?: () => Promise<void>;
}

export async function openWorkshop(project: Project, env: Environment, emit: Emit): Promise<Workshop> {
  const { config, root } = project;
  const backlog = new BacklogFile(project.backlogFile);
  backlog.read();
  const byRequest = config.landing === "pr";
  // With the token, an agent's command could merge its own work. Otherwise it may be the project's, for a package registry.
  const inherited = Object.entries(env).filter(([name]) => !(byRequest && TOKEN_VARIABLES.includes(name)));
  const shell = new Shell(childEnvironment(Object.fromEntries(inherited), config.api.keyEnv));
  const repository = await openRepository(shell, root);
  const base = await chooseBase(repository, config.base);
  const remote = byRequest ? await openRemote(repository, base, tokensIn(env)) : undefined;
  return {
    project,
    backlog,
    files: loopFiles(project),
    paths: recordPaths(root),
    shell,
    repository,
    base,
    trunk: remote?.trackingRef(base) ?? base,
    remote,
    worktrees: worktreesFolder(project, env),
    redact: redactor([...secretVariables(config.api.keyEnv), ...TOKEN_VARIABLES].map((name) => env[name])),
    emit,
  };
}

/** Also ends the processes that a killed loop left. The lock and their list lie in .git, which outlasts .ralph/. */
export async function lockWorkshop(project: Project, env: Environment): Promise<LockedWorkshop> {
  const shop = await openWorkshop(project, env, () => {});
  const state = join(shop.repository.commonDir, "ralph-tui");
  const unlock = await takeLock(join(state, "lock"));
  await shop.shell.keepLedger(join(state, "processes"));
  const recorder = new Recorder(shop.paths, shop.redact, project.config.transcriptBytes);
  recorder.closeAbandonedRuns();
  return { ...shop, recorder, emit: recorder.emit, withBase: oneAtATime(), unlock };
}

/** For work in a worktree of the loop's own, whose events belong with the story that it is done for. */
export function shownAs(shop: Workshop, story: string): Workshop {
  return { ...shop, emit: (event) => shop.emit({ ...event, story }) };
}

/** Why the loop must leave the checkout and its backlog alone for now, if it must. */
export async function wrongBranchReason({ repository, base }: Workshop): Promise<string | undefined> {
  const current = await currentBranch(repository);
  if (current === base) return undefined;
  return `Stories land on ${base}, but your checkout is on ${current ?? "a detached HEAD"}. Run \`git switch ${base}\`, then resume.`;
}

/** By default outside the repository, where the operator's test runner, linter and watchers will not find it. */
function worktreesFolder({ root, config }: Project, env: Environment): string {
  const stateHome = env.XDG_STATE_HOME || join(env.HOME ?? homedir(), ".local", "state");
  const name = `${basename(root).replace(/[^\w.-]+/g, "-")}-${createHash("sha256").update(root).digest("hex").slice(0, 8)}`;
  const folder = config.worktrees ?? join(stateHome, "ralph-tui", name);
  try {
    const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
    if (isNew && folder.startsWith(`${root}/`)) writeFileSync(join(folder, ".gitignore"), "*\n");
    return realpathSync(folder);
  } catch (error) {
    throw new UserError(
      `Cannot make the folder for worktrees (${messageOf(error)}). Name another with \`worktrees\` in ralph.yaml.`,
    );
  }
}
