// The components, rendered by Ink without a terminal.
import { appendFileSync, readFileSync } from "node:fs";
import { Box, renderToString, Text } from "ink";
import { render } from "ink-testing-library";
import stringWidth from "string-width";
import { expect, onTestFinished, test } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { Screen } from "../../src/clients/tui/components/screen.tsx";
import { BINDINGS } from "../../src/clients/tui/keys.ts";
import { routeOf } from "../../src/clients/tui/route.ts";
import { initialState } from "../../src/clients/tui/state.ts";
import { createScreenStore } from "../../src/clients/tui/store.ts";
import { entryLines } from "../../src/clients/tui/stream/entry-lines.ts";
import { Stream } from "../../src/clients/tui/stream/stream.ts";
import { draftOf } from "../../src/clients/tui/terminal/editing.ts";
import { textOf } from "../../src/clients/tui/text/line.ts";
import { FIELD_KEYS, PROMPT_FORMS } from "../../src/clients/tui/views/help.ts";
import { foldLive, NOT_STARTED } from "../../src/workflow/live.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { about, asks, ended, event, SESSION, started, text } from "./events.ts";

const STORIES = [
  story("S-001", { status: "done" }),
  story("S-002", { status: "blocked", blocked_reason: "Which tax table?" }),
  story("S-003", { status: "uat" }),
  story("S-004", { title: "注文 🎉 ".repeat(20) }),
  story("S-005", { status: "in_progress", review_feedback: "Again." }),
  story("S-006", { status: "uat", uat_feedback: "Bigger." }),
  story("S-007", { status: "testing" }),
  story("S-008", { status: "review" }),
  story("B-009"),
];

function storeWith(bodies, session = {}) {
  const backlog = new BacklogFile(newProject({ stories: STORIES, git: false }).path(BACKLOG)).read();
  const store = createScreenStore(initialState(backlog, { width: 100, height: 32 }, "none"));
  const events = [{ type: "loop.start", ...SESSION, ...session }, ...bodies].map(event);
  store.setState({ link: "up", live: events.reduce(foldLive, NOT_STARTED) });
  return store;
}

function frameOf(store) {
  const { lastFrame, unmount } = render(<Screen store={store} />);
  const frame = lastFrame();
  unmount();
  return frame;
}

test("the queues stand in the order they are served, with what is next and why a story waits", () => {
  const frame = frameOf(
    storeWith([{ type: "story.held", story: "S-007", status: "testing", kind: "checkout", reason: "a.js is dirty" }]),
  );
  expect([...frame.matchAll(/^┃ ([A-Z][A-Z ]+ \d)/gm)].map(([, heading]) => heading)).toEqual([
    "REVIEW 1",
    "TESTING 1",
    "UAT FEEDBACK 1",
    "IN PROGRESS FEEDBACK 1",
    "IN PROGRESS 0",
    "TODO 2",
    "UAT 1",
    "BLOCKED 1",
    "DONE 1",
  ]);
  expect(frame).toMatch(/⊘ S-007.*\n.*└ a.js is dirty.*B-009.*S-004.*✗ S-002.*\n.*└ Which tax table\?/s);
  expect(frame).toContain("next: review S-008 — its implementation waits for review");
  expect(frame).toContain("1 blocked · 1 held · 1 to accept");
});

test("todos, context and cost follow the stage, against their limits", async () => {
  const store = storeWith([]);
  const { lastFrame, unmount } = render(<Screen store={store} />);
  onTestFinished(unmount);
  const todos = ["completed", "in_progress", "pending"].map((status) => ({ content: `The ${status} one`, status }));
  const events = about(
    "S-005",
    { ...started(), storyCost: 1 },
    { type: "todos.changed", todos },
    { type: "context.compacted", before: { tokens: 94_000 }, after: { tokens: 9000 } },
    { type: "context.compacted", before: { tokens: 80_000 }, after: { tokens: 7000 } },
    { type: "context.size", tokens: 61_000, messages: 28 },
    { type: "tool.end", id: "1", ok: true, output: "", ms: 1, truncated: true },
    { type: "model.usage", cost: 0.25, usage: { input: 12, output: 5, cacheRead: 88, cacheWrite: 0 } },
  );
  store.setState({ live: events.map(event).reduce(foldLive, store.getState().live) });

  await expect.poll(lastFrame).toContain("▸◆ S-005");
  for (const words of [
    "Todos 1/3",
    "◆ The in_progress one",
    "███████░░░ 28/40 messages · 61k tokens",
    "2 compactions 94k→9k, 80k→7k",
    "88% cached · 1 truncation",
    "stage $0.25 · story $1.25 of $25 · run $0.25 of $200",
  ])
    expect(lastFrame()).toContain(words);
});

