// The screen, the real loop and a scripted model, driven by the keyboard alone.
import { expect, test } from "vitest";
import { approves, blocks, calls, completes, rejects, runs, scriptedModel, stalls, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { KEY, openTerminal } from "../support/terminal.ts";

const loopOf = (project) => JSON.parse(project.read(".ralph-temp/loop.json"));
const statusOf = async (project) => JSON.parse((await project.run("status --json")).stdout).loop;

/** A step that the model holds back until the test opens it. */
function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => (open = resolve));
  return Object.assign(() => opened, { open });
}

test("three dependent stories land, feedback reworks one, accept finishes it, and revert undoes another", async () => {
  const project = newProject({
    stories: [story("S-001"), story("S-002", { requires: ["S-001"] }), story("S-003", { requires: ["S-002"] })],
    config: { checks: ["echo all is well"] },
  });
  const model = await scriptedModel({
    "fullstack-developer S-001": [
      [writes("a.txt", "first\n"), completes({ summary: "Wrote the first file." })],
      writes("a.txt", "second\n"),
    ],
    "code-reviewer S-001": [approves({ summary: "It reads well." })],
    "qa-expert S-001": [approves({ summary: "It works.", not_checked: ["Windows line ends"] })],
  });
  const screen = openTerminal(project, { model });
  await screen.sees("paused", "needs S-001", "api (API key)", "checks: echo all is well");
  expect(model.requests()).toEqual([]);

  screen.press("s");
  await screen.sees("paused", "REVIEW 1", "Wrote the first file.", "all is well", /[1-9]\d*\/40 messages/);
  expect(model.briefs("code-reviewer")).toEqual([]);
  screen.press(" ");
  await screen.sees("3/3 landed", "3 to accept");
  expect(project.landed()).toEqual(["S-001", "S-002", "S-003"].map((id) => `story(${id}): Title of ${id}`));
  expect(project.git("status", "--porcelain")).toBe("");
  await expect.poll(() => screen.title).toContain("3 to accept");

  screen.resize(120, 36);
  screen.press("i");
  const evidence = ["S-001 works", "Wrote the first file.", "• a.txt", "✓ echo all is well", "It reads well."];
  evidence.push("It works.", "? Windows line ends (says QA)", "1 attempt");
  await screen.sees("1 of 3 to accept", ...evidence);
  const { stdout } = await project.run("show S-001");
  screen.press("G");
  await screen.sees("Timeline");
  for (const words of [...evidence, "Timeline", "testing → uat"]) expect(stdout).toContain(words);
  screen.press("d");
  await screen.sees("S-001 diff", "+first");

  screen.press(KEY.esc);
  await screen.sees("1 of 3 to accept");
  screen.press(`${KEY.esc}fSay second instead\r`);
  await expect.poll(() => project.landed().at(-1)).toBe("story(S-001): Title of S-001 (UAT rework)");
  expect(model.briefs("fullstack-developer", "S-001")[1]).toContain("Say second instead");
  await expect.poll(() => project.story("S-001").status).toBe("uat");
  await screen.sees("3 to accept", "▸● S-001");
  screen.press("A");
  await screen.sees("DONE 1", "2 to accept");
  expect([project.story("S-001").status, project.onBase("a.txt")]).toEqual(["done", "second"]);

  screen.press(":/revert S-002\r");
  await screen.sees("Revert S-002?", "Landed on top of it: S-003");
  screen.press(KEY.enter);
  await screen.lacks("Revert S-002?");
  expect(project.has("S-002.txt")).toBe(true);
  screen.press("ry");
  await screen.sees("BLOCKED 1");
  expect(project.has("S-002.txt")).toBe(false);

  screen.press("q");
  expect(await screen.exited).toBe(0);
  expect([screen.isRestored(), loopOf(project).state]).toEqual([true, "stopped"]);
});

test("the operator approves, denies, steers, aborts and answers a question, and tail prints it all", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const steered = gate();
  const model = await scriptedModel({
    "fullstack-developer": [
      [
        { ...runs(`node -e "console.log(6 * 7)"`), text: "Trying **one** thing." },
        runs(`node -e "process.exit(1)"`),
        steered,
        writes("kept.txt", "kept\n"),
        stalls(),
      ],
      blocks("Which tax table?"),
      writes("tax.txt", "2026\n"),
    ],
    "code-reviewer": [rejects("Name the year."), approves()],
  });
  const tail = project.run("tail");
  const screen = openTerminal(project, { model });
  // Pressed before there is a loop, or even a screen, to hear it.
  screen.press(" ");

  await screen.sees("running", "unverified", "console.log(6 * 7)", "rule:");
  await screen.answer("y");
  await screen.sees("process.exit(1)", "y once");
  await screen.answer("n");
  screen.press("not that way\r");
  await expect.poll(() => model.toolResults("fullstack-developer")).toHaveLength(2);
  const [allowed, denied] = model.toolResults("fullstack-developer");
  expect([allowed.text, denied.text]).toEqual([expect.stringContaining("42"), expect.stringContaining("not that way")]);

  screen.press(":keep the old flag\r");
  await screen.sees("the operator says: keep the old flag");
  steered.open();
  await screen.sees("+kept", "Let me start");
  expect(JSON.stringify(model.requests().at(-1).body.messages)).toContain("keep the old flag");

  screen.press("x");
  await screen.sees("paused", "▸○ S-001");
  screen.press("d");
  await screen.sees("S-001 diff", "+kept");
  screen.press(`${KEY.esc} `);
  await screen.sees("BLOCKED 1", "Which tax table?", "u unblock");
  expect(project.journal("stage.start").map(({ attempt }) => attempt)).toEqual([1, 1]);

  screen.press("uThe 2026 one\r");
  await screen.sees("1/1 landed");
  expect(model.briefs("fullstack-developer")[2]).toContain("The 2026 one");
  screen.press(KEY.ctrlC);
  expect([await screen.exited, loopOf(project).state]).toEqual([130, "stopped"]);

  const { stdout, exitCode } = await tail;
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/S-001.*Trying one thing\..*run_command node -e.*\+kept.*Name the year\..*landed as/s);
  expect(stdout).not.toContain("\x1b");
  expect((await project.run("tail S-001")).stdout).toMatch(/\+2026.*landed as/s);
  expect(await project.run("tail S-002")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("S-002") });
});

