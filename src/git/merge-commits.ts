import type { Git } from "./git.ts";
import { AS_THE_LOOP } from "./ownership.ts";

/** Merges two commits without a worktree, and returns a commit on no branch. Undefined if they conflict, or git is older than 2.38. */
export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<string | undefined> {
  const merged = await git.attempt(["merge-tree", "--write-tree", "--no-messages", ours, theirs]);
  if (!merged.ok) return undefined;
  const args = ["commit-tree", "--no-gpg-sign", "-p", ours, "-p", theirs, merged.stdout.trim()];
  return git.run(args, "A merge to be checked", AS_THE_LOOP);
}
