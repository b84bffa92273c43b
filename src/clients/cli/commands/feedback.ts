import { sendForRework } from "../../../backlog/feedback.ts";
import { EXIT } from "../../../base/errors.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

export const run: CliCommand = async (place, [id = "", text = ""]) => {
  const { file, paths } = openProjectFiles(place);
  await sendForRework(file, paths, id, text);
  console.log(`${id} has your feedback, and will be reworked before any new story.`);
  return EXIT.ok;
};
