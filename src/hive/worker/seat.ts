// A story's seat on a worker. It lasts as long as the loop keeps asking for it, so nothing is spent that nobody watches.

import { causeOf } from "../../base/errors.ts";
import { PauseController } from "../../coordinator/pauses.ts";
import type { Pauses } from "../../stage/boundary.ts";
import { type JobOrder, type Orders, type SeatRequest, timesFor } from "../protocol.ts";
import type { Running } from "../temporal.ts";
import { Job, type JobParts } from "./job.ts";

const CHECK_MS = 100;

export class WorkerSeat {
  job?: Job;
  /** Settles when the seat has ended, and nothing of its story is left on this machine. */
  readonly gone: Promise<void>;

  private readonly ending = new AbortController();
  private readonly tooLate = new AbortController();
  private readonly own = new PauseController(() => {});
  private readonly tickets = new Set<string>();
  private heardAt = Date.now();
  private isPaused = false;

  constructor(
    private readonly parts: JobParts & { provider: PauseController },
    readonly request: SeatRequest,
    running: Running,
    /** The story's earlier seat here, which must be gone before this one uses its worktree. */
    private readonly earlier?: WorkerSeat,
  ) {
    earlier?.end();
    this.gone = this.hold(running);
  }

  /** Follows the loop's latest word on this seat. */
  obey(order: JobOrder | null, { isPaused, runLeft }: Orders): void {
    // Orders that waited while this process was frozen come too late.
    this.checkSilence();
    if (this.ending.signal.aborted) return;
    this.heardAt = Date.now();
    this.isPaused = isPaused;
    this.checkSilence();
    if (this.job?.ticket !== order?.ticket) this.job?.cancel();
    if (!order) return;
    if (!this.tickets.has(order.ticket)) {
      this.tickets.add(order.ticket);
      const { story } = this.request;
      const seat = { story, pauses: this.pauses, ending: this.ending.signal, tooLate: this.tooLate.signal };
      this.job = new Job(this.parts, seat, order, this.job?.done ?? this.earlier?.gone);
    }
    if (this.job?.ticket === order.ticket) this.job.obey({ ...order, runLeft });
  }

  /** Ends the seat. Its job is interrupted, and sends back the work so far. */
  end(): void {
    this.ending.abort();
  }

  private async hold({ signal, heartbeat }: Running): Promise<void> {
    const { story, lostAfter } = this.request;
    const { clone, log } = this.parts;
    const timers = [
      setInterval(heartbeat, timesFor(lostAfter).heartbeat),
      setInterval(() => this.checkSilence(), CHECK_MS),
    ];
    signal.addEventListener("abort", () => this.end());
    await new Promise((resolve) => this.ending.signal.addEventListener("abort", resolve));

    timers.push(setTimeout(() => this.tooLate.abort(), lostAfter));
    await this.earlier?.gone;
    await this.job?.done;
    await clone
      .clear(story, log)
      .catch((error) => log({ type: "notice", level: "warning", story, text: causeOf(error) }));
    for (const timer of timers) clearInterval(timer);
  }

  /** Pauses the job when the loop has been silent for a while, and later gives it up. Sleep counts, as it does for Temporal. */
  private checkSilence(): void {
    const { story, lostAfter } = this.request;
    const { pause, giveUp } = timesFor(lostAfter);
    const silence = Date.now() - this.heardAt;
    const mode = this.isPaused || silence > pause ? "paused" : "running";
    if (mode !== this.own.mode) this.own.set(mode);
    if (silence <= giveUp || this.ending.signal.aborted) return;
    const text = "The loop has gone silent, so the story is given up.";
    this.parts.log({ type: "notice", level: "warning", story, text });
    this.end();
  }

  /** The pauses that the job heeds. A pause is this seat's own, while a wait for the provider holds all that use this machine's credentials. */
  private get pauses(): Pauses {
    const { own } = this;
    const { provider } = this.parts;
    const checkSilence = () => this.checkSilence();
    return {
      get isPaused() {
        checkSilence();
        return own.isPaused;
      },
      onPause: (listener) => own.onPause(listener),
      whilePaused: (signal) => own.whilePaused(signal),
      get waitsForProvider() {
        return provider.waitsForProvider;
      },
      whileProviderWaits: (signal) => provider.whileProviderWaits(signal),
      waitForProvider: (ms, signal) => provider.waitForProvider(ms, signal),
    };
  }
}
