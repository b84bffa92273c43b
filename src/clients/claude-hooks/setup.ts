// What the hooks need of ralph.yaml and the backlog. Parsing them is slow, so it is done only when they have changed.
import { statSync } from "node:fs";
import { join } from "node:path";
import { writePages } from "../../record/audit/pages.ts";
import type { RecordPaths } from "../../record/paths.ts";
import { readJson } from "../../record/read.ts";
import type { Inspection } from "./inspect.ts";

export interface Setup extends Inspection {
  root: string;
}

const FILE = "setup.json";

/** Returns the last inspection if no file has changed since. While ralph.yaml is invalid, its last valid settings hold. */
export async function currentSetup(root: string, paths: RecordPaths): Promise<Setup> {
  const known = readJson<Setup>(join(paths.hooks, FILE));
  if (known?.root === root && Object.entries(known.stamps).every(([path, stamp]) => stampOf(path) === stamp))
    return known;

  const { inspect } = await import("./inspect.ts");
  const setup = { root, ...inspect(root, stampOf) };
  const current = { ...setup, config: setup.config ?? known?.config };
  writePages(paths, paths.hooks, { [FILE]: JSON.stringify(current) });
  return current;
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}
