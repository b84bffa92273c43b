// Reading a file safely, and keeping track of what the agent has seen of it.
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { type Toolbox, ToolError } from "./tool.ts";

const LARGEST_FILE = 20_000_000;

/** The absolute form of a path that an agent gave. As for the policy, `~` is the home folder. */
export function absolutePath(worktree: string, path: string): string {
  return resolve(
    worktree,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );
}

/** The real path of a file or folder. Throws a `ToolError` if it does not exist. */
export function realPathOfExisting(worktree: string, path: string): Promise<string> {
  return fs.realpath(absolutePath(worktree, path)).catch((error) => {
    throw codeOf(error) === "ENOENT" ? new ToolError(`${path} does not exist.`) : error;
  });
}

/**
 * Reads the text file at the real path `file`. Throws if the path has become a link, which may lead to something that
 * nobody allowed.
 */
export async function readText(file: string): Promise<string> {
  if ((await fs.realpath(file)) !== file) throw new ToolError(`${file} has become a link.`);
  const bytes = await readBytes(file);
  if (bytes.includes(0)) throw new ToolError(`${file} is not a text file.`);
  return bytes.toString();
}

export async function readBytes(file: string): Promise<Buffer> {
  const stats = await fs.stat(file);
  if (stats.isDirectory()) throw new ToolError(`${file} is a folder. Use list_files.`);
  // A pipe or a device might never end.
  if (!stats.isFile()) throw new ToolError(`${file} is not a regular file.`);
  if (stats.size > LARGEST_FILE) throw new ToolError(`${file} is too large. Use a command such as head or grep.`);
  return fs.readFile(file);
}

/** Records that the agent knows `text` as the file's content. */
export function noteSeen({ seenFiles }: Toolbox, file: string, path: string, text: string): void {
  seenFiles.set(file, { path, digest: digestOf(text) });
}

/**
 * Whether the file has changed since the agent saw it. Content is compared, since a time stamp may change when nothing
 * else does, and stay when something did.
 */
export function isStale({ seenFiles }: Toolbox, file: string, text: string): boolean {
  const seen = seenFiles.get(file);
  return seen !== undefined && seen.digest !== digestOf(text);
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("base64");
}
