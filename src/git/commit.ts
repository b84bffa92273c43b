// Builds the one commit that will move the base, on a detached HEAD and under the user's hooks and signing.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CommandResult, RunOptions } from "../process/shell.ts";
import { NO_HOOKS } from "./git.ts";
import { commitHooks, type HookName, type RunHook, runHooksBeforeCommit } from "./hooks.ts";
import { isPrivate } from "./private-files.ts";
import type { Worktree } from "./worktree.ts";

export interface CommitPlan {
  parent: string;
  message: string;
  /** Trailers that the message lacks, to be kept in a note. */
  note?: string;
  /** Files to commit on top of what the worktree's index holds, by path. */
  files: Map<string, Buffer>;
  /** Paths that must be committed exactly as planned, whatever a hook does to them. */
  pinned: string[];
}

export type CommitResult =
  /** The commit was made. `rewritten` lists the files that hooks changed. */
  | { commit: string; rewritten: string[] }
  /** The commit was refused. `by` is the hook that did so; without it, git itself did, as when signing fails. */
  | { refused: { by?: HookName; output: string } };

type Limits = Pick<RunOptions, "timeout" | "signal">;

/**
 * Commits the worktree's index and the plan's files on `plan.parent`, and leaves the worktree at the new commit. Each
 * hook goes through `run`; git starts none. Call it within `withTemporaryChanges`, with the code in the index.
 */
export async function buildCommit(
  worktree: Worktree,
  plan: CommitPlan,
  run: RunHook,
  limits: Limits,
): Promise<CommitResult> {
  const { git } = worktree;
  await git.run(["update-ref", "--no-deref", "HEAD", plan.parent]);
  for (const [path, content] of plan.files) {
    mkdirSync(dirname(join(worktree.path, path)), { recursive: true });
    writeFileSync(join(worktree.path, path), content);
  }
  await git.stage([...plan.files.keys()]);

  const messageFile = join(worktree.gitDir, "COMMIT_EDITMSG");
  writeFileSync(messageFile, plan.message);
  const hooks = await commitHooks(worktree, messageFile);
  const planned = hooks.length > 0 ? await git.run(["write-tree"]) : undefined;
  const after = hooks.find(({ name }) => name === "post-commit");
  const before = hooks.filter((hook) => hook !== after);
  const refusal = await runHooksBeforeCommit(worktree, plan.parent, before, run);
  if (refusal) return refused(refusal.result, refusal.by);

  const commit = (...args: string[]) =>
    git.withHooks([...NO_HOOKS, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", ...args], limits);
  const made = await commit("--file", messageFile);
  if (!made.ok) return refused(made);
  if (after) await run(after);
  if (!planned) return { commit: await worktree.head(), rewritten: [] };

  const changed = await git.changedFiles(planned, "HEAD");
  const tampered = changed.filter((path) => plan.pinned.includes(path) || isPrivate(worktree.privateFiles, path));
  if (changed.length > 0) await git.run(["reset", "--quiet", "--hard", "HEAD", "--"]);
  if (tampered.length > 0) {
    await git.restore(planned, tampered);
    const amended = await commit("--amend", "--no-edit");
    if (!amended.ok) return refused(amended);
  }
  return { commit: await worktree.head(), rewritten: changed.filter((path) => !tampered.includes(path)) };
}

function refused({ output, timedOut }: CommandResult, by?: HookName): CommitResult {
  return {
    refused: { by, output: (timedOut ? `${output}\nIt did not finish within limits.command.` : output).trim() },
  };
}
