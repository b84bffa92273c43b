import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Config } from "../workflow/config.ts";

/** A user's project, as found from the working directory. All paths are absolute. */
export interface Project {
  /** The top of the git checkout, or without git the folder that the backlog belongs to. */
  root: string;
  backlogFile: string;
  config: Config;
}

/** A file that ships with ralph-tui. The bundle lies one folder below the package's root, and this source file two. */
export function packageFile(...path: string[]): string {
  const root = new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url);
  return join(fileURLToPath(root), ...path);
}

/** Where the questions, ideas and governing documents lie: with the backlog if that is in a folder agent/. */
export function agentFolderOf({ root, backlogFile }: Project): string {
  return basename(dirname(backlogFile)) === "agent" ? dirname(backlogFile) : join(root, "agent");
}
