import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { cleanEnvironment, temporaryFolder } from "../support/environment.ts";
import { backlogWith } from "./sample.ts";

const START = "stories:\n  - id: A\n    title: T\n  - id: B\n    title: T\n";

const plans = (steps) =>
  fc.array(fc.array(fc.constantFrom("A", "B", "add"), { minLength: steps, maxLength: steps }), {
    minLength: 3,
    maxLength: 4,
  });

/** Each step leaves its own mark: in the story's feedback, or as the title of a new story. */
function expectEveryMark(path, plans) {
  const [a, b, ...added] = new BacklogFile(path).read().stories;
  const marks = (step) =>
    plans.flatMap((plan, writer) => plan.flatMap((each, index) => (each === step ? `${writer}.${index}` : []))).sort();
  expect(a.reviewFeedback.split(" ").filter(Boolean).sort()).toEqual(marks("A"));
  expect(b.reviewFeedback.split(" ").filter(Boolean).sort()).toEqual(marks("B"));
  expect(added.map(({ title }) => title).sort()).toEqual(marks("add"));
  expect(readdirSync(dirname(path))).toEqual(["backlog.yaml"]);
}

/** Returns a function that starts a writer, and resolves once that waits for its go-ahead. */
function writers() {
  const outfile = join(temporaryFolder(), "writer.mjs");
  const banner = { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' };
  const entryPoints = [new URL("writer.ts", import.meta.url).pathname];
  buildSync({ entryPoints, outfile, banner, bundle: true, platform: "node", format: "esm" });
  const env = cleanEnvironment();
  return async (...args) => {
    const child = spawn(process.execPath, [outfile, ...args], { env, stdio: ["pipe", "pipe", "inherit"] });
    const exited = once(child, "exit");
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "data");
    return { child, exited };
  };
}

async function stalledWriter(path) {
  const writer = await writers()(path, "slow", "stall");
  writer.child.stdin.write("1");
  await once(writer.child.stdout, "data");
  return writer;
}

test("concurrent writers in one process lose no update", async () => {
  const property = fc.asyncProperty(plans(3), async (plans) => {
    const { path } = backlogWith(START);
    const writes = plans.flatMap((plan, writer) => {
      const file = new BacklogFile(path);
      return plan.map((step, index) =>
        step === "add"
          ? file.add({ title: `${writer}.${index}` })
          : file.update(step, (story) => ({ reviewFeedback: `${story.reviewFeedback} ${writer}.${index}` })),
      );
    });
    await Promise.all(writes);
    expectEveryMark(path, plans);
  });
  await fc.assert(property, { seed: 20_260, numRuns: 8 });
});

test("concurrent processes lose no update", async () => {
  const start = writers();
  const property = fc.asyncProperty(plans(15), async (plans) => {
    const { path } = backlogWith(START);
    const running = await Promise.all(plans.map((plan, writer) => start(path, `${writer}`, ...plan)));
    for (const { child } of running) child.stdin.end();
    for (const { exited } of running) expect(await exited).toEqual([0, null]);
    expectEveryMark(path, plans);
  });
  await fc.assert(property, { seed: 20_260, numRuns: 2, endOnFailure: true });
});

test("a writer killed with the lock leaves nothing for git to show, and the next one clears up", async () => {
  const { file, path } = backlogWith(START);
  const options = { cwd: dirname(path), env: cleanEnvironment(), encoding: "utf8" };
  execFileSync("git", ["init", "--quiet"], options);
  const { child, exited } = await stalledWriter(path);
  child.kill("SIGKILL");
  await exited;

  expect(readdirSync(dirname(path))).toHaveLength(3);
  expect(execFileSync("git", ["status", "--porcelain"], options)).toBe("?? backlog.yaml\n");
  await file.update("A", () => ({ status: "review" }));
  expect(readdirSync(dirname(path)).sort()).toEqual([".git", "backlog.yaml"]);
});

test("a live writer is waited for; taken for dead, it starts again and loses nothing", async () => {
  const { file, path, text } = backlogWith(START);
  const { child, exited } = await stalledWriter(path);
  const claim = readdirSync(dirname(path)).find((name) => name !== "backlog.yaml");
  utimesSync(join(dirname(path), claim), new Date(), new Date());

  const update = file.update("A", () => ({ reviewFeedback: "quick" }));
  expect(text()).toBe(START);
  utimesSync(join(dirname(path), claim), 0, 0);
  await update;
  child.stdin.end();

  expect(await exited).toEqual([0, null]);
  expect(file.read().stories[0].reviewFeedback).toBe("quick slow.0");
});
