import { resolve } from "node:path";
import { importFile } from "../../../backlog/import/import.ts";
import { openBacklog } from "../../../backlog/open.ts";
import { EXIT } from "../../../base/errors.ts";
import { count, oneLine } from "../../../base/text.ts";
import { openProject } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand = async (place, [path = ""]) => {
  const file = openBacklog(openProject(place), process.env);
  const { added, known, warnings } = await importFile(file, resolve(place.cwd, path));
  for (const { id, status, title } of added) console.log(`${id}  ${status.padEnd(4)}  ${oneLine(title, 100)}`);
  const earlier = known > 0 ? ` ${count(known, "task was", "tasks were")} imported before.` : "";
  console.log(`Added ${added.length > 0 ? count(added.length, "story", "stories") : "nothing"}.${earlier}`);
  for (const warning of warnings) console.error(`warning: ${oneLine(warning)}`);
  return EXIT.ok;
};
