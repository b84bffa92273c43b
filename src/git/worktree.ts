// A story's worktree and branch: making, finding again and removing them.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, unlessItFails } from "../base/errors.ts";
import { namesIn, removeAll } from "../base/files.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import { sandboxFolderOf } from "../process/sandbox/sandbox.ts";
import { HoldError } from "../workflow/hold.ts";
import { readFork, writeFork } from "./fork.ts";
import { branchRef, Git, lstatOf } from "./git.ts";
import { branchLocks, checkoutLocks, clearStaleLocks } from "./locks.ts";
import { NO_PRIVATE_FILES, type PrivateFiles } from "./private-files.ts";
import { commitIn, findTip, type Repository, tipOf } from "./repository.ts";

/** What the loop knows of a worktree. They lie in its own git folder, so that they last exactly as long as it does. */
export interface Notes {
  /** What `setup` last succeeded with: the command and the lock files. */
  setUpFor?: string;
  /** When `copy` or `setup` last ended. What is newer was written by someone else. */
  preparedAt?: number;
  /** What `setup` and `copy` put there that git does not ignore. It is never committed. */
  generated: string[];
  /** The operator's `copy` files, which are never committed either. */
  copied?: PrivateFiles;
  /** What the agent must be told of work that was not saved, because it held something of those. */
  withheld?: string;
  /** The loop's own commands are changing the files, so what is not on the branch is not an agent's work. */
  borrowed?: boolean;
  /** The base's commit that the branch was cut from, if that was done for this worktree. */
  fork?: string;
  /** Files that git calls modified although they are as checked out, with their hashes. */
  asCheckedOut?: Record<string, string>;
  /** The unusual ignored paths that were there before the agent started. */
  ignored?: string[];
  /** The commit or tree that the worktree held when it was last left to the operator, by a pause or between stages. */
  leftAt?: string;
  /** The files that the operator has changed by hand. Every later agent is told of them. */
  edited?: string[];
}

/** What git's status last found in a worktree. */
export interface LastStatus {
  at: number;
  ignored: string[];
  /** The commit that holds all the other files, if one does. */
  cleanAt?: string;
}

export class Worktree {
  readonly git: Git;
  readonly ref: string;
  /** Set while nothing has run here and the files are a commit of the base, so that what `setup` makes can serve any story. */
  untouched?: { commit: string; needs: string };
  /** Whoever changes files afterwards, or lets time pass in which the operator would, drops it. */
  lastStatus?: LastStatus;
  /** How often the story's code has been let run here. */
  shellsOpened = 0;
  /** The notes of a worktree that is still being made. */
  private draft?: Notes;

  constructor(
    readonly repository: Repository,
    readonly path: string,
    readonly branch: string,
    readonly gitDir: string,
  ) {
    this.git = new Git(repository.git.shell, path);
    this.ref = branchRef(branch);
  }

  get notes(): Notes {
    return this.draft ?? { generated: [], ...readStored<Notes>(notesFile(this.gitDir)) };
  }

  note(change: Partial<Notes>): void {
    const notes = { ...this.notes, ...change };
    if (this.draft) this.draft = notes;
    else writeStored(notesFile(this.gitDir), notes, { flush: false });
  }

  /** Runs `prepare` and only then writes the first notes, so that a worktree which a crash left half made is not whole. */
  async begin(notes: Partial<Notes> = {}, prepare?: (worktree: Worktree) => Promise<void>): Promise<void> {
    this.draft = { generated: [], ...notes };
    await prepare?.(this);
    writeStored(notesFile(this.gitDir), this.draft, { flush: false });
    this.draft = undefined;
  }

  /** The base's commit that the branch last took in. Release 0.1.0 kept that in the notes alone. */
  get fork(): string | undefined {
    return readFork(this.repository, this.branch) ?? this.notes.fork;
  }

  get privateFiles(): PrivateFiles {
    return this.notes.copied ?? NO_PRIVATE_FILES;
  }

