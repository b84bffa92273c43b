// What the sandbox adds to one command. The kinds take turns, so that a change in the machine's load falls on all alike.
import { mkdtempSync } from "node:fs";
import { loadavg } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { removeAll } from "../../src/base/files.ts";
import { newWorld } from "../sandbox/world.ts";

const ROUNDS = 100;
/** The home of someone who works in three languages. */
const HOME = Object.fromEntries(
  [".nvm", ".rustup", ".cargo/bin", ".pyenv", ".npm/_cacache", ".cargo/registry", ".cache/pip"].map((name) => [
    `${name}/a`,
    "",
  ]),
);

test("the time of `true`", async () => {
  const kinds = {};
  for (const [name, config] of Object.entries({
    off: { mode: "off" },
    "no network": {},
    network: { network: "registries" },
  })) {
    // On a disk, where a user's worktrees are, and not in the suite's memory.
    const folder = mkdtempSync("/var/tmp/ralph-bench-");
    const world = newWorld(folder, { config, home: HOME });
    const open = await world.sandbox.open(world.placeOf("S-2"));
    onTestFinished(() => {
      open.close();
      removeAll(folder);
    });
    if (name === "off") kinds.bare = () => world.shell.run("true", { cwd: world.worktree });
    kinds[`${name}, an agent's command`] = () => open.run("true", { cwd: world.placeOf("S-2").worktree });
    kinds[`${name}, a check`] = () => world.run("true");
  }

  const times = Object.fromEntries(Object.keys(kinds).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(kinds)) {
      const start = performance.now();
      expect(await run()).toMatchObject({ ok: true });
      times[name].push(performance.now() - start);
    }
  }
  const at = (name, share) => times[name].toSorted((a, b) => a - b)[Math.floor(ROUNDS * share)];
  const row = (name) => ({
    median: at(name, 0.5),
    added: at(name, 0.5) - at("bare", 0.5),
    "90th percentile": at(name, 0.9),
  });
  const rounded = (figures) =>
    Object.fromEntries(Object.entries(figures).map(([key, ms]) => [key, Number(ms.toFixed(1))]));
  console.table(Object.fromEntries(Object.keys(kinds).map((name) => [name, rounded(row(name))])));
  console.log(`Milliseconds. The load over the last minute was ${loadavg()[0].toFixed(1)}.`);
}, 600_000);
