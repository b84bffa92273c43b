// Stops a release at chosen moments, and freezes what it left in samples/VERSION/. `npm test` does not run this.
// To freeze a release, build it in a folder of its own, and here run:
//
//   RALPH_RELEASE=/that/folder/bin/ralph-tui.js npx vitest run --mode freeze
//
// upgrade.test.ts then takes up the new samples too. Those of earlier releases stay as they are.
import { existsSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/environment.ts";
import { ENGINEER, gate, QA, REVIEWER } from "../support/loop.ts";
import { approves, blocks, completes, rejects, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { freeze } from "./sample.ts";

const executable = process.env.RALPH_RELEASE;
if (!executable) throw new Error("Set RALPH_RELEASE to the path of the release's bin/ralph-tui.js.");

async function freezeAs(project, name) {
  const { stdout: version } = await project.run("--version", { executable });
  freeze(project, `${version}/${name}`);
}

test("killed with four stories in mid-stage", async () => {
  const project = newProject({
    stories: ["S-001", "S-002", "S-003", "S-004"].map((id) => story(id)),
    config: { concurrency: 4, checks: ["sh check.sh"] },
    // The first check of S-002 leaves a file behind, and lasts as long as the file `hold`.
    files: {
      "check.sh": `if [ -f b.js -a -f $HOME/hold ]; then
  touch litter $HOME/checking
  while [ -f $HOME/hold ]; do sleep 1; done
fi
`,
      "old.js": "old\n",
    },
  });
  writeFiles(project.env.HOME, { hold: "" });
  const [building, reviewing, testing] = [gate(), gate(), gate()];
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [[writes("a.js", "half\n"), writes("old.js", "edited\n"), building.step]],
    [`${ENGINEER} S-002`]: [[writes("b.js", "b\n"), completes({ summary: "Built b." })]],
    [`${ENGINEER} S-003`]: [writes("c.js", "first\n"), writes("c.js", "second\n")],
    [`${REVIEWER} S-003`]: [{ ...rejects("Name it better."), usage: { output: 100_000 } }, reviewing.step],
    [`${ENGINEER} S-004`]: [writes("d.js", "d\n")],
    [`${REVIEWER} S-004`]: [
      [runs("mkdir test; echo reviewer > test/d.test.js"), approves({ summary: "Added a test of d." })],
    ],
    [`${QA} S-004`]: [[writes("test/e2e.test.js", "qa\n"), writes("d.js", "meddled\n"), testing.step]],
  });

  const loop = project.run("--ci", { model, executable });
  await Promise.all([building.reached, reviewing.reached, testing.reached]);
  await expect.poll(() => existsSync(join(project.env.HOME, "checking"))).toBe(true);
  loop.kill("SIGKILL");
  await loop;

  await freezeAs(project, "mid-stage");
});

test("killed halfway through the fast-forward", async () => {
  const project = newProject({ stories: [story("S-001")], files: { "a.js": "old\n" } });
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "new\n"), writes("b.js", "a long file\n")]] });
  const git = join(project.env.PATH, "git");
  const real = realpathSync(git);
  rmSync(git);
  // In the fast-forward's place, this leaves what git would if it died while it wrote the second file.
  writeFiles(project.env.PATH, {
    git: `#!/bin/sh
case "$*" in *--ff-only*)
  touch .git/index.lock; echo new > a.js; printf 'a lo' > b.js
  kill -9 $(sed 's/.*"pid":\\([0-9]*\\).*/\\1/' .ralph-temp/loop.json); exit 1;;
esac
exec ${real} "$@"`,
  });

  expect((await project.run("--ci", { model, executable })).signal).toBe("SIGKILL");

  await freezeAs(project, "mid-landing");
});

test("stopped with a verdict that has not reached the backlog, because the checkout left the base", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel({
    [ENGINEER]: [writes("a.js", "a\n")],
    [REVIEWER]: [[() => project.git("switch", "--create", "elsewhere"), approves({ questions: ["Which currency?"] })]],
  });

  expect((await project.run("--ci", { model, executable })).exitCode).toBe(3);
  expect(project.story("S-001").status).toBe("review");

  await freezeAs(project, "pending");
});

test("ended with all its work waiting for the operator", async () => {
  const project = newProject({
    stories: [story("S-001"), story("S-002"), story("S-003"), story("S-004", { complexity: "high" })],
    files: { "held.js": "old\n" },
  });
  project.write({ "held.js": "mine\n" });
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [[writes("half.js", "half\n"), blocks("Which table?")]],
    [`${ENGINEER} S-002`]: [writes("landed.js", "v1\n")],
    [`${ENGINEER} S-003`]: [writes("held.js", "new\n")],
    "problem-analyst": [completes({ report: "Nobody can pay." })],
    "context-loader": [completes({ report: "Nothing takes payments yet." })],
    planner: [completes({ report: "1. Use webhooks." })],
    assistant: [[writes("asked.js", "asked\n"), completes({ summary: "Added it." })]],
  });

  expect((await project.run(["ask", "Add a file"], { model, executable })).exitCode).toBe(0);
  expect((await project.run("--ci", { model, executable })).exitCode).toBe(3);

  await freezeAs(project, "waiting");
});
