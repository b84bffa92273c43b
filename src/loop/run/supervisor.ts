// The loop's side of one agent run, the same for every back end. It counts what is spent, and ends the run at a limit.
import { existsSync, statfsSync } from "node:fs";
import type { Permission, RunHost, RunRequest, RunResult } from "../../agent/backend.ts";
import { EXIT } from "../../base/errors.ts";
import { dollars } from "../../base/text.ts";
import { addUsage, costOf, NO_USAGE, SEARCH_PRICE, type Usage } from "../../workflow/cost.ts";
import type { AgentEvent } from "../../workflow/event.ts";
import { type Breach, breachOf } from "../../workflow/limits.ts";
import type { SubAgentName } from "../../workflow/role.ts";
import type { Decision, ToolCall } from "../../workflow/tool-call.ts";
import { type Crew, stop } from "../crew.ts";
import { savedResearch, saveResearch } from "../planning/research.ts";
import { type Caller, Gatekeeper } from "./gatekeeper.ts";
import { Watchdog } from "./watchdog.ts";

export interface Assignment extends Caller {
  /** The run's own id. */
  run: string;
  worktree: string;
  /** What the story had cost before this run. */
  spentBefore: number;
  onSpend(cost: number): void;
}

export type Supervised = RunResult | { kind: "cut_short"; reason: string } | { kind: "over_budget"; limit: number };

const DISK_FULL = "The disk that holds the worktree is full. Free some space and start again; the work so far is kept.";
const LEAST_FREE_BYTES = 64 * 1024;

/** An agent would see its writes fail and carry on, and half-written work would be paid to be reviewed. */
function isFull(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
}

export class Supervisor implements RunHost {
  readonly signal: AbortSignal;
  cost = 0;
  usage = NO_USAGE;
  keptBytes = 0;
  private readonly limiter = new AbortController();
  private limited?: Supervised;
  private readonly watchdog: Watchdog;
  private readonly gatekeeper: Gatekeeper;
  private turns = 0;
  private readonly unpriced = new Set<string>();

  constructor(
    private readonly crew: Crew,
    private readonly assignment: Assignment,
  ) {
    this.signal = AbortSignal.any([assignment.signal, this.limiter.signal]);
    this.watchdog = new Watchdog(
      () => crew.limits,
      this.signal,
      (reason) => this.cutShort(reason),
    );
    this.gatekeeper = new Gatekeeper(crew, { ...assignment, signal: this.signal }, this.watchdog);
  }

  /** Rejects only if the assignment's own signal aborts, or the back end breaks. */
  async run(request: RunRequest): Promise<Supervised> {
    this.watchdog.start();
    try {
      const result = this.crew.shop.redact(await this.crew.backend.run(request, this));
      if (result.kind === "unavailable") stop(this.crew, { reason: result.reason, exit: EXIT.failed });
      return result;
    } catch (error) {
      if (this.limited && !this.assignment.signal.aborted) return this.limited;
      throw error;
    } finally {
      // Also withdraws any ask that is still open.
      this.limiter.abort();
      this.watchdog.stop();
      this.crew.steering.delete(this.assignment.id);
    }
  }

  emit(event: AgentEvent): void {
    this.watchdog.hear(event);
    this.assignment.emit(event);
  }

  alive(): void {
    this.watchdog.alive();
  }

  record(entry: unknown): void {
    this.crew.shop.recorder.transcribe(this.assignment.run, entry);
  }

  countKept(bytes: number): void {
    this.keptBytes += bytes;
  }

  async beforeCall(subAgent?: SubAgentName): Promise<void> {
    await this.gatekeeper.admitModelCall(subAgent);
    const storyCost = this.assignment.spentBefore + this.cost;
    const tally = {
      turns: this.turns++,
      repeats: this.watchdog.repeats,
      storyCost,
      runCost: this.crew.shop.recorder.live.cost,
    };
    const breach = breachOf(tally, this.crew.limits);
    if (breach) this.enforce(breach);
    if (isFull(this.assignment.worktree)) stop(this.crew, { reason: DISK_FULL, exit: EXIT.failed });
    this.signal.throwIfAborted();
  }

  spend(model: string, usage: Usage, searches = 0, subAgent?: SubAgentName): void {
    const { cost: ofTokens, known } = costOf(model, usage, this.crew.shop.project.config.prices);
    const cost = ofTokens + searches * SEARCH_PRICE;
    if (!known && !this.unpriced.has(model)) {
      this.unpriced.add(model);
      const text = `No price is known for ${model}, so it is counted at the highest list price. Set it under \`prices\` in ralph.yaml.`;
      this.assignment.emit({ type: "notice", level: "warning", text });
    }
    this.cost += cost;
    this.usage = addUsage(this.usage, usage);
    this.assignment.emit({ type: "model.usage", model, usage, cost, subAgent });
    this.assignment.onSpend(cost);
  }

  authorize(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    return this.gatekeeper.admitToolCall(call, withdrawn);
  }

  async judgeRead(path: string): Promise<Decision["action"]> {
    return (await this.assignment.guard.judge({ tool: "read_file", input: { path } })).action;
  }

  async waitForProvider(ms: number, reason: string): Promise<void> {
    const { emit } = this.assignment;
    emit({ type: "provider.wait", until: new Date(Date.now() + ms).toISOString(), reason });
    await this.watchdog
      .offTheClock(() => this.crew.pace.waitForProvider(ms, this.signal))
      .finally(() => emit({ type: "provider.resume" }));
    await this.gatekeeper.waitOutPause();
  }

  savedResearch(): string {
    return savedResearch(this.crew.shop);
  }

  saveResearch(topic: string, report: string): string {
    return saveResearch(this.crew.shop, topic, report);
  }

  onSteer(listener: (text: string) => void): void {
    this.crew.steering.set(this.assignment.id, listener);
  }

  private enforce({ limit, at }: Breach): void {
    if (limit === "run_cost")
      stop(this.crew, { reason: `the run's cost limit of ${dollars(at)} was reached`, exit: EXIT.limit });
    else if (limit === "story_cost") this.limit({ kind: "over_budget", limit: at });
    else if (limit === "turns") this.cutShort(`it took ${at} turns (limits.turns)`);
    else this.cutShort(`it repeated one failing call ${at} times`);
  }

  private cutShort(reason: string): void {
    this.limit({ kind: "cut_short", reason });
  }

  private limit(result: Supervised): void {
    this.limited ??= result;
    this.limiter.abort();
  }
}
