// Driving a running loop from another terminal.
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { ENGINEER, gate, REVIEWER, startLoop, statusOf } from "../support/loop.ts";
import { completes, fails, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const status = async (project) => JSON.parse((await project.run("status --json")).stdout);

test("the loop starts paused, and step, resume and stop drive it", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel();
  const loop = await startLoop(project, { model });
  const { socket } = loop.live().session;
  expect([statSync(dirname(socket)).mode & 0o777, statSync(socket).mode & 0o777]).toEqual([0o700, 0o600]);

  const second = await project.run("--ci", { model });
  expect(second).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`Another loop (process ${loop.pid})`) });
  expect([(await status(project)).loop, model.requests()]).toEqual(["paused", []]);

  await project.run("step");
  await statusOf(project, "S-001").toBe("review");
  await expect.poll(() => loop.live().state).toBe("paused");
  expect(model.briefs(REVIEWER)).toEqual([]);

  await project.run("resume");
  await expect.poll(() => loop.live()).toMatchObject({ state: "waiting", reason: "every story has landed" });
  await project.run(["add", "Added meanwhile"]);
  await statusOf(project, "S-002").toBe("uat");

  await project.run("stop");
  expect((await loop.exited).exitCode).toBe(0);
  expect((await status(project)).loop).toBe("stopped");
  expect(await project.run("pause")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No loop is running"),
  });
});

test("the next start removes the folder of a killed loop's socket, and then its own", async () => {
  const project = newProject();
  const loop = await startLoop(project);
  loop.kill("SIGKILL");
  await loop.exited;
  await project.run("--ci");
  expect(project.journal("loop.start").map(({ socket }) => existsSync(dirname(socket)))).toEqual([false, false]);
});

test("pause holds an agent in mid-stage; steering reaches it; abort costs no attempt", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const [first, second] = [gate(), gate()];
  const model = await scriptedModel({ [ENGINEER]: [[first.step, writes("a.js", "v1"), second.step], completes()] });
  const loop = await startLoop(project, { model }, "--ci");

  await first.reached;
  await project.run("pause");
  first.open();
  await project.run(["steer", "Keep the old flag"]);
  expect(model.requests()).toHaveLength(1);
  await loop.send("resume");
  await second.reached;
  expect(JSON.stringify(model.requests()[1].body.messages)).toContain("Keep the old flag");

  await loop.send("abort");
  await expect.poll(() => loop.live()).toMatchObject({ state: "paused", active: [] });
  expect(project.git("show", "S-001:a.js")).toBe("v1");
  await loop.send("resume");
  expect((await loop.exited).exitCode).toBe(0);
  expect(project.journal("stage.start").map(({ attempt }) => attempt)).toEqual([1, 1, 1, 1]);
});

test("an ask waits past the idle limit, and is answered once, always, or with a reason that the agent reads", async () => {
  const project = newProject({ stories: [story("S-001")], config: { limits: { idle: "3s", stage: "never" } } });
  const inline = (n) => runs(`node -e 'console.log(${n} * 2)'`);
  const model = await scriptedModel({ [ENGINEER]: [[inline(1), inline(2), inline(3), inline(3), writes("a.js", "")]] });
  const loop = await startLoop(project, { model });
  const asked = (id) => expect.poll(() => loop.live().asks[0]?.id).toBe(id);
  await loop.send("step");

  await asked("1");
  expect((await status(project)).asks).toEqual([
    { id: "1", story: "S-001", tool: "run_command", input: { command: "node -e 'console.log(1 * 2)'" } },
  ]);
  expect(await project.run("approve 7")).toMatchObject({
    exitCode: 2,
    stderr: "There is no open permission request 7. Open now: 1.",
  });
  await expect.poll(() => Date.now() - Date.parse(loop.live().asks[0].askedAt)).toBeGreaterThan(3200);
  await project.run("approve");
  await asked("2");
  await project.run(["deny", "2", "--reason", "use the fixture"]);
  await asked("3");
  const { stdout } = await project.run("approve 3 --always");
  await statusOf(project, "S-001").toBe("review");

  const results = model.toolResults(ENGINEER).map(({ text }) => text);
  expect(results.slice(0, 4)).toEqual(["2", "use the fixture", "6", "6"].map((text) => expect.stringContaining(text)));
  const [rule] = JSON.parse(project.read(".ralph/permissions.json")).allow;
  expect(stdout).toBe(`Allowed from now on: ${rule}`);
  expect(project.journal("permission.decision")[3]).toMatchObject({ action: "allow", rule });
  expect(project.journal("stage.start")).toHaveLength(1);
});

