// The slow path: reads ralph.yaml and the backlog as the loop would.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { BacklogFile } from "../../backlog/file.ts";
import { UserError } from "../../base/errors.ts";
import { CONFIG_FILE, readConfig } from "../../project/config.ts";
import { backlogPath } from "../../project/locate.ts";
import { archivePathOf } from "../../project/project.ts";
import type { Price } from "../../workflow/cost.ts";

export interface Inspection {
  /** The files that were read, and how each stood just before. */
  stamps: Record<string, string>;
  /** Absent if ralph.yaml is not valid. */
  config?: { keyEnv: string; transcriptBytes: number; prices: Record<string, Price> };
  /** Where the backlog belongs, if it is not there. */
  missing?: string;
  /** Why the loop would refuse the files. */
  fault?: string;
}

export function inspect(root: string, stampOf: (path: string) => string): Inspection {
  const found: Inspection = { stamps: {} };
  const watch = (...paths: string[]) => {
    for (const path of paths) found.stamps[path] = stampOf(path);
  };
  try {
    watch(join(root, CONFIG_FILE));
    const config = readConfig(root);
    found.config = { keyEnv: config.api.keyEnv, transcriptBytes: config.transcriptBytes, prices: config.prices };
    const backlog = backlogPath({ cwd: root }, root, config);
    watch(backlog, archivePathOf(backlog));
    if (!existsSync(backlog)) {
      // It may yet appear in another of its usual places.
      watch(root);
      return { ...found, missing: backlog };
    }
    new BacklogFile(backlog).read();
    return found;
  } catch (error) {
    if (error instanceof UserError) return { ...found, fault: error.message };
    throw error;
  }
}
