// Keeps the record out of git. Other tools keep tracked files in a .ralph/ too, and those must stay in sight.

import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { namesIn, tryReadText } from "../base/files.ts";

const ALL = "*\n";
/** What is ours within the folders whose names other tools use too. */
const WITHIN: Record<string, string[]> = { tasks: ["*/"], runs: ["*/"], hooks: ["*/", "lock*", "setup.json"] };
/** Whether each .ralph/ that this process has written to is shared with another tool. */
const shared = new Map<string, boolean>();

/** Has a folder ignore itself. */
export function ignoreAll(folder: string): void {
  const file = join(folder, ".gitignore");
  if (!statSync(file, { throwIfNoEntry: false })?.size) writeFileSync(file, ALL);
}

/** Has .ralph/ ignore itself or, if it is shared, has git pass over only the names that `ours` lists. */
export function ignoreOurs(folder: string, ours: () => string[]): void {
  if (!shared.has(folder)) shared.set(folder, share(folder, ours()));
  if (!shared.get(folder)) ignoreAll(folder);
}

/**
 * If the folder holds another tool's files, lists ours in the repository's info/exclude and returns true. A .gitignore
 * in the folder may be that tool's, and tracked.
 */
function share(folder: string, ours: string[]): boolean {
  const own = join(folder, ".gitignore");
  const rules = tryReadText(own) ?? "";
  const isOurs = (name: string) => name.startsWith(".") || ours.includes(name);
  const hasOthers = !namesIn(folder).every(isOurs) || namesIn(join(folder, "tasks"), ".md").length > 0;
  if (!hasOthers && (rules === "" || rules === ALL)) return false;
  if (rules === ALL) {
    // Beside our own rule, a file that is not tracked is a stray one.
    const tracked = git(folder, "ls-files").split("\n");
    if (tracked[0] === "" || tracked.includes(".gitignore")) return false;
  }
  const place = git(folder, "rev-parse", "--git-path", "info/exclude");
  if (place === "") return false;

  const exclude = resolve(folder, place);
  const listed = (tryReadText(exclude) ?? "").split(/\r?\n/);
  const names = [...new Set(ours)].flatMap((name) => WITHIN[name]?.map((part) => `${name}/${part}`) ?? name);
  const missing = [...names, "**/.*.draft"].map((name) => `**/.ralph/${name}`).filter((line) => !listed.includes(line));
  mkdirSync(dirname(exclude), { recursive: true });
  if (missing.length > 0) appendFileSync(exclude, `\n# The record of ralph-tui\n${missing.join("\n")}\n`);
  if (rules === ALL) rmSync(own, { force: true });
  return true;
}

/** What git prints, or "" if it fails. */
function git(cwd: string, ...args: string[]): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { PATH, HOME } = process.env;
  return (spawnSync("git", args, { cwd, env: { PATH, HOME }, encoding: "utf8" }).stdout ?? "").trim();
}
