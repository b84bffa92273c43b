// A folder as detection looks at it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { unlessItFails } from "../base/errors.ts";

/** A folder's contents. What is missing reads as empty. */
export interface Folder {
  names: string[];
  has(name: string): boolean;
  read(name: string): string;
  list(name: string): string[];
  /** Whether .gitignore names that file or folder. */
  ignores(name: string): boolean;
}

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** Opens a folder for detection. The .gitignore of `root`, which lies above it, counts too. */
export function folderAt(path: string, root = path): Folder {
  // Most of what is looked for is absent, and an exception costs many times the look.
  const open = <T>(name: string, how: (file: string) => T) =>
    existsSync(join(path, name)) ? unlessItFails(() => how(join(path, name))) : undefined;
  const list = (name: string) => open(name, (folder) => readdirSync(folder)) ?? [];
  const read = (name: string) => open(name, (file) => readFileSync(file, "utf8").replace(/^\ufeff/, "")) ?? "";
  const names = list(".");
  // A rule that starts with a slash holds only in its own folder.
  const rulesAbove = root === path ? "" : read(relative(path, join(root, ".gitignore"))).replace(/^\/.*/gm, "");
  const ignored = `${read(".gitignore")}\n${rulesAbove}`
    .split("\n")
    .map((line) => line.trim().replace(/^(\*\*)?\/|\/\*{0,2}$/g, ""));
  return { names, list, read, has: (name) => names.includes(name), ignores: (name) => ignored.includes(name) };
}

/** The text of the makefile that make would use there. */
export function makefileIn(folder: Folder): string {
  return folder.read(MAKEFILES.find(folder.has) ?? "Makefile");
}

export function justfileIn(folder: Folder): string {
  return folder.read("justfile") || folder.read("Justfile");
}
