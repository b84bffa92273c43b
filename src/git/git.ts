// Runs git in one folder, through the shell, which can end it whole and starts it without forking Node.

import { existsSync, lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError, unlessItFails } from "../base/errors.ts";
import { Clock } from "../base/time.ts";
import type { CommandResult, Environment, RunOptions, Shell } from "../process/shell.ts";

/** Options that keep git from starting background work, which the shell would end halfway. */
const NO_DAEMONS = ["-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=false"];
const PATIENCE_MS = 10 * 60_000;
const ANSWERS_KEPT = 100;
const MOST_PATHSPECS = 200;
export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

export interface GitResult {
  ok: boolean;
  stdout: string;
  /** Standard output exactly. */
  bytes: Buffer;
  stderr: string;
}

/** The notes that hold the loop's trailers where a commit's message may not. Git neither shows nor pushes them by itself. */
export const NOTES_REF = "refs/notes/ralph-tui";

const COMMIT_FORMAT = { hash: "%H", author: "%an", committer: "%cn", subject: "%s", body: "%b%n%N" };
export type Commit = Record<keyof typeof COMMIT_FORMAT, string>;

export class Git {
  private readonly answers = new Map<string, unknown>();

  constructor(
    readonly shell: Shell,
    readonly cwd: string,
  ) {}

