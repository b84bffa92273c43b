// A proposal on the command line: having it made, showing it, and hearing what the operator wants done with it.
import { join } from "node:path";
import { closeProposal, type ProposalDecision } from "../../backlog/proposals/accept.ts";
import { previewOf } from "../../backlog/proposals/preview.ts";
import { openProposal, type Proposal, readProposal, waitingProposals } from "../../backlog/proposals/proposals.ts";
import { isSameSource, type Source } from "../../backlog/proposals/source.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import type { ProposalCommand } from "../../loop/errands/proposing.ts";
import type { Project } from "../../project/project.ts";
import { recordPaths } from "../../record/paths.ts";
import { markdown } from "../tui/text/markdown.ts";
import { printLines } from "../tui/text/print.ts";
import type { AdHocOptions } from "./ad-hoc.ts";
import { converse, type Dialogue } from "./dialogue.ts";
import { tellLoop, wordsOf } from "./running-loop.ts";

const WIDEST = 100;

/** A waiting proposal from the same source, so that a command that is run again is not paid for again. */
export function reopened({ root }: Project, source: Source): string | undefined {
  const id = waitingProposals(recordPaths(root)).findLast(
    (proposal) => isSameSource(proposal.source, source) && proposal.faults.length === 0,
  )?.id;
  if (id) console.error(`${id} was made from this already. Drop it to start afresh.`);
  return id;
}

/** Returns the proposal's id. `yes` is about the preview, so the agent's asks are not given it. */
export async function obtain(project: Project, order: ProposalCommand, options: AdHocOptions): Promise<string> {
  const { startAdHocRun } = await import("./ad-hoc.ts");
  const { id, done } = await startAdHocRun(project, order, { backend: options.backend, interrupt: options.interrupt });
  const { errand, exit } = await done;
  if (exit === EXIT.ok) return id;
  const kept = readProposal(recordPaths(project.root), id);
  const outcome = kept ? howToGoOn(project, kept) : "No proposal was made.";
  throw new UserError(`${errand?.answer || "The loop ended before it answered."}\n${outcome}`, exit);
}

/** Revises for as long as the operator asks for it. Without a decision it throws, and the proposal goes on waiting. */
export async function decide(project: Project, id: string, options: AdHocOptions): Promise<ProposalDecision> {
  const { yes, interrupt } = options;
  for (;;) {
    const proposal = openProposal(recordPaths(project.root), id);
    if (yes && proposal.faults.length === 0) return { type: "accept_proposal", id };
    show(previewOf(proposal));
    const wish = yes ? undefined : await converse(interrupt, (dialogue) => wishFor(proposal, dialogue));
    if (!wish) throw new UserError(howToGoOn(project, proposal), interrupt.reason?.exit ?? EXIT.needsPerson);
    if (wish.type !== "revise_proposal") return wish;
    await obtain(project, wish, options);
  }
}

/** Through the running loop if there is one, so that its screen hears of it. */
export async function carryOut(project: Project, decision: ProposalDecision): Promise<string> {
  const reply = await tellLoop(project.root, decision);
  return reply ? wordsOf(reply) : plain((await closeProposal(project, decision)).message);
}

/** What a loop runs on while the project's own backlog is yet to be made. */
export function standInBacklog(root: string): string {
  return join(recordPaths(root).live, "backlog.yaml");
}

function show(sections: string[]): void {
  if (!process.stdout.isTTY) console.log(sections.join("\n\n"));
  else
    printLines(sections.flatMap((text) => [[], ...markdown(text, Math.min(process.stdout.columns || WIDEST, WIDEST))]));
}

function howToGoOn({ root, backlogFile }: Project, { id, source, faults }: Proposal): string {
  const command = source.kind === "repository" && faults.length === 0 ? "init --research" : `plan ${id}`;
  const ways = faults.length > 0 ? ', adding --revise "…" or --drop' : ", adding --yes to accept it";
  const needsBacklog = faults.length > 0 && backlogFile === standInBacklog(root);
  const first = needsBacklog ? "run `ralph-tui init`, then " : "";
  return `Nothing was written. ${id} is kept: ${first}return to it with \`ralph-tui ${command}\`${ways}.`;
}

type Wish = ProposalDecision | Extract<ProposalCommand, { type: "revise_proposal" }>;

/** Undefined if the operator leaves it for later, or just leaves. */
async function wishFor(proposal: Proposal, dialogue: Dialogue): Promise<Wish | undefined> {
  const { id, source, faults } = proposal;
  const taking = faults.length > 0 ? [] : source.kind === "repository" ? ["accept all", "pick"] : ["accept"];
  for (;;) {
    const choice = await dialogue.choose(`${id}:`, [...taking, "revise", "drop", "later"]);
    if (choice === "drop") return { type: "drop_proposal", id };
    if (choice === "pick") return pick(proposal, dialogue);
    if (choice?.startsWith("accept")) return { type: "accept_proposal", id };
    if (choice !== "revise") return undefined;
    const text = await dialogue.ask("What should change?");
    if (text === undefined) return undefined;
    if (text !== "") return { type: "revise_proposal", id, text };
  }
}

async function pick({ id, documents, stories }: Proposal, dialogue: Dialogue): Promise<ProposalDecision | undefined> {
  const without: string[] = [];
  const parts = [
    ...documents.map(({ name }) => ({ name, question: `Write ${name}:` })),
    ...stories.map(({ key, title }) => ({ name: key, question: `Add "${title}":` })),
  ];
  for (const { name, question } of parts) {
    const answer = await dialogue.choose(question, ["yes", "no"]);
    if (!answer) return undefined;
    if (answer === "no") without.push(name);
  }
  return { type: "accept_proposal", id, without };
}
