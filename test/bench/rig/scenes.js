// The work that is measured. Each scene runs one tool once, in a new repository, and returns its figures.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { inPlace, storiesOf } from "./place.js";
import { median } from "./table.js";
import { inTerminal } from "./terminal.js";
import { ours } from "./tools.js";
import { cpuMs, familyOf, memoryMb } from "./usage.js";

const START_KEY = "s";
const SETTLE_MS = 1500;
const BETWEEN_KEYS_MS = 120;
/** Keys are pressed until there are enough of them, or they have taken too long. */
const KEYS = { most: 10, ms: 5000 };

/** Opens the screen, and waits for the first frame that lists a story. */
export function onScreen(tool, count, { files, variables }, use) {
  return inPlace({ ...tool.files(storiesOf(count)), ...files }, variables, (place) =>
    inTerminal(tool.screen, place, async (terminal) => {
      const firstFrame = (await terminal.until((text) => text.includes("S-000002"))) - terminal.startedAt;
      await delay(SETTLE_MS);
      return use(terminal, { ...place, firstFrame });
    }),
  );
}

/** Uses ours once, unmeasured. A screen writes its code cache after four seconds, and most scenes kill it sooner. */
export async function warmUp() {
  await onScreen(ours, 20, {}, () => delay(4000));
  await headless(ours, 3);
}

export function browsing(tool, count, files) {
  return onScreen(tool, count, { files }, async (terminal, { firstFrame }) => ({
    firstFrame,
    key: await keyToFrame(tool, terminal),
    memory: memoryMb(familyOf(terminal.pid), "VmHWM"),
  }));
}

export function idling(tool) {
  return onScreen(tool, 20, {}, async (terminal) => {
    // A runtime shrinks its heap once, in the minute after a start. That is not the cost of idling.
    await delay(60_000);
    const cpu = [];
    while (cpu.length < 3) cpu.push(await cpuShare(terminal, 15_000));
    return { cpu };
  });
}

export function streaming(tool, rate) {
  return onScreen(tool, 20, { variables: { BENCH_RATE: String(rate) } }, async (terminal, { streamed }) => {
    await startStream(terminal);
    await delay(SETTLE_MS);
    const [linesBefore, startedAt] = [streamed(), performance.now()];
    const cpu = await cpuShare(terminal, 4000);
    const taken = ((streamed() - linesBefore) / (performance.now() - startedAt)) * 1000;
    const key = await keyToFrame(tool, terminal);
    return { cpu, taken, key, memory: memoryMb(familyOf(terminal.pid), "VmHWM") };
  });
}

export function startStream(terminal) {
  terminal.press(START_KEY);
  return terminal.until((text) => text.includes("the agent reads"));
}

/** From the start of the process to its exit. Only ours can `stopAfter` some of the stories. */
export function headless(tool, count, { files, stopAfter } = {}) {
  return inPlace({ ...tool.files(storiesOf(count)), ...files }, {}, async (place) => {
    const [program, ...args] = [...tool.headless, ...(stopAfter ? ["--max-stories", `${stopAfter}`] : [])];
    const wanted = stopAfter ?? count;
    const startedAt = performance.now();
    await promisify(execFile)(program, args, { cwd: place.root, env: place.env });
    const perStory = (performance.now() - startedAt) / wanted;
    if (tool.finished(place) !== wanted) throw new Error(`${tool.finished(place)} of ${wanted} stories were finished.`);
    return { perStory };
  });
}

/** Has ours finish `count` stories in one run, and returns the events of one type. */
async function eventsOfRun(place, count, type) {
  const [program, ...args] = ours.headless;
  await promisify(execFile)(program, args, { cwd: place.root, env: place.env });
  if (ours.finished(place) !== count) throw new Error(`${ours.finished(place)} of ${count} stories were finished.`);
  const lines = readFileSync(join(place.root, ".ralph/journal.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line)).filter((event) => event.type === type);
}

/** For five seconds after many files were deleted, ext4 can take ten times as long to make new ones. */
async function diskAtRest() {
  execFileSync("sync");
  await delay(6000);
}

/** In a repository of `size` files: the time from one landing to the next, and what git takes to add and remove a worktree. */
export async function furtherStory(size, count = 6) {
  const source = Array.from({ length: size }, (_, index) => [
    `packages/p${index % 50}/m${index % 1000}/file${index}.js`,
    `export const value = ${index};\n`.repeat(10),
  ]);
  await diskAtRest();
  return inPlace({ ...ours.files(storiesOf(count)), ...Object.fromEntries(source) }, {}, async (place) => {
    const plain = join(place.env.HOME, "plain");
    place.git("gc", "--quiet");
    const times = [];
    while (times.length < 2) {
      await diskAtRest();
      const startedAt = performance.now();
      place.git("worktree", "add", "--quiet", "--detach", plain);
      place.git("worktree", "remove", plain);
      times.push(performance.now() - startedAt);
    }
    await diskAtRest();
    const landings = (await eventsOfRun(place, count, "story.landed")).map(({ ts }) => new Date(ts));
    return { story: (landings.at(-1) - landings[0]) / (count - 1), git: Math.min(...times) };
  });
}

/** How often `setup` runs for `count` stories in a row, in their worktrees and in the clean checkout. */
export function setups(count) {
  const files = {
    ".gitignore": "node_modules\n",
    "package-lock.json": "{}\n",
    "ralph.yaml": "setup: mkdir -p node_modules && echo 1 > node_modules/a.js\nchecks: [test -f node_modules/a.js]\n",
  };
  return inPlace({ ...ours.files(storiesOf(count)), ...files }, {}, async (place) => ({
    runs: (await eventsOfRun(place, count, "check.end")).filter(({ kind }) => kind === "setup").length,
  }));
}

/** The package's size once the screen, its loop and a headless run have written their code caches. */
export async function installedSize() {
  await streaming(ours, 100);
  await headless(ours, 10);
  return { mb: ours.bytes() / 1e6 };
}

/** The median time from a key that moves the selection to the frame that shows it moved. */
export async function keyToFrame(tool, terminal) {
  const times = [];
  for (const deadline = Date.now() + KEYS.ms; times.length < KEYS.most && Date.now() < deadline; ) {
    const [key, wanted] = times.length % 2 === 0 ? ["j", "S-000002"] : ["k", "S-000001"];
    const pressedAt = performance.now();
    terminal.press(key);
    times.push((await terminal.until((text) => tool.selected(text) === wanted)) - pressedAt);
    await delay(BETWEEN_KEYS_MS);
  }
  return median(times);
}

/** In percent of one core. */
async function cpuShare({ pid }, ms) {
  const [before, startedAt] = [cpuMs(familyOf(pid)), performance.now()];
  await delay(ms);
  return ((cpuMs(familyOf(pid)) - before) / (performance.now() - startedAt)) * 100;
}
