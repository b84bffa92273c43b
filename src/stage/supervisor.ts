// The stage's side of one agent run, the same for every back end. It counts what is spent, and ends the run at a limit.

import { existsSync, statfsSync } from "node:fs";
import type { Backend, Permission, RunHost, RunRequest, RunResult, SpendDetails } from "../agent/backend.ts";
import { EXIT } from "../base/errors.ts";
import { type Picture, withoutPictures } from "../base/pictures.ts";
import { hostCall } from "../permissions/web-rules.ts";
import { OWN_DEFAULT, traitsOf } from "../workflow/backends.ts";
import type { Usage } from "../workflow/cost.ts";
import { addUsage, costOf, familyOf, NO_USAGE, promptTokens, SEARCH_PRICE } from "../workflow/cost.ts";
import type { AgentEvent, Emit } from "../workflow/event.ts";
import type { WorkFact } from "../workflow/facts.ts";
import type { Breach } from "../workflow/limits.ts";
import { breachOf } from "../workflow/limits.ts";
import type { SubAgentName } from "../workflow/role.ts";
import type { Decision, ToolCall } from "../workflow/tool-call.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import type { StageHost } from "./boundary.ts";
import type { PauseWatch } from "./pause-watch.ts";
import type { ResearchReports } from "./research.ts";
import type { RunPolicy } from "./run-policy.ts";
import { ToolGate } from "./tool-gate.ts";
import type { TryoutLog } from "./tryout.ts";
import { Watchdog } from "./watchdog.ts";

export interface SupervisedRun {
  context: Pick<StoryContext, "worktree" | "settings" | "log">;
  policy: RunPolicy;
  research: ResearchReports;
  emit: Emit;
  watch?: PauseWatch;
  tryout?: TryoutLog;
}

/** How a run ended: as its back end says, or at one of the limits. */
export type Supervised = RunResult | { kind: "cut_short"; reason: string } | { kind: "over_budget"; limit: number };

const DISK_FULL = "The disk that holds the worktree is full. Free some space and start again; the work so far is kept.";
const LEAST_FREE_BYTES = 64 * 1024;

export class Supervisor implements RunHost {
  readonly signal: AbortSignal;
  cost = 0;
  usage = NO_USAGE;
  /** Set if the agent worked, and its back end said nothing of what that cost. */
  costUnknown?: true;
  keptBytes = 0;
  private readonly limiter = new AbortController();
  private limited?: Supervised;
  private readonly watchdog: Watchdog;
  private readonly gate: ToolGate;
  private turns = 0;
  private hasWorked = false;
  private readonly unpriced = new Set<string>();
  /** Settles when the latest cost or steering has been saved. */
  private saving?: Promise<void>;
  private steering?: { tell(text: string): void; unlisten(): void };

  constructor(
    private readonly host: StageHost,
    private readonly parts: SupervisedRun,
  ) {
    const { context, policy, watch } = parts;
    const signal = AbortSignal.any([host.signal, this.limiter.signal]);
    this.signal = signal;
    this.watchdog = new Watchdog(
      () => context.settings().config.limits,
      signal,
      (reason) => this.cutShort(reason),
    );
    const tell = (text: string) => this.steering?.tell(text);
    this.gate = new ToolGate(host, { policy, signal, watchdog: this.watchdog, watch, tell });
  }

  /** Runs the agent. Rejects only if the host's signal aborts, the back end breaks, or a cost cannot be saved. */
  async run(backend: Backend, request: RunRequest): Promise<Supervised> {
    this.watchdog.start();
    try {
      const result = this.host.redact(await backend.run(request, this));
      if (result.kind === "unavailable") this.host.stopLoop({ reason: result.reason, exit: EXIT.failed });
      return result;
    } catch (error) {
      if (this.limited && !this.host.signal.aborted) return this.limited;
      throw error;
    } finally {
      // Also withdraws any ask that is still open.
      this.limiter.abort();
      this.watchdog.stop();
      this.steering?.unlisten();
      this.noteUnknownCost(request.backend ?? backend.name);
      await this.saving;
    }
  }

  emit(event: AgentEvent): void {
    this.hasWorked ||= event.type === "tool.start" || event.type === "agent.text";
    this.watchdog.hear(event);
    this.parts.tryout?.hear(event);
    this.parts.emit(event);
  }

  sawPictures(id: string, pictures: Picture[]): void {
    this.parts.tryout?.saw(id, pictures);
  }

  alive(): void {
    this.watchdog.alive();
  }

  record(entry: unknown): void {
    this.host.transcribe(withoutPictures(entry));
  }

