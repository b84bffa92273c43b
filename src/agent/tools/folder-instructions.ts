// A subfolder's own CLAUDE.md, which an agent gets once it has a file there open, as it would in Claude Code.
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { readInstructions } from "../../base/instructions.ts";
import { quotedDoc } from "../../workflow/documents.ts";
import type { Toolbox, ToolRun } from "./tool.ts";

/** The instructions of the folders that the agent has come to since it was last told of any. */
export async function folderInstructions(
  { request, host }: ToolRun,
  { seenFiles, seenFolders }: Toolbox,
): Promise<string | undefined> {
  if (seenFiles.size === 0) return undefined;
  const root = realpathSync(request.worktree);
  const quoted: string[] = [];
  for (const folder of [...seenFiles.keys()].flatMap((file) => foldersAbove(file, root))) {
    if (seenFolders.has(folder)) continue;
    seenFolders.add(folder);
    for (const doc of readInstructions(root, folder))
      if ((await host.judgeRead(doc.path)) === "allow") quoted.push(quotedDoc(doc, (path) => path));
  }
  return quoted.length > 0
    ? ["The project's instructions for the folders that you are in:", ...quoted].join("\n\n")
    : undefined;
}

/** The folders between `root` and a path, outermost first. A dependency's instructions are not the project's. */
function foldersAbove(path: string, root: string): string[] {
  const folder = dirname(path);
  if (!folder.startsWith(`${root}/`)) return [];
  const isForeign = /\/(node_modules|\.claude)(\/|$)/.test(folder.slice(root.length));
  return [...foldersAbove(folder, root), ...(isForeign ? [] : [folder])];
}
