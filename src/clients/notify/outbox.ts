// One receiver's queue. Messages go out in order, and nobody waits for them until the end. Each is a file until it has
// gone, so the next loop sends what this one could not.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, unlessItFails } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { readStored, writeStored } from "../../base/stored-json.ts";

export interface Notification {
  message: string;
}

export interface Receiver<Item = Notification> {
  name: string;
  /**
   * Sends one notification. Rejects with an error that is fit to show. When `signal` aborts, it ends whatever it has
   * started.
   */
  deliver(notification: Item, signal: AbortSignal): Promise<void>;
  close?(): Promise<void>;
}

interface Pending<Item> {
  file: string;
  notification: Item;
}

const MOST_PENDING = 100;
/** How long the waiting messages get when the loop ends. */
const GRACE_MS = 4000;

export class Outbox<Item extends Notification = Notification> {
  private readonly pending: Pending<Item>[];
  private readonly closed = new AbortController();
  private sending?: Promise<void>;
  private added = 0;
  private hasWarned = false;

  constructor(
    private readonly receiver: Receiver<Item>,
    private readonly folder: string,
    private readonly warn: (text: string) => void,
  ) {
    this.pending = unlessItFails(() => leftIn<Item>(folder)) ?? [];
  }

  add(notification: Item): void {
    const now = new Date();
    const file = join(this.folder, `${now.getTime()}-${String(this.added++).padStart(9, "0")}.json`);
    // With a full disk the message must still go out.
    unlessItFails(() => {
      mkdirSync(this.folder, { recursive: true });
      writeStored(file, { at: now.toISOString(), notification }, { flush: false });
    });
    this.pending.push({ file, notification });
    // The newest say where things stand.
    for (const oldest of this.pending.splice(0, this.pending.length - MOST_PENDING)) {
      remove(oldest.file);
      this.warnOfLoss("it cannot keep up");
    }
    this.start();
  }

  /** Starts sending what waits, unless that is under way. */
  start(): void {
    this.sending ??= Promise.resolve().then(() => this.send());
  }

  /** Gives the waiting messages a few seconds, and leaves nothing running. */
  async close(): Promise<void> {
    const timer = setTimeout(() => {
      this.closed.abort();
      this.warn(`Some notifications have not reached ${this.receiver.name}. The next loop sends them.`);
    }, GRACE_MS);
    await this.sending;
    clearTimeout(timer);
    this.closed.abort();
    await this.receiver.close?.();
  }

  private async send(): Promise<void> {
    const { signal } = this.closed;
    for (let next = this.pending.shift(); next && !signal.aborted; next = this.pending.shift()) {
      try {
        await this.receiver.deliver(next.notification, signal);
      } catch (error) {
        if (signal.aborted) break;
        this.warnOfLoss(messageOf(error));
      }
      remove(next.file);
    }
    this.sending = undefined;
  }

  private warnOfLoss(cause: string): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    this.warn(`Notifications to ${this.receiver.name} are being lost: ${cause}. The loop is not affected.`);
  }
}

/** Reads what earlier loops left unsent, oldest first. Each message gets its time, so that it is not taken for news. */
function leftIn<Item extends Notification>(folder: string): Pending<Item>[] {
  const files = namesIn(folder, ".json").map((name) => join(folder, name));
  return files.sort().flatMap((file) => {
    const stored = readStored<{ at: string; notification: Item }>(file);
    if (!stored) return [];
    const time = stored.at.slice(0, 16).replace("T", " ");
    const message = `${stored.notification.message} (Delayed from ${time} UTC.)`;
    return { file, notification: { ...stored.notification, message } };
  });
}

function remove(file: string): void {
  unlessItFails(() => rmSync(file));
}
