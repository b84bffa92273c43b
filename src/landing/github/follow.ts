// Brings the operator's checkout up to the remote's base. Their copies of the loop's files are the live ones, and stay.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import { replaceFile } from "../../base/locked-file.ts";
import { planFastForward, whyNotFastForward } from "../../git/fast-forward.ts";
import { literal, lstatOf } from "../../git/git.ts";
import { mergeFile } from "../../git/merge.ts";
import { tipOf } from "../../git/repository.ts";
import { changelogOf, keptPathspecs } from "../../workspace/loop-files.ts";
import type { Checkout } from "../checkout.ts";
import { awayReason } from "../checkout.ts";
import type { BaseMoves } from "../moves.ts";
import type { GitHubConnection } from "./connection.ts";

export const RECORDS_TITLE = "Update the backlog and the changelog";
/** Marks a commit of the loop's files. Its value names the checkout that sent it. */
export const RECORDS_TRAILER = "Ralph-Records: ";

/** A change to one of the loop's files that did not come from this checkout. */
interface Edit {
  path: string;
  from: string;
  to: string;
}

/** Fast-forwards the checkout, or tells the operator why it cannot. That holds no story, since what is merged is merged. */
export async function followTrunk(github: GitHubConnection, moves: BaseMoves): Promise<void> {
  const obstacle = await tryToFollow(github, moves);
  github.warnOnce(
    "follow",
    obstacle && `${github.checkout.base} in your checkout cannot follow ${github.remote.name}. ${obstacle}`,
  );
}

export async function isBehind({ repository, base, trunk }: Checkout): Promise<boolean> {
  return (await tipOf(repository, base)) !== (await tipOf(repository, trunk));
}

/** Fast-forwards the checkout if it can. Returns what is in the way, if the operator should hear of that. */
async function tryToFollow(github: GitHubConnection, moves: BaseMoves): Promise<string | undefined> {
  const { checkout } = github;
  const { repository, base, trunk } = checkout;
  const { git } = repository;
  const [parent, commit] = await Promise.all([tipOf(repository, base), tipOf(repository, trunk)]);
  if (parent === commit || moves.isUnfinished || (await awayReason(checkout))) return undefined;
  const byHand = "Run `git pull --rebase --autostash` there.";
  if (!(await git.isAncestor(parent, commit))) {
    const problem = "It has commits of its own, which no story or pull request holds.";
    return (await git.isAncestor(commit, parent)) ? `${problem} Push them.` : `${problem} ${byHand}`;
  }

  const records = await changedRecords(github.checkout, parent, commit, "--diff-filter=AM");
  const kept = records.filter((path) => lstatOf(join(repository.root, path))?.isFile());
  const others = (await git.changedFiles(parent, commit)).filter((path) => !kept.includes(path));
  const obstacle = await whyNotFastForward(repository, others);
  // A commit would keep the base from following for good.
  if (obstacle) return obstacle.replace("Commit it, move it,", "Move it,").replace("the story lands", "it follows");
  for (const edit of kept.length > 0 ? await foreignEdits(github, parent, commit) : []) {
    if (kept.includes(edit.path) && !(await takeIn(github.checkout, edit)))
      return `Someone changed the same lines of ${edit.path} there as have changed here. ${byHand}`;
  }

  const refusal = await moves.make({
    ...(await planFastForward(repository, { base, parent, commit, kept })),
    kind: "followed",
  });
  moves.forget();
  return refusal;
}

/** Lists the changes to the loop's files between two commits of the base, but for those that this checkout sent. Oldest first. */
export async function foreignEdits(github: GitHubConnection, from: string, to: string): Promise<Edit[]> {
  const edits: Edit[] = [];
  let start = from;
  for (const ours of [...(await ownRecords(github, from, to)), undefined]) {
    const range = { from: start, to: ours ? `${ours}^` : to };
    edits.push(...(await changedRecords(github.checkout, range.from, range.to)).map((path) => ({ path, ...range })));
    start = ours ?? to;
  }
  return edits;
}

/** Lists the commits of records that this checkout sent. A merge by hand may keep the title alone, and is then taken for one. */
async function ownRecords(github: GitHubConnection, from: string, to: string): Promise<string[]> {
  const search = ["--fixed-strings", `--grep=${RECORDS_TRAILER}`, `--grep=${RECORDS_TITLE}`, "--regexp-ignore-case"];
  const commits = await github.checkout.repository.git.log([
    "--first-parent",
    "--reverse",
    ...search,
    `${from}..${to}`,
  ]);
  return commits
    .filter(({ body }) => !body.includes(RECORDS_TRAILER) || body.includes(RECORDS_TRAILER + github.sent.checkoutId))
    .map(({ hash }) => hash);
}

/** Takes in what someone added to the rolling request. It is merged within this checkout's own commit, so is no foreign edit. */
export async function takeInAmendments(github: GitHubConnection, sent: string, merged: string): Promise<void> {
  for (const path of await changedRecords(github.checkout, sent, merged, "--diff-filter=M")) {
    const isThere = lstatOf(join(github.checkout.repository.root, path))?.isFile();
    if (!isThere || (await takeIn(github.checkout, { path, from: sent, to: merged }))) continue;
    const problem = `Someone changed lines of ${path} in it that have changed here too.`;
    throw new UserError(
      `${problem} Make those lines as \`git show ${merged.slice(0, 7)}:${path}\` has them.`,
      EXIT.failed,
    );
  }
}

/** Lists which of the loop's files, and the changelog, differ between two commits. */
async function changedRecords(
  { repository, files }: Checkout,
  from: string,
  to: string,
  ...flags: string[]
): Promise<string[]> {
  if (from === to) return [];
  const pathspecs = [...keptPathspecs(files), ...changelogOf(files).map(literal)];
  if (pathspecs.length === 0) return [];
  return repository.git.list(["diff", "--name-only", "--no-renames", "-z", ...flags, from, to, "--", ...pathspecs]);
}

/** Merges an edit into the checkout's copy, or the next request with these files would undo it. False on a conflict. */
async function takeIn({ repository, files }: Checkout, { path, from, to }: Edit): Promise<boolean> {
  const at = async (commit: string) =>
    (await repository.git.attempt(["cat-file", "--filters", `${commit}:${path}`])).bytes;
  const [before, after] = [await at(from), await at(to)];
  const file = join(repository.root, path);
  for (;;) {
    const ours = readFileSync(file);
    // The others are prose, where keeping both sides loses nothing.
    const merged = await mergeFile(repository.git, { ours, before, after }, { union: path !== files.backlog });
    if (!merged) return false;
    if (await replaceIfUnchanged(file, ours, merged)) return true;
  }
}

/** Replaces a file under its lock. False if it no longer holds `expected`. */
export function replaceIfUnchanged(file: string, expected: Buffer, content: Buffer): Promise<boolean> {
  return replaceFile(file, () => {
    const from = readFileSync(file);
    return { result: from.equals(expected), from, to: from.equals(expected) ? content : from };
  });
}
