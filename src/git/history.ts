// A landed commit names its story in a trailer, so that git alone can tell what has landed.
import type { Git } from "./git.ts";

const LANDED = "Ralph-Story";
const REVERTED = "Ralph-Revert";

/** Returns the trailer of a landing. `tip` is the tip of the story's branch. */
export function landingTrailer(story: string, tip: string): string {
  return `${LANDED}: ${story} ${tip}`;
}

export function revertTrailer(story: string): string {
  return `${REVERTED}: ${story}`;
}

/** Finds the commit on the base that landed the branch at `tip`, if one has. */
export async function landingOf(git: Git, baseTip: string, story: string, tip: string): Promise<string | undefined> {
  if (await git.holds(tip, baseTip)) return undefined;
  const search = ["--fixed-strings", `--grep=${landingTrailer(story, tip)}`];
  return (await git.rememberedLog(["--max-count=1", ...search, baseTip, `^${tip}`]))[0]?.hash;
}

/** Lists the story's commits that are reachable from `revision` and were not reverted, oldest first. */
export async function commitsOf(git: Git, revision: string, story: string): Promise<string[]> {
  const search = ["--fixed-strings", `--grep=${LANDED}: ${story} `, `--grep=${revertTrailer(story)}`];
  const commits: string[] = [];
  for (const { hash, body } of await git.log([...search, revision])) {
    const lines = body.split("\n");
    if (lines.includes(revertTrailer(story))) break;
    if (lines.some((line) => line.startsWith(`${LANDED}: ${story} `))) commits.unshift(hash);
  }
  return commits;
}