test("an unanswered ask is denied, and so are later ones until the operator is back", async () => {
  const project = newProject({ stories: [story("S-001")], config: { limits: { ask: "1s" } } });
  const back = gate();
  const model = await scriptedModel({
    [ENGINEER]: [[runs("node -e 1"), runs("node -e 2"), back.step, runs("node -e 3")]],
  });
  const loop = await startLoop(project, { model });
  await loop.send("step");
  await back.reached;
  await loop.send("attach");
  back.open();

  await expect.poll(() => project.journal("permission.answer")).toHaveLength(3);
  const asks = project.journal("permission.ask");
  const waited = project.journal("permission.answer").map(({ ts }, n) => Date.parse(ts) - Date.parse(asks[n].ts) > 900);
  expect(waited).toEqual([true, false, true]);
});

test("under --ci an ask is denied, the run goes on, and the rules that it prints would have allowed it", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002")] });
  const model = await scriptedModel({
    [ENGINEER]: [[runs("ls | tail -1 && node -e 'console.log(40 + 2)'"), writes("a.js", "")]],
  });

  const { stdout } = await project.run("--ci --step", { model });

  expect(model.toolResults(ENGINEER)[0]).toEqual({ isError: true, text: expect.stringContaining("nobody is there") });
  expect(project.story("S-001").status).toBe("review");
  project.write({ "ralph.yaml": /^ {2}permissions:\n( {4}.*\n)+/m.exec(stdout)[0] });
  await project.run("--ci --step --story S-002", { model });
  expect(model.toolResults(ENGINEER, "S-002")[0]).toEqual({ isError: false, text: expect.stringContaining("42") });
});

test("a headless run that is stopped does not report success", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const loop = await startLoop(project, { model: await scriptedModel({ [ENGINEER]: [gate().step] }) }, "--ci");
  await loop.send("stop", { when: "now" });
  expect((await loop.exited).exitCode).toBe(143);
});

test("a wait for the provider shows its end, and resume cuts it short", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel({
    [ENGINEER]: [[fails(429, { headers: { "retry-after": "3600" } }), writes("a.js", "")]],
  });
  const loop = await startLoop(project, { model }, "--ci --step");

  await expect.poll(() => loop.live().state).toBe("waiting");
  expect(Date.parse(loop.live().wait.until) - Date.now()).toBeGreaterThan(3_500_000);
  await loop.send("resume");

  expect((await loop.exited).exitCode).toBe(0);
  expect([project.story("S-001").status, project.journal("stage.start").length]).toEqual(["review", 1]);
});

test.each([
  ["vanishes", "the stage in flight", "review"],
  ["detaches", "everything", "uat"],
])("when its screen %s, the loop finishes %s", async (how, _what, reached) => {
  const project = newProject({ stories: [story("S-001")] });
  const working = gate();
  const model = await scriptedModel({ [ENGINEER]: [[working.step, writes("a.js", "")]] });
  const loop = await startLoop(project, { model });
  await loop.send("attach");
  await loop.send("resume");
  await working.reached;

  if (how === "detaches") await loop.send("detach");
  loop.close();
  working.open();

  await expect.poll(() => loop.live().state).toBe(how === "detaches" ? "waiting" : "stopped");
  expect(project.story("S-001").status).toBe(reached);
});
