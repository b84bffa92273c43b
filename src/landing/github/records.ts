// The changelog and the files that the loop keeps travel in one rolling pull request, so that no story conflicts over them.

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import type { InTurn } from "../../base/one-at-a-time.ts";
import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { literal } from "../../git/git.ts";
import { tipOf } from "../../git/repository.ts";
import { subjectLine } from "../../workflow/commit-message.ts";
import type { Hold } from "../../workflow/hold.ts";
import { formatted } from "../../workspace/project-commands.ts";
import { setUp } from "../../workspace/setup.ts";
import type { CommandContext } from "../../workspace/workspace.ts";
import type { Workspaces } from "../../workspace/workspaces.ts";
import type { Checkout } from "../checkout.ts";
import { changelogToCommit, keptPaths } from "../checkout.ts";
import { commitWithHooks } from "../commit.ts";
import type { BaseMoves } from "../moves.ts";
import type { GitHubConnection } from "./connection.ts";
import {
  followTrunk,
  foreignEdits,
  RECORDS_TITLE,
  RECORDS_TRAILER,
  replaceIfUnchanged,
  takeInAmendments,
} from "./follow.ts";
import { holdFor, trackPullRequest } from "./poll.ts";
import { deleteBranch, send } from "./send.ts";
import { isDeclined, RECORDS_BRANCH } from "./sent.ts";

type Files = Map<string, Buffer>;

const WORKTREE = "ralph-records";
const BODY =
  "The backlog, the changelog and the loop's notes as they stand. It holds no code, and ralph-tui replaces its commit as stories land.";

/** Polls the request, if there is one. With "update" it must be sent again. */
export async function followRecords(
  github: GitHubConnection,
  signal: AbortSignal,
): Promise<Hold | "update" | undefined> {
  const sent = github.sent.read(RECORDS_BRANCH);
  if (!sent || isDeclined(sent)) return undefined;
  const tracked = await trackPullRequest(github, sent, signal);
  if (tracked.next === "wait") return holdFor(github, sent, tracked);
  if (tracked.next === "update") return "update";
  if (tracked.next === "merged") {
    if (sent.amendment) await takeInAmendments(github, sent.commit, tracked.commit);
    github.emit({ type: "pr.ended", number: sent.request?.number ?? 0, merged: true });
    await deleteBranch(github, RECORDS_BRANCH);
  }
  return undefined;
}

/** Sends the files as they stand. False if the remote's base holds them already or, unless `again`, they were sent as they are. */
export async function sendRecords(
  github: GitHubConnection,
  { moves, workspaces, inTurn }: { moves: BaseMoves; workspaces: Workspaces; inTurn: InTurn },
  signal: AbortSignal,
  { again = false } = {},
): Promise<boolean> {
  const { git } = github.checkout.repository;
  const { parent, files } = await inTurn(async () => {
    const parent = await github.fetchTrunk(signal);
    await followTrunk(github, moves);
    return { parent, files: await recordsIn(github.checkout) };
  });
  const sent = github.sent.read(RECORDS_BRANCH);
  if (!again && sent?.at && sent.source === hashOf(files)) return false;
  if (await areOn(github.checkout, parent, files)) return false;
  const fork = await git.run(["merge-base", await tipOf(github.checkout.repository, github.checkout.base), parent]);
  const [missed] = await foreignEdits(github, fork, parent);
  if (missed)
    throw new UserError(
      `Someone has changed ${missed.path} on ${github.remote.name}, and your checkout lacks that.`,
      EXIT.failed,
    );

  const subject = subjectLine(github.config().commitMessage, { id: "records", title: RECORDS_TITLE }, "chore");
  const message = `${subject}\n\n${RECORDS_TRAILER}${github.sent.checkoutId}\n`;
  // There is no story to show this work under.
  const commit = await workspaces.temporary(WORKTREE, { signal, emit: () => {} }, (context) =>
    commitRecords(context, { parent, message, files }),
  );
  if ((await git.changedFiles(parent, commit)).length === 0) return false;
  await send(github, { branch: RECORDS_BRANCH, commit, parent, message, source: hashOf(files), body: BODY }, signal);
  return true;
}

async function recordsIn(checkout: Checkout): Promise<Files> {
  const pathOf = (path: string) => join(checkout.repository.root, path);
  const changelog = await changelogToCommit(checkout);
  const changelogs = changelog && existsSync(pathOf(changelog)) ? [changelog] : [];
  return new Map(
    [...(await keptPaths(checkout)), ...changelogs].toSorted().map((path) => [path, readFileSync(pathOf(path))]),
  );
}

/** Whether `commit` holds each of the files as it is in the checkout. */
async function areOn({ repository }: Checkout, commit: string, files: Files): Promise<boolean> {
  const paths = [...files.keys()];
  if (paths.length === 0) return true;
  const blobs = (await repository.git.run(["hash-object", "--", ...paths])).split("\n");
  const entries = await repository.git.list(["ls-tree", "-z", commit, "--", ...paths.map(literal)]);
  return paths.every((path, index) => entries.some((entry) => entry.endsWith(` ${blobs[index]}\t${path}`)));
}

/** Commits the files in a worktree, for the user's formatter, hooks and signing. The formatted changelog replaces the one given. */
async function commitRecords(
  context: CommandContext,
  plan: { parent: string; message: string; files: Files },
): Promise<string> {
  const { worktree } = context;
  const { files } = plan;
  const { changelog } = context.settings().files;
  await setUp(context);
  const made = await withTemporaryChanges(worktree, async () => {
    // The remote's base may have been fetched again since.
    await worktree.git.run(["read-tree", "--reset", "-u", plan.parent]);
    const entries = changelog && files.get(changelog);
    if (entries) {
      const tidy = Buffer.from(await formatted(context, changelog, entries.toString()));
      await replaceIfUnchanged(join(worktree.repository.root, changelog), entries, tidy);
      files.set(changelog, tidy);
    }
    return commitWithHooks(context, { ...plan, pinned: [...files.keys()] });
  });
  if ("refusal" in made) throw new UserError(`The pre-commit hook refuses them:\n${made.refusal}`, EXIT.needsPerson);
  if (made.rewritten.length === 0) return made.commit;
  const added = made.rewritten.join(", ");
  throw new UserError(`A hook adds ${added} to their commit, and nobody would review that.`, EXIT.needsPerson);
}

function hashOf(files: Files): string {
  const hash = createHash("sha256");
  for (const [path, content] of files) hash.update(`${path}\0${content.length}\0`).update(content);
  return hash.digest("hex");
}
