// The patch_file tool: parses a unified diff and applies it, wholly or not at all. Models miscount lines, so the text
// of a hunk is trusted, and its numbers only settle a tie.
import { normalize } from "node:path";
import { parsePatch } from "diff";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { ToolCall } from "../../workflow/tool-call.ts";
import { Draft } from "./draft.ts";
import { type CallContext, composite, ToolError } from "./tool.ts";

export const patchFile = composite({
  description: `Applies a unified diff to one or more files, wholly or not at all. /dev/null as the old or new name \
creates or deletes a file. Context lines must match the file; the numbers after @@ need not be exact.`,
  input: z.object({ patch: z.string().min(1).describe("--- a/path, +++ b/path and @@ hunks, for each file") }),
  plan({ patch }, context) {
    const files = parseDiff(patch);
    const acts = files.flatMap(actsOf);
    if (!context.toolbox.tools.has("write_file") && acts.some(({ tool }) => tool === "write_file"))
      throw new ToolError("Your role lacks write_file, so a patch may not create, move or delete a file.");
    return { acts, run: () => applyAll(files, context) };
  },
});

function actsOf({ from, to, isCopy }: FilePatch): ToolCall[] {
  const act = (tool: string, path?: string) => (path ? [{ tool, input: { path } }] : []);
  if (from === to) return act("edit_file", to);
  // Under a new name, a file could be read that may not be under its old one.
  return [...act("read_file", to && from), ...act("write_file", isCopy ? undefined : from), ...act("write_file", to)];
}

async function applyAll(files: FilePatch[], context: CallContext): Promise<string> {
  const draft = new Draft(context);
  const done: string[] = [];
  for (const file of files) {
    const note = await apply(file, draft, context.toolbox.tools.has("write_file")).catch((error) => {
      throw error instanceof ToolError ? new ToolError(`${error.message} No file was changed.`) : error;
    });
    done.push(note);
  }
  draft.save();
  return done.join("\n");
}

async function apply({ from, to, isCopy, mode, hunks }: FilePatch, draft: Draft, mayCreate: boolean): Promise<string> {
  const onlyAdds = hunks.length > 0 && hunks.every(({ lines }) => lines.every((line) => /^[+\\]/.test(line)));
  // Not every writer of diffs names /dev/null for a new file.
  const source = mayCreate && from && from === to && onlyAdds && !(await draft.has(from)) ? undefined : from;
  const old = source ? await draft.text(source) : "";
  const text = applyHunks(old, hunks, from ?? to ?? "");

  if (!to) {
    if (hunks.length > 0 && text !== "") throw new ToolError(`${from} holds more than the patch removes.`);
    if (source) await draft.remove(source);
    return `Deleted ${from}.`;
  }
  if (to !== source && (await draft.has(to))) throw new ToolError(`${to} already exists.`);
  if (to === source && text === old && !mode) throw new ToolError(`The patch changes nothing in ${to}.`);
  await draft.put(to, text, { mode: mode ?? (source ? await draft.mode(source) : undefined), isAuthored: !source });
  if (!source) return `Created ${to}.`;
  if (to === source) return `Patched ${to}.`;
  if (!isCopy) await draft.remove(source);
  return `${isCopy ? "Copied" : "Moved"} ${source} to ${to}.`;
}

interface Hunk {
  /** The first line in the old file, if the header gives one. */
  start?: number;
  /** The hunk's lines. Each begins with a space, `+`, `-` or a backslash. */
  lines: string[];
}

/** A diff's changes to one file. `from` is missing for a new file, and `to` for a deleted one. */
export interface FilePatch {
  from?: string;
  to?: string;
  isCopy?: boolean;
  mode?: number;
  hunks: Hunk[];
}

const FORM = 'Start each file with "--- a/path" and "+++ b/path", and each hunk with "@@".';

export function parseDiff(text: string): FilePatch[] {
  const lines = text.replace(/^\s*```\w*\r?\n(.*\n)```\s*$/s, "$1").split(/\r?\n/);
  const files: { header: string[]; hunks: Hunk[] }[] = [];
  for (const [at, line] of lines.entries()) {
    const file = files.at(-1);
    const hunk = file?.hunks.at(-1);
    const [next = "", afterNext = ""] = lines.slice(at + 1, at + 3);
    // Within a hunk, these might be a removed "-- comment" and an added line.
    const namesFile =
      line.startsWith("--- ") && next.startsWith("+++ ") && (!hunk || /^(@@|diff |--- |$)/.test(afterNext));
    const isNamed = !file || hunk || file.header.some((each) => each.startsWith("+++ "));
    if (/^(diff|Index:) /.test(line) || (namesFile && isNamed)) files.push({ header: [line], hunks: [] });
    else if (line.startsWith("@@")) {
      if (!file) throw new ToolError(`The patch names no file before its first hunk. ${FORM}`);
      const start = /^@@ -(\d+)/.exec(line)?.[1];
      file.hunks.push({ start: start === undefined ? undefined : Number(start), lines: [] });
    } else if (hunk && /^([ +\\-]|$)/.test(line)) hunk.lines.push(line);
    // To skip such a line would be to apply a part of the patch.
    else if (hunk || (file && /^([+-])(?!\1\1 )/.test(line)))
      throw new ToolError(`Line ${at + 1} of the patch needs an "@@" above it and a space, "+" or "-" at its start.`);
    else file?.header.push(line);
  }
  if (files.length === 0) throw new ToolError(`This is not a unified diff. ${FORM}`);
  return files.map(({ header, hunks }) => ({ ...parseHeader(header), hunks: hunks.map(withBlanksAsContext) }));
}

