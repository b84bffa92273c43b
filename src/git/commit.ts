// Builds the one commit that will move the base, on a detached HEAD and under the user's hooks and signing.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { RunOptions } from "../process/shell.ts";
import { NO_HOOKS } from "./git.ts";
import { isPrivate } from "./private-files.ts";
import type { Worktree } from "./worktree.ts";

export interface CommitPlan {
  parent: string;
  message: string;
  /** Files to commit on top of what the worktree's index holds, by path. */
  files: Map<string, Buffer>;
  /** Paths that must be committed exactly as planned, whatever a hook does to them. */
  pinned: string[];
}

export type CommitResult =
  /** The commit was made. `rewritten` lists the files that hooks changed. */
  | { commit: string; rewritten: string[] }
  /** The commit was refused. `by` is the hook that did so; without it, git itself did, as when signing fails. */
  | { refused: { by?: string; output: string } };

type Limits = Pick<RunOptions, "timeout" | "signal">;

/**
 * Commits the worktree's index and the plan's files on `plan.parent`, and leaves the worktree at the new commit. Call
 * it within `withTemporaryChanges`, with the code in the index.
 */
export async function buildCommit(worktree: Worktree, plan: CommitPlan, limits: Limits): Promise<CommitResult> {
  const { git } = worktree;
  await git.run(["update-ref", "--no-deref", "HEAD", plan.parent]);
  for (const [path, content] of plan.files) {
    mkdirSync(dirname(join(worktree.path, path)), { recursive: true });
    writeFileSync(join(worktree.path, path), content);
  }
  await git.stage([...plan.files.keys()]);
  const planned = await git.run(["write-tree"]);

  const messageFile = join(worktree.gitDir, "ralph-tui-message");
  const trace = join(worktree.gitDir, "ralph-tui-trace");
  writeFileSync(messageFile, plan.message);
  rmSync(trace, { force: true });
  const args = [
    ...(await hooksSetting(worktree)),
    "commit",
    "--quiet",
    "--allow-empty",
    "--cleanup=whitespace",
    "--file",
    messageFile,
  ];
  const made = await git.withHooks(args, { ...limits, env: { GIT_TRACE2_EVENT: trace } });
  if (!made.ok) {
    const output = made.timedOut ? `${made.output}\nIt did not finish within limits.command.` : made.output;
    return { refused: { by: failedHook(trace), output: output.trim() } };
  }

  const changed = await git.changedFiles(planned, "HEAD");
  const tampered = changed.filter((path) => plan.pinned.includes(path) || isPrivate(worktree.privateFiles, path));
  if (changed.length > 0) await git.run(["reset", "--quiet", "--hard", "HEAD", "--"]);
  if (tampered.length > 0) {
    await git.restore(planned, tampered);
    const amended = await git.withHooks(
      [...NO_HOOKS, "commit", "--quiet", "--amend", "--allow-empty", "--no-edit"],
      limits,
    );
    if (!amended.ok) return { refused: { output: amended.output.trim() } };
  }
  return {
    commit: await worktree.head(),
    rewritten: changed.filter((path) => !tampered.includes(path)),
  };
}

/**
 * The git arguments that point at the hooks in the operator's checkout, if the worktree lacks them. Tools such as husky
 * keep theirs in an ignored folder.
 */
async function hooksSetting({ git, path, repository }: Worktree): Promise<string[]> {
  const settings = await git.list(["config", "--get-all", "--type=path", "-z", "core.hooksPath"]);
  // The last one is our own, which switches hooks off for this very command.
  const folder = settings.at(-2) ?? "";
  if (folder === "" || isAbsolute(folder) || existsSync(join(path, folder))) return [];
  return ["-c", `core.hooksPath=${join(repository.root, folder)}`];
}

/**
 * The hook that refused a commit. Git does not say which, but its trace does; there, the events of git commands run by
 * a hook have a "/" in `sid`.
 */
function failedHook(trace: string): string | undefined {
  const lines = existsSync(trace) ? readFileSync(trace, "utf8").split("\n") : [];
  let running: string | undefined;
  for (const line of lines.filter((each) => each.endsWith("}"))) {
    const event: { event: string; sid: string; hook_name?: string; code?: number } = JSON.parse(line);
    if (event.sid.includes("/")) continue;
    if (event.event === "child_start") running = event.hook_name;
    if (event.event === "child_exit" && event.code === 0) running = undefined;
  }
  return running;
}
