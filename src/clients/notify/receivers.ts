// Where notifications go: the user's own command, or a Discord webhook.
import { setTimeout as delay } from "node:timers/promises";
import manifest from "../../../package.json" with { type: "json" };
import { codeOf, UserError } from "../../base/errors.ts";
import type { Network } from "../../base/network.ts";
import { jsonLine, oneLine } from "../../base/text.ts";
import { Clock, formatDuration } from "../../base/time.ts";
import type { Shell } from "../../process/shell.ts";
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

interface Reply {
  /** The HTTP status, or 0 if there was no answer. */
  status: number;
  account: string;
  /** How long the next request must wait. */
  waitMs: number;
}

/** Discord may block a client whose name has another form than `DiscordBot (URL, VERSION)`. */
const USER_AGENT = `DiscordBot (pkg:npm/${manifest.name}, ${manifest.version})`;
const LONGEST_CONTENT = 2000;
const ANSWER_MS = 10_000;
const BACKOFF_MS = [250, 1000, 4000];
const LONGEST_WAIT_MS = 3_600_000;
/**
 * The statuses after which nothing more is sent. Discord bans an address that keeps sending requests which end like
 * this.
 */
const REFUSED_FOR_GOOD = [401, 403, 404];

/**
 * Posts each notification to a Discord webhook, within its rate limits. The address is a secret, so no error quotes it.
 */
export function discordReceiver(webhook: string, answerMs = ANSWER_MS): Receiver {
  const url = addressOf(webhook);
  let readyAt = 0;
  let refusal: Error | undefined;
  let network: Promise<Network> | undefined;

  return {
    name: "Discord",
    async deliver({ message }, signal) {
      if (refusal) throw refusal;
      network ??= networkUntil(signal);
      const body = JSON.stringify({ content: oneLine(message, LONGEST_CONTENT), allowed_mentions: { parse: [] } });
      for (let attempt = 0; ; attempt++) {
        while (performance.now() < readyAt) await delay(readyAt - performance.now(), undefined, { signal });
        const { status, account, waitMs } = await post(await network, url, body, answerMs, signal);
        readyAt = performance.now() + waitMs;
        if (status >= 200 && status < 300) return;
        if (REFUSED_FOR_GOOD.includes(status)) {
          refusal = new Error(`${account}, so no more are sent. Check RALPH_DISCORD_WEBHOOK`);
          throw refusal;
        }
        const backoff = BACKOFF_MS[attempt];
        const mayPass = status === 0 || status === 429 || status >= 500;
        if (!mayPass || backoff === undefined) throw new Error(account);
        readyAt = performance.now() + (waitMs || backoff);
      }
    },
  };
}

/** Returns the address to post to. Throws a UserError if `webhook` is no webhook's. */
export function addressOf(webhook: string): URL {
  const url = URL.canParse(webhook) ? new URL(webhook) : undefined;
  const isLocal = url?.protocol === "http:" && /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname);
  const isDiscord = url && /(?:^|\.)discord(?:app)?\.(?:com|gg)$/.test(url.hostname);
  const isOtherPage = isDiscord && !/^\/api(?:\/v\d+)?\/webhooks\/\d+\/[\w-]+\/?$/.test(url.pathname);
  if (!url || !(url.protocol === "https:" || isLocal) || isOtherPage) {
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

/** Opens the network until `signal` aborts, since a connection that is kept for reuse must not outlast the loop. */
async function networkUntil(signal: AbortSignal): Promise<Network> {
  const network = (await import("../../base/network.ts")).openNetwork();
  signal.addEventListener("abort", () => void network.close());
  return network;
}

async function post(network: Network, url: URL, body: string, answerMs: number, stop: AbortSignal): Promise<Reply> {
  const headers = { "content-type": "application/json", "user-agent": USER_AGENT };
  const patience = AbortSignal.timeout(answerMs);
  const signal = AbortSignal.any([stop, patience]);
  try {
    const response = await network.fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    const { status, headers: given } = response;
    const seconds = [
      /"retry_after":\s*([\d.]+)/.exec(await response.text())?.[1] ?? given.get("retry-after"),
      given.get("x-ratelimit-remaining") === "0" ? given.get("x-ratelimit-reset-after") : 0,
    ];
    const waitMs = Math.min(1000 * Math.max(...seconds.map((each) => Number(each) || 0)), LONGEST_WAIT_MS);
    return { status, account: `it answered with status ${status}`, waitMs };
  } catch (error) {
    const why = codeOf(error instanceof Error ? error.cause : undefined) || "connection lost";
    return { status: 0, account: patience.aborted ? "it does not answer" : `it cannot be reached (${why})`, waitMs: 0 };
  }
}
