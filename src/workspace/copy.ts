// Copies the files that `copy` lists into a worktree, so that nothing in the copies leads back to the operator's checkout.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { cp, mkdir, readdir, readFile, readlink, symlink, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import { escapeRegExp } from "../base/text.ts";
import { lstatOf } from "../git/git.ts";
import type { Worktree } from "../git/worktree.ts";

/** The files in which installers write a project's absolute path: launchers, and Python's editable installs. */
const HOLDS_PATHS = /\/\.?bin\/[^/]+$|\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$|\/pyvenv\.cfg$/;
const LARGEST_LAUNCHER = 100_000;

/** Copies `paths` from the checkout, leaving alone what the worktree already has. Returns those that do not exist. */
export async function copyInto(worktree: Worktree, paths: string[]): Promise<string[]> {
  const { root } = worktree.repository;
  const missing = paths.filter((path) => !existsSync(join(root, path)));
  for (const path of paths.filter((each) => !missing.includes(each))) {
    await mkdir(dirname(join(worktree.path, path)), { recursive: true });
    // A link that is listed by name stands for what it points to.
    await copyEntry(realpathSync(join(root, path)), join(worktree.path, path), { from: root, to: worktree.path });
  }
  return missing;
}

/** Returns a text that changes when one of the listed files does, or one in a listed folder. */
export function versionOfCopies({ repository }: Worktree, paths: string[]): string {
  const hash = createHash("sha256");
  const visit = (path: string) => {
    const stats = lstatOf(path);
    if (stats?.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name));
    else hash.update(`${path} ${stats?.size} ${stats?.mtimeMs}\n`);
  };
  for (const path of paths) visit(unlessItFails(() => realpathSync(join(repository.root, path))) ?? "");
  return [...paths, hash.digest("hex")].join();
}

async function copyEntry(source: string, target: string, roots: { from: string; to: string }): Promise<void> {
  const stats = lstatSync(source);
  const there = lstatSync(target, { throwIfNoEntry: false });
  if (there && !(there.isDirectory() && stats.isDirectory())) return;

  if (stats.isDirectory()) {
    await mkdir(target, { recursive: true });
    await Promise.all((await readdir(source)).map((name) => copyEntry(join(source, name), join(target, name), roots)));
  } else if (stats.isSymbolicLink()) {
    const link = await readlink(source);
    const leadsTo = resolve(dirname(source), link);
    const twin = join(roots.to, relative(roots.from, leadsTo));
    const isOutside = !isInside(roots.from, leadsTo);
    // Among files from outside the checkout, as behind a linked node_modules, a relative link stays with its neighbours.
    const staysAsItIs = isOutside && (isAbsolute(link) || !isInside(roots.from, source));
    await symlink(staysAsItIs ? link : isOutside ? leadsTo : relative(dirname(target), twin) || ".", target);
  } else if (stats.isFile()) {
    const text = HOLDS_PATHS.test(source) && stats.size < LARGEST_LAUNCHER ? await readFile(source, "utf8") : "\0";
    const root = new RegExp(`${escapeRegExp(roots.from)}(?![\\w.-])`, "g");
    if (text.includes("\0") || !text.includes(roots.from)) await cp(source, target);
    else
      await writeFile(
        target,
        text.replace(root, () => roots.to),
        { mode: stats.mode },
      );
  }
}
