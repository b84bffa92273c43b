// "I made changes": the operator pauses, edits in the worktree, and resumes.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/environment.ts";
import { branchWith, ENGINEER, gate, QA, REVIEWER, startLoop, statusOf, worktreeOf } from "../support/loop.ts";
import { approves, calls, completes, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const gitDirOf = (project) => project.git("-C", worktreeOf(project, "S-001"), "rev-parse", "--absolute-git-dir");
const notesOf = (project) => JSON.parse(readFileSync(join(gitDirOf(project), "ralph-tui.json"), "utf8"));
const edit = (project, files) => writeFiles(worktreeOf(project, "S-001"), files);
const edited = (project) => project.journal("operator.edited").map(({ files }) => files);
const lastShown = (model, role) => JSON.stringify(model.requests(role).at(-1).body.messages);

/** A shell line that says it has begun, and ends when it is let go. */
const LINGERS = 'touch "$HOME/began"; until [ -e "$HOME/go" ]; do sleep 0.02; done';
const begun = (project) => expect.poll(() => existsSync(join(project.env.HOME, "began"))).toBe(true);
const letGo = (project) => writeFiles(project.env.HOME, { go: "" });

async function pause(loop, project) {
  await loop.send("pause");
  await expect.poll(() => notesOf(project).leftAt).toBeDefined();
}

test.each(["api", "claude"])("on %s the engineer is told, and cannot overwrite the edit unread", async (backend) => {
  const files = { "a.js": "v0", "old.js": "old" };
  const project = newProject({ stories: [story("S-001")], files, claude: true });
  const held = gate();
  const reads = calls("read_file", { path: "a.js" });
  const overwrites = writes("a.js", "the agent's");
  const model = await scriptedModel({
    [ENGINEER]: [[reads, writes("b.js", "b"), held.step, runs("rm new.js"), overwrites, completes()]],
  });
  const loop = await startLoop(project, { model }, `--ci --backend ${backend}`);

  await held.reached;
  await pause(loop, project);
  held.open();
  edit(project, { "a.js": "the operator's", "new.js": "new" });
  rmSync(join(worktreeOf(project, "S-001"), "old.js"));
  await loop.send("resume");

  expect((await loop.exited).exitCode).toBe(0);
  expect(edited(project)).toEqual([["a.js", "new.js", "old.js"]]);
  expect(lastShown(model, ENGINEER)).toContain("I changed a.js, new.js, old.js. What you read there before is stale");
  expect(model.toolResults(ENGINEER).map(({ isError }) => isError)).toEqual([false, false, true, true]);
  expect(["a.js", "b.js", "new.js"].map(project.onBase)).toEqual(["the operator's", "b", "new"]);
  expect(project.has("old.js")).toBe(false);
  expect(model.briefs(REVIEWER)[0]).toContain("The operator changed a.js, new.js, old.js by hand");
});

test("an edit during QA is kept, checked and reviewed, while QA's own is set aside", async () => {
  const config = { checks: ['cat a.js >> "$HOME/checked"'] };
  const project = newProject({ stories: [story("S-001", { status: "testing" })], config });
  branchWith(project, "S-001", { "a.js": "v1" });
  const held = gate();
  const model = await scriptedModel({ [QA]: [[writes("qa.js", "QA's"), held.step, approves()]] });
  const loop = await startLoop(project, { model }, "--ci");

  await held.reached;
  await pause(loop, project);
  edit(project, { "a.js": "v2" });
  await loop.send("resume");
  held.open();

  expect((await loop.exited).exitCode).toBe(0);
  expect(lastShown(model, QA)).toContain("I changed a.js");
  expect(model.briefs(REVIEWER)).toEqual([expect.stringContaining("+v2")]);
  expect(readFileSync(join(project.env.HOME, "checked"), "utf8")).toBe("v1v2");
  expect([project.onBase("a.js"), project.has("qa.js")]).toEqual(["v2", false]);
});

test("edits outlast a loop that is killed in the pause, and are kept between stages, committed or not", async () => {
  const project = newProject({ stories: [story("S-001", { status: "review" })] });
  branchWith(project, "S-001", { "a.js": "v1" });
  const held = gate();
  const model = await scriptedModel({ [REVIEWER]: [held.step, approves()] });
  const killed = await startLoop(project, { model }, "--ci");
  await held.reached;
  await pause(killed, project);
  edit(project, { "a.js": "v2" });
  killed.kill("SIGKILL");
  await killed.exited;

  const loop = await startLoop(project, { model });
  await loop.send("step");
  await statusOf(project, "S-001").toBe("testing");
  await expect.poll(() => loop.live().state).toBe("paused");
  edit(project, { "b.js": "committed", "c.js": "not committed" });
  for (const args of ["add b.js", "commit --message Mine"])
    project.git("-C", worktreeOf(project, "S-001"), ...args.split(" "));
  await loop.send("resume");

  await statusOf(project, "S-001").toBe("uat");
  expect(edited(project)).toEqual([["a.js"], ["b.js", "c.js"]]);
  expect(model.briefs(REVIEWER).at(-1)).toMatch(/\+v2.*\+committed.*\+not committed/s);
  expect(["a.js", "b.js", "c.js"].map(project.onBase)).toEqual(["v2", "committed", "not committed"]);
});

test("an edit to approved work that waits to land is judged first", async () => {
  const project = newProject({ stories: [story("S-001", { status: "testing" })] });
  branchWith(project, "S-001", { "a.js": "v1" });
  project.write({ "a.js": "in the way" });
  const model = await scriptedModel();
  await project.run("--ci", { model });
  rmSync(project.path("a.js"));
  edit(project, { "a.js": "v2" });

  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect([REVIEWER, QA].map((role) => model.briefs(role).length)).toEqual([1, 2]);
  expect(project.onBase("a.js")).toBe("v2");
});

test("an edit while the checks still run stays, since they run elsewhere", async () => {
  const project = newProject({ stories: [story("S-001", { status: "review" })], config: { checks: [LINGERS] } });
  branchWith(project, "S-001", { "a.js": "v1" });
  const loop = await startLoop(project, { model: await scriptedModel() }, "--ci");
  await begun(project);
  await loop.send("pause");
  edit(project, { "a.js": "v2" });
  letGo(project);
  await loop.send("resume");

  expect((await loop.exited).exitCode).toBe(0);
  expect(project.onBase("a.js")).toBe("v2");
});

test.each([
  ["an edit", "true"],
  ["a staged edit", "git add a.js"],
])("%s during a landing's checks is judged and lands, though nobody paused", async (_name, stage) => {
  const slowAtLanding = `[ ! -e judged.test.js ] || { ${LINGERS}; }`;
  const project = newProject({ stories: [story("S-001", { status: "testing" })], config: { checks: [slowAtLanding] } });
  branchWith(project, "S-001", { "a.js": "v1" });
  const model = await scriptedModel({ [QA]: [[writes("judged.test.js", ""), approves()], approves()] });
  const child = project.run("--ci", { model });
  await begun(project);
  edit(project, { "a.js": "v2" });
  project.sh(`cd "$1"; ${stage}`, worktreeOf(project, "S-001"));
  letGo(project);

  expect((await child).exitCode).toBe(0);
  expect([project.onBase("a.js"), edited(project)]).toEqual(["v2", [["a.js"]]]);
  expect(model.briefs(REVIEWER)).toEqual([expect.stringContaining("+v2")]);
});

test("an edit while setup still runs is saved as a patch, and the operator is told", async () => {
  const project = newProject({ stories: [story("S-001", { status: "review" })], config: { setup: LINGERS } });
  branchWith(project, "S-001", { "a.js": "v1" });
  const loop = await startLoop(project, { model: await scriptedModel() }, "--ci");
  await begun(project);
  await loop.send("pause");
  edit(project, { "a.js": "v2" });
  letGo(project);

  await expect.poll(() => project.journal("stage.start").length && notesOf(project).leftAt).toBeTruthy();
  const [, patch] = /git apply (\S+)`/.exec(project.journal("notice").map(({ text }) => text));
  project.git("-C", worktreeOf(project, "S-001"), "apply", patch);
  await loop.send("resume");

  expect((await loop.exited).exitCode).toBe(0);
  expect(project.onBase("a.js")).toBe("v2");
});

test("what a judge's command writes after the pause is not taken for the operator's", async () => {
  const files = { "slow.sh": `#!/bin/sh\n${LINGERS}\necho "QA's" > a.js\n` };
  const project = newProject({ stories: [story("S-001", { status: "testing" })], files });
  branchWith(project, "S-001", { "a.js": "v1" });
  const model = await scriptedModel({ [QA]: [runs("./slow.sh")] });
  const loop = await startLoop(project, { model }, "--ci");
  await begun(project);
  await loop.send("pause");
  // The worktree is noted a moment after the pause.
  await project.run("status");
  letGo(project);
  await expect.poll(() => notesOf(project).leftAt).toBeDefined();
  edit(project, { "b.js": "the operator's" });
  await loop.send("resume");

  expect((await loop.exited).exitCode).toBe(0);
  expect(edited(project)).toEqual([["b.js"]]);
  expect(["a.js", "b.js"].map(project.onBase)).toEqual(["v1", "the operator's"]);
});

test("a pause puts a landing off, so that an edit is not swept away with the worktree", async () => {
  const config = { checks: [`test -e later.js || exit 0; ${LINGERS}`] };
  const project = newProject({ stories: [story("S-001", { status: "testing" })], config });
  branchWith(project, "S-001", { "a.js": "v1" });
  const model = await scriptedModel({ [QA]: [() => project.commit("Later", { "later.js": "" }), approves()] });
  const loop = await startLoop(project, { model }, "--ci");
  await begun(project);
  await loop.send("pause");
  await expect.poll(() => project.journal("landing.end")).toHaveLength(1);
  edit(project, { "a.js": "v2" });
  letGo(project);
  await loop.send("resume");

  expect((await loop.exited).exitCode).toBe(0);
  expect([project.onBase("a.js"), model.briefs(REVIEWER)]).toEqual(["v2", [expect.stringContaining("+v2")]]);
});

test("a commit on the branch is reviewed even if the worktree was removed first", async () => {
  const project = newProject({ stories: [story("S-001", { status: "review" })] });
  branchWith(project, "S-001", { "a.js": "v1" });
  const model = await scriptedModel();
  await project.run("--ci --step", { model });
  project.git("worktree", "remove", worktreeOf(project, "S-001"));
  project.git("switch", "--quiet", "S-001");
  project.commit("By hand", { "a.js": "v2" });
  project.git("switch", "--quiet", "main");

  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(edited(project)).toEqual([["a.js"]]);
  expect(model.briefs(REVIEWER).at(-1)).toContain("+v2");
});
