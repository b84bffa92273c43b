// Finds the project from wherever a command was started.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError, unlessItFails } from "../base/errors.ts";
import type { Config } from "../workflow/config.ts";
import { CONFIG_FILE, readConfig } from "./config.ts";
import type { Project } from "./project.ts";

/** The global flags: where to look for the project. Both paths are absolute. */
export interface Place {
  cwd: string;
  backlog?: string;
}

const USUAL_PLACES = ["agent/backlog.yaml", "backlog.yaml", ".claude-sandbox/agent/backlog.yaml"] as const;

/**
 * The project's root: the nearest folder of the checkout that is a project of its own, else its top; without git, the
 * folder that ralph.yaml or the backlog belongs to; else the working folder.
 */
export function findRoot({ cwd, backlog }: Place): string {
  if (!backlog) return rootAbove(realPath(cwd));
  const file = inRealFolder(resolve(cwd, backlog));
  const here = rootAbove(realPath(cwd));
  // A project may keep its backlog outside its own tree. Naming that file must not lead to another project.
  if (configuredBacklog(here) === file) return here;
  const folders = upFrom(dirname(file));
  const marked = rootInCheckout(folders, file) ?? folders.find(holds(CONFIG_FILE));
  // A backlog that `init` is about to make belongs to the project that it is run in.
  return marked ?? (!existsSync(file) && folders.includes(here) ? here : ownerOf(dirname(file)));
}

/** Finds the project and reads its config. Throws if it has no backlog. */
export function openProject(place: Place): Project {
  const root = findRoot(place);
  const config = readConfig(root);
  const backlogFile = backlogPath(place, root, config);
  if (existsSync(backlogFile)) return { root, backlogFile, config };

  const init = "run `ralph-tui init` to start one";
  if (place.backlog) throw new UserError(`--backlog: ${backlogFile} does not exist. Check the path, or ${init}.`);
  if (config.backlog)
    throw new UserError(
      `${CONFIG_FILE} names the backlog ${backlogFile}, which does not exist. Mend that, or ${init}.`,
    );
  throw new UserError(
    `No backlog was found in ${root}; it is looked for at ${USUAL_PLACES.join(", ")}. Name yours with --backlog FILE, or ${init}.`,
  );
}

/** Where the backlog is, or where a new one belongs. */
export function backlogPath({ cwd, backlog }: Place, root: string, config: Config): string {
  if (backlog) return inRealFolder(resolve(cwd, backlog));
  if (config.backlog) return inRealFolder(resolve(root, config.backlog));
  const folders = upFrom(realPath(cwd));
  const candidates = folders.slice(0, folders.indexOf(root) + 1).flatMap(placesIn);
  return candidates.find(existsSync) ?? join(root, USUAL_PLACES[0]);
}

function rootAbove(start: string): string {
  const folders = upFrom(start);
  const inCheckout = rootInCheckout(folders);
  if (inCheckout) return inCheckout;
  const nearest = folders.find((folder) => holds(CONFIG_FILE)(folder) || placesIn(folder).some(existsSync));
  if (!nearest) return start;
  return holds(CONFIG_FILE)(nearest) ? nearest : ownerOf(nearest);
}

/**
 * Finds the project among `folders`, which lead upwards, if they lie in a checkout. A ralph.yaml below the top marks one,
 * unless it has no backlog while the top has: such a file may be a sample. `named` is the backlog that a flag gives.
 */
function rootInCheckout(folders: string[], named?: string): string | undefined {
  const top = folders.find(holds(".git"));
  if (!top) return undefined;
  const hasBacklog = (folder: string) => placesIn(folder).some(existsSync) || configuredBacklog(folder) !== undefined;
  const isProject = (folder: string) => holds(CONFIG_FILE)(folder) && (named || hasBacklog(folder) || !hasBacklog(top));
  return folders.slice(0, folders.indexOf(top)).find(isProject) ?? top;
}

function configuredBacklog(root: string): string | undefined {
  const backlog = unlessItFails(() => readConfig(root).backlog);
  return backlog && inRealFolder(resolve(root, backlog));
}

/** The project that a backlog's folder belongs to. */
function ownerOf(folder: string): string {
  return folder.replace(/(\/\.claude-sandbox(\/agent)?|\/agent)$/, "") || "/";
}

function placesIn(folder: string): string[] {
  return USUAL_PLACES.map((place) => join(folder, place));
}

function holds(name: string): (folder: string) => boolean {
  return (folder) => existsSync(join(folder, name));
}

function upFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
}

/**
 * Resolves the links in a file's folder. The file itself may be a link, and stays one: it belongs to the project that
 * holds the link.
 */
function inRealFolder(file: string): string {
  return join(realPath(dirname(file)), basename(file));
}

/** Resolves the links in a path that may not exist. Only the native call also gives each name the letter case that it has on disk. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : inRealFolder(path);
}
