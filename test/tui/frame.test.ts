// The screen in a real pseudo-terminal, attached to a loop whose events the test writes.
import { renameSync, rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { KEY, openTerminal, pasted } from "../support/terminal.ts";
import { about, asks, call, ended, numbered, started, text } from "./events.ts";
import { stagedLoop } from "./staged-loop.ts";

const RUNNING = { type: "loop.state", state: "running" };
const numberedStories = (count) =>
  Array.from({ length: count }, (_, index) => story(`S-${String(index + 1).padStart(3, "0")}`));

async function attached(stories, options = {}, files = {}) {
  const project = newProject({ stories, git: false, files });
  const loop = await stagedLoop(project);
  const screen = openTerminal(project, options);
  await screen.sees("paused");
  return { project, loop, screen };
}

test("200 stories, with CJK among them, fit at 80×24, 40×10 and 120×36, also when CI is set", async () => {
  const stories = numberedStories(200);
  stories[1].title = "注文を一覧にして書き出す機能をもっと速くする";
  Object.assign(stories[150], { status: "review" });
  Object.assign(stories[160], { status: "uat" });
  Object.assign(stories[2], { requires: ["S-002"] });
  const { screen } = await attached(stories, { env: { CI: "true" } });

  await screen.sees("shop", "REVIEW 1", "TODO 198", "↓ UAT 1", "needs S-002", "注文を", "1 to accept");
  await screen.sees("0/40 messages", "0 tokens", "0 compactions", "run $0.00/$200", "next: review S-151");
  await screen.sees("api (API key)", "no sandbox", "checks: npm test", "setup: npm ci");
  expect(screen.selected()).toBe("S-151");
  expect(screen.brokenRows()).toEqual([]);

  expect(screen.raw).toContain("\x1b]11;?");
  expect(screen.raw).not.toContain("[38;5;");
  screen.press("\x1b]11;rgb:ffff/ffff/ffff\x07jjj");
  await expect.poll(screen.selected).toBe("S-003");
  expect(screen.raw).toContain("[38;5;");
  const written = screen.raw.length;
  screen.press("k");
  await expect.poll(screen.selected).toBe("S-002");
  expect(screen.raw.slice(written)).not.toMatch(/\[[23]J/);

  screen.resize(40, 10);
  await screen.lacks("Context");
  await screen.sees("paused", "shop", "▸○ S-002", "? help");
  expect(screen.brokenRows()).toEqual([]);
  await screen.sees("tab pane");
  screen.press(KEY.tab.repeat(3));
  await screen.sees("0/40 messages");

  screen.resize(120, 36);
  screen.press(`${KEY.tab}G`);
  await screen.sees("shop · main", "▸● S-161", "TODO 198", "Context and cost");
  expect(screen.lines().at(-1)).toContain("q quit");
  expect(screen.brokenRows()).toEqual([]);

  screen.press("/s-19 todo");
  await screen.sees("TODO 10", "▸○ S-190");
  screen.press(`${KEY.enter}j${KEY.enter}`);
  await screen.sees("S-191 details", "S-191 works");
  screen.press("A");
  await screen.sees("S-191 is at todo, not uat.");
  screen.press("?");
  await screen.sees("Give feedback", "On the prompt line");
  screen.press("/dim keys\r");
  await screen.sees("Why the dim keys are disabled", "S-191 is at todo");
});

test("scrolling back holds its place under a flood; stages and words can be found; G follows again", async () => {
  const { loop, screen } = await attached([story("S-001"), story("S-002")]);
  const verdict = { verdict: "complete", summary: "Done." };
  const tests = call("run_command", { command: "npm test" }, { output: "first\nsecond\nthe hidden detail" });
  loop.emit(RUNNING, about("S-002", started(), text("The needle is **here**."), tests, numbered(1, 100)));
  await screen.sees("running", "▸◆ S-002", "◆ implement", "file-100.js", "attempt 1");

  screen.press(`${KEY.tab}${KEY.pageUp}kk`);
  await screen.sees("G follows");
  const held = screen.text().match(/file-\d+/g);
  loop.emit(about("S-002", numbered(101, 2600), ended(verdict), started("review", "code-reviewer")));
  await screen.sees("◆ review");
  loop.emit(about("S-002", numbered(2601, 6000), { type: "context.size", tokens: 61_000, messages: 28 }));
  await screen.sees("28/40 messages · 61k tokens");
  expect(screen.text().match(/file-\d+/g)).toEqual(held);

  screen.press("G");
  await screen.sees("file-6000.js");
  screen.press("[");
  await screen.sees("── review code-reviewer", "file-2601.js");
  screen.press("[");
  await screen.sees("── implement fullstack-developer", "The needle is here.", /npm test +3 lines ✓ 2.1s/);
  expect(screen.text()).not.toContain("the hidden detail");
  screen.press(".e");
  await screen.sees("the hidden detail");
  screen.press("G");
  await screen.sees("file-6000.js");
  screen.press("/NEEDLE\r");
  await screen.sees("The needle is here.");

  // A new cycle replaces the stream, and the whole live folder may go.
  rmSync(loop.paths.live, { recursive: true });
  const [explores] = call("explore_codebase", { task: "Find it" }, { id: "caller" });
  const compacted = { type: "context.compacted", before: { tokens: 94_000 }, after: { tokens: 9000 } };
  loop.emit(about("S-002", text("A fresh start."), explores, text("Nested.", { parent: "caller" }), compacted));
  await screen.sees("A fresh start.", /explore_codebase Find it.*\n.* {3}│ Nested\./, "1 compaction 94k→9k");
  expect(screen.text()).not.toContain("needle");
  loop.emit({ type: "provider.wait", until: new Date(Date.now() + 50_900).toISOString(), reason: "Rate limited" });
  await screen.sees(/Trying again in (5\d|4\d)s: Rate limited/);
  const seconds = () => Number(/again in (\d+)s/.exec(screen.text())[1]);
  const first = seconds();
  await expect.poll(seconds).toBeLessThan(first);
});

test("an ask never takes the keys from typing, and Enter never answers it", async () => {
  const { project, loop, screen } = await attached([story("S-001", { status: "uat" }), story("S-002")]);
  screen.press("Gfy");
  await screen.sees("Feedback on S-001");
  loop.emit(RUNNING, about("S-002", started(), asks("1", { command: "node -e 'one'" })));
  await screen.sees("Allow run_command?", "S-002 fullstack-developer", "node -e 'one'", "rule: inline code");
  await expect.poll(() => screen.title).toContain("1 approval");
  expect(screen.bells).toBeGreaterThan(0);
  // The guard is a length of time, so only time passing can show that it is not what protects the draft.
  await delay(350);
  screen.press("es\r");
  await expect.poll(() => project.story("S-001").uat_feedback).toBe("yes");
  screen.press(KEY.enter);
  await screen.sees("details");
  expect(loop.received("answer")).toEqual([]);

  const script = Array.from({ length: 60 }, (_, line) => `echo line-${line + 1}`).join("\n");
  const edit = { path: ".env", old_string: "MODE=test", new_string: "MODE=live" };
  loop.emit(about("S-002", asks("2", { command: script }), asks("3", edit, { tool: "edit_file", suggestions: [] })));
  screen.press(KEY.esc);
  await screen.sees("1 of 3");
  await screen.answer("y");
  await screen.sees("1 of 2", "there is more");
  expect(loop.received("answer")).toEqual([{ type: "answer", ask: "1", answer: "once" }]);

  screen.press("vG");
  await screen.sees("echo line-60");
  await screen.answer("a");
  await screen.sees("Allow edit_file?", "-MODE=test", "+MODE=live");
  screen.resize(40, 10);
  await screen.sees("Allow edit_file?", "y once", "n deny");
  await screen.answer("n");
  screen.press("keep it\r");
  await expect
    .poll(() => loop.received("answer").slice(1))
    .toEqual([
      { type: "answer", ask: "2", answer: "always" },
      { type: "answer", ask: "3", answer: "deny", reason: "keep it" },
    ]);
});

test("a finger that is already on the key answers no ask in its first 300 ms", async () => {
  const { loop, screen } = await attached([story("S-001")]);
  const askedAt = performance.now();
  loop.emit(RUNNING, about("S-001", started(), asks("1", { command: "one" }), asks("2", { command: "two" })));
  const pressing = () => {
    screen.press("y");
    return loop.received("answer").map(({ ask }) => ask);
  };
  await expect.poll(pressing, { interval: 10 }).toContain("2");
  // Each span starts before its ask can be in view, and ends after the key, so a slow machine can only lengthen it.
  const answeredAt = (ask) => loop.answeredAt[loop.received("answer").findIndex((each) => each.ask === ask)];
  expect(answeredAt("1") - askedAt).toBeGreaterThanOrEqual(300);
  expect(answeredAt("2") - answeredAt("1")).toBeGreaterThanOrEqual(300);
});

test("200 lines pasted in chunks are one block, with or without brackets; $EDITOR edits a draft", async () => {
  const stories = ["S-001", "S-002", "S-003"].map((id) => story(id, { status: "uat" }));
  const editor = { "edit.sh": '#!/bin/sh\nprintf " $1 and more\\n" >> "$2"\n' };
  const { project, loop, screen } = await attached(stories, { env: { EDITOR: "./edit.sh edited" } }, editor);
  const lines = Array.from({ length: 200 }, (_, line) => `q A y x s : line ${line + 1}`);
  const inChunks = (bytes) => bytes.match(/.{1,997}/gs).map(screen.press);

  inChunks(pasted(lines.join("\r")));
  await screen.sees("Paste into a field");
  for (const [id, paste] of [
    ["S-001", pasted(`${lines.join("\r")}\r`)],
    ["S-002", `${lines.join("\r")}\r`],
  ]) {
    screen.press("f");
    await screen.sees(`Feedback on ${id}`);
    inChunks(paste);
    await screen.sees("line 200", "201 lines");
    expect(project.story(id).uat_feedback).toBeUndefined();
    screen.press(KEY.enter);
    await expect.poll(() => project.story(id).uat_feedback).toBe(lines.join("\n"));
    await screen.sees(`${id} goes back`);
    screen.press("j");
  }

  screen.press(`f${pasted("x".repeat(200_001))}${KEY.enter}`);
  await screen.sees("too long to send");
  screen.press(`\x15one${KEY.altEnter}two${KEY.esc}`);
  await screen.sees("A accept");
  screen.press(`f${KEY.ctrlE}`);
  await screen.sees("two edited and more");
  screen.press(KEY.enter);
  await expect.poll(() => project.story("S-003").uat_feedback).toBe("one\ntwo edited and more");
  expect(["step", "abort", "resume", "stop"].flatMap(loop.received)).toEqual([]);
});

test("control sequences in stories and output never reach the terminal, and NO_COLOR is kept", async () => {
  const evil = (word) => `\x1bc\x1b[2J\x1b]52;c;c3RvbGVu\x07\x1b[31m\x9b1;1H${word}\r\x07\b`;
  const hostile = story("S-001", { title: evil("titled 🎉"), acceptance: [evil("criterion")] });
  const { loop, screen } = await attached([hostile], { env: { NO_COLOR: "1" }, size: [120, 36] });
  const written = screen.raw.length;
  const check = { kind: "check", command: evil("make") };
  loop.emit(
    about(
      "S-001",
      started(),
      text("split \x1b]52;c;"),
      text(`c3RvbGVu\x07 ${evil("said")}`),
      call(evil("tool"), { command: evil("ran") }, { ok: false, output: evil("failed") }),
      { type: "todos.changed", todos: [{ content: evil("to do"), status: "pending" }] },
      { type: "check.start", ...check },
      { type: "check.output", text: evil("checking") },
    ),
  );
  await screen.sees("titled 🎉", "said", /tool +ran/, "failed", "○ to do", "checking", "◆ checks");
  screen.press(KEY.enter);
  await screen.sees("criterion");

  for (const sequence of ["\x1bc", "[2J", "]52;", "\x9b", "\r", "\b"])
    expect(screen.raw.slice(written)).not.toContain(sequence);
  expect(screen.raw).not.toMatch(/\[(3|4|9|10)\d(;\d+)*m/);
  expect(screen.bells).toBe(0);
});

test("the screen follows a backlog that is empty, renamed over, broken, deleted and made again", async () => {
  const { project, screen } = await attached([]);
  const backlog = (title) => stringify({ project: "shop", stories: [story("S-001", { title })] });
  await screen.sees("no stories yet", "ralph-tui add");
  screen.press(":/add Typed in\r");
  await screen.sees("▸○ S-001 Typed in");

  for (let save = 1; save <= 5; save++) {
    project.write({ "agent/next": backlog(`Save ${save}`) });
    renameSync(project.path("agent/next"), project.path(BACKLOG));
    await screen.sees(`S-001 Save ${save}`);
  }
  project.write({ [BACKLOG]: backlog("Broken").replace("todo", "reviw") });
  await screen.sees("backlog.yaml:5", "reviw", "last good view", "S-001 Save 5");
  rmSync(project.path(BACKLOG));
  await screen.sees("does not exist", "S-001 Save 5");
  project.write({ [BACKLOG]: backlog("Back again") });
  await screen.sees("S-001 Back again");
  expect(screen.text()).not.toContain("last good view");
});

test("the prompt line completes, recalls, attaches files, and runs shell commands without our key", async () => {
  const files = { "notes/plan.md": `the plan\n${"x".repeat(50_000)}` };
  const stories = [story("S-001"), story("S-002", { status: "uat" })];
  const { project, loop, screen } = await attached(stories, {}, files);

  screen.press(`:/acc${KEY.tab}S-009\r`);
  await screen.sees('"S-009" is not a story');
  screen.press(":/pasue\r");
  await screen.sees("Did you mean /pause?");
  screen.press(`:${KEY.up}${KEY.up}\x7f2\r`);
  await expect.poll(() => project.story("S-002").status).toBe("done");

  screen.press(':!echo "key=[$ANTHROPIC_API_KEY]"; ls; exit 3\r');
  await screen.sees("key=[]", "notes", "Exit 3");
  screen.press(":!echo $$ > pid; echo waiting-$((1 + 1)); exec sleep 600\r");
  await screen.sees("waiting-2");
  screen.press(KEY.esc);
  await screen.sees("Cancelled.");
  expect(() => process.kill(Number(project.read("pid")), 0)).toThrow();

  screen.press(`${KEY.esc}:read @missing.md\r`);
  await screen.sees("@missing.md: there is no such file");
  loop.emit(about("S-001", { type: "story.held", status: "todo", kind: "checkout", reason: "a.js is dirty" }));
  screen.press("g");
  await screen.sees("1 held", "a.js is dirty", "u unblock");
  screen.press("u");
  await expect.poll(() => loop.received("release")).toEqual([{ type: "release", story: "S-001" }]);

  loop.emit(RUNNING, about("S-001", { type: "story.released" }, started()));
  await screen.sees("◆ S-001");
  screen.press(`:follow @no${KEY.tab}${KEY.tab}\r`);
  await expect.poll(() => loop.received("steer")).toHaveLength(1);
  const [{ text: sent, story: steered }] = loop.received("steer");
  expect([steered, loop.received("errand")]).toEqual(["S-001", []]);
  expect(sent).toMatch(/^follow @notes\/plan.md\n.*the plan.*cut after/s);
  expect(sent.length).toBeLessThan(21_000);
});