  /** Whether the worktree is still there. A folder that was deleted and made again is not: its files were not deleted by an agent. */
  get isWhole(): boolean {
    return (
      existsSync(notesFile(this.gitDir)) &&
      statSync(join(this.path, ".git"), { throwIfNoEntry: false })?.isFile() === true
    );
  }

  tip(): Promise<string> {
    return tipOf(this.repository, this.branch);
  }

  /** The commit that is checked out, if that is on no branch. */
  get detachedAt(): string | undefined {
    return commitIn(join(this.gitDir, "HEAD"));
  }

  async head(): Promise<string> {
    const isOnBranch = readFileSync(join(this.gitDir, "HEAD"), "utf8") === `ref: ${this.ref}\n`;
    return isOnBranch ? this.tip() : (this.detachedAt ?? this.git.run(["rev-parse", "HEAD"]));
  }

  async tree(): Promise<string> {
    return this.repository.git.remembered(["rev-parse", `${await this.head()}^{tree}`]);
  }

  /** Undoes what an agent or a crash did to the worktree's link with its repository. */
  repair(): void {
    if (!this.isWhole)
      throw new HoldError(`The worktree ${this.path} was deleted while in use. Resume to rebuild it.`, "person");
    const link = `gitdir: ${this.gitDir}\n`;
    if (readFileSync(join(this.path, ".git"), "utf8") !== link) writeFileSync(join(this.path, ".git"), link);
    clearStaleLocks([...checkoutLocks(this.gitDir), ...branchLocks(this.repository, this.branch)], this.path);
  }
}

/** Starts the name of a folder that serves one story after another. No branch, and so no story, can have such a name. */
export const WARM_PREFIX = ".warm-";

/** Returns where the worktree `path` lies: there, or in the warm folder beside it that `path` is a link to. */
export function placeOf(path: string): string {
  const name = lstatOf(path)?.isSymbolicLink() ? readlinkSync(path) : "";
  return name.startsWith(WARM_PREFIX) && name === basename(name) ? join(dirname(path), name) : path;
}

/** Returns the worktree at `link`, if it is whole. */
export function findWorktree(repository: Repository, link: string, branch: string): Worktree | undefined {
  const path = placeOf(link);
  const gitDir = gitDirOf(repository, path);
  const worktree = gitDir === undefined ? undefined : new Worktree(repository, path, branch, gitDir);
  return worktree?.isWhole ? worktree : undefined;
}

export interface WorktreePlan {
  branch: string;
  /** The commit to cut the branch from, if it does not exist. */
  from: string;
  /** The name of the warm folder that is to hold the files. */
  warmName?: string;
  /** Writes the files, in place of a plain checkout. */
  fill?(worktree: Worktree): Promise<unknown>;
  /** Adds and notes whatever else must be there before anyone works in it. */
  prepare?(worktree: Worktree): Promise<void>;
}

/** Checks a branch out at `path`. */
export async function createWorktree(repository: Repository, path: string, plan: WorktreePlan): Promise<Worktree> {
  const { branch, from, fill = ({ git }) => git.run(["reset", "--quiet", "--hard", "--no-recurse-submodules"]) } = plan;
  const { isNewBranch, added } = await repository.inTurn(() => addWorktree(repository, path, plan));
  const gitDir = gitDirOf(repository, placeOf(path));
  const worktree = new Worktree(repository, placeOf(path), branch, gitDir ?? "");
  try {
    if (!added.ok || !gitDir) throw new Error(added.stderr.replace(/^Preparing worktree.*\n/, ""));
    copyKeys(repository, gitDir);
    await fill(worktree);
  } catch (error) {
    await repository.inTurn(async () => {
      removeFolders(repository, path);
      if (!isNewBranch) return;
      await repository.git.attempt(["update-ref", "-d", branchRef(branch), from]);
      writeFork(repository, branch, undefined);
    });
    const cause = messageOf(error);
    throw new HoldError(`Cannot make a worktree for the branch ${branch}: ${cause}. Mend that, then resume.`, "person");
  }
  await updateSubmodules(worktree);
  await worktree.begin({ fork: isNewBranch ? await worktree.tip() : undefined }, plan.prepare);
  return worktree;
}

