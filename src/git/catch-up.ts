// Brings a story's branch up to the base. The branch is squashed when it lands, so a merge serves as a rebase.
import { union } from "../base/collections.ts";
import { paragraphs } from "../base/text.ts";
import { HoldError } from "../workflow/hold.ts";
import { commitIndex, withTemporaryChanges } from "./checkpoint.ts";
import { isDropped, writeFork } from "./fork.ts";
import { literal } from "./git.ts";
import { keepOthersCommits } from "./ownership.ts";
import { filesChangedSince } from "./repository.ts";
import {
  CONFLICT_FOLDER,
  droppedByDrivers,
  HOW_TO_RESOLVE,
  keepBothSides,
  unmarkedConflicts,
} from "./unmarked-conflicts.ts";
import type { Worktree } from "./worktree.ts";
import { updateSubmodules } from "./worktree-lifecycle.ts";

const SUBJECT = "Catch up with the base";
/** Starts each line of a commit's message that names a file that conflicted, so that the branch itself remembers them. */
const CONFLICT_LINE = "Conflict: ";
const SINCE_LINE = "Conflicts-Since: ";

interface PastConflicts {
  files: string[];
  /** The commits of the base that the branch held before each of them, the latest first, as far as they are known. */
  since: string[];
}

export interface Conflict {
  files: string[];
  /** What conflicts, and what to do where there are no markers. */
  detail: string;
}

/**
 * Merges the base into the worktree's branch, and returns any conflict, which is committed for the engineer to resolve.
 * Files for which `takeBase` holds are never the story's to change, so the base's version wins there.
 */
export async function catchUp(
  worktree: Worktree,
  baseTip: string,
  takeBase: (path: string) => boolean,
): Promise<Conflict | undefined> {
  const { git, repository, branch, fork } = worktree;
  const tip = await worktree.tip();
  const wasRewritten = fork !== undefined && (await isDropped(repository, fork, baseTip, tip));
  if (!wasRewritten && (await repository.git.holds(tip, baseTip))) {
    if (fork !== baseTip) writeFork(repository, branch, baseTip);
    return undefined;
  }

  return withTemporaryChanges(worktree, async () => {
    // What the operator amended or reset away must not come back with the story, so it is merged as one more change.
    const theirs = wasRewritten ? await git.commitTree(`${baseTip}^{tree}`, [fork], "The base") : baseTip;
    // A conflict that nobody has begun to resolve is merged anew, so that markers never nest.
    const ours = wasRewritten ? tip : await beforeOpenConflicts(worktree, baseTip, tip);
    if (ours !== tip) await git.run(["checkout", "--quiet", "--detach", ours, "--"]);
    const settings = ["-c", "rerere.enabled=false", "-c", "merge.verifySignatures=false"];
    const merged = await git.attempt([...settings, "merge", "--no-commit", "--no-ff", "--no-autostash", theirs]);
    const unmerged = merged.ok ? [] : [...new Set(await git.changedFiles("--diff-filter=U"))];
    if (!merged.ok && unmerged.length === 0)
      throw new HoldError(`Cannot merge the base into ${branch}: ${merged.stderr || merged.stdout}`, "person");

    const merge = { tip: ours, theirs };
    const unmarked = merged.ok ? [] : await unmarkedConflicts(worktree, merge);
    await git.stage(unmerged);
    const differing = await git.changedFiles("--cached", baseTip);
    await git.restore(baseTip, differing.filter(takeBase));
    const cleanlyMerged = differing.filter((path) => !unmerged.includes(path) && !takeBase(path));
    const sides = [...unmarked, ...(await droppedByDrivers(git, merge, cleanlyMerged))].filter(
      ({ path }) => !takeBase(path),
    );
    await keepBothSides(git, merge, sides);

    const marked = unmerged.filter(
      (path) => !takeBase(path) && !sides.some((each) => path.startsWith(`${each.path}~`)),
    );
    const files = union(
      marked,
      sides.map(({ path }) => path),
    );
    // After a rewrite the branch starts anew, without the commits that named its earlier conflicts.
    const earlier: PastConflicts = wasRewritten ? await pastConflicts(worktree, baseTip) : { files: [], since: [] };
    const message = messageFor({ files: union(earlier.files, files), since: union(fork ? [fork] : [], earlier.since) });
    if (wasRewritten) await keepOthersCommits(repository, branch, fork);
    await commitIndex(worktree, message, wasRewritten ? [baseTip] : [tip, baseTip]);
    writeFork(repository, branch, baseTip);
    await updateSubmodules(worktree);

    const account = merged.stdout.split("\n").filter((line) => line.startsWith("CONFLICT"));
    const detail = paragraphs(account.join("\n"), sides.length > 0 && HOW_TO_RESOLVE);
    return files.length > 0 ? { files, detail } : undefined;
  });
}

/** Returns the branch's last commit that is not a catch-up with a conflict. */
async function beforeOpenConflicts({ repository }: Worktree, baseTip: string, tip: string): Promise<string> {
  const commits = await repository.git.rememberedLog(["--first-parent", `${baseTip}..${tip}`]);
  return commits.find(({ subject, body }) => subject !== SUBJECT || !body.includes(CONFLICT_LINE))?.hash ?? tip;
}

/** Returns what is left of the branch's conflicts, if anything: markers, or files in the conflict folder. */
export async function unresolvedConflict(worktree: Worktree, baseCommit: string): Promise<Conflict | undefined> {
  const { git, ref, repository } = worktree;
  const { files: conflicted } = await pastConflicts(worktree, baseCommit);
  if (conflicted.length === 0) return undefined;
  // The attribute `conflict-marker-size` can make markers longer.
  const search = ["grep", "--no-color", "-l", "-z", "-E", "^(<{7,}|>{7,}) ", ref, "--", ...conflicted.map(literal)];
  const marked = (await git.attempt(search)).stdout.split("\0").flatMap((hit) => hit.slice(ref.length + 1) || []);
  const changed = await filesChangedSince(repository, baseCommit, await worktree.tip());
  const waiting = changed.filter((path) => path.startsWith(`${CONFLICT_FOLDER}/`));
  const detail = paragraphs(
    marked.length > 0 && `Conflict markers remain in ${marked.join(", ")}.`,
    waiting.length > 0 && `A conflict is not resolved: ${waiting.join(", ")} is still there. ${HOW_TO_RESOLVE}`,
  );
  return detail ? { files: [...marked, ...waiting], detail } : undefined;
}

/** Reads from the branch's commits what has conflicted since it left the base. */
export async function pastConflicts(worktree: Worktree, baseCommit: string): Promise<PastConflicts> {
  const commits = await worktree.repository.git.rememberedLog([`${baseCommit}..${await worktree.tip()}`]);
  const lines = commits.flatMap(({ body }) => body.split("\n"));
  const named = lines.filter((line) => line.startsWith(`${CONFLICT_LINE}"`) && line.endsWith('"'));
  return {
    files: [...new Set<string>(named.map((line) => JSON.parse(line.slice(CONFLICT_LINE.length))))],
    since: lines.filter((line) => line.startsWith(SINCE_LINE)).map((line) => line.slice(SINCE_LINE.length)),
  };
}

function messageFor({ files, since }: PastConflicts): string {
  const lines = files.map((path) => CONFLICT_LINE + JSON.stringify(path));
  const bases = since.map((commit) => SINCE_LINE + commit);
  return paragraphs(SUBJECT, lines.join("\n"), files.length > 0 && bases.join("\n"));
}
