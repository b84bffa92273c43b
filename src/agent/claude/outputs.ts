// Takes out of Claude Code's search results what our own search would not have shown.
import { resolve } from "node:path";
import * as z from "zod";
import { kindOf } from "../../permissions/paths.ts";
import { shownBySearch } from "../search.ts";
import type { HookInput } from "./protocol.ts";
import type { ClaudeRun } from "./run.ts";
import { translateCall } from "./vocabulary.ts";

const Matches = z.looseObject({ filenames: z.array(z.string()), content: z.string().optional() });

/** The output to use instead, or undefined to leave it as it is. */
export async function withoutUnreadable(hook: HookInput, { host, request }: ClaudeRun): Promise<object | undefined> {
  const { tool_name = "", tool_input, tool_response, cwd = request.worktree } = hook;
  const found = Matches.safeParse(tool_response).data;
  if (!found) return undefined;
  const { path = "." } = translateCall(tool_name, tool_input, request.worktree, cwd).input;
  const isShown = await shownBySearch(String(path), host);

  async function kept(lines: string[]): Promise<string[]> {
    const shown: string[] = [];
    for (const line of lines) {
      if (!(await Promise.all(filesStarting(line, cwd).map(isShown))).includes(false)) shown.push(line);
    }
    return shown;
  }

  const filenames = await kept(found.filenames);
  const content = found.content && (await kept(found.content.split("\n"))).join("\n");
  if (content === found.content && filenames.length === found.filenames.length) return undefined;
  // The totals would still tell whether the pattern is in a file that may not be read.
  const { mode, appliedLimit, appliedOffset } = found;
  return { mode, appliedLimit, appliedOffset, filenames, numFiles: filenames.length, content };
}

/** A name is followed by `:` on a matching line and by `-` on one around it, and may hold either itself. */
function filesStarting(line: string, cwd: string): string[] {
  const names = [...line.matchAll(/[:-]|$/g)].map(({ index }) => resolve(cwd, line.slice(0, index)));
  return names.filter((name) => kindOf(name) === "file");
}
