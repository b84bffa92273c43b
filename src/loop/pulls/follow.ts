// Brings the operator's checkout up to the remote's base. Their copies of the loop's files are the live ones, and stay.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import { replaceFile } from "../../base/locked-file.ts";
import { planFastForward, whyNotFastForward } from "../../git/fast-forward.ts";
import { literal, lstatOf } from "../../git/git.ts";
import { mergeFile } from "../../git/merge-file.ts";
import { tipOf } from "../../git/repository.ts";
import { forgetMove, makeMove } from "../landing/move.ts";
import { keptPathspecs } from "../loop-files.ts";
import { type Workshop, wrongBranchReason } from "../workshop.ts";
import { type Online, warnOnce } from "./remote.ts";
import { checkoutId } from "./sent.ts";

export const RECORDS_TITLE = "Update the backlog and the changelog";
/** Its value names the checkout that sent them. */
export const RECORDS_TRAILER = "Ralph-Records: ";

/** A change to one of the loop's files that did not come from this checkout. */
interface Edit {
  path: string;
  from: string;
  to: string;
}

/** What is merged is merged, so a checkout that cannot follow holds no story. The operator is told, and it is tried again. */
export async function followTrunk(shop: Online): Promise<void> {
  const obstacle = await tryToFollow(shop);
  warnOnce(shop, "follow", obstacle && `${shop.base} in your checkout cannot follow ${shop.remote.name}. ${obstacle}`);
}

export async function isBehind({ repository, base, trunk }: Workshop): Promise<boolean> {
  return (await tipOf(repository, base)) !== (await tipOf(repository, trunk));
}

async function tryToFollow(shop: Online): Promise<string | undefined> {
  const { repository, base, project } = shop;
  const { git } = repository;
  const [parent, commit] = await Promise.all([tipOf(repository, base), tipOf(repository, shop.trunk)]);
  if (parent === commit || existsSync(shop.paths.landing) || (await wrongBranchReason(shop))) return undefined;
  const byHand = "Run `git pull --rebase --autostash` there.";
  if (!(await git.isAncestor(parent, commit))) {
    const problem = "It has commits of its own, which no story or pull request holds.";
    return (await git.isAncestor(commit, parent)) ? `${problem} Push them.` : `${problem} ${byHand}`;
  }

  const records = await changedRecords(shop, parent, commit, "--diff-filter=AM");
  const kept = records.filter((path) => lstatOf(join(project.root, path))?.isFile());
  const others = (await git.changedFiles(parent, commit)).filter((path) => !kept.includes(path));
  const obstacle = await whyNotFastForward(repository, others);
  // A commit would keep the base from following for good.
  if (obstacle) return obstacle.replace("Commit it, move it,", "Move it,").replace("the story lands", "it follows");
  for (const edit of kept.length > 0 ? await foreignEdits(shop, parent, commit) : []) {
    if (kept.includes(edit.path) && !(await takeIn(shop, edit)))
      return `Someone changed the same lines of ${edit.path} there as have changed here. ${byHand}`;
  }

  const refusal = await makeMove(shop, {
    ...(await planFastForward(repository, { base, parent, commit, kept })),
    kind: "followed",
  });
  forgetMove(shop);
  return refusal;
}

/** The changes to the loop's files between two commits of the base, but for those that this checkout sent. Oldest first. */
export async function foreignEdits(shop: Workshop, from: string, to: string): Promise<Edit[]> {
  const edits: Edit[] = [];
  let start = from;
  for (const ours of [...(await ownRecords(shop, from, to)), undefined]) {
    const range = { from: start, to: ours ? `${ours}^` : to };
    edits.push(...(await changedRecords(shop, range.from, range.to)).map((path) => ({ path, ...range })));
    start = ours ?? to;
  }
  return edits;
}

/** A merge by hand may keep the title alone, and is then taken for this checkout's. */
async function ownRecords(shop: Workshop, from: string, to: string): Promise<string[]> {
  const search = ["--fixed-strings", `--grep=${RECORDS_TRAILER}`, `--grep=${RECORDS_TITLE}`];
  const listing = ["rev-list", "--first-parent", "--reverse", "--format=%B%x00", ...search, `${from}..${to}`, "--"];
  return (await shop.repository.git.list(listing))
    .filter((entry) => !entry.includes(RECORDS_TRAILER) || entry.includes(RECORDS_TRAILER + checkoutId(shop)))
    .flatMap((entry) => /^commit (\w+)/m.exec(entry)?.[1] ?? []);
}

/** What someone added to the rolling request is merged as part of this checkout's own commit, and so is no foreign edit. */
export async function takeInAmendments(shop: Online, sent: string, merged: string): Promise<void> {
  for (const path of await changedRecords(shop, sent, merged, "--diff-filter=M")) {
    if (!lstatOf(join(shop.project.root, path))?.isFile() || (await takeIn(shop, { path, from: sent, to: merged })))
      continue;
    const problem = `Someone changed lines of ${path} in it that have changed here too.`;
    throw new UserError(
      `${problem} Make those lines as \`git show ${merged.slice(0, 7)}:${path}\` has them.`,
      EXIT.failed,
    );
  }
}

async function changedRecords(
  { repository, files }: Workshop,
  from: string,
  to: string,
  ...flags: string[]
): Promise<string[]> {
  if (from === to) return [];
  const pathspecs = [...keptPathspecs(files), literal(files.changelog)];
  return repository.git.list(["diff", "--name-only", "--no-renames", "-z", ...flags, from, to, "--", ...pathspecs]);
}

/** Or the next request with these files would undo it. False on a conflict. */
async function takeIn({ repository, project, files }: Workshop, { path, from, to }: Edit): Promise<boolean> {
  const at = async (commit: string) =>
    (await repository.git.attempt(["cat-file", "--filters", `${commit}:${path}`])).bytes;
  const [before, after] = [await at(from), await at(to)];
  const file = join(project.root, path);
  for (;;) {
    const ours = readFileSync(file);
    // The others are prose, where keeping both sides loses nothing.
    const merged = await mergeFile(repository.git, { ours, before, after }, { union: path !== files.backlog });
    if (!merged) return false;
    if (await replaceIfUnchanged(file, ours, merged)) return true;
  }
}

export function replaceIfUnchanged(file: string, expected: Buffer, content: Buffer): Promise<boolean> {
  return replaceFile(file, () => {
    const from = readFileSync(file);
    return { result: from.equals(expected), from, to: from.equals(expected) ? content : from };
  });
}
