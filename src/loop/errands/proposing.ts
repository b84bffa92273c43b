// The errands that end in a proposal: planning from a source, and studying the repository.

import { ONBOARDING } from "../../backlog/proposals/accept.ts";
import { briefOf, type Commission, proposalFrom, roleFor } from "../../backlog/proposals/commission.ts";
import { gapsIn } from "../../backlog/proposals/gaps.ts";
import { sizeOf } from "../../backlog/proposals/preview.ts";
import { openProposal, type Proposal, readProposal, saveProposal } from "../../backlog/proposals/proposals.ts";
import { checked, REPOSITORY, type Source, sourceOf } from "../../backlog/proposals/source.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { readIssue } from "../../github/issues.ts";
import { missingDocs } from "../../project/docs.ts";
import type { Command } from "../../workflow/command.ts";
import { noteProgress } from "../apply.ts";
import type { Crew } from "../crew.ts";
import { AgentRun } from "../run/run.ts";
import type { Supervised } from "../run/supervisor.ts";
import type { Job, Workshop } from "../workshop.ts";
import { enter } from "../worktree/lifecycle.ts";

export type ProposalCommand = Extract<Command, { type: "propose" | "research" | "revise_proposal" }>;

/** How often a proposal with faults goes back to its agent. */
const MENDS = 2;

/** Read before the errand starts, so that a source that cannot be had costs nothing. */
export async function sourceFor(shop: Workshop, order: ProposalCommand): Promise<Source> {
  if (order.type === "research") return REPOSITORY;
  if (order.type === "revise_proposal") return openProposal(shop.paths, order.id).source;
  if (order.from === "mcp") return checked({ kind: "mcp", text: order.source });
  const source = sourceOf(order.source, shop.project.root);
  if (source.kind !== "issue") return source;
  const access = { shell: shop.shell, cwd: shop.project.root, env: shop.remote?.tokens ?? {} };
  const { title, body, url } = await readIssue(access, order.source);
  return checked({ ...source, address: url, text: `${title}\n\n${body}` });
}

/** Each proposal is saved as soon as it is paid for, but one with faults never replaces one that can be accepted. */
export async function propose(
  crew: Crew,
  { id, source, revision }: { id: string; source: Source; revision?: string },
  signal: AbortSignal,
): Promise<Supervised> {
  const { shop } = crew;
  // A revision starts in a new worktree, and with limits.story_cost to spend.
  noteProgress(shop, id, () => ({ worktree: undefined, cost: 0 }));
  const job = { shop, worktree: await enter(shop, id, "errand"), signal };
  const before = revision ? openProposal(shop.paths, id) : undefined;
  const commission: Commission = {
    id,
    source,
    revisions: [...(before?.revisions ?? []), ...(revision ? [revision] : [])],
    backlog: shop.backlog.read(),
    lacks: source.kind === "repository" ? await lacksOf(job) : undefined,
  };

  let latest = before;
  for (let mends = 0; ; mends++) {
    const run = new AgentRun(crew, job, { stage: "errand", role: roleFor(source) });
    const result = await run.asErrand(() => run.agent(briefOf(commission, run.scratch, latest)));
    if (result.kind !== "verdict") return result;
    const next = proposalFrom(commission, result.verdict);
    const isBlocked = result.verdict.verdict === "blocked";
    latest = isBlocked && latest ? { ...latest, revisions: next.revisions, faults: next.faults } : next;
    const faults = latest.faults.join(" ");
    const isSaved = !faults || before?.faults.length !== 0;
    if (isSaved) saveProposal(shop.paths, latest);
    if (!faults) return { ...result, verdict: { verdict: "complete", summary: summaryOf(latest) } };
    if (mends === MENDS || isBlocked) {
      if (!isSaved) throw new UserError(`The revision failed, so ${id} is as it was. ${faults}`);
      return { ...result, verdict: { verdict: "blocked", summary: `${summaryOf(latest)} ${faults}` } };
    }
    run.emit({
      type: "notice",
      level: "warning",
      text: `The proposal goes back to be mended. ${oneLine(faults, 400)}`,
    });
  }
}

export function announceProposal(shop: Workshop, id: string): void {
  const proposal = readProposal(shop.paths, id);
  if (proposal) shop.emit({ type: "proposal.ready", story: id, id, title: proposal.title });
}

function summaryOf(proposal: Proposal): string {
  return `${proposal.title}: ${sizeOf(proposal)}.`;
}

async function lacksOf({ shop, worktree }: Job): Promise<Commission["lacks"]> {
  const files = await worktree.git.list(["ls-files", "-z"]);
  const filed = new Set(shop.backlog.read().stories.map(({ source }) => source));
  const gaps = gapsIn(worktree.path, files, shop.project.config);
  return {
    documents: [...missingDocs(shop.project).keys()],
    gaps: gaps.filter(({ key }) => !filed.has(`${ONBOARDING}#${key}`)),
  };
}
