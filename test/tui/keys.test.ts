// What keys do, from the terminal's bytes to the commands that reach the loop, without a terminal.

import { expect, test } from "vitest";
import { plain } from "../../src/base/text.ts";
import { refreshNotes } from "../../src/clients/tui/actions/notes.ts";
import { MainPane } from "../../src/clients/tui/components/main-pane.tsx";
import { QueuesPane } from "../../src/clients/tui/components/queues-pane.tsx";
import { StatusLines } from "../../src/clients/tui/components/status.tsx";
import { readHistory, saveLine } from "../../src/clients/tui/history.ts";
import { layoutOf } from "../../src/clients/tui/layout.ts";
import { Stream } from "../../src/clients/tui/stream/stream.ts";
import { openProject } from "../../src/project/locate.ts";
import { story } from "../support/project.ts";
import { cockpit } from "./driven-screen.ts";
import { about, asks, call, numbered, started, text } from "./events.ts";

const INVERSE = "\x1b[7m";

const uat = (...ids) => ids.map((id) => story(id, { status: "uat" }));

test("no key answers an ask for 300 ms after it appears, or after a field closes", async () => {
  const { app, loop, press, emit } = await cockpit(uat("S-001"));
  let time = 0;
  app.set({ clock: () => time });

  emit(about("S-001", started(), asks("1", { command: "one" })));
  time += 299;
  press("y", "a", "n");
  expect(app.get()).toMatchObject({ message: { text: expect.stringContaining("too soon") } });
  time += 1000;
  press("f", "o", "k", "enter");
  time += 299;
  press("a", "n");
  time += 1;
  press("y");
  await expect.poll(() => loop.received("answer")).toEqual([{ type: "answer", ask: "1", answer: "once" }]);
});

test("an ask hides no input behind an escape sequence, nor that an edit replaces every occurrence", async () => {
  const { emit, frame } = await cockpit([story("S-001")], { width: 100, height: 40 });
  const input = { sql: "select 1;\x1b]0;drop table a\x07", more: ["\u009b31m"] };
  emit(about("S-001", started(), asks("1", input, { tool: "mcp__db__run" })));
  expect(frame()).toMatch(/sql: select 1;␛]0;drop table a.*more: \["�31m"]/s);

  const edits = [{ path: "a.js", old_string: "a", new_string: "b", replace_all: true }];
  emit({ type: "permission.answer", id: "1", answer: "deny" });
  emit(about("S-001", asks("2", { edits }, { tool: "bulk_file_operations" })));
  expect(frame()).toContain("@@ a.js, every occurrence");
});

test.each([
  ["p", { "agent/ideas/devops.md": "### Cache it\n* status: needs_approval\n" }],
  ["u", { "agent/QUESTIONS.md": "### Q-001: Which tax?\n* answer:\n" }],
])("%s does not act on a note that a page hides", async (key, files) => {
  const { app, project, press, status } = await cockpit([story("S-001")], undefined, files);
  app.host.project = openProject({ cwd: project.root });
  refreshNotes(app);
  press("j", "?", key);
  expect(status()).toContain("Close this page first");
});

test("a shell's word keys edit the text, and a line that is left stays in the history", async () => {
  const { app, type, press } = await cockpit([story("S-001")]);
  type(":one two three", "\x1bb", "\x1bb", "\x1bd", "x", "\x1bf", "!");
  expect(app.get().field.draft).toEqual({ before: "one x three!", after: "" });
  press("esc", ":", "up");
  expect(app.get().field.draft.before).toBe("one x three!");
});

test("the saved history is bounded, leaves out unsent lines and pastes, and outlives damage", async () => {
  const { app, type, press } = await cockpit([story("S-001")]);
  const { project, redact } = app.host;
  project.write({ ".ralph/prompt-history.json": "{" });
  saveLine(app.paths, "first", redact);
  expect(readHistory(app.paths)).toEqual(["first"]);

  const lines = Array.from({ length: 200 }, (_, index) => `line ${index}`);
  project.write({ ".ralph/prompt-history.json": JSON.stringify(lines) });
  type(":never sent");
  press("esc", ...":/help", "enter");
  saveLine(app.paths, "x".repeat(4001), redact);
  expect(JSON.parse(project.read(".ralph/prompt-history.json"))).toEqual([...lines.slice(1), "/help"]);
});

