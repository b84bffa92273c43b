// Decides which of the changes in a worktree are the story's work. The rest is moved to the task folder, never lost.

import type { Stats } from "node:fs";
import { cpSync, existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { covers } from "../base/globs.ts";
import { checkpoint, commitIndex, withTemporaryChanges } from "../git/checkpoint.ts";
import { writePatch } from "../git/diff.ts";
import { literal } from "../git/git.ts";
import { unusualIgnored } from "../git/untracked.ts";
import type { Activity, StageRow } from "../workflow/stages.ts";
import { isStage, rowOf } from "../workflow/stages.ts";
import { isProtected } from "./loop-files.ts";
import type { CommandContext, StoryContext } from "./workspace.ts";
import { changedFiles } from "./workspace.ts";

const PATCH = "set-aside.patch";

/** Says which of the edits that are made during an activity are kept. */
export function keptFrom(activity: Activity): StageRow["keeps"] {
  if (activity === "errand") return "everything";
  return isStage(activity) ? rowOf(activity).keeps : undefined;
}

/** Checkpoints what is to be kept, and sets the rest aside. If an agent was at work, its stage decides instead of `keeps`. */
export async function saveWork(context: StoryContext, keeps?: StageRow["keeps"]): Promise<void> {
  const { worktree, folders, log, emit } = context;
  const { config, files } = context.settings();
  const story = worktree.branch;
  const run = log.state.underway?.start ? log.state.underway : undefined;
  const keeping = run ? keptFrom(run.stage) : keeps;
  const isTest = (path: string) => covers(config.testPaths, path) && !covers(config.generatedPaths, path);
  const folder = run ? join(folders.runs, run.run) : folders.task;
  const patchFile = join(folder, run && !existsSync(join(folder, PATCH)) ? PATCH : `${Date.now()}-${PATCH}`);

  const { kept, undone } = await checkpoint(worktree, {
    start: run?.start ?? (await worktree.tip()),
    message: `Checkpoint of ${story}`,
    keep: (path) => !isProtected(files, path) && (keeping === "everything" || (keeping === "tests" && isTest(path))),
    patchFile,
  });
  if (worktree.notes.borrowed) worktree.note({ borrowed: false });

  if (kept.length > 0)
    emit({ type: "stage.checkpoint", story, run: run?.run, commit: await worktree.tip(), files: kept });
  if (undone.length > 0) {
    const text = `Changes to ${undone.slice(0, 10).join(", ")} are not this stage's to make. They are undone, and saved in ${patchFile}`;
    emit({ type: "notice", level: "warning", story, run: run?.run, text });
  }
  const unreviewed = keeping === "tests" ? kept : [];
  if (run || unreviewed.length > 0) await log.record({ type: "work_saved", unreviewed });
}

/** Notes the ignored files that are there before an agent starts. An interrupted run keeps the note that it began with. */
export async function noteIgnoredFiles(context: CommandContext): Promise<void> {
  if (!context.worktree.notes.ignored) context.worktree.note({ ignored: await ignoredSource(context) });
}

/** Moves what the agent made and git ignores, which could not land. Returns a sentence about it, if there was any. */
export async function setIgnoredFilesAside(context: StoryContext): Promise<string | undefined> {
  const { worktree, folders, emit } = context;
  const { ignored: before } = worktree.notes;
  const made = before ? (await ignoredSource(context)).filter((path) => !before.includes(path)) : [];
  const folder = join(folders.task, `ignored-${Date.now()}`);
  for (const path of made) {
    // Sockets and pipes cannot be copied, and hold nothing.
    const options = { recursive: true, verbatimSymlinks: true, filter: (each: string) => !isSpecial(lstatSync(each)) };
    cpSync(join(worktree.path, path), join(folder, path), options);
    rmSync(join(worktree.path, path), { recursive: true, force: true });
  }
  // If some of it was an install, setup puts that back.
  worktree.note({ ignored: undefined, ...(made.length > 0 && { setUpFor: undefined }) });
  if (made.length === 0) return undefined;

  const text = `Git ignores ${made.slice(0, 10).join(", ")}, so that cannot land, and was moved to ${folder}. If it is part of the work, put it elsewhere or change .gitignore.`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return text;
}

function ignoredSource({ worktree, settings }: CommandContext): Promise<string[]> {
  const { testPaths } = settings().config;
  return unusualIgnored(worktree, (path) => covers(testPaths, path));
}

function isSpecial(stats: Stats): boolean {
  return !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
}

/** Undoes the branch's changes to protected files. Agents' are undone stage by stage, but a branch may bring its own. */
export async function setProtectedFilesAside(context: StoryContext): Promise<void> {
  const { worktree, folders, emit } = context;
  const { git } = worktree;
  const files = (await changedFiles(context)).filter((path) => isProtected(context.settings().files, path));
  if (files.length === 0) return;
  const tip = await worktree.tip();
  // After the base was rewritten, its own earlier commits look like the branch's. Catching up deals with those.
  const cutFrom = worktree.notes.fork;
  if (cutFrom && !(await git.changedFiles(cutFrom, tip)).some((path) => files.includes(path))) return;
  const fork = await git.run(["merge-base", context.baseCommit, tip]);
  const patch = join(folders.task, `${tip.slice(0, 7)}-${PATCH}`);
  await writePatch(git, patch, [fork, tip], files.map(literal));
  await withTemporaryChanges(worktree, async () => {
    await git.restore(fork, files);
    await commitIndex(worktree, "Leave the loop's own files as they were", [tip]);
  });
  const text = `The branch changes ${files.join(", ")}, which no story may. That is undone, and saved in ${patch}`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
}
