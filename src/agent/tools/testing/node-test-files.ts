import { readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { kindOf } from "../../../permissions/paths.ts";
import { ToolError } from "../tool.ts";

/** The files that `node --test` finds by itself, and those called `.spec`. */
const TEST_FILE = /(?:(?:^|\/)test(?:[/-].+)?|[._-](?:test|spec))(?<!\.d)\.[cm]?[jt]sx?$/;

/** `paths` with each folder replaced by its test files. From version 22 on, Node would load a folder as a module. */
export function nodeTestFiles(paths: string[], worktree: string): string[] {
  return paths.flatMap((path) => {
    if (kindOf(resolve(worktree, path)) !== "folder") return path;
    const files = filesIn(resolve(worktree, path)).map((file) => relative(worktree, file));
    const tests = files.filter((file) => TEST_FILE.test(file)).sort();
    if (tests.length === 0) throw new ToolError(`${path} holds no test files. Name the files, or another folder.`);
    return tests;
  });
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)));
}
