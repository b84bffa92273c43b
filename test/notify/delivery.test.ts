import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { UserError } from "../../src/base/errors.ts";
import { addressOf, commandReceiver, discordReceiver } from "../../src/clients/notify/receivers.ts";
import { Shell } from "../../src/process/shell.ts";
import { discordWebhook, WEBHOOK_PATH } from "../support/discord.ts";
import { cleanEnvironment, temporaryFolder } from "../support/environment.ts";
import { moved, notifying } from "./notifying.ts";

const starts = (amount) => Array.from({ length: amount }, (_, n) => moved("todo", "in_progress", `Story ${n}`));
const numbers = (messages) => messages.map((message) => Number(/Story (\d+)/.exec(message)[1]));
const never = new AbortController().signal;

describe("Discord", () => {
  async function send(amount, options) {
    const discord = await discordWebhook(options);
    // The stand-in is asked at the path that Discord would be.
    const { pathname } = addressOf(`https://discord.com${WEBHOOK_PATH}`);
    const { emit, close, warnings } = notifying({ webhook: new URL(pathname, discord.url).href });
    emit(...starts(amount));
    await close();
    expect(discord.violations).toEqual([]);
    return { sent: numbers(discord.messages), requests: discord.requests, warnings };
  }

  test("a burst goes out in order, within the rate limit", async () => {
    expect(await send(7, { limit: 2, windowMs: 150 })).toEqual({
      sent: [0, 1, 2, 3, 4, 5, 6],
      requests: 7,
      warnings: [],
    });
  });

  test.each([[{ retryAfter: 0.4 }], [502], ["reset"]])("a message is sent again after %j", async (fault) => {
    expect(await send(2, { faults: [fault] })).toEqual({ sent: [0, 1], requests: 3, warnings: [] });
  });

  test("retries end, and later messages still go", async () => {
    expect(await send(3, { faults: [...Array(4).fill({ retryAfter: 0.01 }), 400] })).toEqual({
      sent: [2],
      requests: 6,
      warnings: ["Notifications to Discord are being lost: it answered with status 429. The loop is not affected."],
    });
  });

  test("a deleted webhook is left alone", async () => {
    const warnings = [expect.stringContaining("404, so no more are sent. Check RALPH_DISCORD_WEBHOOK.")];
    expect(await send(3, { faults: [404] })).toEqual({ sent: [], requests: 1, warnings });
  });

  test("a flood loses its oldest messages", async () => {
    const { sent, warnings } = await send(103, { limit: 200 });
    expect([sent[0], sent.at(-1), warnings]).toEqual([3, 102, [expect.stringContaining("it cannot keep up")]]);
  });

  test("a request that gets no answer is given up", async () => {
    const discord = await discordWebhook({ faults: ["hang"] });
    await discordReceiver(discord.url, 500).deliver({ message: "hello" }, never);
    expect(discord.messages).toContain("hello");
  });

  test.each([
    ["discord.com/api/webhooks/1/a?thread_id=2", "discord.com/api/v10/webhooks/1/a?thread_id=2&wait=true"],
    ["ptb.discordapp.com/api/v6/webhooks/1/a", "ptb.discordapp.com/api/v10/webhooks/1/a?wait=true"],
    ["relay.example/api/webhooks/1/a", "relay.example/api/webhooks/1/a?wait=true"],
  ])("the webhook %s is asked at %s", (given, asked) => {
    expect(addressOf(`https://${given}`).href).toBe(`https://${asked}`);
  });

  test.each([
    "hunter2",
    "discord.com/api/webhooks/1/hunter2",
    "http://discord.com/api/webhooks/1/hunter2",
    "https://discord.com/channels/1/hunter2",
    "file:///hunter2",
  ])("the address %s is refused without being shown", (webhook) => {
    expect(() => notifying({ webhook })).toThrow(UserError);
    expect(() => notifying({ webhook })).toThrow(/^RALPH_DISCORD_WEBHOOK (?!.*hunter2)/);
  });
});

describe("notify.command", () => {
  test("gets each event and its message as a line, in order, in the project's folder", async () => {
    const { root, emit, close, warnings } = notifying({ webhook: " ", command: "cat >> got" });
    emit(...starts(2), { type: "agent.text", text: "not told" });
    await close();
    const lines = readFileSync(join(root, "got"), "utf8").split("\n");
    expect(lines.map((line) => line && JSON.parse(line))).toMatchObject([
      { ...starts(1)[0], message: "[shop] S-001: todo → in_progress. Starting: Story 0." },
      { note: "Story 1" },
      "",
    ]);
    expect(warnings).toEqual([]);
  });

  test("one that fails without reading is warned of once, and run again", async () => {
    const { root, emit, close, warnings } = notifying({ command: "echo run | tee -a runs; echo no route >&2; exit 7" });
    emit({ type: "permission.ask", waits: true, input: { content: "x".repeat(500_000) } }, ...starts(1));
    await close();
    expect(readFileSync(join(root, "runs"), "utf8")).toBe("run\nrun\n");
    expect(warnings).toEqual([expect.stringContaining("it failed with exit code 7 (no route)")]);
  });

  test("one that hangs is stopped", async () => {
    const receiver = commandReceiver("sleep 600", temporaryFolder(), new Shell(cleanEnvironment()), 50);
    await expect(receiver.deliver({ message: "hello" }, never)).rejects.toThrow("it was stopped after");
  });
});

test("closing gives up on receivers that hang, leaves no connection or process, and the next loop sends the rest once", async () => {
  const discord = await discordWebhook({ faults: ["hang"] });
  const { root, emit, close, warnings } = notifying({
    webhook: discord.url,
    command: "echo $$ >> pid; exec sleep 600",
  });
  emit(...starts(3));
  const startedAt = Date.now();
  await close();

  expect(Date.now() - startedAt).toBeLessThan(9000);
  expect(warnings.toSorted()).toEqual(
    ["Discord", "notify.command"].map(
      (name) => `Some notifications have not reached ${name}. The next loop sends them.`,
    ),
  );
  expect(() => process.kill(Number(readFileSync(join(root, "pid"), "utf8")), 0)).toThrow("ESRCH");
  await expect.poll(() => discord.connections).toBe(0);
  expect(discord.requests).toBe(1);

  writeFileSync(join(root, "unsent/webhook/0-torn.json"), '{"v":1,"at');
  for (const story of ["Story 3", "Story 4"]) {
    const next = notifying({ root, webhook: discord.url, command: "cat >> got" });
    next.emit(moved("todo", "in_progress", story));
    await next.close();
  }
  const got = readFileSync(join(root, "got"), "utf8").trim().split("\n");
  expect([numbers(discord.messages), numbers(got)]).toEqual(Array(2).fill([0, 1, 2, 3, 4]));
  expect(discord.messages.slice(2, 4)).toEqual([
    expect.stringMatching(/Story 2\. \(Delayed from \d{4}-\d\d-\d\d \d\d:\d\d UTC\.\)$/),
    expect.stringMatching(/Story 3\.$/),
  ]);
});
