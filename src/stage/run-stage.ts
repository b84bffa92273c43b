// One stage of a story: an agent's run, with the code steps before and after it.

import type { Backend } from "../agent/backend.ts";
import { headAndTail } from "../base/text.ts";
import { findTip } from "../git/repository.ts";
import { outcomeInWords } from "../workflow/describe.ts";
import { wordingOf } from "../workflow/identity.ts";
import { callsForAudit } from "../workflow/next-step.ts";
import type { Outcome } from "../workflow/outcome.ts";
import { outcomeOfError } from "../workflow/outcome.ts";
import type { Stage } from "../workflow/stages.ts";
import { isGate, isHelper, isOptional, rowOf, STAGES } from "../workflow/stages.ts";
import type { Verdict } from "../workflow/verdict.ts";
import { noteIgnoredFiles, setIgnoredFilesAside } from "../workspace/ignored-files.ts";
import { saveWork } from "../workspace/saving.ts";
import {
  checkBeforeJudging,
  checkImplementation,
  droppedFork,
  failedOn,
  keepUpWithBase,
  prepare,
} from "../workspace/verify.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { changedFiles } from "../workspace/workspace.ts";
import { AgentRun } from "./agent-run.ts";
import { withAppIfNeeded } from "./app.ts";
import type { StageHost, StageInput, StageResult } from "./boundary.ts";
import { askedOf } from "./boundary.ts";
import { writeBrief } from "./brief.ts";
import { reviewOf, skip, takeDocument } from "./planning.ts";
import { runStoryCommands } from "./story-commands.ts";
import type { Supervised } from "./supervisor.ts";

const LONGEST_LAST_WORDS = 1500;

/** Runs a stage in `workspace`. A stop or a hold is an outcome like any other; it throws only on a fault that nobody expected. */
export async function runStage(
  input: StageInput,
  workspace: Workspace,
  backend: Backend,
  host: StageHost,
): Promise<StageResult> {
  const { stage, story, progress } = input;
  const tier = rowOf(stage).tier?.({
    planned: story.complexity,
    reported: progress.engineer?.complexity,
    failedAttempts: progress.failedAttempts,
  });
  const run = new AgentRun(
    { ...input, activity: stage, tier, triesCode: rowOf(stage).runsStoryCommands },
    workspace,
    backend,
    host,
  );
  const outcome = await work(run, input).catch((error) => outcomeOfError(error, host.signal));
  const tip = await findTip(workspace.pool.repository, story.id);
  return { outcome, tip, facts: run.log.takeUnsaved(), artifacts: run.artifacts, pictures: run.tryout?.files };
}

async function work(run: AgentRun, input: StageInput): Promise<Outcome> {
  const { stage, startCommit, savedVerdict } = input;
  // The input was gathered for other code.
  if ((await run.context.worktree.tip()) !== startCommit) return { type: "interrupted" };
  // A failure is explained on the code that failed, and a saved verdict is about the code as it is. But neither can be compared
  // with a base that was rewritten.
  const staysPut = (STAGES[stage].when === "failure" || savedVerdict) && !(await droppedFork(run.context));
  const conflict = staysPut ? undefined : await keepUpWithBase(run.context);
  if (conflict) return conflict;

  return run.asStage(async () => {
    if (savedVerdict)
      run.emit({ type: "notice", level: "info", text: "The agent had already finished; going on from its verdict." });
    const result = savedVerdict ?? (await checkFirst(run, input)) ?? (await runAgent(run, input));
    return "type" in result ? result : actOn(run, input, result);
  }, outcomeInWords);
}

/** Runs what must pass before the agent is worth paying. Returns the setback, if there is one. */
async function checkFirst({ context, policy }: AgentRun, { stage, story }: StageInput): Promise<Outcome | undefined> {
  const row = rowOf(stage);
  await prepare(context);
  const setback = row.status === "in_progress" ? undefined : await checkBeforeJudging(context);
  if (setback) return setback;
  const failure = row.runsStoryCommands && (await runStoryCommands(context, story, policy));
  return failure && failedOn(context, failure);
}

/** Returns the agent's verdict, or the outcome if there is none. Either way its work is checkpointed. */
async function runAgent(run: AgentRun, input: StageInput): Promise<Verdict | Outcome> {
  const { stage, story, documents } = input;
  const { context, log } = run;
  const { worktree } = context;
  await noteIgnoredFiles(context);
  const start = await worktree.tip();
  const { progress } = log.state;
  await log.record({
    type: "agent_started",
    stage,
    run: input.run,
    start,
    asked: askedOf(story),
    wording: wordingOf(story),
  });
  try {
    const result = await withAppIfNeeded(context, rowOf(stage), async (app) =>
      run.agent(await writeBrief(run, input, progress, app), app),
    );
    if ("type" in result) return result;
    if (!worktree.isWhole) return { type: "cut_short", stage, reason: "its worktree was deleted" };
    if (result.kind === "cut_short" && isOptional(stage)) return skip(run, story, stage, result.reason);
    if ("text" in result && isOptional(stage)) return skip(run, story, stage, result.text || "it gave no verdict");
    if (result.kind !== "verdict") return withoutVerdict(stage, result);
    if (run.tryout) await log.record({ type: "tried", tryout: run.tryout.evidence });
    await log.record({ type: "verdict_given", verdict: result.verdict, seen: documents.requirements.seen });
    return result.verdict;
  } finally {
    if (worktree.isWhole) await saveWork(context);
  }
}

/** Turns a verdict into the stage's outcome, by what that stage yields. */
async function actOn(run: AgentRun, input: StageInput, verdict: Verdict): Promise<Outcome> {
  const { stage, story } = input;
  const { context } = run;
  const ignored = await setIgnoredFilesAside(context);
  if (isHelper(stage)) return takeDocument(run, { ...input, stage }, verdict);
  if (isGate(stage)) {
    const { artifact } = rowOf(stage);
    const progress = { ...run.log.state.progress, files: await changedFiles(context) };
    if (artifact && progress.planning) context.keep(artifact, reviewOf(verdict));
    const needsAudit = callsForAudit(story, progress, context.settings().config.sensitivePaths);
    return { type: "judged", stage, verdict, criteria: story.acceptance, needsAudit };
  }
  if (STAGES[stage].yields === "diagnosis") return { type: "diagnosed", verdict };
  if (verdict.verdict === "complete") return checkImplementation(context, verdict, ignored);
  return { type: "blocked", reason: verdict.blocked_reason ?? verdict.summary, requires: verdict.requires };
}

function withoutVerdict(stage: Stage, result: Exclude<Supervised, { kind: "verdict" }>): Outcome {
  switch (result.kind) {
    case "cut_short":
      return { type: "cut_short", stage, reason: result.reason };
    case "over_budget":
      return { type: "over_budget", limit: result.limit };
    case "silent":
      return { type: "silent", stage, text: headAndTail(result.text.trim(), LONGEST_LAST_WORDS, "shortened") };
    case "refused":
      return {
        type: "blocked",
        reason: `The model declined this story. Reword it, or name a fallback model. ${result.text}`.trim(),
      };
    case "unavailable":
      return { type: "interrupted" };
  }
}
