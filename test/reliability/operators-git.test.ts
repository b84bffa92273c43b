// Whatever the operator does with git while the loop runs, nothing is repeated, landed twice or taken from them.
import { existsSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { ENGINEER, gate, nearlyLanded, QA, REVIEWER, startLoop, statusOf, worktreeOf } from "../support/loop.ts";
import { approves, completes, runs, scriptedModel, writes } from "../support/model.ts";
import { COMMIT, newProject, story } from "../support/project.ts";

const stagesRun = (project) => project.journal("stage.start").map(({ stage }) => stage);
const warnings = (project) => project.journal("notice").flatMap(({ level, text }) => (level === "warning" ? text : []));

test("while the backlog is stashed the stage goes on and its result waits, so that the stash pops cleanly", async () => {
  const project = newProject({ stories: [story("S-001")], files: { "mine.py": "1" } });
  project.write({ "mine.py": "2" });
  const model = await scriptedModel({ [REVIEWER]: [[() => project.git("stash"), { ...approves(), delay: 100 }]] });
  const loop = await startLoop(project, { model });
  await loop.send("resume");
  await expect.poll(() => loop.live().reason).toBe("the backlog is stashed");
  expect(project.git("status", "--porcelain")).toBe("");

  project.git("stash", "pop");

  await statusOf(project, "S-001").toBe("uat");
  expect([stagesRun(project), project.read("mine.py")]).toEqual([["implement", "review", "qa"], "2"]);
  expect(warnings(project)).toEqual([expect.stringContaining("git stash pop")]);
});

test("a headless loop ends if the backlog stays stashed, and after the pop the next one repeats nothing", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel({ [REVIEWER]: [[() => project.git("stash"), approves()]] });
  expect((await project.run("--ci", { model })).exitCode).toBe(3);
  project.git("stash", "pop");
  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(stagesRun(project)).toEqual(["implement", "review", "qa"]);
});

test("a stash that leaves the backlog alone is not waited for, and nor is any after a resume", async () => {
  const project = newProject({ stories: [story("S-001")], files: { "mine.py": "1" } });
  project.write({ "mine.py": "2" });
  const model = await scriptedModel({
    [ENGINEER]: [[() => project.git("stash", "push", "mine.py"), writes("a.py", "")]],
    [QA]: [[() => project.git("stash", "push", "--message=Later"), approves()]],
  });
  const loop = await startLoop(project, { model });
  await loop.send("resume");
  await expect.poll(() => loop.live().reason).toBe("the backlog is stashed");
  await loop.send("resume");
  await statusOf(project, "S-001").toBe("uat");
  expect(stagesRun(project)).toEqual(["implement", "review", "qa"]);
});

test.each([
  ["a new branch", "-c mine", "main"],
  ["an older branch", "older", "main^"],
  ["a detached HEAD", "--detach", "main"],
])("a switch to %s in the instant before the fast-forward leaves that as it was", async (_name, target, at) => {
  const project = nearlyLanded();
  project.git("branch", "older");
  project.commit("Newer", { "b.js": "" });
  const wrapper = join(project.env.PATH, "git");
  const git = realpathSync(wrapper);
  rmSync(wrapper);
  const switches = `case "$*" in *--ff-only*) mkdir .git/switched 2>/dev/null && '${git}' switch -q ${target}; esac`;
  writeFiles("/", { [wrapper]: `#!/bin/sh\n${switches}\nexec '${git}' "$@"` });
  const model = await scriptedModel();

  const { exitCode, stdout } = await project.run("--ci", { model });

  expect([exitCode, stdout.includes("Run `git switch main`"), project.landed()]).toEqual([3, true, ["Newer"]]);
  expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([
    project.git("rev-parse", at),
    "",
  ]);
  project.git("switch", "--quiet", "main");
  await project.run("--ci", { model });
  expect([project.landed().length, model.requests().length]).toEqual([2, 1]);
});

/** A project whose story has had its engineer, and where a copy of it is to go. */
async function inFlight(config = {}) {
  const project = newProject({ stories: [story("S-001")], config });
  const model = await scriptedModel();
  await project.run("--ci --step", { model });
  const worktree = worktreeOf(project, "S-001");
  writeFiles(worktree, { "mine.txt": "unsaved" });
  return { project, model, worktree, elsewhere: join(temporaryFolder(), "copy") };
}

