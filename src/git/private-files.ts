// Recognises the operator's `copy` files in a worktree, by their paths and, under any other name, by what they hold.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { type Git, literal, lstatOf } from "./git.ts";

/** What a worktree notes of them. It holds hashes only, never a secret. */
export interface PrivateFiles {
  /** Files and whole folders, relative to the root. */
  paths: string[];
  /** The file that each hash is from. A hash is of all its content, or of one secret in it. */
  sources: Record<string, string>;
}

export const NO_PRIVATE_FILES: PrivateFiles = { paths: [], sources: {} };

/** A folder with more files than this holds packages or a cache, and is known by its path alone. */
const MOST_FILES_READ = 100;
const MOST_SECRETS_A_FILE = 50;
const LARGEST_READ = 5_000_000;
/** Anything shorter is too likely to be the same by chance. */
const SHORTEST = 8;

const WORD = /[\w+/.~!#$%^&*-]+/g;
const AFTER_SECRET_NAME =
  /(?:secret|token|key|pass(?:word|wd|phrase)?|pwd|credentials?)["']?[ \t]*[:=][ \t]*["']?(\S+)/gi;
const PASSWORD_IN_URL = /:\/\/[^\s:@/]*:([^\s@/]+)@/g;
const RANDOM_RUN = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}/i;
/** A plain word such as `postgres`, a path, or the name of a variable. */
const NO_SECRET = /^([a-z_]+|[A-Z_]+|[./~$].*)$/;

/** Lists the paths under `copy` that are the operator's own. A folder may also hold files that git tracks, which are not. */
export async function privatePaths(checkout: Git, copy: string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const entry of copy) {
    const isFolder = lstatOf(join(checkout.cwd, entry))?.isDirectory();
    const listing = ["ls-files", "-z", "--others", "--directory", "--", literal(entry)];
    const untracked = isFolder ? await checkout.list(listing) : [entry];
    // Git may name a folder above the entry, if nothing in that is tracked either.
    paths.push(...untracked.map((path) => (path.length > entry.length ? path.replace(/\/$/, "") : entry)));
  }
  return paths;
}

/** Reads from the operator's checkout what it takes to recognise the files that `copy` lists. */
export async function describePrivateFiles(checkout: Git, copy: string[]): Promise<PrivateFiles> {
  const paths = await privatePaths(checkout, copy);
  const sources: PrivateFiles["sources"] = {};
  for (const path of paths.flatMap((each) => fewFilesAt(checkout.cwd, each))) {
    const content = contentOf(join(checkout.cwd, path));
    if (!content) continue;
    for (const each of [content, ...secretsIn(textOf(content))]) sources[hashOf(each)] = path;
  }
  return { paths, sources };
}

export function isPrivate({ paths }: PrivateFiles, path: string): boolean {
  return paths.some((each) => path === each || path.startsWith(`${each}/`));
}

/**
 * Returns the private file that the file at `path` is a copy of, or holds a secret from. What the commit `known` holds
 * already is no secret, such as a value that an example file has too.
 */
export async function privateSourceOf(
  git: Git,
  { sources }: PrivateFiles,
  path: string,
  known: string,
): Promise<string | undefined> {
  const file = join(git.cwd, path);
  const content = Object.keys(sources).length > 0 && lstatOf(file)?.isFile() ? contentOf(file) : undefined;
  if (!content) return undefined;
  const original = sources[hashOf(content)];
  if (original) {
    const blob = await git.run(["hash-object", "--", path]);
    return (await git.run(["ls-tree", "-r", known])).includes(blob) ? undefined : original;
  }
  for (const word of new Set(textOf(content).match(WORD))) {
    const source = word.length >= SHORTEST ? sources[hashOf(word)] : undefined;
    if (source && !(await git.attempt(["grep", "--quiet", "-F", "-f", "-", known, "--"], word)).ok) return source;
  }
  return undefined;
}

/** Picks the words that look like secrets: by the name before them, their place in a URL, or their randomness. */
function secretsIn(text: string): string[] {
  const named = [AFTER_SECRET_NAME, PASSWORD_IN_URL]
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .flatMap(([, value = ""]) => value.match(WORD) ?? [])
    .filter((word) => word.length >= SHORTEST && !NO_SECRET.test(word));
  const random = (text.match(WORD) ?? []).filter((word) => RANDOM_RUN.test(word.slice(0, 200)));
  return [...new Set([...named, ...random])].slice(0, MOST_SECRETS_A_FILE);
}

/** Lists the file at `path`, or those in the folder there. Gives none if there are many. */
function fewFilesAt(root: string, path: string): string[] {
  const files: string[] = [];
  const pending = [path];
  for (const next of pending) {
    if (pending.length > MOST_FILES_READ) return [];
    const stats = unlessItFails(() => statSync(join(root, next)));
    if (stats?.isFile()) files.push(next);
    if (stats?.isDirectory()) pending.push(...readdirSync(join(root, next)).map((name) => `${next}/${name}`));
  }
  return files;
}

function contentOf(file: string): Buffer | undefined {
  const { size } = statSync(file);
  return size >= SHORTEST && size <= LARGEST_READ ? unlessItFails(() => readFileSync(file)) : undefined;
}

function textOf(content: Buffer): string {
  return content.includes(0) ? "" : content.toString();
}

function hashOf(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 16);
}
