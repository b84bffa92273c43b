// Asks git how a worktree's files stand. That looks at every file, so in a large repository it is most of what a story
// costs beyond its agents, and an answer is used again for as long as nothing can have changed.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LastStatus, Worktree } from "./worktree.ts";

/** How long an answer may stand in for a new one. The operator can change a file at any time. */
const FRESH_MS = 500;
const OPTIONS = ["--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching"];

/** Returns the entries of git's status, in its second format. The ignored paths go to `lastStatus` instead. */
export async function statusOf(worktree: Worktree): Promise<string[]> {
  const entries = await worktree.git.list(["status", ...OPTIONS]);
  const ignored = entries.flatMap((entry) => (entry.startsWith("! ") ? entry.slice(2) : []));
  worktree.lastStatus = { ignored, at: Date.now() };
  return entries.filter((entry) => !entry.startsWith("! "));
}

/**
 * Returns the entries of git's status, for a worktree that is on its branch at `commit` and has changes only on disk.
 * Returns undefined for any other.
 */
export async function editsSince(worktree: Worktree, commit: string): Promise<string[] | undefined> {
  if (worktree.detachedAt || isMerging(worktree)) return undefined;
  const entries = await statusOf(worktree);
  const expected = [`# branch.oid ${commit}`, `# branch.head ${worktree.branch}`];
  if (!expected.every((entry) => entries.includes(entry))) return undefined;
  const generated = [...worktree.notes.generated, ...worktree.privateFiles.paths].map((path) => `? ${path}`);
  const changes = entries.filter((entry) => !entry.startsWith("#") && !generated.includes(entry));
  if (changes.length === 0) noteClean(worktree, commit);
  return changes.every((entry) => /^(\? |1 \.[MD] )/.test(entry)) ? changes : undefined;
}

export function isMerging({ gitDir }: Worktree): boolean {
  return existsSync(join(gitDir, "MERGE_HEAD"));
}

/** Lists the files and folders that git ignores. */
export async function ignoredIn(worktree: Worktree): Promise<string[]> {
  if (!freshStatus(worktree)) await statusOf(worktree);
  return worktree.lastStatus?.ignored ?? [];
}

/** Notes that `commit` holds all that the last status found. */
export function noteClean({ lastStatus }: Worktree, commit: string): void {
  if (lastStatus) lastStatus.cleanAt = commit;
}

/** Whether the files were just seen to be those of the branch's tip, and nothing has run since. */
export async function wasJustClean(worktree: Worktree): Promise<boolean> {
  return freshStatus(worktree)?.cleanAt === (await worktree.tip());
}

function freshStatus({ lastStatus }: Worktree): LastStatus | undefined {
  return lastStatus && Date.now() - lastStatus.at <= FRESH_MS ? lastStatus : undefined;
}
