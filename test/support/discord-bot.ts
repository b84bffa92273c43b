// Version 10 of Discord's HTTP API on loopback, as a bot in one channel meets it. It follows Discord's documentation of
// messages, rate limits and the message content intent, and refuses what that says is refused.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

export const TOKEN = "stand-in.token.of-the-bot-0123456789";
/** All of these are beyond what a number holds, and the two people's round to the same one. */
export const CHANNEL = "1290000000000000001";
export const BOT = "1280000000000000003";
export const OPERATOR = "380000000000000002";
export const STRANGER = "380000000000000001";

const EPOCH = 1420070400000n;
const GLOBAL_LIMIT = 50;

/**
 * Each route takes `limit` requests in a window. `intent`, `permissions`, `channelType` and `resolvesReplies` may be changed
 * later, and `isDown` set. `faults.GET` and `faults.POST` are met first, one for each such request to the channel's messages: a status,
 * "unanswered" for one that is carried out and then cut, or `{ retryAfter, scope }` for a limit that no header announced.
 */
export async function discordServer({ limit = 5, windowMs = 100, ...options } = {}) {
  const buckets = new Map();
  let sequence = 0n;
  let newest = null;

  function add(author, content, fields = {}) {
    newest = String(((BigInt(Date.now()) - EPOCH) << 22n) + sequence++);
    const defaults = {
      ...{ type: 0, timestamp: new Date().toISOString(), edited_timestamp: null, tts: false, pinned: false },
      ...{ attachments: [], embeds: [], mention_everyone: false, mention_roles: [] },
      mentions: content.includes(`<@${BOT}>`) ? [{ id: BOT }] : [],
    };
    const message = { id: newest, channel_id: CHANNEL, author, content, ...defaults, ...fields };
    discord.messages.push(message);
    return message;
  }
  const asReplyTo = (id) => ({ type: 19, message_reference: { type: 0, message_id: id, channel_id: CHANNEL } });
  const find = (id) => discord.messages.find((each) => each.id === id);

  const discord = {
    intent: true,
    channelType: 0,
    permissions: ["view", "send", "history"],
    resolvesReplies: true,
    isDown: false,
    faults: { GET: [], POST: [] },
    ...options,
    env: {},
    messages: [],
    /** What a well-behaved client never causes. */
    violations: [],
    /** Each as its method and path. */
    requests: [],
    say: (content, { from = OPERATOR, ...fields } = {}) => add({ id: from }, content, fields),
    /** A reply mentions the author of what it answers, unless its ping is turned off. */
    reply: (to, content, { ping = true, ...fields } = {}) =>
      discord.say(content, { ...asReplyTo(to.id), mentions: ping ? [{ id: to.author.id }] : [], ...fields }),
    delete: (message) => discord.messages.splice(discord.messages.indexOf(message), 1),
    posts: (part = "") => discord.messages.filter(({ author, content }) => author.id === BOT && content.includes(part)),
    answersTo: ({ id }) => discord.posts().filter((each) => each.message_reference?.message_id === id),
    /** Waits for the bot's message number `index` of those that hold `part`. */
    async posted(part, index = 0) {
      await expect.poll(() => discord.posts(part)[index], { message: `a post with "${part}"` }).toBeDefined();
      return discord.posts(part)[index];
    },
    async answerTo(message) {
      await expect.poll(() => discord.answersTo(message), { message: message.content }).toHaveLength(1);
      return discord.answersTo(message)[0];
    },
    /** Waits until the bot has dealt with all that the channel holds now. */
    async read() {
      const [from, upTo] = [discord.requests.length, BigInt(newest ?? 0)];
      const isPast = (request) => BigInt(/after=(\d+)/.exec(request)?.[1] ?? -1) >= upTo;
      await expect.poll(() => discord.requests.slice(from).some(isPast)).toBe(true);
    },
  };

  const may = (permission) => discord.permissions.includes(permission);
  function shown({ nonce, ...message }, isQuoted = false) {
    const isReadable = discord.intent || message.author.id === BOT || message.mentions.some(({ id }) => id === BOT);
    const quoted = find(message.message_reference?.message_id);
    const isResolved = message.type === 19 && discord.resolvesReplies && !isQuoted;
    return {
      ...message,
      ...(!isReadable && { content: "", attachments: [] }),
      ...(isResolved && { referenced_message: quoted ? shown(quoted, true) : null }),
    };
  }
  function invalid(why) {
    discord.violations.push(why);
    return [400, { code: 50035, message: "Invalid Form Body" }];
  }
  const NO_PERMISSION = [403, { code: 50013, message: "Missing Permissions" }];

  const routes = {
    "GET /users/@me": () => [200, { id: BOT, username: "ralph", bot: true }],
    "GET /applications/@me": () => [200, { id: BOT, name: "ralph", flags: (1 << 23) | (discord.intent ? 1 << 19 : 0) }],
    "GET /channels/:id": () => [
      200,
      { id: CHANNEL, type: discord.channelType, name: "builds", last_message_id: newest },
    ],
    "GET /channels/:id/messages/:id"({ url }) {
      const message = find(url.pathname.split("/").at(-1));
      if (!may("history")) return NO_PERMISSION;
      return message ? [200, shown(message)] : [404, { code: 10008, message: "Unknown Message" }];
    },
    /** The messages nearest to `after`, or else the latest; either way, newest first. */
    "GET /channels/:id/messages"({ url }) {
      const { after, before, around, limit: most = "50" } = Object.fromEntries(url.searchParams);
      if (after && (before || around)) return invalid("after, before and around exclude each other");
      if (!(most >= 1 && most <= 100) || !/^\d+$/.test(after ?? "0")) return invalid("bad limit or after");
      const all = may("history") ? discord.messages : [];
      const page = after ? all.filter(({ id }) => BigInt(id) > BigInt(after)).slice(0, most) : all.slice(-most);
      return [200, page.map((message) => shown(message)).reverse()];
    },
    "POST /channels/:id/messages"({ headers, body }) {
      if (headers["content-type"] !== "application/json") return invalid("not JSON");
      const { content, nonce, enforce_nonce, allowed_mentions, message_reference: reference } = JSON.parse(body);
      if (!may("send") || (reference && !may("history"))) return NO_PERMISSION;
      if (!content?.trim() || content.length > 2000) return invalid("content is empty or too long");
      if (String(nonce ?? "").length > 25) return invalid("the nonce is too long");
      const quoted = find(reference?.message_id);
      if (quoted && ![0, 19].includes(quoted.type)) return invalid("a reply to a system message");
      if (reference && !quoted && reference.fail_if_not_exists !== false) return invalid("a reply to nothing");
      if (allowed_mentions?.parse?.length !== 0) discord.violations.push("mentions are allowed");
      const same = enforce_nonce && nonce && discord.posts().find((each) => each.nonce === nonce);
      const fields = { nonce, ...(quoted && asReplyTo(quoted.id)) };
      return [200, { ...shown(same || add({ id: BOT, bot: true }, content, fields)), nonce }];
    },
  };

  /** Counts a request against a limit, and returns its window. */
  function take(name, most, ms) {
    const now = performance.now();
    if (!(buckets.get(name)?.endsAt > now)) buckets.set(name, { endsAt: now + ms, left: most });
    buckets.get(name).left--;
    return buckets.get(name);
  }

  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = await text(request).catch(() => "");
    const url = new URL(request.url, "http://localhost");
    discord.requests.push(`${method} ${request.url}`);
    if (discord.isDown) return request.socket.destroy();

    const route = `${method} ${url.pathname.replace(/^\/api\/v10/, "").replace(/\/\d+/g, "/:id")}`;
    const [global, bucket] = [take("global", GLOBAL_LIMIT, 1000), take(route, limit, windowMs)];
    const secondsOf = ({ endsAt }) => Math.ceil(endsAt - performance.now()) / 1000;
    const ofRoute = {
      "x-ratelimit-limit": limit,
      "x-ratelimit-remaining": Math.max(0, bucket.left),
      "x-ratelimit-reset": Date.now() / 1000 + secondsOf(bucket),
      "x-ratelimit-reset-after": secondsOf(bucket),
      "x-ratelimit-bucket": Buffer.from(route).toString("hex"),
    };
    const answer = (status, json, more = ofRoute) =>
      response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(json));
    const limited = (seconds, scope) =>
      answer(
        429,
        { message: "You are being rate limited.", retry_after: seconds, global: scope === "global" },
        {
          ...(scope === "global" ? { "x-ratelimit-global": true } : ofRoute),
          "retry-after": Math.ceil(seconds),
          "x-ratelimit-scope": scope,
        },
      );
    const violated = (why) => discord.violations.push(`${why}: ${route}`);

    if (!/^DiscordBot \(\w+:\S+, \d\S*\)/.test(headers["user-agent"]))
      return violated("User-Agent") && answer(403, { code: 40333, message: "internal network error" });
    if (!routes[route] || !url.pathname.startsWith("/api/v10/")) return violated("no route") && answer(404, {});
    if (headers.authorization !== `Bot ${TOKEN}`) return answer(401, { code: 0, message: "401: Unauthorized" });
    if (global.left < 0) return violated("global limit") && limited(secondsOf(global), "global");
    if (bucket.left < 0) return violated("rate limit") && limited(secondsOf(bucket), "user");
    const [, channel] = /\/channels\/(\d+)/.exec(url.pathname) ?? [];
    if (channel && channel !== CHANNEL) return answer(404, { code: 10003, message: "Unknown Channel" });
    if (channel && !may("view")) return answer(403, { code: 50001, message: "Missing Access" });

    const fault = route.endsWith("/messages") ? discord.faults[method]?.shift() : undefined;
    if (typeof fault === "number") return answer(fault, { message: "scripted fault" });
    if (fault?.retryAfter) {
      const spent = { left: 0, endsAt: performance.now() + fault.retryAfter * 1000 };
      Object.assign(fault.scope === "global" ? global : bucket, spent);
      return limited(fault.retryAfter, fault.scope);
    }
    const [status, json] = routes[route]({ url, headers, body });
    return fault === "unanswered" ? request.socket.destroy() : answer(status, json);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(discord.violations).toEqual([]);
  });
  discord.env = { RALPH_DISCORD_TOKEN: TOKEN, RALPH_DISCORD_API: `http://127.0.0.1:${server.address().port}/api/v10` };
  return discord;
}
