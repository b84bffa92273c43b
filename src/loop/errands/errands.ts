// The operator's own requests: one agent run in a worktree of its own, outside any story.

import { closeProposal, type ProposalDecision } from "../../backlog/proposals/accept.ts";
import { isSameSource, type Source } from "../../backlog/proposals/source.ts";
import { EXIT, messageOf, UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { branchRef } from "../../git/git.ts";
import { writeState } from "../../record/progress.ts";
import type { Command } from "../../workflow/command.ts";
import type { AdHocRun } from "../../workflow/event.ts";
import { NO_PROGRESS } from "../../workflow/progress.ts";
import { reportOf } from "../../workflow/verdict.ts";
import type { Crew } from "../crew.ts";
import type { Supervised } from "../run/supervisor.ts";
import type { Workshop } from "../workshop.ts";
import { enter, filesOf, leave } from "../worktree/lifecycle.ts";
import { assist, consult } from "./asking.ts";
import { announceProposal, type ProposalCommand, propose, sourceFor } from "./proposing.ts";
import { type AdHocRecord, adHocIds, allAdHocRuns, readAdHocRun, runningProposals, saveAdHocRun } from "./records.ts";

export type AdHocCommand = Extract<Command, { type: "errand" | "consult" }> | ProposalCommand;

const PREFIXES = { errand: "ask", consult: "ask", propose: "plan", research: "research" };
const LONGEST_TITLE = 72;
const INTERRUPTED = "The request was interrupted before it was answered.";

/** Takes the next free id, which no story and no branch has. A revision goes on under its proposal's. */
export async function newErrand(shop: Workshop, order: AdHocCommand): Promise<AdHocRecord> {
  const facts = shop.redact(await factsOf(shop, order));
  const started = (id: string) =>
    saveAdHocRun(shop.paths, {
      id,
      ...facts,
      answer: "",
      files: [],
      state: "running",
      answered: false,
      keepsChanges: order.type === "errand",
    });
  if (order.type === "revise_proposal") return started(atRest(shop, order.id));

  const prefix = PREFIXES[order.type];
  const stories = new Set(shop.backlog.read().stories.map(({ id }) => id));
  for (let number = adHocIds(shop.paths).filter((id) => id.startsWith(prefix)).length + 1; ; number++) {
    const id = `${prefix}-${number}`;
    if (stories.has(id) || (await shop.repository.git.resolve(branchRef(id))) || readAdHocRun(shop.paths, id)) continue;
    const twin = runningProposals(shop.paths).find(({ source }) => facts.source && isSameSource(source, facts.source));
    if (twin) throw new UserError(`${twin.id} is being made from this already. Wait for it, or abort it.`, EXIT.failed);
    return started(id);
  }
}

/** Never rejects: whatever goes wrong becomes the answer. */
export async function runErrand(
  crew: Crew,
  errand: AdHocRecord,
  order: AdHocCommand,
  signal: AbortSignal,
): Promise<AdHocRecord> {
  const result = await perform(crew, errand, order, signal).then(
    (supervised) => ({
      answer: answerOf(supervised),
      // Prose may answer a question, but is no proposal.
      answered: supervised.kind === "verdict" || (supervised.kind === "silent" && !errand.source),
    }),
    (error) => ({ answer: signal.aborted ? INTERRUPTED : messageOf(error), answered: false }),
  );
  return conclude(crew.shop, { ...errand, ...result }).catch((error) =>
    saveAdHocRun(crew.shop.paths, { ...errand, answer: `${result.answer}\n\n${messageOf(error)}`, state: "closed" }),
  );
}

/** At a start: brings back the errands whose changes or proposals still wait, those of a killed loop too. */
export async function recallErrands(shop: Workshop): Promise<void> {
  for (const errand of allAdHocRuns(shop.paths)) {
    if (errand.state === "running") await conclude(shop, { ...errand, answer: INTERRUPTED });
    else if (errand.state === "open") announce(shop, errand);
    else announceProposal(shop, errand.id);
  }
}

/** Makes its changes a story that goes through review and QA like any other. */
export async function fileErrand(shop: Workshop, id: string, title?: string): Promise<{ id: string; message: string }> {
  const errand = openErrand(shop, id);
  const [request = ""] = errand.request.split("\n\n");
  // Blocked until its branch exists, or a running loop would find no work and start the engineer.
  const draft = {
    title: oneLine(title || request, LONGEST_TITLE),
    acceptance: [request],
    blockedReason: `Being filed from ${id}`,
  };
  const story = await shop.backlog.add({ ...draft, status: "blocked" });
  await shop.repository.git.run(["branch", "--no-track", story.id, branchRef(id)]);
  const engineer = { verdict: "complete" as const, summary: errand.answer };
  writeState(shop.paths, story.id, { progress: { ...NO_PROGRESS, base: shop.base, files: errand.files, engineer } });
  await shop.backlog.update(story.id, () => ({ status: "review", blockedReason: "" }));
  await close(shop, errand, story.id);
  return { id: story.id, message: `Filed as ${story.id}, to be reviewed.` };
}

export async function dropErrand(shop: Workshop, id: string): Promise<string> {
  await close(shop, openErrand(shop, id));
  return `Dropped the changes of ${id}.`;
}

export async function settleProposal(shop: Workshop, decision: ProposalDecision): Promise<string> {
  const id = atRest(shop, decision.id);
  const { filed, message } = await closeProposal(shop.project, decision);
  shop.emit({ type: "proposal.closed", story: id, id, filed });
  return message;
}

/** Returns the id, unless that errand is at work. */
function atRest({ paths }: Workshop, id: string): string {
  if (readAdHocRun(paths, id)?.state !== "running") return id;
  throw new UserError(`An agent is still at work on ${id}. Wait for it, or abort it.`);
}

async function factsOf(shop: Workshop, order: AdHocCommand): Promise<Pick<AdHocRecord, "request" | "source">> {
  if (order.type === "errand") return { request: order.text };
  if (order.type === "consult")
    return { request: `${order.stage} ${shop.backlog.story(order.story).id} ${order.text ?? ""}`.trim() };
  const source = await sourceFor(shop, order);
  return { request: oneLine(source.address || source.text || "Study the repository", LONGEST_TITLE), source };
}

function perform(
  crew: Crew,
  { id, source }: AdHocRecord,
  order: AdHocCommand,
  signal: AbortSignal,
): Promise<Supervised> {
  if (order.type === "errand") return assist(crew, id, order.text, signal);
  if (order.type === "consult") return consult(crew, id, order, signal);
  const revision = order.type === "revise_proposal" ? order.text : undefined;
  return propose(crew, { id, source: source as Source, revision }, signal);
}

function answerOf(result: Supervised): string {
  switch (result.kind) {
    case "verdict":
      return reportOf(result.verdict);
    case "silent":
      return result.text;
    case "refused":
      return `The model declined. ${result.text}`;
    case "cut_short":
      return `The run was stopped, as ${result.reason}.`;
    case "over_budget":
      return "The run was stopped, as it reached limits.story_cost.";
    case "unavailable":
      return result.reason;
  }
}

async function conclude(shop: Workshop, errand: AdHocRecord): Promise<AdHocRecord> {
  await enter(shop, errand.id, "errand");
  const files = errand.keepsChanges ? await filesOf(shop, errand.id) : [];
  if (files.length === 0) await leave(shop, errand.id);
  announce(shop, { ...errand, files });
  announceProposal(shop, errand.id);
  return saveAdHocRun(shop.paths, { ...errand, files, state: files.length > 0 ? "open" : "closed" });
}

async function close(shop: Workshop, errand: AdHocRecord, filedAs?: string): Promise<void> {
  await leave(shop, errand.id);
  saveAdHocRun(shop.paths, { ...errand, state: "closed" });
  shop.emit({ type: "errand.closed", story: errand.id, id: errand.id, filedAs });
}

function announce(shop: Workshop, { id, request, answer, files }: AdHocRun): void {
  shop.emit({ type: "errand.answered", story: id, id, request, answer, files });
}

function openErrand(shop: Workshop, id: string): AdHocRecord {
  const errand = readAdHocRun(shop.paths, id);
  if (errand?.state === "open") return errand;
  const open = allAdHocRuns(shop.paths).flatMap((each) => (each.state === "open" ? each.id : []));
  throw new UserError(
    `${id} has no changes waiting. ${open.length > 0 ? `These have: ${open.join(", ")}.` : "No request has."}`,
  );
}
