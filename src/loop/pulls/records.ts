// The changelog and the files that the loop keeps travel in one rolling pull request, so that no story conflicts over them.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { literal } from "../../git/git.ts";
import { committable, tipOf } from "../../git/repository.ts";
import { subjectLine } from "../../workflow/commit-message.ts";
import type { Hold } from "../../workflow/hold.ts";
import { commitIndexOnto, keptPaths } from "../landing/base-commit.ts";
import type { LockedWorkshop } from "../workshop.ts";
import { leave, newWorktree } from "../worktree/lifecycle.ts";
import { formatted, setUp } from "../worktree/project-commands.ts";
import { isDeclined, trackPullRequest } from "./escort.ts";
import {
  followTrunk,
  foreignEdits,
  RECORDS_TITLE,
  RECORDS_TRAILER,
  replaceIfUnchanged,
  takeInAmendments,
} from "./follow.ts";
import { holdFor } from "./look.ts";
import { fetchTrunk, type Online } from "./remote.ts";
import { clearAway, send } from "./send.ts";
import { checkoutId, RECORDS_BRANCH, readSent } from "./sent.ts";

type Files = Map<string, Buffer>;

const WORKTREE = "ralph-records";
const BODY =
  "The backlog, the changelog and the loop's notes as they stand. It holds no code, and ralph-tui replaces its commit as stories land.";

/** One look at the request, if there is one. With "update" it must be sent again. */
export async function followRecords(shop: Online, signal: AbortSignal): Promise<Hold | "update" | undefined> {
  const sent = readSent(shop, RECORDS_BRANCH);
  if (!sent || isDeclined(sent)) return undefined;
  const standing = await trackPullRequest(shop, sent, signal);
  if (standing.next === "wait") return holdFor(shop, sent, standing);
  if (standing.next === "update") return "update";
  if (standing.next === "merged") {
    if (sent.amendment) await takeInAmendments(shop, sent.commit, standing.commit);
    shop.emit({ type: "pr.ended", number: sent.request?.number ?? 0, merged: true });
    await clearAway(shop, RECORDS_BRANCH);
  }
  return undefined;
}

/** Returns false and does nothing if the remote's base holds the files already, or, unless `again`, if they were sent as they are. */
export async function sendRecords(
  shop: Online<LockedWorkshop>,
  signal: AbortSignal,
  { again = false } = {},
): Promise<boolean> {
  const { git } = shop.repository;
  const { parent, files } = await shop.withBase(async () => {
    const parent = await fetchTrunk(shop, signal);
    await followTrunk(shop);
    return { parent, files: await recordsIn(shop) };
  });
  const sent = readSent(shop, RECORDS_BRANCH);
  if (!again && sent?.at && sent.source === hashOf(files)) return false;
  if (await areOn(shop, parent, files)) return false;
  const fork = await git.run(["merge-base", await tipOf(shop.repository, shop.base), parent]);
  const [missed] = await foreignEdits(shop, fork, parent);
  if (missed)
    throw new UserError(
      `Someone has changed ${missed.path} on ${shop.remote.name}, and your checkout lacks that.`,
      EXIT.failed,
    );

  const subject = subjectLine(shop.project.config.commitMessage, { id: "records", title: RECORDS_TITLE });
  const message = `${subject}\n\n${RECORDS_TRAILER}${checkoutId(shop)}\n`;
  const commit = await commitOf(shop, { parent, message, files }, signal);
  if ((await git.changedFiles(parent, commit)).length === 0) return false;
  await send(shop, { branch: RECORDS_BRANCH, commit, parent, message, source: hashOf(files), body: BODY }, signal);
  return true;
}

async function recordsIn(shop: Online): Promise<Files> {
  const pathOf = (path: string) => join(shop.project.root, path);
  const { changelog } = shop.files;
  const changelogs = existsSync(pathOf(changelog)) ? await committable(shop.repository.git, [changelog]) : [];
  return new Map(
    [...(await keptPaths(shop)), ...changelogs].toSorted().map((path) => [path, readFileSync(pathOf(path))]),
  );
}

async function areOn({ repository }: Online, commit: string, files: Files): Promise<boolean> {
  const paths = [...files.keys()];
  if (paths.length === 0) return true;
  const blobs = (await repository.git.run(["hash-object", "--", ...paths])).split("\n");
  const entries = await repository.git.list(["ls-tree", "-z", commit, "--", ...paths.map(literal)]);
  return paths.every((path, index) => entries.some((entry) => entry.endsWith(` ${blobs[index]}\t${path}`)));
}

/** In a worktree, for the user's formatter, hooks and signing. The formatted changelog replaces the one in `files`. */
async function commitOf(
  online: Online,
  plan: { parent: string; message: string; files: Files },
  signal: AbortSignal,
): Promise<string> {
  const { files } = plan;
  // There is no story to show this work under.
  const shop = { ...online, emit: () => {} };
  const { changelog } = shop.files;
  await leave(shop, WORKTREE);
  try {
    const job = { shop, worktree: await newWorktree(shop, WORKTREE), signal };
    await setUp(job);
    const made = await withTemporaryChanges(job.worktree, async () => {
      // The remote's base may have been fetched again since.
      await job.worktree.git.run(["read-tree", "--reset", "-u", plan.parent]);
      const entries = files.get(changelog);
      if (entries) {
        const tidy = Buffer.from(await formatted(job, changelog, entries.toString()));
        await replaceIfUnchanged(join(shop.project.root, changelog), entries, tidy);
        files.set(changelog, tidy);
      }
      return commitIndexOnto(job, { ...plan, pinned: [...files.keys()] });
    });
    if ("refusal" in made) throw new UserError(`The pre-commit hook refuses them:\n${made.refusal}`, EXIT.needsPerson);
    if (made.rewritten.length === 0) return made.commit;
    throw new UserError(
      `A hook adds ${made.rewritten.join(", ")} to their commit, and nobody would review that.`,
      EXIT.needsPerson,
    );
  } finally {
    await leave(shop, WORKTREE);
  }
}

function hashOf(files: Files): string {
  const hash = createHash("sha256");
  for (const [path, content] of files) hash.update(`${path}\0${content.length}\0`).update(content);
  return hash.digest("hex");
}
