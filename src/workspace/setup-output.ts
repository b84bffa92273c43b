// Tells whether what `setup` left in a checkout was made from the project's own code, and so fits one commit alone.

import { readFileSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { isCode } from "../base/files.ts";
import { lstatOf } from "../git/git.ts";
import type { Worktree } from "../git/worktree.ts";
import type { Untracked } from "./untracked-files.ts";

const DEPENDENCIES =
  /(?:^|\/)(?:node_modules|\.?venv|site-packages|vendor|deps|Pods|\.yarn|\.bundle|\.husky|\.pnp\.[\w.]+)(?:\/|$)/;
const BUILD_OUTPUT = /(?:^|\/)(?:dist|build|out|generated)\//;
const EXECUTABLE = 0o100;

/** Whether an untracked file looks compiled or generated, and not installed. */
export function isBuilt([path, stats]: [string, Stats]): boolean {
  const isProgram = isCode(path) || (stats.mode & EXECUTABLE) !== 0;
  return stats.isFile() && !DEPENDENCIES.test(path) && (isProgram || BUILD_OUTPUT.test(path));
}

/** Whether a copy of one of the project's source files lies among the installed packages, as after `pip install .`. */
export async function installsSource({ git, path: root }: Worktree, files: Untracked): Promise<boolean> {
  const installed = [...files].filter(([path, stats]) => isCode(path) && stats.size > 0 && DEPENDENCIES.test(path));
  if (installed.length === 0) return false;
  const keyOf = (path: string, stats?: Stats) => `${basename(path)} ${stats?.isFile() && stats.size}`;
  const tracked = (await git.list(["ls-files", "-z"])).filter(isCode);
  const sources = new Map(tracked.map((path) => [keyOf(path, lstatOf(join(root, path))), path]));
  const bytes = (path: string) => readFileSync(join(root, path));
  return installed.some(([path, stats]) => {
    const source = stats.isFile() && sources.get(keyOf(path, stats));
    return source && bytes(source).equals(bytes(path));
  });
}
