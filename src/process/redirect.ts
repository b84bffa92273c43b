// Keeps inherited variables from leading a story's commands to the code in the operator's checkout.

import { existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { isCode, isInside } from "../base/files.ts";
import { escapeRegExp } from "../base/text.ts";
import type { Environment } from "./child.ts";

/** These name the user's own folders and settings, which may well lie in a checkout. */
const LEFT_ALONE = /^(?:HOME|TMPDIR|_)$|^(?:XDG_|GIT_|CLAUDE|RALPH_)/;
/** What shells and package managers set by themselves. */
const NOT_THE_USERS = /^(?:PWD|OLDPWD|INIT_CWD)$|^(?:npm_|PNPM_|DIRENV_)/;

export interface RedirectOptions {
  /** The operator's checkout, and the folder that holds the worktrees. */
  root: string;
  worktrees: string;
  /** The folders of the checkout, relative to it, that an installed Python package loads its code from. */
  editable: string[];
}

export class Redirect {
  /** Matches a path in the checkout. Its group is the part after the checkout's own path. */
  private readonly mention?: RegExp;

  constructor(
    private readonly options: RedirectOptions,
    private readonly inherited: Environment,
  ) {
    const { root } = options;
    // In a home folder that is a repository, every program of the user's would count as the project's code.
    if (isInside(root, inherited.HOME ?? "")) return;
    const names = [root, ...nameAsTyped(root, inherited.PWD)].map(escapeRegExp).join("|");
    this.mention = new RegExp(String.raw`(?<![\w.-])(?:${names})(/[^\s:;,"']*)?(?![^\s:;,"'])`, "g");
  }

  /** Returns the environment for a process in `cwd`. In a worktree, its paths into the checkout lead to that worktree. */
  apply(env: Environment, cwd: string): Environment {
    const worktree = this.worktreeOf(cwd);
    if (!worktree) return env;
    const entries = Object.entries(env).map(([name, value]) => [name, this.redirected(name, value, worktree)]);
    const result: Environment = Object.fromEntries(entries);
    // Python looks there before it looks at what is installed.
    const sources = this.options.editable.map((folder) => join(worktree, folder));
    if (sources.length > 0) result.PYTHONPATH = [result.PYTHONPATH || [], sources].flat().join(delimiter);
    return result;
  }

  /** Names the user's variables that a story's commands get in another form. */
  get variables(): string[] {
    const nowhere = join(this.options.worktrees, "any");
    return Object.entries(this.inherited)
      .filter(([name, value]) => !NOT_THE_USERS.test(name) && this.redirected(name, value, nowhere) !== value)
      .map(([name]) => name);
  }

  private redirected(name: string, value: string | undefined, worktree: string): string | undefined {
    if (!this.mention || LEFT_ALONE.test(name)) return value;
    const { root, worktrees } = this.options;
    return value?.replace(this.mention, (path, rest = "") => {
      const stats = unlessItFails(() => statSync(path));
      const isOurs = [worktrees, join(root, ".git")].some((folder) => isInside(folder, root + rest));
      // Such as a certificate that git ignores.
      const isLocalData = stats?.isFile() && !isCode(path) && !existsSync(worktree + rest);
      return !stats || isOurs || isLocalData ? path : worktree + rest;
    });
  }

  private worktreeOf(cwd: string): string | undefined {
    const { worktrees } = this.options;
    let top: string | undefined;
    for (let folder = cwd; folder.startsWith(`${worktrees}/`); folder = dirname(folder)) {
      if (existsSync(join(folder, ".git"))) top = folder;
    }
    return top;
  }
}

/** Returns the name by which the user's shell knows `root`, which may go through a link. */
function nameAsTyped(root: string, workingFolder = "/"): string[] {
  for (let folder = workingFolder; folder !== dirname(folder); folder = dirname(folder)) {
    if (unlessItFails(() => realpathSync(folder)) === root) return [folder];
  }
  return [];
}
