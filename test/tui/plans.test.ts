// Plans and proposals, answered by the keyboard alone.
import { expect, test } from "vitest";
import { approvalHold } from "../../src/workflow/planning.ts";
import { PLANNER, plans, proposed } from "../intake/samples.ts";
import { completes, scriptedModel, stalls, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { KEY, openTerminal } from "../support/terminal.ts";
import { cockpit } from "./driven-screen.ts";
import { about, asks, started } from "./events.ts";

test("a hard story goes from todo through a revised plan to uat, with a restart in the middle", async () => {
  const project = newProject({ stories: [story("S-001", { complexity: "high" })] });
  const model = await scriptedModel({
    planner: [completes({ report: "1. Keep a **list**." }), completes({ report: "1. Keep a **map**." })],
  });
  const first = openTerminal(project, { model });
  await first.sees("paused", "1 story will wait");
  first.press(" ");
  await first.sees("1 plan to approve", "PLANS 1", "Its plan waits for you", /sub-agents kept \d/);
  expect([first.bells, first.title]).toEqual([1, expect.stringContaining("1 plan to approve")]);
  first.press("i");
  await first.sees("1. Keep a list.", "A approve", "f change");
  first.press("fUse a map\r");
  await expect.poll(() => project.journal("plan.ready")).toHaveLength(2);
  await first.sees("1 plan to approve");
  first.press("q");
  expect(await first.exited).toBe(0);

  const EDITOR = "sh -c 'echo 2. Sort it. >> \"$0\"'";
  const second = openTerminal(project, { model, env: { EDITOR } });
  await second.sees("paused", "1 plan to approve");
  second.press(`${KEY.enter}${KEY.ctrlE}`);
  await second.sees("1. Keep a map.", "2. Sort it.");
  second.press("A");
  await second.sees("Approve the plan of S-001?");
  second.press(`A${KEY.enter}`);
  await second.lacks("Approve the plan of S-001?");
  expect(project.journal("plan.approved")).toEqual([]);
  second.press("Ay ");
  await second.sees("1 to accept");

  expect(project.story("S-001").status).toBe("uat");
  expect(model.briefs("planner")[1]).toContain("Use a map");
  expect(model.briefs("fullstack-developer")[0]).toMatch(/Keep a \*\*map.*Sort it/s);
  expect([model.briefs("problem-analyst").length, model.briefs("planner").length]).toEqual([1, 2]);
  const { stdout } = await project.run("show S-001");
  expect(stdout).toMatch(/sub-agents kept .*B, returned .*B.*problem\.md, .*PLAN\.md, .*verification\.md/s);
});

test("planning can be skipped or forced, and no other key answers a plan", async () => {
  const { app, project, loop, press, type, emit, status } = await cockpit([
    story("S-001", { status: "in_progress", complexity: "high" }),
    story("S-002"),
  ]);
  const { reason } = approvalHold({ id: "S-001" }, {});
  emit(about("S-001", { type: "story.held", status: "in_progress", kind: "plan", reason }));

  press("u");
  expect(status()).toContain("waits for its plan to be approved");
  press("y", "a", "A", "enter", "f", "enter");
  await expect.poll(status).toContain("Type something first");
  press("esc", "S", "y");
  await expect.poll(() => loop.received("release")).toEqual([{ type: "release", story: "S-001" }]);
  await expect.poll(status).toContain("S-001 goes to the engineer without a plan");
  type(":/full S-002\r");
  expect(app.get().menu.title).toBe("Plan S-002 first?");
  press("y");
  await expect.poll(() => ["S-001", "S-002"].map((id) => project.story(id).workflow)).toEqual(["direct", "full"]);
  await expect.poll(status).toContain("S-002 is planned before it is built");
  emit(about("S-001", started(), asks("1", { command: "ls" })));
  type(":/approve S-002\r");
  await expect.poll(status).toContain("would act on S-001, not on S-002");
  expect(["approve_plan", "revise_plan", "answer"].flatMap(loop.received)).toEqual([]);
});

test("what is meant for a plan or a story never allows another story's call", async () => {
  const stories = [story("S-001", { status: "in_progress", complexity: "high" }), story("S-002", { status: "uat" })];
  const { app, loop, press, type, emit } = await cockpit([...stories, story("S-003", { status: "in_progress" })]);
  let time = 0;
  app.set({ clock: () => time, selected: "S-001", following: false });
  emit(about("S-001", { type: "story.held", status: "in_progress", ...approvalHold({ id: "S-001" }, {}) }));
  emit(about("S-003", started(), asks("1", { command: "ls" })));
  time += 1000;
  type(":/approve\r");
  expect(app.get().menu.title).toBe("Approve the plan of S-001?");
  press("esc", "esc", "J", "J");
  for (const key of "SPDAr") {
    time += 1000;
    app.set({ selected: key === "r" ? "S-003" : "S-002" });
    press(key, "y");
  }
  await app.link.send({ type: "pause" });
  expect(loop.received("answer")).toEqual([]);
});

test("in a pause the operator edits in the worktree, and the stream says that the agent is told", async () => {
  const project = newProject({ stories: [story("S-001")] });
  let reply = () => {};
  const replied = new Promise((resolve) => (reply = resolve));
  const model = await scriptedModel({ "fullstack-developer": [[() => replied, writes("a.txt", "a\n"), stalls()]] });
  const screen = openTerminal(project, { model, env: { SHELL: "/bin/sh" } });
  screen.press(" ");
  await expect.poll(() => model.briefs("fullstack-developer")).toHaveLength(1);
  screen.press(" ");
  await screen.sees("‖ paused");
  screen.press("o");
  await screen.sees("Worktree of S-001", "The agent is told what you change");
  screen.press("o");
  await screen.sees("This shell is in");
  screen.press("echo mine > mine.txt; exit\r");
  await screen.sees("‖ paused");
  screen.press(" ");
  await screen.sees("▶ running");
  reply();
  await screen.sees("» the operator changed mine.txt");
});

test("/plan is previewed, revised and accepted, on a loop with the concurrency that was asked for", async () => {
  const project = newProject();
  const model = await scriptedModel({
    [PLANNER]: [plans(proposed("a")), plans(proposed("a"), proposed("b", { title: "Export as CSV" }))],
  });
  const screen = openTerminal(project, { model, args: ["--concurrency", "3"] });
  await screen.sees("paused");
  screen.press(":/plan Let people export orders\r");
  await screen.sees("1 proposal", "enter shows the proposal");
  screen.press(`${KEY.enter}G`);
  await screen.sees("plan-1 · proposal", "1 story", "A accept");
  screen.press("fAdd CSV\r");
  await expect.poll(() => project.journal("proposal.ready")).toHaveLength(2);
  await screen.sees("Export orders: 2 stories.", "enter shows the proposal");
  screen.press(`${KEY.enter}G`);
  await screen.sees("Export as CSV", "2 stories");
  screen.press("Ay");
  await screen.sees("TODO 2", "Accepted plan-1");
  expect(screen.text()).not.toContain("ASKS");
  expect(project.journal("loop.start")).toMatchObject([{ concurrency: 3 }]);
});
