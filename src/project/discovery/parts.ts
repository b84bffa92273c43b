// Divides a project into the parts that each build tool builds.

import { join } from "node:path";
import { isInside } from "../../base/files.ts";
import type { ProjectCommands } from "../../workflow/config.ts";
import { folderAt } from "../folder.ts";
import { type BuildTool, NODE, PYTHON, TOOLS, WRAPPERS } from "./build-tools.ts";
import { foldersIn, membersOf } from "./scripts.ts";

/** A folder that one tool builds. Its commands run there. */
export interface Part extends ProjectCommands {
  /** From the project's root. */
  folder: string;
  /** The file that shows it, from the project's root. */
  source: string;
  tool: BuildTool;
}

const DEEPEST = 2;
/** Folders whose manifests are not the project's own work. */
const NOT_A_PART =
  /(^|\/)(vendor|third[_-]?party|extern(al)?|deps|examples?|samples?|demos?|docs?|website|templates?|fixtures?|testdata|tests?|e2e|bench\w*|fuzz|tools|scripts|dist|build|target|venv|ios|android)(\/|$)/i;

/** Manifests that, side by side, are two ways to build the same code. */
const ALTERNATIVES: [preferred: RegExp, other: RegExp][] = [
  [/pom\.xml$/, /\.gradle(\.kts)?$/],
  [/CMakeLists\.txt$/, /(meson\.build|Package\.swift|build\.zig)$/],
  [/(CMakeLists\.txt|meson\.build)$/, /configure\.ac$/],
];

const hasChecks = ({ checks }: Part) => checks.length > 0;

/** Finds the parts of the project at `root`: at its top, and in its subfolders. */
export function partsOf(root: string): Part[] {
  const parts: Part[] = [];
  for (const folder of [".", ...foldersIn(root, DEEPEST).filter((each) => !NOT_A_PART.test(each))]) {
    const above = parts.filter((part) => part.folder === "." || isInside(part.folder, folder));
    const found = partsIn(root, folder, TOOLS).filter((part) => !isBuiltFromAbove(root, part, above));
    const own = found.filter((part) => !found.some((other) => isPreferred(other, part)));
    const wrapper = [...above, ...own].some(hasChecks) ? undefined : partsIn(root, folder, WRAPPERS).find(hasChecks);
    parts.push(...own, ...(wrapper ? [wrapper] : []));
  }
  return parts;
}

function partsIn(root: string, folder: string, tools: BuildTool[]): Part[] {
  const path = join(root, folder);
  const opened = folderAt(path, root);
  return tools.flatMap((tool) => {
    // Python needs no manifest at the top, where its tests show it.
    const manifest = opened.names.find((name) => tool.manifest.test(name));
    const commands = manifest || (folder === "." && tool === PYTHON) ? tool.commands(opened, path) : undefined;
    return commands ? { ...commands, folder, source: manifest ? join(folder, manifest) : "its test files", tool } : [];
  });
}

function isBuiltFromAbove(root: string, { tool, folder }: Part, above: Part[]): boolean {
  if (tool !== NODE) return !tool.nests && above.some((part) => part.tool === tool);
  // A workspace's own checks cover its packages, and those that it leaves out are no part of the project.
  const hasOwnLock = folderAt(join(root, folder)).names.some((name) => name.includes("lock"));
  return !hasOwnLock && above.some((part) => membersOf(join(root, part.folder)).length > 0);
}

function isPreferred(one: Part, other: Part): boolean {
  return ALTERNATIVES.some(([first, second]) => first.test(one.source) && second.test(other.source));
}
