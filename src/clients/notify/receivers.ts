// Where notifications go: the user's own command, or a Discord webhook.
import { UserError } from "../../base/errors.ts";
import { jsonLine, oneLine } from "../../base/text.ts";
import { Clock, formatDuration } from "../../base/time.ts";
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
      const child = shell.start("sh", ["-c", command], { cwd: root });
      let complaint = "";
      child.stdout.resume();
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        if (complaint.length < COMPLAINT_KEPT) complaint += text;
      });
      // A command need not read its input.
      child.stdin.on("error", () => {}).end(`${jsonLine(notification)}\n`);

      let wasEnded = false;
      const end = () => {
        wasEnded = true;
        void child.end();
      };
      const limit = new Clock(timeoutMs, end);
      limit.start();
      signal.addEventListener("abort", end);
      const { code, error } = await child.exited;
      limit.stop();
      signal.removeEventListener("abort", end);
      await child.end();
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();

      if (wasEnded) throw new Error(`it was stopped after ${formatDuration(timeoutMs)}`);
      if (code === 0) return;
      const detail = oneLine(complaint || (error ?? ""), COMPLAINT_KEPT);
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
