// Holds a story's code to the definition of done. What an agent says of it counts for nothing here.
// Each function returns the setback that it found, or undefined if the code passes.

import { listing } from "../base/text.ts";
import { catchUp, unresolvedConflict } from "../git/catch-up.ts";
import { sidesOf } from "../git/change.ts";
import { editedSubmodules, withTemporaryChanges } from "../git/checkpoint.ts";
import { isDropped } from "../git/fork.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import { closeIfNeedless } from "../workflow/edits.ts";
import { HoldError } from "../workflow/hold.ts";
import type { Outcome } from "../workflow/outcome.ts";
import { checksHold, newTestsInWords, unapprovedChecks } from "../workflow/proof.ts";
import { FAILURE_LOG } from "../workflow/stages.ts";
import type { Verdict } from "../workflow/verdict.ts";
import type { Checked, CleanContext } from "./checks.ts";
import { checkUntilSure, failureOnBase, inCleanCheckout, takeFixes } from "./checks.ts";
import { checkDiff } from "./diff-checks/check-diff.ts";
import { changelogOf, isProtected, notesIn } from "./loop-files.ts";
import { risksToOperator } from "./operator-risks.ts";
import type { Failure } from "./project-commands.ts";
import { commandsIn, format, runCommand } from "./project-commands.ts";
import { setProtectedFilesAside } from "./protected-files.ts";
import { setUp } from "./setup.ts";
import { prove, tryBaseChecks } from "./trials.ts";
import { differingFiles, linksIntoCheckout } from "./untracked-files.ts";
import type { StoryContext } from "./workspace.ts";
import { changedFiles } from "./workspace.ts";

const MOST_NAMED = 15;

/** Returns how `commands` fared on the code of `commit`, if they have been run on it already. */
export type KnownResult = (commit: string, commands: ProjectCommands) => Promise<Checked | undefined>;

/** Returns the commit that the branch last took in, if the base has dropped it. The two may then have none left in common. */
export async function droppedFork({ worktree, baseCommit }: StoryContext): Promise<string | undefined> {
  const { repository, fork } = worktree;
  return fork && (await isDropped(repository, fork, baseCommit, await worktree.tip())) ? fork : undefined;
}

/** Merges what has reached the base since the branch left it. */
export async function keepUpWithBase(context: StoryContext): Promise<Outcome | undefined> {
  await setProtectedFilesAside({ ...context, baseCommit: (await droppedFork(context)) ?? context.baseCommit });
  const { files } = context.settings();
  const conflict = await catchUp(context.worktree, context.baseCommit, (path) => isProtected(files, path));
  return conflict && { type: "conflict", ...conflict };
}

/** Formats and checks what an engineer has made, and returns the outcome. `ignored` says which files had to be set aside. */
export async function checkImplementation(context: StoryContext, verdict: Verdict, ignored?: string): Promise<Outcome> {
  const { worktree, log } = context;
  const submodules = await editedSubmodules(worktree);
  if (submodules.length > 0) {
    const reason = `The work changes the submodule ${submodules.join(", ")}, which the loop cannot land. Commit it there yourself, from ${worktree.path}.`;
    return { type: "blocked", reason };
  }

  const files = await changedFiles(context);
  if (files.length === 0)
    return ignored ? { type: "refused", feedback: ignored } : { type: "nothing_changed", verdict };
  await log.record({ type: "built", files, verdict });
  const unresolved = await unresolvedConflict(worktree, context.baseCommit);
  if (unresolved) return { type: "refused", feedback: unresolved.detail };

  const commands = commandsIn(context);
  if (context.settings().commands.checks.length === 0 && commands.checks.length > 0)
    context.emit({ type: "loop.commands", ...commands });
  const setupFailure = await setUp(context);
  if (setupFailure) return checksFailed(context, setupFailure);
  await format(context, files);
  const setback = await checkTree(context, files);
  if (setback)
    return ignored && "feedback" in setback ? { ...setback, feedback: `${ignored}\n\n${setback.feedback}` } : setback;
  if (ignored) await log.record({ type: "warned", warning: ignored });
  // The formatter may have undone all there was.
  return { type: (await changedFiles(context)).length > 0 ? "implemented" : "nothing_changed", verdict };
}

