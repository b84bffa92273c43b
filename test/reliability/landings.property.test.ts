// Sloppy agents against a busy operator. RALPH_SCENARIOS sets how many scenarios are played, and RALPH_SCENARIO_SEED the
// first one's seed; each later one has the next. RALPH_SCENARIO_EXECUTABLE names another build to play them against.

import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { oneAtATime } from "../../src/base/one-at-a-time.ts";
import { startModelServer } from "../../src/clients/demo/model-server.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { readLive } from "../../src/record/read.ts";
import { QA, REVIEWER } from "../support/loop.ts";
import { COMMIT, jsonLines } from "../support/project.ts";
import { playAgent } from "./scenario/agents.ts";
import { answerHolds, hasWorkLeft, playOperator } from "./scenario/operator.ts";
import { examineBase, examineBranches } from "./scenario/oracle.ts";
import { newWorld } from "./scenario/world.ts";

const COUNT = Number(process.env.RALPH_SCENARIOS ?? 5);
const SEED = Number(process.env.RALPH_SCENARIO_SEED ?? 1);
const EXECUTABLE = process.env.RALPH_SCENARIO_EXECUTABLE;
const MOST_RUNS = 3;
/** After so many the operator rests, so that a scenario ends. */
const MOST_MOVES = 4;

const tally = {
  scenarios: 0,
  landings: 0,
  moves: 0,
  approvedChecks: 0,
  queued: 0,
  broken: { checks: 0, judged: 0, lines: 0 },
};

test.each(Array.from({ length: COUNT }, (_, index) => SEED + index))(
  "scenario %i: what lands passes its checks, was judged as it reads, and loses no line of the operator's",
  async (seed) => {
    const world = newWorld(seed);
    const { faults, errors } = await play(world);

    tally.scenarios++;
    tally.approvedChecks += world.approvedChecks.length;
    for (const invariant of new Set(faults.map((each) => each.invariant))) tally.broken[invariant]++;
    expect([...faults, ...errors], world.diary.join("\n")).toEqual([]);
  },
  600_000,
);

test("the scenarios did land stories", () => {
  console.log(JSON.stringify(tally));
  expect(tally.landings).toBeGreaterThanOrEqual(Math.floor(COUNT / 2));
});

test.each([
  [[], "echo more >> notes.txt", ["+more"]],
  [["checks"], "echo 'exit 1' >> src/sum.sh", ["+exit 1"]],
  [["judged", "judged"], "echo more >> notes.txt", []],
  [["lines"], "echo first > notes.txt", ["-mine-1x"]],
])("the oracle finds %j in a commit that is made by hand", (expected, change, seen) => {
  const world = newWorld(SEED);
  const { project } = world;
  project.commit("Mine", { "notes.txt": "first\nmine-1x\n" });
  world.known.add(project.git("rev-parse", "main"));
  const brief = [...Object.values(project.story("S-001")), ...seen].join("\n");
  world.approvals.push(...[REVIEWER, QA].map((role) => ({ role, id: "S-001", brief })));

  project.sh(`${change}; ${COMMIT} "story(S-001): By hand" --all`);

  expect(examineBase(world).map((faults) => faults.map(({ invariant }) => invariant))).toEqual([expected]);
});

/** Plays a scenario to its end. Returns what the oracle found, and any error of the loop's or the players'. */
async function play(world) {
  const { project } = world;
  const [faults, errors] = [[], []];
  let moves = 0;
  const examine = () => {
    const landings = examineBase(world);
    tally.landings += landings.length;
    faults.push(...landings.flat());
  };
  // A move may cancel the stage that waits for it, and the loop then goes on before the move has ended.
  const inTurn = oneAtATime();
  const interfere = async (when, odds) => {
    if (moves >= MOST_MOVES || !world.chance(odds)) return;
    moves++;
    tally.moves++;
    examine();
    await playOperator(world, when).catch((error) => errors.push(error));
  };

  const model = await startModelServer((request) =>
    inTurn(async () => {
      const verdict = playAgent(world, request);
      // A move cannot be timed against a landing that is past its hook, so the oracle could not say which came first.
      if (!underWay(project).includes("land")) await interfere(`while ${request.role} works`, 0.25);
      return verdict;
    }),
  );
  onTestFinished(model.close);
  await onEachLanding(project, async () => {
    // The other stories get time to join the merge queue.
    await vi.waitUntil(() => underWay(project).length <= 1, { timeout: 30_000, interval: 700 }).catch(() => {});
    await inTurn(() => interfere("during a landing", 0.2));
  });
  world.run = (args, options) => project.run(args, { executable: EXECUTABLE, ...options });

  for (let run = 0; run < MOST_RUNS && hasWorkLeft(world); run++) {
    // An uncommitted changelog lets stories be approved and not land, so that the operator meets them in that state.
    const isInTheWay = run === 0 && world.chance(0.4);
    if (isInTheWay) project.write({ "CHANGELOG.md": "A draft\n" });
    const { exitCode, stdout, stderr } = await world.run("--ci --yes --json", { model });
    const events = jsonLines(stdout);
    tally.queued += events.filter(({ type, kind }) => type === "check.end" && kind === "in the queue").length;
    const reason = events.at(-1)?.reason ?? stderr;
    world.diary.push(`the loop exits ${exitCode}: ${reason}`);
    if (exitCode !== 0 && exitCode !== 3) errors.push(reason);
    if (isInTheWay) project.sh("rm CHANGELOG.md");

    await inTurn(async () => examine());
    if (run === MOST_RUNS - 1) break;
    await answerHolds(world, events);
    await interfere("between runs", hasWorkLeft(world) ? 0.9 : 0.3);
  }
  return { faults: [...faults, ...examineBranches(world)], errors };
}

const underWay = (project) => readLive(recordPaths(project.root)).active.map(({ stage }) => stage);

/** Has the pre-commit hook wait for `act`, which it reaches through a port on loopback. */
async function onEachLanding(project, act) {
  const server = createServer((socket) => {
    // The loop ends the hook if the operator's move cancels the landing.
    socket.on("error", () => {});
    act().then(() => socket.end("\n"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const hook = `#!${project.env.PATH}/bash\nread < /dev/tcp/127.0.0.1/${server.address().port}\n`;
  project.write({ ".git/hooks/pre-commit": hook });
}
