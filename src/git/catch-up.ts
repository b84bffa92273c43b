// Brings a story's branch up to the base. The branch is squashed when it lands, so a merge serves as a rebase.
import { HoldError } from "../workflow/hold.ts";
import { commitIndex, withTemporaryChanges } from "./checkpoint.ts";
import { literal } from "./git.ts";
import { tipOf } from "./repository.ts";
import { updateSubmodules, type Worktree } from "./worktree.ts";

/** Starts each line of a commit's message that names a file with markers, so that the branch itself remembers them. */
const CONFLICT_LINE = "Conflict: ";

export interface Conflict {
  files: string[];
  /** Git's own account, which also covers conflicts that leave no markers. */
  detail: string;
}

/**
 * Merges the base into the worktree's branch, and returns any conflict, whose markers are committed for the engineer to edit away. Files for which `takeBase` holds are never
 * the story's to change, so the base's version wins there.
 */
export async function catchUp(
  worktree: Worktree,
  baseTip: string,
  takeBase: (path: string) => boolean,
): Promise<Conflict | undefined> {
  const { git, repository } = worktree;
  const tip = await worktree.tip();
  const { fork } = worktree.notes;
  const wasRewritten =
    fork !== undefined && !(await repository.git.holds(baseTip, fork)) && (await repository.git.holds(tip, fork));
  if (!wasRewritten && (await repository.git.holds(tip, baseTip))) return undefined;

  return withTemporaryChanges(worktree, async () => {
    // What the operator amended or reset away must not come back with the story, so it is merged as one more change.
    const theirs = wasRewritten
      ? await git.run(["commit-tree", "--no-gpg-sign", "-p", fork, `${baseTip}^{tree}`], "The base")
      : baseTip;
    const settings = ["-c", "rerere.enabled=false", "-c", "merge.verifySignatures=false"];
    const merge = await git.attempt([...settings, "merge", "--no-commit", "--no-ff", "--no-autostash", theirs]);
    const unmerged = [...new Set(await git.changedFiles("--diff-filter=U"))];
    if (!merge.ok && unmerged.length === 0) {
      throw new HoldError(`Cannot merge the base into ${worktree.branch}: ${merge.stderr || merge.stdout}`, "person");
    }

    await git.stage(unmerged);
    await git.restore(baseTip, (await git.changedFiles("--cached", baseTip)).filter(takeBase));
    const files = unmerged.filter((path) => !takeBase(path));
    const message = ["Catch up with the base", "", ...files.map((path) => CONFLICT_LINE + JSON.stringify(path))];
    await commitIndex(worktree, message.join("\n"), wasRewritten ? [baseTip] : [tip, baseTip]);
    worktree.note({ fork: baseTip });
    await updateSubmodules(worktree);

    const detail = merge.stdout.split("\n").filter((line) => line.startsWith("CONFLICT"));
    return files.length > 0 ? { files, detail: detail.join("\n") } : undefined;
  });
}

/** Lists the files that conflicted and still hold markers on the branch. */
export async function unresolvedFiles(
  { git, ref, repository, branch }: Worktree,
  baseCommit: string,
): Promise<string[]> {
  const range = `${baseCommit}..${await tipOf(repository, branch)}`;
  const lines = (await repository.git.rememberedLog([range])).flatMap(({ body }) => body.split("\n"));
  const conflicted = lines.filter((line) => line.startsWith(`${CONFLICT_LINE}"`) && line.endsWith('"'));
  if (conflicted.length === 0) return [];
  const paths = conflicted.map((line) => literal(JSON.parse(line.slice(CONFLICT_LINE.length))));
  const { stdout } = await git.attempt(["grep", "--no-color", "-l", "-z", "-E", "^(<{7}|>{7}) ", ref, "--", ...paths]);
  return stdout.split("\0").flatMap((hit) => hit.slice(ref.length + 1) || []);
}
