// The changelog as a file: in a worktree for a commit, or in the operator's checkout where no commit holds it.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../base/files.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { Workshop } from "../workshop.ts";

/** "" if there is none. */
export function readChangelog(path: string): string {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (isUtf8(bytes)) return bytes.toString();
  throw new HoldError(
    "CHANGELOG.md is not UTF-8, so an entry would garble it. Convert it, commit, then resume.",
    "project",
  );
}

export function changeChangelog({ project, files }: Workshop, edit: (text: string) => string): void {
  const path = join(project.root, files.changelog);
  const before = readChangelog(path);
  const after = edit(before);
  if (after !== before) writeAtomically(path, after);
}
