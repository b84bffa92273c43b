import { BacklogFile } from "../../../backlog/file.ts";
import { blockStory } from "../../../backlog/manage.ts";
import { EXIT } from "../../../base/errors.ts";
import { openProject } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand = async (place, [id = "", reason = ""]) => {
  console.log(await blockStory(new BacklogFile(openProject(place).backlogFile), id, reason));
  return EXIT.ok;
};
