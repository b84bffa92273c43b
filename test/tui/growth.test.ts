// What must not grow with the backlog or the record. These count work and bytes, never time.
import { appendFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { Stream } from "../../src/clients/tui/stream/stream.ts";
import { keepInSync } from "../../src/clients/tui/sync.ts";
import { openProject } from "../../src/project/locate.ts";
import { ensureFolder } from "../../src/record/paths.ts";
import { story } from "../support/project.ts";
import { cockpit } from "./driven-screen.ts";
import { about, event, numbered, started, text } from "./events.ts";

const linesOf = (bodies) => bodies.map((body) => `${JSON.stringify(event(body))}\n`).join("");

async function streaming() {
  const screen = await cockpit([story("S-1", { status: "in_progress" })]);
  const path = screen.app.paths.stream("S-1");
  screen.emit(about("S-1", started()));
  const stream = new Stream("S-1", path);
  screen.app.set({ stream });
  function append(lines) {
    appendFileSync(path, lines);
    stream.update();
  }
  return { ...screen, path, append };
}

/** Every tenth is an epic with a milestone, but the first half all lie in the first epic. */
async function backlogOf(amount) {
  const screen = await cockpit([story("S-0")]);
  const { backlog } = screen.app.get();
  const statuses = ["todo", "uat", "blocked", "done"];
  const stories = Array.from({ length: amount }, (_, index) => ({
    ...backlog.stories[0],
    id: `S-${10_000 + index}`,
    status: statuses[index % 4],
    ...(index % 10 === 4 ? { isEpic: true, milestone: `M${index}` } : { epic: index < amount / 2 ? "S-10004" : "" }),
  }));
  screen.app.set({ backlog: { ...backlog, stories }, selected: "S-10000" });
  return screen;
}

test("a key looks at as much of 10,000 stories as of 1,000", async () => {
  async function looksAt(amount) {
    const { app, press, frame } = await backlogOf(amount);
    const { board, backlog } = app.get();
    let looks = 0;
    const counted = (list) => new Proxy(list, { get: (target, key) => ++looks && target[key] });
    for (const holder of [board, backlog, board.unfiltered, board.progress, board.epics.get("S-10004")])
      for (const [name, value] of Object.entries(holder)) if (Array.isArray(value)) holder[name] = counted(value);
    for (const [name, items] of board.items) board.items.set(name, counted(items));

    for (const key of "j k J G g J enter right i esc J J K K pgdn m pgdn esc / 9 9 esc tab".split(" ")) {
      press(key);
      frame();
    }
    press(...":/show S-1", "tab");
    return looks;
  }
  const few = await looksAt(1000);
  expect(few).toBeGreaterThan(0);
  // A search by halves takes a few steps more.
  expect((await looksAt(10_000)) / few).toBeLessThan(1.05);
});

test("a long backlog is filtered between keys, and completed from all of its ids", async () => {
  const { app, press } = await backlogOf(3000);
  press(..."/S-12997");
  await expect.poll(() => [...app.get().board.rowOf.keys()]).toEqual(["S-12997"]);
  // What is typed ahead must find the story that was asked for.
  press("backspace", "8", "enter");
  expect(app.get().selected).toBe("S-12998");
  press(...":/show S-", "tab");
  expect(app.get().field.draft.before).toBe("/show S-1");
});

test("over 500,000 events the heap grows under 10% after warm-up", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const { path, append, frame } = await streaming();
  const batch = linesOf([...numbered(1, 999), text("Some **words**.\n"), text("More.\n")]);
  function heapAfter(events) {
    for (let sent = 0; sent < events; sent += 2000) {
      append(batch);
      frame();
    }
    collect();
    return process.memoryUsage().heapUsed;
  }
  const warm = heapAfter(50_000);
  expect(heapAfter(450_000) / warm).toBeLessThan(1.1);
  expect(frame()).toContain("file-999.js");
  writeFileSync(path, "");
});

test("a line of 50 MB is passed over with a note, and what follows is shown", async () => {
  const { append, frame } = await streaming();
  append(linesOf([text("Before.")]));
  append(linesOf([text("x".repeat(50_000_000)), text("After.")]));
  expect(frame()).toMatch(/Before\..*More came at once.*After\./s);
});

test("going back to a story reads only what its output has gained, and shows none that is gone", async () => {
  const { app, store, project, emit, press, frame } = await cockpit([story("S-1"), story("S-2")]);
  app.host.project = openProject({ cwd: project.root });
  onTestFinished(keepInSync(app, store));
  emit(about("S-1", numbered(1, 500)));
  await expect.poll(frame).toContain("file-500.js");
  press("j");
  emit(about("S-1", text("Meanwhile.")));
  const parse = vi.spyOn(JSON, "parse");
  onTestFinished(() => parse.mockRestore());
  press("k");
  expect(parse.mock.calls.length).toBeLessThan(10);
  expect(frame()).toMatch(/file-500\.js.*Meanwhile\./s);

  press("j");
  rmSync(app.paths.stream("S-1"));
  press("k");
  expect(frame()).not.toContain("Meanwhile.");
});

test("attaching reads only the end of a journal and a stream of 8 GB each", async () => {
  const { app, path, append, frame } = await streaming();
  ensureFolder(app.paths, app.paths.durable);
  writeFileSync(app.paths.journal, "");
  // Holes, which take no room. No buffer could hold either file.
  for (const file of [app.paths.journal, path]) truncateSync(file, 8e9);
  const answered = { type: "errand.answered", id: "ask-9", request: "Why?", answer: "", files: [] };
  appendFileSync(app.paths.journal, `\n${linesOf([answered])}`);

  await app.link.open();
  append(`\n${linesOf([text("The latest.")])}`);
  expect(frame()).toMatch(/ask-9 Why\?.*The latest\./s);
});
