// Builds the parts that work on a repository, and hands each the others that it needs. No agent is needed for these.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { openBacklog } from "../backlog/open.ts";
import type { Redact } from "../base/secrets.ts";
import { plain } from "../base/text.ts";
import { keepNotesThroughRewrites } from "../git/history.ts";
import { openRemote } from "../git/remote.ts";
import { chooseBase } from "../git/repository.ts";
import { StashWatch } from "../git/stash.ts";
import { tokensIn } from "../github/gh.ts";
import type { Checkout } from "../landing/checkout.ts";
import { GitHubConnection } from "../landing/github/connection.ts";
import { GitHubLander } from "../landing/github/lander.ts";
import { SentBranches } from "../landing/github/sent.ts";
import type { Lander } from "../landing/lander.ts";
import { LocalLander } from "../landing/local/lander.ts";
import { BaseMoves } from "../landing/moves.ts";
import type { Environment } from "../process/child.ts";
import type { Secrets } from "../process/secrets.ts";
import type { Shell } from "../process/shell.ts";
import type { Project } from "../project/project.ts";
import { agentFolderOf, backlogNameOf } from "../project/project.ts";
import { writePages } from "../record/audit/pages.ts";
import type { RecordPaths } from "../record/paths.ts";
import { recordPaths } from "../record/paths.ts";
import { Recorder } from "../record/recorder.ts";
import { StoryStore } from "../record/story-store.ts";
import type { Emit } from "../workflow/event.ts";
import { loopFiles } from "../workspace/loop-files.ts";
import type { WorktreePool } from "../workspace/workspace.ts";
import { Workspaces } from "../workspace/workspaces.ts";
import { StoryUpdater } from "./apply.ts";
import { lockRepository, openMachine } from "./machine.ts";
import { LoopSettings } from "./settings.ts";

/** All the parts that need no agent. Whatever is built on them picks those that it uses. */
export interface Parts {
  settings: LoopSettings;
  checkout: Checkout;
  paths: RecordPaths;
  shell: Shell;
  secrets: Secrets;
  pool: WorktreePool;
  store: StoryStore;
  updates: StoryUpdater;
  workspaces: Workspaces;
  lander: Lander;
  moves: BaseMoves;
  /** What lets `gh` in to GitHub, if that is kept from other children. */
  tokens: Environment;
  /** Warnings of the operator's settings that are changed, to keep stories from the code in their checkout. */
  diversions: string[];
  emit: Emit;
  redact: Redact;
}

/** The parts of the one process that may change the repository: it holds the lock and writes the record. */
export interface LockedParts extends Parts {
  recorder: Recorder;
  unlock(): void;
}

/** Opens the project without its lock, to try things only. Throws a UserError if the backlog or git is not fit for work. */
export async function openParts(project: Project, env: Environment, emit: Emit): Promise<Parts> {
  const { config, root } = project;
  const backlog = openBacklog(project, env);
  backlog.read();
  const byRequest = config.landing === "pr";
  // With the token, an agent's command could merge its own work, or label an issue. Otherwise it may be the project's,
  // for a package registry.
  const tokens = byRequest || config.tracker ? tokensIn(env) : {};
  const { shell, repository, secrets, diversions, openPool } = await openMachine(project, env, tokens);
  const base = await chooseBase(repository, config.base);
  const remote = byRequest ? await openRemote(repository, base, tokens) : undefined;
  const trunk = remote?.trackingRef(base) ?? base;

  const paths = recordPaths(root);
  const { redact } = secrets;
  const agentFolder = agentFolderOf(project);
  const files = loopFiles(project);
  const stash = new StashWatch(repository, base, files.backlog);
  await stash.dismiss();
  const checkout = { repository, base, trunk, backlog, backlogName: backlogNameOf(project), files, agentFolder, stash };
  const userFolder = resolve(env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), ".claude"));
  const settings = new LoopSettings(project, checkout, userFolder);
  const store = new StoryStore(paths);
  const updates = new StoryUpdater({ checkout, store, paths, settings, emit, redact });
  const pool = openPool(
    () => settings.config.sandbox,
    () => settings.rules(),
  );
  pool.spares.most = () => settings.config.concurrency;
  const workspaces = new Workspaces({
    pool,
    trunk,
    readSettings: () => settings.follow(),
    foldersOf: (id) => ({
      task: paths.task(id),
      runs: paths.runs,
      research: join(agentFolder, "research"),
      memory: join(agentFolder, "memory"),
    }),
    logOf: (id) => store.logOf(id),
    keep: (id, name, text) => writePages(paths, paths.task(id), { [name]: `${plain(redact(text)).trim()}\n` }),
    emit,
    redact,
  });

  const moves = new BaseMoves(checkout, paths, () => ({
    // These hooks would run a story's code in the operator's checkout, which cannot be confined.
    isOn: pool.sandbox.bounds === undefined,
    timeout: settings.config.limits.command,
  }));
  const landing = { checkout, moves, workspaces, store, updates, emit, config: () => settings.config };
  const lander = remote
    ? new GitHubLander(
        landing,
        new GitHubConnection({ ...landing, remote, sent: new SentBranches(repository), redact }),
      )
    : new LocalLander(landing);
  return {
    settings,
    checkout,
    paths,
    shell,
    secrets,
    pool,
    store,
    updates,
    workspaces,
    lander,
    moves,
    tokens,
    diversions,
    emit,
    redact,
  };
}

/** Opens the project and takes its lock. Throws a UserError if another loop holds that. */
export async function lockParts(project: Project, env: Environment): Promise<LockedParts> {
  const parts = await openParts(project, env, (event) => recorder.emit(event));
  const recorder: Recorder = new Recorder(parts.paths, parts.redact, project.config.transcriptBytes);
  const unlock = await lockRepository(parts.checkout.repository);
  if (!project.config.commitRecords) await keepNotesThroughRewrites(parts.checkout.repository.git);
  recorder.closeAbandonedRuns();
  return { ...parts, recorder, unlock };
}
