// Where notifications go: the user's own command, or a Discord webhook.
import { UserError } from "../../base/errors.ts";
import { jsonLine, oneLine } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import type { Shell } from "../../process/shell.ts";
import { DiscordClient, isPrivate, LONGEST_CONTENT } from "./discord-client.ts";
import type { Receiver } from "./outbox.ts";

const TIMEOUT_MS = 10_000;
const COMPLAINT_KEPT = 200;

/** Hands each notification to the user's own command, as JSON on its standard input. */
export function commandReceiver(command: string, root: string, shell: Shell, timeoutMs = TIMEOUT_MS): Receiver {
  return {
    name: "notify.command",
    async deliver(notification, signal) {
      // Only its standard error can say why it failed.
      const args = ["-c", `exec >/dev/null; ${command}`];
      const options = { cwd: root, input: `${jsonLine(notification)}\n`, timeout: timeoutMs, signal };
      const { ok, code, timedOut, output } = await shell.runProgram("sh", args, options);
      if (ok) return;
      if (timedOut) throw new Error(`it was stopped after ${formatDuration(timeoutMs)}`);
      const detail = oneLine(output, COMPLAINT_KEPT);
      throw new Error(`it failed${code ? ` with exit code ${code}` : ""}${detail && ` (${detail})`}`);
    },
  };
}

/** Posts each notification to a Discord webhook. */
export function discordReceiver(webhook: string, answerMs?: number): Receiver {
  const url = addressOf(webhook);
  const client = new DiscordClient({ answerMs, remedy: () => "so no more are sent. Check RALPH_DISCORD_WEBHOOK" });
  return {
    name: "Discord",
    async deliver({ message }, signal) {
      const content = oneLine(message, LONGEST_CONTENT);
      await client.request(url, signal, { content, allowed_mentions: { parse: [] } });
    },
    close: () => client.close(),
  };
}

/** Returns the address to post to. Throws a UserError if `webhook` is no webhook's. */
export function addressOf(webhook: string): URL {
  const url = URL.canParse(webhook) ? new URL(webhook) : undefined;
  const isDiscord = url && /(?:^|\.)discord(?:app)?\.(?:com|gg)$/.test(url.hostname);
  const isOtherPage = isDiscord && !/^\/api(?:\/v\d+)?\/webhooks\/\d+\/[\w-]+\/?$/.test(url.pathname);
  if (!url || !isPrivate(url) || isOtherPage) {
    throw new UserError(
      "RALPH_DISCORD_WEBHOOK is not a webhook's https address. Copy it again from the channel's settings in Discord (Integrations, Webhooks), or unset it.",
    );
  }
  // A copied address has no version, and so gets version 6, which gives `retry_after` in milliseconds.
  if (isDiscord) url.pathname = url.pathname.replace(/^\/api(?:\/v\d+)?/, "/api/v10");
  // Without this, Discord reports success for a message that it then fails to save.
  url.searchParams.set("wait", "true");
  return url;
}
