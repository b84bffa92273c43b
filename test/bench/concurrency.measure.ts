// Eight independent stories at once: with a slow model, and with slow checks.
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../src/clients/demo/model-server.ts";
import { ENGINEER } from "../support/loop.ts";
import { approves, completes, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const STORIES = 8;
const REPLY_MS = 2000;
const TARGET = 3.3;
const CHECK_SECONDS = 10;
const MOST_CHECK_LENGTHS = 3.5;

test(`concurrency 4 is at least ${TARGET} times as fast as 1`, { timeout: 300_000 }, async () => {
  const [serial, concurrent] = [await secondsAt(1), await secondsAt(4)];
  const ratio = serial / concurrent;
  console.log(`At 1: ${serial.toFixed(1)} s. At 4: ${concurrent.toFixed(1)} s. Speed-up: ${ratio.toFixed(2)}.`);
  expect(ratio).toBeGreaterThanOrEqual(TARGET);
});

test(`eight at once take at most ${MOST_CHECK_LENGTHS} times as long as the checks`, { timeout: 300_000 }, async () => {
  const lengths = (await secondsAt(STORIES, { replyMs: 0, check: `sleep ${CHECK_SECONDS}` })) / CHECK_SECONDS;
  console.log(`Check lengths: ${lengths.toFixed(2)}.`);
  expect(lengths).toBeLessThanOrEqual(MOST_CHECK_LENGTHS);
});

/** From the start of the executable to its exit. */
async function secondsAt(concurrency, { replyMs = REPLY_MS, check = "ls *.txt" } = {}) {
  const stories = Array.from({ length: STORIES }, (_, index) => story(`S-00${index + 1}`));
  const project = newProject({ stories, config: { checks: [check] } });
  const model = await startModelServer(async ({ role, story, body }) => {
    await delay(replyMs);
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