test.each([
  [{ messages: 50, tokens: 30_000, compactsAt: { tokens: 60_000 } }, /(█+)(░+) 50 messages · 30k\/60k tokens/],
  [{ messages: 20, tokens: 90_000, compactsAt: { messages: 40 } }, /(█+)(░+) 20\/40 messages · 90k tokens/],
  [
    { messages: 36, tokens: 30_000, compactsAt: { messages: 40, tokens: 60_000 } },
    /(█+)(░+) 36\/40 messages · 30k\/60k tokens/,
  ],
])("at %j the gauge is half way to the next compaction", (size, line) => {
  const store = storeWith([]);
  const events = about("S-005", started(), { type: "context.size", ...size });
  store.setState({ live: events.map(event).reduce(foldLive, store.getState().live) });

  expect(frameOf(store)).toMatch(line);
  const [, full, empty] = line.exec(frameOf(store));
  expect(Math.abs(full.length - empty.length)).toBeLessThanOrEqual(1);
});

test("what an agent has not reported is shown as unknown, and a sum that lacks it says so", () => {
  const store = storeWith([]);
  const play = (...events) =>
    store.setState({ live: events.flat().map(event).reduce(foldLive, store.getState().live) });
  const usage = { input: 12, output: 5, cacheRead: 88, cacheWrite: 0 };

  play(about("S-005", { ...started(), backend: "mine", model: "default" }));
  expect(frameOf(store)).toContain("context size unknown");
  expect(frameOf(store)).toContain("stage unknown");
  expect(frameOf(store)).not.toMatch(/\$0\.00|0% cached|0 tokens/);

  play(about("S-005", { type: "stage.end", costUnknown: true }, { ...started("review"), backend: "codex" }));
  play(
    about(
      "S-005",
      { type: "model.usage", cost: 0.25, usage },
      { type: "context.size", tokens: 61_000, window: 258_000 },
    ),
  );
  expect(frameOf(store)).toContain("61k/258k tokens");
  expect(frameOf(store)).toMatch(/stage \$0\.25 .* run \$0\.25\+/);
});

test("after two failures of the checks the debugger is next, and its diagnosis is no failure", () => {
  const store = storeWith([]);
  const stuck = store.getState().board.stories.get("S-005");
  const progress = { ...NO_PROGRESS, base: "main", setbacks: { checks: 2 } };
  const routes = { "S-005": routeOf(stuck, progress, { sensitivePaths: [] }) };
  store.setState({ backlog: { ...store.getState().backlog, stories: [stuck] }, routes });
  expect(frameOf(store)).toContain("next: diagnose S-005");

  const working = about("S-005", { type: "loop.state", state: "running" }, started("diagnose", "debugger"));
  store.setState({ live: working.map(event).reduce(foldLive, store.getState().live) });
  expect(frameOf(store)).toMatch(/◆ diagnose +○ implement +○ checks.*next: implement S-005/s);
  const end = event({ ...ended({ verdict: "complete", summary: "A typo." }, "diagnose"), result: "diagnosed" });
  expect(entryLines({ kind: "event", event: end }, 60, false).map(textOf).join()).toMatch(/✓ diagnosed.*A typo/);
});

test.each([
  ["a sensitive path", { files: ["src/auth/.keys"] }, true],
  ["a rejected audit", { auditor: { verdict: "rejected" } }, true],
  ["any other path", { files: ["src/list.js"] }, false],
])("the route foretells whether %s calls for an audit", (_, progress, hasAudit) => {
  const route = routeOf(story("S-001"), { ...NO_PROGRESS, ...progress }, { sensitivePaths: ["**/auth/**"] });
  expect(route.hasAudit).toBe(hasAudit);
});

test("an idle loop is shown as running while an ask is at work", () => {
  const store = storeWith([{ type: "loop.state", state: "waiting" }, ...about("ask-1", started("errand", "debugger"))]);
  expect(frameOf(store)).toContain("▶ running");
});

