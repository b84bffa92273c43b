import { sendForRework } from "../../../backlog/feedback.ts";
import { BacklogFile } from "../../../backlog/file.ts";
import { EXIT } from "../../../base/errors.ts";
import { openProject } from "../../../project/locate.ts";
import { recordPaths } from "../../../record/paths.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand = async (place, [id = "", text = ""]) => {
  const project = openProject(place);
  await sendForRework(new BacklogFile(project.backlogFile), recordPaths(project.root), id, text);
  console.log(`${id} has your feedback, and will be reworked before any new story.`);
  return EXIT.ok;
};
