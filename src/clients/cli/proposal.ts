// A proposal on the command line: having it made, showing it, and hearing what the operator wants done with it.

import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { closeProposal, type ProposalDecision } from "../../backlog/proposals/accept.ts";
import { revisionFrom } from "../../backlog/proposals/commission.ts";
import { previewOf } from "../../backlog/proposals/preview.ts";
import { openProposal, type Proposal, readProposal, waitingProposals } from "../../backlog/proposals/proposals.ts";
import { isSameSource, REPOSITORY, type Source } from "../../backlog/proposals/source.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { count, plain } from "../../base/text.ts";
import type { ProposalCommand } from "../../coordinator/ad-hoc/proposing.ts";
import type { Project } from "../../project/project.ts";
import { ensureFolder, recordPaths } from "../../record/paths.ts";
import { printLines } from "../tui/text/line.ts";
import { markdown } from "../tui/text/markdown.ts";
import type { AdHocOptions } from "./ad-hoc.ts";
import { converse, type Dialogue } from "./dialogue.ts";
import { interruptSignal } from "./interrupt.ts";
import type { LoopFlags } from "./invocation.ts";
import { tellLoop, wordsOf } from "./running-loop.ts";

const WIDEST = 100;

/** The id of a waiting proposal from the same source, so that a command that is run again is not paid for again. */
export function findWaitingProposal({ root }: Project, source: Source): string | undefined {
  const id = waitingProposals(recordPaths(root)).findLast(
    (proposal) => isSameSource(proposal.source, source) && proposal.faults.length === 0,
  )?.id;
  if (id) console.error(`${id} was made from this already. Drop it to start afresh.`);
  return id;
}

/**
 * Has an agent make or revise a proposal, and returns its id. `yes` is about the preview, so it does not answer the
 * agent's permission requests.
 */
export async function requestProposal(
  project: Project,
  command: ProposalCommand,
  options: AdHocOptions,
): Promise<string> {
  const { startAdHocRun } = await import("./ad-hoc.ts");
  const { id, done } = await startAdHocRun(project, command, {
    backend: options.backend,
    interrupt: options.interrupt,
  });
  const { lastWords, exit } = await done;
  if (exit === EXIT.ok) return id;
  const kept = readProposal(recordPaths(project.root), id);
  const outcome = kept ? howToGoOn(project, kept) : "No proposal was made.";
  throw new UserError(`${lastWords}\n${outcome}`, exit);
}

/**
 * Shows a proposal and returns the operator's decision, revising it for as long as they ask. Without a decision it
 * throws, and the proposal goes on waiting.
 */
export async function askForDecision(project: Project, id: string, options: AdHocOptions): Promise<ProposalDecision> {
  const { yes, interrupt } = options;
  for (;;) {
    const proposal = openProposal(recordPaths(project.root), id);
    if (yes && proposal.faults.length === 0) {
      for (const question of proposal.questions) console.error(plain(`Left open: ${question}`));
      return { type: "accept_proposal", id };
    }
    show(previewOf(proposal));
    const choice = yes ? undefined : await converse(interrupt, (dialogue) => askWhatToDo(proposal, dialogue));
    if (!choice) throw new UserError(howToGoOn(project, proposal), interrupt.reason?.exit ?? EXIT.needsPerson);
    if (choice.type !== "revise_proposal") return choice;
    await requestProposal(project, choice, options);
  }
}

/** Accepts or drops a proposal, through the running loop if there is one, so that its screen hears of it. */
export async function applyDecision(project: Project, decision: ProposalDecision): Promise<string> {
  const reply = await tellLoop(project.root, decision);
  return reply ? wordsOf(reply) : plain((await closeProposal(project, decision)).message);
}

/** The path of the backlog that a loop runs on while the project's own is yet to be made. */
function standInBacklog(root: string): string {
  return join(recordPaths(root).live, "backlog.yaml");
}