/**
 * Turns a hunk's empty lines into context lines, which lost their space. Those at the end only set hunks apart, and are
 * dropped.
 */
function withBlanksAsContext({ start, lines }: Hunk): Hunk {
  const end = lines.findLastIndex((line) => line !== "") + 1;
  return { start, lines: lines.slice(0, end).map((line) => line || " ") };
}

function parseHeader(lines: string[]): Omit<FilePatch, "hunks"> {
  const refuse = (why: string) => new ToolError(`The patch at "${oneLine(lines[0] ?? "", 120)}" ${why}`);
  let header: ReturnType<typeof parsePatch>[number] | undefined;
  try {
    [header] = parsePatch(lines.join("\n"));
  } catch (error) {
    throw refuse(`cannot be read: ${messageOf(error)}. ${FORM}`);
  }
  const { oldFileName, newFileName, isCreate, isDelete, isCopy, isBinary, newMode } = header ?? {};
  if (isBinary || lines.includes("GIT binary patch") || (newMode && !/^100(644|755)$/.test(newMode)))
    throw refuse("is not for a text file. Use a command.");

  const named = (name: string | undefined, isAbsent?: boolean) => (isAbsent || name === "/dev/null" ? undefined : name);
  const names = [named(oldFileName, isCreate), named(newFileName, isDelete)];
  if (names.every((name) => !name) || names.some((name) => name?.includes("\0")))
    throw refuse(`names no file. ${FORM}`);
  const hasPrefixes = names.every((name, side) => name?.startsWith(side === 0 ? "a/" : "b/") ?? true);
  const [from, to] = names.map((name) => name && normalize(hasPrefixes ? name.slice(2) : name));
  return { from, to, isCopy, mode: newMode ? Number.parseInt(newMode, 8) : undefined };
}

/**
 * Returns `text` with the hunks applied. Lines that stay keep their own line endings, and new ones get those of the
 * file.
 */
export function applyHunks(text: string, hunks: Hunk[], path: string): string {
  const [, mark = "", body = ""] = /^(\ufeff?)(.*)$/s.exec(text) ?? [];
  const ending = /\r?\n/.exec(body)?.[0] ?? "\n";
  let endsOpen = body !== "" && !body.endsWith("\n");
  let lines: string[] = (endsOpen ? body + ending : body).match(/[^\n]*\n/g) ?? [];
  const growths: { start: number; by: number }[] = [];

  for (const [index, hunk] of hunks.entries()) {
    const rows = hunk.lines.filter((row) => !row.startsWith("\\")).map((row) => row.replace(/^(.)\ufeff/, "$1"));
    const old = rows.filter((row) => !row.startsWith("+")).map((row) => row.slice(1));
    const { start } = hunk;
    const shift = growths.reduce((sum, growth) => sum + (growth.start <= (start ?? 0) ? growth.by : 0), 0);
    // A hunk that only adds names the line before it.
    const stated = start === undefined ? undefined : start + shift - (old.length > 0 ? 1 : 0);
    const at = placeOf(old, lines, stated, `Hunk ${index + 1} of ${path}`);

    const replaced = lines.slice(at, at + old.length);
    const fresh = rows.flatMap((row) => {
      if (row.startsWith("+")) return row.slice(1) + ending;
      const line = replaced.shift() ?? "";
      return row.startsWith("-") ? [] : line;
    });
    const signs = hunk.lines.map((row) => row[0]).join("");
    if (signs.includes("\\") && at + old.length === lines.length) endsOpen = /[ +]\\/.test(signs);
    lines = [...lines.slice(0, at), ...fresh, ...lines.slice(at + old.length)];
    growths.push({ start: start ?? 0, by: fresh.length - old.length });
  }
  const result = lines.join("");
  return result && mark + (endsOpen ? result.replace(/\r?\n$/, "") : result);
}

/**
 * The ways to compare a hunk's lines with the file's, in order: exactly, then without the space at the ends of lines.
 */
const COMPARISONS = [(line: string) => line.replace(/\r?\n$/, ""), (line: string) => line.trimEnd()];

function placeOf(old: string[], lines: string[], stated: number | undefined, hunk: string): number {
  if (old.length === 0) {
    if (lines.length === 0) return 0;
    if (stated !== undefined && stated <= lines.length) return stated;
    throw new ToolError(`${hunk} has no context to place it by. Add the lines around it.`);
  }
  for (const normalise of COMPARISONS) {
    const [wanted, present] = [old.map(normalise), lines.map(normalise)];
    const places = [...present.keys()].filter((at) => wanted.every((line, offset) => line === present[at + offset]));
    const place = places.length === 1 ? places[0] : places.find((at) => at === stated);
    if (place !== undefined) return place;
    if (places.length > 1)
      throw new ToolError(`${hunk} fits in ${places.length} places, and its line number names none. Add more context.`);
  }
  const present = new Set(lines.map((line) => line.trimEnd()));
  const absent = old.find((line) => !present.has(line.trimEnd()));
  const why =
    absent === undefined
      ? "its lines are not together in that order"
      : `there is no line ${JSON.stringify(absent.slice(0, 200))}`;
  throw new ToolError(`${hunk} does not fit: ${why}. Read the file again, and copy the text exactly.`);
}
