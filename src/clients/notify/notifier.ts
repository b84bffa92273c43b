// Tells a person who is not watching what the loop does. Nothing here can delay or fail the loop.

import { unlessItFails } from "../../base/errors.ts";
import { redactor } from "../../base/secrets.ts";
import type { Shell } from "../../process/shell.ts";
import type { Event } from "../../workflow/event.ts";
import { type LoopFacts, messageFor } from "./messages.ts";
import { NotificationOrder } from "./order.ts";
import { Outbox } from "./outbox.ts";
import { commandReceiver, discordReceiver } from "./receivers.ts";

export interface NotifierOptions {
  project: string;
  root: string;
  webhook?: string;
  command?: string;
  /** The Discord bot, which adds to the messages what a reply needs. */
  bot?: { announce(event: Event, loop: LoopFacts): void; outbox: Pick<Outbox, "start" | "close"> };
  shell: Shell;
  titleOf(id: string): string;
  /** The folder that keeps a receiver's messages until they have gone. */
  unsent(receiver: string): string;
  /** Reports that notifications are being lost or delayed, possibly during `close`. */
  warn(text: string): void;
}

export interface Notifier {
  onEvent(event: Event): void;
  /** Gives pending messages a few seconds, and leaves nothing running. */
  close(): Promise<void>;
}

/**
 * Starts passing events on to the webhook, the command and the bot that are configured. Throws a UserError if the webhook's
 * address is malformed.
 */
export function startNotifier(options: NotifierOptions): Notifier {
  const { project, root, webhook, command, bot, shell, titleOf, unsent } = options;
  const address = webhook?.trim();
  const redact = redactor([address]);
  const warn = (text: string) => options.warn(redact(text));
  const webhookOutbox = address ? new Outbox(discordReceiver(address), unsent("webhook"), warn) : undefined;
  const commandOutbox = command
    ? new Outbox(commandReceiver(command, root, shell), unsent("command"), warn)
    : undefined;
  const outboxes = [webhookOutbox, commandOutbox, bot?.outbox].filter((outbox) => outbox !== undefined);

  const order = new NotificationOrder();
  const loop: LoopFacts = {
    project,
    base: "main",
    mode: "screen",
    // While the backlog is being edited, the story's id will do.
    titleOf: (id) => redact(unlessItFails(() => titleOf(id)) ?? ""),
  };

  function announce(events: Event[]): void {
    for (const event of events) {
      const message = messageFor(event, loop);
      if (message) {
        webhookOutbox?.add({ message });
        commandOutbox?.add({ ...event, message });
      }
      bot?.announce(event, loop);
    }
  }

  return {
    onEvent(event) {
      if (event.type === "loop.start") {
        Object.assign(loop, { base: event.base, mode: event.mode });
        for (const outbox of outboxes) outbox.start();
      }
      if (outboxes.length > 0) announce(order.take(event));
    },
    async close() {
      announce(order.release());
      await Promise.all(outboxes.map((outbox) => outbox.close()));
    },
  };
}
