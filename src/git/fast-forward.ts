// The only code that changes the operator's checkout. It never stashes, cleans or resets there.

import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { listing } from "../base/text.ts";
import { awakeMs } from "../base/time.ts";
import { branchRef, literal, lstatOf, NO_HOOKS, narrowedTo, nulTerminated } from "./git.ts";
import { branchLocks, checkoutLocks, clearStaleLocks } from "./locks.ts";
import { findTip, type Repository } from "./repository.ts";

/** Everything needed to do, finish or undo one fast-forward. It is on disk before anything moves. */
export interface FastForward {
  base: string;
  parent: string;
  commit: string;
  /** Files that the loop keeps. The checkout's copies are newer than the commit's, and stay as they are. */
  kept: string[];
  /** The index entries of `kept` beforehand. */
  entries: string[];
  startedAt: number;
}

const INDEX_PATIENCE_MS = 1500;
/** How far back a move's start is dated, since a file's timestamp comes from a coarser clock than ours. */
const CLOCK_SLACK_MS = 20;

/** Completes a move with what undoing it takes: the index entries of its kept files, and the time. */
export async function planFastForward(
  { git }: Repository,
  move: Omit<FastForward, "entries" | "startedAt">,
): Promise<FastForward> {
  const entries =
    move.kept.length > 0 ? await git.list(["ls-files", "--stage", "-z", "--", ...move.kept.map(literal)]) : [];
  return { ...move, entries, startedAt: Date.now() - CLOCK_SLACK_MS };
}

