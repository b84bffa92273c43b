// The loop is killed at chosen moments. chaos.test.ts kills it at random ones.
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../support/environment.ts";
import {
  branchWith,
  CHECKPOINT,
  ENGINEER,
  gate,
  isRunning,
  nearlyLanded,
  QA,
  startLoop,
  worktreeOf,
} from "../support/loop.ts";
import { completes, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

/** A shell line that kills the loop which, through some chain of processes, started it. */
const killLoop = (project) =>
  `kill -9 $(sed 's/.*"pid":\\([0-9]*\\).*/\\1/' '${project.path(".ralph-temp/loop.json")}')`;

/** Kills the loop at its first git command that fits `pattern`. `script` runs in git's place, with the real one as $GIT. */
function killAtGit(project, pattern, script = "true") {
  const git = join(project.env.PATH, "git");
  const real = realpathSync(git);
  rmSync(git);
  writeFiles(project.env.PATH, {
    git: `#!/bin/sh\nGIT=${real}\ncase "$*" in ${pattern}) ln -sf $GIT ${git}; ${script}; ${killLoop(project)}; exit 1;; esac\nexec $GIT "$@"`,
  });
}

function expectLandedOnce(project) {
  expect(project.landed()).toEqual(["story(S-001): Title of S-001"]);
  expect([project.story("S-001").status, project.git("status", "--porcelain")]).toEqual(["uat", ""]);
  expect([
    project.git("branch", "--format=%(refname:short)"),
    project.git("worktree", "list").split("\n").length,
  ]).toEqual(["main", 1]);
}

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", undefined],
])("after %s the edits are kept and our processes end, but not a bystander", async (signal, exitCode) => {
  const stubborn =
    "trap '' TERM\n(setsid sh -c 'echo $$ > $HOME/detached; exec sleep 100' &)\necho $$ > $HOME/agent\nsleep 100";
  const project = newProject({ stories: [story("S-001")], files: { "stubborn.sh": stubborn } });
  const pidOf = (name) => Number(readFileSync(join(project.env.HOME, name), "utf8"));
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "v1"), runs("sh stubborn.sh")], completes()] });
  const loop = await startLoop(project, { model }, "--ci --yes");
  await expect.poll(() => isRunning(pidOf("agent")) && isRunning(pidOf("detached"))).toBe(true);
  const bystander = spawn("sleep", ["100"], { cwd: worktreeOf(project, "S-001"), env: project.env });
  onTestFinished(() => void bystander.kill());

  loop.kill(signal);
  expect((await loop.exited).exitCode).toBe(exitCode);
  if (signal === "SIGKILL") {
    expect(JSON.parse((await project.run("status --json")).stdout).loop).toBe("stopped");
    await project.run("--ci --step", { model });
  }

  expect([pidOf("agent"), pidOf("detached"), bystander.pid].map(isRunning)).toEqual([false, false, true]);
  expect(project.git("show", "S-001:a.js")).toBe("v1");
  expect(project.journal("stage.start").at(-1).attempt).toBe(1);
});

test("an engineer who had finished when the loop died in the checks is not paid again", async () => {
  const project = newProject({ stories: [story("S-001")] });
  project.commit("Check", {
    "ralph.yaml": "checks: [sh check.sh]",
    "check.sh": `touch litter; ! mkdir $HOME/once || ${killLoop(project)}`,
  });
  const model = await scriptedModel();

  expect((await project.run("--ci", { model })).signal).toBe("SIGKILL");
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  expect([model.briefs(ENGINEER).length, project.has("S-001.txt"), project.has("litter")]).toEqual([1, true, false]);
});

test.each(["while the loop is down", "under the agent's feet"])(
  "a worktree deleted %s is rebuilt from its branch, and the loss is stated",
  async (when) => {
    const project = newProject({ stories: [story("S-001", { status: "in_progress" })], files: { "old.js": "" } });
    branchWith(project, "S-001", { "saved.js": "" });
    const working = gate();
    const model = await scriptedModel({
      [ENGINEER]: [[writes("lost.js", ""), working.step, writes("late.js", "")], completes()],
    });
    let loop = await startLoop(project, { model }, "--ci");
    await working.reached;

    if (when === "while the loop is down") loop.kill("SIGKILL");
    rmSync(worktreeOf(project, "S-001"), { recursive: true });
    working.open();
    if (when === "while the loop is down")
      loop = await loop.exited.then(() => ({ exited: project.run("--ci", { model }) }));

    expect((await loop.exited).stdout).toContain(
      "rebuilt from the branch S-001. Edits since its last checkpoint are lost",
    );
    expectLandedOnce(project);
    expect(["old.js", "saved.js", "lost.js"].map(project.has)).toEqual([true, true, false]);
  },
);

