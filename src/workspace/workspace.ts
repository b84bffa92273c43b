// A workspace is one story's worktree on this machine. These are the forms in which code gets to work in one.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../base/files.ts";
import type { Redact } from "../base/secrets.ts";
import { lstatOf } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { filesChangedSince } from "../git/repository.ts";
import { SCRATCH_FOLDER } from "../git/untracked.ts";
import type { Worktree } from "../git/worktree.ts";
import type { Sandbox } from "../process/sandbox/sandbox.ts";
import type { Place } from "../process/sandbox/story-shell.ts";
import type { ProjectCommands, StageConfig } from "../workflow/config.ts";
import type { Emit } from "../workflow/event.ts";
import type { StoryLog } from "../workflow/facts.ts";
import { CleanCheckouts } from "./clean-checkout.ts";
import type { LoopFiles } from "./loop-files.ts";
import { Spares } from "./spares.ts";

/** A repository's worktrees. */
export interface WorktreePool {
  repository: Repository;
  /** The folder that holds them. */
  folder: string;
  spares: Spares;
  clean: CleanCheckouts;
  sandbox: Sandbox;
  /** The commands that are known to pass on the base, each with its commit. A failure is always tried again. */
  passedOnBase: Set<string>;
}

/** Returns the pool of a repository whose worktrees lie in `folder`. */
export function worktreePool(repository: Repository, folder: string, sandbox: Sandbox): WorktreePool {
  const spares = new Spares(repository, folder);
  const clean = new CleanCheckouts(repository, folder, spares);
  return { repository, folder, sandbox, spares, clean, passedOnBase: new Set() };
}

/** Where the files lie that belong with a story but not in its worktree. All are absolute, and need not exist yet. */
export interface Folders {
  /** For its plan, and for whatever is set aside. */
  task: string;
  /** Holds a folder for each agent run. */
  runs: string;
  research: string;
  memory: string;
  /** Holds the governing documents that are too long to quote, if the checkout here is not the operator's. */
  documents?: string;
}

/** All that is local about a story's work, and so cannot travel with a stage's input. */
export interface Workspace {
  worktree: Worktree;
  pool: WorktreePool;
  folders: Folders;
}

/** How the operator has set the project up, as plain data. It comes from their checkout, which no agent can change. */
export interface Settings {
  config: StageConfig;
  commands: ProjectCommands;
  files: LoopFiles;
  /** The base branch's name, and the ref that stories are compared with: that branch, or the remote's copy of it. */
  base: string;
  trunk: string;
}

/** Whose commands they are, whichever worktree they run in. */
export interface CommandOwner {
  story: string;
  sandbox: Sandbox;
  /** Absent outside a stage, where a new host is refused. */
  askHost?: Place["ask"];
}

/** What running the project's commands in a worktree takes. */
export interface CommandContext {
  worktree: Worktree;
  owner: CommandOwner;
  /** A function, since the operator may change them during a pause. */
  settings(): Settings;
  signal: AbortSignal;
  emit: Emit;
  /** The folder that a command's result names in the place of this worktree, if agents cannot open this one. */
  shownAt?: string;
  /** Runs after each command, before what that left is taken away. */
  afterCommand?(): Promise<void>;
}

/** The same for a story's own worktree, where what is found becomes the story's evidence. */
export interface StoryContext extends CommandContext, Workspace {
  /** The commit of the base that the story is compared with. */
  baseCommit: string;
  log: StoryLog;
  /** Keeps a document in the story's task folder. */
  keep(name: string, text: string): void;
  redact: Redact;
}

type InWorktree = Pick<CommandContext, "worktree" | "settings">;

/** Returns the project's folder in the worktree, where its commands and agents start. */
export function projectFolderOf({ worktree, settings }: InWorktree): string {
  const folder = join(worktree.path, settings().config.folder);
  // A new project has nothing committed there yet.
  if (folder !== worktree.path && worktree.isWhole) mkdirSync(folder, { recursive: true });
  return folder;
}

/** Returns the folder for an agent's temporary files. It lies in the project, so that a script there imports the story's code. */
export function scratchOf(context: InWorktree): string {
  return join(projectFolderOf(context), SCRATCH_FOLDER);
}

/** Makes that folder, with the file that has git ignore it. */
export function makeScratch(workspace: InWorktree): void {
  // A command may have left a link there, through which the loop would write outside the sandbox.
  if (lstatOf(scratchOf(workspace))?.isDirectory() === false) rmSync(scratchOf(workspace));
  mkdirSync(scratchOf(workspace), { recursive: true });
  writeAtomically(join(scratchOf(workspace), ".gitignore"), "*\n");
}

/** Lists the files that the story changes. */
export async function changedFiles({
  worktree,
  baseCommit,
}: Pick<StoryContext, "worktree" | "baseCommit">): Promise<string[]> {
  return filesChangedSince(worktree.repository, baseCommit, await worktree.tip());
}

/** Returns an `emit` whose events belong to `story`, whichever worktree they come from. */
export function shownAs(story: string, emit: Emit): Emit {
  return (event) => emit({ ...event, story });
}
