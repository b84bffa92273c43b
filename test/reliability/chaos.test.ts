// Kills the loop at random moments. RALPH_CHAOS_KILLS sets how often, and RALPH_CHAOS_SEED which moments.
// With RALPH_CHAOS_SANDBOX=1 the stories run in the sandbox.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer, toolResultsOf } from "../../src/clients/demo/model-server.ts";
import { allProcesses, workingIn } from "../../src/process/processes.ts";
import { withBubblewrap } from "../sandbox/world.ts";
import { ENGINEER, isRunning, QA, REVIEWER } from "../support/loop.ts";
import { approves, completes, rejects, together, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const KILLS = Number(process.env.RALPH_CHAOS_KILLS ?? 10);
const SEED = Number(process.env.RALPH_CHAOS_SEED ?? 1);
const IS_CONFINED = process.env.RALPH_CHAOS_SANDBOX === "1";
const OWN_FILES = { "edited.txt": "my edit\r\n", "staged.txt": "edited after staging", "untracked/note.txt": "mine" };
const OWN_STATUS = [" M edited.txt", "MM staged.txt", "?? untracked/"];
/** Leaves a process behind that has a session of its own, as a careless test suite would. */
const CHECK = "(setsid sh -c 'echo $$ >> $HOME/pids; exec sleep 600' &); touch litter; ! grep -rqs broken src";

test.each([
  { concurrency: 1, ids: ["S-001", "S-002", "S-003"], events: 24 },
  { concurrency: 4, ids: ["S-001", "S-002", "S-003", "S-004", "S-005"], events: 70 },
])(
  `${KILLS} kills at concurrency $concurrency lose nothing and repeat nothing`,
  async ({ concurrency, ids, events }) => {
    const moments = fc.sample(fc.record({ events: fc.nat(events), ms: fc.nat(150), whole: fc.boolean() }), {
      seed: SEED,
      numRuns: KILLS,
      unbiased: true,
    });
    const tally = {};
    while (moments.length > 0) await runBacklog(ids, concurrency, moments, tally);
    console.log(`Kills by the last event before them: ${JSON.stringify(tally)}`);
  },
  60_000 + KILLS * 10_000,
);

/** One backlog from start to end, with a rejection, a failed check, a filed bug and a rework. */
async function runBacklog(ids, concurrency, moments, tally) {
  const project = newProject({
    stories: ids.map((id) => story(id, id === "S-002" ? { requires: ["S-001"] } : {})),
    config: {
      sandbox: { mode: IS_CONFINED ? "required" : "off" },
      concurrency,
      checks: [CHECK],
      setup: "mkdir -p installed && touch installed/x",
      format: "true",
    },
    files: { "edited.txt": "start", "staged.txt": "start" },
  });
  if (IS_CONFINED) withBubblewrap(project);
  project.write({ "staged.txt": "staged" });
  project.git("add", "staged.txt");
  project.write(OWN_FILES);
  const model = await statelessModel();
  let reworked = false;

  for (;;) {
    const result = await runUntilKilled(project, model, moments);
    if (result.lastEvent) tally[result.lastEvent] = (tally[result.lastEvent] ?? 0) + 1;
    expectWhatAlwaysHolds(project, model, ids);
    if (!reworked && project.story("S-001").status === "uat") {
      reworked = (await project.run(["feedback", "S-001", "Rework it"])).exitCode === 0;
    } else if (result.signal !== "SIGKILL") {
      expect(result.exitCode, result.all).toBe(3);
      break;
    }
  }

  expect(project.landed().toSorted(), JSON.stringify(project.journal("loop.end").at(-1))).toEqual(
    [...ids.map((id) => `story(${id}): Title of ${id}`), "story(S-001): Title of S-001 (UAT rework)"].sort(),
  );
  expect(ids.map((id) => project.story(id).status)).toEqual(ids.map(() => "uat"));
  expect(["S-001", "S-002", "S-003"].map((id) => project.read(`src/${id}.txt`))).toEqual([
    "reworked",
    "fixed",
    "fixed",
  ]);
  expect(
    project
      .read("CHANGELOG.md")
      .match(/^### \S+/gm)
      .sort(),
  ).toEqual(ids.map((id) => `### ${id}:`));
  expect([project.story("B-001")?.status, project.story("B-002")]).toEqual(["blocked", undefined]);
  expect(project.read("agent/QUESTIONS.md").match(/^### /gm)).toHaveLength(1);
  expect([...model.confirmedFiles].filter((path) => !project.has(path))).toEqual([]);
  expect(project.git("status", "--porcelain").split("\n")).toEqual(OWN_STATUS);
  expect(project.git("ls-files", "litter", "installed")).toBe("");
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  expect(project.git("worktree", "list").split("\n").slice(1)).toEqual([]);
  expect(
    readdirSync(project.path(".git"), { recursive: true }).filter((name) =>
      /(index|HEAD|main|packed-refs)\.lock$/.test(name),
    ),
  ).toEqual([]);
  // By now the number of one that was ended long ago may belong to another test's process.
  const isOurSleeper = (pid) => isRunning(pid) && workingIn([Number(pid)], project.env.HOME).length > 0;
  // A confined one knows neither its real number nor this home, so there every process is looked at.
  const sleepers = IS_CONFINED
    ? allProcesses().map(({ pid }) => pid)
    : readFileSync(join(project.env.HOME, "pids"), "utf8").trim().split("\n");
  expect(sleepers.filter(isOurSleeper)).toEqual([]);
  project.git("fsck", "--no-dangling");
}

function expectWhatAlwaysHolds(project, model, ids) {
  for (const [path, content] of Object.entries(OWN_FILES)) expect(project.read(path)).toBe(content);
  expect(project.git("show", ":staged.txt")).toBe("staged");
  const landed = project.landed();
  expect(new Set(landed).size).toBe(landed.length);
  for (const id of ids.filter((each) => project.story(each).status === "uat"))
    expect(landed).toContain(`story(${id}): Title of ${id}`);
  expect(model.paidTwice).toEqual([]);

  // A verdict counts as finished work once the loop is seen to act on it. Until then it is a response in flight.
  const acts = project.journal().filter(({ type }) => ["stage.checkpoint", "stage.end", "check.start"].includes(type));
  const startedAt = Date.parse(project.journal("loop.start").at(-1)?.ts);
  for (const { key, story, at } of model.verdicts.splice(0)) {
    // One from before this start answered a loop that was already dead.
    if (at >= startedAt && acts.some((act) => act.story === story && Date.parse(act.ts) >= at)) model.finished.add(key);
  }
}

/** Kills after some events and some milliseconds more: the loop alone, or as a power cut would, all that it started. */
async function runUntilKilled(project, model, moments) {
  const child = project.run("--ci --json", { model });
  const [moment] = moments;
  if (!moment) return child;
  const types = [];
  const reached = new Promise((resolve) => {
    child.stdout.on("data", (chunk) => {
      types.push(...[...String(chunk).matchAll(/^\{"v":1,"ts":"[^"]+","type":"([^"]+)"/gm)].map(([, type]) => type));
      if (types.length >= moment.events) resolve();
    });
  });
  await Promise.race([child, reached.then(() => delay(moment.ms))]);

  if (child.exitCode === null && child.kill("SIGSTOP")) {
    const processes = moment.whole ? allProcesses() : [];
    const doomed = [child.pid];
    for (const pid of doomed) doomed.push(...processes.filter(({ parent }) => parent === pid).map((each) => each.pid));
    for (const pid of doomed.reverse().filter(isRunning)) killUnlessGone(pid);
  }
  const result = await child;
  if (result.signal === "SIGKILL") moments.shift();
  return { ...result, lastEvent: result.signal && types.at(-1) };
}

function killUnlessGone(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** Each answer follows from the request alone, so it is the same however often a stage is started. */
async function statelessModel() {
  const model = { confirmedFiles: new Set(), verdicts: [], finished: new Set(), paidTwice: [] };
  let runs = 0;

  const server = await startModelServer(({ role, story, brief, body }) => {
    const version = role === ENGINEER ? versionAskedFor(story, brief) : versionShown(brief);
    const key = `${story} ${role} ${version}`;
    if (model.finished.has(key)) model.paidTwice.push(key);
    if (role === ENGINEER && body.messages.length === 1)
      return together(writes(`src/${story}.txt`, version), writes(`src/run-${++runs}.txt`, "x"));

    for (const { text } of toolResultsOf(body.messages)) model.confirmedFiles.add(/src\/\S+\.txt/.exec(text)[0]);
    model.verdicts.push({ key, story, at: Date.now() });
    if (role === ENGINEER) return completes();
    if (role === REVIEWER && story === "S-002" && version === "first")
      return rejects("Fix it", { bugs: [{ title: "An old fault" }] });
    return approves(role === QA ? { questions: ["Is this enough?"] } : {});
  });
  onTestFinished(server.close);
  return Object.assign(model, { url: server.url });
}

function versionAskedFor(story, brief) {
  if (brief.includes("Rework it")) return "reworked";
  if (brief.includes("Feedback to address")) return "fixed";
  return story === "S-003" ? "broken" : "first";
}

/** In a rework, a judge's brief also has the diff that has already landed. */
function versionShown(brief) {
  return ["reworked", "fixed", "broken", "first"].find((version) => brief.split("\n").includes(`+${version}`));
}
