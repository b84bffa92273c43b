// What the operator changes in a story's worktree is kept, whichever stage it is in, and is judged like any other code.

import { randomUUID } from "node:crypto";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { union } from "../base/collections.ts";
import { listing } from "../base/text.ts";
import { commitIndex, keepBeforeFolding } from "../git/checkpoint.ts";
import { writePatch } from "../git/diff.ts";
import { literal, nulTerminated } from "../git/git.ts";
import { othersCommits } from "../git/ownership.ts";
import { isPrivate } from "../git/private-files.ts";
import { findTip } from "../git/repository.ts";
import { wasJustClean } from "../git/status.ts";
import { unsavedFiles } from "../git/untracked.ts";
import type { Worktree } from "../git/worktree.ts";
import { isProtected } from "./loop-files.ts";
import { keptFrom, saveWork, sayKept } from "./saving.ts";
import type { StoryContext } from "./workspace.ts";

const MOST_NAMED = 30;

/** Writes a git tree of the files as they are on disk. The worktree's own index is left alone, since an agent may be using it. */
export async function snapshot(worktree: Worktree): Promise<string> {
  const { git, gitDir } = worktree;
  const env = { GIT_INDEX_FILE: join(gitDir, `index-${randomUUID()}`) };
  const changed = nulTerminated((await unsavedFiles(worktree)).map(literal));
  // By the index's own time git knows which of its entries it cannot trust.
  cpSync(join(gitDir, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true });
  try {
    const add = ["add", "--all", "--force", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"];
    if (changed) await git.attempt(add, changed, env);
    // An agent may have staged them by force.
    const staged =
      worktree.privateFiles.paths.length > 0 ? await git.changedFiles("--cached", "--diff-filter=A", worktree.ref) : [];
    await git.unstage(
      staged.filter((path) => isPrivate(worktree.privateFiles, path)),
      env,
    );
    const { ok, stdout } = await git.attempt(["write-tree"], "", env);
    return ok ? stdout : await worktree.tip();
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** Notes where the branch stands as a stage ends, so that the next one can tell what the operator has changed. */
export async function leaveToOperator({ worktree, log }: StoryContext): Promise<void> {
  if (!worktree.isWhole || worktree.notes.borrowed || log.state.underway?.start) return;
  const tip = await findTip(worktree.repository, worktree.branch);
  worktree.note({ leftAt: tip });
  await log.record({ type: "worktree_left", tip });
}

/** Keeps whatever differs from how the last stage left the worktree, committed or not. */
export async function keepEditsBetweenStages(context: StoryContext): Promise<void> {
  const { worktree } = context;
  await keepEditsSince(context, worktree.notes.leftAt ?? (await worktree.tip()));
}

/** Keeps whatever differs from the commit `from` as the operator's edits, and says whether there were any. */
export async function keepEditsSince(context: StoryContext, from: string): Promise<boolean> {
  const { worktree, log } = context;
  if (!(await wasJustClean(worktree))) await saveWork(context, "everything");
  const to = await worktree.tip();
  const files = from === to ? [] : await worktree.git.changedFiles(from, to);
  // A judge's verdict that waited to be applied is about other code.
  if (files.length > 0 && log.state.underway?.stage !== "implement") await log.record({ type: "verdict_voided" });
  await noteEdits(context, files);
  return files.length > 0;
}

/**
 * Voids the approvals if someone has committed to the branch since the loop last looked, and says whether they have. It asks
 * git alone, so it also finds a commit that was made while the checks ran, or after a crash.
 */
export async function noticeNewCommits(context: StoryContext): Promise<boolean> {
  const { worktree, log, baseCommit } = context;
  const { git } = worktree.repository;
  const commits = await othersCommits(worktree.repository, baseCommit, await worktree.tip());
  const { othersCommits: known = commits, approved } = log.state.progress;
  const added: string[] = [];
  for (const commit of commits.filter((each) => !known.includes(each))) {
    // What the base held before it was amended is not the story's.
    const wasOnBase = worktree.fork !== undefined && (await git.isAncestor(commit, worktree.fork));
    if (!wasOnBase) added.push(commit);
  }

  const { underway } = log.state;
  const isJudged = underway?.verdict !== undefined && underway.stage !== "implement";
  if (added.length > 0 && isJudged) await log.record({ type: "verdict_voided" });
  if (added.length > 0 && Object.keys(approved).length > 0) {
    const files = await git.list(["show", "--format=", "--name-only", "-z", "--first-parent", ...added, "--"]);
    await noteEdits(context, union(files, []));
  }
  await log.record({ type: "branch_read", othersCommits: commits });
  return added.length > 0;
}

/** Keeps what has changed since a run was paused, and returns those files. The run's own work stays as it is. */
export async function keepPauseEdits(context: StoryContext): Promise<string[]> {
  const { worktree } = context;
  const { git, ref } = worktree;
  const { leftAt } = worktree.notes;
  if (!leftAt) return [];
  const changed = await git.changedFiles(leftAt, await snapshot(worktree));
  const files = changed.filter((path) => !isProtected(context.settings().files, path));
  const { underway } = context.log.state;

  // A stage that keeps everything keeps these too. Any other now starts after the operator's edits.
  let start: string | undefined;
  if (files.length > 0 && underway?.start && keptFrom(underway.stage) !== "everything") {
    sayKept(context.emit, worktree.branch, await keepBeforeFolding(worktree, underway.start));
    await git.run(["symbolic-ref", "HEAD", ref]);
    await git.run(["reset", "--quiet", "--mixed", underway.start, "--"]);
    await git.stage(files);
    await commitIndex(worktree, "The operator's edits", [underway.start]);
    start = await worktree.tip();
  }
  await noteEdits(context, files, { run: underway?.run, start });
  return files;
}

/** Voids the approvals, which were for other code. The checks run again by themselves, since the tree is another. */
async function noteEdits(
  { worktree, log, emit }: StoryContext,
  files: string[],
  { run, start }: { run?: string; start?: string } = {},
): Promise<void> {
  const { leftAt, edited = [] } = worktree.notes;
  if (files.length > 0) {
    await log.record({ type: "operator_edited", start });
    emit({ type: "operator.edited", story: worktree.branch, run, files });
  }
  if (leftAt || files.length > 0) worktree.note({ leftAt: undefined, edited: union(edited, files) });
}

/** Saves what changed while one of the project's commands ran. It cannot be told from that command's litter, and is undone. */
export async function saveAsPatch({ worktree, folders, emit }: StoryContext): Promise<void> {
  const files = await unsavedFiles(worktree);
  if (files.length === 0) return;
  const patch = join(folders.task, `${Date.now()}-during-pause.patch`);
  await writePatch(worktree.git, patch, ["HEAD", await snapshot(worktree)], []);
  const text = `${listing(files, MOST_NAMED)} changed while the project's commands were still running, and may be undone. If that was you, wait for them to end, then run \`git apply ${patch}\` in ${worktree.path}`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
}

/** Lists what changed while an agent's command ran. It cannot be told from that command's work, and so counts as the agent's. */
export async function changedDuringCall({ worktree, emit }: StoryContext, from: string, to: string): Promise<string[]> {
  const files = await worktree.git.changedFiles(from, to);
  const text = `${listing(files, MOST_NAMED)} changed while the agent's command was still running, so that counts as the agent's work. The command has now ended.`;
  if (files.length > 0) emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return files;
}

/** Words the edits for the agent that was paused, in the operator's voice. */
export function newsOf(edited: string[], unclear: string[]): string {
  if (edited.length + unclear.length === 0) return "";
  return [
    edited.length > 0 && `While you were paused I changed ${listing(edited, MOST_NAMED)}.`,
    unclear.length > 0 && `I paused you during a command, and either it or I changed ${listing(unclear, MOST_NAMED)}.`,
    "What you read there before is stale: read it again before you rely on it or edit it.",
    "Keep my changes, and count them as part of the work.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Names the operator's edits for the brief of every later agent. */
export function earlierEdits({ notes: { edited = [] } }: Worktree): string {
  if (edited.length === 0) return "";
  return `The operator changed ${listing(edited, MOST_NAMED)} by hand. That is part of the work, and is not to be undone without cause.`;
}
