// The ad-hoc runs that end in a proposal: planning from a source, and studying the repository.

import { ONBOARDING } from "../../backlog/proposals/accept.ts";
import type { Commission } from "../../backlog/proposals/commission.ts";
import { briefOf, proposalFrom, roleFor } from "../../backlog/proposals/commission.ts";
import { gapsIn } from "../../backlog/proposals/gaps.ts";
import { sizeOf } from "../../backlog/proposals/preview.ts";
import type { Proposal } from "../../backlog/proposals/proposals.ts";
import { openProposal, readProposal, saveProposal } from "../../backlog/proposals/proposals.ts";
import type { Source } from "../../backlog/proposals/source.ts";
import { checked, REPOSITORY, sourceOf } from "../../backlog/proposals/source.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Worktree } from "../../git/worktree.ts";
import { readIssue } from "../../github/issues.ts";
import { missingDocs } from "../../project/docs.ts";
import type { Project } from "../../project/project.ts";
import type { RecordPaths } from "../../record/paths.ts";
import type { Supervised } from "../../stage/supervisor.ts";
import type { Command } from "../../workflow/command.ts";
import type { Emit } from "../../workflow/event.ts";
import type { Backlog } from "../../workflow/story.ts";
import { scratchOf } from "../../workspace/workspace.ts";
import type { Agents } from "../agents.ts";
import type { Parts } from "../wiring.ts";

export type ProposalCommand = Extract<Command, { type: "propose" | "research" | "revise_proposal" }>;

export interface ProposingParts
  extends Pick<Parts, "checkout" | "settings" | "paths" | "store" | "workspaces" | "tokens"> {
  agents: Agents;
}

/** How often a proposal with faults goes back to its agent. */
const MENDS = 2;

/** Reads what is to be planned from. Call it before the run starts, so that a source that cannot be had costs nothing. */
export async function sourceFor(
  { checkout, settings, paths, tokens }: ProposingParts,
  command: ProposalCommand,
): Promise<Source> {
  const { git, root } = checkout.repository;
  if (command.type === "research") return REPOSITORY;
  if (command.type === "revise_proposal") return openProposal(paths, command.id).source;
  if (command.from) return checked({ kind: command.from, text: command.source });
  const source = sourceOf(command.source, settings.project.root);
  if (source.kind !== "issue") return source;
  const access = { shell: git.shell, cwd: root, env: tokens };
  const { title, body, url } = await readIssue(access, command.source);
  return checked({ ...source, address: url, text: `${title}\n\n${body}` });
}

/** Has a proposal made or revised. Each is saved once paid for, but one with faults never replaces one that can be accepted. */
export async function propose(
  { checkout, settings, paths, store, workspaces, agents }: ProposingParts,
  { id, source, revision }: { id: string; source: Source; revision?: string },
  signal: AbortSignal,
): Promise<Supervised> {
  // A revision starts in a new worktree, and with limits.story_cost to spend.
  store.record(id, { type: "restarted" });
  const context = await workspaces.open(id, "errand", signal);
  const before = revision ? openProposal(paths, id) : undefined;
  const commission: Commission = {
    id,
    source,
    revisions: [...(before?.revisions ?? []), ...(revision ? [revision] : [])],
    backlog: checkout.backlog.read(),
    lacks:
      source.kind === "repository"
        ? await lacksOf(settings.project, checkout.backlog.read(), context.worktree)
        : undefined,
  };

  let latest = before;
  for (let mends = 0; ; mends++) {
    const run = agents.adHocRun(roleFor(source), context);
    const result = await run.asAdHoc(() => run.agent(briefOf(commission, scratchOf(context), latest)));
    if (result.kind !== "verdict") return result;
    const next = proposalFrom(commission, result.verdict);
    const isBlocked = result.verdict.verdict === "blocked";
    latest = isBlocked && latest ? { ...latest, revisions: next.revisions, faults: next.faults } : next;
    const faults = latest.faults.join(" ");
    const isSaved = !faults || before?.faults.length !== 0;
    if (isSaved) saveProposal(paths, latest);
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

/** Says that the proposal `id` waits, if it does. */
export function announceProposal({ paths, emit }: { paths: RecordPaths; emit: Emit }, id: string): void {
  const proposal = readProposal(paths, id);
  if (proposal) emit({ type: "proposal.ready", story: id, id, title: proposal.title });
}

function summaryOf(proposal: Proposal): string {
  return `${proposal.title}: ${sizeOf(proposal)}.`;
}

/** Finds the documents and the basics that the project lacks, and that no story is about yet. */
async function lacksOf(project: Project, backlog: Backlog, worktree: Worktree): Promise<Commission["lacks"]> {
  const files = await worktree.git.list(["ls-files", "-z"]);
  const filed = new Set(backlog.stories.map(({ source }) => source));
  const gaps = gapsIn(worktree.path, files, project.config);
  return {
    documents: [...missingDocs(project).keys()],
    gaps: gaps.filter(({ key }) => !filed.has(`${ONBOARDING}#${key}`)),
  };
}
