// Reads both sides of a story's change from git's objects, so that links and ignored files on disk play no part.
import type { Git } from "./git.ts";

type Side = "before" | "after";

interface Blob {
  id: string;
  size: number;
}

const LARGEST_TEXT = 2_000_000;

/**
 * Returns a reader of files on either side of the change: "before" is where the worktree's HEAD left the base, and
 * "after" is that HEAD.
 */
export function sidesOf(git: Git, baseTip: string) {
  const commitOf = async (side: Side) => (side === "after" ? "HEAD" : git.run(["merge-base", baseTip, "HEAD"]));
  const listings: Partial<Record<Side, Promise<Map<string, Blob>>>> = {};
  const blobAt = async (path: string, side: Side) => {
    listings[side] ??= commitOf(side).then((commit) => blobsIn(git, commit));
    return (await listings[side]).get(path);
  };

  return {
    exists: async (path: string, side: Side) => (await blobAt(path, side)) !== undefined,
    size: async (path: string, side: Side) => (await blobAt(path, side))?.size,
    /** A file's text, or undefined if it is absent, binary or huge. */
    async read(path: string, side: Side): Promise<string | undefined> {
      const blob = await blobAt(path, side);
      if (!blob || blob.size > LARGEST_TEXT) return undefined;
      const { ok, bytes } = await git.attempt(["cat-file", "blob", blob.id]);
      return ok && !bytes.includes(0) ? bytes.toString() : undefined;
    },
  };
}

async function blobsIn(git: Git, commit: string): Promise<Map<string, Blob>> {
  const entries = await git.list(["ls-tree", "-r", "-z", "--long", commit]);
  return new Map(
    entries.flatMap((entry) => {
      const [, id, size, path] = /^\S+ blob (\S+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
      return id && path ? [[path, { id, size: Number(size) }] as const] : [];
    }),
  );
}
