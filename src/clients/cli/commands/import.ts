import { resolve } from "node:path";
import { type ImportOptions, importFile } from "../../../backlog/import/import.ts";
import { EXIT } from "../../../base/errors.ts";
import { count, oneLine } from "../../../base/text.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

export const run: CliCommand<ImportOptions> = async (place, [path = ""], flags) => {
  const { project, file } = openProjectFiles(place);
  const options = { ...flags, root: project.root };
  const { format, added, known, warnings } = await importFile(file, resolve(place.cwd, path), options);
  console.error(`Format: ${format}`);
  for (const { id, status, title } of added) console.log(`${id}  ${status.padEnd(4)}  ${oneLine(title, 100)}`);
  const earlier = known > 0 ? ` ${count(known, "task was", "tasks were")} imported before.` : "";
  const epics = added.filter(({ isEpic }) => isEpic).length;
  const stories = added.length > 0 ? count(added.length - epics, "story", "stories") : "nothing";
  console.log(`Added ${stories}${epics > 0 ? ` and ${count(epics, "epic")}` : ""}.${earlier}`);
  for (const warning of warnings) console.error(`warning: ${oneLine(warning)}`);
  return EXIT.ok;
};
