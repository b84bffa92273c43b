// Requests to Discord, for a webhook or a bot, within its rate limits. No error quotes an address or a token.
import { setTimeout as delay } from "node:timers/promises";
import manifest from "../../../package.json" with { type: "json" };
import { codeOf } from "../../base/errors.ts";
import type { Network } from "../../base/network.ts";
import { parseJson } from "../../base/text.ts";

export const LONGEST_CONTENT = 2000;

/** Discord may block a client whose name has another form than `DiscordBot (URL, VERSION)`. */
const USER_AGENT = `DiscordBot (pkg:npm/${manifest.name}, ${manifest.version})`;
const ANSWER_MS = 10_000;
const BACKOFF_MS = [250, 1000, 4000];
const LONGEST_WAIT_MS = 3_600_000;
/** The statuses after which a request is not repeated. Discord bans an address that keeps getting them. */
const REFUSED = [401, 403, 404];
/** How long a bot's lack of a permission is taken to last. Someone may grant it while the loop runs. */
const RECHECK_MS = 60_000;
/** Stands for every route, in a limit or a refusal. */
const ALL = "*";

/** Discord has refused a request, and would again until the time `until`. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly until = Number.POSITIVE_INFINITY,
  ) {
    super(message);
  }
}

interface Reply {
  /** The HTTP status, or 0 if there was no answer. */
  status: number;
  account: string;
  json?: unknown;
  /** How long the next request must wait: on this route, or with `isGlobal` on any. */
  waitMs: number;
  isGlobal?: boolean;
}

export interface DiscordClientOptions {
  token?: string;
  answerMs?: number;
  /** Says what to do about a request that is refused. */
  remedy(status: number, method: string): string;
}

/** Whether an address is fit for a secret: it is encrypted, or on this machine. */
export function isPrivate({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname));
}

export class DiscordClient {
  private readonly readyAt = new Map<string, number>();
  private readonly refusals = new Map<string, Refusal>();
  private network?: Promise<Network>;

  constructor(private readonly options: DiscordClientOptions) {}

  /**
   * Gets `url`, or posts `body` to it, and returns the answer's JSON. If a fault may pass it tries four times, and
   * without end for a bot's post, which may be the only thing that an operator can reply to.
   */
  async request(url: URL, signal: AbortSignal, body?: object): Promise<unknown> {
    const { token, remedy } = this.options;
    const method = body ? "POST" : "GET";
    const target = `${method} ${url.pathname}`;
    // The messages of one channel share a limit.
    const route = target.replace(/(?<=\/messages\/)\d+$/, "");
    const msToWait = () => Math.max(...[route, ALL].map((key) => this.readyAt.get(key) ?? 0)) - performance.now();

    for (let attempt = 0; ; attempt++) {
      while (msToWait() > 0) await delay(msToWait(), undefined, { signal });
      const refusal = this.refusals.get(ALL) ?? this.refusals.get(target);
      if (refusal && performance.now() < refusal.until) throw refusal;
      const { status, account, json, waitMs, isGlobal } = await this.send(method, url, signal, body);
      signal.throwIfAborted();
      this.readyAt.set(isGlobal ? ALL : route, performance.now() + waitMs);
      if (status >= 200 && status < 300) return json;
      if (REFUSED.includes(status)) {
        const until = token && status === 403 ? performance.now() + RECHECK_MS : undefined;
        const refused = new Refusal(`${account}, ${remedy(status, method)}`, status, until);
        this.refusals.set(status === 401 ? ALL : target, refused);
        throw refused;
      }
      const backoff = BACKOFF_MS[attempt] ?? (token && body ? BACKOFF_MS.at(-1) : undefined);
      const mayPass = status === 0 || status === 429 || status >= 500;
      if (!mayPass || backoff === undefined) throw new Error(account);
      if (waitMs === 0) this.readyAt.set(route, performance.now() + backoff);
    }
  }

  /** Ends the connections that are kept for reuse. */
  async close(): Promise<void> {
    await this.network?.then((network) => network.close()).catch(() => {});
  }

  private async send(method: string, url: URL, stop: AbortSignal, body?: object): Promise<Reply> {
    const { token, answerMs = ANSWER_MS } = this.options;
    this.network ??= import("../../base/network.ts").then(({ openNetwork }) => openNetwork());
    const network = await this.network;
    const headers = {
      "user-agent": USER_AGENT,
      ...(body && { "content-type": "application/json" }),
      ...(token && { authorization: `Bot ${token}` }),
    };
    const patience = AbortSignal.timeout(answerMs);
    // Not `AbortSignal.any`, which leaves something on `stop` for every request of a loop that polls for weeks.
    const request = new AbortController();
    const abort = () => request.abort();
    for (const signal of [stop, patience]) signal.addEventListener("abort", abort);
    try {
      stop.throwIfAborted();
      const init = { method, headers, body: JSON.stringify(body), signal: request.signal, redirect: "manual" } as const;
      const response = await network.fetch(url, init);
      const { status, headers: given } = response;
      const json = parseJson(await response.text());
      const seconds = [
        Object(json).retry_after ?? given.get("retry-after"),
        given.get("x-ratelimit-remaining") === "0" ? given.get("x-ratelimit-reset-after") : 0,
      ];
      const waitMs = Math.min(1000 * Math.max(...seconds.map((each) => Number(each) || 0)), LONGEST_WAIT_MS);
      const isGlobal = given.has("x-ratelimit-global");
      return { status, account: `it answered with status ${status}`, json, waitMs, isGlobal };
    } catch (error) {
      const why = codeOf(error instanceof Error ? error.cause : undefined) || "connection lost";
      const account = patience.aborted ? "it does not answer" : `it cannot be reached (${why})`;
      return { status: 0, account, waitMs: 0 };
    } finally {
      for (const signal of [stop, patience]) signal.removeEventListener("abort", abort);
    }
  }
}
