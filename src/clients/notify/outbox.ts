// One receiver's queue. Messages go out in order, and nobody waits for them until the end.

import { messageOf } from "../../base/errors.ts";
import type { Event } from "../../workflow/event.ts";

export type Notification = Event & { message: string };

export interface Receiver<Item = Notification> {
  name: string;
  /**
   * Sends one notification. Rejects with an error that is fit to show. When `signal` aborts, it ends whatever it has
   * started.
   */
  deliver(notification: Item, signal: AbortSignal): Promise<void>;
  close?(): Promise<void>;
}

const MOST_PENDING = 100;

export class Outbox<Item = Notification> {
  private readonly pending: Item[] = [];
  private readonly closed = new AbortController();
  private sending?: Promise<void>;
  private hasWarned = false;

  constructor(
    private readonly receiver: Receiver<Item>,
    private readonly warn: (text: string) => void,
  ) {}

  add(notification: Item): void {
    if (this.closed.signal.aborted) return;
    this.pending.push(notification);
    // The newest say where things stand.
    if (this.pending.length > MOST_PENDING) {
      this.pending.shift();
      this.warnOnce("it cannot keep up");
    }
    this.sending ??= Promise.resolve().then(() => this.send());
  }

  async close(graceMs: number): Promise<void> {
    const timer = setTimeout(() => this.closed.abort(), graceMs);
    await this.sending;
    clearTimeout(timer);
    this.closed.abort();
    await this.receiver.close?.();
  }

  private async send(): Promise<void> {
    const { signal } = this.closed;
    for (let next = this.pending.shift(); next; next = this.pending.shift()) {
      try {
        signal.throwIfAborted();
        await this.receiver.deliver(next, signal);
      } catch (error) {
        this.warnOnce(signal.aborted ? "it had not taken them all when the loop ended" : messageOf(error));
      }
    }
    this.sending = undefined;
  }

  private warnOnce(cause: string): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    this.warn(`Notifications to ${this.receiver.name} are being lost: ${cause}. The loop is not affected.`);
  }
}
