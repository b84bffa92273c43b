// A story's diff for the operator to review: all of it, and what is new since they last looked.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { BacklogFile } from "../../backlog/file.ts";
import { diffOf, excluding, treeWithPatch, writePatch } from "../../git/diff.ts";
import { readFork } from "../../git/fork.ts";
import { branchRef, Git } from "../../git/git.ts";
import { landingsUnder } from "../../git/history.ts";
import { privatePaths } from "../../git/private-files.ts";
import { openRepository, type Repository } from "../../git/repository.ts";
import { lineageOf } from "../../landing/claim.ts";
import { childEnvironment } from "../../process/environment.ts";
import { type Environment, Shell } from "../../process/shell.ts";
import { backlogNameOf, type Project, topOf } from "../../project/project.ts";
import { ensureFolder, type RecordPaths, recordPaths } from "../../record/paths.ts";
import { readProgress } from "../../record/story-store.ts";
import { isAnotherStory } from "../../workflow/identity.ts";
import { changelogOf, keptPathspecs, loopFiles } from "../../workspace/loop-files.ts";
import type { StoryDiff } from "../tui/host.ts";

/** One stretch of a story's work: a landed commit, or its branch. Without `to`, it ends in the files of `git`'s worktree. */
interface Stretch {
  git: Git;
  from: string;
  to?: string;
  landedAs?: string;
}

/** Returns the code that a story or ad-hoc run has changed so far, or else the code that it landed, and notes it as looked at. */
export async function storyDiff(project: Project, id: string, env: Environment): Promise<StoryDiff> {
  const repository = await openRepository(
    new Shell(childEnvironment(env, ...project.config.keyVariables)),
    topOf(project),
  );
  const paths = recordPaths(project.root);
  const files = loopFiles(project);
  const copied = await privatePaths(repository.git, project.config.copy);
  const omitted = [...keptPathspecs(files, { exclude: true }), ...excluding([...changelogOf(files), ...copied])];
  const show = async (stretches: Stretch[]) => {
    const patches = stretches.map(async ({ git, from, to, landedAs }) => {
      const { patch } = await diffOf(git, to ? [from, to] : [from], { omitted });
      return patch && landedAs ? `commit ${landedAs}\n${patch}` : patch;
    });
    return (await Promise.all(patches)).join("");
  };

  const stretches = await stretchesOf(project, repository, id);
  const whole = await show(stretches);
  if (whole === "") return { whole };
  const earlier = await noteLook(paths, id, stretches, omitted);
  if (!earlier) return { whole };
  // The earlier change is laid onto today's base, so that other stories' work does not count as new.
  const [seenCommits = ""] = readFileSync(earlier, "latin1").split("\n", 1);
  const [first, ...rest] = stretches.filter(({ landedAs }) => !landedAs || !seenCommits.includes(landedAs));
  const unseen = first ? [{ ...first, from: await treeWithPatch(repository.git, first.from, earlier) }, ...rest] : [];
  return { whole, fresh: await show(unseen) };
}

async function stretchesOf(project: Project, repository: Repository, id: string): Promise<Stretch[]> {
  const { git } = repository;
  const progress = readProgress(recordPaths(project.root), id);
  const { base = project.config.base, worktree } = progress;
  const story = new BacklogFile(project.backlogFile).readIfValid()?.stories.find((each) => each.id === id);
  const backlog = backlogNameOf(project);
  const baseRef = base && (await git.resolve(branchRef(base))) ? branchRef(base) : "HEAD";
  const branch = branchRef(progress.shelved?.branch ?? id);

  if (!(story && isAnotherStory(story, progress, backlog)) && (await git.resolve(branch))) {
    const shared = await git.run(["merge-base", baseRef, branch]);
    // The branch may have taken in more of the base than this checkout has: the remote's, or what was amended away.
    const fork = readFork(repository, id) ?? shared;
    const from = (await git.isAncestor(shared, fork)) && (await git.isAncestor(fork, branch)) ? fork : shared;
    return [worktree && existsSync(worktree) ? { git: new Git(git.shell, worktree), from } : { git, from, to: branch }];
  }
  if (!story || !(await git.resolve(baseRef))) return [];
  const { own } = await landingsUnder(git, baseRef, lineageOf(story, progress, backlog, project.config.commitMessage));
  return own.map((commit) => ({ git, from: `${commit}^`, to: commit, landedAs: commit }));
}

/**
 * Saves what is being looked at: a line that names the landed commits, and the patch of what has not landed. Returns the file
 * of the look before, if there was one. Looking again at the same version is not a new look.
 */
async function noteLook(
  paths: RecordPaths,
  id: string,
  stretches: Stretch[],
  omitted: string[],
): Promise<string | undefined> {
  const [last, before] = [paths.looked(id, "last"), paths.looked(id, "before")];
  const landed = new Set([...readProgress(paths, id).commits, ...stretches.flatMap(({ landedAs }) => landedAs ?? [])]);
  let look = Buffer.from(`Landed: ${[...landed].join(" ")}\n`);
  ensureFolder(paths, paths.task(id));
  for (const { git, from, to } of stretches.filter(({ landedAs }) => !landedAs)) {
    const file = `${last}.${process.pid}`;
    await writePatch(git, file, ["--unified=3", from, ...(to ? [to] : [])], [".", ...omitted]);
    look = Buffer.concat([look, readFileSync(file)]);
    rmSync(file);
  }
  if (existsSync(last) && !readFileSync(last).equals(look)) renameSync(last, before);
  writeFileSync(last, look);
  return existsSync(before) ? before : undefined;
}
