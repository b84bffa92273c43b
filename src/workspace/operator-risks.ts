// Warns of what a story's change would cost the operator, where that may also be meant.

import { basename } from "node:path";
import { listing, oneLine } from "../base/text.ts";
import { pastConflicts } from "../git/catch-up.ts";
import { committable } from "../git/repository.ts";
import type { Change } from "./diff-checks/change.ts";
import type { StoryContext } from "./workspace.ts";

const LONGEST_QUOTE = 80;

/** Returns one line for each risk, for the reviewer and the evidence. */
export async function risksToOperator(context: StoryContext, change: Change): Promise<string[]> {
  return [...(await undoneInConflicts(context, change)), ...(await exposedCopies(context, change))];
}

/** Names the files in which resolving a conflict undid something that the base had done meanwhile. */
async function undoneInConflicts({ worktree, baseCommit, settings }: StoryContext, change: Change): Promise<string[]> {
  const { base } = settings();
  const { files, since } = await pastConflicts(worktree, baseCommit);
  const warnings: string[] = [];
  for (const path of files.filter((each) => since.length > 0 && change.files.includes(each))) {
    const theirs = await change.read(path, "before");
    if (theirs === undefined) {
      warnings.push(`${path} conflicted, and the story's version overrules what ${base} did to it.`);
      continue;
    }
    const older: string[][] = [];
    for (const commit of since)
      older.push(linesOf((await worktree.git.attempt(["cat-file", "blob", `${commit}:${path}`])).stdout));
    const [onBase, resolved] = [linesOf(theirs), linesOf(await change.read(path, "after"))];
    const dropped = without(onBase, [...(older.at(-1) ?? []), ...resolved]);
    const removed = new Set(without(older.flat(), onBase));
    const restored = resolved.filter((line) => removed.has(line));
    const resolution = `${path} conflicted, and the resolution`;
    if (dropped.length > 0)
      warnings.push(`${resolution} drops or changes lines that ${base} had gained: ${quoted(dropped)}.`);
    if (restored.length > 0)
      warnings.push(`${resolution} brings back lines that ${base} had removed: ${quoted(restored)}.`);
  }
  return warnings;
}

/** Names the `copy` files that a changed .gitignore does not cover, which the operator's next `git add` would take in. */
async function exposedCopies({ worktree }: StoryContext, change: Change): Promise<string[]> {
  const { paths } = worktree.privateFiles;
  if (paths.length === 0 || !change.files.some((path) => basename(path) === ".gitignore")) return [];
  const exposed = await committable(worktree.git, paths);
  if (exposed.length === 0) return [];
  return [`With the story's .gitignore, git does not ignore ${listing(exposed)}, which \`copy\` lists.`];
}

function linesOf(text = ""): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

function without(lines: string[], others: string[]): string[] {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line));
}

function quoted([first = "", ...others]: string[]): string {
  return `\`${oneLine(first, LONGEST_QUOTE)}\`${others.length > 0 ? ` and ${others.length} more` : ""}`;
}
