// Whether the loop may spend, as the operator last set it, and the way to wait for that to change.

import { EventEmitter, once } from "node:events";
import { timerMs } from "../base/time.ts";
import type { Pauses } from "../stage/boundary.ts";
import type { Emit, LoopState } from "../workflow/event.ts";

/** `stepping` runs until one stage has ended, and then pauses. */
type Mode = "running" | "stepping" | "paused";

export class PauseController implements Pauses {
  /** How often it has been told to go on. */
  resumes = 0;
  private current: Mode = "paused";
  private resumedAt = 0;
  private pauseReason?: string;
  private idleReason?: string;
  private providerWaits = 0;
  private announced = "";
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(private readonly emit: Emit) {}

  get mode(): Mode {
    return this.current;
  }

  get isPaused(): boolean {
    return this.current === "paused";
  }

  wasPausedSince(time: number): boolean {
    return this.isPaused || this.resumedAt >= time;
  }

  /** Sets the mode. `reason` is for a pause that the operator did not ask for. */
  set(mode: Mode, reason?: string): void {
    if (this.isPaused) this.resumedAt = Date.now();
    this.current = mode;
    if (mode !== "paused") this.resumes++;
    this.pauseReason = reason;
    this.idleReason = undefined;
    this.announce();
    this.changes.emit(mode === "paused" ? "paused" : "go");
  }

  /** Says why a running loop has nothing to do, or with undefined, that it has. */
  setIdle(reason: string | undefined): void {
    this.idleReason = reason;
    this.announce();
  }

  onPause(listener: () => void): () => void {
    this.changes.on("paused", listener);
    return () => this.changes.off("paused", listener);
  }

  async whilePaused(signal: AbortSignal): Promise<void> {
    while (this.current === "paused" && !signal.aborted) await once(this.changes, "go", { signal }).catch(() => {});
    signal.throwIfAborted();
  }

  get waitsForProvider(): boolean {
    return this.providerWaits > 0;
  }

  /** Waits for as long as any run waits for the provider, since a limit that one has met would meet them all. */
  async whileProviderWaits(signal: AbortSignal): Promise<void> {
    while (this.waitsForProvider && !signal.aborted) await once(this.changes, "waited", { signal }).catch(() => {});
    signal.throwIfAborted();
  }

  async waitForProvider(ms: number, signal: AbortSignal): Promise<void> {
    const elapsed = new AbortController();
    // Not a `Clock`: the provider's time passes while we sleep.
    const timer = setTimeout(() => elapsed.abort(), timerMs(ms));
    this.providerWaits++;
    this.announce();
    await once(this.changes, "go", { signal: AbortSignal.any([signal, elapsed.signal]) }).catch(() => {});
    clearTimeout(timer);
    this.providerWaits--;
    this.changes.emit("waited");
    this.announce();
    signal.throwIfAborted();
  }

  private announce(): void {
    const waitReason = this.providerWaits > 0 ? "waiting for the provider" : this.idleReason;
    const state: LoopState = this.current === "paused" ? "paused" : waitReason ? "waiting" : "running";
    const reason = state === "paused" ? this.pauseReason : waitReason;
    if (this.announced === `${state} ${reason}`) return;
    this.announced = `${state} ${reason}`;
    this.emit({ type: "loop.state", state, reason });
  }
}
