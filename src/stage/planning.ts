// The documents of the full workflow: what becomes of each helper's result, and how much of it later stages are shown.
// Briefs are written from these, never from another agent's history.

import { basename, join } from "node:path";
import { oneLine } from "../base/text.ts";
import type { Worktree } from "../git/worktree.ts";
import { capped } from "../workflow/delegation.ts";
import { MEMORY_BYTES } from "../workflow/memory.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { PhaseResult, Planning } from "../workflow/planning.ts";
import type { Helper, OptionalStage, StageWithArtifact } from "../workflow/stages.ts";
import { isOptional, researchArtifact, STAGES } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import type { Verdict } from "../workflow/verdict.ts";
import { reportOf } from "../workflow/verdict.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { AgentRun } from "./agent-run.ts";
import type { StageInput } from "./boundary.ts";
import { reportName } from "./research.ts";

/** What earlier stages hand on. Each text is within its role's size, and "" if there is none yet. */
export interface HandedOn {
  /** Where the agent can read the whole of each. */
  folder: string;
  problem: string;
  exploration: string;
  research: string[];
  context: string;
  plan: string;
  verification: string;
}

const MOST_SUBJECTS = 3;
const HEADING = /^#{1,4} +[`*]*(?:\.\/)?([^\s`*:]+)/;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;

