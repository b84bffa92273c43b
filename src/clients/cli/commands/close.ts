import { BacklogFile } from "../../../backlog/file.ts";
import { closeStory } from "../../../backlog/manage.ts";
import { EXIT } from "../../../base/errors.ts";
import { openProject } from "../../../project/locate.ts";
import { recordPaths } from "../../../record/paths.ts";
import { readProgress } from "../../../record/story-store.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand = async (place, [id = ""]) => {
  const { root, backlogFile } = openProject(place);
  const paths = recordPaths(root);
  console.log(await closeStory(new BacklogFile(backlogFile), paths, id));
  // A story that was never begun is closed without git.
  if (readProgress(paths, id).worktree) console.log(await (await import("../through-loop.ts")).shelve(place, id));
  return EXIT.ok;
};
