// Lets a run's calls through: not during a pause, not over the operator's edits, and only as the policy or the operator says.

import type { Permission } from "../agent/backend.ts";
import type { SubAgentName } from "../workflow/role.ts";
import { runsProgram, toolsNamed } from "../workflow/tool.ts";
import type { ToolCall } from "../workflow/tool-call.ts";
import type { StageHost } from "./boundary.ts";
import type { PauseWatch } from "./pause-watch.ts";
import type { RunPolicy } from "./run-policy.ts";
import type { Watchdog } from "./watchdog.ts";

const CHANGING_TOOLS: string[] = ["Write", "Edit"].flatMap(toolsNamed);

const OVERTAKEN: Permission = {
  allowed: false,
  message:
    "This call did not run, because the operator edited files after you chose it. Make it again if it still fits.",
};

export interface GatedRun {
  policy: RunPolicy;
  signal: AbortSignal;
  watchdog: Watchdog;
  /** Without it, a pause does not hold the run. */
  watch?: PauseWatch;
  /** Says something to the agent, in the operator's voice. */
  tell(text: string): void;
}

export class ToolGate {
  /** Whether the operator has edited files since the agent, or its sub-agent, chose the calls that are now being made. */
  private overtaken = { agent: false, subAgent: false };

  constructor(
    private readonly host: Pick<StageHost, "pauses" | "ask">,
    private readonly run: GatedRun,
  ) {}

  /** Waits until the model may be called. It then hears of any edits, so the calls that it chooses are not overtaken. */
  async admitModelCall(subAgent?: SubAgentName): Promise<void> {
    const { pauses } = this.host;
    const { watchdog, signal } = this.run;
    // A limit that another story has met is this one's too.
    if (pauses.waitsForProvider) await watchdog.offTheClock(() => pauses.whileProviderWaits(signal));
    await this.waitOutPause();
    this.overtaken[subAgent ? "subAgent" : "agent"] = false;
  }

  /** Says whether a tool call may run, once any pause is over and any ask is answered. */
  async admitToolCall(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    const changesFiles = CHANGING_TOOLS.includes(call.tool) || runsProgram(call.tool);
    const isOvertaken = async () => {
      await this.waitOutPause();
      return changesFiles && this.overtaken[call.role ? "subAgent" : "agent"];
    };
    if (await isOvertaken()) return OVERTAKEN;
    const permission = await this.permit(call, withdrawn);
    if (!permission.allowed || !changesFiles) return permission;
    // The pause may have come while an ask was open.
    if (await isOvertaken()) return OVERTAKEN;
    this.run.watch?.callBegins();
    return permission;
  }

  /** Says whether a call may run, pause or not. The clocks stop while it waits for the operator. */
  async permit(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    const { policy, watchdog, signal } = this.run;
    const ask: StageHost["ask"] = (...question) => watchdog.offTheClock(() => this.host.ask(...question));
    const permission = await policy.permit(call, ask, withdrawn ? AbortSignal.any([signal, withdrawn]) : signal);
    signal.throwIfAborted();
    return permission;
  }

  /** Waits out a pause, and then tells the agent what the operator has edited meanwhile. */
  async waitOutPause(): Promise<void> {
    const { pauses } = this.host;
    const { watch, watchdog, signal, tell } = this.run;
    signal.throwIfAborted();
    if (!watch) return;
    watch.callEnded();
    do {
      if (pauses.isPaused) await watchdog.offTheClock(() => pauses.whilePaused(signal));
      const news = await watch.takeNews();
      if (!news) continue;
      this.overtaken = { agent: true, subAgent: true };
      tell(news);
    } while (pauses.isPaused);
  }
}
