// One stage of a story: an agent's run, with the code steps before and after it.

import { union } from "../../base/collections.ts";
import { headAndTail } from "../../base/text.ts";
import { readProgress, readState } from "../../record/read.ts";
import { outcomeInWords } from "../../workflow/describe.ts";
import { engineerTier, reviewerTier, type Tier } from "../../workflow/models.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Progress } from "../../workflow/progress.ts";
import { possibleNeeds } from "../../workflow/selection.ts";
import { ARTIFACTS, isHelper, isOptional, STAGES, type Stage } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import { sameCriteria } from "../../workflow/story.ts";
import type { Verdict } from "../../workflow/verdict.ts";
import { changeState, noteProgress } from "../apply.ts";
import type { Crew } from "../crew.ts";
import { saveArtifact } from "../planning/artifacts.ts";
import { reviewOf, skip, takeResult } from "../planning/phases.ts";
import { AgentRun } from "../run/run.ts";
import type { Supervised } from "../run/supervisor.ts";
import type { Job } from "../workshop.ts";
import { enter, saveWork } from "../worktree/lifecycle.ts";
import { failedOn, prepare } from "../worktree/on-the-base.ts";
import { noteIgnoredFiles, setIgnoredFilesAside } from "../worktree/set-aside.ts";
import { briefFor } from "./brief.ts";
import { gatherFacts } from "./facts.ts";
import { checkImplementation, checkUnlessPassed, keepUpWithBase, needsAudit } from "./implementation.ts";
import { runStoryCommands } from "./story-commands.ts";

/** For any other stage, the role's file names the model. */
const TIER: Partial<Record<Stage, (story: Story, progress: Progress) => Tier>> = {
  implement: (story, progress) => engineerTier(story.complexity, progress.failedAttempts),
  diagnose: () => "sonnet",
  review: (story, progress) => reviewerTier(story.complexity, progress.engineer?.complexity),
  audit: () => "opus",
  qa: () => "opus",
};

const LONGEST_LAST_WORDS = 1500;
const LEARNINGS_KEPT = 20;

export async function runStage(crew: Crew, story: Story, stage: Stage, signal: AbortSignal): Promise<Outcome> {
  const { shop } = crew;
  const job: Job = { shop, worktree: await enter(shop, story.id, stage), signal };
  const { progress, underway } = readState(shop.paths, story.id);
  const resumes = underway?.stage === stage && sameCriteria(underway.asked, askedOf(story)) ? underway : undefined;
  // A failure is explained on the code that failed.
  const explains = stage === "diagnose" || stage === "validate";
  const conflict = !explains && !resumes ? await keepUpWithBase(job) : undefined;
  if (conflict) return conflict;

  const run = new AgentRun(crew, job, {
    stage,
    role: STAGES[stage].role,
    tier: TIER[stage]?.(story, progress),
    story,
    resumes,
  });
  return run.asStage(async () => {
    if (run.verdict)
      run.emit({ type: "notice", level: "info", text: "The agent had already finished; going on from its verdict." });
    const result = run.verdict ?? (await runAgent(run, story, stage));
    return "type" in result ? result : actOn(run, story, stage, result);
  }, outcomeInWords);
}

/** The agent's verdict, or the outcome if there is none. Either way its work is checkpointed. */
async function runAgent(run: AgentRun, story: Story, stage: Stage): Promise<Verdict | Outcome> {
  const { job } = run;
  const { shop, worktree } = job;
  await prepare(job);
  const setback = STAGES[stage].status === "in_progress" ? undefined : await checkUnlessPassed(job);
  if (setback) return setback;
  const failure = stage === "qa" ? await runStoryCommands(job, story, run.guard) : undefined;
  if (failure) return failedOn(job, failure);

  if (stage === "implement") {
    // From here on the code may differ from what passed, wherever the story is moved to.
    noteProgress(shop, story.id, () => ({ approved: {}, checkedTree: undefined }));
  }
  await noteIgnoredFiles(job);
  const facts = await gatherFacts(job, story, stage, run.scratch);
  const underway = { stage, run: run.id, start: await worktree.tip(), asked: askedOf(story) };
  changeState(shop, story.id, { underway });
  try {
    const result = await run.agent(briefFor(stage, facts));
    if (!worktree.isWhole) return { type: "cut_short", stage, reason: "its worktree was deleted" };
    if (result.kind === "cut_short" && isOptional(stage)) return skip(run, story, stage, result.reason);
    if ("text" in result && isOptional(stage)) return skip(run, story, stage, result.text || "it gave no verdict");
    if (result.kind !== "verdict") return withoutVerdict(stage, result);

    const { verdict } = result;
    // Read again, since its start has moved if the operator made edits during the run.
    const { progress, underway: now } = readState(shop.paths, story.id);
    const seen = { ...progress.seen, [stage]: facts.requirements.seen, last: facts.requirements.seen };
    const learnings = union(progress.learnings, verdict.learnings ?? []).slice(-LEARNINGS_KEPT);
    changeState(shop, story.id, {
      underway: { ...underway, ...now, verdict },
      progress: { ...progress, seen, learnings },
    });
    return verdict;
  } finally {
    if (worktree.isWhole) await saveWork(shop, worktree, stage);
  }
}

async function actOn(run: AgentRun, story: Story, stage: Stage, verdict: Verdict): Promise<Outcome> {
  const { job } = run;
  const { shop } = job;
  const ignored = await setIgnoredFilesAside(job);
  if (isHelper(stage)) return takeResult(run, story, stage, verdict);
  if (stage === "review" && readProgress(shop.paths, story.id).planning)
    saveArtifact(shop, story.id, ARTIFACTS.review, reviewOf(verdict));
  if (stage === "diagnose") return { type: "diagnosed", verdict };
  if (stage !== "implement") {
    return { type: "judged", stage, verdict, criteria: story.acceptance, needsAudit: await needsAudit(shop, story) };
  }
  if (verdict.verdict === "complete") return checkImplementation(job, verdict, ignored);
  const requires = verdict.requires && possibleNeeds(shop.backlog.read(), story.id, verdict.requires);
  return { type: "blocked", reason: verdict.blocked_reason ?? verdict.summary, requires };
}

/** A verdict answers these. If a person has changed them since, it is not taken up again. */
function askedOf({ acceptance, reviewFeedback }: Story): string[] {
  return [...acceptance, reviewFeedback];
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
