// Remembers which commit of the base a story's branch last took in. If the operator rewrites the base, only that tells
// the story's own work from theirs. It lies in the repository's git folder, since the worktree may be deleted.

import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readStored, writeStored } from "../base/stored-json.ts";
import type { Repository } from "./repository.ts";

export function readFork(repository: Repository, branch: string): string | undefined {
  return readStored<{ commit: string }>(forkFile(repository, branch))?.commit;
}

/** Records the branch's fork. Without a commit, forgets it. */
export function writeFork(repository: Repository, branch: string, commit: string | undefined): void {
  const file = forkFile(repository, branch);
  mkdirSync(dirname(file), { recursive: true });
  if (commit === undefined) rmSync(file, { force: true });
  else writeStored(file, { commit }, { flush: false });
}

/** Whether the branch at `tip` still holds `fork`, which the base has dropped by an amend, a rebase or a reset. */
export async function isDropped({ git }: Repository, fork: string, baseTip: string, tip: string): Promise<boolean> {
  // A commit that neither holds may have been pruned, and git then fails.
  return (await git.holds(tip, fork).catch(() => false)) && !(await git.holds(baseTip, fork));
}

function forkFile({ commonDir }: Repository, branch: string): string {
  return join(commonDir, "ralph-tui", "forks", `${encodeURIComponent(branch)}.json`);
}
