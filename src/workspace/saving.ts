import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { tryReadText } from "../base/files.ts";
import { covers } from "../base/globs.ts";
import { listing, paragraphs } from "../base/text.ts";
import { checkpoint } from "../git/checkpoint.ts";
import { keyTrailer } from "../git/history.ts";
import { isPrivate, privateSourceOf } from "../git/private-files.ts";
import type { Worktree } from "../git/worktree.ts";
import type { Emit } from "../workflow/event.ts";
import type { Activity, StageRow } from "../workflow/stages.ts";
import { isStage, rowOf } from "../workflow/stages.ts";
import { onlyAddsTests } from "./diff-checks/test-changes.ts";
import { contentsOf } from "./diff-checks/test-contents.ts";
import { reconfigures } from "./diff-checks/tool-configuration.ts";
import { isProtected } from "./loop-files.ts";
import type { StoryContext } from "./workspace.ts";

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
    const text = `Changes to ${listing(undone, 10)} are not this stage's to make${keeping === "tests" ? ": a judge may only add tests" : ""}. They are undone, and saved in ${patchFile}`;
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
  const after = tryReadText(join(root, path));
  if (reconfigures(path, before.ok ? before.stdout : undefined, after?.trimEnd())) return false;
  if (before.ok) return onlyAddsTests(path, before.stdout, after);
  return !contentsOf(path, after).marks.some(({ effect }) => effect === "focused");
}
