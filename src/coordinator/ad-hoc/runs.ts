// The operator's own requests: one agent run in a worktree of its own, outside any story. Events call one an errand.

import type { Source } from "../../backlog/proposals/source.ts";
import { isSameSource } from "../../backlog/proposals/source.ts";
import { EXIT, messageOf, UserError } from "../../base/errors.ts";
import { listing, oneLine } from "../../base/text.ts";
import { branchRef } from "../../git/git.ts";
import type { RecordPaths } from "../../record/paths.ts";
import type { Exchange } from "../../stage/ad-hoc-brief.ts";
import type { Supervised } from "../../stage/supervisor.ts";
import type { Command } from "../../workflow/command.ts";
import type { AdHocRun } from "../../workflow/event.ts";
import { reportOf } from "../../workflow/verdict.ts";
import type { Parts } from "../wiring.ts";
import type { AskingParts } from "./asking.ts";
import { assist, consult } from "./asking.ts";
import type { ProposalCommand, ProposingParts } from "./proposing.ts";
import { announceProposal, propose, sourceFor } from "./proposing.ts";
import type { AdHocRecord } from "./records.ts";
import { adHocIds, allAdHocRuns, readAdHocRun, requireEnded, runningProposals, saveAdHocRun } from "./records.ts";

export type AdHocCommand = Extract<Command, { type: "errand" | "consult" }> | ProposalCommand;

interface AdHocParts extends AskingParts, ProposingParts, Pick<Parts, "redact"> {
  stopping: AbortController;
}

const PREFIXES = { errand: "ask", consult: "ask", propose: "plan", research: "research" };
const LONGEST_REQUEST = 72;
const INTERRUPTED = "The request was interrupted before it was answered.";

export class AdHocRuns {
  private readonly running = new Map<string, { abort: AbortController; done: Promise<unknown> }>();

  constructor(private readonly parts: AdHocParts) {}

  /** The runs at work, oldest first. */
  get ids(): string[] {
    return [...this.running.keys()];
  }

  /** Starts a run, and returns its id without waiting for the answer. */
  async start(command: AdHocCommand): Promise<string> {
    const record = await this.register(command);
    const abort = new AbortController();
    const done = this.run(record, command, AbortSignal.any([this.parts.stopping.signal, abort.signal]));
    this.running.set(record.id, { abort, done: done.finally(() => this.running.delete(record.id)) });
    return record.id;
  }

  abort(id: string): void {
    this.running.get(id)?.abort.abort();
  }

  /** Resolves when those that are at work now have ended. */
  async settled(): Promise<void> {
    await Promise.allSettled([...this.running.values()].map(({ done }) => done));
  }

  /** Announces again, at a start, the runs whose changes or proposals still wait. Those of a killed loop are ended first. */
  async recall(): Promise<void> {
    for (const record of allAdHocRuns(this.parts.paths)) {
      if (record.state === "running") await this.conclude({ ...record, answer: INTERRUPTED });
      else if (record.state === "open") this.announce(record);
      else announceProposal(this.parts, record.id);
    }
  }

  /** Saves a new run under the next id that no story and no branch has. A revision or a follow-up keeps its id. */
  private async register(command: AdHocCommand): Promise<AdHocRecord> {
    const { checkout, paths, redact } = this.parts;
    const subject = redact(await this.subjectOf(command));
    const keepsChanges = command.type === "errand";
    const started = (id: string, earlier?: Exchange[]) =>
      saveAdHocRun(paths, {
        id,
        ...subject,
        earlier,
        answer: "",
        files: [],
        state: "running",
        answered: false,
        keepsChanges,
      });
    if (command.type === "revise_proposal") return started(requireEnded(paths, command.id));
    if (command.type === "errand" && command.continues)
      return started(command.continues, conversationOf(paths, command.continues));

    const prefix = PREFIXES[command.type];
    const stories = new Set(checkout.backlog.read().stories.map(({ id }) => id));
    for (let number = adHocIds(paths).filter((id) => id.startsWith(prefix)).length + 1; ; number++) {
      const id = `${prefix}-${number}`;
      if (stories.has(id) || (await checkout.repository.git.resolve(branchRef(id))) || readAdHocRun(paths, id))
        continue;
      const twin = runningProposals(paths).find(({ source }) => subject.source && isSameSource(source, subject.source));
      if (twin)
        throw new UserError(`${twin.id} is being made from this already. Wait for it, or abort it.`, EXIT.failed);
      return started(id);
    }
  }

