// Notices a run that is going nowhere: silent, too long, or repeating a call that fails.

import { Clock, formatDuration } from "../base/time.ts";
import type { Limits } from "../workflow/config.ts";
import type { AgentEvent } from "../workflow/event.ts";
import { runsProgram } from "../workflow/tool.ts";

export class Watchdog {
  private readonly idleClock: Clock;
  private readonly stageClock: Clock;
  private waits = 0;
  private readonly openCalls = new Map<string, { tool: string; signature: string }>();
  private failing = { signature: "", times: 0 };

  constructor(
    /** A function, since the operator may change them during a pause. */
    private readonly limits: () => Limits,
    private readonly signal: AbortSignal,
    cutShort: (reason: string) => void,
  ) {
    const { idle, stage } = limits();
    this.idleClock = new Clock(idle, () => cutShort(`it was silent for ${formatDuration(idle)} (limits.idle)`));
    this.stageClock = new Clock(stage, () => cutShort(`it ran for ${formatDuration(stage)} (limits.stage)`));
  }

  /** How often in a row one and the same call has failed. */
  get repeats(): number {
    return this.failing.times;
  }

  start(): void {
    this.idleClock.start();
    this.stageClock.start();
  }

  stop(): void {
    this.idleClock.stop();
    this.stageClock.stop();
  }

  /** Takes in what the agent does, as a sign of life and to count its failing calls. */
  hear(event: AgentEvent): void {
    if (event.type === "tool.start") {
      this.openCalls.set(event.id, { tool: event.tool, signature: JSON.stringify([event.tool, event.input]) });
    } else if (event.type === "tool.end") {
      const signature = event.ok ? "" : (this.openCalls.get(event.id)?.signature ?? "");
      const isRepeat = signature !== "" && signature === this.failing.signature;
      this.failing = { signature, times: isRepeat ? this.failing.times + 1 : 1 };
      this.openCalls.delete(event.id);
    }
    this.alive();
  }

  /** Restarts the idle clock. While a command runs, silence is the command's and has a limit of its own. */
  alive(): void {
    const { idle, command } = this.limits();
    const runsCommand = [...this.openCalls.values()].some(({ tool }) => runsProgram(tool));
    this.idleClock.set(runsCommand ? idle + command : idle);
  }

  /** Stops the clocks for a wait that is not the agent's doing. Several may overlap. */
  async offTheClock<T>(wait: () => Promise<T>): Promise<T> {
    if (this.waits++ === 0) this.stop();
    try {
      return await wait();
    } finally {
      this.alive();
      if (--this.waits === 0 && !this.signal.aborted) this.start();
    }
  }
}
