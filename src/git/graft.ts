// Builds a commit from the files of two others, without touching any worktree's files or index.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { nulTerminated } from "./git.ts";
import type { Worktree } from "./worktree.ts";

/** A file to take over: as it is in the other commit, or with `text` in its place. */
export interface Graft {
  path: string;
  text?: string;
}

/** Returns a new commit, on no branch, that is `onto` with the `grafts` of `from`. A path that `from` lacks is removed. */
export async function graft({ git, gitDir }: Worktree, onto: string, from: string, grafts: Graft[]): Promise<string> {
  const env = { GIT_INDEX_FILE: join(gitDir, `index-${randomUUID()}`) };
  const entries = await git.list(["ls-tree", "-r", "-z", from]);
  const byPath = new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry]));
  const lines: string[] = [];
  for (const { path, text } of grafts) {
    const entry = byPath.get(path);
    if (text === undefined) lines.push(entry ?? `0 ${"0".repeat(from.length)}\t${path}`);
    else
      lines.push(`${entry?.slice(0, 6) ?? "100644"} ${await git.run(["hash-object", "-w", "--stdin"], text)}\t${path}`);
  }
  try {
    await git.run(["read-tree", onto], "", env);
    await git.run(["update-index", "--replace", "-z", "--index-info"], nulTerminated(lines), env);
    return await git.commitTree(await git.run(["write-tree"], "", env), [onto], "A trial");
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}
