import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redactor } from "../../src/base/secrets.ts";
import { continueQuote } from "../../src/record/audit/markdown.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { readTimeline } from "../../src/record/read.ts";
import { Recorder } from "../../src/record/recorder.ts";
import { temporaryFolder } from "../support/environment.ts";
import { jsonLines } from "../support/project.ts";

function newRecorder() {
  const paths = recordPaths(temporaryFolder());
  const recorder = new Recorder(paths, redactor(["the-whole-secret"]));
  const notice = (text) => recorder.emit({ type: "notice", level: "info", story: "S-1", text });
  return { paths, recorder, notice, read: (file) => jsonLines(readFileSync(file, "utf8")) };
}

test("the journal holds every event but the stream, and the timeline tells them in words", () => {
  const { paths, recorder, notice, read } = newRecorder();
  recorder.emit({ type: "agent.text", story: "S-1", text: "Hello" });
  notice("two\nlines");
  expect(read(paths.stream("S-1")).map(({ type }) => type)).toEqual(["agent.text", "notice"]);
  expect(read(paths.journal)).toEqual([
    { v: 1, ts: expect.any(String), type: "notice", level: "info", story: "S-1", text: "two\nlines" },
  ]);
  expect(readTimeline(paths, "S-1")).toEqual([{ ts: expect.any(String), text: "two lines" }]);
});

test("a secret that is streamed in two pieces, far apart, is still hidden", async () => {
  const { recorder, notice } = newRecorder();
  let shown = "";
  recorder.subscribe((event) => (shown += event.text));
  recorder.emit({ type: "agent.text", story: "S-1", text: "It is the-whole" });
  await expect.poll(() => shown).toBe("It is ");
  recorder.emit({ type: "agent.text", story: "S-1", text: "-secret." });
  notice("");
  expect(shown).toBe("It is [redacted].");
});

test("a torn line does not swallow the next event", () => {
  const { paths, notice, read } = newRecorder();
  notice("before");
  appendFileSync(paths.journal, '{"v":1,"ts":"2026');
  notice("after");
  expect(read(paths.journal).map(({ text }) => text)).toEqual(["before", "after"]);
});

test("deleted record folders come back, still ignoring themselves in git", () => {
  const { paths, notice } = newRecorder();
  notice("before");
  for (const folder of [paths.durable, paths.live]) rmSync(folder, { recursive: true });
  notice("after");
  for (const folder of [paths.durable, paths.live])
    expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
});

test("a secret stays whole, and so hidden, while other stories and sub-agents speak", () => {
  const { recorder } = newRecorder();
  const said = [];
  recorder.subscribe(({ type, story, parent = "", text }) => type === "agent.text" && said.push(story + parent + text));
  const emit = (type, fields, story = "S-1") => recorder.emit({ type, story, ...fields });
  emit("tool.start", { id: "/a", tool: "explore_codebase", input: {} });
  emit("agent.text", { parent: "/a", text: " it is the-whole" });
  emit("agent.text", { text: " other" }, "S-2");
  emit("notice", { level: "info", text: "" }, "S-2");
  emit("tool.start", { id: "/b", tool: "explore_codebase", input: {} });
  emit("agent.text", { parent: "/b", text: " helper" });
  emit("agent.text", { parent: "/a", text: "-secret" });
  for (const id of ["/a", "/b"]) emit("tool.end", { id, ok: true, output: "", ms: 1 });
  expect(said).toEqual(["S-2 other", "S-1/a it is ", "S-1/a[redacted]", "S-1/b ", "S-1/bhelper"]);
});

test("a flood takes few events and loses nothing: it is on disk soon, and before the journal's next event", async () => {
  const { paths, recorder, notice, read } = newRecorder();
  const numbers = Array.from({ length: 1000 }, (_, number) => number);
  const flood = () => {
    for (const tokens of numbers) {
      recorder.transcribe("run", tokens);
      recorder.emit({ type: "agent.text", story: "S-1", text: `,${tokens}` });
      recorder.emit({ type: "context.size", story: "S-1", tokens });
    }
  };
  const batch = [{ text: `,${numbers}` }, { tokens: 999 }];

  flood();
  await expect.poll(() => read(paths.stream("S-1"))).toMatchObject(batch);
  flood();
  notice("done");
  expect(read(paths.stream("S-1"))).toMatchObject([...batch, ...batch, { text: "done" }]);
  expect(read(paths.transcript("run"))).toEqual([...numbers, ...numbers]);
});

test("a huge message reaches the stream by its two ends", () => {
  const { paths, recorder, notice, read } = newRecorder();
  recorder.emit({ type: "agent.text", story: "S-1", text: `first ${"x".repeat(2_000_000)} last\n` });
  notice("done");
  const [{ text }] = read(paths.stream("S-1"));
  expect(text).toHaveLength(500_000);
  expect(text.replaceAll("x", "")).toBe("first \n[… cut; the transcript has it whole …]\n last\n");
});

test("a huge word neither overflows the stack nor takes for ever", () => {
  const word = "x".repeat(10_000_000);
  for (const start of ["sk-ant-", "ghp_", "glpat-", `SG.${"x".repeat(20)}.`])
    expect(redactor([])(start + word)).toBe("[redacted]");
  expect(continueQuote("=".repeat(word.length)).slice(0, 3)).toBe("\\==");
  expect(continueQuote(`${"\\".repeat(1_000_000)}. \\<b>`).slice(-8)).toBe(". \\\\\\<b>");
});
