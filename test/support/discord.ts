// A Discord webhook on loopback, which refuses what the real one refuses.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** As the channel's settings give it, with no version. */
export const WEBHOOK_PATH = "/api/webhooks/1/token-of-the-stand-in";

/**
 * It takes `limit` requests in each window, as Discord takes 5 in 2 seconds. `faults` are answered first, one for each
 * request: a status, "hang", "reset", or `{ retryAfter }` in seconds for a limit that no header announced. With no
 * version in the path it answers as version 6, whose `retry_after` is in milliseconds.
 */
export async function discordWebhook({ limit = 5, windowMs = 2000, faults = [] } = {}) {
  const discord = {
    url: "",
    /** The content of each message that was accepted. */
    messages: [],
    /** What a well-behaved client never causes: broken limits and mentions left on. */
    violations: [],
    requests: 0,
    connections: 0,
  };
  const script = [...faults];
  let window = { endsAt: 0, left: 0 };

  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const now = performance.now();
    discord.requests++;
    if (now >= window.endsAt) window = { endsAt: now + windowMs, left: limit };
    window.left--;
    const answer = (status, json) => {
      response.writeHead(status, {
        "content-type": "application/json",
        "x-ratelimit-limit": limit,
        "x-ratelimit-remaining": Math.max(0, window.left),
        "x-ratelimit-reset-after": Math.ceil(window.endsAt - now) / 1000,
      });
      response.end(JSON.stringify(json));
    };
    const refuse = (status, message, more = {}) => {
      discord.violations.push(message);
      answer(status, { message, ...more });
    };

    const url = new URL(request.url, discord.url);
    const version = Number(/^\/api\/v(\d+)\//.exec(url.pathname)?.[1] ?? 6);
    const retryAfter = (ms) => ({ retry_after: version < 8 ? Math.ceil(ms) : ms / 1000, global: false });
    if (!/^DiscordBot \(\w+:\S+, \d\S*\)/.test(request.headers["user-agent"])) return refuse(403, "bad User-Agent");
    if (request.method !== "POST" || url.pathname.replace(/\/v\d+/, "") !== WEBHOOK_PATH)
      return refuse(404, "unknown webhook");
    if (window.left < 0) return refuse(429, "rate limited", retryAfter(window.endsAt - now));

    const fault = script.shift();
    if (fault === "hang") return;
    if (fault === "reset") return request.socket.destroy();
    if (fault?.retryAfter) {
      window = { endsAt: now + fault.retryAfter * 1000, left: 0 };
      return response.writeHead(429).end(JSON.stringify(retryAfter(fault.retryAfter * 1000)));
    }
    if (fault) return answer(fault, { message: "scripted fault" });

    if (request.headers["content-type"] !== "application/json") return refuse(400, "not JSON");
    const { content, allowed_mentions } = JSON.parse(body);
    if (!content?.trim() || content.length > 2000) return refuse(400, "content is empty or too long");
    if (allowed_mentions?.parse?.length !== 0) discord.violations.push("mentions are allowed");
    discord.messages.push(content);
    return url.searchParams.get("wait") === "true" ? answer(200, { content }) : answer(204);
  });
  server.on("connection", (socket) => {
    discord.connections++;
    socket.on("close", () => discord.connections--);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  discord.url = `http://127.0.0.1:${server.address().port}${WEBHOOK_PATH}`;
  return discord;
}
