// Where a path really leads, and what lies there. Nothing here throws for a path that is missing or unreadable.
import { lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";

const MOST_LINKS = 40;

/**
 * A path in the form that all its spellings share. A file system that ignores letter case also takes an accented letter
 * and a letter with a separate accent for the same.
 */
export function folded(path: string, { ignoresCase }: { ignoresCase?: boolean }): string {
  return ignoresCase ? path.toUpperCase().toLowerCase().normalize() : path;
}

/**
 * The absolute form of `path` from `cwd`. It leaves `..` in place, since what that means depends on the links before
 * it.
 */
export function from(cwd: string, path: string): string {
  return isAbsolute(path) ? path : `${cwd}/${path}`;
}

/** Where the kernel would take an absolute path, whether or not it exists. `planned` holds links that do not exist yet. */
export function realPath(path: string, planned?: ReadonlyMap<string, string>): string {
  const ahead = path.split("/");
  let reached = "/";
  let links = 0;
  for (let segment = ahead.shift(); segment !== undefined; segment = ahead.shift()) {
    const next = join(reached, segment);
    const target = next === reached ? undefined : (planned?.get(next) ?? linkTarget(next));
    if (target === undefined || ++links > MOST_LINKS) {
      reached = next;
    } else {
      ahead.unshift(...target.split("/"));
      if (isAbsolute(target)) reached = "/";
    }
  }
  return reached;
}

export function linkTarget(path: string): string | undefined {
  return unlessItFails(() =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined,
  );
}

export function kindOf(path: string): "file" | "folder" | undefined {
  const stats = unlessItFails(() => statSync(path, { throwIfNoEntry: false }));
  return stats && (stats.isDirectory() ? "folder" : "file");
}

/** The sorted names in a folder. Empty for anything but a folder that can be read. */
export function readableNamesIn(folder: string, { recursive = false } = {}): string[] {
  return unlessItFails(() => readdirSync(folder, { recursive, encoding: "utf8" }).sort()) ?? [];
}

/** The folder and those above it, nearest first. */
export function upwardsFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwardsFrom(dirname(folder))];
}