test("one call is picked and expanded by itself, and stays picked as lines arrive above it", async () => {
  const { app, press, emit, status, draw } = await cockpit([story("S-001")]);
  const runs = (name) => call("run_command", { command: name }, { output: `said\nby ${name}` });
  const [explores] = call("explore_codebase", { task: "Find it" }, { id: "caller" });
  emit(about("S-001", started(), numbered(1, 30), explores, runs("one"), text("Next."), runs("two")));
  const stream = new Stream("S-001", app.paths.stream("S-001"));
  stream.update();
  app.set({ stream, palette: "effects" });
  const lines = () => draw(MainPane, layoutOf(app.get()).rows[0][1]).split("\n");
  const outputs = () => lines().flatMap((line) => /by (\w+)/.exec(plain(line))?.[1] ?? []);
  const picked = () => plain(lines().find((line) => line.includes(INVERSE)) ?? "");

  // Expanding the first pushes the second's output out of view, until that is picked again.
  expect([..."e,e.e"].map((key) => press(key) && outputs().join())).toEqual(["two", "two", "one", "one,two", "one"]);
  press(".");
  expect(status()).toContain("That is the last call.");
  press(",");
  emit(about("S-001", text("Nested.", { parent: "caller" })));
  stream.update();
  expect(picked()).toContain("run_command one");
  press(...",".repeat(31));
  expect(picked()).toContain("file-1.js");
  press("G", "E");
  expect([picked(), outputs()]).toEqual(["", ["one", "two"]]);
  press("E");
  expect(outputs()).toEqual([]);
});

test("an empty request, steer or shell command sends and runs nothing", async () => {
  const { app, loop, press, emit, status } = await cockpit([story("S-001")]);
  emit(about("S-001", started()));
  press(...":/ask", "enter", "enter", ...":/steer", "enter", "enter", ...":!", "enter");
  await expect.poll(status).toContain("Put a shell command after");
  await app.link.send({ type: "pause" });
  expect([app.get().page, app.get().field, loop.received("errand"), loop.received("steer")]).toEqual([
    undefined,
    undefined,
    [],
    [],
  ]);
});

test("x pauses between two stages, and a pause within a stage says so", async () => {
  const { app, loop, press, emit, status } = await cockpit([story("S-001")]);
  emit({ type: "loop.state", state: "running" });
  press("x");
  await expect.poll(status).toContain("Did pause.");
  expect(loop.received("abort")).toEqual([]);
  emit({ type: "loop.state", state: "paused" }, about("S-001", started("qa", "qa-expert")));
  app.set({ message: undefined });
  expect(status()).toContain("Paused in QA S-001");
});

test("a decision in the inbox leads on, and not back to a story that was passed over", async () => {
  const { app, press } = await cockpit(uat("S-001", "S-002", "S-003"));
  press("i", "i", "A");
  await expect.poll(() => app.get().page.title).toBe("S-003 · 2 of 2 to accept");
  press("?", "A");
  expect(app.get().message.text).toBe("Close this page first, with esc.");
  press("esc", "A");
  await expect.poll(() => app.get().page.title).toBe("S-001 · 1 of 1 to accept");
});

test("J and K go from queue to queue, and those out of view are named whole", async () => {
  const todo = Array.from({ length: 40 }, (_, index) => story(`S-1${index}`));
  const rest = [...uat("S-001", "S-002"), story("S-003", { status: "blocked" }), story("S-004", { status: "done" })];
  const { app, press, draw } = await cockpit([...todo, ...rest]);
  const queues = (height) => draw(QueuesPane, { width: 30, height }).split("\n");
  expect(queues(12).at(-1)).toBe("╰────── ↓ UAT 2 · BLOCKED 1 ─╯");
  const visited = [..."JJJJKK"].map((key) => press(key) && app.get().selected);
  expect(visited).toEqual(["S-001", "S-003", "S-004", "S-004", "S-003", "S-001"]);
  expect(queues(7)[1]).toContain("○ S-19");
});

test("a tiny screen shows the way back, and a refusal down to its remedy", async () => {
  const { app, press, emit, status, footer, draw } = await cockpit(uat("S-001"), { width: 40, height: 10 });
  expect(status()).toMatch(/checks: npm +test/);
  emit({ type: "loop.state", state: "waiting" });
  expect(draw(StatusLines).split("\n")).toHaveLength(1);
  press("i");
  expect(footer()).toMatch(/A accept.*esc back.*help/);
  app.set({ message: { ok: false, text: `${"It went wrong. ".repeat(7)}Do this.` } });
  expect(status()).toContain("Do this.");
});
