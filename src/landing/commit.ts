// The steps that make a story's one commit, wherever that is then sent.

import type { BacklogFile } from "../backlog/file.ts";
import { sha256 } from "../base/hash.ts";
import { headAndTail, plain } from "../base/text.ts";
import { withTemporaryChanges } from "../git/checkpoint.ts";
import type { CommitPlan } from "../git/commit.ts";
import { buildCommit } from "../git/commit.ts";
import { changeId } from "../git/diff.ts";
import { noteTrailers } from "../git/history.ts";
import { landingHold } from "../workflow/approval.ts";
import type { Config } from "../workflow/config.ts";
import { HoldError } from "../workflow/hold.ts";
import { wordingOf } from "../workflow/identity.ts";
import { approvalIsOutdated } from "../workflow/next-step.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { Progress } from "../workflow/progress.ts";
import { hasPassedQa } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import { runHook } from "../workspace/commit-hook.ts";
import type { LoopFiles } from "../workspace/loop-files.ts";
import { keepEditsSince, leaveToOperator, noticeNewCommits } from "../workspace/operator-edits.ts";
import { checkTree, heldForChecks } from "../workspace/verify.ts";
import type { CommandContext, StoryContext } from "../workspace/workspace.ts";
import type { Workspaces } from "../workspace/workspaces.ts";

export type Committed = { commit: string; rewritten: string[] };

/** What the pre-commit hook said as it refused. */
export type HookRefusal = { refusal: string };

/** An exit code does not tell a hook that refuses a message from one that could not judge it. */
export const IF_HOOK_IS_BROKEN = "If the hook could not run, have `setup` install what it needs.";

const LONGEST_HOOK_OUTPUT = 3000;

/** Opens an approved story's workspace, and does `steps` there between the events that open and close a landing. */
export async function whileLanding(
  workspaces: Workspaces,
  id: string,
  signal: AbortSignal,
  steps: (context: StoryContext) => Promise<Outcome>,
): Promise<Outcome> {
  const context = await workspaces.open(id, "land", signal);
  const { progress } = context.log.state;
  context.emit({ type: "landing.start", story: id, storyCost: progress.cost });
  try {
    // Without QA's approval, the operator has edited the work since.
    return hasPassedQa(progress) ? await steps(context) : { type: "interrupted" };
  } finally {
    context.emit({ type: "landing.end", story: id });
    await leaveToOperator(context);
  }
}

/**
 * Once the checks have passed, returns the outcome for a story that lacks an approval as it now is: the judges', because the
 * operator has edited it meanwhile, or a person's.
 */
export async function heldForApproval(
  context: StoryContext,
  story: Story,
  config: Config,
): Promise<Outcome | undefined> {
  const { worktree, baseCommit, log } = context;
  if (await keepEditsSince(context, await worktree.tip())) return { type: "interrupted" };
  const change =
    config.landApproval === "ask" ? await changeId(worktree.git, baseCommit, await worktree.tip()) : undefined;
  const id = change && sha256(JSON.stringify([wordingOf(story), change]));
  await log.record({ type: "landing_offered", id });
  const hold = landingHold(story.id, log.state.progress, config);
  return hold && { type: "held", ...hold };
}

/**
 * Has `commit` make the story's commit, and checks whatever hooks changed in it. Returns a setback instead if there is one,
 * or if a person has changed the story or its branch meanwhile: checks and hooks take time, and the person wins.
 */
export async function commitStory<Built extends Committed>(
  context: StoryContext,
  { story, backlog }: { story: Story; backlog: BacklogFile },
  commit: () => Promise<Built | HookRefusal>,
): Promise<Built | Outcome> {
  const built = await withTemporaryChanges(context.worktree, async (): Promise<Built | Outcome> => {
    const made = await commit();
    if ("refusal" in made) return { type: "hook_refused", output: made.refusal };
    return (made.rewritten.length > 0 && ((await checkTree(context)) ?? heldForChecks(context))) || made;
  });
  if ("type" in built) return built;
  if (await noticeNewCommits(context)) return { type: "interrupted" };
  return overruled(backlog, story, context.log.state.progress) ?? built;
}

/** Returns the outcome for a story that a person has changed since it was approved, and undefined for one that is as it was. */
export function overruled(backlog: BacklogFile, story: Story, progress: Progress): Outcome | undefined {
  const now = backlog.find(story.id);
  if (now?.status !== story.status || now.reviewFeedback !== story.reviewFeedback) return { type: "interrupted" };
  // The next step works out whether it is reworded or replaced.
  return approvalIsOutdated(now, progress) ? { type: "interrupted" } : undefined;
}

/** Returns a commit's message with its trailers, or without them and with a note for them, where records are not committed. */
export function withTrailers(
  { areCommitted }: LoopFiles,
  trailers: string,
  write: (trailers?: string) => string,
): Pick<CommitPlan, "message" | "note"> {
  return areCommitted ? { message: write(trailers) } : { message: write(), note: trailers };
}

/** Commits the worktree's index under the user's hooks and signing. Call it within `withTemporaryChanges`. */
export async function commitWithHooks(context: CommandContext, plan: CommitPlan): Promise<Committed | HookRefusal> {
  const limits = { timeout: context.settings().config.limits.command, signal: context.signal };
  const made = await buildCommit(context.worktree, plan, (hook) => runHook(context, hook), limits);
  if ("commit" in made) {
    const { repository } = context.worktree;
    const { note } = plan;
    if (note) await repository.inTurn(() => noteTrailers(repository.git, made.commit, note));
    return made;
  }

  const { by } = made.refused;
  const output = headAndTail(plain(made.refused.output), LONGEST_HOOK_OUTPUT);
  if (by === "pre-commit") return { refusal: output };
  const cause = by
    ? `The ${by} hook refuses the commit message. Set \`commit_message\` in ralph.yaml to a form that it takes. ${IF_HOOK_IS_BROKEN}`
    : "git cannot make the commit. If it is signed, make signing work without a prompt.";
  throw new HoldError(`${cause}\n${output}`, "project");
}
