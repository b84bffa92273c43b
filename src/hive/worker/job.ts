// One job on a worker: a stage, or the merge queue's checks. It is the stage's host, and acts on the loop's orders.

import { Changes } from "../../base/changes.ts";
import { causeOf, EXIT, UserError } from "../../base/errors.ts";
import { oneAtATime } from "../../base/one-at-a-time.ts";
import { mapStrings } from "../../base/secrets.ts";
import { headAndTail, listing } from "../../base/text.ts";
import { findTip } from "../../git/repository.ts";
import { PieceJoiner } from "../../record/pieces.ts";
import type { AskWaiting, Pauses, StageHost } from "../../stage/boundary.ts";
import { runStage } from "../../stage/run-stage.ts";
import type { Emit, EventBody } from "../../workflow/event.ts";
import type { WorkFact } from "../../workflow/facts.ts";
import type { Ending } from "../../workflow/goal.ts";
import { outcomeOfError } from "../../workflow/outcome.ts";
import { STAGES } from "../../workflow/stages.ts";
import { checkCommit } from "../../workspace/checks.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { unpack } from "../files.ts";
import type { Parcels } from "../parcels.ts";
import type { Delivery, JobOrder, JobReport, StageAssignment } from "../protocol.ts";
import { StreamWriter } from "../stream.ts";
import type { WorkerClone } from "./clone.ts";

export interface JobParts {
  /** The worker's name. */
  name: string;
  clone: WorkerClone;
  parcels: Parcels;
  /** Shows an event in the worker's own log. */
  log: Emit;
  /** Ends the worker, for a fault that every stage on this machine would meet. */
  quit(ending: Ending): void;
}

/** What a job has of its seat. */
export interface JobSeat {
  story: string;
  pauses: Pauses;
  /** Aborted when the seat ends, and some time after that, when it is too late to send anything. */
  ending: AbortSignal;
  tooLate: AbortSignal;
}

/** While the loop has this many characters to catch up on, commands' output is not streamed. */
const MOST_UNREAD = 2_000_000;

/** The events that may name a file which the loop will have a copy of. */
const NAME_FILES: EventBody["type"][] = ["notice", "context.delegated"];

export class Job {
  readonly ticket: string;
  /** Settles, and never badly, when the result is on the remote or will never be. */
  readonly done: Promise<void>;
  isDone = false;

  private readonly abort = new AbortController();
  private readonly signal: AbortSignal;
  private readonly changes = new Changes();
  private readonly stream = new StreamWriter();
  /** A secret that arrives in two pieces must be whole when it is looked for. */
  private readonly pieces = new PieceJoiner((event) => this.send(event));
  private readonly inTurn = oneAtATime();
  private readonly facts: WorkFact[] = [];
  private readonly asks = new Map<string, JobReport["asks"][string] & AskWaiting>();
  private readonly steered = new Set<string>();
  private steer?: (text: string) => void;
  private asked = 0;
  private spent = 0;
  private wantsMoney = false;
  private skipsOutput = false;
  private activity?: string;

  constructor(
    private readonly parts: JobParts,
    private readonly seat: JobSeat,
    private order: JobOrder & { runLeft?: number },
    /** The seat's previous job, which may still be winding down. */
    earlier?: Promise<void>,
  ) {
    this.ticket = order.ticket;
    this.signal = AbortSignal.any([this.abort.signal, seat.ending]);
    this.done = this.run(earlier);
  }

  /** Returns how the job stands, with at most `room` characters of its stream. */
  report(room: number): JobReport {
    const { ticket, activity, spent, wantsMoney, isDone } = this;
    const asks = Object.fromEntries([...this.asks].map(([id, { ask, isAllowed }]) => [id, { ask, isAllowed }]));
    const listens = this.steer !== undefined;
    return { ticket, activity, stream: this.stream.excerpt(room), spent, asks, listens, wantsMoney, isDone };
  }

