// Tells whether what `setup` left in a checkout was made from the project's own code, and so fits one commit alone.

import { readFileSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { isCode, tryReadText } from "../base/files.ts";
import { parseJson } from "../base/text.ts";
import { lstatOf } from "../git/git.ts";
import type { Worktree } from "../git/worktree.ts";
import type { Untracked } from "./untracked-files.ts";

const DEPENDENCIES =
  /(?:^|\/)(?:node_modules|\.?venv|site-packages|vendor|deps|Pods|\.yarn|\.bundle|\.husky|\.pnp\.[\w.]+)(?:\/|$)/;
const BUILD_OUTPUT = /(?:^|\/)(?:dist|build|out|generated)\//;
const EXECUTABLE = 0o100;
const FETCHED_BY_PNPM = /node_modules\/\.pnpm\/@?[^/@]+@\d[^/]*\/node_modules\//;
/** Finds the folder that holds the outermost node_modules, and in that the innermost package. */
const NPM_PACKAGE = /^(.*?)((?:node_modules\/(?:@[^/]+\/)?[^/]+\/)*node_modules\/(?:@[^/]+\/)?[^/]+)\//;

const npmRecord = z.object({
  packages: z.record(z.string(), z.object({ resolved: z.string().optional(), integrity: z.string().optional() })),
});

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
  const copies = installed.filter(([path, stats]) => {
    const source = stats.isFile() && sources.get(keyOf(path, stats));
    return source && bytes(source).equals(bytes(path));
  });
  // A published package may hold the same file: a release of the project that its own tools use, or boilerplate.
  return copies.some(([path]) => !isDownloaded(root, path));
}

/** Whether a file belongs to a package that npm or pnpm fetched, by their own records. */
function isDownloaded(root: string, path: string): boolean {
  if (FETCHED_BY_PNPM.test(path)) return true;
  const [, project = "", name = ""] = NPM_PACKAGE.exec(path) ?? [];
  const record = tryReadText(join(root, project, "node_modules/.package-lock.json"));
  const { resolved = "", integrity } = npmRecord.safeParse(parseJson(record ?? "")).data?.packages[name] ?? {};
  return integrity !== undefined && !resolved.startsWith("file:");
}
