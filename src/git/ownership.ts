// Tells the loop's own commits on a story's branch from anyone else's, which it never deletes.

import { addTo } from "../base/collections.ts";
import { branchRef, type Commit } from "./git.ts";
import { findTip, type Repository } from "./repository.ts";

const LOOP = "ralph-tui";

/** The environment in which the loop commits to a story's branch. An amendment changes the committer, and so is a person's. */
export const AS_THE_LOOP = { GIT_AUTHOR_NAME: LOOP, GIT_COMMITTER_NAME: LOOP };

/** Release 0.1.0 committed under the operator's name, with these subjects alone. */
const EARLIER_SUBJECTS =
  /^(Checkpoint of \S+|Format|Fixes by the checks|Catch up with the base|The operator's edits|Leave the loop's own files as they were)$/;

/** Lists the commits in `since..tip` that the loop did not make, newest first. Both are commit ids. */
export async function othersCommits({ git }: Repository, since: string, tip: string): Promise<string[]> {
  if (since === tip) return [];
  return (await git.rememberedLog([`${since}..${tip}`])).filter((commit) => !isLoops(commit)).map(({ hash }) => hash);
}

function isLoops({ author, committer, subject }: Commit): boolean {
  return author === LOOP ? committer === LOOP : EARLIER_SUBJECTS.test(subject);
}

/**
 * Call before a branch is deleted or moved back to the commit `since`. Gives a branch of their own to the commits that only it
 * holds and the loop did not make, and returns the names of the new branches.
 */
export async function keepOthersCommits(repository: Repository, branch: string, since: string): Promise<string[]> {
  const tip = await findTip(repository, branch);
  const commits = tip ? await othersCommits(repository, since, tip) : [];
  const elsewhere = ["--not", `--exclude=${branch}`, "--branches", "--tags", "--"];
  const names: string[] = [];
  while (commits.length > 0) {
    const newest = await repository.git.run(
      ["rev-list", "--topo-order", "--max-count=1", "--stdin", ...elsewhere],
      commits.join("\n"),
    );
    if (!newest) break;
    names.push(await keepCommit(repository, branch, newest));
  }
  return names;
}

/** Gives a commit of `branch` a branch of its own, and returns its name. Safe to repeat. */
export async function keepCommit({ git }: Repository, branch: string, commit: string): Promise<string> {
  const name = `ralph-kept-${branch}-${commit.slice(0, 7)}`;
  await git.run(["update-ref", branchRef(name), commit]);
  return name;
}

/** Lists the branches that `keepCommit` has made, by the branch that each came from. */
export async function keptBranches({ git }: Repository): Promise<Map<string, string[]>> {
  const kept = new Map<string, string[]>();
  const names = await git.run(["for-each-ref", "--format=%(refname:lstrip=2)", branchRef("ralph-kept-*")]);
  for (const [name, origin = ""] of names.matchAll(/^ralph-kept-(.+)-[0-9a-f]{7}$/gm)) addTo(kept, origin, name);
  return kept;
}

/** Returns the folder in which a branch is checked out, or "" if it is nowhere. */
export function checkedOutAt({ git }: Repository, branch: string): Promise<string> {
  return git.run(["for-each-ref", "--format=%(worktreepath)", branchRef(branch)]);
}
