// What a brief tells of the project as the base has it, which every agent would otherwise spend its first turns on.

import * as z from "zod";
import { unlessItFails } from "../base/errors.ts";
import { bullets, headAndTail, oneLine, paragraphs } from "../base/text.ts";
import { diffOf } from "../git/diff.ts";
import type { Git } from "../git/git.ts";
import type { StoryContext } from "../workspace/workspace.ts";

type Place = Pick<StoryContext, "pool" | "baseCommit">;

const SHOWN = { files: 20, folders: 12, inFolder: 8, scripts: 15, commits: 5, landings: 3 };
const LONGEST_SCRIPT = 70;
const LONGEST_SUBJECT = 80;
const LONGEST_LANDED_PATCH = 10_000;

const Scripts = z.record(z.string(), z.unknown());

const inJson = (key: string) => (text: string) => {
  const scripts = Scripts.safeParse(unlessItFails(() => JSON.parse(text)[key])).data ?? {};
  return Object.entries(scripts).map(([name, line]) =>
    oneLine(typeof line === "string" ? `${name} (${line})` : name, LONGEST_SCRIPT),
  );
};
const matching = (pattern: RegExp) => (text: string) => [...new Set(text.match(pattern))];

/** The files that name a project's scripts, and how to read the names from each. */
const SCRIPTS_IN: Record<string, (text: string) => string[]> = {
  "package.json": inJson("scripts"),
  "composer.json": inJson("scripts"),
  "deno.json": inJson("tasks"),
  Makefile: matching(/^[A-Za-z][\w-]*(?=\s*:(?!:?=))/gm),
  justfile: matching(/^[A-Za-z][\w-]*(?=[^:\n]*:(?!=))/gm),
};

/** Describes the project's layout, scripts and latest commits. Git is asked once for each commit of the base. */
export async function orientationIn({ pool, baseCommit }: Place): Promise<string> {
  const { git } = pool.repository;
  const top = await entriesOf(git, baseCommit, []);
  const files = top.filter((entry) => !entry.endsWith("/"));
  const folders = top.filter((entry) => entry.endsWith("/"));
  const opened = folders.filter((folder) => !folder.startsWith(".")).slice(0, SHOWN.folders);
  const inside = opened.length > 0 ? await entriesOf(git, baseCommit, opened) : [];
  const layout = opened.map((folder) => {
    const names = inside.flatMap((entry) => (entry.startsWith(folder) ? entry.slice(folder.length) : []));
    const foldersFirst = names.sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/")));
    return `${folder} ${some(foldersFirst, SHOWN.inFolder)}`.trim();
  });
  const others = [...files, ...folders.filter((folder) => !opened.includes(folder))];
  const dotsLast = others.sort((a, b) => Number(a.startsWith(".")) - Number(b.startsWith(".")));

  const scripts: string[] = [];
  for (const [file, namesIn] of Object.entries(SCRIPTS_IN).filter(([name]) => files.includes(name))) {
    const names = namesIn(await git.remembered(["cat-file", "blob", `${baseCommit}:./${file}`]));
    if (names.length > 0) scripts.push(`Scripts in ${file}: ${some(names, SHOWN.scripts)}`);
  }
  const commits = await git.rememberedLog([`--max-count=${SHOWN.commits}`, baseCommit]);
  const subjects = commits.map(({ hash, subject }) => `${hash.slice(0, 7)} ${oneLine(subject, LONGEST_SUBJECT)}`);
  return paragraphs(
    top.length > 0 && `Layout:\n${bullets([...layout, some(dotsLast, SHOWN.files)].filter(Boolean))}`,
    ...scripts,
    `Latest commits:\n${bullets(subjects)}`,
  );
}

/** Shows a story's latest commits on the base, oldest first. `unread` pathspecs are left out of their patches. */
export async function landedWork({ pool, baseCommit }: Place, commits: string[], unread: string[]): Promise<string> {
  const { git } = pool.repository;
  const latest = commits.slice(-SHOWN.landings);
  const shown: string[] = [];
  for (const commit of latest) {
    // The base's history may have been rewritten since.
    if (!(await git.isAncestor(commit, baseCommit))) continue;
    const [message] = await git.rememberedLog(["--max-count=1", commit]);
    const { stat, patch } = await diffOf(git, [`${commit}^!`], { unread });
    const hash = commit.slice(0, 7);
    const cut = headAndTail(patch, LONGEST_LANDED_PATCH / latest.length, `cut; \`git show ${hash}\` has it all`);
    shown.push(paragraphs(`Commit ${hash}: ${message?.subject}`, message?.body.trim(), stat, cut));
  }
  return paragraphs(...shown);
}

/** The entries of `folders` in a commit, or with none those at its top. A folder's or a submodule's ends in a slash. */
async function entriesOf(git: Git, commit: string, folders: string[]): Promise<string[]> {
  const rows = await git.remembered(["--literal-pathspecs", "ls-tree", "-z", commit, "--", ...folders]);
  return rows
    .split("\0")
    .filter(Boolean)
    .map((row) => row.slice(row.indexOf("\t") + 1) + (/^\d+ blob/.test(row) ? "" : "/"));
}

function some(names: string[], most: number): string {
  const shown = names.slice(0, most).map((name) => oneLine(name));
  return [...shown, ...(names.length > most ? [`and ${names.length - most} more`] : [])].join(", ");
}