/** Clears `path`, and has git add a worktree without files. */
async function addWorktree(repository: Repository, path: string, { branch, from, warmName }: WorktreePlan) {
  const fork = readFork(repository, branch) ?? forkInNotes(repository, branch);
  forgetWorktreesElsewhere(repository, branch);
  if (belongsToAnother(repository, placeOf(path))) {
    throw new HoldError(
      `${path} is a worktree of another repository, as it is when this one is a copy. Give this one its own folder with \`worktrees\` in ralph.yaml, and start again.`,
      "project",
    );
  }
  const remains = gitDirOf(repository, placeOf(path));
  // A worktree without our notes was never handed to an agent. Anything else that lies there may be someone's work.
  if (!remains || existsSync(notesFile(remains))) moveAside(path);
  removeFolders(repository, path);
  removeUnlinked(repository, dirname(path));
  mkdirSync(dirname(path), { recursive: true });
  clearStaleLocks(branchLocks(repository, branch), repository.root);

  const exists = await findTip(repository, branch);
  writeFork(repository, branch, exists ? fork : from);
  if (warmName) symlinkSync(warmName, path);
  const what = exists ? [placeOf(path), branch] : ["--no-track", "-b", branch, placeOf(path), from];
  return { isNewBranch: !exists, added: await repository.git.attempt(["worktree", "add", "--no-checkout", ...what]) };
}

/**
 * Gives a worktree the checkout's git-crypt keys, which its filter looks for in each worktree's own git folder. They
 * are copied, since `git-crypt lock` there would delete the operator's through a link.
 */
function copyKeys(repository: Repository, gitDir: string): void {
  const keys = [repository.gitDir, repository.commonDir].map((folder) => join(folder, "git-crypt")).find(existsSync);
  if (keys) cpSync(keys, join(gitDir, "git-crypt"), { recursive: true, dereference: true });
}

/** Checks `commit` out at `path`, on no branch, in place of any worktree that was there. */
export async function createDetachedWorktree(repository: Repository, path: string, commit: string): Promise<Worktree> {
  const gitDir = await repository.inTurn(async () => {
    removeFolders(repository, path);
    removeAll(path);
    await repository.git.run(["worktree", "add", "--detach", "--no-checkout", path, commit]);
    return gitDirOf(repository, path) ?? "";
  });
  copyKeys(repository, gitDir);
  const worktree = new Worktree(repository, path, basename(path), gitDir);
  await worktree.begin();
  return worktree;
}

export function removeDetachedWorktree(repository: Repository, path: string): Promise<void> {
  return repository.inTurn(async () => {
    if (belongsToAnother(repository, path)) return;
    removeFolders(repository, path);
    removeAll(path);
  });
}

export async function updateSubmodules({ git, path, repository }: Worktree, flags: string[] = []): Promise<void> {
  if (!existsSync(join(path, ".gitmodules"))) return;
  const { ok, stderr } = await repository.inTurn(() =>
    git.attempt(["submodule", "update", "--init", "--recursive", ...flags]),
  );
  if (ok) return;
  const remedy = "Make `git submodule update --init` work in a fresh clone without a prompt, then resume.";
  throw new HoldError(`The submodules cannot be checked out in a new worktree: ${stderr}\n${remedy}`, "project");
}

/** Removes the worktree at `path` and its branch, whatever state a crash left them in. */
export function removeWorktree(repository: Repository, path: string, branch: string): Promise<void> {
  return repository.inTurn(async () => {
    removeFolders(repository, path);
    removeUnlinked(repository, dirname(path));
    clearStaleLocks(branchLocks(repository, branch), repository.root);
    await repository.git.run(["update-ref", "-d", branchRef(branch)]);
    writeFork(repository, branch, undefined);
  });
}

