// The code steps around an engineer's work. What the engineer says of it counts for nothing here.

import { catchUp, unresolvedFiles } from "../../git/catch-up.ts";
import { sidesOf } from "../../git/change.ts";
import { editedSubmodules } from "../../git/checkpoint.ts";
import { tipOf } from "../../git/repository.ts";
import { readProgress } from "../../record/read.ts";
import { callsForAudit } from "../../workflow/next-step.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import type { Verdict } from "../../workflow/verdict.ts";
import { checkDiff } from "../../workspace/diff-checks/check-diff.ts";
import { noteProgress } from "../apply.ts";
import { isProtected } from "../loop-files.ts";
import type { Job, Workshop } from "../workshop.ts";
import { filesOf } from "../worktree/lifecycle.ts";
import { checksFailed } from "../worktree/on-the-base.ts";
import { commandsIn, format, runChecks, setUp } from "../worktree/project-commands.ts";
import { setProtectedFilesAside } from "../worktree/set-aside.ts";

/** Merges what has reached the base since the branch left it. Undefined unless that conflicts. */
export async function keepUpWithBase(job: Job, baseTip?: string): Promise<Outcome | undefined> {
  const { shop, worktree } = job;
  const tip = baseTip ?? (await tipOf(shop.repository, shop.trunk));
  await setProtectedFilesAside(job, tip);
  const conflict = await catchUp(worktree, tip, (path) => isProtected(shop.files, path));
  return conflict && { type: "conflict", ...conflict };
}

/** `ignored` says which of the engineer's files had to be set aside, if any. */
export async function checkImplementation(job: Job, verdict: Verdict, ignored?: string): Promise<Outcome> {
  const { shop, worktree } = job;
  const story = worktree.branch;
  const submodules = await editedSubmodules(worktree);
  if (submodules.length > 0) {
    const reason = `The work changes the submodule ${submodules.join(", ")}, which the loop cannot land. Commit it there yourself, from ${worktree.path}.`;
    return { type: "blocked", reason };
  }

  const files = await filesOf(shop, story);
  if (files.length === 0)
    return ignored ? { type: "refused", feedback: ignored } : { type: "nothing_changed", verdict };
  noteProgress(shop, story, () => ({ files, engineer: verdict }));
  const unresolved = await unresolvedFiles(worktree, shop.trunk);
  if (unresolved.length > 0) {
    return { type: "refused", feedback: `Conflict markers remain in ${unresolved.join(", ")}.` };
  }

  const commands = commandsIn(shop, worktree);
  if (commandsIn(shop).checks.length === 0 && commands.checks.length > 0)
    shop.emit({ type: "loop.commands", ...commands });
  const setupFailure = await setUp(job);
  if (setupFailure) return checksFailed(job, setupFailure);
  await format(job, files);
  const setback = await checkTree(job, files);
  if (setback)
    return ignored && "feedback" in setback ? { ...setback, feedback: `${ignored}\n\n${setback.feedback}` } : setback;
  if (ignored) noteProgress(shop, story, ({ warnings }) => ({ warnings: [...warnings, ignored] }));
  // The formatter may have undone all there was.
  return { type: (await filesOf(shop, story)).length > 0 ? "implemented" : "nothing_changed", verdict };
}

/**
 * Before a judge is paid, and before landing: the checks run again whenever the code is not code that passed these very
 * checks, as after a catch-up, a judge's new test, or work that no engineer's stage has seen.
 */
export async function checkUnlessPassed(job: Job): Promise<Outcome | undefined> {
  const { shop, worktree } = job;
  // Only a crash just after a conflicting merge gets markers this far.
  const unresolved = await unresolvedFiles(worktree, shop.trunk);
  if (unresolved.length > 0) return { type: "conflict", files: unresolved, detail: "" };
  if ((await filesOf(shop, worktree.branch)).length === 0) {
    return {
      type: "blocked",
      reason: `${shop.base} already holds all that the story changes, so there is nothing to land.`,
    };
  }

  const { checkedTree, checks, unreviewed } = readProgress(shop.paths, worktree.branch);
  const passed = checks.map(({ command }) => command);
  const isSameTree = checkedTree === (await worktree.tree());
  if (isSameTree && commandsIn(shop, worktree).checks.every((check) => passed.includes(check))) return undefined;
  if (unreviewed.length > 0) await format(job, unreviewed);
  return checkTree(job);
}

/** Holds the worktree's HEAD to the definition of done, and records the evidence. Undefined if it passes. */
export async function checkTree(job: Job, fixable: string[] = []): Promise<Outcome | undefined> {
  const { shop, worktree } = job;
  const story = worktree.branch;
  const change = {
    files: await filesOf(shop, story),
    ...sidesOf(worktree.git, await tipOf(shop.repository, shop.trunk)),
  };
  const { refusals, warnings } = await checkDiff(change, shop.project.config, commandsIn(shop, worktree));
  noteProgress(shop, story, () => ({ files: change.files, warnings: shop.redact(warnings), checkedTree: undefined }));
  if (refusals.length > 0) return { type: "refused", feedback: refusals.join("\n\n") };

  const { checks, failure } = await runChecks(job, fixable);
  const tree = await worktree.tree();
  noteProgress(shop, story, () => ({ checks, checkedTree: failure ? undefined : tree }));
  return failure && checksFailed(job, failure);
}

export async function needsAudit(shop: Workshop, story: Story): Promise<boolean> {
  const progress = { ...readProgress(shop.paths, story.id), files: await filesOf(shop, story.id) };
  return callsForAudit(story, progress, shop.project.config.sensitivePaths);
}
