// Reading and changing one file. Which files an agent may touch is for the permission policy alone to say.
import * as z from "zod";
import { pictureInWords, pictureOf } from "../../base/pictures.ts";
import { count, headAndTail } from "../../base/text.ts";
import { DEFAULT_CONTEXT } from "../../workflow/limits.ts";
import { noteSeen, readBytes, readText, realPathOfExisting } from "./disk.ts";
import { Draft } from "./draft.ts";
import { type CallContext, pathInput, ToolError } from "./tool.ts";
import { linesOf, noteRead } from "./used-lines.ts";

/** The characters of a page that are kept free for the note on where to go on. */
const ROOM_FOR_NOTE = 120;

type Reading = {
  path: string;
  offset?: number;
  limit?: number;
};

export const editInput = z.object({
  path: pathInput,
  old_string: z.string().min(1),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

export async function readFile(reading: Reading, context: CallContext): Promise<string> {
  const file = await realPathOfExisting(context.request.worktree, reading.path);
  // Whatever keeps it from being read is reported below.
  const picture = await readBytes(file).then(pictureOf, () => undefined);
  if (picture) {
    context.pictures.push(picture);
    return pictureInWords(picture);
  }
  const { maxFileOutput } = context.config.context;
  const size = reading.limit ? Math.max(DEFAULT_CONTEXT.maxFileOutput, maxFileOutput) : maxFileOutput;
  return pageOfFile(reading, size, context);
}

/** Reads at most `size` characters of a file from the line `offset`, and says where to go on if there is more. */
export async function pageOfFile(
  { path, offset, limit }: Reading,
  size: number,
  { request, toolbox }: CallContext,
): Promise<string> {
  const file = await realPathOfExisting(request.worktree, path);
  const text = await readText(file).catch((error) => {
    // If it can no longer be read, the old reading must not bar replacing it for ever.
    toolbox.seenFiles.delete(file);
    throw error;
  });
  const lines = linesOf(text);
  const first = offset || 1;
  if (text && first > lines.length) throw new ToolError(`${path} has only ${count(lines.length, "line")}.`);
  noteSeen(toolbox, file, path, text);
  if (!text) return "(empty file)";

  const wanted = lines.slice(first - 1, limit && first - 1 + limit);
  const reachesEnd = first - 1 + wanted.length === lines.length;
  const fits = reachesEnd && wanted.join("").length <= size;
  const page = fits ? wanted : pageOf(wanted, size - ROOM_FOR_NOTE);
  const last = first - 1 + page.length;
  noteRead(toolbox.usedLines, file, path, [first, fits ? Number.POSITIVE_INFINITY : last]);
  if (fits) return page.join("");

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
  context: CallContext,
): Promise<string> {
  const draft = new Draft(context);
  const existed = await draft.has(path);
  await draft.put(path, content, { isAuthored: true });
  draft.save();
  return `${existed ? "Replaced" : "Created"} ${path}.`;
}

export async function editFile(input: z.infer<typeof editInput>, context: CallContext): Promise<string> {
  const draft = new Draft(context);
  const done = await replaceIn(draft, input);
  draft.save();
  return done;
}

/** Makes one exact replacement in the draft, and returns what to tell the agent. */
export async function replaceIn(draft: Draft, input: z.infer<typeof editInput>): Promise<string> {
  const { path } = input;
  const text = await draft.text(path);
  // Models write \n whatever the file has.
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const inStyle = (part: string) => (isCrlf ? part.replace(/\r?\n/g, "\r\n") : part);
  const parts = text.split(inStyle(input.old_string));
  const found = parts.length - 1;
  if (found === 0) throw new ToolError(`old_string is not in ${path}. Read the file again, and copy the text exactly.`);
  if (found > 1 && !input.replace_all)
    throw new ToolError(`old_string occurs ${found} times in ${path}. Add the lines around it, or set replace_all.`);

  await draft.put(path, parts.join(inStyle(input.new_string)));
  return `Edited ${path} in ${count(found, "place")}.`;
}
