// Checks a commit out over files that an agent or a check has had, and writes only those that differ. What tells them
// apart is the index as the loop itself last wrote it, so no flag or setting of theirs can hide an edit.

import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeAll, tryReadText } from "../base/files.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import { lstatOf } from "./git.ts";
import type { Worktree } from "./worktree.ts";

/** What a worktree's files were when the loop had just written them. */
interface Pristine {
  commit: string;
  /** The settings by which git turned blobs into files. */
  conversion: string;
  folderMode: number;
}

/** The parts of a worktree's own git folder that decide which files it holds. */
const DECIDING = ["index", "config.worktree", "info"];
const CONVERSION = "^(core\\.(autocrlf|eol|symlinks|attributesfile|sparsecheckout)|filter\\.|lfs\\.fetch)";
/** Has git compare all that it knows of a file, and keep that in one file, whatever the user's settings. */
const STRICTLY = ["trustctime=true", "checkStat=default", "ignoreStat=false", "splitIndex=false"].flatMap((setting) => [
  "-c",
  `core.${setting}`,
]);

/** The folder that describes a worktree as it was checked out. It goes with the files to their next worktree. */
export function pristineFolderOf({ gitDir }: Worktree): string {
  return join(gitDir, "ralph-tui-pristine");
}

const recordOf = (worktree: Worktree) => join(pristineFolderOf(worktree), "checkout.json");

/** Takes over another worktree's pristine folder, for files that were moved here. Git's settings stay this one's. */
export function inheritPristine(worktree: Worktree, folder: string): void {
  copy(worktree.gitDir, folder, DECIDING.slice(1));
  cpSync(folder, pristineFolderOf(worktree), { recursive: true, preserveTimestamps: true });
}

/**
 * Makes the tracked files those of `commit`, with HEAD on it unless that is on the worktree's branch. `tidy` runs
 * beforehand, at a time when all that git lists as untracked is safe to delete.
 */
export async function checkOutAnew(
  worktree: Worktree,
  commit: string,
  { detached, tidy }: { detached: boolean; tidy?(): Promise<void> },
): Promise<void> {
  const { git, gitDir, path, repository } = worktree;
  const before = readStored<Pristine>(recordOf(worktree));
  if (before) copy(pristineFolderOf(worktree), gitDir, DECIDING);
  const attributes = tryReadText(join(repository.commonDir, "info", "attributes"));
  const conversion = [(await repository.git.attempt(["config", "--get-regexp", CONVERSION])).stdout, attributes].join();
  if (before) {
    await mendFolders(worktree, before);
    // Git would leave a file alone whose blob is the same, though it would now write that differently.
    if (before.conversion !== conversion || (await changesAttributes(worktree, before.commit, commit)))
      removeAll(join(gitDir, "index"));
    await tidy?.();
  } else {
    for (const target of [path, join(gitDir, "index")]) removeAll(target);
    mkdirSync(path);
    writeFileSync(join(path, ".git"), `gitdir: ${gitDir}\n`);
  }
  const args = detached ? ["checkout", "--force", "--detach", commit] : ["reset", "--hard"];
  await git.run([...STRICTLY, ...args, "--quiet", "--no-recurse-submodules", "--"]);
  copy(gitDir, pristineFolderOf(worktree), DECIDING);
  writeStored(recordOf(worktree), { commit, conversion, folderMode: statSync(path).mode }, { flush: false });
}

/** Has the next checkout start from an empty folder. Says whether it would not have anyway. */
export function forgetFiles(worktree: Worktree): boolean {
  const wasKnown = existsSync(recordOf(worktree));
  removeAll(recordOf(worktree));
  return wasKnown;
}

async function changesAttributes({ repository }: Worktree, from: string, to: string): Promise<boolean> {
  if (from === to) return false;
  return (await repository.git.run(["diff-tree", "-r", from, to, "--", ":(glob)**/.gitattributes"])) !== "";
}

/** Undoes what git does not see in the folders that it tracks: a link in their place, their mode, a `.git`, a socket. */
async function mendFolders({ git, path: root }: Worktree, { commit, folderMode }: Pristine): Promise<void> {
  const hasSubmodules = existsSync(join(root, ".gitmodules"));
  const mend = (folder: string, isTree = true) => {
    const stats = lstatOf(folder);
    if (!stats) return;
    if (!stats.isDirectory() || !isTree) return removeAll(folder);
    if (stats.mode !== folderMode) chmodSync(folder, folderMode);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const isUnseen = entry.isSocket() || entry.isFIFO() || (entry.name === ".git" && folder !== root);
      if (isUnseen) removeAll(join(folder, entry.name));
    }
  };
  mend(root);
  for (const entry of await git.list(["ls-tree", "-r", "-d", "-z", commit])) {
    const isTree = entry.startsWith("04");
    if (isTree || !hasSubmodules) mend(join(root, entry.slice(entry.indexOf("\t") + 1)), isTree);
  }
}

/** Makes `names` in one folder what they are in another. By the index's own time git knows which entries it cannot trust. */
function copy(from: string, to: string, names: string[]): void {
  for (const name of names) {
    removeAll(join(to, name));
    if (existsSync(join(from, name)))
      cpSync(join(from, name), join(to, name), { recursive: true, preserveTimestamps: true });
  }
}
