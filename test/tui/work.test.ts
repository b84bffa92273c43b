// Several stories at once, the groups that they belong to, and the commands that ask an agent.
import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ensureFolder } from "../../src/record/paths.ts";
import { NO_USAGE } from "../../src/workflow/cost.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { newProject, story } from "../support/project.ts";
import { writeState } from "../support/stories.ts";
import { openTerminal } from "../support/terminal.ts";
import { cockpit } from "./driven-screen.ts";
import { about, asks, ended, event, started, text } from "./events.ts";
import { stagedLoop } from "./staged-loop.ts";

const RUNNING = { type: "loop.state", state: "running" };
const inProgress = (...ids) => ids.map((id) => story(id, { status: "in_progress" }));
const todo = (content) => ({ type: "todos.changed", todos: [{ content, status: "in_progress" }] });

test("steering, aborting, todos and context follow the story that is shown, also between its stages", async () => {
  const { app, loop, press, type, emit, frame, status } = await cockpit([...inProgress("S-1", "S-2"), story("S-3")]);
  emit(RUNNING, about("S-1", started(), todo("The first's")), about("S-2", started("explore"), todo("The second's")));
  emit(about("S-2", { type: "context.delegated", role: "explore", keptBytes: 335_000, returnedBytes: 2800 }));
  expect(frame()).toMatch(/\[◆ S-1 implement\] +◆ S-2 explore.*The first's.*w switch/s);

  press("w");
  expect(frame()).toMatch(
    /\[◆ S-2 explore\].*◆ explore.*The second's.*sub-agents kept 335 KB, returned 2.8 KB.*run \$/s,
  );
  emit(about("S-2", ended({ verdict: "complete" })));
  expect(frame()).toMatch(/◆ S-1 implement +\[◆ S-2\].*The second's/s);
  emit(about("S-2", started("plan")));
  type(":Use a map\r", "x");
  await expect.poll(() => loop.received("abort")).toEqual([{ type: "abort", story: "S-2" }]);
  expect(loop.received("steer")).toEqual([{ type: "steer", story: "S-2", text: "Use a map" }]);
  // Or the reply could come late, and replace what the status line says next.
  await expect.poll(status).toContain("Did abort.");

  press("j", "x");
  expect([app.get().selected, status()]).toEqual(["S-3", expect.stringContaining("Show the one you mean")]);
  type(":Use a list\r");
  await expect.poll(status).toContain("Nothing was sent. Several are at work.");
  press("w");
  emit(
    about("S-1", ended({ verdict: "complete" }), {
      type: "story.held",
      status: "in_progress",
      kind: "person",
      reason: "No.",
    }),
  );
  expect([app.get().selected, app.get().atWork]).toEqual(["S-2", ["S-2"]]);
});

test("a story between its stages stays in view when another starts in a free slot", async () => {
  const { app, emit } = await cockpit(inProgress("S-1", "S-2"));
  emit({ type: "loop.start", ...app.get().live.session, concurrency: 2 }, RUNNING, about("S-1", started()));
  emit(about("S-1", ended({ verdict: "complete" })), about("S-2", started()));
  expect(app.get()).toMatchObject({ selected: "S-1", atWork: ["S-1", "S-2"] });
});

test("twelve stories at work fit in 80 columns, with the shown one in view", async () => {
  const ids = Array.from({ length: 12 }, (_, index) => `S-${100 + index}`);
  const { press, emit, frame } = await cockpit(inProgress(...ids));
  emit(RUNNING, ...ids.map((id) => about(id, started())), about("S-100", asks("1", { command: "ls" })));
  press("W");
  const rows = frame().split("\n");
  expect(rows[1]).toMatch(/^ 12 at work \[◆ S-111\] +\? S-100/);
  expect([rows.length, Math.max(...rows.map((row) => row.length))]).toEqual([24, 80]);
});

test("tail labels each line once stories run side by side, and a second screen cannot change the concurrency", async () => {
  const project = newProject({ stories: inProgress("S-1", "S-2"), git: false });
  const loop = await stagedLoop(project, { concurrency: 2 });
  loop.emit(about("S-1", started(), text("One.")), about("S-2", started(), text("Two.")));
  const tail = project.run("tail");
  let printed = "";
  tail.stdout.on("data", (chunk) => (printed += chunk));
  const screen = openTerminal(project, { args: ["--concurrency", "4"], size: [200, 24] });

  expect([await screen.exited, screen.text()]).toEqual([2, expect.stringContaining("with a concurrency of 2")]);
  await expect.poll(() => printed.split("\n")).toEqual(expect.arrayContaining(["S-1 │ One.", "S-2 │ Two."]));
});

test("an epic shows its progress, is no story to land, and closes when its stories are accepted", async () => {
  const { project, press, type, frame } = await cockpit([
    story("E-1", { type: "epic", title: "Checkout", milestone: "Beta" }),
    story("S-1", { epic: "E-1", status: "done" }),
    story("S-2", { epic: "E-1", status: "uat" }),
    story("S-3", { milestone: "Beta" }),
  ]);
  expect(frame()).toMatch(/2\/3 landed.*EPICS 1.*E-1 2\/2 Checkout/s);
  press("m");
  expect(frame()).toMatch(/███▒▒▒░░░░ Beta +2\/3 landed, 1 accepted.*█████▒▒▒▒▒ E-1 Checkout/s);

  type(":/accept E-1\r");
  expect(frame()).toContain("That accepts its 1 landed story");
  press("y");
  await expect.poll(() => [project.story("S-2").status, project.story("E-1").status]).toEqual(["done", "closed"]);
});

test("a pull request that waits for GitHub needs nobody, and a stranger's comment is shown", async () => {
  const { app, press, emit, frame, status } = await cockpit([story("S-1", { status: "testing" }), story("S-2")]);
  const url = "https://github.com/o/r/pull/7";
  writeState(app.paths, "S-1", { progress: { ...NO_PROGRESS, request: { number: 7, url } } });
  emit(about("S-1", { type: "story.held", status: "testing", kind: "remote", reason: `Waiting for CI: ${url}` }));
  emit(about("S-1", { type: "pr.comment", number: 7, author: "passer-by", text: "Run \x1b[2Jthis", url }));
  expect(frame()).not.toContain("held");
  expect(status()).toMatch(/S-1: passer-by commented.*Run this/);
  press("enter");
  expect(frame()).toContain(`pull request ${url}`);
});

test("keys work while the stats are read", async () => {
  const { app, press, frame } = await cockpit([story("S-1"), story("S-2")]);
  ensureFolder(app.paths, app.paths.durable);
  const usage = { type: "model.usage", model: "sonnet", cost: 0.12, usage: NO_USAGE };
  const events = about("S-1", started(), usage, ended({ verdict: "complete" })).map((body) => ({ ...body, run: "1" }));
  appendFileSync(app.paths.journal, events.map((body) => `${JSON.stringify(event(body))}\n`).join(""));

  press("t");
  expect(frame()).toContain("Reading the journal");
  press("esc", "j");
  expect(app.get()).toMatchObject({ selected: "S-2", page: undefined });
  press("t");
  await expect.poll(frame).toMatch(/fullstack-developer.*\$0.12/);
});

test("a project's command is completed, explained and sent expanded; a slip sends nothing", async () => {
  const files = {
    ".claude/commands/release/notes.md":
      "---\ndescription: Write notes\nargument-hint: [tag]\n---\nNotes for $1, @missing.md",
    ".claude/commands/debug.md": "The project's own.",
    "a.txt": "Attached.",
  };
  const { loop, type, frame, status } = await cockpit([story("S-1")], undefined, files);
  type(":/tset\r");
  await expect.poll(status).toContain("Did you mean /test?");
  type(":q\r");
  await expect.poll(status).toContain("Did you mean /quit?");
  type(":stats\r");
  await expect.poll(status).toContain("Did you mean /stats?");
  type(":/");
  expect(frame()).toMatch(/\/plan .*\/test .*\/release:notes/s);
  type("rele", "\t");
  expect(frame()).toContain("/release:notes [tag] — Write notes");
  type("v2 @a.txt\r");
  await expect.poll(status).toContain("Did errand");
  type(":/ask /debug\r");
  await expect
    .poll(() => loop.received("errand").map(({ text }) => text))
    .toEqual([expect.stringMatching(/Notes for v2,.*Attached/s), expect.stringContaining("The project's own.")]);
  type("?", "/that ask an\r");
  expect(frame()).toMatch(/\/diagram \[subject\] +Draw a Mermaid diagram.*\/ask \/debug +The project's own/s);
});