  obey(order: Job["order"]): void {
    this.order = order;
    this.stream.acknowledge(order.read);
    if (order.isAborted) this.cancel();
    if (order.settings) this.parts.clone.latest.settings = order.settings;
    for (const [id, text] of Object.entries(order.steers)) {
      if (!this.steered.has(id)) this.steer?.(text);
      this.steered.add(id);
    }
    for (const open of this.asks.values()) {
      open.isAllowedNow().then(
        (isAllowed) => Object.assign(open, { isAllowed }),
        () => {},
      );
    }
    this.changes.announce();
  }

  cancel(): void {
    this.abort.abort();
  }

  private async run(earlier?: Promise<void>): Promise<void> {
    await earlier;
    const ending = await this.work().catch((error) => this.endingOf(error));
    try {
      // Even if the remote refuses the code, it may take the reason.
      await this.deliver(ending).catch((error) => this.deliver({ fault: causeOf(error) }));
    } catch (error) {
      const text = `Not sent back: ${causeOf(error)}`;
      this.parts.log({ type: "notice", level: "warning", story: this.seat.story, text });
    }
    this.isDone = true;
  }

  private async work(): Promise<Partial<Delivery>> {
    const { clone, parcels } = this.parts;
    const { signal, emit } = this;
    const given = await parcels.receive(this.ticket, "job", { signal, warn: this.warn });
    if (!given)
      throw new UserError(
        "its job is not on the remote. The loop's `hive.remote` and the worker's must be one repository.",
      );
    if (given.needsSandbox && !(await clone.pool.sandbox.status()).on) {
      const reason = "The loop has `sandbox.mode: required`. Set that in this clone's ralph.yaml too.";
      this.quit({ reason, exit: EXIT.failed });
      return {};
    }
    this.activity = given.kind === "stage" ? given.input.stage : given.kind;
    clone.latest.settings = given.kind === "stage" ? given.input.settings : given.settings;
    if (given.kind === "stage") return this.stage(given);
    const { pool } = clone;
    const owner = { story: this.seat.story, sandbox: pool.sandbox };
    const context = { pool, owner, settings: () => given.settings, signal, emit };
    return { checked: clone.redact(await checkCommit(context, given.commit, given.commands)) };
  }

  private async stage(given: StageAssignment): Promise<Partial<Delivery>> {
    const { clone } = this.parts;
    const workspace = await clone.prepare(given, this.emit);
    const ending = await runStage(given.input, workspace, clone.backend, this.hostFor(given, workspace)).then(
      ({ tip: _tip, facts, outcome, ...result }) => {
        this.facts.push(...facts);
        // The criteria are compared with the backlog's, so they must stay as they are.
        const criteria = "criteria" in outcome && { criteria: outcome.criteria };
        return { result: { ...result, outcome: { ...clone.redact(outcome), ...criteria } } };
      },
      (error) => this.endingOf(error),
    );
    return { ...ending, work: await this.workIn(workspace, given) };
  }

  private endingOf(error: unknown): Partial<Delivery> {
    try {
      return { result: { outcome: outcomeOfError(error, this.signal), artifacts: {} } };
    } catch {
      return { fault: this.parts.clone.redact(causeOf(error)) };
    }
  }

  /** Gathers the story's code as it stands, with the facts and files that go with it. */
  private async workIn(workspace: Workspace, given: StageAssignment): Promise<Delivery["work"]> {
    const { clone } = this.parts;
    const { story } = this.seat;
    const tip = await findTip(clone.pool.repository, story);
    const files = clone.filesOf(workspace, given, (paths) => this.warn(`Too large to keep: ${listing(paths)}`));
    const facts = this.facts.map((fact) => (fact.type === "warned" ? this.forLoop(fact) : fact));
    return tip ? { tip, fork: workspace.worktree.fork, facts, files } : undefined;
  }

  private deliver(parts: Partial<Delivery>): Promise<void> {
    this.pieces.flush(this.seat.story);
    const content = { ...parts, stream: this.stream.excerpt(), spent: this.spent };
    const commits = content.work ? [content.work.tip] : [];
    const patience = { signal: this.seat.tooLate, warn: this.warn };
    return this.inTurn(() => this.parts.parcels.send(this.ticket, "result", { content, commits }, patience));
  }