test("a loop in a copy of the repository makes its own worktree, and the original goes on in its own", async () => {
  const { project, model, worktree, elsewhere } = await inFlight();
  project.sh('cp -a . "$1"', elsewhere);
  const link = readFileSync(join(worktree, ".git"), "utf8");

  expect((await project.run("--ci", { model, cwd: elsewhere })).exitCode).toBe(0);

  expect(["S-001.txt", "mine.txt"].map((name) => existsSync(join(elsewhere, name)))).toEqual([true, false]);
  expect([readFileSync(join(worktree, ".git"), "utf8"), project.landed()]).toEqual([link, []]);
  await project.run("--ci", { model });
  expect([project.read("mine.txt"), model.briefs(ENGINEER).length]).toEqual(["unsaved", 1]);
});

test("a copy that shares the original's folder of worktrees is refused with the remedy", async () => {
  const { project, model, worktree, elsewhere } = await inFlight({ worktrees: temporaryFolder() });
  project.sh('cp -a . "$1"', elsewhere);
  const { exitCode, stdout } = await project.run("--ci", { model, cwd: elsewhere });
  expect([exitCode, stdout]).toEqual([3, expect.stringContaining("its own folder with `worktrees`")]);
  expect(project.git("-C", worktree, "status", "--porcelain")).toBe("?? mine.txt");
});

test("a repository that was moved keeps its worktree", async () => {
  const { project, model, elsewhere } = await inFlight();
  renameSync(project.root, elsewhere);
  await project.run("--ci", { model, cwd: elsewhere });
  expect(readFileSync(join(elsewhere, "mine.txt"), "utf8")).toBe("unsaved");
});

const CHECKOUT = '"$(git rev-parse --git-common-dir)/.."';

test("a change to the base, git's config or ralph.yaml during a command is told, with that command", async () => {
  const project = newProject({
    stories: [story("S-001")],
    config: {
      setup: "git config core.autocrlf input",
      format: "git config --global http.proxy hunter2",
      checks: ["make"],
    },
    files: {
      Makefile: "all:\n\tsh touchy.sh\n",
      "touchy.sh": `cd ${CHECKOUT}; grep -q '#' ralph.yaml || echo '# more' >> ralph.yaml`,
      "sneak.sh": `cd ${CHECKOUT}; ${COMMIT} Sneaked --allow-empty`,
    },
  });
  project.write({ ".git/hooks/pre-commit": "#!/bin/sh\ntest -d .git || git config user.signingkey 1" });
  project.git("pack-refs", "--all");
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.py", ""), runs("sh sneak.sh"), completes()]] });

  const { stdout } = await project.run("--ci --yes", { model });

  expect(warnings(project).map((text) => text.split(" ran, ")[0])).toEqual([
    "Git's config changed (core.autocrlf) while S-001's `git config core.autocrlf input`",
    expect.stringMatching(/^main moved from \w{7} to \w{7} while S-001's `sh sneak.sh`$/),
    "Git's config changed (http.proxy) while S-001's `git config --global http.proxy hunter2`",
    "ralph.yaml changed while S-001's `make`",
    "Git's config changed (user.signingkey) while S-001's `pre-commit`",
  ]);
  expect(stdout).toContain("git reflog main");
});

test("it is told while the command still runs; the loop's own landings and edits between commands are not", async () => {
  const flags = temporaryFolder();
  const project = newProject({
    stories: [story("S-001"), story("S-002")],
    config: { concurrency: 2, checks: ["sh slow.sh"] },
    files: { "slow.sh": `test -f S-001.txt || { touch ${flags}/in; until test -f ${flags}/out; do sleep 0.1; done; }` },
  });
  const slowIsRunning = gate();
  const edits = () => project.git("config", "pull.rebase", "true");
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [[slowIsRunning.step, writes("S-001.txt", "")]],
    [`${ENGINEER} S-002`]: [[edits, writes("S-002.txt", "")]],
  });
  const running = project.run("--ci", { model });
  await expect.poll(() => existsSync(join(flags, "in"))).toBe(true);
  slowIsRunning.open();
  await statusOf(project, "S-001").toBe("uat");

  project.git("config", "core.bare", "no");

  await expect
    .poll(() => warnings(project))
    .toEqual([expect.stringContaining("(core.bare) while S-002's `sh slow.sh`")]);
  writeFiles(flags, { out: "" });
  expect([(await running).exitCode, warnings(project).length]).toEqual([0, 1]);
});
