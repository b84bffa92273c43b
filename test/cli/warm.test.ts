// The warm processes that the other tests run their commands in.
import { expect, test } from "vitest";
import { refuseInQuickRun } from "../support/environment.ts";
import { ENGINEER, gate } from "../support/loop.ts";
import { scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { runWarm } from "../support/warm.ts";

function run(project, args, options = {}) {
  refuseInQuickRun("the executable");
  return runWarm(args.split(" "), { cwd: project.root, env: project.envFor(options) });
}

test.each(["next", "--version", "nxet", "--ci --backend api"])("`%s` answers as the executable does", async (args) => {
  const project = newProject({ stories: [story("S-001")] });
  const options = { env: { ANTHROPIC_API_KEY: undefined } };
  const { exitCode, stdout, stderr } = await project.run(args, { ...options, fresh: true });

  expect(await run(project, args, options)).toMatchObject({ exitCode, stdout, stderr });
});

test("a command gets neither the variables, the folder nor the exit code of the one before it", async () => {
  const [one, other] = [newProject(), newProject({ stories: [story("S-007")] })];
  const first = run(one, "--ci --backend api");
  expect((await first).exitCode).toBe(0);
  const second = run(one, "--ci --backend api", { env: { ANTHROPIC_API_KEY: undefined } });
  expect(await second).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("ANTHROPIC_API_KEY is not set") });
  const third = run(other, "next");

  expect(await third).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^S-007/), stderr: "" });
  expect([second.pid, third.pid]).toEqual([first.pid, first.pid]);
});

test.each([
  ["SIGINT", { exitCode: 130 }],
  ["SIGKILL", { signal: "SIGKILL" }],
])("%s ends one command, and not the next", async (signal, ending) => {
  const project = newProject({ stories: [story("S-001")] });
  const answer = gate();
  const loop = run(project, "--ci", { model: await scriptedModel({ [ENGINEER]: [answer.step] }) });
  await answer.reached;
  loop.kill(signal);

  expect(await loop).toMatchObject(ending);
  expect((await run(project, "validate")).exitCode).toBe(0);
});
