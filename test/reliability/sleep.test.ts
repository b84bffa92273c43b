// A machine's sleep is simulated by stopping the process: as on a Mac, its timers are all overdue when it wakes.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Clock } from "../../src/base/time.ts";
import { writeFiles } from "../support/environment.ts";
import { ENGINEER } from "../support/loop.ts";
import { runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const WAITS = 'touch "$HOME/started"; until [ -f "$HOME/woken" ]; do sleep 0.05; done; echo finished';

test("a sleep longer than every limit costs no attempt, and times no command out", async () => {
  const limits = { stage: "6s", command: "6s" };
  const project = newProject({ stories: [story("S-001")], config: { limits }, files: { "waits.sh": WAITS } });
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", ""), runs("sh waits.sh")]] });
  const loop = project.run("--ci --yes", { model });
  onTestFinished(() => void loop.kill("SIGCONT"));
  await expect.poll(() => existsSync(join(project.env.HOME, "started"))).toBe(true);

  loop.kill("SIGSTOP");
  await delay(6500);
  writeFiles(project.env.HOME, { woken: "" });
  loop.kill("SIGCONT");

  expect((await loop).exitCode).toBe(0);
  expect(model.briefs(ENGINEER)).toHaveLength(1);
  expect(model.toolResults(ENGINEER)[1]).toMatchObject({ isError: false, text: expect.stringContaining("finished") });
});

test("after a sleep, a clock runs for the time that it had left", async () => {
  const expired = new Promise((resolve) => new Clock(300, () => resolve(performance.now())).start());
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100);
  const woken = performance.now();

  expect((await expired) - woken).toBeGreaterThan(200);
});