/** Why a commit that changes `files` could not be checked out now, if anything is in the way. */
export async function whyNotFastForward(repository: Repository, files: string[]): Promise<string | undefined> {
  const { git, gitDir, root } = repository;
  if (!(await indexIsFree(repository)))
    return `${join(gitDir, "index.lock")} exists. If no git command is running, delete it.`;
  if (existsSync(join(gitDir, "MERGE_HEAD"))) return "A merge is unfinished in your checkout. Commit or abort it.";

  const present = new Set(files.filter((path) => lstatOf(join(root, path))?.isDirectory() === false));
  const [status, index] = await Promise.all([
    git.list(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", ...narrowedTo(files)]),
    present.size > 0 ? git.list(["ls-files", "-z", "--", ...narrowedTo([...present])]) : [],
  ]);
  const edited = new Set(status.map((entry) => entry.slice(3)));
  const tracked = new Set(index);
  const inTheWay = files.filter((path) => edited.has(path) || (present.has(path) && !tracked.has(path)));
  if (inTheWay.length === 0) return undefined;
  return `Your uncommitted ${listing(inTheWay)} would be overwritten. Commit it, move it, or stash it alone (\`git stash push -u -- FILE\`), and the story lands by itself.`;
}

/** Whether the user's hooks run, and how long git may take with them. */
export interface Hooks {
  isOn: boolean;
  timeout: number;
}

/**
 * Moves the base and the operator's checkout to the commit. Returns undefined on success, or else what git said;
 * `takeBack` must then follow.
 */
export async function fastForward(
  repository: Repository,
  move: FastForward,
  { isOn, timeout }: Hooks,
): Promise<string | undefined> {
  const { git } = repository;
  // Git leaves a file alone whose index entry already matches the new commit, however it differs on disk.
  const wanted = move.kept.length > 0 ? await git.list(["ls-tree", "-z", move.commit, "--", ...move.kept]) : [];
  const staged = await git.attempt(["update-index", "--add", "-z", "--index-info"], nulTerminated(wanted));
  if (!staged.ok) return staged.stderr;

  const args = [
    ...(isOn ? [] : NO_HOOKS),
    "merge",
    "--quiet",
    "--ff-only",
    "--no-squash",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
  ];
  const merged = await git.withHooks([...args, move.commit], { timeout, env: { LC_MESSAGES: "C" } });
  if (await hasArrived(repository, move)) return undefined;
  return merged.output.trim() || "git merge --ff-only did not finish.";
}

/** Whether the base holds the move's commit. */
export async function hasArrived(repository: Repository, { commit, base }: FastForward): Promise<boolean> {
  return (await findTip(repository, base)) === commit || repository.git.isAncestor(commit, branchRef(base));
}

/** Leaves the checkout as it was before the move, however far that got. Throws if git cannot do so yet. */
export async function takeBack(repository: Repository, move: FastForward): Promise<void> {
  await indexIsFree(repository);
  const parent = (await moveHeadBack(repository, move)) ?? move.parent;
  await undoPartialCheckout(repository, { ...move, parent });
  await restoreIndex(repository, move);
}

/**
 * Moves HEAD back if it is at the commit that the base lacks, and returns where it is then. Git fast-forwards whatever
 * is checked out, and the operator may have switched branch in the instant before.
 */
async function moveHeadBack({ git }: Repository, { commit, parent }: FastForward): Promise<string | undefined> {
  if ((await git.resolve("HEAD")) !== commit) return undefined;
  const original = await git.resolve("ORIG_HEAD");
  const before = original && original !== commit && (await git.isAncestor(original, parent)) ? original : parent;
  await git.run(["update-ref", "-m", "ralph-tui: undo a landing on the wrong branch", "HEAD", before, commit]);
  return before;
}

/**
 * Whether the index is unlocked, after a short wait if need be: editors and prompts take its lock for a moment all the
 * time.
 */
async function indexIsFree({ gitDir }: Repository): Promise<boolean> {
  for (const deadline = awakeMs() + INDEX_PATIENCE_MS; existsSync(join(gitDir, "index.lock")); await delay(50)) {
    if (awakeMs() > deadline) return false;
  }
  return true;
}

/** Puts back the entries that `fastForward` changed, unless someone has changed them again since. */
async function restoreIndex({ git }: Repository, move: FastForward): Promise<void> {
  const differing = await git.changedFiles("--cached", move.commit);
  const ours = move.kept.filter((path) => !differing.includes(path));
  const removals = ours.map((path) => `0 ${"0".repeat(move.commit.length)}\t${path}`);
  const earlier = move.entries.filter((entry) => ours.includes(entry.slice(entry.indexOf("\t") + 1)));
  if (ours.length > 0) await git.run(["update-index", "-z", "--index-info"], nulTerminated([...removals, ...earlier]));
}

/** Removes the git locks that a fast-forward left when it was killed. */
export function clearLandingLocks(repository: Repository, { base, startedAt }: FastForward): void {
  const { gitDir, commonDir, root } = repository;
  const locks = [...checkoutLocks(gitDir), ...branchLocks(repository, base), join(commonDir, "packed-refs.lock")];
  clearStaleLocks(locks, root, startedAt);
}

/**
 * Puts back the files that an interrupted checkout had touched, and no others, so that the same fast-forward can run
 * again. Such files are gone, or hold the commit's content or the start of it, which git would take for the operator's
 * edits.
 */
async function undoPartialCheckout({ git, root }: Repository, move: FastForward): Promise<void> {
  const files = (await git.changedFiles(move.parent, move.commit)).filter((path) => !move.kept.includes(path));
  const ours: string[] = [];
  for (const path of files) {
    const file = join(root, path);
    const stat = lstatOf(file);
    if (!stat) {
      ours.push(path);
    } else if (!stat.isDirectory() && stat.mtimeMs >= move.startedAt) {
      const content = stat.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
      const blob = await git.attempt(["cat-file", "--filters", `${move.commit}:${path}`]);
      if (blob.ok && content.equals(blob.bytes.subarray(0, content.length))) ours.push(path);
    }
  }
  await git.stage(ours);
  const staged = await git.changedFiles("--cached", "HEAD");
  await git.restore(
    "HEAD",
    ours.filter((path) => staged.includes(path)),
  );
}
