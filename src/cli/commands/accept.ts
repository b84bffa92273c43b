import { BacklogFile } from "../../backlog/file.ts";
import { accept } from "../../domain/edits.ts";
import { EXIT } from "../../domain/problem.ts";
import { oneLine } from "../../domain/text.ts";
import { openProject } from "../../project/locate.ts";
import type { Run } from "../invocation.ts";

export const run: Run = async (place, [id = ""]) => {
  const { after } = await new BacklogFile(openProject(place).backlogFile).update(id, accept);
  console.log(`${after.id} is done: ${oneLine(after.title)}`);
  return EXIT.ok;
};
