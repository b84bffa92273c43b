// Applies a unified diff, wholly or not at all.
import * as z from "zod";
import type { ToolCall } from "../../../workflow/tool-call.ts";
import { Draft } from "./draft.ts";
import { type CallContext, composite, ToolError } from "./tool.ts";
import { applyHunks, type FilePatch, parseDiff } from "./unified-diff.ts";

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
