// A server with none of the habits of the scripted model: one id for every message, and as few fields as it can send.
import { expect, test } from "vitest";
import { eventsFor, sendEvent } from "../../src/clients/demo/model-server.ts";
import { run } from "../agent/api/harness.ts";
import { finishRun } from "../agent/claude/setup.ts";
import { stagedStory } from "../stage/setup.ts";
import { altered, completes, fails, runs } from "../support/model.ts";

/** `step` with its opening message cut down to `message`, and `usage` as its closing counts. */
const sparse = (step, message, usage?) => ({
  ...step,
  fault(response, request, reply) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    const changes = {
      message_start: { message: { id: "msg_1", role: "assistant", model: request.body.model, ...message } },
      message_delta: { usage },
    };
    for (const event of eventsFor(request, reply)) sendEvent(response, { ...event, ...changes[event.type] });
    response.end();
  },
});

const steps = [runs("echo one"), runs("echo two"), completes()];

test.each([
  ["api", run],
  ["claude", finishRun],
])("on %s, each response is paid for as it comes, without cache counts or an id of its own", async (_, finish) => {
  const opening = { content: [], usage: { input_tokens: 10 } };
  const { result, host } = await finish(steps.map((step) => sparse(step, opening, { output_tokens: 5 })));

  expect(result.kind).toBe("verdict");
  const each = { input: 10, output: 5, cacheRead: 0, cacheWrite: 0 };
  expect(host.spent.map(({ usage }) => usage)).toEqual([each, each, each]);
});

test("on api, responses without any counts are used, and paid for by their length", async () => {
  const { result, host, texts } = await run(steps.map((step) => sparse(step, {})));

  expect([result.kind, texts()]).toEqual(["verdict", ["one", "two"]]);
  expect(host.spent.map(({ usage }) => usage.input > 1000 && usage.output > 0)).toEqual([true, true, true]);
});

test("on api, an event that is no JSON is a broken stream, and the request is made again", async () => {
  const garbled = (response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).end("event: message_start\ndata: {oops\n\n");
  const { result, host } = await run([{ fault: garbled }, completes()]);

  expect([result.kind, host.waits.length]).toEqual(["verdict", 1]);
});

const ENGINEER = "fullstack-developer";
/** A step that is a 400 with `message` if `isBad(body)`. */
const refusing = (isBad, message) => (request) => (isBad(request.body) ? fails(400, { message }) : completes());

test("on api, a request has no cache_control of its own, which Bedrock and Vertex refuse", async () => {
  const bedrock = refusing((body) => "cache_control" in body, "cache_control: Extra inputs are not permitted");

  expect((await run([bedrock])).result.kind).toBe("verdict");
});

test("on api, thinking that came without a signature is not sent back", async () => {
  const change = (event) => (event.delta?.type === "signature_delta" ? undefined : event);
  const { bodies } = await run([altered({ ...runs("true"), thinking: "Unsigned." }, { change })]);

  expect(bodies()[1].messages[1].content.map(({ type }) => type)).toEqual(["tool_use"]);
});

test("on api, a model with a lower output limit names api.max_tokens, and works with it", async () => {
  const message = "max_tokens: 64000 > 8192, which is the maximum allowed number of output tokens for this model";
  const small = refusing((body) => body.max_tokens > 8192, message);
  const { result } = await run([small]);
  const set = await stagedStory({ [ENGINEER]: [[runs("touch a"), small]] }, { config: { api: { max_tokens: 8192 } } });
  await set.run("implement");

  expect(result).toEqual({ kind: "unavailable", reason: expect.stringContaining("Lower `api.max_tokens`") });
  expect(set.model.requests().map(({ body }) => body.max_tokens)).toEqual([8192, 8192]);
});

test.each([
  ["fable", "claude-fable-5-2"],
  ["best", "claude-fable-5-2"],
  ["Opus", "claude-opus-5-6"],
  ["opusplan", "claude-sonnet-5-6"],
  ["sonnet[1m]", "claude-sonnet-5-6"],
  ["claude-opus-4-8[1m]", "claude-opus-4-8"],
  ["vendor/fable", "vendor/fable"],
])("on api, the model %s is asked for as %s, as a fallback too", async (model, id) => {
  const asked = await run([completes()], { model });
  const fallen = await run([fails(404), completes()], { model: "gone", fallback: [model] });

  expect([asked.bodies()[0].model, fallen.bodies()[1].model]).toEqual([id, id]);
});

test("a role's `model: fable` is the id under models.fable", async () => {
  const files = { ".claude/agents/explore.md": "---\nmodel: fable\n---\nExplore." };
  const explores = { calls: [{ tool: "explore_codebase", input: { task: "Look" } }] };
  const story = await stagedStory({ [ENGINEER]: [[explores]] }, { files, config: { models: { fable: "vendor/big" } } });
  await story.run("implement");

  expect(story.model.requests("explore")[0].body.model).toBe("vendor/big");
});

test.each([
  "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.",
  "You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.",
  "This organization has been disabled.",
])("a 400 that says %j stops either back end at once, and names the account", async (message) => {
  for (const finish of [run, finishRun]) {
    const { result, model } = await finish([fails(400, { message })], { fallback: ["spare-model"] });

    expect(result).toEqual({ kind: "unavailable", reason: expect.stringMatching(/account.*credit/) });
    expect(model.requests().filter(({ body }) => body.model === "spare-model")).toEqual([]);
  }
});

test("on api, a gateway's 402 for too high a max_tokens names that key too", async () => {
  const { result } = await run([fails(402, { message: "This request requires more credits, or fewer max_tokens." })]);

  expect(result.reason).toMatch(/Add credit.*`api.max_tokens`/);
});
