// Measures ralph-tui beside the npm package of the same name. docs/performance.md has the method.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { browsing, furtherStory, headless, idling, installedSize, setups, streaming, warmUp } from "./rig/scenes.js";
import { median, printHead, printRow, shown, verdictOn, withSpread } from "./rig/table.js";
import { ours, rivalIn } from "./rig/tools.js";

const stories = (count, frame, key) => ({
  rounds: 5,
  run: (tool) => browsing(tool, count),
  rows: [
    ["firstFrame", `First frame, ${shown(count)} stories`, "ms", frame],
    ["key", `Key to frame, ${shown(count)} stories`, "ms", key],
  ],
});

/**
 * A row is a figure of its scene, its title, its unit, and its target: the most that ours ÷ the rival's may be. A scene
 * that is `alone` measures ours only. Its target is for the ratio to the figure that it is `beside`, or for its own.
 */
const SCENES = {
  files: {
    rounds: 3,
    alone: true,
    beside: "git",
    run: () => furtherStory(30_000),
    rows: [["story", "A further story in 30,000 files, beside git", "ms", 0.8]],
  },
  setup: { rounds: 1, alone: true, run: () => setups(5), rows: [["runs", "`setup` for five stories", "runs", 3]] },
  "stories-20": stories(20, 0.7, 1),
  "stories-1000": stories(1000, 0.6, 0.15),
  "stories-10000": { ...stories(10_000, 0.3, 0.02), rounds: 3 },
  "stream-100": {
    rounds: 3,
    run: (tool) => streaming(tool, 100),
    rows: [["cpu", "CPU at 100 lines a second", "%", 0.3]],
  },
  "stream-5000": {
    rounds: 3,
    run: (tool) => streaming(tool, 5000),
    rows: [
      ["cpu", "CPU at 5,000 lines a second", "%", 0.6],
      ["key", "Key to frame at 5,000 lines a second", "ms", 1],
      ["memory", "Peak memory at 5,000 lines a second", "MB", 0.8],
      ["taken", "Lines taken, of 5,000 a second", "lines"],
    ],
  },
  // Idle tools do not compete, so they share the wait.
  idle: { rounds: 1, together: true, run: idling, rows: [["cpu", "CPU when idle", "%", 0.5]] },
  headless: { rounds: 3, run: (tool) => headless(tool, 10), rows: [["perStory", "Headless, per story", "ms", 0.4]] },
  size: { rounds: 1, alone: true, run: installedSize, rows: [["mb", "Installed size", "MB", 15]] },
};

const USAGE = `Usage: npm run bench -- [SCENE…] [--rounds N] [--rival FOLDER | --alone]
       npm run bench -- growth [stories | journal | events | line]…

  SCENE           ${Object.keys(SCENES).join(", ")}; or what comes before a hyphen
  --rival FOLDER  keep the rival there, and use it from there next time
  --alone         measure only ours`;

async function compare(names, both, rounds) {
  printHead("Work", "Ours", "Beside", "Ratio", "Target");
  for (const scene of names.map((name) => SCENES[name])) {
    const tools = scene.alone ? [ours] : both;
    const results = new Map(tools.map((tool) => [tool, []]));
    for (let round = 0; round < (rounds ?? scene.rounds); round++) {
      const measure = async (tool) => results.get(tool).push(await scene.run(tool));
      if (scene.together) await Promise.all(tools.map(measure));
      else for (const tool of round % 2 === 0 ? tools : tools.toReversed()) await measure(tool);
    }
    const valuesOf = (tool, figure) => results.get(tool)?.flatMap((result) => result[figure]);
    for (const [figure, title, unit, target] of scene.rows) {
      const own = valuesOf(ours, figure);
      const other = scene.beside ? valuesOf(ours, scene.beside) : valuesOf(tools[1], figure);
      const ratio = other && median(own) / median(other);
      const against = other
        ? [withSpread(other, unit), shown(ratio), verdictOn(ratio, target)]
        : ["", "", scene.alone ? verdictOn(median(own), target) : ""];
      printRow(title, withSpread(own, unit), ...against);
    }
  }
}

function refuse(reason) {
  console.error(`${reason}\n\n${USAGE}`);
  process.exit(2);
}

function commandLine() {
  const options = { rival: { type: "string" }, rounds: { type: "string" }, alone: { type: "boolean" } };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

function chosen(scenes, words) {
  const all = Object.keys(scenes);
  const named = (word) => all.filter((name) => name === word || name.startsWith(`${word}-`));
  const unknown = words.find((word) => named(word).length === 0);
  if (unknown) refuse(`There is no scene "${unknown}". There are ${all.join(", ")}.`);
  return words.length > 0 ? words.flatMap(named) : all;
}

const { values, positionals } = commandLine();
const rounds = values.rounds === undefined ? undefined : Number(values.rounds);
if (rounds !== undefined && !(rounds >= 1)) refuse("--rounds takes a number from 1 up.");
if (process.platform !== "linux") refuse("The benchmark reads /proc, so it runs on Linux only.");
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}, load ${shown(loadavg()[0])}\n`,
);

await warmUp();
if (positionals[0] === "growth") {
  const { GROWTH, grow } = await import("./growth.js");
  await grow(chosen(GROWTH, positionals.slice(1)));
} else {
  const names = chosen(SCENES, positionals);
  const temporary = mkdtempSync(join(tmpdir(), "ralph-rival-"));
  try {
    const isAlone = values.alone || names.every((name) => SCENES[name].alone);
    await compare(names, isAlone ? [ours] : [ours, rivalIn(resolve(values.rival ?? temporary))], rounds);
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
