// Reads both sides of a story's change from git's objects, so that links and ignored files on disk play no part.
import type { Git } from "./git.ts";

const LARGEST_TEXT = 2_000_000;

/** "before" is where the worktree's HEAD left the base, and "after" is that HEAD. */
export async function sidesOf(git: Git, baseTip: string) {
  const commits = { before: await git.run(["merge-base", baseTip, "HEAD"]), after: "HEAD" };
  type Side = keyof typeof commits;
  const listings: Partial<Record<Side, Promise<Map<string, number>>>> = {};
  const sizeOf = async (path: string, side: Side) => {
    listings[side] ??= sizesIn(git, commits[side]);
    return (await listings[side]).get(path);
  };

  return {
    exists: async (path: string, side: Side) => (await sizeOf(path, side)) !== undefined,
    /** Undefined for a file that is absent, binary or huge. */
    async read(path: string, side: Side): Promise<string | undefined> {
      const size = await sizeOf(path, side);
      if (size === undefined || size > LARGEST_TEXT) return undefined;
      const { ok, bytes } = await git.attempt(["cat-file", "blob", `${commits[side]}:${path}`]);
      return ok && !bytes.includes(0) ? bytes.toString() : undefined;
    },
  };
}

async function sizesIn(git: Git, commit: string): Promise<Map<string, number>> {
  const entries = await git.list(["ls-tree", "-r", "-z", "--long", commit]);
  return new Map(
    entries.flatMap((entry) => {
      const [, size, path] = /^\S+ blob \S+ +(\d+)\t(.*)$/s.exec(entry) ?? [];
      return path ? [[path, Number(size)] as const] : [];
    }),
  );
}
