import { closeStory } from "../../../backlog/manage.ts";
import { EXIT } from "../../../base/errors.ts";
import { readProgress } from "../../../record/story-store.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

export const run: CliCommand = async (place, [id = ""]) => {
  const { file, paths } = openProjectFiles(place);
  console.log(await closeStory(file, paths, id));
  // A story that was never begun is closed without git.
  if (readProgress(paths, id).worktree) console.log(await (await import("../through-loop.ts")).shelve(place, id));
  return EXIT.ok;
};