  private async subjectOf(command: AdHocCommand): Promise<Pick<AdHocRecord, "request" | "source">> {
    if (command.type === "errand") return { request: command.text };
    if (command.type === "consult") {
      const { id } = this.parts.checkout.backlog.story(command.story);
      return { request: `${command.stage} ${id} ${command.text ?? ""}`.trim() };
    }
    const source = await sourceFor(this.parts, command);
    return { request: oneLine(source.address || source.text || "Study the repository", LONGEST_REQUEST), source };
  }

  /** Runs the agent and saves its answer. Whatever goes wrong becomes the answer. */
  private async run(record: AdHocRecord, command: AdHocCommand, signal: AbortSignal): Promise<void> {
    const result = await this.perform(record, command, signal).then(
      (supervised) => ({
        answer: answerOf(supervised),
        // Prose may answer a question, but is no proposal.
        answered: supervised.kind === "verdict" || (supervised.kind === "silent" && !record.source),
      }),
      (error) => ({ answer: signal.aborted ? INTERRUPTED : messageOf(error), answered: false }),
    );
    await this.conclude({ ...record, ...result });
  }

  private perform(record: AdHocRecord, command: AdHocCommand, signal: AbortSignal): Promise<Supervised> {
    const { id, source } = record;
    if (command.type === "errand") return assist(this.parts, record, command.text, signal);
    if (command.type === "consult") return consult(this.parts, id, command, signal);
    const revision = command.type === "revise_proposal" ? command.text : undefined;
    return propose(this.parts, { id, source: source as Source, revision }, signal);
  }

  /** Ends a run, and announces its answer. Trouble with its worktree joins the answer: a run left `running` would be waited for. */
  private async conclude(record: AdHocRecord): Promise<void> {
    const ended = await this.saveWork(record).then(
      (files) => ({ ...record, files }),
      (error) => ({ ...record, answer: `${record.answer}\n\n${messageOf(error)}` }),
    );
    this.announce(ended);
    announceProposal(this.parts, record.id);
    saveAdHocRun(this.parts.paths, { ...ended, state: ended.files.length > 0 ? "open" : "closed" });
  }

  /** Saves the run's work on its branch, or removes that if there is none to keep. Returns the changed files. */
  private async saveWork({ id, keepsChanges }: AdHocRecord): Promise<string[]> {
    const { workspaces } = this.parts;
    await workspaces.open(id, "errand");
    const files = keepsChanges ? await workspaces.changedFiles(id) : [];
    if (files.length === 0) await workspaces.remove(id);
    return files;
  }

  private announce({ id, request, answer, files }: AdHocRun): void {
    this.parts.emit({ type: "errand.answered", story: id, id, request, answer, files });
  }
}

/** Returns all that has been said under `id`, and throws unless it can be followed up. */
function conversationOf(paths: RecordPaths, id: string): Exchange[] {
  const record = readAdHocRun(paths, requireEnded(paths, id));
  if (record?.source)
    throw new UserError(`${id} is a proposal. To have it changed, run \`ralph-tui plan ${id} --revise TEXT\`.`);
  if (record?.id !== id) {
    const known = allAdHocRuns(paths).flatMap((each) => (each.source ? [] : each.id));
    const latest = known.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
    throw new UserError(
      `There is no request ${oneLine(id, 70)}. ${known.length > 0 ? `The latest are ${listing(latest)}.` : "Nothing has been asked yet."}`,
    );
  }
  const { earlier = [], request, answer, files, state, settled = "filed or dropped" } = record;
  const fate =
    state === "open" ? "are in your worktree" : `were ${settled}, and your worktree is a fresh one of the base`;
  return [
    ...earlier,
    { request, answer, aftermath: files.length > 0 ? `Your changes to ${listing(files)} ${fate}.` : undefined },
  ];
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
