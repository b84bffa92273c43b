// A server with none of the habits of the scripted model: one id for every message, and as few fields as it can send.
import { expect, test } from "vitest";
import { eventsFor, sendEvent } from "../../src/clients/demo/model-server.ts";
import { run } from "../agent/api/harness.ts";
import { finishRun } from "../agent/claude/setup.ts";
import { completes, runs } from "../support/model.ts";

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
