import { basename, dirname, extname, join, relative } from "node:path";
import type { Config } from "../workflow/config.ts";

/** A user's project, as found from the working directory. All paths are absolute. */
export interface Project {
  /** The top of the git checkout, or without git the folder that the backlog belongs to. */
  root: string;
  backlogFile: string;
  config: Config;
}

/** Where the questions, ideas and governing documents lie: with the backlog if that is in a folder agent/. */
export function agentFolderOf({ root, backlogFile }: Project): string {
  return basename(dirname(backlogFile)) === "agent" ? dirname(backlogFile) : join(root, "agent");
}

/** Returns the backlog's path from the project's root, which tells it from any other there. */
export function backlogNameOf({ root, backlogFile }: Project): string {
  return relative(root, backlogFile);
}

/** Returns the path of a backlog's archive: backlog.yaml has backlog_done.yaml beside it. */
export function archivePathOf(path: string): string {
  return join(dirname(path), `${basename(path, extname(path))}_done${extname(path)}`);
}