test.each([
  ["before the first file moved", "true", false],
  ["halfway through the checkout", "rm gone.js; echo new > a.js; printf 'a lo' > b.js; touch .git/index.lock", false],
  [
    "after the files moved, before the branch did",
    "for c; do :; done; $GIT read-tree -mu HEAD $c; touch .git/HEAD.lock .git/refs/heads/main.lock",
    false,
  ],
  ["just after the fast-forward", '$GIT "$@"', false],
  ["just after the fast-forward, with .ralph/ deleted", '$GIT "$@"', true],
])("killed %s, the story lands once, by itself", async (_name, script, deletesRecord) => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" })],
    files: { "a.js": "old\n", "gone.js": "" },
  });
  branchWith(project, "S-001", { "a.js": "new\n", "b.js": "a long file\n", "c.js": "" });
  project.sh(`git switch S-001; git rm gone.js; ${CHECKPOINT} More; git switch main`);
  const model = await scriptedModel();
  killAtGit(project, "*--ff-only*", script);

  expect((await project.run("--ci", { model })).signal).toBe("SIGKILL");
  expect(project.story("S-001").status).toBe("testing");
  if (deletesRecord) rmSync(project.path(".ralph"), { recursive: true });
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  expectLandedOnce(project);
  expect([project.read("b.js"), project.has("gone.js"), model.requests().length]).toEqual(["a long file\n", false, 1]);
});

test("what the operator edits after a crash in mid-landing is never taken for the loop's own", async () => {
  const project = newProject({ stories: [story("S-001", { status: "testing" })], files: { "a.js": "old\n" } });
  branchWith(project, "S-001", { "a.js": "new\n" });
  const model = await scriptedModel();
  killAtGit(project, "*--ff-only*");
  await project.run("--ci", { model });
  project.write({ "a.js": "mine\n" });

  expect((await project.run("--ci", { model })).exitCode).toBe(3);
  expect([project.read("a.js"), project.git("status", "--porcelain")]).toEqual(["mine\n", " M a.js"]);
});

test("killed while a spare worktree is taken over, nothing that setup made there lands", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002")], config: { setup: "touch installed" } });
  const model = await scriptedModel();
  await project.run("--ci --story S-001", { model });
  killAtGit(project, '*"ls-files -z --others --exclude-standard"*');

  expect((await project.run("--ci", { model })).signal).toBe("SIGKILL");
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  expect([project.landed().length, project.git("ls-files", "installed")]).toEqual([2, ""]);
});

test("with .ralph/ and .ralph-temp/ deleted in mid-stage, the loop goes on and can still be found", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const working = gate();
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "v1"), working.step, completes()]] });
  const loop = await startLoop(project, { model }, "--ci");
  await working.reached;

  // In one step, since the loop may be writing there.
  for (const folder of [".ralph", ".ralph-temp"]) renameSync(project.path(folder), join(project.env.HOME, folder));
  await expect.poll(() => loop.live().state).toBe("running");
  working.open();

  expect((await loop.exited).exitCode).toBe(0);
  expectLandedOnce(project);
});

test("a full disk is reported, and the next start goes on", async () => {
  const project = nearlyLanded();
  const model = await scriptedModel();
  mkdirSync(project.path(".ralph"));
  symlinkSync("/dev/full", project.path(".ralph/journal.jsonl"));

  expect(await project.run("--ci", { model })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/The disk is full.*Free some space/),
  });
  expect(model.requests()).toEqual([]);

  rmSync(project.path(".ralph/journal.jsonl"));
  await project.run("--ci", { model });
  expectLandedOnce(project);
});

test("of loops that start together, each in another time zone, one works and the others are refused", async () => {
  const project = nearlyLanded();
  const working = gate();
  const model = await scriptedModel({ [QA]: [working.step] });
  const exits = [];
  const loops = ["UTC", "Asia/Tokyo", "America/Lima"].map((TZ) =>
    project.run("--ci", { model, env: { TZ } }).then(({ exitCode }) => exits.push(exitCode)),
  );

  await expect.poll(() => exits).toEqual([1, 1]);
  working.open();
  await Promise.all(loops);

  expect(exits).toEqual([1, 1, 0]);
  expectLandedOnce(project);
});
