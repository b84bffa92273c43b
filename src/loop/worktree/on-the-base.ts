// Tells a story's fault from the project's, by trying the same command on the base.
import { join } from "node:path";
import { branchRef } from "../../git/git.ts";
import { type Repository, tipOf } from "../../git/repository.ts";
import { removeWorktree } from "../../git/worktree.ts";
import { readProgress } from "../../record/read.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import { FAILURE_LOG } from "../../workflow/stages.ts";
import { notesIn } from "../loop-files.ts";
import { saveArtifact } from "../planning/artifacts.ts";
import type { Job } from "../workshop.ts";
import { shownAs } from "../workshop.ts";
import { newWorktree } from "./lifecycle.ts";
import { commandsIn, type Failure, failureOf, runCommand, setUp } from "./project-commands.ts";

/** The commands that are known to pass, each with the base's commit. A failure is always tried again. */
const passing = new WeakMap<Repository, Set<string>>();

/** Before an agent starts. Where only the story's own changes break `setup`, the engineer hears of it from the checks. */
export async function prepare(job: Job): Promise<void> {
  const { shop, worktree } = job;
  const failure = await setUp(job);
  if (!failure) return;
  const isUntouched = await worktree.git.isAncestor(worktree.ref, branchRef(shop.trunk));
  if (isUntouched || (await failureOnBase(job, failure.command))) {
    const remedy = "Mend it, or change `setup` or `copy` in ralph.yaml.";
    throw new HoldError(`Setup fails on ${shop.base}, so no story can start. ${remedy} ${failure.account}`, "project");
  }
}

export async function checksFailed(job: Job, failure: Failure): Promise<Outcome> {
  const { shop, worktree } = job;
  // A command that the story itself brought along cannot be expected to work without it.
  const { setup, checks } = commandsIn(shop);
  const onBase = [setup, ...checks].includes(failure.command) ? await failureOnBase(job, failure.command) : undefined;
  if (!onBase) {
    // The cause may lie in what is installed here, so that is renewed.
    worktree.note({ setUpFor: undefined });
    return failedOn(job, failure);
  }

  const { changelog, kept } = shop.files;
  const ours = [changelog, ...kept, ...notesIn(shop.files, shop.project.root)].filter((path) =>
    onBase.output.includes(path),
  );
  if (ours.length > 0) {
    const remedy = "The loop writes those and no agent may, so leave them out of that check, then resume.";
    throw new HoldError(
      `A check fails on ${shop.base} and names ${ours.join(", ")}. ${remedy} ${onBase.account}`,
      "project",
    );
  }
  return failedOn(job, failure, true);
}

/** In the full workflow the whole output is kept, for the validator to read. */
export function failedOn({ shop, worktree }: Job, { account, output, log }: Failure, baseFailsToo = false): Outcome {
  if (readProgress(shop.paths, worktree.branch).planning) saveArtifact(shop, worktree.branch, FAILURE_LOG, log);
  const excuse = baseFailsToo ? `\n\nIt fails on ${shop.base} too, without this story's changes.` : "";
  return { type: "checks_failed", feedback: account + excuse, output, baseFailsToo };
}

/** How `setup`, or then `command`, fails in a fresh worktree, where nothing that the story built can be the cause. */
export async function failureOnBase(job: Job, command: string): Promise<Failure | undefined> {
  const shop = shownAs(job.shop, job.worktree.branch);
  const { repository } = shop;
  const { setup } = commandsIn(shop);
  const known = passing.get(repository) ?? new Set();
  const key = [await tipOf(repository, shop.trunk), setup, command].join("\n");
  if (known.has(key)) return undefined;

  const name = `ralph-base-${job.worktree.branch}`;
  const remove = () => removeWorktree(repository, join(shop.worktrees, name), name);
  await remove();
  try {
    const onBase = { ...job, shop, worktree: await newWorktree(shop, name) };
    const failure = await setUp(onBase, "on the base");
    const run = failure || command === setup ? undefined : await runCommand(onBase, "on the base", command);
    if (failure || run?.ok === false) return run ? failureOf(command, run) : failure;
    passing.set(repository, known.add(key));
    return undefined;
  } finally {
    await remove();
  }
}
