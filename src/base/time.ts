const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Milliseconds for `90s`, `15m` or `1h30m`; Infinity for `never`; undefined for anything else, zero too. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replaceAll(" ", "");
  if (compact === "never") return Number.POSITIVE_INFINITY;
  const parts = [...compact.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/g)];
  if (parts.map(([part]) => part).join("") !== compact) return undefined;
  const total = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNITS[unit as keyof typeof UNITS], 0);
  return total > 0 ? total : undefined;
}

/**
 * The longest time that a timer can be set to; Node fires a longer one at once. It is 24 days, which will do for
 * `never`.
 */
const LONGEST_TIMER = 2 ** 31 - 1;

/** The nearest time to `ms` that a timer can be set to. */
export function timerMs(ms: number): number {
  return Math.min(Math.ceil(Math.max(ms, 0)), LONGEST_TIMER);
}

/** A time in at most two units, such as `450ms`, `2.5s`, `3m20s` or `1h5m`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))}s`;
  const part = (amount: number, unit: string) => (amount >= 1 ? `${Math.floor(amount)}${unit}` : "");
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return part(seconds / 60, "m") + part(seconds % 60, "s");
  return part(seconds / 3600, "h") + part((seconds % 3600) / 60, "m");
}

const HEARTBEAT_MS = 1000;
/** A longer gap between two readings of the time means that this process was not running. */
const LONGEST_GAP_MS = 2 * HEARTBEAT_MS;

let heartbeat: NodeJS.Timeout | undefined;
let lastReading = performance.now();
let awake = 0;

/**
 * A time in milliseconds that stands still while the machine sleeps or this process is stopped. Node has no such clock
 * on a Mac, so the time is read every second, and a long gap between two readings is left out.
 */
export function awakeMs(): number {
  if (!heartbeat) heartbeat = setInterval(awakeMs, HEARTBEAT_MS).unref();
  const now = performance.now();
  if (now - lastReading <= LONGEST_GAP_MS) awake += now - lastReading;
  lastReading = now;
  return awake;
}

/** A countdown of the time spent awake, which can be stopped and started again where it was. */
export class Clock {
  private timer?: NodeJS.Timeout;
  private startedAt = 0;

  constructor(
    private remaining: number,
    private readonly onExpiry: () => void,
  ) {}

  start(): void {
    if (this.timer) return;
    this.startedAt = awakeMs();
    this.wait(this.remaining);
  }

  stop(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.remaining -= awakeMs() - this.startedAt;
  }

  /** Sets the time left, and keeps running if it was. */
  set(remaining: number): void {
    // The watchdog does this for every message. The timer that is set will find that it is early, and wait on.
    if (this.timer && remaining === this.remaining) {
      this.startedAt = awakeMs();
      return;
    }
    const wasRunning = this.timer !== undefined;
    this.stop();
    this.remaining = remaining;
    if (wasRunning) this.start();
  }

  private wait(ms: number): void {
    this.timer = setTimeout(() => {
      const left = this.remaining - (awakeMs() - this.startedAt);
      if (left > 0) return this.wait(left);
      this.stop();
      this.onExpiry();
    }, timerMs(ms));
  }
}
