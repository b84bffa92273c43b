// What a project is, and the paths that follow from that.
import { existsSync } from "node:fs";
import { basename, dirname, extname, join, relative } from "node:path";
import { foldersDown } from "../base/files.ts";
import type { Config } from "../workflow/config.ts";

/** A user's project, as found from the working directory. All paths are absolute. */
export interface Project {
  /** The top of the git checkout, or a folder of it that has its own ralph.yaml. Without git, the backlog's owner. */
  root: string;
  backlogFile: string;
  config: Config;
}

/** Returns the top of the git checkout that `folder` lies in, if it lies in one. */
export function checkoutAbove(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutAbove(dirname(folder));
}

/** Returns the top of the project's checkout, where git's paths start. Without git, that is the project's root. */
export function topOf({ root }: Pick<Project, "root">): string {
  return checkoutAbove(root) ?? root;
}

/** Lists the top of the checkout, and each folder on the way down to `root`. */
export function foldersDownTo(root: string): string[] {
  const top = topOf({ root });
  return foldersDown(top, relative(top, root));
}

/** Where the questions, ideas and governing documents lie: with the backlog if that is in a folder agent/. */
export function agentFolderOf({ root, backlogFile }: Project): string {
  return basename(dirname(backlogFile)) === "agent" ? dirname(backlogFile) : join(root, "agent");
}

/** Returns the backlog's path from the top of the checkout, which tells it from any other there. */
export function backlogNameOf(project: Project): string {
  return relative(topOf(project), project.backlogFile);
}

/** Returns the path of a backlog's archive: backlog.yaml has backlog_done.yaml beside it. */
export function archivePathOf(path: string): string {
  return join(dirname(path), `${basename(path, extname(path))}_done${extname(path)}`);
}
