// Opens a project's backlog for adding to it.

import { namesIn } from "../base/files.ts";
import type { Environment } from "../process/child.ts";
import type { Project } from "../project/project.ts";
import { recordPaths } from "../record/paths.ts";
import { BacklogFile } from "./file.ts";

/** Returns a backlog that gives out no id which a record, a branch or a landed commit still has. `env` is for git. */
export function openBacklog(project: Project, env: Environment = { PATH: process.env.PATH }): BacklogFile {
  return new BacklogFile(project.backlogFile, async () => {
    // Most commands add nothing, and start sooner without these.
    const [{ Git }, { idsInGit }, { childEnvironment }, { Shell }] = await Promise.all([
      import("../git/git.ts"),
      import("../git/history.ts"),
      import("../process/environment.ts"),
      import("../process/shell.ts"),
    ]);
    const git = new Git(new Shell(childEnvironment(env, ...project.config.keyVariables)), project.root);
    return [...namesIn(recordPaths(project.root).tasks), ...(await idsInGit(git))];
  });
}
