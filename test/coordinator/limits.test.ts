import { expect, test } from "vitest";
import { branchWith, ENGINEER, gate } from "../support/loop.ts";
import { blocks, calls, completes, fails, runs, scriptedModel, stalls, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const stories = (amount) => Array.from({ length: amount }, (_, n) => story(`S-00${n + 1}`));
const costing = (dollars, step) => ({
  ...step,
  usage: { input: 0, cacheRead: 0, cacheWrite: 0, output: dollars * 50_000 },
});

test("--max-stories works in both spellings", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" }), story("S-002"), story("S-003")],
  });
  branchWith(project, "S-001", { "a.js": "" });
  const model = await scriptedModel();
  expect((await project.run("--ci --max-stories=1", { model })).exitCode).toBe(0);
  expect(project.landed()).toHaveLength(1);
  expect((await project.run("--ci --max-stories 1", { model })).exitCode).toBe(0);
  expect([project.landed().length, project.story("S-003").status]).toEqual([2, "todo"]);
});

test("bad usage is exit 2 before any spend, and says what is wrong", async () => {
  const project = newProject({ stories: stories(1) });
  const model = await scriptedModel();
  const cases = {
    "--ci --max-storys 3": "Did you mean --max-stories?",
    "--ci --max-stories 0": "whole number",
    "--ci --max-stories -1": "whole number",
    "--ci --max-stories abc": "whole number",
    "--ci --max-cost 0": "dollars above 0",
    "--ci --max-time 90": "with its unit",
    "--ci --backend gpt": "api, claude",
    "--ci --concurrency 0": "1 or more",
    "--ci --story S-999": "S-999",
    "--max-stories 3": "only with --ci",
    "--ci status": "does not take --ci",
    reusme: "Did you mean resume?",
    "-C nowhere next": "no such folder",
    "": "--ci",
  };
  for (const [args, said] of Object.entries(cases)) {
    const { exitCode, stderr } = await project.run(args, { model });
    expect({ args, exitCode, stderr }).toEqual({ args, exitCode: 2, stderr: expect.stringContaining(said) });
  }
  expect([model.requests(), project.story("S-001").status]).toEqual([[], "todo"]);
});

test("a story blocks at its cost limit and the run ends at its own, each before the next call", async () => {
  const project = newProject({ stories: stories(3), config: { limits: { story_cost: 3 } } });
  const model = await scriptedModel({ [ENGINEER]: [[1, 2, 3, 4].map((n) => costing(2, writes(`${n}.txt`, "x")))] });

  const { exitCode, stdout } = await project.run("--ci --max-cost 5", { model });

  expect(exitCode).toBe(4);
  expect(model.requests().map(({ story }) => story)).toEqual(["S-001", "S-001", "S-002"]);
  expect(project.story("S-001").blocked_reason).toBe("It has cost $4.00, and limits.story_cost is $3.00.");
  expect(project.story("S-002").status).toBe("in_progress");
  expect(project.git("show", "S-002:1.txt")).toBe("x");
  expect(stdout).toContain("Cost: $6.00\nEnded: the run's cost limit of $5.00 was reached");
});

test("--max-time ends the run in mid-call", async () => {
  const project = newProject({ stories: stories(1) });
  const model = await scriptedModel({ [ENGINEER]: [gate().step] });
  const { exitCode, stdout } = await project.run("--ci --max-time 1s", { model });
  expect([exitCode, stdout.includes("time limit of 1s")]).toEqual([4, true]);
});

test("too many turns, repeating a failing call and silence each cost an attempt, and the work is kept", async () => {
  const project = newProject({ stories: stories(1), config: { limits: { turns: 7, idle: "3s" } } });
  const model = await scriptedModel({
    [ENGINEER]: [
      Array.from({ length: 9 }, (_, n) => writes(`${n}.txt`, "x")),
      Array(7).fill(calls("read_file", { path: "missing" })),
      [writes("late.txt", "x"), stalls()],
      blocks("Enough."),
    ],
  });

  await project.run("--ci", { model });

  const briefs = model.briefs(ENGINEER);
  expect(briefs[1]).toMatch(/it took 7 turns[\s\S]*- 6\.txt\n\n/);
  expect(briefs[2]).toContain("it repeated one failing call 5 times");
  expect(briefs[3]).toMatch(/it was silent for 3s[\s\S]*- late\.txt/);
  expect(project.journal("stage.start").map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4]);
});

test("steady streaming, a long command and a wait for the provider are not idleness; only the stage's limit ends them", async () => {
  const project = newProject({ stories: stories(1), config: { limits: { idle: "2.5s", stage: "9s", attempts: 1 } } });
  const steady = { text: "word ".repeat(20_000), delay: 100 };
  const limited = fails(429, { headers: { "retry-after": "3" } });
  const model = await scriptedModel({
    [ENGINEER]: [[limited, writes("a.js", "v1"), runs("sleep 3"), { ...completes(), ...steady }]],
  });

  const { stdout } = await project.run("--ci", { model });

  expect(stdout).toMatch(/trying again in 3s/);
  expect(project.story("S-001").blocked_reason).toContain("it ran for 9s (limits.stage)");
  expect(project.journal("stage.end")[0].ms).toBeGreaterThan(12_000);
  expect(project.git("show", "S-001:a.js")).toBe("v1");
});

test("a missing or bad key stops the loop at no attempt's cost", async () => {
  const project = newProject({ stories: stories(2), files: { ".env": "ANTHROPIC_API_KEY=from-the-project" } });
  const model = await scriptedModel({ [ENGINEER]: [fails(401)] });

  const missing = await project.run("--ci --json", { model, env: { ANTHROPIC_API_KEY: undefined } });
  expect(JSON.parse(missing.stdout)).toMatchObject({ type: "loop.end", exit: 1 });
  expect(missing).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("ANTHROPIC_API_KEY is not set") });

  expect((await project.run("--ci", { model })).exitCode).toBe(1);
  expect(model.requests()).toHaveLength(1);
  expect(project.story("S-001")).toEqual(story("S-001", { status: "in_progress" }));
});
