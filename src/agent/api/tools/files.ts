// Reading and changing one file. Which files an agent may touch is for the permission policy alone to say.
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { codeOf } from "../../../domain/problem.ts";
import { count, headAndTail } from "../../../domain/text.ts";
import { type CallContext, type Desk, ToolError } from "./tool.ts";

const LARGEST_FILE = 20_000_000;
const LARGEST_PAGE = 40_000;
const ROOM_FOR_NOTE = 120;

export async function readFile(
  { path, offset, limit }: { path: string; offset?: number; limit?: number },
  { request, config, desk }: CallContext,
): Promise<string> {
  const file = await existing(request.worktree, path);
  const lines = (await readText(file)).split(/(?<=\n)/);
  remember(desk, file, path);
  if (lines[0] === "") return "(empty file)";
  const first = offset || 1;
  if (first > lines.length) throw new ToolError(`${path} has only ${count(lines.length, "line")}.`);

  const { maxToolOutput } = config.context;
  const size = limit ? Math.max(LARGEST_PAGE, maxToolOutput) : maxToolOutput;
  const wanted = lines.slice(first - 1, limit && first - 1 + limit);
  const reachesEnd = first - 1 + wanted.length === lines.length;
  if (reachesEnd && wanted.join("").length <= size) return wanted.join("");

  const page = pageOf(wanted, size - ROOM_FOR_NOTE);
  const last = first - 1 + page.length;
  const rest = last < lines.length ? `; go on with offset ${last + 1}${limit ? "" : " and a limit"}` : "";
  return `${page.join("")}[lines ${first}-${last} of ${lines.length}${rest}]`;
}

/** As many whole lines as fit, or else what fits of the first. */
function pageOf(lines: string[], size: number): string[] {
  let used = 0;
  const overflow = lines.findIndex((line) => {
    used += line.length;
    return used > size;
  });
  if (overflow < 0) return lines;
  return overflow > 0 ? lines.slice(0, overflow) : [headAndTail(lines[0] ?? "", size, "this line is truncated")];
}

export async function writeFile(
  { path, content }: { path: string; content: string },
  { request, desk }: CallContext,
): Promise<string> {
  const file = resolve(request.worktree, path);
  const old = await fs.stat(file).catch(() => undefined);
  if (old && !old.isFile()) throw new ToolError(`${path} is not a regular file.`);
  await fs.mkdir(dirname(file), { recursive: true });
  await fs.writeFile(file, content);
  remember(desk, await fs.realpath(file), path);
  return `${old ? "Replaced" : "Created"} ${path}.`;
}

export async function editFile(
  input: { path: string; old_string: string; new_string: string; replace_all?: boolean },
  { request, desk }: CallContext,
): Promise<string> {
  const { path } = input;
  const file = await existing(request.worktree, path);
  const bytes = await readBytes(file);
  if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8, and an edit would damage it. Use a command.`);
  const text = bytes.toString();

  // Models write \n whatever the file has.
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const inStyle = (part: string) => (isCrlf ? part.replace(/\r?\n/g, "\r\n") : part);
  const parts = text.split(inStyle(input.old_string));
  const found = parts.length - 1;
  if (found === 0) throw new ToolError(`old_string is not in ${path}. Read the file again, and copy the text exactly.`);
  if (found > 1 && !input.replace_all)
    throw new ToolError(`old_string occurs ${found} times in ${path}. Add the lines around it, or set replace_all.`);

  await fs.writeFile(file, parts.join(inStyle(input.new_string)));
  // Leave to edit a file is not leave to see all of it.
  if (desk.seenFiles.has(file)) remember(desk, file, path);
  return `Edited ${path} in ${count(found, "place")}.`;
}

/** The real path of something that must exist. */
export function existing(worktree: string, path: string): Promise<string> {
  return fs.realpath(resolve(worktree, path)).catch((error) => {
    throw codeOf(error) === "ENOENT" ? new ToolError(`${path} does not exist.`) : error;
  });
}

/** `file` is a real path. If it no longer is, a link now leads to something that nobody allowed. */
export async function readText(file: string): Promise<string> {
  if ((await fs.realpath(file)) !== file) throw new ToolError(`${file} has become a link.`);
  const bytes = await readBytes(file);
  if (bytes.includes(0)) throw new ToolError(`${file} is not a text file.`);
  return bytes.toString();
}

async function readBytes(file: string): Promise<Buffer> {
  const stats = await fs.stat(file);
  if (stats.isDirectory()) throw new ToolError(`${file} is a folder. Use list_files.`);
  // A pipe or a device might never end.
  if (!stats.isFile()) throw new ToolError(`${file} is not a regular file.`);
  if (stats.size > LARGEST_FILE) throw new ToolError(`${file} is too large. Use a command such as head or grep.`);
  return fs.readFile(file);
}

function remember({ seenFiles }: Desk, file: string, path: string): void {
  seenFiles.delete(file);
  seenFiles.set(file, path);
}