  /**
   * Lists the commits that `git log` finds, with their messages. Our notes count as part of those, in a search too.
   * simple-git is loaded only when it is first needed.
   */
  async log(args: string[]): Promise<readonly Commit[]> {
    const { simpleGit } = await import("simple-git");
    const env = { ...this.shell.env, GIT_OPTIONAL_LOCKS: "0" };
    const options = ["--no-show-signature", `--notes=${NOTES_REF}*`, ...args, "--"];
    const tooLong = new AbortController();
    const limit = new Clock(PATIENCE_MS, () => tooLong.abort());
    const git = simpleGit({
      baseDir: this.cwd,
      abort: tooLong.signal,
      config: ["core.quotePath=false"],
      // This is the operator's own environment, not input from elsewhere.
      allowEnvironment: Object.keys(env),
      unsafe: { allowUnsafeConfigEnvCount: true },
      errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : new Error(`git exited with ${exitCode}`)),
    }).env(env);
    limit.start();
    try {
      const flags = Object.fromEntries(options.map((option) => [option, null]));
      return (await git.log<Commit>({ format: COMMIT_FORMAT, ...flags })).all;
    } finally {
      limit.stop();
    }
  }

  /** The same for commits named by their ids, whose history can never change. */
  rememberedLog(args: string[]): Promise<readonly Commit[]> {
    return this.once(["log", ...args], () => this.log(args));
  }

  /** Runs git without hooks. Returns standard output less its final line break, and throws unless git exits with 0. */
  async run(args: string[], input?: string, env?: Environment): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, input, env);
    if (!ok) throw new UserError(`git ${args[0]} failed in ${this.cwd}: ${stderr || stdout}`, EXIT.failed);
    return stdout;
  }

  /**
   * Like `run`, but caches the output. Use it only for a question about commits named by their ids, whose answer can
   * never change.
   */
  remembered(args: string[]): Promise<string> {
    return this.once(args, () => this.run(args));
  }

  private async once<T>(args: string[], ask: () => Promise<T>): Promise<T> {
    const question = args.join(" ");
    const answer = (this.answers.get(question) as T | undefined) ?? (await ask());
    if (this.answers.size >= ANSWERS_KEPT) this.answers.clear();
    this.answers.set(question, answer);
    return answer;
  }

  /** Like `run`, but splits the output of a command given `-z` into its entries. */
  async list(args: string[], input?: string): Promise<string[]> {
    return (await this.run(args, input)).split("\0").filter(Boolean);
  }

  /**
   * Runs git without hooks, and returns a failure as a result. It throws only if git was ended before it could answer.
   */
  async attempt(args: string[], input = "", env: Environment = {}): Promise<GitResult> {
    const { code, stdout, stderr } = await this.shell.launch("git", [...NO_DAEMONS, ...NO_HOOKS, ...args], {
      cwd: this.cwd,
      env: { GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C", ...env },
      input,
      timeout: PATIENCE_MS,
    });
    if (code === null) {
      throw new UserError(
        `git ${args[0]} did not finish in ${this.cwd}. A filter, such as LFS, or a submodule's server may be hanging.`,
        EXIT.failed,
      );
    }
    return { ok: code === 0, bytes: stdout, stdout: String(stdout).replace(/\n$/, ""), stderr: stderr.trim() };
  }

  /** Runs git with the user's hooks, which can take as long as any command. */
  withHooks(args: string[], options: Omit<RunOptions, "cwd">): Promise<CommandResult> {
    return this.shell.runProgram("git", [...NO_DAEMONS, ...args], { ...options, cwd: this.cwd });
  }

  /** The object that `revision` names, if any. */
  async resolve(revision: string): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", revision]);
    return ok ? stdout : undefined;
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (await this.attempt(["merge-base", "--is-ancestor", ancestor, descendant])).ok;
  }

  /**
   * Whether `commit` is or descends from `ancestor`. Both must be ids: the answer is cached, since it is wanted at
   * every step of a story.
   */
  async holds(commit: string, ancestor: string): Promise<boolean> {
    return (
      commit === ancestor || (await this.remembered(["rev-list", "--max-count=1", ancestor, `^${commit}`, "--"])) === ""
    );
  }

  /** The paths that differ, for any range that `git diff` takes. */
  changedFiles(...range: string[]): Promise<string[]> {
    return this.list(["diff", "--name-only", "--no-renames", "-z", ...range, "--"]);
  }

  /** Makes `paths` as they are in `source`, in the index and on disk. Those that `source` lacks are removed. */
  async restore(source: string, paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const args = [
      "restore",
      `--source=${source}`,
      "--staged",
      "--worktree",
      "--pathspec-from-file=-",
      "--pathspec-file-nul",
    ];
    await this.run(args, nulTerminated(paths.map(literal)));
  }

  /** Makes an unsigned commit of `tree`, on no branch, and returns it. */
  commitTree(tree: string, parents: string[], message: string, env?: Environment): Promise<string> {
    const ancestry = parents.flatMap((parent) => ["-p", parent]);
    return this.run(["commit-tree", "--no-gpg-sign", ...ancestry, tree], `${message}\n`, env);
  }

  /** Takes `paths` out of the index, and leaves them on disk. */
  async unstage(paths: string[], env?: Environment): Promise<void> {
    if (paths.length > 0)
      await this.run(["update-index", "--force-remove", "-z", "--stdin"], nulTerminated(paths), env);
  }

  /** Puts `paths` in the index as they are on disk. */
  async stage(paths: string[]): Promise<void> {
    // A file that has become a folder must leave the index before the folder's files can enter it.
    const nowFolders = paths.filter(
      (path) => lstatOf(join(this.cwd, path))?.isDirectory() && !existsSync(join(this.cwd, path, ".git")),
    );
    const others = paths.filter((path) => !nowFolders.includes(path));
    await this.unstage(nowFolders);
    if (others.length > 0)
      await this.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], nulTerminated(others));
  }
}

/** A branch by its full name, so that a tag or a file of the same name is never taken for it. A full name stays. */
export function branchRef(branch: string): string {
  return branch.startsWith("refs/") ? branch : `refs/heads/${branch}`;
}

/** The pathspec that matches `path` exactly, whatever characters it holds. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}

/** Pathspecs that spare git a walk of the whole tree. Too many for a command line give none, which stands for all. */
export function narrowedTo(paths: string[]): string[] {
  return paths.length > MOST_PATHSPECS ? [] : paths.map(literal);
}

export function nulTerminated(items: string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

/** A path's stats, without following a link. Undefined if it does not exist, also where a parent of it is a file. */
export function lstatOf(path: string): Stats | undefined {
  return unlessItFails(() => lstatSync(path));
}
