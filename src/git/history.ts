// A landed commit names its story in trailers, in its message or in a note, so that git alone can tell what has landed.
import { type Commit, type Git, NOTES_REF } from "./git.ts";

const LANDED = "Ralph-Story";
const REVERTED = "Ralph-Revert";
const KEY = "Ralph-Key";

/** What tells a story's commits from all others. */
export interface Lineage {
  id: string;
  key: string;
  /** Release 0.1.0 wrote no key. Such a commit is the story's if it is `recorded`, or has one of these in its subject. */
  subjects: string[];
  recorded: string[];
}

type Named = Pick<Lineage, "id" | "key">;

export function keyTrailer(key: string): string {
  return `${KEY}: ${key}`;
}

/** Returns the trailer by which a landing is found. `tip` is the tip of the story's branch. */
export function landingTrailer(story: string, tip: string): string {
  return `${LANDED}: ${story} ${tip}`;
}

export function landingTrailers({ id, key }: Named, tip: string): string {
  return `${keyTrailer(key)}\n${landingTrailer(id, tip)}`;
}

export function revertTrailers({ id, key }: Named): string {
  return `${keyTrailer(key)}\n${REVERTED}: ${id}`;
}

/** Keeps a commit's trailers in a note. */
export async function noteTrailers(git: Git, commit: string, trailers: string): Promise<void> {
  await git.run(["notes", `--ref=${NOTES_REF}`, "add", "--force", "--file=-", commit], trailers);
}

/** Has git carry those notes along when the operator amends or rebases. Safe to repeat. */
export async function keepNotesThroughRewrites(git: Git): Promise<void> {
  if (!(await git.attempt(["config", "--get", "notes.rewriteRef", `^${NOTES_REF}$`])).ok)
    await git.run(["config", "--add", "notes.rewriteRef", NOTES_REF]);
}

/** Finds the commit on the base that landed the branch at `tip`, if one has. */
export async function landingOf(git: Git, baseTip: string, story: string, tip: string): Promise<string | undefined> {
  if (await git.holds(tip, baseTip)) return undefined;
  const search = ["--fixed-strings", `--grep=${landingTrailer(story, tip)}`];
  return (await git.rememberedLog(["--max-count=1", ...search, baseTip, `^${tip}`]))[0]?.hash;
}

/**
 * Lists the landings under a story's id that are reachable from `revision` and were not reverted, oldest first: its `own`,
 * and those of `others` that had the id.
 */
export async function landingsUnder(
  git: Git,
  revision: string,
  { id, key, subjects, recorded }: Lineage,
): Promise<{ own: string[]; others: Commit[] }> {
  const search = ["--fixed-strings", `--grep=${LANDED}: ${id} `, `--grep=${REVERTED}: ${id}`];
  const isOwn = (commit: Commit) =>
    recorded.includes(commit.hash) ||
    (keyIn(commit) ? keyIn(commit) === key : subjects.some((subject) => commit.subject.includes(subject)));
  const landings: Commit[] = [];
  const reverted = new Set<string>();
  for (const commit of await git.log([...search, revision])) {
    const lines = commit.body.split("\n");
    const whose = isOwn(commit) ? key : (keyIn(commit) ?? "");
    const isRevert = lines.includes(`${REVERTED}: ${id}`);
    // Release 0.1.0 reverted all that had the id.
    if (isRevert && !keyIn(commit)) break;
    if (isRevert) reverted.add(whose);
    else if (!reverted.has(whose) && lines.some((line) => line.startsWith(`${LANDED}: ${id} `)))
      landings.unshift(commit);
  }
  return { own: landings.filter(isOwn).map(({ hash }) => hash), others: landings.filter((each) => !isOwn(each)) };
}

/** Returns the key of the story for which the loop last saved work in `since..tip`, if a commit there says. */
export async function keyOfWork(git: Git, since: string, tip: string): Promise<string | undefined> {
  return (await git.rememberedLog([`${since}..${tip}`])).map(keyIn).find(Boolean);
}

/** Lists the ids that git knows: the names of the branches, and each story that has landed on one. None outside a repository. */
export async function idsInGit(git: Git): Promise<string[]> {
  const { stdout: branches } = await git.attempt(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
  if (branches === "") return [];
  const landings = await git.log(["--branches", `--grep=^${LANDED}: `]);
  return [...branches.split("\n"), ...landings.flatMap((commit) => trailerIn(commit, LANDED) ?? [])];
}

function keyIn(commit: Commit): string | undefined {
  return trailerIn(commit, KEY);
}

/** Returns the first word of a trailer's value. */
function trailerIn({ body }: Commit, name: string): string | undefined {
  return new RegExp(`^${name}: (\\S+)`, "m").exec(body)?.[1];
}
