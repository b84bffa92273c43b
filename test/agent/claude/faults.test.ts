import { expect, test } from "vitest";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { recordingHost } from "../../support/host.ts";
import { calls, completes, cuts, fails, runs, says, stalls } from "../../support/model.ts";
import { ENGINEER, finishRun, shownIn, subscriptionLogin } from "./setup.ts";

const refuses = { ...says("I cannot help with that."), stop_reason: "refusal" };
const modelsOf = (model) => model.requests().map(({ body }) => body.model);

test("provider trouble shows our countdown, then falls back, and the session goes on where it was", async () => {
  const usage = { input: 0, output: 10, cacheRead: 0, cacheWrite: 0 };
  const host = recordingHost();
  const { result, model } = await finishRun(
    [
      () => host.steer("Use CSV"),
      { ...runs("echo finished turn"), usage },
      fails(429, { headers: { "retry-after": "20" } }),
      fails(529),
      fails(500),
      { ...cuts(), usage: { ...usage, output: 0 } },
      fails(429),
      { ...completes(), usage },
    ],
    { host, fallback: ["spare-model"] },
  );

  expect(result.kind).toBe("verdict");
  expect(host.waits.map(({ ms }) => ms).slice(1)).toEqual([2000, 4000, 8000]);
  expect(host.waits[0].ms).toBeGreaterThanOrEqual(20_000);
  expect(modelsOf(model)).toEqual([...Array(6).fill(DEFAULT_MODELS.sonnet), "spare-model"]);
  expect(model.briefs(ENGINEER)).toHaveLength(1);
  expect(model.toolResults(ENGINEER)).toHaveLength(1);
  expect(shownIn(model.requests().at(-1))).toMatch(/finished turn.*Use CSV/);
  expect(host.spent.filter(({ usage }) => usage.output >= 10)).toHaveLength(2);
});

test("an hour's retry-after is waited out with our countdown, a sub-agent's too", async () => {
  const limited = fails(429, { headers: { "retry-after": "3600" } });
  const { result, host } = await finishRun([limited, calls("explore_codebase", { task: "Look" }), completes()], {
    script: { explore: [[fails(529), limited]] },
  });

  expect(result.kind).toBe("verdict");
  expect(host.waits.map(({ ms }) => Math.floor(ms / 3_600_000))).toEqual([1, 1]);
  expect(host.eventsOf("notice")).toMatchObject([{ text: expect.stringContaining("sub-agent's request failed") }]);
});

test("a subscription's usage limit is waited out until its reset time", async () => {
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 3 * 3600),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  };
  const { result, host, model } = await finishRun([fails(429, { headers }), completes()], {
    credentials: {},
    home: subscriptionLogin,
    billing: "subscription",
  });

  expect(result.kind).toBe("verdict");
  expect(host.waits.map(({ ms }) => Math.round(ms / 3_600_000))).toEqual([3]);
  expect(shownIn(model.requests().at(-1))).toContain("Make it work.");
});

test("a subscription's login gets one try at renewing itself", async () => {
  const subscriber = { credentials: {}, home: subscriptionLogin, billing: "subscription" };
  const { result, model } = await finishRun([fails(401), runs("true"), fails(401)], subscriber);

  expect([result.kind, model.requests().length]).toEqual(["unavailable", 4]);
});

test('a logged-out Claude Code, whose result says "success", is a provider error', async () => {
  const { result, host } = await finishRun([], { credentials: {} });

  expect(host.transcript.map(({ message }) => message)).toContainEqual(
    expect.objectContaining({ type: "result", subtype: "success", is_error: true }),
  );
  expect(result).toEqual({ kind: "unavailable", reason: expect.stringMatching(/Not logged in.*claude auth login/) });
  expect([host.waits, host.eventsOf("agent.text")]).toEqual([[], []]);
});

test("an unknown model and a refusal each go to the next model, and the last refusal stands", async () => {
  const byModel = ({ body }) => [body.model === DEFAULT_MODELS.sonnet ? fails(404) : refuses, byModel];
  const { result, model, host } = await finishRun([byModel], { fallback: ["second", "third"] });

  expect(result.kind).toBe("refused");
  expect([...new Set(modelsOf(model))]).toEqual([DEFAULT_MODELS.sonnet, "second", "third"]);
  expect(host.waits).toEqual([]);
});

test("words in an agent's output are no fault, and responses that never fit max_tokens end as silence", async () => {
  const text = "API Error: 429 rate_limit, authentication_failed";
  const cutOff = { text, stop_reason: "max_tokens" };
  const { result, host } = await finishRun([cutOff, runs(`echo ${text}`), cutOff]);

  expect(host.eventsOf("tool.end")).toMatchObject([{ output: text }]);
  expect([result.kind, host.waits]).toEqual(["silent", []]);
});

test.each([fails(400, { message: "prompt is too long: 1200000 tokens > 1000000 maximum" }), fails(413)])(
  "a full context ($status) that cannot be compacted starts afresh from the brief",
  async (tooLong) => {
    const whileFull = (request) => (shownIn(request).includes("old context") ? [tooLong, whileFull] : completes());
    const { result, model } = await finishRun([], {
      script: { [ENGINEER]: [[runs("echo old context"), whileFull], completes()], summary: [fails(400)] },
    });

    expect(result.kind).toBe("verdict");
    expect(shownIn(model.requests().at(-1))).toContain("An earlier run on this brief was cut short");
    expect(shownIn(model.requests().at(-1))).not.toContain("old context");
  },
);

// Within a stream Claude Code waits ten seconds at the least, however low the limit.
test("a response that stalls, before or after its headers, is given up at the request limit", async () => {
  const { result, host } = await finishRun([stalls({ beforeHeaders: true }), stalls(), completes()], {
    limits: { request: 3000 },
  });

  expect([result.kind, host.waits.length]).toEqual(["verdict", 2]);
});

test("a killed Claude Code is resumed", async () => {
  const { result, model, host } = await finishRun([
    runs("echo first turn"),
    runs("sleep 0.3; kill -9 $CLAUDE_PID"),
    completes(),
  ]);

  expect(result.kind).toBe("verdict");
  expect(host.waits).toMatchObject([{ reason: expect.stringContaining("stopped without a result") }]);
  expect(shownIn(model.requests().at(-1))).toContain("first turn");
});