function show(sections: string[]): void {
  const { isTTY, columns } = process.stdout;
  const width = Math.min(columns || WIDEST, WIDEST);
  if (isTTY) printLines(sections.flatMap((text) => [[], ...markdown(text, width)]));
  else console.log(sections.join("\n\n"));
}

/** Tells the operator how to return to a proposal that they have not decided on. */
function howToGoOn({ root, backlogFile }: Project, { id, source, faults, questions }: Proposal): string {
  const kept = `Nothing was written. ${id} is kept:`;
  if (faults.length > 0) {
    const first = backlogFile === standInBacklog(root) ? "run `ralph-tui init`, then " : "";
    return `${kept} ${first}return to it with \`ralph-tui plan ${id}\`, adding --revise "…" or --drop.`;
  }
  const command = source.kind === "repository" ? "init --research" : `plan ${id}`;
  const open = ` It has ${count(questions.length, "open question")}, which \`ralph-tui plan ${id} --revise TEXT\` answers.`;
  return `${kept} return to it with \`ralph-tui ${command}\`, adding --yes to accept it.${questions.length > 0 ? open : ""}`;
}

type Choice = ProposalDecision | Extract<ProposalCommand, { type: "revise_proposal" }>;

/** Asks what to do with a proposal. Undefined if the operator leaves it for later, or just leaves. */
async function askWhatToDo(proposal: Proposal, dialogue: Dialogue): Promise<Choice | undefined> {
  const { id, source, faults } = proposal;
  const waysToAccept = source.kind === "repository" ? ["accept all", "pick"] : ["accept"];
  const accepting = faults.length > 0 ? [] : waysToAccept;
  for (;;) {
    const choice = await dialogue.choose(`${id}:`, [...accepting, "revise", "drop", "later"]);
    if (choice === "drop") return { type: "drop_proposal", id };
    if (choice && accepting.includes(choice)) {
      const text = await answersTo(proposal, dialogue);
      if (text === undefined) return undefined;
      if (text !== "") return { type: "revise_proposal", id, text };
    }
    if (choice === "pick") return pick(proposal, dialogue);
    if (choice?.startsWith("accept")) return { type: "accept_proposal", id };
    if (choice !== "revise") return undefined;
    const text = await dialogue.ask("What should change?");
    if (text === undefined) return undefined;
    if (text !== "") return { type: "revise_proposal", id, text };
  }
}

/** Puts the agent's questions to the operator. Returns the revision that their answers call for, or "" if they gave none. */
async function answersTo({ questions }: Proposal, dialogue: Dialogue): Promise<string | undefined> {
  if (questions.length > 0)
    console.log(
      `First, ${count(questions.length, "question")}. An answer has the proposal revised; enter alone leaves one open.`,
    );
  const answers: string[] = [];
  for (const question of questions) {
    const answer = await dialogue.ask(`${plain(question)}\n>`);
    if (answer === undefined) return undefined;
    answers.push(answer);
  }
  return revisionFrom(questions, answers);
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

/**
 * Does `init --research`: shows the onboarder's drafts before anything is written. Returns a function that carries out
 * the operator's decision, to call once the backlog exists.
 */
export async function research(project: Project, flags: LoopFlags): Promise<() => Promise<string>> {
  const studied = existsSync(project.backlogFile) ? project : withEmptyBacklog(project);
  const options = { ...flags, interrupt: interruptSignal() };
  const id =
    findWaitingProposal(project, REPOSITORY) ?? (await requestProposal(studied, { type: "research" }, options));
  const decision = await askForDecision(studied, id, options);
  return () => applyDecision(project, decision);
}

/**
 * The project with an empty stand-in for its backlog. A loop cannot start without a backlog, and the project's own is
 * not to be made yet.
 */
function withEmptyBacklog(project: Project): Project {
  const paths = recordPaths(project.root);
  const backlogFile = standInBacklog(project.root);
  ensureFolder(paths, paths.live);
  writeFileSync(backlogFile, JSON.stringify({ project: basename(project.root), stories: [] }));
  return { ...project, backlogFile };
}
