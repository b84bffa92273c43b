import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readStored, writeStored } from "../base/stored-json.ts";
import { HoldError } from "../workflow/hold.ts";
import { readFork } from "./fork.ts";
import { branchRef, Git } from "./git.ts";
import { branchLocks, checkoutLocks, clearStaleLocks } from "./locks.ts";
import { NO_PRIVATE_FILES, type PrivateFiles } from "./private-files.ts";
import { commitIn, type Repository, tipOf } from "./repository.ts";

/** What the loop knows of a worktree. The notes lie in its own git folder, so that they last exactly as long as it does. */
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

export function notesFile(gitDir: string): string {
  return join(gitDir, "ralph-tui.json");
}