  countKept(bytes: number): void {
    this.keptBytes += bytes;
  }

  async beforeCall(subAgent?: SubAgentName): Promise<void> {
    const { log, settings, worktree } = this.parts.context;
    await this.saving;
    await this.gate.admitModelCall(subAgent);
    const budget = await this.host.admit();
    const storyCost = budget.countedCost ?? log.state.progress.cost;
    const tally = { turns: this.turns++, repeats: this.watchdog.repeats, storyCost };
    const breach = breachOf(tally, { turns: settings().config.limits.turns, storyCost: budget.storyCost });
    if (breach) this.enforce(breach);
    if (isFull(worktree.path)) this.host.stopLoop({ reason: DISK_FULL, exit: EXIT.failed });
    this.signal.throwIfAborted();
  }

  spend(model: string, usage: Usage, { searches = 0, subAgent, billed, isCorrection }: SpendDetails = {}): void {
    const { context, emit } = this.parts;
    const { prices } = context.settings().config;
    const { cost: ofTokens, known } = costOf(model, usage, prices);
    const cost = (prices[model] ? undefined : billed) ?? ofTokens + searches * SEARCH_PRICE;
    if (!known && billed === undefined && !this.unpriced.has(model)) {
      this.unpriced.add(model);
      emit({ type: "notice", level: "warning", text: guessedPrice(model) });
    }
    this.cost += cost;
    this.usage = addUsage(this.usage, usage);
    emit({ type: "model.usage", model, usage, cost, subAgent, ...(isCorrection && { isCorrection }) });
    this.save({ type: "spent", cost });
  }

  async authorize(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    const permission = await this.gate.admitToolCall(call, withdrawn);
    if (permission.allowed) this.parts.tryout?.allowed(call);
    return permission;
  }

  /** Says whether one of the agent's running commands may reach a new host. */
  async admitHost(host: string, withdrawn: AbortSignal): Promise<boolean> {
    return (await this.gate.permit(hostCall(host), withdrawn)).allowed;
  }

  async judgeRead(path: string): Promise<Decision["action"]> {
    return (await this.parts.policy.judge({ tool: "read_file", input: { path } })).action;
  }

  async waitForProvider(ms: number, reason: string): Promise<void> {
    const { emit } = this.parts;
    emit({ type: "provider.wait", until: new Date(Date.now() + ms).toISOString(), reason });
    await this.watchdog
      .offTheClock(() => this.host.pauses.waitForProvider(ms, this.signal))
      .finally(() => emit({ type: "provider.resume" }));
    await this.gate.waitOutPause();
  }

  savedResearch(): string {
    return this.parts.research.listing();
  }

  saveResearch(topic: string, report: string): string {
    return this.parts.research.save(topic, report);
  }

  onSteer(tell: (text: string) => void): void {
    this.steering?.unlisten();
    const unlisten = this.host.onSteer((text) => {
      tell(text);
      this.save({ type: "steered", text: this.host.redact(text) });
    });
    this.steering = { tell, unlisten };
  }

  private noteUnknownCost(backend: string): void {
    const { title, mayNotReport } = traitsOf(backend);
    if (!mayNotReport || !this.hasWorked || this.cost > 0 || promptTokens(this.usage) > 0) return;
    this.costUnknown = true;
    const text = `${title} did not say what this run cost, so no cost limit counts it. The limits on turns and time hold.`;
    this.parts.emit({ type: "notice", level: "warning", text });
    this.save({ type: "spent_unknown" });
  }

  /** Starts to save a fact. The next call, or the run's end, waits for it and meets any failure. */
  private save(fact: WorkFact): void {
    this.saving = this.parts.context.log.record(fact);
    this.saving.catch(() => {});
  }

  private enforce({ limit, at }: Breach): void {
    if (limit === "story_cost") this.limit({ kind: "over_budget", limit: at });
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

/** The warning for a model that has no price. */
function guessedPrice(model: string): string {
  if (model === OWN_DEFAULT)
    return `The agent chooses its own model. Until it says which, tokens count at the highest list price, so a cost limit \
may come early. Name its models under \`backends\` in ralph.yaml, and give their \`prices\`.`;
  const family = familyOf(model);
  const guess = family ? `the latest price of ${family}` : "the highest list price";
  return `No price is known for ${model}, so it is counted at ${guess}. Set it under \`prices\` in ralph.yaml.`;
}

/** Whether a folder's disk is full. An agent would see its writes fail and carry on, and a judge be paid for half the work. */
function isFull(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
}
