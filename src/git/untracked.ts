// Tells an agent's work from the other files that lie in a worktree.

import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { union } from "../base/collections.ts";
import { sha256 } from "../base/hash.ts";
import { narrowedTo } from "./git.ts";
import { describePrivateFiles } from "./private-files.ts";
import { ignoredIn, statusOf } from "./status.ts";
import type { Worktree } from "./worktree.ts";

/** The folder in each worktree for agents' temporary files. It is never committed, and never cleaned up. */
export const SCRATCH_FOLDER = ".ralph-scratch";

/**
 * The most generated files that are noted one by one. Beyond it their folders are noted, and a file that an agent adds
 * inside one counts as setup's.
 */
const MOST_FILES_NOTED = 200;

/**
 * The names of what tools leave behind. `CACHE` counts anywhere; `LITTER` anywhere but among the tests, where it may be
 * a fixture; and `OUTPUT` beside a project's manifest.
 */
const CACHE = /^(node_modules|__pycache__|\.DS_Store|\.[\w-]*cache|.+\.(pyc|egg-info|tsbuildinfo))$/;
const LITTER = /^(\..+|.+\.(log|out|prof|lock))$/;
const OUTPUT =
  /^(dist|build|_build|out|target|bin|obj|vendor|deps|Pods|coverage.*|htmlcov|tmp|test-results|playwright-report)$/;
const MANIFESTS = [
  "package.json",
  "Cargo.toml",
  "pyproject.toml",
  "go.mod",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
  "Makefile",
];

/**
 * Changed, deleted and new files, but none that git ignores or that the loop's own commands generated. If a status has
 * just found `edits` on disk and nothing else, git looks only at those.
 */
export async function unsavedFiles(worktree: Worktree, edits?: string[]): Promise<string[]> {
  const kinds = edits?.every((entry) => entry.startsWith("? ")) ? ["--others"] : ["--modified", "--others"];
  const paths = narrowedTo(edits?.map((entry) => entry.replace(/^(\? |(\S+ ){8})/, "")) ?? []);
  const args = ["ls-files", "-z", ...kinds, "--exclude-standard", ...generatedPatterns(worktree), "--", ...paths];
  const { asCheckedOut = {} } = worktree.notes;
  const isAsCheckedOut = (path: string) => path in asCheckedOut && asCheckedOut[path] === fingerprint(worktree, path);
  return [...new Set(await worktree.git.list(args))].filter((path) => !isAsCheckedOut(path));
}

/** Whether there are any such files, or staged ones. A status is the quicker way to learn that there are none. */
export async function hasUnsavedFiles(worktree: Worktree): Promise<boolean> {
  const changes = (await statusOf(worktree)).filter((entry) => !entry.startsWith("#"));
  const isStaged = changes.some((entry) => /^1 [^.]/.test(entry));
  return isStaged || (changes.length > 0 && (await unsavedFiles(worktree)).length > 0);
}

/**
 * Like `unsavedFiles`, after making plain folders of the repositories that scaffolders start, since git cannot commit
 * those.
 */
export async function committableChanges(worktree: Worktree, edits?: string[]): Promise<string[]> {
  for (;;) {
    const changed = await unsavedFiles(worktree, edits);
    const nested = changed
      .map((path) => join(worktree.path, path, ".git"))
      .filter((git, index) => changed[index]?.endsWith("/") && existsSync(git));
    if (nested.length === 0) return changed;
    worktree.lastStatus = undefined;
    for (const git of nested) rmSync(git, { recursive: true });
  }
}

/**
 * Notes the files that look changed although git has just written them, so that they do not count as work. Git calls a
 * file modified whose committed line ends contradict its attributes.
 */
export async function noteAsCheckedOut(worktree: Worktree): Promise<void> {
  const edits = (await statusOf(worktree)).filter((entry) => !entry.startsWith("#"));
  const files = edits.length > 0 ? await unsavedFiles(worktree, edits) : [];
  if (files.length === 0) return;
  const found = Object.fromEntries(files.map((path) => [path, fingerprint(worktree, path)]));
  worktree.note({ asCheckedOut: { ...worktree.notes.asCheckedOut, ...found } });
}

/** Notes the files that `copy` lists. What was noted before stays, since the worktree may still hold that. */
export async function notePrivateFiles(worktree: Worktree, copy: string[]): Promise<void> {
  if (copy.length === 0) return;
  const { paths, sources } = await describePrivateFiles(worktree.repository.git, copy);
  const before = worktree.privateFiles;
  worktree.note({ copied: { paths: union(before.paths, paths), sources: { ...before.sources, ...sources } } });
}

/** Notes every untracked file as generated, so that it stays on disk and out of commits. Returns the topmost new paths. */
export async function adoptUntracked(worktree: Worktree): Promise<string[]> {
  const listing = ["ls-files", "-z", "--others", "--exclude-standard", ...generatedPatterns(worktree)];
  const files = await worktree.git.list(listing);
  if (files.length === 0) return [];
  const topmost = await worktree.git.list([...listing, "--directory", "--no-empty-directory"]);
  worktree.note({ generated: [...worktree.notes.generated, ...(files.length > MOST_FILES_NOTED ? topmost : files)] });
  return topmost;
}

/** The `--exclude` options that make git pass over the scratch folder and the files noted as generated or copied, whatever .gitignore says. */
export function generatedPatterns(worktree: Worktree): string[] {
  const paths = [...worktree.notes.generated, ...worktree.privateFiles.paths];
  return [`--exclude=${SCRATCH_FOLDER}`, ...paths.map((path) => `--exclude=/${path.replace(/[\\*?[\] ]/g, "\\$&")}`)];
}

/** Ignored files and folders that are not the usual caches and build output, and so may be someone's source. */
export async function unusualIgnored(worktree: Worktree, isTest: (path: string) => boolean): Promise<string[]> {
  const ignored = await ignoredIn(worktree);
  const isProjectTop = (folder: string) =>
    folder === "." || MANIFESTS.some((name) => existsSync(join(worktree.path, folder, name)));
  const isUsual = (path: string) =>
    path.split("/").includes(SCRATCH_FOLDER) ||
    CACHE.test(basename(path)) ||
    (LITTER.test(basename(path)) && !isTest(path)) ||
    (OUTPUT.test(basename(path)) && isProjectTop(dirname(path))) ||
    existsSync(join(worktree.path, path, "pyvenv.cfg"));
  return ignored.filter((path) => !isUsual(path));
}

function fingerprint(worktree: Worktree, path: string): string {
  const file = join(worktree.path, path);
  if (!existsSync(file) || !statSync(file).isFile()) return "";
  return sha256(readFileSync(file));
}
