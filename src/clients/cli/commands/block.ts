import { blockStory } from "../../../backlog/manage.ts";
import { EXIT } from "../../../base/errors.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

export const run: CliCommand = async (place, [id = "", reason = ""]) => {
  const { file } = openProjectFiles(place);
  console.log(await blockStory(file, id, reason));
  return EXIT.ok;
};
