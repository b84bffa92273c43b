import { sizeOf } from "../../../backlog/proposals/preview.ts";
import { PROPOSAL_ID, waitingProposals } from "../../../backlog/proposals/proposals.ts";
import { sourceOf } from "../../../backlog/proposals/source.ts";
import { EXIT, UserError } from "../../../base/errors.ts";
import { openProject } from "../../../project/locate.ts";
import type { Project } from "../../../project/project.ts";
import { recordPaths } from "../../../record/paths.ts";
import type { AdHocOptions } from "../ad-hoc.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";
import { applyDecision, askForDecision, findWaitingProposal, requestProposal } from "../proposal.ts";

export const run: CliCommand<LoopFlags & { revise?: string; drop?: boolean }> = async (place, [given = ""], flags) => {
  const project = openProject(place);
  const { revise, drop } = flags;
  const isId = PROPOSAL_ID.test(given);
  if (!isId && (drop || revise !== undefined))
    throw new UserError("--revise and --drop take a proposal's id, such as plan-1. `ralph-tui plan` lists them.");
  if (revise?.trim() === "") throw new UserError("--revise: say what should change.");
  if (given.trim() === "") {
    console.log(listOf(project, flags));
    return EXIT.ok;
  }

  const options = { ...flags, interrupt: interruptSignal() };
  const id = isId ? given : await planned(project, given, place.cwd, options);
  if (revise) await requestProposal(project, { type: "revise_proposal", id, text: revise }, options);
  console.log(
    await applyDecision(project, drop ? { type: "drop_proposal", id } : await askForDecision(project, id, options)),
  );
  return EXIT.ok;
};

/**
 * The id of a proposal for `given`, made now unless one waits already. A file is looked for from `cwd`, since the loop
 * may have been started in another folder.
 */
async function planned(project: Project, given: string, cwd: string, options: AdHocOptions): Promise<string> {
  const source = sourceOf(given, cwd);
  return (
    findWaitingProposal(project, source) ??
    requestProposal(project, { type: "propose", source: source.address ?? given }, options)
  );
}

function listOf({ root }: Project, { yes }: LoopFlags): string {
  const waiting = waitingProposals(recordPaths(root));
  // A shell takes an unquoted #12 for a comment.
  if (yes || waiting.length === 0)
    throw new UserError('Give a sentence, a file or an issue, in quotes: ralph-tui plan "#12"');
  const rows = waiting.map((proposal) => `${proposal.id}  ${proposal.title} (${sizeOf(proposal)})`);
  return [...rows, "", "`ralph-tui plan ID` shows one, to be accepted, revised or dropped."].join("\n");
}
