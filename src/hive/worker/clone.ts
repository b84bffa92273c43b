// A worker's clone, with a worktree and a task folder for each story that has a seat there.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "../../agent/backend.ts";
import { openBackends } from "../../agent/backends.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { namesIn, removeAll } from "../../base/files.ts";
import type { Redact } from "../../base/secrets.ts";
import { lockRepository, openMachine } from "../../coordinator/machine.ts";
import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { writeFork } from "../../git/fork.ts";
import { chooseBase, findTip } from "../../git/repository.ts";
import { notePrivateFiles } from "../../git/untracked.ts";
import { findWorktree } from "../../git/worktree-folders.ts";
import { updateSubmodules } from "../../git/worktree-lifecycle.ts";
import { tokensIn } from "../../github/gh.ts";
import type { Rules } from "../../permissions/rules.ts";
import type { Environment } from "../../process/child.ts";
import type { Project } from "../../project/project.ts";
import { ensureFolder, type RecordPaths, recordPaths } from "../../record/paths.ts";
import type { Config } from "../../workflow/config.ts";
import type { Emit } from "../../workflow/event.ts";
import { tearDown } from "../../workspace/setup.ts";
import { giveUpWorktree, newWorktree } from "../../workspace/story-worktrees.ts";
import type { Settings, Workspace, WorktreePool } from "../../workspace/workspace.ts";
import { filesIn, pack, unpack } from "../files.ts";
import type { Delivery, StageAssignment } from "../protocol.ts";

/** What the loop last sent. They replace the clone's own, which may be out of date. */
interface Latest {
  settings?: Settings;
  rules: Rules;
}

export class WorkerClone {
  /** Stands for the loop's .ralph/, and is laid out like it. */
  readonly folder: string;
  private readonly paths: RecordPaths;

  private constructor(
    readonly pool: WorktreePool,
    readonly backend: Backend,
    readonly latest: Latest,
    readonly redact: Redact,
    readonly tokens: Environment,
    /** What the worker's owner should know of how it is set up. */
    readonly warnings: string[],
    private readonly unlock: () => void,
  ) {
    this.paths = recordPaths(pool.repository.root);
    this.folder = this.paths.worker;
  }

  /** Takes the clone's lock, and clears away what a killed worker left. Throws a UserError if it is not fit for work. */
  static async open(project: Pick<Project, "root" | "config">, env: Environment, flag?: Config["backend"]) {
    const { root, config } = project;
    // With the token for the remote, an agent's command could push what it likes.
    const tokens = tokensIn(env);
    const { shell, repository, secrets, diversions, openPool } = await openMachine(project, env, tokens);
    await chooseBase(repository);
    const unlock = await lockRepository(repository).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(
        `A loop or a worker is running in ${root}. Give each worker a clone of its own.`,
        EXIT.failed,
      );
    });

    const latest: Latest = { rules: { allow: [], ask: [], deny: [] } };
    const pool = openPool(
      () => config.sandbox,
      () => latest.rules,
    );
    const { isFault, text } = await pool.sandbox.status();
    const settings = {
      project,
      get config() {
        return { ...config, ...latest.settings?.config };
      },
    };
    const backend = await openBackends({ shell, env, secrets, settings, pool }, flag);
    const warnings = [isFault && `The sandbox is off. ${text}`, backend.notice, ...diversions].flatMap(
      (each) => each || [],
    );
    const clone = new WorkerClone(pool, backend, latest, secrets.redact, tokens, warnings, unlock);
    for (const story of namesIn(join(clone.folder, "tasks"))) await clone.clear(story, () => {});
    await pool.clean.giveUp();
    return clone;
  }

  /** Makes the story's workspace what the loop's was when it sent the stage. What `setup` made for an earlier one stays. */
  async prepare({ input, fork, edited, files }: StageAssignment, emit: Emit): Promise<Workspace> {
    const { pool, folder } = this;
    const { repository } = pool;
    const { story, startCommit, baseCommit, settings } = input;
    const { id } = story;
    const task = join(folder, "tasks", id);
    // The task folder marks a branch as the worker's own: it is made first, and removed last.
    if (!existsSync(task) && (await findTip(repository, id)))
      throw new UserError(
        `${repository.root} has a branch ${id} of its own. Rename it, or give the worker another clone.`,
      );
    ensureFolder(this.paths, task);
    const folders = {
      task,
      runs: join(folder, "runs", id),
      research: join(folder, "research"),
      memory: join(folder, "memory"),
      documents: join(folder, "documents"),
    };
    for (const kind of ["task", "research", "memory", "documents"] as const) unpack(folders[kind], files[kind]);

    const { copy } = settings.config;
    const worktree =
      findWorktree(repository, join(pool.folder, id), id) ??
      (await newWorktree(pool, id, { from: startCommit, base: baseCommit, settings: () => settings, emit }));
    await notePrivateFiles(worktree, copy);
    if ((await worktree.tip()) !== startCommit) {
      await withTemporaryChanges(worktree, async () => {
        await worktree.git.run(["reset", "--quiet", "--hard", startCommit, "--"]);
        await updateSubmodules(worktree);
      });
    }
    writeFork(repository, id, fork);
    worktree.note({ fork, edited, leftAt: undefined });
    // Without a ref to it, each job would fetch again all that has landed since the clone was made.
    await repository.inTurn(() => repository.git.attempt(["update-ref", "refs/ralph-base", baseCommit]));
    return { worktree, pool, folders };
  }

  /** Packs what a stage has left in its task folder and its run's folder. */
  filesOf({ folders }: Workspace, given: StageAssignment, onLeftOut: (paths: string[]) => void) {
    const isNew = (path: string) => given.files.task[path] !== readFileSync(join(folders.task, path), "base64");
    const ofRun = (path: string) => path.startsWith(`${given.input.run}/`);
    return {
      task: pack(folders.task, filesIn(folders.task, { recursive: true }).filter(isNew), onLeftOut),
      runs: pack(folders.runs, filesIn(folders.runs, { recursive: true }).filter(ofRun), onLeftOut),
    } satisfies NonNullable<Delivery["work"]>["files"];
  }

  /** Rewrites the paths in a text to where the loop will have those files. */
  inLoopsTerms(story: string, text: string): string {
    return text.replaceAll(`${this.folder}/runs/${story}/`, ".ralph/runs/").replaceAll(`${this.folder}/`, ".ralph/");
  }

  /** Removes all that the worker has of a story, after `teardown`. */
  async clear(story: string, emit: Emit): Promise<void> {
    const { pool, folder } = this;
    const { settings } = this.latest;
    if (!existsSync(join(folder, "tasks", story))) return;
    const path = join(pool.folder, story);
    const worktree = findWorktree(pool.repository, path, story);
    const owner = { story, sandbox: pool.sandbox };
    if (worktree && settings) await tearDown({ worktree, owner, settings: () => settings, emit });
    await giveUpWorktree(pool, path, story);
    for (const kind of ["runs", "tasks"]) removeAll(join(folder, kind, story));
  }

  async close(): Promise<void> {
    await this.pool.clean.giveUp().finally(this.unlock);
  }
}
