// One stage: an agent's run, with the code steps before and after it.
import type { Outcome } from "../domain/advance.ts";
import { NO_USAGE } from "../domain/cost.ts";
import type { Emit } from "../domain/event.ts";
import { engineerTier, reviewerTier, type Tier } from "../domain/models.ts";
import { sameCriteria } from "../domain/next-step.ts";
import { EXIT } from "../domain/problem.ts";
import type { Progress } from "../domain/progress.ts";
import { STAGES, type Stage } from "../domain/stages.ts";
import type { Story } from "../domain/story.ts";
import { headAndTail } from "../domain/text.ts";
import type { Verdict } from "../domain/verdict.ts";
import { diffOf } from "../git/diff.ts";
import { branchRef } from "../git/git.ts";
import { readProgress, readState } from "../record/read.ts";
import { changeState, noteProgress } from "./apply.ts";
import { briefFor } from "./brief.ts";
import { type Crew, stop } from "./crew.ts";
import { guardFor } from "./guard.ts";
import { checkImplementation, keepUpWithBase } from "./implementation.ts";
import { newRunId, requestFor } from "./run-request.ts";
import { runStoryCommands } from "./story-commands.ts";
import { type Supervised, Supervisor } from "./supervisor.ts";
import { commandsIn, type Job, prepare } from "./verify.ts";
import { enter, filesOf, saveWork } from "./workspace.ts";

const TIER: Record<Stage, (story: Story, progress: Progress) => Tier> = {
  implement: (story, progress) => engineerTier(story.complexity, progress.failedAttempts),
  review: (story, progress) => reviewerTier(story.complexity, progress.engineer?.complexity),
  qa: () => "opus",
};

const LONGEST_LAST_WORDS = 1500;
const NOT_WORTH_READING = [
  ...["*.lock", "*.lockb", "*-lock.json", "*-lock.yaml", "*go.sum", "*.min.js", "*.min.css", "*.map"].map(
    (glob) => `:(exclude)${glob}`,
  ),
  ":(exclude,attr:linguist-generated)",
  ":(exclude,attr:linguist-generated=true)",
];

export async function runStage(crew: Crew, story: Story, stage: Stage, signal: AbortSignal): Promise<Outcome> {
  const { shop } = crew;
  const { id } = story;
  const { role } = STAGES[stage];
  const worktree = await enter(shop, id, stage);
  const job: Job = { shop, worktree, signal };

  const { progress, underway } = readState(shop.paths, id);
  const finished =
    underway?.stage === stage && sameCriteria(underway.criteria, story.acceptance) ? underway : undefined;
  const conflict = stage === "implement" && !finished ? await keepUpWithBase(job) : undefined;
  if (conflict) return conflict;

  const run = finished?.run ?? newRunId(id, role);
  const emit: Emit = (event) => shop.emit({ ...event, story: id, run });
  const request = requestFor(shop, worktree, role, TIER[stage](story, progress));
  const startedAt = Date.now();
  let supervisor: Supervisor | undefined;
  let verdict = finished?.verdict;
  let outcome: Outcome | undefined;

  async function runAgent(): Promise<Outcome | undefined> {
    await prepare(job);
    const guard = guardFor(shop, worktree, emit, story);
    const { results, failure } =
      stage === "qa" ? await runStoryCommands(job, story, guard) : { results: [], failure: undefined };
    const files = await filesOf(shop, id);
    noteProgress(shop, id, () => ({ files, commands: results }));
    if (failure) return { type: "checks_failed", feedback: failure.account, baseFailsToo: false };

    const brief = await writeBrief(job, story, stage, request.scratch);
    const started = { stage, run, start: await worktree.tip(), criteria: story.acceptance };
    changeState(shop, id, { underway: started });
    const onSpend = (cost: number) =>
      noteProgress(shop, id, (so) => ({ cost: so.cost + cost, totalCost: so.totalCost + cost }));
    supervisor = new Supervisor(crew, {
      id,
      run,
      emit,
      guard,
      signal,
      heedsPause: true,
      spentBefore: progress.cost,
      onSpend,
    });
    try {
      const result = await supervisor.run({ ...request, brief, story: id });
      if (!worktree.isWhole) return { type: "cut_short", reason: "its worktree was deleted" };
      if (result.kind !== "verdict") return withoutVerdict(crew, result);
      verdict = result.verdict;
      changeState(shop, id, { underway: { ...started, verdict } });
      return undefined;
    } finally {
      if (worktree.isWhole) await saveWork(shop, worktree, stage);
    }
  }

  emit({
    type: "stage.start",
    stage,
    role,
    model: request.model,
    attempt: progress.failedAttempts + 1,
    storyCost: progress.cost,
  });
  try {
    if (verdict)
      emit({ type: "notice", level: "info", text: "The agent had already finished; going on from its verdict." });
    else outcome = await runAgent();
    outcome ??= verdict ? await withVerdict(job, story, stage, verdict) : { type: "interrupted" };
    return outcome;
  } finally {
    const result = outcome ? resultInWords(outcome) : signal.aborted ? "interrupted" : "could not go on";
    const { cost = 0, usage = NO_USAGE } = supervisor ?? {};
    emit({ type: "stage.end", stage, role, result, verdict, cost, usage, ms: Date.now() - startedAt });
  }
}

async function writeBrief({ shop, worktree }: Job, story: Story, stage: Stage, scratch: string): Promise<string> {
  const { base } = shop;
  const range = [`${branchRef(base)}...${worktree.ref}`];
  const diff = stage === "implement" ? undefined : await diffOf(worktree.git, range, { unread: NOT_WORTH_READING });
  const progress = readProgress(shop.paths, story.id);
  return briefFor(stage, { story, progress, base, scratch, commands: commandsIn(shop, worktree), diff });
}

async function withVerdict(job: Job, story: Story, stage: Stage, verdict: Verdict): Promise<Outcome> {
  if (stage !== "implement") return { type: "judged", verdict, criteria: story.acceptance };
  if (verdict.verdict === "complete") return checkImplementation(job, verdict);
  const known = new Set(job.shop.backlog.read().stories.map(({ id }) => id));
  return {
    type: "blocked",
    reason: verdict.blocked_reason ?? verdict.summary,
    requires: verdict.requires?.filter((id) => known.has(id)),
  };
}

function withoutVerdict(crew: Crew, result: Exclude<Supervised, { kind: "verdict" }>): Outcome {
  switch (result.kind) {
    case "limited":
      return result.outcome;
    case "silent":
      return { type: "silent", text: headAndTail(result.text.trim(), LONGEST_LAST_WORDS, "shortened") };
    case "refused":
      return {
        type: "blocked",
        reason: `The model declined this story. Reword it, or name a fallback model. ${result.text}`.trim(),
      };
    case "unavailable":
      stop(crew, { reason: result.reason, exit: EXIT.failed });
      return { type: "interrupted" };
  }
}

function resultInWords(outcome: Outcome): string {
  if (outcome.type === "judged") return outcome.verdict.verdict;
  if (outcome.type === "cut_short") return `stopped, as ${outcome.reason}`;
  if (outcome.type === "silent") return `no verdict${outcome.text && `; it said: ${outcome.text}`}`;
  return outcome.type === "implemented" ? "complete" : outcome.type.replace("_", " ");
}
