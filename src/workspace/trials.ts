// Runs the checks on mixtures of a story and its base, to find out whether the story lowers its bar or proves its change.

import { sha256 } from "../base/hash.ts";
import { headAndTail } from "../base/text.ts";
import { diffOf } from "../git/diff.ts";
import type { Graft } from "../git/graft.ts";
import { graft } from "../git/graft.ts";
import type { ChangedChecks, Proof, Trial } from "../workflow/proof.ts";
import { checkOnce, checkUntilSure, inCleanCheckout } from "./checks.ts";
import type { Swap } from "./diff-checks/change.ts";
import type { DiffFindings } from "./diff-checks/check-diff.ts";
import { commandsIn } from "./project-commands.ts";
import type { StoryContext } from "./workspace.ts";

const LONGEST_DIFF = 4000;

/** Runs the base's definition of the checks on the story's code, if the story changes it. */
export async function tryBaseChecks(
  context: StoryContext,
  { definitions }: DiffFindings,
): Promise<ChangedChecks | undefined> {
  // Where the base has no checks, a story that brings some lowers nothing.
  if (definitions.length === 0 || context.settings().commands.checks.length === 0) return undefined;
  const { worktree, baseCommit: base, redact } = context;
  const commit = await storyWith(context, definitions);
  const { patch } = await diffOf(worktree.git, [commit, await worktree.head()], {});
  const changedLines = patch.split("\n").filter((line) => /^(?:[-+]|Binary|old mode)/.test(line));
  return {
    ...(await trial(context, commit, "base's checks", definitions)),
    id: sha256(changedLines.join("\n"), 16),
    base,
    diff: redact(headAndTail(patch.trim(), LONGEST_DIFF, "shortened")),
  };
}

/** Tries the tests that the story changes as the base has them, and its new tests on the base's code. */
export async function prove(context: StoryContext, findings: DiffFindings, changed?: ChangedChecks): Promise<Proof> {
  const { definitions, tests } = findings;
  // The story's own definition may no longer run those tests. But if the base's fails anyway, that would say nothing of them.
  const swaps = [...(changed && changed.failure === undefined ? definitions : []), ...tests.changed];
  const triesBaseTests = tests.changed.length > 0 && commandsIn(context).checks.length > 0;
  return {
    ...(await tryNewTests(context, findings)),
    baseTests: triesBaseTests
      ? await trial(context, await storyWith(context, swaps), "base's tests", tests.changed)
      : undefined,
  };
}

async function tryNewTests(context: StoryContext, { definitions, testLists, tests }: DiffFindings): Promise<Proof> {
  const { worktree, redact } = context;
  const files = tests.added;
  if (!context.settings().config.proof) return { newTests: "not_run", files };
  if (files.length === 0) return { newTests: "none", files };
  const { checks } = commandsIn(context);
  const canRun = tests.all.some(({ path }) => files.includes(path));
  if (checks.length === 0 || !canRun) return { newTests: "not_run", files };

  // A new test may be run only by the story's own script or target.
  const grafts = [...definitions, ...testLists, ...tests.all].map(
    ({ path, onBase }): Graft => ({ path, text: onBase }),
  );
  const commit = await graft(worktree, await forkOf(context), await worktree.head(), grafts);
  const isAllTests = (await worktree.git.changedFiles(commit, await worktree.head())).length === 0;
  if (isAllTests) return { newTests: "pass_on_base", files };
  const { failure } = await inCleanCheckout(context, (clean) =>
    checkOnce(clean, commit, "new tests on the base", checks),
  );
  if (!failure) return { newTests: "pass_on_base", files };
  return {
    newTests: checks.includes(failure.command) ? "fail_on_base" : "not_run",
    files,
    failure: redact(failure.account),
  };
}

async function trial(
  context: StoryContext,
  commit: string,
  kind: "base's checks" | "base's tests",
  swaps: Swap[],
): Promise<Trial> {
  const { checks } = commandsIn(context);
  const { failure } = await inCleanCheckout(context, (clean) => checkUntilSure(clean, commit, kind, checks));
  return { files: swaps.map(({ path }) => path), failure: failure && context.redact(failure.account) };
}

/** Returns a commit of the story's code, with the base's side of `swaps`. */
async function storyWith(context: StoryContext, swaps: Swap[]): Promise<string> {
  const { worktree } = context;
  const grafts = swaps.map(({ path, onStory }): Graft => ({ path, text: onStory }));
  return graft(worktree, await worktree.head(), await forkOf(context), grafts);
}

async function forkOf({ worktree, baseCommit }: StoryContext): Promise<string> {
  return worktree.git.remembered(["merge-base", baseCommit, await worktree.head()]);
}