/**
 * Runs the checks before a judge is paid, unless the code has passed them. With several stories at a time the base keeps moving,
 * so a catch-up alone is left for the landing to check.
 */
export async function checkBeforeJudging(context: StoryContext): Promise<Outcome | undefined> {
  const { checkedTree, proof, unreviewed } = context.log.state.progress;
  const hasPassed = checkedTree !== undefined && proof !== undefined && unreviewed.length === 0;
  const canWait = hasPassed && context.settings().config.concurrency > 1;
  return (await whyNotCheck(context)) ?? (canWait ? undefined : checkUnlessPassed(context));
}

/** Runs the checks before a landing, unless this very code has passed them. */
export async function checkBeforeLanding(context: StoryContext, known?: KnownResult): Promise<Outcome | undefined> {
  return (await whyNotCheck(context)) ?? checkUnlessPassed(context, known);
}

async function whyNotCheck(context: StoryContext): Promise<Outcome | undefined> {
  // Only a crash just after a conflicting merge gets markers this far.
  const unresolved = await unresolvedConflict(context.worktree, context.baseCommit);
  if (unresolved) return { type: "conflict", ...unresolved };
  if ((await changedFiles(context)).length > 0) return undefined;
  const reason = `${context.settings().base} already holds all that the story changes, so there is nothing to land. ${closeIfNeedless(context.worktree.branch)}`;
  return { type: "blocked", reason };
}

/** Runs the checks unless this very code has passed these very ones. It has not after a catch-up or a judge's new test. */
async function checkUnlessPassed(context: StoryContext, known?: KnownResult): Promise<Outcome | undefined> {
  const { worktree } = context;
  const { progress } = context.log.state;
  const { checkedTree, checks, unreviewed, proof } = progress;
  const passed = checks.map(({ command }) => command);
  // Without a proof the checks ran under an earlier release, among the agent's files.
  const isSameTree = proof !== undefined && checkedTree === (await worktree.tree());
  // The operator may have made the same change to the checks on the base.
  const isSameBar = (unapprovedChecks(progress)?.base ?? context.baseCommit) === context.baseCommit;
  if (isSameTree && isSameBar && commandsIn(context).checks.every((check) => passed.includes(check))) return undefined;
  if (unreviewed.length > 0) await format(context, unreviewed);
  return checkTree(context, [], known);
}

/** Returns the hold on a story whose checks a person has yet to approve. */
export function heldForChecks({ worktree, log }: StoryContext): Outcome | undefined {
  const hold = checksHold(worktree.branch, log.state.progress);
  return hold && { type: "held", ...hold };
}

/** Checks the diff of the worktree's HEAD, runs the project's checks on that commit, and records the evidence. */
export async function checkTree(
  context: StoryContext,
  fixable: string[] = [],
  known?: KnownResult,
): Promise<Outcome | undefined> {
  const { worktree, log } = context;
  const files = await changedFiles(context);
  const change = { files, ...sidesOf(worktree.git, context.baseCommit, files) };
  const isConfined = context.pool.sandbox.bounds !== undefined;
  const findings = await checkDiff(change, context.settings().config, commandsIn(context), { isConfined });
  const warnings = [...findings.warnings, ...(await risksToOperator(context, change))];
  await log.record({ type: "diff_checked", files: change.files, warnings: context.redact(warnings) });
  const refusals = [...findings.refusals, ...linksIntoCheckout(worktree, change.files).map(refuseLink)];
  if (refusals.length > 0) return { type: "refused", feedback: refusals.join("\n\n") };

  const result = await known?.(await worktree.head(), commandsIn(context));
  const { checks, failure } = result ?? (await runChecks(context, fixable));
  await log.record({ type: "checks_ran", checks });
  if (failure) return checksFailed(context, failure);

  const changedChecks = await tryBaseChecks(context, findings);
  // What the tests show changes with the engineer's work, and not with each catch-up.
  const { proof: earlier } = log.state.progress;
  const isKnown = earlier && (earlier.newTests !== "none" || findings.tests.added.length === 0);
  const proof = isKnown ? earlier : await prove(context, findings, changedChecks);
  const wasTried = proof.newTests === "fail_on_base" || proof.newTests === "pass_on_base";
  if (wasTried && !isKnown)
    context.emit({ type: "notice", level: "info", story: worktree.branch, text: newTestsInWords(proof) });
  await log.record({ type: "proven", tree: await worktree.tree(), proof, changedChecks });
  return undefined;
}