test("an ask is answered on the screen, and its changes are filed or dropped; a second screen takes over", async () => {
  const project = newProject({ files: { "notes.txt": "totals round down\n" } });
  const model = await scriptedModel({
    assistant: [
      [calls("read_file", { path: "notes.txt" }), completes({ summary: "They round **down**." })],
      writes("draft.txt", "draft\n"),
      writes("fix.txt", "fix\n"),
    ],
  });
  const screen = openTerminal(project, { model });
  await screen.sees("paused");
  screen.press(":How do totals round? @notes.txt\r");
  await screen.sees("ASKS 1", "answer", "They round down.");
  expect(model.briefs("assistant")[0]).toContain("totals round down");

  screen.press(":Write a draft\r");
  await screen.sees("Changed: draft.txt", "F file");
  screen.press("d");
  await screen.sees("ask-2 diff", "draft.txt (new)", "+draft");
  screen.press(`${KEY.esc}Dy`);
  await screen.sees("changes were dropped");

  screen.press(`:Write a fix for ${project.envFor({ model }).ANTHROPIC_API_KEY}\r`);
  await screen.sees("Changed: fix.txt", "F file");
  screen.press("FThe fix\r");
  await screen.sees("REVIEW 1", "▸○ S-001 The fix", "paused");
  expect(project.git("ls-tree", "--name-only", "S-001")).toBe("agent\nfix.txt\nnotes.txt");

  const later = openTerminal(project, { model });
  await later.sees("ASKS 3");
  later.press("g");
  await later.sees("▸» ask-1 How do totals", "They round down.");
  later.press("D");
  await later.sees("ASKS 2", "▸» ask-2");
  later.press(`:${KEY.up}`);
  await later.sees(/┃ .{0,2}Write a fix for \[redacted\]\s+┃/);
  later.press(KEY.esc);

  // The loop is idle, and the first screen started it.
  screen.press("q");
  await screen.sees("1 other screen attached", "▸ l");
  screen.press(KEY.ctrlC);
  expect([await screen.exited, await statusOf(project)]).toEqual([130, "paused"]);
  expect(screen.text()).toContain("another screen is attached");
  // Nobody asked the loop to go on without a screen.
  process.kill(later.pid, "SIGHUP");
  await expect.poll(() => loopOf(project).reason).toBe("its screen went away");
});

test("screens detach, attach together with the history, see a loop die, and restart it", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const finish = gate();
  const model = await scriptedModel({
    "fullstack-developer": [[{ ...writes("a.txt", "a\n"), text: "Said early on." }, stalls()], finish],
  });
  const first = openTerminal(project, { model, size: [40, 10] });
  await first.sees("paused");
  first.press(` ${KEY.tab}`);
  await first.sees("running", "Let me start");
  first.press("q");
  await first.sees("Leave the loop running", "Stop after this stage", "Stop now");
  expect(first.brokenRows()).toEqual([]);
  first.press("l");
  expect([await first.exited, await statusOf(project)]).toEqual([0, "running"]);

  const [second, third] = [openTerminal(project, { model }), openTerminal(project, { model })];
  for (const screen of [second, third]) await screen.sees("running", "Said early on.");
  const tail = project.run("tail S-001");
  await new Promise((resolve) => tail.stdout.once("data", resolve));
  process.kill(loopOf(project).session.pid, "SIGKILL");
  for (const screen of [second, third]) await screen.sees("loop dead", "R restart");
  expect((await tail).stderr).toContain("The loop died");
  second.press("R");
  for (const screen of [second, third]) await screen.sees("paused");

  third.press(" ");
  await second.sees("running", "▸◆ S-001");
  second.press("qs");
  await second.sees("Stopping");
  finish.open();
  expect(await second.exited).toBe(0);
  await third.sees("■ stopped", "REVIEW 1");
  expect(model.briefs("code-reviewer")).toEqual([]);
});

test("a screen attaches to a --ci loop, and can stop it now", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel({ "fullstack-developer": [stalls()] });
  const headless = project.run("--ci", { model });
  await expect.poll(() => model.requests()).toHaveLength(1);
  const screen = openTerminal(project, { model });
  await screen.sees("running", "Let me start");
  screen.press("qn");
  expect(await screen.exited).toBe(0);
  expect((await headless).all).toContain("stopped by the operator");
});

test("a screen that cannot start says why on the restored terminal", async () => {
  const project = newProject({ stories: [story("S-001")] });
  expect(await project.run("")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--ci") });

  const keyless = openTerminal(project, { env: { ANTHROPIC_API_KEY: "" } });
  expect([await keyless.exited, keyless.isRestored()]).toEqual([1, true]);
  expect(keyless.text()).toContain("ANTHROPIC_API_KEY");

  project.write({ [BACKLOG]: project.read(BACKLOG).replace("todo", "reviw") });
  const broken = openTerminal(project);
  expect(await broken.exited).toBe(2);
  expect(broken.text()).toContain("backlog.yaml:5");
  expect(broken.raw).not.toContain("[?1049h");
});
