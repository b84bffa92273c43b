import { describe, expect, test } from "vitest";
import { startModelServer } from "../../../src/clients/demo/model-server.ts";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { completes, cuts, fails, runs, says, stalls, writes } from "../../support/model.ts";
import { run, unpaired } from "./harness.ts";

const WANTED = DEFAULT_MODELS.sonnet;
const refuses = { ...writes("a", "1"), stop_reason: "refusal" };
const spendLimit = {
  fault(response) {
    const error = {
      type: "rate_limit_error",
      message: "Over",
      details: { error_code: "enforced_spend_limit_reached" },
    };
    response.writeHead(429, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
  },
};

describe("passing trouble", () => {
  test.each([
    ["429", fails(429), 1000],
    ["429 with a reset time", fails(429, { headers: { "retry-after": "3600" } }), 3_600_000],
    ["529", fails(529), 1000],
    ["500", fails(500), 1000],
    ["408", fails(408), 1000],
    ["an error event", fails(200, { type: "overloaded_error" }), 1000],
    ["a reset connection", cuts(), 1000],
    ["a stream that ends early", cuts({ cleanly: true }), 1000],
    ["a discarded response", { ...writes("a", "1"), stop_reason: "schema_enforcement_failed" }, 1000],
  ])("%s is waited out, and the same request is sent again as the same turn", async (_, fault, ms) => {
    const { result, host, bodies } = await run([fault, completes()]);

    expect(result.kind).toBe("verdict");
    expect(host.waits).toMatchObject([{ ms }]);
    expect(bodies()[1]).toEqual(bodies()[0]);
    expect(host.turns).toBe(1);
    expect(host.authorized).toHaveLength(1);
  });

  test("a reset time may be a date", async () => {
    const headers = { "retry-after": new Date(Date.now() + 7_200_000).toUTCString() };
    const { host } = await run([fails(429, { headers }), completes()]);

    expect(host.waits[0].ms / 3_600_000).toBeCloseTo(2, 1);
  });

  test.each([false, true])("silence beyond limits.request is retried (before headers: %s)", async (beforeHeaders) => {
    const { result, host } = await run([stalls({ beforeHeaders }), completes()], { limits: { request: 500 } });

    expect(result.kind).toBe("verdict");
    expect(host.waits[0].reason).toContain("limits.request is 500ms");
  });

  test.each([1000, Number.POSITIVE_INFINITY])("a steady response may outlast a limit of %d ms", async (request) => {
    const step = { ...completes(), text: "word ".repeat(Number.isFinite(request) ? 300 : 5), delay: 20 };
    const { result, host } = await run(step, { limits: { request } });

    expect([result.kind, host.waits]).toEqual(["verdict", []]);
  });

  test("a cut stream is still paid for", async () => {
    const { host } = await run([{ ...cuts(), text: "x".repeat(400), usage: { input: 5000 } }, completes()]);

    expect(host.spent).toHaveLength(2);
    expect(host.spent[0].usage.input).toBe(5000);
    expect(host.spent[0].usage.output).toBeGreaterThan(90);
  });

  test("nothing is inferred from words in output", async () => {
    const words = "429 rate limit; overloaded; prompt is too long; invalid x-api-key";
    const { result, host } = await run({ ...runs(`echo '${words}'; false`), text: words });

    expect([result.kind, host.waits, host.eventsOf("context.compacted")]).toEqual(["verdict", [], []]);
  });
});

describe("lasting trouble", () => {
  test("an outage falls back, and no model is shown another's thinking", async () => {
    const thinks = (thinking) => ({ ...writes("a", "1"), thinking });
    const steps = [thinks("first model"), Array(5).fill(fails(529)), thinks("second model")];
    const { result, bodies, host } = await run(steps, { fallback: ["spare"] });

    expect(result.kind).toBe("verdict");
    expect(bodies().map(({ model }) => model)).toEqual([...Array(6).fill(WANTED), "spare", "spare"]);
    expect(JSON.stringify(bodies().at(-1))).toContain("second model");
    expect(JSON.stringify(bodies().slice(-2))).not.toContain("first model");
    expect(host.spent.at(-1).model).toBe("spare");
  });

  test("an outage that outlasts every wait makes the provider unavailable", async () => {
    const { result } = await run(fails(503, { message: "Down" }));

    expect(result).toEqual({ kind: "unavailable", reason: `${WANTED} failed (503: Down)` });
  });

  test.each([
    ["a bad key", fails(401), "in MY_KEY"],
    ["a forbidden key", fails(403), "in MY_KEY"],
    ["no credit", fails(402), "Add credit"],
    ["a spend limit", spendLimit, "raise the limit"],
  ])("%s stops at once, with the remedy", async (_, fault, remedy) => {
    const { result, bodies } = await run(fault, { fallback: ["spare"] });

    expect(result).toEqual({ kind: "unavailable", reason: expect.stringContaining(remedy) });
    expect(bodies()).toHaveLength(1);
  });

  test.each([
    ["quoted by the provider", "sk-wrong-key"],
    ["that no header can hold", "sk-wrong\nkey"],
  ])("a key %s is kept out of the reason", async (_, apiKey) => {
    const { result, host } = await run(fails(401, { message: `Bad key ${apiKey}` }), { apiKey });

    expect(result.reason).toContain("MY_KEY");
    expect(JSON.stringify([result, host.waits])).not.toContain("sk-wrong");
  });

  test("an unknown model falls back without waiting, and then names the setting", async () => {
    const { result, host, bodies } = await run(fails(404), { fallback: ["spare"] });

    expect(result.reason).toContain("Check `models`");
    expect([bodies().length, host.waits]).toEqual([2, []]);
  });

  test("a model that does not take adaptive thinking is asked without", async () => {
    const { result, bodies } = await run([fails(400, { message: "adaptive thinking is not supported" }), completes()]);

    expect(result.kind).toBe("verdict");
    expect(bodies().map(({ thinking }) => thinking?.type)).toEqual(["adaptive", undefined]);
  });

  test("an address where nothing has ever answered is given up within seconds", async () => {
    const closed = await startModelServer(() => ({}));
    await closed.close();
    const { result, host } = await run([], { baseUrl: closed.url });

    expect(result.reason).toMatch(/No model answers at http.*ECONNREFUSED.*api\.base_url/);
    expect(host.waits.map(({ ms }) => ms)).toEqual([1000, 2000, 4000, 8000]);
  });
});

describe("stop reasons", () => {
  test("a refusal tries the fallbacks, runs none of its calls, and then ends the run", async () => {
    const { result, bodies, host } = await run([refuses, refuses], { fallback: ["spare"] });

    expect(result).toEqual({ kind: "refused", text: "spare declined the work" });
    expect(bodies().map(({ messages }) => messages.length)).toEqual([1, 1]);
    expect([host.authorized.length, host.spent.length]).toEqual([0, 2]);
  });

  test("a fallback may take on what was refused", async () => {
    expect((await run([refuses, completes()], { fallback: ["spare"] })).result.kind).toBe("verdict");
  });

  test("a call cut off at max_tokens never runs, however whole it looks", async () => {
    const { result, read, results, bodies } = await run(
      { ...writes("a", "half"), stop_reason: "max_tokens" },
      { files: { a: "whole" } },
    );

    expect([result.kind, read("a")]).toEqual(["verdict", "whole"]);
    expect(results()).toEqual([{ isError: true, text: expect.stringContaining("smaller steps") }]);
    expect(bodies().flatMap(unpaired)).toEqual([]);
  });

  test("a model that is always cut off is given up on", async () => {
    const { result, bodies } = await run({ ...completes(), stop_reason: "max_tokens" });

    expect([result.kind, bodies().length]).toEqual(["silent", 4]);
  });

  test("a paused turn is sent back as it is", async () => {
    const { result, bodies } = await run([{ ...says("Working"), stop_reason: "pause_turn" }, completes()]);

    expect(result.kind).toBe("verdict");
    expect(bodies()[1].messages.at(-1)).toEqual({ role: "assistant", content: [{ type: "text", text: "Working" }] });
  });
});