test("a subscription shows who pays, tokens alone and no limits; no checks is called unverified", () => {
  const frame = frameOf(storeWith([], { backend: "claude", billing: "subscription", checks: [], limits: {} }));
  expect(frame).toContain("claude (subscription) · no checks, so work is unverified");
  expect(frame).toMatch(/░ 0 tokens.*story \$0.00 · run \$0.00 /s);
});

test("whatever is open, the frame is exactly the size of the terminal", () => {
  const store = storeWith(about("S-004", started(), asks("1", { command: "echo 注文\n".repeat(50) })));
  const field = { name: "", title: "Feedback", verb: "send", draft: draftOf("a line\n".repeat(30)) };
  const menu = { title: "Quit", text: "Why", choices: [{ key: "l", label: "Leave" }], chosen: 0 };
  for (const [width, height] of [
    [100, 36],
    [80, 24],
    [72, 18],
    [40, 10],
    [20, 6],
    [6, 3],
  ])
    for (const open of [{}, { field }, { menu }, { field, backlogError: "Broken.\n".repeat(9) }]) {
      store.setState({ size: { width, height }, field: undefined, menu: undefined, backlogError: undefined, ...open });
      const rows = frameOf(store).split("\n");
      expect(rows.filter((row) => stringWidth(row) > width)).toEqual([]);
      expect(rows).toHaveLength(height);
      expect(rows[0]).toContain("‖");
      if (height >= 10) expect(rows.at(-1)).toMatch(/y once|enter/);
    }
});

// Ink's own grid would end each style with its own code, as in 39 for a colour. Only the patch passes a reset through.
test("the tests run the patched Ink, and no frame falls back on its slow grid", () => {
  const store = storeWith(about("S-004", started(), asks("1", { command: "echo 注文" })));
  const menu = { title: "Quit", choices: [{ key: "l", label: "Leave the loop running. ".repeat(5) }], chosen: 0 };
  for (const size of [
    { width: 100, height: 36 },
    { width: 40, height: 10 },
  ])
    for (const open of [undefined, menu]) {
      store.setState({ palette: "dark", size, menu: open });
      expect(frameOf(store)).toContain("paused\x1b[0m");
    }
});

test("the patched Ink still draws borders, overlaps and clips", () => {
  const box = (props, words) => (
    <Box {...props}>
      <Text>{words}</Text>
    </Box>
  );
  expect(renderToString(box({ borderStyle: "round", width: 7 }, "注文"))).toBe("╭─────╮\n│注文 │\n╰─────╯");
  expect(renderToString(box({ overflow: "hidden", height: 1 }, "one\ntwo"))).toBe("one");
  const overlapping = (
    <Box>
      <Text>under</Text>
      {box({ marginLeft: -3 }, "X")}
    </Box>
  );
  expect(renderToString(overlapping)).toBe("unXer");
});

test("a mounted screen follows a stream that grows in place, and a change of focus moves no row", async () => {
  const store = storeWith([]);
  const project = newProject({ git: false, files: { "stream.jsonl": "" } });
  const stream = new Stream("S-008", project.path("stream.jsonl"));
  const { lastFrame, unmount } = render(<Screen store={store} />);
  onTestFinished(unmount);
  for (const words of ["First words.", "Further words."]) {
    appendFileSync(project.path("stream.jsonl"), `${JSON.stringify(event(text(`${words}\n`)))}\n`);
    stream.update();
    store.setState({ stream });
    await expect.poll(lastFrame).toContain(words);
  }
  store.setState({ focus: "main" });
  await expect.poll(lastFrame).toBe(frameOf(store));
});

test("the manual's key tables are the code's", () => {
  const manual = readFileSync(new URL("../../docs/screen.md", import.meta.url), "utf8");
  const code = (...words) => words.map((word) => `\`${word}\``).join(" ");
  const rows = [
    ...BINDINGS.map(({ keys, command, does }) => [code(...keys), command ? code(`/${command}`) : "", does]),
    ...[...FIELD_KEYS, ...PROMPT_FORMS].map(([keys, does]) => [code(keys), does]),
  ];
  const tables = manual.slice(manual.indexOf("\n## Keys")).match(/^\| [`|].*$/gm);
  expect(
    tables.map((row) =>
      row
        .split("|")
        .map((cell) => cell.trim())
        .slice(1, -1),
    ),
  ).toEqual(rows);
});
