// Kills and freezes workers, the loop and the server at random. RALPH_CHAOS_FAULTS sets how often, and RALPH_CHAOS_SEED which.
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../src/clients/demo/model-server.ts";
import { ENGINEER, REVIEWER } from "../support/loop.ts";
import { approves, completes, rejects, writes } from "../support/model.ts";
import { story } from "../support/project.ts";
import { HAS_TEMPORAL, newHive, temporalServer } from "./world.ts";

const FAULTS = Number(process.env.RALPH_CHAOS_FAULTS ?? 3);
const SEED = Number(process.env.RALPH_CHAOS_SEED ?? 1);
const IS_LONG = FAULTS > 10;
const LOST_AFTER_S = IS_LONG ? 12 : 6;
/** Every kind comes once before any comes again. */
const KINDS = [
  ["loop", "kill"],
  ["worker", "kill"],
  ["server", "freeze"],
  ["worker", "freeze"],
  ["server", "kill"],
  ["loop", "freeze"],
];

test.skipIf(!HAS_TEMPORAL)(
  `${FAULTS} faults in a hive lose nothing and land nothing twice`,
  async () => {
    const server = await temporalServer();
    onTestFinished(server.remove);
    // An outage may be too short to be noticed, or longer than anyone waits.
    const longest = IS_LONG ? LOST_AFTER_S * 1300 : 1000;
    const moment = fc.record({
      calls: fc.nat(IS_LONG ? 4 : 1),
      ms: fc.nat(1200),
      outage: fc.nat(longest),
      which: fc.nat(),
    });
    const faults = fc
      .sample(moment, { seed: SEED, numRuns: FAULTS, unbiased: true })
      .map((each, index) => ({ ...each, kind: KINDS[index % KINDS.length] }));
    const tally = { stories: 0, lost: 0, runs: 0 };
    while (faults.length > 0) await runBacklog(server, faults, tally);
    console.log(`${FAULTS} faults: ${JSON.stringify(tally)}`);
  },
  120_000 + FAULTS * 60_000,
);

/** Lands one backlog under as many of `faults` as there is time for, and examines the outcome. */
async function runBacklog(server, faults, tally) {
  const ids = Array.from({ length: IS_LONG ? 6 : 2 }, (_, index) => `S-00${index + 1}`);
  const { project, machine } = newHive(server, {
    hive: { lost_after: `${LOST_AFTER_S}s` },
    config: { concurrency: 4, checks: ["! grep -rqs broken src"] },
    stories: ids.map((id) => story(id)),
  });
  let calls = 0;
  // It answers by what it is shown, since any run may be repeated. The first story is sent back once.
  const model = await startModelServer(({ role, story, brief, body }) => {
    calls++;
    const isRejected = IS_LONG && story === ids[0];
    if (role === REVIEWER && isRejected && !brief.includes("second draft")) return rejects("Write it again.");
    if (role !== ENGINEER) return approves();
    const draft = brief.includes("Write it again.") ? "second draft" : "first draft";
    return body.messages.length === 1 ? writes(`src/${story}.txt`, `${draft}\n`) : completes({ summary: draft });
  });
  onTestFinished(model.close);

  const names = IS_LONG ? ["one", "two", "three"] : ["one"];
  const workers = names.map((name) => machine(name, model, { args: ["--slots", "2"] }));
  await Promise.all(workers.map((worker) => worker.joined()));
  let loop = project.run("--ci");
  const startLoop = () => {
    loop = project.run("--ci");
  };
  const isOver = () => loop.exitCode !== null;

  while (faults.length > 0) {
    const { kind, ms, outage, which, ...moment } = faults[0];
    const due = calls + moment.calls;
    await expect.poll(() => isOver() || (calls > 0 && calls >= due), { timeout: 180_000 }).toBe(true);
    await delay(ms);
    if (isOver()) break;
    faults.shift();
    const worker = workers[which % workers.length];
    const victim = {
      server: { signal: server.signal, dead: server.kill, start: server.start },
      worker: {
        signal: (name) => worker.process.kill(name),
        dead: () => worker.process,
        start: () => worker.start().joined(),
      },
      loop: { signal: (name) => loop.kill(name), dead: () => loop, start: startLoop },
    }[kind[0]];
    const isKill = kind[1] === "kill";
    // A loop or a worker refuses to start while the server is down, so that waits until they have.
    if (kind[0] === "server") await expect.poll(() => isOver() || liveOf(project).session?.pid === loop.pid).toBe(true);
    victim.signal(isKill ? "SIGKILL" : "SIGSTOP");
    if (isKill) await victim.dead();
    await delay(outage);
    await (isKill ? victim.start() : victim.signal("SIGCONT"));
  }

  const { exitCode, all } = await loop;
  await Promise.all(workers.map((worker) => worker.kill()));
  const account = `${all}\n${project.read(".ralph/journal.jsonl").slice(-3000)}`;
  expect([exitCode, project.landed().sort()], account).toEqual([0, ids.map((id) => `story(${id}): Title of ${id}`)]);
  for (const id of ids) {
    const rejections = IS_LONG && id === ids[0] ? 1 : 0;
    const { progress, away } = JSON.parse(project.read(`.ralph/tasks/${id}/state.json`));
    const events = project.journal().filter(({ story }) => story === id);
    expect([project.story(id).status, away]).toEqual(["uat", undefined]);
    expect(project.onBase(`src/${id}.txt`)).toBe(rejections ? "second draft" : "first draft");
    expect(project.onBase("CHANGELOG.md").split(`Title of ${id}`)).toHaveLength(2);
    expect(Math.max(...events.map(({ attempt = 0 }) => attempt)), `${id} lost an attempt`).toBe(1 + rejections);
    expect(progress.totalCost).toBeGreaterThan(0);
    expect(paidTwice(events), account).toEqual([]);
    tally.lost += events.filter(({ text }) => text?.includes("was lost")).length;
  }
  tally.stories += ids.length;
  tally.runs += new Set(project.journal("stage.start").map(({ run }) => run)).size;
  expect(project.git("status", "--short")).toBe("");
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  project.git("fsck", "--connectivity-only");
}

const liveOf = (project) =>
  project.has(".ralph-temp/loop.json") ? JSON.parse(project.read(".ralph-temp/loop.json")) : {};

/** Lists the runs that called the model for a stage that had ended with a verdict, although its worker was not lost with that. */
function paidTwice(events) {
  let finished;
  return events.filter(({ type, stage, verdict, run, text }) => {
    if (type === "stage.end" && verdict) finished = { stage, run };
    else if (type === "stage.start" && stage !== finished?.stage) finished = undefined;
    else if (text?.includes("goes on from its start")) finished = undefined;
    return type === "model.usage" && finished && finished.run !== run;
  });
}
