// The operator's checkout, and the files there that the loop keeps: the backlog, the changelog, notes and the memory.

import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { BacklogFile } from "../backlog/file.ts";
import { editNotebook, readNotebook } from "../backlog/notebook.ts";
import { messageOf } from "../base/errors.ts";
import { writeAtomically } from "../base/files.ts";
import type { Repository } from "../git/repository.ts";
import { committable, wrongBranchReason } from "../git/repository.ts";
import type { StashWatch } from "../git/stash.ts";
import type { Emit } from "../workflow/event.ts";
import { HoldError } from "../workflow/hold.ts";
import { learningsIn, withLearnings } from "../workflow/memory.ts";
import type { Progress } from "../workflow/progress.ts";
import type { LoopFiles } from "../workspace/loop-files.ts";
import { isProtected, keptPathspecs } from "../workspace/loop-files.ts";

export interface Checkout {
  repository: Repository;
  /** The branch that stories land on. */
  base: string;
  /** What stories are cut from and compared with: the base, or under `landing: pr` the fetched copy of the remote's. */
  trunk: string;
  backlog: BacklogFile;
  /** Its path from the top of the checkout. */
  backlogName: string;
  files: LoopFiles;
  /** Where the questions, ideas and memory lie. */
  agentFolder: string;
  /** Watches for the backlog being stashed. */
  stash: StashWatch;
}

export const STASHED =
  "Your stash holds the backlog's latest changes, so the loop leaves it alone until you run `git stash pop`. To go on without them, resume or start again; the stash will then conflict.";

/** Says why the backlog in the checkout is not the one that the loop works from for now, if it is not. Then neither is touched. */
export async function awayReason(checkout: Checkout): Promise<string | undefined> {
  return (await wrongBranchReason(checkout)) ?? ((await checkout.stash.holdsFile()) ? STASHED : undefined);
}

/** Lists the files that the loop commits and that the checkout has. Ignored files are left out, as they are never committed. */
export async function keptPaths({ repository, files }: Checkout): Promise<string[]> {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...keptPathspecs(files)];
  const paths = files.areCommitted && files.kept.length > 0 ? await repository.git.list(listing) : [];
  return paths.filter((path) => lstatSync(join(repository.root, path), { throwIfNoEntry: false })?.isFile());
}

/** Returns the changelog's path, if the loop keeps one that git would commit. */
export async function changelogToCommit({ repository, files }: Checkout): Promise<string | undefined> {
  return files.changelog && (await committable(repository.git, [files.changelog]))[0];
}

/** Reads a changelog, in a worktree or in the checkout. Returns "" if there is none. */
export function readChangelog(path: string): string {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (isUtf8(bytes)) return bytes.toString();
  throw new HoldError(
    `${basename(path)} is not UTF-8, so an entry would garble it. Convert it, commit, then resume.`,
    "project",
  );
}

/** Edits the changelog in the checkout itself, for when no landing's commit holds it. */
export function changeChangelog({ repository, files }: Checkout, edit: (text: string) => string): void {
  if (!files.changelog) return;
  const path = join(repository.root, files.changelog);
  const before = readChangelog(path);
  const after = edit(before);
  if (after === before) return;
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, after);
}

/** Returns what landed stories have learned. */
export function readLearnings(checkout: Checkout): string[] {
  return learningsIn(readNotebook(memoryFile(checkout)));
}

/** Returns the memory as it will be once the story has landed, by its path in the repository, if there is any to commit. */
export async function memoryToCommit(
  checkout: Checkout,
  id: string,
  progress: Progress,
): Promise<[path: string, content: Buffer][]> {
  const { repository, files } = checkout;
  const learnings = learningsOf(checkout, id, progress);
  if (learnings.length === 0 || !files.areCommitted) return [];
  const file = memoryFile(checkout);
  const path = relative(repository.root, existsSync(file) ? realpathSync(file) : file);
  const before = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const after = withLearnings(before.toString(), id, learnings);
  if (!isUtf8(before) || after === before.toString() || !isProtected(files, path)) return [];
  return (await committable(repository.git, [path])).map((each) => [each, Buffer.from(after)]);
}

/** Adds a landed story's learnings to the checkout's memory. Safe to repeat. */
export async function keepLearnings(checkout: Checkout, id: string, progress: Progress, emit: Emit): Promise<void> {
  const learnings = learningsOf(checkout, id, progress);
  if (withLearnings("", id, learnings) === "") return;
  try {
    await editNotebook(memoryFile(checkout), "", (text) => ({
      text: withLearnings(text, id, learnings),
      result: true,
    }));
  } catch (error) {
    // They are in the task folder too, and the story has landed either way.
    emit({ type: "notice", level: "warning", story: id, text: `Its learnings could not be kept: ${messageOf(error)}` });
  }
}

/** Returns what a story may add to the memory. An untrusted one adds nothing, or every later brief could carry a stranger's words. */
function learningsOf({ backlog }: Checkout, id: string, { learnings }: Progress): string[] {
  return backlog.find(id)?.trusted ? learnings : [];
}

function memoryFile({ agentFolder }: Checkout): string {
  return join(agentFolder, "memory", "learnings.md");
}
