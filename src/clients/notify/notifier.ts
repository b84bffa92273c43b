// Tells a person who is not watching what the loop does. Nothing here can delay or fail the loop.

import { unlessItFails } from "../../base/errors.ts";
import { redactor } from "../../base/secrets.ts";
import type { Shell } from "../../process/shell.ts";
import type { Event } from "../../workflow/event.ts";
import { messageFor, type Setting } from "./messages.ts";
import { NotificationOrder } from "./order.ts";
import { Outbox } from "./outbox.ts";
import { commandReceiver, discordReceiver } from "./receivers.ts";

export interface NotifierOptions {
  project: string;
  root: string;
  webhook?: string;
  command?: string;
  /** The Discord bot, which adds to the messages what a reply needs. */
  bot?: { announce(event: Event, setting: Setting): void; close(graceMs: number): Promise<void> };
  shell: Shell;
  titleOf(id: string): string;
  /**
   * Reports that notifications are being lost. It is called at most once for each receiver, possibly during `close`.
   */
  warn(text: string): void;
}

export interface Notifier {
  onEvent(event: Event): void;
  /** Gives pending messages a few seconds, and leaves nothing running. */
  close(): Promise<void>;
}

const GRACE_MS = 4000;

/**
 * Starts passing events on to the webhook, the command and the bot that are configured. Throws a UserError if the webhook's
 * address is malformed.
 */
export function startNotifier(options: NotifierOptions): Notifier {
  const { project, root, webhook, command, bot, shell, titleOf, warn } = options;
  const address = webhook?.trim();
  const redact = redactor([address]);
  const outboxes = [
    ...(address ? [discordReceiver(address)] : []),
    ...(command ? [commandReceiver(command, root, shell)] : []),
  ].map((receiver) => new Outbox(receiver, (text) => warn(redact(text))));

  const order = new NotificationOrder();
  const setting: Setting = {
    project,
    base: "main",
    mode: "screen",
    // While the backlog is being edited, the story's id will do.
    titleOf: (id) => redact(unlessItFails(() => titleOf(id)) ?? ""),
  };

  function announce(events: Event[]): void {
    for (const event of events) {
      const message = messageFor(event, setting);
      if (message) for (const outbox of outboxes) outbox.add({ ...event, message });
      bot?.announce(event, setting);
    }
  }

  return {
    onEvent(event) {
      if (event.type === "loop.start") Object.assign(setting, { base: event.base, mode: event.mode });
      if (outboxes.length > 0 || bot) announce(order.take(event));
    },
    async close() {
      announce(order.release());
      await Promise.all([...outboxes, bot].map((each) => each?.close(GRACE_MS)));
    },
  };
}
