// A repository that stands in for a worktree's real one. It borrows the objects and the tags, and has an index,
// branches and settings of its own. So `git add` and hook installers work, and nothing that they write is kept.

import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { EXIT, UserError, unlessItFails } from "../../base/errors.ts";
import { tryReadText } from "../../base/files.ts";
import type { Shell } from "../shell.ts";
import { withoutUserInfo } from "./package-config.ts";

export interface GitFolders {
  /** The worktree's own git folder, and the one that it shares with the operator's checkout. */
  gitDir: string;
  commonDir: string;
}

export interface GitSettings {
  /** The text of the user's own settings, and that of the repository's, both without logins. */
  global: string;
  local: string;
  /** The files outside the repository that they name. */
  files: string[];
}

const COPIED_FROM_COMMON = ["HEAD", "packed-refs", "reftable", "shallow", "info/exclude", "info/attributes"];
const COPIED_FROM_OWN = /^(HEAD|index|sharedindex\..*|MERGE_HEAD|MERGE_MSG|info|reftable)$/;
const LINKED_FROM_COMMON = ["refs/tags", "refs/remotes", "refs/notes", "refs/replace"];
const LINKED_FROM_OWN = ["modules", "git-crypt"];

/** Matches the settings that hold a login, need one, or describe the real repository's place. */
const LEFT_OUT =
  /^(credential|http|url|include|includeif|sendemail|imap|gpg|maintenance)\.|^core\.(bare|worktree|fsmonitor|askpass|sshcommand)$|^extensions\.worktreeconfig$|gpgsign$|(token|password|secret|key)$/i;
const NAMING_FILES = /^core\.(excludesfile|attributesfile)$/;

/** Reads the settings that git has in a worktree, with all includes followed. */
export async function readGitSettings(shell: Shell, worktree: string): Promise<GitSettings> {
  const args = ["config", "--list", "--show-scope", "-z"];
  const { code, stdout, stderr } = await shell.launch("git", args, { cwd: worktree, timeout: 60_000 });
  if (code !== 0) throw new UserError(`git config failed in ${worktree}: ${stderr}`, EXIT.failed);
  const settings: GitSettings = { global: "", local: "", files: [] };
  for (const [, scope, key = "", given = "true"] of String(stdout).matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g)) {
    if (scope === "system" || LEFT_OUT.test(key)) continue;
    const value = NAMING_FILES.test(key) ? given.replace(/^~(?=\/)/, shell.env.HOME ?? "~") : withoutUserInfo(given);
    if (NAMING_FILES.test(key) && isAbsolute(value)) settings.files.push(value);
    settings[scope === "global" ? "global" : "local"] += entryOf(key, value);
  }
  return settings;
}

function entryOf(key: string, value: string): string {
  const inQuotes = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
  return `[${section}${subsection === undefined ? "" : ` ${inQuotes(subsection)}`}]\n\t${name} = ${inQuotes(value)}\n`;
}

/**
 * Makes the private repository in `folder`, shaped like the real one. Returns the worktree's git folder in it, and the
 * parts of the real one that commands must be able to read.
 */
export function makePrivateGit(
  folder: string,
  { worktree, gitDir, commonDir }: GitFolders & { worktree: string },
  settings: string,
): { gitDir: string; borrowed: string[] } {
  const own = join(folder, "worktrees", "story");
  const objects = join(commonDir, "objects");
  for (const made of [own, ...["objects/info", "refs", "hooks"].map((name) => join(folder, name))])
    mkdirSync(made, { recursive: true });
  writeFileSync(join(folder, "objects/info/alternates"), `${objects}\n`);
  writeFileSync(join(folder, "config"), settings);
  writeFileSync(join(own, "commondir"), "../..\n");
  writeFileSync(join(own, "gitdir"), `${join(worktree, ".git")}\n`);

  copyBranches(join(commonDir, "refs/heads"), join(folder, "refs/heads"));
  const pairs = (from: string, to: string, names: string[]) =>
    names.map((name) => [join(from, name), join(to, name)] as const).filter(([source]) => existsSync(source));
  const ownFiles = readdirSync(gitDir).filter((name) => COPIED_FROM_OWN.test(name));
  // git compares the index's own time with those of the files, to know which it must read.
  for (const [source, copy] of [...pairs(commonDir, folder, COPIED_FROM_COMMON), ...pairs(gitDir, own, ownFiles)])
    cpSync(source, copy, { recursive: true, preserveTimestamps: true });
  const linkedOwn = pairs(gitDir, own, LINKED_FROM_OWN);
  for (const [source, link] of [...pairs(commonDir, folder, LINKED_FROM_COMMON), ...linkedOwn])
    symlinkSync(source, link);
  const borrowed = [...withAlternates(objects), join(commonDir, "refs"), ...linkedOwn.map(([source]) => source)];
  return { gitDir: own, borrowed };
}

/** Copies the loose refs of branches, of which other stories may be deleting some. In a reftable repository there are none. */
function copyBranches(from: string, to: string): void {
  const entries = unlessItFails(() => readdirSync(from, { withFileTypes: true }));
  if (entries) mkdirSync(to);
  for (const entry of entries ?? []) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) copyBranches(source, copy);
    else if (!entry.name.endsWith(".lock")) unlessItFails(() => copyFileSync(source, copy));
  }
}

/** An object store, and those that it borrows from in turn. */
function withAlternates(objects: string): string[] {
  const lines = tryReadText(join(objects, "info/alternates"))?.split("\n") ?? [];
  return [
    objects,
    ...lines.filter((line) => /^[^#]/.test(line)).flatMap((line) => withAlternates(resolve(objects, line))),
  ];
}
