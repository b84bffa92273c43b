// The seam between a story's commands and the operating system's way of confining them.

import { isInside } from "../../base/files.ts";
import { realOrGiven } from "./user-folders.ts";

/** A socket can be connected to even where it is read-only, so the folder of Docker's and the desktop's is hidden. */
export const SOCKETS_OF_SERVICES = "/run";

/** What one command may reach. Paths are absolute, and the deepest one that covers a file decides. */
export interface Layout {
  /** A folder of ours for what the confiner needs. No command can write to it. */
  folder: string;
  /** Folders whose contents cannot be read. Everything that is not listed at all can be read, and not written. */
  hidden: string[];
  readable: string[];
  writable: string[];
  /** Folders that show what they hold, and keep what is written to them in `changes`. */
  caches: { path: string; changes: string }[];
  /** The commands' own temporary folder, which is among the writable ones. */
  tmp: string;
  /** The worktree's `.git` file, a file that points to its private repository instead, and its real git folders. */
  git?: { link: string; privateLink: string; gitDir: string; commonDir: string };
  /** The ports of the private loopback that lead out or in, each through a socket under `sockets/` in `folder`. */
  ports: number[];
}

export interface Confiner {
  name: "bubblewrap" | "sandbox-exec";
  /** Whether commands get a loopback, a `/tmp`, mounts and a list of processes of their own. */
  isolates: boolean;
  /** Whether a cache starts with what the user's own holds. */
  warmsCaches: boolean;
  /** Returns the lines of bash that run the program and arguments in `"$@"` within the layout. */
  script(layout: Layout): string[];
}

export type Access = "hidden" | "readable" | "writable";

/** Sorts rules so that applying them in order lets the deepest decide. Among rules for one path, the last does. */
export function outermostFirst<Rule extends { path: string }>(rules: Rule[]): Rule[] {
  return rules.toSorted((a, b) => a.path.split("/").length - b.path.split("/").length);
}

/** The layout's plain paths, each with its access. */
export function accessRules(layout: Layout): { path: string; access: Access }[] {
  return (["hidden", "readable", "writable"] as const).flatMap((access) =>
    [...new Set(layout[access])].map((path) => ({ path, access })),
  );
}

/** What a command can do with a path. The folder of the system's sockets is always hidden. */
export function accessTo(path: string, layout: Layout): Access {
  const caches = layout.caches.map((cache) => ({ path: cache.path, access: "writable" as const }));
  const rules = [{ path: SOCKETS_OF_SERVICES, access: "hidden" as const }, ...accessRules(layout), ...caches];
  return outermostFirst(rules.filter((rule) => isInside(rule.path, path))).at(-1)?.access ?? "readable";
}

/**
 * Returns the layout with `paths` readable, where they are hidden. One that is in plain view may be a link, on
 * which nothing can be mounted, so what it leads to is shown instead. In a writable folder a command may have made it.
 */
export function showing(layout: Layout, paths: string[]): Layout {
  const shown = { ...layout, readable: [...layout.readable] };
  for (const { path } of outermostFirst(paths.map((each) => ({ path: each })))) {
    const target = accessTo(path, shown) === "readable" ? realOrGiven(path) : path;
    if (accessTo(target, shown) === "hidden") shown.readable.push(target);
  }
  return shown;
}
