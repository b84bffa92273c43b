// Merges that need no worktree.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Git } from "./git.ts";
import { AS_THE_LOOP } from "./ownership.ts";

/** Merges two commits without a worktree, and returns a commit on no branch. Undefined if they conflict, or git is older than 2.38. */
export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<string | undefined> {
  const merged = await git.attempt(["merge-tree", "--write-tree", "--no-messages", ours, theirs]);
  return merged.ok ? git.commitTree(merged.stdout, [ours, theirs], "A merge to be checked", AS_THE_LOOP) : undefined;
}

/** Returns `ours` with the change from `before` to `after`, or undefined on a conflict. With `union` both sides' lines are kept. */
export async function mergeFile(
  git: Git,
  { ours, before, after }: Record<"ours" | "before" | "after", Buffer>,
  { union = false } = {},
): Promise<Buffer | undefined> {
  if (ours.equals(before) || ours.equals(after)) return after;
  const folder = mkdtempSync(join(tmpdir(), "ralph-tui-merge-"));
  try {
    const files = [ours, before, after].map((content, index) => {
      writeFileSync(join(folder, String(index)), content);
      return join(folder, String(index));
    });
    const { ok, bytes } = await git.attempt(["merge-file", "--stdout", ...(union ? ["--union"] : []), ...files]);
    return ok ? bytes : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
