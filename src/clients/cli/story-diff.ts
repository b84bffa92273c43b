import { existsSync } from "node:fs";
import { BacklogFile } from "../../backlog/file.ts";
import { diffOf, excluding } from "../../git/diff.ts";
import { branchRef, Git } from "../../git/git.ts";
import { landingsUnder } from "../../git/history.ts";
import { privatePaths } from "../../git/private-files.ts";
import { lineageOf } from "../../landing/claim.ts";
import { childEnvironment } from "../../process/environment.ts";
import { type Environment, Shell } from "../../process/shell.ts";
import type { Project } from "../../project/project.ts";
import { backlogNameOf } from "../../project/project.ts";
import { recordPaths } from "../../record/paths.ts";
import { readProgress } from "../../record/story-store.ts";
import { isAnotherStory } from "../../workflow/identity.ts";
import { keptPathspecs, loopFiles } from "../../workspace/loop-files.ts";

/** Returns the code that a story or ad-hoc run has changed so far, or else the code that it landed. "" if there is none. */
export async function storyDiff(project: Project, id: string, env: Environment): Promise<string> {
  const shell = new Shell(childEnvironment(env, project.config.api.keyEnv));
  const git = new Git(shell, project.root);
  const progress = readProgress(recordPaths(project.root), id);
  const { base = project.config.base, worktree } = progress;
  const story = new BacklogFile(project.backlogFile).readIfValid()?.stories.find((each) => each.id === id);
  const backlog = backlogNameOf(project);
  const baseRef = base && (await git.resolve(branchRef(base))) ? branchRef(base) : "HEAD";
  const files = loopFiles(project);
  const omitted = [...keptPathspecs(files, { exclude: true }), ...excluding([files.changelog])];
  const copied = await privatePaths(git, project.config.copy);
  const show = async (where: Git, range: string[]) => {
    const { stat, patch } = await diffOf(where, range, { omitted: [...omitted, ...excluding(copied)] });
    return patch && `${stat}\n\n${patch}`;
  };

  if (!(story && isAnotherStory(story, progress, backlog)) && (await git.resolve(branchRef(id)))) {
    const fork = await git.run(["merge-base", baseRef, branchRef(id)]);
    return worktree && existsSync(worktree) ? show(new Git(shell, worktree), [fork]) : show(git, [fork, branchRef(id)]);
  }
  if (!story || !(await git.resolve(baseRef))) return "";
  const lineage = lineageOf(story, progress, backlog, project.config.commitMessage);
  const { own: commits } = await landingsUnder(git, baseRef, lineage);
  const diffs = await Promise.all(
    commits.map(async (commit) => `commit ${commit}\n${await show(git, [`${commit}^`, commit])}`),
  );
  return diffs.join("\n");
}
