import { findTip } from "../../git/repository.ts";
import { consulted } from "../../workflow/advance.ts";
import type { Command } from "../../workflow/command.ts";
import { STAGES } from "../../workflow/stages.ts";
import { reportOf } from "../../workflow/verdict.ts";
import { noteProgress } from "../apply.ts";
import type { Crew } from "../crew.ts";
import { fileFindings } from "../findings.ts";
import { AgentRun } from "../run/run.ts";
import type { Supervised } from "../run/supervisor.ts";
import { consultationBrief, errandBrief } from "../stage/brief.ts";
import { gatherFacts } from "../stage/facts.ts";
import { wrongBranchReason } from "../workshop.ts";
import { enter } from "../worktree/lifecycle.ts";
import { prepare } from "../worktree/on-the-base.ts";
import { noteIgnoredFiles, setIgnoredFilesAside } from "../worktree/set-aside.ts";

export async function assist(crew: Crew, id: string, text: string, signal: AbortSignal): Promise<Supervised> {
  const job = { shop: crew.shop, worktree: await enter(crew.shop, id, "errand"), signal };
  const run = new AgentRun(crew, job, { stage: "errand", role: "assistant" });
  const result = await runPrepared(run, errandBrief(text, run.scratch));
  const ignored = await setIgnoredFilesAside(job);
  if (!ignored || result.kind !== "verdict") return result;
  return { ...result, verdict: { ...result.verdict, summary: `${result.verdict.summary}\n\n${ignored}` } };
}

/** On a copy of the story's branch, or on the base if it has none. The report is kept for the story's next stages. */
export async function consult(
  crew: Crew,
  id: string,
  order: Extract<Command, { type: "consult" }>,
  signal: AbortSignal,
): Promise<Supervised> {
  const { shop } = crew;
  const { stage } = order;
  const story = shop.backlog.story(order.story);
  const tip = await findTip(shop.repository, story.id);
  if (tip) await shop.repository.git.run(["branch", "--no-track", id, tip]);
  const job = { shop, worktree: await enter(shop, id, "errand"), signal };
  const run = new AgentRun(crew, job, { stage: "errand", role: STAGES[stage].role });
  const brief = consultationBrief(stage, await gatherFacts(job, story, stage, run.scratch), order.text ?? "");
  const result = await runPrepared(run, brief);

  const { verdict } = run;
  if (!verdict) return result;
  noteProgress(shop, story.id, (progress) => consulted(progress, stage, verdict));
  shop.emit({
    type: "notice",
    level: "info",
    story: story.id,
    text: `${STAGES[stage].who}, on demand: ${reportOf(verdict)}`,
  });
  if (!(await wrongBranchReason(shop)))
    await fileFindings(shop, story, { ...verdict, run: run.id, role: STAGES[stage].role });
  return result;
}

function runPrepared(run: AgentRun, brief: string): Promise<Supervised> {
  return run.asErrand(async () => {
    await prepare(run.job);
    await noteIgnoredFiles(run.job);
    return run.agent(brief);
  });
}