/** Keeps a helper's document in the task folder, and returns the stage's outcome. */
export async function takeDocument(
  run: AgentRun,
  input: StageInput & { stage: Helper },
  verdict: Verdict,
): Promise<Outcome> {
  const { stage, story, progress } = input;
  if (verdict.verdict === "blocked") {
    const reason = verdict.blocked_reason ?? verdict.summary;
    return isOptional(stage) ? skip(run, story, stage, reason) : { type: "blocked", reason };
  }

  const document = verdict.report || verdict.summary;
  if (stage === "research") {
    const report = basename(run.research.save(progress.planning?.toResearch[0] ?? story.title, document));
    keep(run, stage, researchArtifact(report), document);
    return planned({ phase: stage, report });
  }
  if (stage === "review_plan") {
    const objection = verdict.verdict === "rejected" ? verdict.feedback : undefined;
    const { text } = keep(run, stage, STAGES[stage].artifact, reviewOf(verdict), objection);
    return planned({ phase: stage, objection: objection && text });
  }

  const { text, bytes } = keep(run, stage, STAGES[stage].artifact, document);
  switch (stage) {
    case "analyse":
      return planned({ phase: stage, ...sortSubjects(run, input, verdict.research ?? []) });
    case "explore":
      return planned({ phase: stage });
    case "load":
      return planned({ phase: stage, commit: await run.context.worktree.tip() });
    case "plan":
      return planned({ phase: stage, bytes, files: verdict.changes?.map(({ path }) => path.replace(/^\.\//, "")) });
    case "validate":
      return { type: "condensed", text };
    case "verify":
      return { type: "verified", criteria: story.acceptance };
  }
}

/** Returns the outcome of a stage that the story can do without, and says why it does. */
export function skip(run: AgentRun, story: Story, stage: OptionalStage, reason: string): Outcome {
  const text = `${STAGES[stage].who} is skipped: ${oneLine(reason, 300)}`;
  run.emit({ type: "notice", level: "warning", text });
  if (stage === "research") return planned({ phase: stage });
  if (stage === "validate") return { type: "condensed" };
  run.context.keep(STAGES[stage].artifact, text);
  return { type: "verified", criteria: story.acceptance };
}

/** Writes a judge's verdict out as a document. */
export function reviewOf(verdict: Verdict): string {
  return `Verdict: ${verdict.verdict}\n\n${reportOf(verdict)}`;
}

function planned(result: PhaseResult): Outcome {
  return { type: "planned", ...result };
}

/** Keeps the whole document. Returns its size, and as much of it, or of the `part` that is handed on, as the role may return. */
function keep(
  run: AgentRun,
  stage: Helper,
  name: string,
  document: string,
  part?: string,
): { text: string; bytes: number } {
  const { role } = STAGES[stage];
  const file = join(run.context.folders.task, name);
  run.context.keep(name, document);
  const saved = run.artifacts[name] ?? "";
  const { text, isCut } = capped(role, part ?? saved, file);
  const figures = { keptBytes: run.keptBytes, returnedBytes: Buffer.byteLength(text) };
  run.emit({ type: "context.delegated", role, ...figures, file: isCut ? file : undefined });
  return { text, bytes: Buffer.byteLength(saved) };
}

/** Sorts the analyst's subjects into those to look up and those that have a report already, from whichever story. */
function sortSubjects(
  run: AgentRun,
  { artifacts }: StageInput,
  subjects: string[],
): Pick<Planning, "toResearch" | "research"> {
  const reports = run.research;
  const nameOf = (subject: string) =>
    subject.endsWith(".md") && reports.has(basename(subject)) ? basename(subject) : reportName(subject);
  const byName = [...new Map(subjects.filter(Boolean).map((subject) => [nameOf(subject), subject]))];
  const toResearch: string[] = [];
  const research: string[] = [];
  for (const [name, subject] of byName.slice(0, MOST_SUBJECTS)) {
    if (reports.has(name)) {
      run.context.keep(researchArtifact(name), reports.saved.get(name) ?? artifacts[researchArtifact(name)] ?? "");
      research.push(name);
      run.emit({ type: "notice", level: "info", text: `The research in ${reports.pathOf(name)} is reused.` });
    } else toResearch.push(subject);
  }
  return { toResearch, research };
}

/** Cuts the earlier stages' documents down to what this stage's brief may hold. */
export async function handOnTo(
  { stage, artifacts, documents }: Pick<StageInput, "stage" | "artifacts" | "documents">,
  planning: Planning,
  { worktree, folders }: Workspace,
): Promise<HandedOn> {
  const folder = folders.task;
  const read = (from: StageWithArtifact) => artifacts[STAGES[from].artifact] ?? "";
  const within = (from: StageWithArtifact, text = read(from), taken = 0) =>
    capped(STAGES[from].role, text, join(folder, STAGES[from].artifact), taken).text;

  const isEngineer = STAGES[stage].yields === "code";
  // An engineer reads the files that it is to change, so excerpts of those would be the same bytes twice.
  const leftOut = [
    ...((isEngineer && planning.plan?.files) || []),
    ...(await changedSince(worktree, planning.loadedAt)),
  ];
  // It can open any file, but could not find what other stories learned. So memory takes its room from the excerpts.
  const forMemory = isEngineer ? Math.min(Buffer.byteLength(documents.memory.join("\n- ")), MEMORY_BYTES) : 0;
  const plan = planning.plan ? read("plan") : "";
  return {
    folder,
    problem: within("analyse"),
    exploration: within("explore"),
    research: planning.research
      .map(researchArtifact)
      .map((name) => capped("web-researcher", artifacts[name] ?? "", join(folder, name)).text),
    context: planning.loadedAt ? within("load", withoutExcerptsOf(read("load"), leftOut), forMemory) : "",
    // The size binds the planner, not the operator who has edited its plan.
    plan: Buffer.byteLength(plan) === planning.plan?.bytes ? within("plan", plan) : plan,
    verification: within("verify"),
  };
}

/** Lists the files that the story or the base has changed since `commit`. If git no longer has that, none. */
async function changedSince(worktree: Worktree, commit?: string): Promise<string[]> {
  const tip = await worktree.tip();
  return commit && commit !== tip ? worktree.git.changedFiles(commit, tip).catch(() => []) : [];
}

/** Takes the excerpts of `files` out of the context loader's report, where each is under a heading that begins with its path. */
export function withoutExcerptsOf(report: string, files: string[]): string {
  let fence = "";
  let isLeftOut = false;
  const lines = report.split("\n").filter((line) => {
    const path = fence ? undefined : HEADING.exec(line)?.[1];
    if (path !== undefined) isLeftOut = files.includes(path);
    const marks = FENCE.exec(line)?.[1];
    if (marks && !fence) fence = marks;
    else if (marks?.startsWith(fence) && line.trim() === marks) fence = "";
    return !isLeftOut;
  });
  return lines.join("\n").trim();
}
