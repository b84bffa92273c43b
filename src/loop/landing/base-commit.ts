// How any commit reaches the base, a story's or its revert: with the changelog and the files that the loop keeps.

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { headAndTail, plain } from "../../base/text.ts";
import { buildCommit, type CommitPlan } from "../../git/commit.ts";
import { planFastForward, whyNotFastForward } from "../../git/fast-forward.ts";
import { committable, tipOf } from "../../git/repository.ts";
import { readProgress } from "../../record/read.ts";
import { HoldError } from "../../workflow/hold.ts";
import { criteriaChanged } from "../../workflow/next-step.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story, StoryPatch } from "../../workflow/story.ts";
import { keptPathspecs } from "../loop-files.ts";
import { memoryToCommit } from "../stage/memory.ts";
import type { Job } from "../workshop.ts";
import { type Workshop, wrongBranchReason } from "../workshop.ts";
import { formatted } from "../worktree/project-commands.ts";
import { changeChangelog, readChangelog } from "./changelog.ts";
import { makeMove, type StoryMove } from "./move.ts";
import { filesMovedBy } from "./recovery.ts";

export interface BaseChange {
  story: Story;
  kind: StoryMove["kind"];
  parent: string;
  /** What the commit's copy of the backlog says of the story. */
  patch: StoryPatch;
  message: string;
  editChangelog(text: string): string;
}

export interface BuiltCommit {
  commit: string;
  kept: string[];
  /** False if git ignores it; then it is edited in the operator's checkout instead. */
  holdsChangelog: boolean;
  /** The files that hooks changed. */
  rewritten: string[];
}

const LONGEST_HOOK_OUTPUT = 3000;

/** In a borrowed worktree whose index holds the code. `refusal` is what the pre-commit hook said. */
export async function commitWithRecords(job: Job, change: BaseChange): Promise<BuiltCommit | { refusal: string }> {
  const { shop, worktree } = job;
  const { changelog } = shop.files;
  const files = await keptFiles(shop, change);
  const kept = [...files.keys()];
  const holdsChangelog = (await committable(shop.repository.git, [changelog])).length > 0;
  const entries = holdsChangelog ? change.editChangelog(readChangelog(join(worktree.path, changelog))) : "";
  // Or a format check would fail on the base from this commit on.
  if (entries !== "") files.set(changelog, Buffer.from(await formatted(job, changelog, entries)));

  const made = await commitIndexOnto(job, { parent: change.parent, message: change.message, files, pinned: kept });
  return "commit" in made ? { ...made, kept, holdsChangelog } : made;
}

/** The same, with no files but those of the plan. */
export async function commitIndexOnto(
  { shop, worktree, signal }: Job,
  plan: CommitPlan,
): Promise<Pick<BuiltCommit, "commit" | "rewritten"> | { refusal: string }> {
  const made = await buildCommit(worktree, plan, { timeout: shop.project.config.limits.command, signal });
  if ("commit" in made) return made;

  const { by } = made.refused;
  const output = headAndTail(plain(made.refused.output), LONGEST_HOOK_OUTPUT);
  if (by === "pre-commit") return { refusal: output };
  const cause = by
    ? `The ${by} hook refuses the commit message. Set \`commit_message\` in ralph.yaml to a form that it takes.`
    : "git cannot make the commit. If it is signed, make signing work without a prompt.";
  throw new HoldError(`${cause}\n${output}`, "project");
}

/** Checks and hooks take time, and the person wins. Undefined if the story is still as it was approved. */
export function overruled(shop: Workshop, story: Story): Outcome | undefined {
  const now = shop.backlog.find(story.id);
  if (now?.status !== story.status || now.reviewFeedback !== story.reviewFeedback) return { type: "interrupted" };
  return criteriaChanged(now, readProgress(shop.paths, story.id)) ? { type: "criteria_changed" } : undefined;
}

/** Fast-forwards the base. False if it has moved on since the commit was built. `settleMove` must follow. */
export async function moveBase(
  { shop, signal }: Omit<Job, "worktree">,
  change: BaseChange,
  built: BuiltCommit,
): Promise<boolean> {
  const { repository, base } = shop;
  const { parent } = change;
  const { commit, kept } = built;
  const changed = await filesMovedBy(shop, { parent, commit, kept });
  const obstacle = (await whyNotFastForward(repository, changed)) ?? (await wrongBranchReason(shop));
  const baseMoved = async () => (await tipOf(repository, base)) !== parent;
  if (await baseMoved()) return false;
  if (obstacle) throw new HoldError(obstacle, "checkout", changed);
  signal.throwIfAborted();

  const plan = await planFastForward(repository, { base, parent, commit, kept });
  const refusal = await makeMove(shop, {
    ...plan,
    story: change.story.id,
    status: change.story.status,
    kind: change.kind,
  });
  if (refusal) {
    if (await baseMoved()) return false;
    const kind = refusal.includes("index.lock': File exists") ? "checkout" : "person";
    throw new HoldError(
      `git cannot fast-forward ${base} in your checkout. Mend this, then resume: ${refusal}`,
      kind,
      changed,
    );
  }

  if (!built.holdsChangelog) changeChangelog(shop, change.editChangelog);
  return true;
}

/** The files that the loop keeps and that the operator's checkout has. Ignored files are never committed. */
export async function keptPaths({ repository, files, project }: Workshop): Promise<string[]> {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...keptPathspecs(files)];
  const paths = files.kept.length > 0 ? await repository.git.list(listing) : [];
  return paths.filter((path) => lstatSync(join(project.root, path), { throwIfNoEntry: false })?.isFile());
}

/** As they stand, apart from this story's status and what it adds to the memory. */
async function keptFiles(shop: Workshop, { story, patch, kind }: BaseChange): Promise<Map<string, Buffer>> {
  const contentOf = (path: string) =>
    path === shop.files.backlog ? shop.backlog.preview(story.id, patch) : readFileSync(join(shop.project.root, path));
  const standing = (await keptPaths(shop)).map((path): [string, Buffer] => [path, contentOf(path)]);
  return new Map([...standing, ...(kind === "landed" ? await memoryToCommit(shop, story.id) : [])]);
}