/** Renames a folder out of the way. Returns its new name, unless there was nothing to move. */
export function moveAside(path: string): string | undefined {
  if (!existsSync(path) || readdirSync(path).length === 0) return undefined;
  const aside = `${path}.unsaved-${Date.now()}`;
  renameSync(placeOf(path), aside);
  return aside;
}

/** Deletes a worktree. Its notes go first and its git folder last, so that a removal cut short is recognised as one. */
function removeFolders(repository: Repository, link: string): void {
  const path = placeOf(link);
  if (belongsToAnother(repository, path)) return;
  const gitDir = gitDirOf(repository, path);
  removeAll(sandboxFolderOf(path));
  if (gitDir) for (const target of [notesFile(gitDir), path, gitDir]) removeAll(target);
  if (path !== link) unlinkSync(link);
}

/** Deletes the warm worktrees in `folder` that no story's link leads to. Whoever deleted that meant the worktree. */
function removeUnlinked(repository: Repository, folder: string): void {
  const paths = namesIn(folder).map((name) => join(folder, name));
  const linked = paths.flatMap((path) => (placeOf(path) === path ? [] : placeOf(path)));
  for (const path of paths)
    if (basename(path).startsWith(WARM_PREFIX) && !linked.includes(path)) removeFolders(repository, path);
}

/** Finds a worktree's git folder by asking the repository, since the .git file in the worktree is within an agent's reach. */
function gitDirOf(repository: Repository, path: string): string | undefined {
  const gitDir = gitDirsOf(repository).find((each) => folderOf(each) === path);
  return gitDir && !belongsToAnother(repository, path) ? gitDir : undefined;
}

function gitDirsOf({ commonDir }: Repository): string[] {
  const all = join(commonDir, "worktrees");
  return existsSync(all) ? readdirSync(all).map((name) => join(realpathSync(all), name)) : [];
}

/** Returns the worktree that a git folder says it is for. */
function folderOf(gitDir: string): string | undefined {
  return unlessItFails(() => dirname(resolve(gitDir, readFileSync(join(gitDir, "gitdir"), "utf8").trim())));
}

/**
 * Whether the folder and another repository name each other. A copy of a repository lists the original's worktrees as
 * its own. One that was moved lists them too, but then the other is gone.
 */
function belongsToAnother(repository: Repository, path: string): boolean {
  const link = unlessItFails(() => readFileSync(join(path, ".git"), "utf8"))?.replace(/^gitdir:/, "");
  const gitDir = link && unlessItFails(() => realpathSync(resolve(path, link.trim())));
  return !!gitDir && folderOf(gitDir) === path && !gitDirsOf(repository).includes(gitDir);
}

/** Lists the git folders of the loop's own worktrees that have `branch` checked out. */
function gitDirsOn(repository: Repository, branch: string): string[] {
  const headOf = (gitDir: string) => unlessItFails(() => readFileSync(join(gitDir, "HEAD"), "utf8"));
  return gitDirsOf(repository).filter(
    (gitDir) => existsSync(notesFile(gitDir)) && headOf(gitDir) === `ref: ${branchRef(branch)}\n`,
  );
}

/** Release 0.1.0 kept the fork in the notes alone, which outlast a folder that was deleted by hand. */
function forkInNotes(repository: Repository, branch: string): string | undefined {
  return gitDirsOn(repository, branch).map((gitDir) => readStored<Notes>(notesFile(gitDir))?.fork)[0];
}

/** Drops this repository's entries for worktrees of the loop's that are another's, or were the branch's and are gone. */
function forgetWorktreesElsewhere(repository: Repository, branch: string): void {
  const onBranch = gitDirsOn(repository, branch);
  for (const gitDir of gitDirsOf(repository)) {
    const path = folderOf(gitDir);
    if (!path || !existsSync(notesFile(gitDir))) continue;
    if (belongsToAnother(repository, path) || (onBranch.includes(gitDir) && !existsSync(path))) removeAll(gitDir);
  }
}

function notesFile(gitDir: string): string {
  return join(gitDir, "ralph-tui.json");
}
