// Eight independent stories and a model that takes two seconds a reply, one at a time and four at a time.
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../src/clients/demo/model-server.ts";
import { ENGINEER } from "../support/loop.ts";
import { approves, completes, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const STORIES = 8;
const REPLY_MS = 2000;
const TARGET = 3.3;

test(`concurrency 4 is at least ${TARGET} times as fast as 1`, { timeout: 300_000 }, async () => {
  const [serial, concurrent] = [await secondsAt(1), await secondsAt(4)];
  const ratio = serial / concurrent;
  console.log(`At 1: ${serial.toFixed(1)} s. At 4: ${concurrent.toFixed(1)} s. Speed-up: ${ratio.toFixed(2)}.`);
  expect(ratio).toBeGreaterThanOrEqual(TARGET);
});

/** From the start of the executable to its exit. */
async function secondsAt(concurrency) {
  const stories = Array.from({ length: STORIES }, (_, index) => story(`S-00${index + 1}`));
  const project = newProject({ stories, config: { checks: ["ls *.txt"] } });
  const model = await startModelServer(async ({ role, story, body }) => {
    await delay(REPLY_MS);
    if (role !== ENGINEER) return approves();
    return body.messages.length === 1 ? writes(`${story}.txt`, story) : completes();
  });
  onTestFinished(model.close);

  const startedAt = performance.now();
  const { exitCode, all } = await project.run(`--ci --concurrency ${concurrency}`, { model });
  const seconds = (performance.now() - startedAt) / 1000;
  expect([exitCode, project.landed().length], all).toEqual([0, STORIES]);
  return seconds;
}
