// Follows one job on a worker, and plays what it reports to the same host that a stage on this machine would have.

import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { StageHost } from "../../stage/boundary.ts";
import { NO_USAGE } from "../../workflow/cost.ts";
import type { Emit, EventBody } from "../../workflow/event.ts";
import type { WorkFact } from "../../workflow/facts.ts";
import type { Away } from "../../workflow/progress.ts";
import type { Delivery, JobOrder, JobReport } from "../protocol.ts";
import { StreamReader } from "../stream.ts";

/** What a stage has beyond a run of the checks. */
export interface FollowedStage {
  host: StageHost;
  away: Away;
  /** What the story has cost, as the record has it. */
  storyCost: number;
  /** Saves how far the stream has been read, for a loop that takes the stage up after a crash. */
  saveProgress(progress: Pick<Away, "read" | "opened">): void;
  /** Settles the asks that a new rule covers. */
  reviewAsks(): Promise<void>;
  /** Returns the parts of an order that only the loop knows. */
  bounds(): Pick<JobOrder, "budget" | "settings">;
}

/** Events that come in floods, and do no harm if a crash repeats them. */
const FLOOD: EventBody["type"][] = ["agent.text", "agent.thinking", "check.output", "context.size"];

export class Follower {
  private readonly reader: StreamReader;
  private spent: number;
  private opened: Away["opened"];
  private waitsForProvider = false;
  private readonly asks = new Map<string, { withdraw: AbortController; isAllowed: boolean }>();
  private readonly answers: JobOrder["answers"] = {};
  private readonly steers: JobOrder["steers"] = {};
  private unlisten?: () => void;

  constructor(
    readonly ticket: string,
    private readonly job: { story: string; emit: Emit; signal: AbortSignal },
    private readonly stage?: FollowedStage,
  ) {
    this.reader = new StreamReader(stage?.away.read);
    this.spent = stage?.away.spent ?? 0;
    this.opened = stage?.away.opened;
    if (!stage || !this.opened) return;
    // An earlier loop announced the stage's start, but to its own screen.
    const { role, model, attempt } = this.opened;
    const { run, worker, stage: name } = stage.away;
    const { storyCost } = stage;
    job.emit({ type: "stage.start", story: job.story, run, stage: name, role, model, attempt, storyCost, worker });
  }

  /** What the operator has said to the agent. A worker that is lost does not send that back. */
  get steering(): WorkFact[] {
    return Object.values(this.steers).map((text) => ({ type: "steered", text: this.stage?.host.redact(text) ?? text }));
  }

  order(): JobOrder {
    const { ticket, spent, answers, steers } = this;
    const bounds = this.stage?.bounds() ?? { budget: {} };
    return { ticket, isAborted: this.job.signal.aborted, read: this.reader.offset, spent, answers, steers, ...bounds };
  }

  /** Takes in a report. The same one may come any number of times. */
  async hear(report: JobReport): Promise<void> {
    await this.catchUp(report);
    if (!this.stage) return;
    const { host, reviewAsks } = this.stage;
    if (report.wantsMoney) await host.admit();
    if (report.listens) this.unlisten ??= host.onSteer((text) => Object.assign(this.steers, { [randomUUID()]: text }));
    else this.stopListening();

    for (const [id, { withdraw }] of this.asks) if (!(id in report.asks)) withdraw.abort();
    for (const [id, { ask, isAllowed }] of Object.entries(report.asks)) {
      const open = this.asks.get(id) ?? this.putAsk(host, id, ask);
      if (open.isAllowed === isAllowed) continue;
      open.isAllowed = isAllowed;
      await reviewAsks();
    }
  }

  /** Plays what is new in the stream, and counts what more has been spent. */
  async catchUp({ stream, spent }: Pick<Delivery, "stream" | "spent">): Promise<void> {
    const { stage, reader } = this;
    const messages = reader.read(stream);
    for (const message of messages) {
      if ("event" in message) this.play(message.event);
      else if ("research" in message) stage?.host.saveResearch(basename(message.research), message.text);
      else stage?.host.transcribe(message.entry);
    }
    if (messages.some((message) => !("event" in message && FLOOD.includes(message.event.type))))
      stage?.saveProgress({ read: reader.offset, opened: this.opened });
    // A lower sum is an old one, unless it comes with the correction of an estimate.
    const isCorrected = messages.some((message) => "event" in message && message.event.type === "model.usage");
    if (spent === this.spent || (spent < this.spent && !isCorrected)) return;
    const cost = spent - this.spent;
    this.spent = spent;
    await stage?.host.save([{ type: "spent", cost }]);
  }

  /** Ends whatever the job has left open on the screen and in the record. `result` says why the worker did not. */
  close(result: string): void {
    for (const { withdraw } of this.asks.values()) withdraw.abort();
    this.stopListening();
    if (!this.stage) return;
    const { stage, run } = this.stage.away;
    const { story, emit } = this.job;
    if (this.waitsForProvider) emit({ type: "provider.resume", story, run });
    if (!this.opened) return;
    const { role, at } = this.opened;
    emit({
      type: "stage.end",
      story,
      run,
      stage,
      role,
      result,
      cost: this.spent,
      usage: NO_USAGE,
      ms: Date.now() - at,
    });
  }

  private play(event: EventBody): void {
    if (event.type === "stage.start") {
      const { role, model, attempt } = event;
      this.opened = { role, model, attempt, at: Date.now() };
    } else if (event.type === "stage.end") this.opened = undefined;
    else if (event.type.startsWith("provider.")) this.waitsForProvider = event.type === "provider.wait";
    this.job.emit(event);
  }

  /** Puts a worker's permission request to the operator. The answer goes out with the next orders. */
  private putAsk(host: StageHost, id: string, ask: JobReport["asks"][string]["ask"]) {
    const open = { withdraw: new AbortController(), isAllowed: false };
    const { signal } = open.withdraw;
    this.asks.set(id, open);
    void host.ask(ask, { signal, isAllowedNow: async () => open.isAllowed }).then((permission) => {
      if (!signal.aborted) this.answers[id] = permission;
    });
    return open;
  }

  private stopListening(): void {
    this.unlisten?.();
    this.unlisten = undefined;
  }
}
