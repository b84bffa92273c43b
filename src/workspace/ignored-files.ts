// Takes away what an agent has made and git ignores. It cannot land, so nothing may come to depend on it.

import type { Stats } from "node:fs";
import { cpSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { covers } from "../base/globs.ts";
import { listing } from "../base/text.ts";
import { unusualIgnored } from "../git/untracked.ts";
import type { CommandContext, StoryContext } from "./workspace.ts";

/** Notes the ignored files that are there before an agent starts. An interrupted run keeps the note that it began with. */
export async function noteIgnoredFiles(context: CommandContext): Promise<void> {
  if (!context.worktree.notes.ignored) context.worktree.note({ ignored: await ignoredSource(context) });
}

/** Moves what the agent made and git ignores. Returns a few sentences on all of its work that cannot land, if there is any. */
export async function setIgnoredFilesAside(context: StoryContext): Promise<string | undefined> {
  const { worktree, folders, emit } = context;
  const { ignored: before, withheld } = worktree.notes;
  const made = before ? (await ignoredSource(context)).filter((path) => !before.includes(path)) : [];
  const folder = join(folders.task, `ignored-${Date.now()}`);
  for (const path of made) {
    // Sockets and pipes cannot be copied, and hold nothing.
    const options = { recursive: true, verbatimSymlinks: true, filter: (each: string) => !isSpecial(lstatSync(each)) };
    cpSync(join(worktree.path, path), join(folder, path), options);
    rmSync(join(worktree.path, path), { recursive: true, force: true });
  }
  // If some of it was an install, setup puts that back.
  worktree.note({ ignored: undefined, withheld: undefined, ...(made.length > 0 && { setUpFor: undefined }) });
  if (made.length === 0) return withheld;

  worktree.lastStatus = undefined;
  const text = `Git ignores ${listing(made, 10)}, so that cannot land, and was moved to ${folder}. If it is part of the work, put it elsewhere or change .gitignore.`;
  emit({ type: "notice", level: "warning", story: worktree.branch, text });
  return withheld ? `${withheld} ${text}` : text;
}

function ignoredSource({ worktree, settings }: CommandContext): Promise<string[]> {
  const { testPaths } = settings().config;
  return unusualIgnored(worktree, (path) => covers(testPaths, path));
}

function isSpecial(stats: Stats): boolean {
  return !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
}
