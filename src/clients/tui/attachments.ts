// `@file` on the prompt line.
import { closeSync, openSync, readdirSync, readSync, type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError, unlessItFails } from "../../base/errors.ts";

const LONGEST_FILE = 20_000;
const MOST_FILES = 10;

/**
 * The text, followed by the start of each file that is mentioned in what the operator `typed`. A word such as
 * @types/node, which is no file and has no extension, is not a mention.
 */
export function withAttachments(root: string, text: string, typed = text): string {
  const mentions = [...typed.matchAll(/(?<=^|\s)@(\S+)/g)].map(([, path = ""]) => path.replace(/[.,;:!?)]+$/, ""));
  const paths = [...new Set(mentions)].filter((path) => statOf(root, path)?.isFile() || /\.[a-z]\w*$/i.test(path));
  if (paths.length > MOST_FILES) throw new UserError(`Attach at most ${MOST_FILES} files; this names ${paths.length}.`);
  return [text, ...paths.map((path) => `<file path="${path}">\n${startOf(root, path)}\n</file>`)].join("\n\n");
}

/** The operator's own words in a text that `withAttachments` or a slash command made. */
export function withoutAttachments(text: string): string {
  return text.split(/\n\n<(?:file path|command name)="/, 1)[0] ?? "";
}

/** The first bytes of a text file, with a note if it was cut. */
function startOf(root: string, path: string): string {
  const stats = statOf(root, path);
  if (!stats?.isFile()) throw new UserError(`@${path}: there is no such file in ${root}. Tab completes a path.`);
  const buffer = Buffer.alloc(LONGEST_FILE);
  const file = openSync(resolve(root, path), "r");
  const bytes = buffer.subarray(0, readSync(file, buffer));
  closeSync(file);
  if (bytes.includes(0)) throw new UserError(`@${path} is not a text file, so it cannot be attached.`);
  const note = stats.size > LONGEST_FILE ? `\n[… cut after ${LONGEST_FILE} of ${stats.size} bytes …]` : "";
  return bytes.toString("utf8").trimEnd() + note;
}

function statOf(root: string, path: string): Stats | undefined {
  return unlessItFails(() => statSync(resolve(root, path)));
}

/**
 * The paths that complete `start`. Folders end in a slash, and hidden names are offered only once their dot is typed.
 */
export function pathsStartingWith(root: string, start: string): string[] {
  const folder = start.slice(0, start.lastIndexOf("/") + 1);
  const name = start.slice(folder.length);
  const entries = unlessItFails(() => readdirSync(resolve(root, folder), { withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => entry.name.startsWith(name) && (name !== "" || !entry.name.startsWith(".")))
    .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
}