  private hostFor(given: StageAssignment, workspace: Workspace): StageHost {
    const { clone } = this.parts;
    const { signal, emit } = this;
    const { redact } = clone;
    return {
      signal,
      emit,
      redact,
      pauses: this.seat.pauses,
      settings: () => this.order.settings ?? given.input.settings,
      rules: () => clone.latest.rules,
      transcribe: (entry) => this.stream.add({ entry: redact(entry) }),
      ask: (ask, waiting) => this.ask(redact(ask), waiting),
      admit: () => this.admit(),
      stopLoop: (ending) => this.quit(ending),
      save: async (facts) => {
        for (const fact of facts) {
          if (fact.type === "spent") this.spent += fact.cost;
          else this.facts.push(fact);
        }
        // An engineer's checks may take long, and its verdict is paid for. Any other stage is about to end.
        const isFinished =
          facts.at(-1)?.type === "work_saved" && this.facts.some(({ type }) => type === "verdict_given");
        if (isFinished && STAGES[given.input.stage].yields === "code")
          await this.deliver({ work: await this.workIn(workspace, given) });
      },
      saveResearch: (research, text) => {
        unpack(workspace.folders.research, { [research]: Buffer.from(text).toString("base64") });
        this.stream.add({ research, text });
      },
      onSteer: (listener) => {
        this.steer = listener;
        return () => {
          this.steer = undefined;
        };
      },
    };
  }

  /** Waits until the run may pay for another call: by the loop's last figures, plus what this job has spent since. */
  private async admit(): ReturnType<StageHost["admit"]> {
    const uncounted = () => this.spent - this.order.spent;
    const hasMoney = () => (this.order.runLeft ?? Number.POSITIVE_INFINITY) > uncounted();
    this.wantsMoney = !hasMoney();
    await this.changes.until(hasMoney, this.signal);
    this.wantsMoney = false;
    const { storyCost, countedCost } = this.order.budget;
    return { storyCost, countedCost: countedCost === undefined ? undefined : countedCost + uncounted() };
  }

  private async ask(ask: Parameters<StageHost["ask"]>[0], waiting: AskWaiting): ReturnType<StageHost["ask"]> {
    const id = String(++this.asked);
    this.asks.set(id, { ...waiting, ask: mapStrings(ask, shortened), isAllowed: false });
    await this.changes.until(() => this.order.answers[id], waiting.signal);
    this.asks.delete(id);
    return this.order.answers[id] ?? { allowed: false, message: "The ask was withdrawn." };
  }

  private quit(ending: Ending): void {
    const text = `The worker ${this.parts.name} stops: ${ending.reason}`;
    this.emit({ type: "notice", level: "error", text });
    this.parts.quit(ending);
  }

  private readonly emit: Emit = (event) => this.pieces.push(event);

  private readonly warn = (text: string) =>
    this.emit({ type: "notice", level: "warning", story: this.seat.story, text: `On ${this.parts.name}: ${text}` });

  private send(given: EventBody): void {
    const { name, clone, log } = this.parts;
    let event = clone.redact(given);
    if (event.type === "check.output") {
      const wasSkipping = this.skipsOutput;
      this.skipsOutput = this.stream.unread > MOST_UNREAD;
      if (this.skipsOutput && wasSkipping) return;
      if (this.skipsOutput) event = { ...event, text: "\n[too much output to stream from the worker]\n" };
    }
    if (event.type === "stage.start") event = { ...event, worker: name };
    log(event);
    this.stream.add({ event: NAME_FILES.includes(event.type) ? this.forLoop(event) : event });
  }

  /** Returns a copy in which the worker's paths are those that the loop will have the files at. */
  private forLoop<T>(value: T): T {
    return mapStrings(value, (text) => this.parts.clone.inLoopsTerms(this.seat.story, text));
  }
}

/** Keeps an ask for a huge file from filling the worker's report. */
function shortened(text: string): string {
  return headAndTail(text, 50_000, "cut; the transcript has it whole");
}
