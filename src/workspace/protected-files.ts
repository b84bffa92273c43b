import { join } from "node:path";
import { listing } from "../base/text.ts";
import { commitIndex, withTemporaryChanges } from "../git/checkpoint.ts";
import { writePatch } from "../git/diff.ts";
import { literal } from "../git/git.ts";
import { isPrivate } from "../git/private-files.ts";
import { isProtected } from "./loop-files.ts";
import type { StoryContext } from "./workspace.ts";
import { changedFiles } from "./workspace.ts";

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
  const patch = join(folders.task, `${tip.slice(0, 7)}-set-aside.patch`);
  await writePatch(git, patch, [fork, tip], files.map(literal));
  await withTemporaryChanges(worktree, async () => {
    await git.restore(fork, files);
    await commitIndex(worktree, "Leave the loop's own files as they were", [tip]);
  });
  const text = `The branch changes ${files.join(", ")}, which no story may. That is undone, and saved in ${patch}`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
}
