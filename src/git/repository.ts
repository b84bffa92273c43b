// The operator's checkout, and what the loop asks of the repository as a whole.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXIT, UserError } from "../base/errors.ts";
import { namesIn, tryReadText } from "../base/files.ts";
import { oneAtATime } from "../base/one-at-a-time.ts";
import type { Shell } from "../process/shell.ts";
import { branchRef, Git, lstatOf, nulTerminated } from "./git.ts";

export interface Repository {
  git: Git;
  root: string;
  /** This checkout's own git folder, and the one that it shares with its worktrees. Usually both are .git. */
  gitDir: string;
  commonDir: string;
  /** Whether its file system ignores letter case, as git found when it made the repository. */
  ignoresCase: boolean;
  /**
   * Runs `change` after the earlier ones. Git's commands that make a worktree or a branch read all the other worktrees,
   * and fail on one that is half made or half gone; those that delete a branch or add a submodule share a lock.
   */
  inTurn<T>(change: () => Promise<T>): Promise<T>;
}

export async function openRepository(shell: Shell, root: string): Promise<Repository> {
  const git = new Git(shell, root);
  const found = await git.attempt(["rev-parse", "--absolute-git-dir", "--git-common-dir"]);
  const [gitDir, commonDir] = found.stdout.split("\n");
  if (found.ok && gitDir && commonDir) {
    mendCutWorktrees(resolve(root, commonDir));
    const ignoresCase = (await git.attempt(["config", "--type=bool", "core.ignorecase"])).stdout === "true";
    return { git, root, gitDir, commonDir: resolve(root, commonDir), ignoresCase, inTurn: oneAtATime() };
  }

  if (!(await git.attempt(["--version"])).ok) throw cannotWork("git was not found on PATH. Install git 2.31 or later.");
  if (!/not a git repository/.test(found.stderr)) throw cannotWork(`git cannot open ${root}: ${found.stderr}`);
  throw cannotWork(`${root} is not a git repository. Run \`git init\` there and make a first commit.`);
}

/** Fills each `commondir` that a killed `git worktree add` left empty. One such file fails every later command on worktrees. */
function mendCutWorktrees(commonDir: string): void {
  const all = join(commonDir, "worktrees");
  for (const file of namesIn(all).map((name) => join(all, name, "commondir")))
    if (lstatOf(file)?.size === 0) writeFileSync(file, "../..\n");
}

/** Returns the branch that stories land on. Throws if commits could not be made on it. */
export async function chooseBase(repository: Repository, configured?: string): Promise<string> {
  const { git } = repository;
  const [head, identity, current] = await Promise.all([
    git.resolve("HEAD"),
    git.attempt(["var", "GIT_COMMITTER_IDENT"]),
    currentBranch(repository),
  ]);
  if (!head)
    throw cannotWork("This repository has no commits yet. Make a first one: git add -A && git commit -m 'Start'");
  if (!identity.ok) {
    throw cannotWork(
      'git does not know who you are. Run `git config user.name "Your Name"` and `git config user.email you@example.com`.',
    );
  }
  if (configured && !(await git.resolve(branchRef(configured)))) {
    throw new UserError(
      `ralph.yaml: base is "${configured}", but there is no such branch. Create it, or correct the name.`,
    );
  }
  const base = configured ?? current;
  if (!base) throw cannotWork("HEAD is detached, so stories have no branch to land on. Run `git switch BRANCH` first.");
  return base;
}

/** Returns the branch that is checked out, or undefined on a detached HEAD. It is asked often, so it runs git only if it must. */
async function currentBranch({ git, gitDir }: Repository): Promise<string | undefined> {
  const head = readFileSync(join(gitDir, "HEAD"), "utf8").trim();
  const inReftable = head === "ref: refs/heads/.invalid";
  const ref = inReftable ? (await git.attempt(["symbolic-ref", "--quiet", "HEAD"])).stdout : head;
  return /^(?:ref: )?refs\/heads\/(.+)$/.exec(ref)?.[1];
}

/** Says why the loop must leave the checkout and its backlog alone for now, if that is not on the base branch. */
export async function wrongBranchReason({
  repository,
  base,
}: {
  repository: Repository;
  base: string;
}): Promise<string | undefined> {
  const current = await currentBranch(repository);
  if (current === base) return undefined;
  return `Stories land on ${base}, but your checkout is on ${current ?? "a detached HEAD"}. Run \`git switch ${base}\`, then resume.`;
}

/** Lists the files that the commit `tip` changes, against the point where it left `baseCommit`. */
export async function filesChangedSince({ git }: Repository, baseCommit: string, tip: string): Promise<string[]> {
  if (baseCommit === tip) return [];
  const names = await git.remembered(["diff", "--name-only", "--no-renames", "-z", `${baseCommit}...${tip}`, "--"]);
  return names.split("\0").filter(Boolean);
}

/** Returns the commit at a branch's tip, if there is such a branch. Asked very often, so it reads git's files where it can. */
export async function findTip({ git, commonDir }: Repository, branch: string): Promise<string | undefined> {
  const ref = branchRef(branch);
  const needsGit = () => [ref, "reftable"].some((name) => existsSync(join(commonDir, name)));
  return commitIn(join(commonDir, ref)) ?? (needsGit() ? git.resolve(ref) : packedCommit(commonDir, ref));
}

function packedCommit(commonDir: string, ref: string): string | undefined {
  const packed = tryReadText(join(commonDir, "packed-refs")) ?? "";
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
}

/** Returns the commit that one of git's ref files names outright, if it does. */
export function commitIn(file: string): string | undefined {
  try {
    return /^([0-9a-f]{40,64})\n$/.exec(readFileSync(file, "utf8"))?.[1];
  } catch {
    return undefined;
  }
}

export async function tipOf(repository: Repository, branch: string): Promise<string> {
  const tip = await findTip(repository, branch);
  if (!tip) throw cannotWork(`The branch ${branch} was deleted while the loop was using it. Start again, or resume.`);
  return tip;
}

/** Returns those of `paths` that git would commit from the operator's checkout: not ignored, and in no submodule. */
export async function committable(git: Git, paths: string[]): Promise<string[]> {
  const { stdout, stderr } = await git.attempt(["check-ignore", "-z", "--stdin"], nulTerminated(paths));
  if (stderr === "") return paths.filter((path) => !stdout.split("\0").includes(path));
  // One path that git refuses to look at fails the whole question.
  const each = paths.length > 1 ? await Promise.all(paths.map((path) => committable(git, [path]))) : [];
  return each.flat();
}

function cannotWork(message: string): UserError {
  return new UserError(message, EXIT.failed);
}
