// What becomes of the result of a role that works for a later one: a file in the task folder, and an outcome.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { readNotebook } from "../../backlog/notebook.ts";
import { oneLine } from "../../base/text.ts";
import { readProgress } from "../../record/read.ts";
import { bytesOf, capped } from "../../workflow/delegation.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { PhaseResult } from "../../workflow/planning.ts";
import {
  ARTIFACTS,
  type Helper,
  isOptional,
  type OptionalStage,
  researchArtifact,
  STAGES,
} from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import { reportOf, type Verdict } from "../../workflow/verdict.ts";
import type { AgentRun } from "../run/run.ts";
import { saveArtifact } from "./artifacts.ts";
import { researchFile, saveResearch } from "./research.ts";

const MOST_SUBJECTS = 3;

export async function takeResult(run: AgentRun, story: Story, stage: Helper, verdict: Verdict): Promise<Outcome> {
  const { shop, worktree } = run.job;
  if (verdict.verdict === "blocked") {
    const reason = verdict.blocked_reason ?? verdict.summary;
    return isOptional(stage) ? skip(run, story, stage, reason) : { type: "blocked", reason };
  }

  const document = verdict.report || verdict.summary;
  switch (stage) {
    case "analyse":
      keep(run, stage, ARTIFACTS[stage], document);
      return planned({ phase: stage, ...sortSubjects(run, verdict.research ?? []) });
    case "explore":
      keep(run, stage, ARTIFACTS[stage], document);
      return planned({ phase: stage });
    case "research": {
      const [subject = story.title] = readProgress(shop.paths, story.id).planning?.toResearch ?? [];
      const report = basename(saveResearch(shop, subject, document));
      keep(run, stage, researchArtifact(report), document);
      return planned({ phase: stage, report });
    }
    case "load":
      keep(run, stage, ARTIFACTS[stage], document);
      return planned({ phase: stage, commit: await worktree.tip() });
    case "plan": {
      const { bytes } = keep(run, stage, ARTIFACTS[stage], document);
      const files = verdict.changes?.map(({ path }) => path.replace(/^\.\//, ""));
      return planned({ phase: stage, files, bytes });
    }
    case "review_plan": {
      const objection = verdict.verdict === "rejected" ? verdict.feedback : undefined;
      const { text } = keep(run, stage, ARTIFACTS[stage], reviewOf(verdict), objection);
      return planned({ phase: stage, objection: objection && text });
    }
    case "validate":
      return { type: "condensed", text: keep(run, stage, ARTIFACTS[stage], document).text };
    case "verify":
      keep(run, stage, ARTIFACTS[stage], document);
      return { type: "verified", criteria: story.acceptance };
  }
}

/** The story can do without this role's result, so it goes on with a note. */
export function skip(run: AgentRun, story: Story, stage: OptionalStage, reason: string): Outcome {
  const text = `${STAGES[stage].who} is skipped: ${oneLine(reason, 300)}`;
  run.emit({ type: "notice", level: "warning", text });
  if (stage === "research") return planned({ phase: stage });
  if (stage === "validate") return { type: "condensed" };
  saveArtifact(run.job.shop, story.id, ARTIFACTS.verify, text);
  return { type: "verified", criteria: story.acceptance };
}

export function reviewOf(verdict: Verdict): string {
  return `Verdict: ${verdict.verdict}\n\n${reportOf(verdict)}`;
}

function planned(result: PhaseResult): Outcome {
  return { type: "planned", ...result };
}

/** Saves the whole document. Returns its size, and as much of it, or of the `part` that is handed on, as the role may return. */
function keep(
  run: AgentRun,
  stage: Helper,
  name: string,
  document: string,
  part?: string,
): { text: string; bytes: number } {
  const { shop, worktree } = run.job;
  const { role } = STAGES[stage];
  const file = join(shop.paths.task(worktree.branch), name);
  const saved = saveArtifact(shop, worktree.branch, name, document);
  const { text, isCut } = capped(role, part ?? saved, file);
  const figures = { keptBytes: run.keptBytes, returnedBytes: bytesOf(text) };
  run.emit({ type: "context.delegated", role, ...figures, file: isCut ? file : undefined });
  return { text, bytes: bytesOf(saved) };
}

/** A subject that has a report, from whichever story, is not looked up again. */
function sortSubjects(run: AgentRun, subjects: string[]): { toResearch: string[]; research: string[] } {
  const { shop, worktree } = run.job;
  const fileOf = (subject: string) =>
    subject.endsWith(".md") && existsSync(join(shop.files.research, basename(subject)))
      ? join(shop.files.research, basename(subject))
      : researchFile(shop, subject);
  const byFile = [...new Map(subjects.filter(Boolean).map((subject) => [fileOf(subject), subject]))];
  const toResearch: string[] = [];
  const research: string[] = [];
  for (const [file, subject] of byFile.slice(0, MOST_SUBJECTS)) {
    if (existsSync(file)) {
      saveArtifact(shop, worktree.branch, researchArtifact(basename(file)), readNotebook(file));
      research.push(basename(file));
      run.emit({ type: "notice", level: "info", text: `The research in ${file} is reused.` });
    } else toResearch.push(subject);
  }
  return { toResearch, research };
}
