// The loop and its workers as real executables, with a real Temporal server between them.
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { sightAll } from "../../src/hive/roster.ts";
import { Temporal } from "../../src/hive/temporal.ts";
import { REPOSITORY, temporaryFolder, writeFiles } from "../support/environment.ts";
import { ENGINEER, gate, QA, REVIEWER, startLoop, statusOf, worktreeOf } from "../support/loop.ts";
import { approves, calls, completes, rejects, runs, scriptedModel, together, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { HAS_NAMESPACES, HAS_TEMPORAL, KEY, newHive, temporalServer } from "./world.ts";

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const stateOf = (project, id) => JSON.parse(project.read(`.ralph/tasks/${id}/state.json`));
const notices = (project) =>
  project
    .journal("notice")
    .map(({ text }) => text)
    .join("\n");
const workersOf = (project, id) =>
  project.journal("stage.start").flatMap((event) => (event.story === id ? event.worker : []));

test("without Temporal's packages a loop works as ever, and a hive gives the command that installs them", async () => {
  const installed = temporaryFolder();
  for (const path of manifest.files) cpSync(join(REPOSITORY, path), join(installed, path), { recursive: true });
  writeFiles(installed, { "package.json": '{ "type": "module" }' });
  const options = { executable: join(installed, "bin/ralph-tui.js") };
  const project = newProject();
  expect((await project.run("--ci", options)).exitCode).toBe(0);
  expect((await project.run("worker", options)).stderr).toContain("ralph.yaml names no hive");

  project.write({ "ralph.yaml": "hive: { name: shop }" });
  const [loop, worker] = [await project.run("--ci", options), await project.run("worker", options)];
  expect([loop.exitCode, worker.exitCode]).toEqual([1, 1]);
  expect(loop.stderr).toMatch(/npm install -g @temporalio\/client@[\d.]+ @temporalio\/envconfig@[\d.]+$/);
  expect(worker.stderr).toMatch(/npm install -g .*@temporalio\/worker@/);
});

describe.skipIf(!HAS_TEMPORAL)("a hive", () => {
  let server;
  beforeAll(async () => {
    server = await temporalServer();
  }, 60_000);
  afterAll(() => server?.remove());

  test.skipIf(!HAS_NAMESPACES)(
    "three workers with networks of their own land a backlog with a rejection, an ask and a plan",
    async () => {
      const { project, machine, parcels, remote } = newHive(server, {
        hive: { domains: { web: ["apps/web/**"], pay: [] } },
        config: { concurrency: 3, checks: ["echo checked on $MACHINE"] },
        files: { "shot.png": Buffer.from(PICTURE, "base64") },
        stories: [
          story("S-001", { complexity: "high", domain: "pay", description: "Take payments by moonbeam." }),
          story("S-002", { description: "Start in apps/web/cart.js" }),
          story("S-003"),
        ],
      });
      const reports = (report, fields = {}) => completes({ report, ...fields });
      const model = await scriptedModel({
        "problem-analyst": [reports("Nobody can pay.", { research: ["Stripe API"] })],
        "web-researcher": [reports("Stripe retries for three days.")],
        planner: [reports("1. Use webhooks.")],
        [`${ENGINEER} S-001`]: [
          [
            ({ brief }) =>
              calls("read_file", { path: /Earlier research is in (\S+):/.exec(brief)[1].concat("/vat.md") }),
            writes("pay.js", "paid"),
          ],
        ],
        [`${ENGINEER} S-002`]: [writes("apps/web/cart.js", "v1"), writes("apps/web/cart.js", "v2")],
        [`${REVIEWER} S-002`]: [[runs("echo mine > apps/web/cart.js"), rejects("It is not v2.")], approves()],
        [`${ENGINEER} S-003`]: [
          [
            runs("node -p 'process.env.RALPH_HIVE_KEY ?? 6 * 7'"),
            writes("c.txt", "c"),
            completes({ learnings: ["Carts are lazy."] }),
          ],
        ],
        [`${QA} S-003`]: [calls("read_file", { path: "shot.png" })],
      });
      project.write({ "agent/research/vat.md": "VAT is 20%, and not committed." });
      const start = (name, ...args) => machine(name, model, { args, isolated: true, env: { MACHINE: name } });
      const workers = [start("any"), start("front", "--domain", "web")];
      await Promise.all(workers.map((worker) => worker.joined()));

      const loop = await startLoop(project, {});
      await loop.send("resume");
      await expect
        .poll(() => loop.live().holds["S-001"]?.reason)
        .toMatch(/^Waiting for a worker of the domain pay.*--domain pay/);
      workers.push(start("till", "--domain", "pay"));
      const answered = new Set();
      const operator = setInterval(() => {
        for (const { id, story } of loop.live().asks)
          if (story === "S-002" && !answered.has(id) && answered.add(id))
            loop.send("answer", { ask: id, answer: "once" });
      }, 50);
      onTestFinished(() => clearInterval(operator));

      await expect.poll(() => loop.live().asks.map(({ story }) => story)).toEqual(["S-003"]);
      expect(loop.live().active.find(({ story }) => story === "S-003")).toMatchObject({
        worker: "any",
        stage: "implement",
      });
      expect((await project.run("workers")).stdout).toContain(
        "any: 1 slot for default; api (API key); sandbox off\n  S-003  implement\nfront:",
      );
      await loop.send("answer", { ask: loop.live().asks.find(({ story }) => story === "S-003").id, answer: "once" });
      await expect.poll(() => loop.live().holds["S-001"]?.kind, { timeout: 60_000 }).toBe("plan");
      await statusOf(project, "S-003").toBe("uat");
      project.write({ ".ralph/tasks/S-001/PLAN.md": "1. Use webhooks. 2. Log each refund." });
      await loop.send("approve_plan", { story: "S-001" });
      for (const id of ["S-001", "S-002"]) await statusOf(project, id).toBe("uat");
      await loop.send("stop", { when: "now" });
      await loop.exited;

      expect(["pay.js", "apps/web/cart.js", "c.txt"].map(project.onBase)).toEqual(["paid", "v2", "c"]);
      expect(["S-001", "S-002", "S-003"].map((id) => [...new Set(workersOf(project, id))])).toEqual([
        ["till"],
        ["front"],
        ["any"],
      ]);
      expect(model.briefs(ENGINEER, "S-002")[1]).toContain("It is not v2.");
      expect(model.toolResults(ENGINEER, "S-003")[0].text).toContain("42");
      // What the operator, another story and the researcher wrote has reached the worker, or come back from it.
      expect(model.briefs(ENGINEER, "S-001")[0]).toContain("2. Log each refund.");
      expect(model.briefs(ENGINEER, "S-001")[0]).toContain("Carts are lazy.");
      expect(model.toolResults(ENGINEER, "S-001")[0].text).toContain("VAT is 20%");
      expect(project.onBase("agent/research/stripe-api.md")).toContain("three days");
      expect(project.read(/saved in (\S+set-aside.patch)/.exec(notices(project))[1])).toContain("+mine");
      const { tryout, totalCost } = stateOf(project, "S-003").progress;
      expect(readFileSync(project.path(`.ralph/tasks/S-003/${tryout.pictures[0].file}`), "base64")).toBe(PICTURE);
      const usage = project.journal("model.usage").filter(({ story }) => story === "S-003");
      expect(usage).toHaveLength(model.requests(undefined, "S-003").length);
      expect(totalCost).toBeCloseTo(
        usage.reduce((sum, { cost }) => sum + cost, 0),
        8,
      );
      expect(project.read(`.ralph/runs/${usage[0].run}/transcript.jsonl`)).toContain("Carts are lazy.");
      expect(project.read(".ralph-temp/S-003/stream.jsonl")).toContain("checked on any");
      expect(project.read(".ralph/tasks/S-003/TIMELINE.md")).toMatch(/fullstack-developer starts on \S+ at any/);

      expect(server.stored()).toContain("S-001");
      expect(server.stored()).not.toMatch(/moonbeam|webhooks|Carts are lazy/);
      expect(parcels()).toEqual([]);
      expect(project.git("--git-dir", remote, "log", "--format=%s", "main")).toBe("Start");
      for (const worker of workers) worker.process.kill("SIGTERM");
      for (const worker of workers) {
        expect((await worker.process).exitCode).toBe(143);
        expect([
          worker.git("branch"),
          worker.git("status", "--short"),
          worker.git("worktree", "list").split("\n").length,
        ]).toEqual(["* main", "", 1]);
      }
    },
    180_000,
  );

  test("pause, steer, edits, abort, a killed loop and the cost limit work on a worker's stage", async () => {
    const { project, machine } = newHive(server, {
      stories: [story("S-001"), story("S-002")],
      config: { limits: { run_cost: 5 } },
    });
    const [first, second, third] = [gate(), gate(), gate()];
    const todos = calls("todo_write", { todos: [{ content: "Write a", status: "in_progress" }] });
    const model = await scriptedModel({
      [`${ENGINEER} S-001`]: [
        [together(todos, writes("a.txt", "a")), first.step, writes("b.txt", "b"), second.step],
        [third.step, completes()],
      ],
      [`${ENGINEER} S-002`]: [[{ ...writes("dear.txt", "dear"), usage: { output: 1e6 } }]],
    });
    const worker = machine("box", model);
    await worker.joined();
    const loop = await startLoop(project, {});
    await loop.send("resume");

    await first.reached;
    await expect.poll(() => loop.live().active[0]?.todos).toHaveLength(1);
    await loop.send("pause");
    await loop.send("steer", { text: "Mind the gap." });
    writeFileSync(join(worktreeOf(project, "S-001"), "mine.txt"), "the operator's");
    await delay(1500);
    first.open();
    await delay(1000);
    expect(model.requests(ENGINEER)).toHaveLength(2);
    await loop.send("resume");
    await second.reached;
    expect(JSON.stringify(model.requests(ENGINEER)[2].body.messages)).toContain("Mind the gap.");

    await loop.send("abort", { story: "S-001" });
    await expect.poll(() => stateOf(project, "S-001").away).toBeUndefined();
    expect(project.git("show", "S-001:b.txt")).toBe("b");
    await loop.send("resume");
    await third.reached;
    expect(model.briefs(ENGINEER)[1]).toContain("The operator changed mine.txt by hand.");

    await expect.poll(() => loop.live().active).toHaveLength(1);
    loop.kill("SIGKILL");
    await loop.exited;
    const headless = project.run("--ci");
    await expect.poll(() => workersOf(project, "S-001")).toHaveLength(3);
    third.open();
    const { exitCode, all } = await headless;

    expect([exitCode, project.landed()], all).toEqual([4, ["story(S-001): Title of S-001"]]);
    expect(["a.txt", "b.txt", "mine.txt"].map(project.onBase)).toEqual(["a", "b", "the operator's"]);
    expect(model.briefs(ENGINEER, "S-001")).toHaveLength(2);
    expect(stateOf(project, "S-001").progress.failedAttempts).toBe(0);
    expect(model.requests(ENGINEER, "S-002")).toHaveLength(1);
    expect(project.git("show", "S-002:dear.txt")).toBe("dear");
  });

  test.skipIf(!HAS_NAMESPACES)(
    "a worker that is cut off, frozen or killed costs no attempt, and no verdict is paid for twice",
    async () => {
      const { project, machine, parcels } = newHive(server, {
        hive: { lost_after: "6s" },
        config: { checks: ["test -z $HANGS || { touch $HOME/checking; sleep 600; }"] },
        stories: [story("S-001")],
      });
      const [writing, reviewing] = [gate(), gate()];
      const model = await scriptedModel({
        [ENGINEER]: [[writes("a.txt", "a"), writing.step], completes({ summary: "Went on." })],
        [REVIEWER]: [[reviewing.step, rejects("A late verdict.")], approves()],
      });
      const one = machine("one", model, { isolated: true, env: { HANGS: "yes" } });
      const headless = project.run("--ci");

      // Cut off from the server, it sends its work by git before the loop counts it lost.
      await writing.reached;
      one.cable.cut();
      await expect.poll(() => notices(project)).toContain("The worker one has gone.");
      one.cable.mend();
      await expect.poll(() => existsSync(join(one.env.HOME, "checking"))).toBe(true);
      await one.kill();
      delete one.env.HANGS;
      one.start();

      await reviewing.reached;
      one.process.kill("SIGSTOP");
      reviewing.open();
      machine("two", model);
      await expect.poll(() => model.briefs(REVIEWER)).toHaveLength(2);
      one.process.kill("SIGCONT");
      const { exitCode, all } = await headless;

      expect([exitCode, project.landed()], all).toEqual([0, ["story(S-001): Title of S-001"]]);
      expect(project.onBase("a.txt")).toBe("a");
      expect(model.briefs(ENGINEER)).toHaveLength(2);
      expect(all).toMatch(
        /one was lost. The stage goes on from its verdict[\s\S]*one was lost. The stage goes on from its start/,
      );
      expect(stateOf(project, "S-001").progress).toMatchObject({
        failedAttempts: 0,
        feedback: [],
        engineer: { summary: "Went on." },
      });
      expect(parcels().filter((ref) => ref.endsWith("/job"))).toEqual([]);
    },
    120_000,
  );

  test("the merge queue's checks run on workers", async () => {
    const { project, machine } = newHive(server, {
      config: { concurrency: 2, checks: ["echo $(ls *.txt) on $MACHINE"], limits: { attempts: 1 } },
      stories: [story("S-001"), story("S-002")],
      files: { "hooks/pre-commit": "#!/bin/sh\nuntil grep -qs 'in the queue' $RECORD; do sleep 0.1; done\n" },
    });
    project.git("config", "core.hooksPath", "hooks");
    const both = [gate(), gate()];
    const model = await scriptedModel({ [QA]: both.map(({ step }) => [step, approves()]) });
    machine("box", model, { args: ["--slots", "2"], env: { MACHINE: "box" } });
    const headless = project.run("--ci", {
      env: { MACHINE: "the loop", RECORD: project.path(".ralph/journal.jsonl") },
    });
    await Promise.all(both.map(({ reached }) => reached));
    for (const { open } of both) open();
    const { exitCode, all } = await headless;

    expect([exitCode, project.landed().length], all).toEqual([0, 2]);
    const streams = ["S-001", "S-002"].map((id) => project.read(`.ralph-temp/${id}/stream.jsonl`)).join("");
    expect(streams).toContain("S-001.txt S-002.txt on box");
    expect(streams).not.toContain("on the loop");
  });

  test("a worker takes nothing that another key or another version sealed, and is shown as refused", async () => {
    const { name, project, machine } = newHive(server);
    const worker = machine("box", await scriptedModel());
    await worker.joined();
    const as = async (key, version?) => {
      const temporal = await Temporal.connect(name, { ...project.env, RALPH_HIVE_KEY: key }, "loop", version);
      onTestFinished(() => temporal.close());
      return temporal;
    };
    const [own, stranger, later] = [await as(KEY), await as(`${KEY}x`), await as(KEY, "9.0.0")];
    for (const sender of [stranger, later]) {
      const id = sender.newId("seat");
      await sender.start(
        "seat",
        { id, story: "S-001", lostAfter: 60_000 },
        { id, queue: own.queueOf("default"), lostAfter: 60_000 },
      );
      await sender.ended(id, new AbortController().signal);
      expect(sender.queueOf("default")).not.toBe(own.queueOf("default"));
    }
    await expect.poll(() => worker.output.match(/Refused a message/g)).toHaveLength(2);
    await expect.poll(() => sightAll(own)).toMatchObject([{ name: "box", report: { seats: [] } }]);
    expect(await sightAll(stranger)).toEqual([{ name: "box", refusal: "it has another RALPH_HIVE_KEY" }]);
    expect((await sightAll(later))[0].refusal).toMatch(/^it runs ralph-tui \S+, and this is 9.0.0$/);

    // A loop that speaks again after another has begun to shows that other to be an intruder.
    const [link] = await own.links();
    for (const [number, loop] of ["first", "second", "first"].entries()) {
      const [id, orders] = [own.newId("tell"), { loop, number, seats: {}, free: [] }];
      await own.start("tell", orders, { id, queue: link, lostAfter: 60_000 });
      await own.ended(id, new AbortController().signal);
    }
    await expect.poll(() => sightAll(own)).toMatchObject([{ report: { intruder: "second" } }]);

    project.write({ "ralph.yaml": `${project.read("ralph.yaml")}checks: []\n` });
    const { exitCode, stdout } = await project.run("doctor");
    expect(exitCode, stdout).toBe(0);
    expect(stdout).toMatch(
      /✓ hive: Temporal at .* has `activity.enableStandalone`; code travels by origin; 1 worker\n! back end: none here/,
    );
  });

  test("a killed worker is shown as silent long before it is lost, and a live one is not, by a clock that is ahead", async () => {
    const { name, project, machine } = newHive(server);
    const worker = machine("box", await scriptedModel());
    await worker.joined();
    const temporal = await Temporal.connect(name, project.env, "loop");
    onTestFinished(() => temporal.close());
    await expect.poll(() => sightAll(temporal)).toHaveLength(1);

    vi.setSystemTime(Date.now() + 3_600_000);
    expect(await sightAll(temporal).finally(vi.useRealTimers)).toMatchObject([{ name: "box", report: { slots: 1 } }]);

    await worker.kill();
    await expect
      .poll(async () => (await project.run("workers")).stdout)
      .toMatch(/^box: gets no work, as it has stopped reporting\.[^\n]*$/);
  });

  test("closing the connection cancels a call that waits to be tried again, and any later one", async () => {
    const own = await temporalServer();
    onTestFinished(own.remove);
    const temporal = await Temporal.connect("shop", { TEMPORAL_ADDRESS: own.address, RALPH_HIVE_KEY: KEY }, "loop");
    await own.kill();
    const waiting = temporal.links().catch((error) => error);
    await delay(500);

    await temporal.close();

    expect((await waiting).cause.details).toBe("The connection is closed.");
    await expect(temporal.links()).rejects.toThrow();
  });

  test("doctor names the setting that a server lacks", async () => {
    const plain = await temporalServer(["--dynamic-config-value", "activity.enableStandalone=false"]);
    onTestFinished(plain.remove);
    const { exitCode, stdout } = await newHive(plain).project.run("doctor");
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/✗ hive: Temporal cannot be used at .*\n.*with `activity.enableStandalone` true/);
  });
});
