// Reads both sides of a story's change from git's objects, so that links and ignored files on disk play no part.
import { normalize } from "node:path";
import { type Git, narrowedTo } from "./git.ts";

type Side = "before" | "after";

interface Blob {
  id: string;
  size: number;
}

const LARGEST_TEXT = 2_000_000;

/**
 * Returns a reader of files on either side of the change: "before" is where the worktree's HEAD left the base, and
 * "after" is that HEAD. The `changed` files are looked up together, and any other when it is asked for.
 */
export function sidesOf(git: Git, baseTip: string, changed: string[]) {
  const isChanged = new Set(changed);
  const listings = new Map<string, Promise<Map<string, Blob>>>();
  let fork: Promise<string> | undefined;
  const list = async (side: Side, paths: string[]) => {
    if (side === "after") return blobsIn(git, "HEAD", paths);
    fork ??= git.run(["merge-base", baseTip, "HEAD"]);
    return blobsIn(git, await fork, paths);
  };
  const blobAt = async (path: string, side: Side) => {
    const [key, paths] = isChanged.has(path) ? [side, changed] : [`${side} ${path}`, [path]];
    const listing = listings.get(key) ?? list(side, paths);
    listings.set(key, listing);
    return (await listing).get(path);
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

async function blobsIn(git: Git, commit: string, paths: string[]): Promise<Map<string, Blob>> {
  // A command may name a path outside the repository, which git would refuse.
  if (paths.some((path) => /^(\/|\.\.(\/|$))|\0/.test(normalize(path)))) return new Map();
  const entries = await git.list(["ls-tree", "-r", "-z", "--long", commit, "--", ...narrowedTo(paths)]);
  return new Map(
    entries.flatMap((entry) => {
      const [, id, size, path] = /^\S+ blob (\S+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
      return id && path ? [[path, { id, size: Number(size) }] as const] : [];
    }),
  );
}