function refuseLink(path: string): string {
  return `${path} is a link into the operator's checkout, which a clone does not have. Make it a relative link within the project.`;
}

/** Runs the checks on the worktree's HEAD, in a clean checkout. What they fix in `fixable` comes onto the story's branch. */
async function runChecks(context: StoryContext, fixable: string[]): Promise<Checked> {
  const { worktree } = context;
  const { setup, checks } = commandsIn(context);
  // The story's own worktree has been set up on this code, and nothing would use a second installation.
  if (checks.length === 0) return { checks: [], failure: setup ? await setUp(context) : undefined };
  const commit = await worktree.head();
  return inCleanCheckout(context, async (clean) => {
    const checked = await checkUntilSure(clean, commit, "check", checks);
    if (checked.failure) return { ...checked, failure: await blameIgnoredFiles(context, clean, checked.failure) };
    const fixed = await takeFixes(clean, commit, fixable);
    const isTaken = fixed && (await worktree.git.attempt(["merge", "--quiet", "--ff-only", fixed.commit])).ok;
    return isTaken ? fixed : checked;
  });
}

/** Adds to a failure that it passes among the agent's own files, if it does, and names those that make the difference. */
async function blameIgnoredFiles(context: StoryContext, clean: CleanContext, failure: Failure): Promise<Failure> {
  const { worktree } = context;
  const files = await differingFiles(worktree, clean.worktree, failure.log);
  if (files.length === 0) return failure;
  const run = await withTemporaryChanges(worktree, () => runCommand(context, "in the worktree", failure.command));
  if (!run.ok) return failure;
  // If an installed package was edited, setup puts it back.
  worktree.note({ setUpFor: undefined });
  const cause = `A check fails in a clean checkout of your work, though it passes in your worktree. These files differ there, and cannot land, since git ignores them or \`setup\` made them: ${listing(files, MOST_NAMED)}.`;
  return { ...failure, account: `${cause} Make the change in tracked files instead.\n\n${failure.account}` };
}

/** Runs `setup`, and pauses the loop if it fails on the base. Where only the story breaks it, the checks will say so. */
export async function prepare(context: StoryContext): Promise<void> {
  const { worktree } = context;
  const failure = await setUp(context);
  if (!failure) return;
  const isUntouched = await worktree.git.isAncestor(worktree.ref, context.baseCommit);
  if (isUntouched || (await failureOnBase(context, failure.command))) {
    const cause = `Setup fails on ${context.settings().base}, so no story can start.`;
    throw new HoldError(
      `${cause} Mend it, or change \`setup\` or \`copy\` in ralph.yaml. ${failure.account}`,
      "project",
    );
  }
}

/** Finds out whether a failure is the story's or the project's, by trying the same command on the base. */
async function checksFailed(context: StoryContext, failure: Failure): Promise<Outcome> {
  const { worktree } = context;
  const { commands, files, base } = context.settings();
  // A command that the story itself brought along cannot be expected to work without it.
  const isProjects = [commands.setup, ...commands.checks].includes(failure.command);
  const onBase = isProjects ? await failureOnBase(context, failure.command) : undefined;
  if (!onBase) return failedOn(context, failure);

  const ours = [...changelogOf(files), ...files.kept, ...notesIn(files, worktree.path)];
  const named = ours.filter((path) => onBase.output.includes(path));
  if (named.length === 0) return failedOn(context, failure, true);
  const remedy = "The loop writes those and no agent may, so leave them out of that check, then resume.";
  throw new HoldError(`A check fails on ${base} and names ${named.join(", ")}. ${remedy} ${onBase.account}`, "project");
}

/** Makes an outcome of a failed command. In the full workflow its whole output is kept, for the validator to read. */
export function failedOn(context: StoryContext, { account, output, log }: Failure, baseFailsToo = false): Outcome {
  if (context.log.state.progress.planning) context.keep(FAILURE_LOG, log);
  const excuse = baseFailsToo ? `\n\nIt fails on ${context.settings().base} too, without this story's changes.` : "";
  return { type: "checks_failed", feedback: account + excuse, output, baseFailsToo };
}
