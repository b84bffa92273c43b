// Decides which of the changes in a worktree are the story's work. The rest is moved to the task folder, never lost.

import type { Stats } from "node:fs";
import { cpSync, existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { covers } from "../base/globs.ts";
import { listing, paragraphs } from "../base/text.ts";
import { checkpoint, commitIndex, withTemporaryChanges } from "../git/checkpoint.ts";
import { writePatch } from "../git/diff.ts";
import { literal } from "../git/git.ts";
import { keyTrailer } from "../git/history.ts";
import { isPrivate, privateSourceOf } from "../git/private-files.ts";
import { unusualIgnored } from "../git/untracked.ts";
import type { Worktree } from "../git/worktree.ts";
import type { Emit } from "../workflow/event.ts";
import type { Activity, StageRow } from "../workflow/stages.ts";
import { isStage, rowOf } from "../workflow/stages.ts";
import { onlyAddsTests } from "./diff-checks/test-changes.ts";
import { contentsOf } from "./diff-checks/tests.ts";
import { reconfigures } from "./diff-checks/tool-configuration.ts";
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

  const start = run?.start ?? (await worktree.tip());
  const isKept = (path: string) =>
    keeping === "everything" || (keeping === "tests" && isTest(path) && addsTests(worktree, start, path));

  const { owner } = log.state.progress;
  const { kept, undone, branches } = await checkpoint(worktree, {
    start,
    message: paragraphs(`Checkpoint of ${story}`, owner && keyTrailer(owner.key)),
    keep: (path) => !isProtected(files, path) && isKept(path),
    patchFile,
    withhold: (paths) => setLeaksAside(context, paths, start),
  });
  if (worktree.notes.borrowed) worktree.note({ borrowed: false });

  sayKept(emit, story, branches);
  if (kept.length > 0)
    emit({ type: "stage.checkpoint", story, run: run?.run, commit: await worktree.tip(), files: kept });
  if (undone.length > 0) {
    const text = `Changes to ${undone.slice(0, 10).join(", ")} are not this stage's to make${keeping === "tests" ? ": a judge may only add tests" : ""}. They are undone, and saved in ${patchFile}`;
    emit({ type: "notice", level: "warning", story, run: run?.run, text });
  }
  const unreviewed = keeping === "tests" ? kept : [];
  if (run || unreviewed.length > 0) await log.record({ type: "work_saved", unreviewed });
}

/** Returns those of `paths` that hold something of a `copy` file, after keeping them in the task folder. */
async function setLeaksAside({ worktree, folders, emit }: StoryContext, paths: string[], start: string) {
  const { git, privateFiles } = worktree;
  const folder = join(folders.task, `private-${Date.now()}`);
  const leaks = new Map<string, string>();
  for (const path of paths) {
    const source = await privateSourceOf(git, privateFiles, path, start);
    // If git tracks a file that `copy` lists, it is the project's.
    if (!source || isPrivate(privateFiles, path)) continue;
    cpSync(join(worktree.path, path), join(folder, path));
    leaks.set(path, source);
  }
  if (leaks.size === 0) return [];

  const named = listing([...leaks].map(([path, source]) => `${path} (from ${source})`));
  const text = `The operator's local files never land, under any name, and nor do the secrets in them. So the changes to ${named} are undone, and kept in ${folder}. Read such values when the program runs, and give an example file made-up ones.`;
  worktree.note({ withheld: text });
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return [...leaks.keys()];
}

/** Tells the operator of the branches that now hold the commits which the loop did not make. */
export function sayKept(emit: Emit, story: string, branches: string[]): void {
  if (branches.length === 0) return;
  const text = `The branch ${story} held commits that the loop did not make. They are kept on ${branches.join(", ")}, which is yours to delete.`;
  emit({ type: "notice", level: "info", story, text });
}

/** Whether a judge's edit of a test file, since the commit `start`, leaves the tests that were there as they were. */
async function addsTests({ git, path: root }: Worktree, start: string, path: string): Promise<boolean> {
  const before = await git.attempt(["cat-file", "--filters", `${start}:${path}`]);
  const after = unlessItFails(() => readFileSync(join(root, path), "utf8"));
  if (reconfigures(path, before.ok ? before.stdout : undefined, after?.trimEnd())) return false;
  if (before.ok) return onlyAddsTests(path, before.stdout, after);
  return !contentsOf(path, after).marks.some(({ effect }) => effect === "focused");
}

/** Notes the ignored files that are there before an agent starts. An interrupted run keeps the note that it began with. */
export async function noteIgnoredFiles(context: CommandContext): Promise<void> {
  if (!context.worktree.notes.ignored) context.worktree.note({ ignored: await ignoredSource(context) });
}

/** Moves what the agent made and git ignores. Returns a few sentences on all of its work that cannot land, if there is any. */
export async function setIgnoredFilesAside(context: StoryContext): Promise<string | undefined> {
  const { worktree, folders, emit } = context;
  const { ignored: before, withheld } = worktree.notes;
  const made = before ? (await ignoredSource(context)).filter((path) => !before.includes(path)) : [];
  const folder = join(folders.task, `ignored-${Date.now()}`);
  for (const path of made) {
    // Sockets and pipes cannot be copied, and hold nothing.
    const options = { recursive: true, verbatimSymlinks: true, filter: (each: string) => !isSpecial(lstatSync(each)) };
    cpSync(join(worktree.path, path), join(folder, path), options);
    rmSync(join(worktree.path, path), { recursive: true, force: true });
  }
  // If some of it was an install, setup puts that back.
  worktree.note({ ignored: undefined, withheld: undefined, ...(made.length > 0 && { setUpFor: undefined }) });
  if (made.length === 0) return withheld;

  worktree.lastStatus = undefined;
  const text = `Git ignores ${made.slice(0, 10).join(", ")}, so that cannot land, and was moved to ${folder}. If it is part of the work, put it elsewhere or change .gitignore.`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return withheld ? `${withheld} ${text}` : text;
}

function ignoredSource({ worktree, settings }: CommandContext): Promise<string[]> {
  const { testPaths } = settings().config;
  return unusualIgnored(worktree, (path) => covers(testPaths, path));
}

function isSpecial(stats: Stats): boolean {
  return !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
}

/** Takes `copy` files off the branch, if someone committed them there by hand. They stay on the disk. */
async function untrackPrivateFiles(context: StoryContext): Promise<void> {
  const { worktree, baseCommit, emit } = context;
  const { git, privateFiles } = worktree;
  const changed = (await changedFiles(context)).filter((path) => isPrivate(privateFiles, path));
  if (changed.length === 0) return;
  const tip = await worktree.tip();
  const added = (await git.changedFiles("--diff-filter=A", `${baseCommit}...${tip}`)).filter((path) =>
    changed.includes(path),
  );
  if (added.length === 0) return;
  await git.unstage(added);
  await commitIndex(worktree, "Leave the operator's local files out", [tip]);
  const text = `The branch had committed ${listing(added)}, which \`copy\` lists. That will not land.`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
}

/** Undoes the branch's changes to protected and `copy` files. Agents' are undone stage by stage, but a branch may bring its own. */
export async function setProtectedFilesAside(context: StoryContext): Promise<void> {
  const { worktree, folders, emit } = context;
  const { git } = worktree;
  await untrackPrivateFiles(context);
  const files = (await changedFiles(context)).filter((path) => isProtected(context.settings().files, path));
  if (files.length === 0) return;
  const tip = await worktree.tip();
  // After the base was rewritten, its own earlier commits look like the branch's. Catching up deals with those.
  const cutFrom = worktree.fork;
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
