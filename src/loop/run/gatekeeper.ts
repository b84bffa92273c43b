// Lets a run's calls through: not during a pause, not over the operator's edits, and only as the policy or the operator says.
import type { Permission } from "../../agent/backend.ts";
import type { Emit } from "../../workflow/event.ts";
import type { RoleName, SubAgentName } from "../../workflow/role.ts";
import { toolsNamed } from "../../workflow/tool.ts";
import type { ToolCall } from "../../workflow/tool-call.ts";
import type { Crew } from "../crew.ts";
import type { Guard } from "./guard.ts";
import type { PauseWatch } from "./pause-watch.ts";
import type { Watchdog } from "./watchdog.ts";

export interface Caller {
  /** The story or errand. */
  id: string;
  role: RoleName;
  emit: Emit;
  guard: Guard;
  signal: AbortSignal;
  /** Absent for an errand: that is asked for while the loop is paused, so a pause does not hold it. */
  watch?: PauseWatch;
}

const CHANGING_TOOLS: string[] = ["Write", "Edit", "Bash"].flatMap(toolsNamed);

const OVERTAKEN: Permission = {
  allowed: false,
  message:
    "This call did not run, because the operator edited files after you chose it. Make it again if it still fits.",
};

export class Gatekeeper {
  /** The operator has edited files since the agent, or its sub-agent, chose the calls that are now being made. */
  private overtaken = { agent: false, subAgent: false };

  constructor(
    private readonly crew: Crew,
    private readonly caller: Caller,
    private readonly watchdog: Watchdog,
  ) {}

  /** The model is about to hear of any edits, so the calls that it chooses next are not overtaken. */
  async admitModelCall(subAgent?: SubAgentName): Promise<void> {
    const { pace } = this.crew;
    // A limit that another story has met is this one's too.
    if (pace.waitsForProvider) await this.watchdog.offTheClock(() => pace.whileProviderWaits(this.caller.signal));
    await this.waitOutPause();
    this.overtaken[subAgent ? "subAgent" : "agent"] = false;
  }

  async admitToolCall(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    const changesFiles = CHANGING_TOOLS.includes(call.tool);
    const isOvertaken = async () => {
      await this.waitOutPause();
      return changesFiles && this.overtaken[call.role ? "subAgent" : "agent"];
    };
    if (await isOvertaken()) return OVERTAKEN;
    const permission = await this.permit({ ...call, role: call.role ?? this.caller.role }, withdrawn);
    if (!permission.allowed || !changesFiles) return permission;
    // The pause may have come while an ask was open.
    if (await isOvertaken()) return OVERTAKEN;
    this.caller.watch?.callBegins();
    return permission;
  }

  /** Then tells the agent what the operator has edited meanwhile. */
  async waitOutPause(): Promise<void> {
    const { pace, steering } = this.crew;
    const { watch, id, signal } = this.caller;
    signal.throwIfAborted();
    if (!watch) return;
    watch.callEnded();
    do {
      if (pace.mode === "paused") await this.watchdog.offTheClock(() => pace.whilePaused(signal));
      const news = await watch.takeNews();
      if (!news) continue;
      this.overtaken = { agent: true, subAgent: true };
      steering.get(id)?.(news);
    } while (pace.mode === "paused");
  }

  private async permit(call: ToolCall & { role: RoleName }, withdrawn?: AbortSignal): Promise<Permission> {
    const { guard, emit, signal } = this.caller;
    const { action, ...decision } = await guard.decide(call);
    if (action !== "ask") return action === "allow" ? { allowed: true } : { allowed: false, message: decision.reason };
    const permission = await this.watchdog.offTheClock(() =>
      this.crew.approvals.ask({
        ...decision,
        role: call.role,
        tool: call.tool,
        input: call.input,
        emit,
        signal: withdrawn ? AbortSignal.any([signal, withdrawn]) : signal,
        isAllowedNow: async () => (await guard.judge(call)).action === "allow",
      }),
    );
    signal.throwIfAborted();
    return permission.allowed ? permission : { allowed: false, message: `${decision.reason} ${permission.message}` };
  }
}
