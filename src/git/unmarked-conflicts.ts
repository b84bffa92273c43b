// Conflicts that git cannot mark in the file: binary and `-merge` files, deletions, renames, links, modes and submodules.
// The file takes the base's version, and the story's goes to a folder that the engineer must remove.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Git, literal, lstatOf, nulTerminated } from "./git.ts";
import type { Worktree } from "./worktree.ts";

export const CONFLICT_FOLDER = "ralph-conflicts";

export const HOW_TO_RESOLVE = `Where git cannot mark a conflict, the file now has the base's version, or is gone if the base has none, and this story's version is in ${CONFLICT_FOLDER}/. Make the story's change again on top of the base's, and then delete that folder. If the two cannot be combined, report the story blocked.`;

/** The commits of a merge that is under way. `theirs` has the base's tree. */
export interface Merge {
  tip: string;
  theirs: string;
}

interface Entry {
  mode: string;
  id: string;
  path: string;
}

/** One conflict, and what each side has at its path: a file, all the files of a folder, or nothing. */
export interface Sides {
  path: string;
  story: Entry[];
  base: Entry[];
}

const SUBMODULE = "160000";
const STAGE = { ancestor: "1", story: "2", base: "3" };
/** The values of the `merge` attribute with which git itself merges, and so keeps both sides or reports a conflict. */
const BUILT_IN_DRIVERS = ["set", "unset", "text", "binary", "union"];

/** Lists those of the unmerged paths whose conflict leaves no markers. Call it before they are staged. */
export async function unmarkedConflicts(worktree: Worktree, merge: Merge): Promise<Sides[]> {
  const { git } = worktree;
  const stages = (await git.list(["ls-files", "--unmerged", "-z"])).map((line) => {
    const [, mode = "", id = "", stage, path = ""] = /^(\d+) (\S+) (\d)\t(.*)$/s.exec(line) ?? [];
    return { mode, id, stage, path };
  });
  // Git adds a side's name to a path that is a file on one side, and a folder or a link on the other.
  const addedName = new RegExp(`~(HEAD|${merge.theirs})$`);
  const found = new Map<string, Sides>();
  for (const unmerged of new Set(stages.map(({ path }) => path))) {
    const at = (stage: string) => stages.filter((entry) => entry.path === unmerged && entry.stage === stage);
    const [story, base] = [at(STAGE.story), at(STAGE.base)];
    const path = unmerged.replace(addedName, "");
    const modesClash = at(STAGE.ancestor).length === 0 && story[0]?.mode !== base[0]?.mode;
    if (path !== unmerged) found.set(path, await committedSides(git, merge, path));
    else if (!found.has(path) && (modesClash || !hasMarkers(join(worktree.path, path), merge)))
      found.set(path, { path, story, base });
  }
  return [...found.values()];
}

/**
 * Lists the files in which a merge driver, such as the usual `merge=ours`, dropped the base's change and reported
 * success. `differing` are the merged files that are not as the base has them.
 */
export async function droppedByDrivers(git: Git, merge: Merge, differing: string[]): Promise<Sides[]> {
  if (differing.length === 0) return [];
  const changedByBase = new Set(await git.changedFiles(`${merge.tip}...${merge.theirs}`));
  const contested = differing.filter((path) => changedByBase.has(path));
  if (contested.length === 0) return [];
  const merged = new Set(await git.changedFiles("--cached", merge.tip));
  const dropped: Sides[] = [];
  for (const path of contested.filter((each) => !merged.has(each))) {
    const [, , driver = ""] = await git.list(["check-attr", "-z", "merge", "--", path]);
    if (driver === "unspecified" || BUILT_IN_DRIVERS.includes(driver)) continue;
    const sides = await committedSides(git, merge, path);
    if (sides.story.length > 0) dropped.push(sides);
  }
  return dropped;
}

/** Gives each path the base's version and puts the story's in the conflict folder, in the index and on disk. */
export async function keepBothSides(git: Git, merge: Merge, conflicts: Sides[]): Promise<void> {
  if (conflicts.length === 0) return;
  const before = await git.run(["write-tree"]);
  const places = conflicts.flatMap(({ path }) => [path, `${path}~HEAD`, `${path}~${merge.theirs}`]);
  const replaced = await git.list(["ls-files", "-z", "--", ...places.map(literal)]);
  const entries: Entry[] = [];
  for (const sides of conflicts) entries.push(...sides.base, ...(await storyVersion(git, sides)));

  await git.unstage(replaced);
  const lines = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`);
  await git.run(["update-index", "--add", "--replace", "-z", "--index-info"], nulTerminated(lines));
  const after = await git.run(["write-tree"]);
  // From the tree that the disk holds, so that git also removes the files that are no longer wanted.
  await git.run(["read-tree", before]);
  await git.run(["read-tree", "--reset", "-u", after]);
}

/** Returns the conflict folder's entries for one path. A note stands for what is no file. */
async function storyVersion(git: Git, { path, story }: Sides): Promise<Entry[]> {
  const note = async (about: string, text: string): Promise<Entry> => ({
    mode: "100644",
    id: await git.run(["hash-object", "-w", "--stdin"], `${text}\n`),
    path: `${about}.note`,
  });
  const entries = story.length === 0 ? [await note(path, `The story deleted or moved ${path}.`)] : [];
  for (const entry of story) {
    const text = `The story had the submodule ${entry.path} at ${entry.id}.`;
    entries.push(entry.mode === SUBMODULE ? await note(entry.path, text) : entry);
  }
  return entries.map((entry) => ({ ...entry, path: `${CONFLICT_FOLDER}/${entry.path}` }));
}

async function committedSides(git: Git, { tip, theirs }: Merge, path: string): Promise<Sides> {
  const entriesIn = async (commit: string) =>
    (await git.list(["ls-tree", "-r", "-z", commit, "--", literal(path)])).map((line) => {
      const [, mode = "", id = "", name = ""] = /^(\d+) \S+ (\S+)\t(.*)$/s.exec(line) ?? [];
      return { mode, id, path: name };
    });
  return { path, story: await entriesIn(tip), base: await entriesIn(theirs) };
}

/** Whether this very merge wrote markers into the file. They end with the id of the commit that was merged. */
function hasMarkers(file: string, { theirs }: Merge): boolean {
  return lstatOf(file)?.isFile() === true && readFileSync(file).includes(`>>>>>>> ${theirs}`);
}
