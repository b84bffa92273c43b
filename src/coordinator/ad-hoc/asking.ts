// The ad-hoc runs that end in an answer: the operator's request to the assistant, and a specialist's look at a story.

import { findTip } from "../../git/repository.ts";
import { awayReason } from "../../landing/checkout.ts";
import { briefWithApp, consultationBrief, requestBrief } from "../../stage/ad-hoc-brief.ts";
import type { AgentRun } from "../../stage/agent-run.ts";
import { withAppIfNeeded } from "../../stage/app.ts";
import { writeBrief } from "../../stage/brief.ts";
import { orientationIn } from "../../stage/brief-project.ts";
import type { Supervised } from "../../stage/supervisor.ts";
import type { Command } from "../../workflow/command.ts";
import { STAGES } from "../../workflow/stages.ts";
import { reportOf } from "../../workflow/verdict.ts";
import { noteIgnoredFiles, setIgnoredFilesAside } from "../../workspace/ignored-files.ts";
import { prepare } from "../../workspace/verify.ts";
import { scratchOf } from "../../workspace/workspace.ts";
import type { Agents } from "../agents.ts";
import { fileFindings } from "../findings.ts";
import type { InputSources } from "../stage-input.ts";
import { documentsFor } from "../stage-input.ts";
import type { Parts } from "../wiring.ts";
import type { AdHocRecord } from "./records.ts";

export interface AskingParts extends InputSources, Pick<Parts, "workspaces" | "store" | "emit"> {
  agents: Agents;
}

/** Has the assistant do what the operator asks, on a new branch from the base, or on that of the changes that it follows up. */
export async function assist(
  { agents, workspaces, store }: AskingParts,
  { id, earlier }: AdHocRecord,
  text: string,
  signal: AbortSignal,
): Promise<Supervised> {
  // Each follow-up has limits.story_cost to spend, and the last worktree may be gone.
  if (earlier) store.record(id, { type: "restarted" });
  const context = await workspaces.open(id, "errand", signal);
  const brief = requestBrief(text, scratchOf(context), await orientationIn(context), earlier);
  const result = await runPrepared(agents.adHocRun("assistant", context), brief);
  const ignored = await setIgnoredFilesAside(context);
  if (!ignored || result.kind !== "verdict") return result;
  return { ...result, verdict: { ...result.verdict, summary: `${result.verdict.summary}\n\n${ignored}` } };
}

/** Has a specialist look at a copy of the story's branch, or at the base if it has none. Its next stages get the report. */
export async function consult(
  parts: AskingParts,
  id: string,
  { stage, story: storyId, text = "" }: Extract<Command, { type: "consult" }>,
  signal: AbortSignal,
): Promise<Supervised> {
  const { checkout, agents, workspaces, store } = parts;
  const { role, who } = STAGES[stage];
  const story = checkout.backlog.story(storyId);
  const tip = await findTip(checkout.repository, story.id);
  if (tip) await checkout.repository.git.run(["branch", "--no-track", id, tip]);
  const run = agents.adHocRun(role, await workspaces.open(id, "errand", signal));
  const { progress } = store.read(story.id);
  const documents = documentsFor(parts, story, stage, progress);
  const brief = await writeBrief(run, { stage, story, documents, artifacts: {} }, progress);
  const result = await runPrepared(run, consultationBrief(brief, progress, text));

  const { verdict } = run;
  if (!verdict) return result;
  const { emit } = run.context;
  store.record(story.id, { type: "consulted", stage, verdict });
  emit({ type: "notice", level: "info", story: story.id, text: `${who}, on demand: ${reportOf(verdict)}` });
  if (!(await awayReason(checkout))) await fileFindings({ ...parts, emit }, story, { ...verdict, run: run.id, role });
  return result;
}

function runPrepared(run: AgentRun, brief: string): Promise<Supervised> {
  return run.asAdHoc(async () => {
    await prepare(run.context);
    await noteIgnoredFiles(run.context);
    const result = await withAppIfNeeded(run.context, { role: run.role }, (app) =>
      run.agent(briefWithApp(brief, app), app),
    );
    // Only an app that must start can send work back.
    return result as Supervised;
  });
}
