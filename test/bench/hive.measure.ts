// A hive of 32 slots against a hive of one, with a slow model. RALPH_BENCH_REPLY_S sets how slow.
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { eventsFor, sendEvent, startModelServer } from "../../src/clients/demo/model-server.ts";
import { newHive, temporalServer } from "../hive/world.ts";
import { ENGINEER } from "../support/loop.ts";
import { approves, completes, writes } from "../support/model.ts";
import { jsonLines, story } from "../support/project.ts";

const WORKERS = 4;
const SLOTS = 32;
/** Four replies a story. Real stories take longer still, and all machines here share two cores. */
const REPLY_S = Number(process.env.RALPH_BENCH_REPLY_S ?? 75);
const LEAST_SHARE = 0.8;
const MOST_MEDIAN_MS = 1000;

test(`${SLOTS} slots reach ${LEAST_SHARE * 100}% of linear speed-up`, { timeout: 3_600_000 }, async () => {
  const server = await temporalServer();
  onTestFinished(server.remove);
  const one = await landWith(server, { workers: 1, slots: 1 });
  const many = await landWith(server, { workers: WORKERS, slots: SLOTS });

  const share = one.seconds / many.seconds;
  const [median, high] = [0.5, 0.95].map((part) => many.delays[Math.floor(many.delays.length * part)]);
  console.log(
    `One story on one slot: ${one.seconds.toFixed(1)} s. ${SLOTS} on ${SLOTS}: ${many.seconds.toFixed(1)} s.`,
    `Speed-up: ${(share * SLOTS).toFixed(1)}, or ${(share * 100).toFixed(0)}% of linear.`,
    `${many.delays.length} words took ${median} ms at the median, and ${high} ms at the 95th percentile.`,
  );
  expect(share).toBeGreaterThanOrEqual(LEAST_SHARE);
  expect(median).toBeLessThanOrEqual(MOST_MEDIAN_MS);
});

/** Times the loop from start to exit over one story a slot, and each word from the model to the stream that the screen follows. */
async function landWith(server, { workers, slots }) {
  const stories = Array.from({ length: slots }, (_, index) => story(`S-${101 + index}`));
  const { project, machine } = newHive(server, { stories, config: { concurrency: slots, checks: ["ls *.txt"] } });
  const model = await startModelServer((request) => async (response) => {
    const { role, story, body } = request;
    const work = body.messages.length === 1 ? writes(`${story}.txt`, story) : completes();
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsFor(request, { ...(role === ENGINEER ? work : approves()), text: "." })) {
      const words = event.delta?.type === "text_delta" ? REPLY_S : 0;
      for (const end = Date.now() + words * 1000; Date.now() < end; await delay(Math.min(1000, end - Date.now())))
        sendEvent(response, { ...event, delta: { ...event.delta, text: `at${Date.now()} ` } });
      sendEvent(response, event);
    }
    response.end();
  });
  onTestFinished(model.close);
  const args = ["--slots", String(slots / workers)];
  const machines = Array.from({ length: workers }, (_, index) => machine(`box${index}`, model, { args }));
  await Promise.all(machines.map((each) => each.joined()));

  const startedAt = performance.now();
  const { exitCode, all } = await project.run("--ci");
  const seconds = (performance.now() - startedAt) / 1000;
  await Promise.all(machines.map((each) => each.kill()));
  expect([exitCode, project.landed().length], all).toEqual([0, slots]);
  expect(all).not.toMatch(/was lost|Warning:/);

  const events = stories.flatMap(({ id }) => jsonLines(project.read(`.ralph-temp/${id}/stream.jsonl`)));
  const delays = events.flatMap(({ type, text, ts }) =>
    type === "agent.text" ? [...text.matchAll(/at(\d+)/g)].map(([, sent]) => Date.parse(ts) - Number(sent)) : [],
  );
  return { seconds, delays: delays.sort((a, b) => a - b) };
}
