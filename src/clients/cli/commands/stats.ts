import { EXIT } from "../../../base/errors.ts";
import { jsonLine } from "../../../base/text.ts";
import { findRoot } from "../../../project/locate.ts";
import { recordPaths } from "../../../record/paths.ts";
import { readStats } from "../../../record/stats/stats.ts";
import { statsLines } from "../../../record/stats/tables.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand<{ json?: boolean }> = async (place, _args, { json }) => {
  const stats = await readStats(recordPaths(findRoot(place)));
  console.log(json ? jsonLine(stats) : statsLines(stats).join("\n"));
  return EXIT.ok;
};
