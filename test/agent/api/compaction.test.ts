import { expect, test } from "vitest";
import { compactsAt, isFull } from "../../../src/agent/api/compaction.ts";
import { textOf } from "../../../src/clients/demo/model-server.ts";
import { readConfig } from "../../../src/project/config.ts";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { temporaryFolder, writeFiles } from "../../support/environment.ts";
import { calls, completes, fails, runs, says, together, writes } from "../../support/model.ts";
import { ENGINEER, prepare, run, savedWhole, unpaired } from "./harness.ts";

const reads = (path) => calls("read_file", { path });
const times = (amount, step) => Array.from({ length: amount }, (_, index) => step(index));
const afterThreeTurns = { context: { maxMessages: 6 } };

test("300 turns stay within 40 messages, paired and recorded once, and no compaction loses criteria or todos", async () => {
  const brief = `Role: ${ENGINEER}\nStory: S-001\n\nAcceptance criteria:\n- Commas are quoted\n- The header comes first`;
  const todosAt = (turn) => [
    { content: "Read the format", status: "completed" },
    { content: `Export part ${Math.floor(turn / 100)}`, status: "in_progress" },
  ];
  const work = (turn) => (turn % 2 ? reads("a") : together(writes("a", `v${turn}`), reads("none")));
  const steps = times(299, (turn) => ({
    ...(turn % 100 === 0 ? calls("todo_write", { todos: todosAt(turn) }) : work(turn)),
    text: `Finding ${turn}.`,
  }));
  // Every other summary fails. The rest are faithful, so a finding could only be lost by a failure.
  const findingsIn = (text) => [...new Set(text.match(/Finding \d+\./g))];
  const summary = times(14, (index) => (index % 2 ? (request) => says(findingsIn(request.brief).join(" ")) : says("")));
  const { result, model, host, bodies } = await run(steps, { brief, script: { summary } });

  expect(result.kind).toBe("verdict");
  const turns = model.requests().filter(({ isSummary }) => !isSummary);
  expect(turns).toHaveLength(300);
  expect(Math.max(...turns.map(({ body }) => body.messages.length))).toBe(39);
  expect(bodies().flatMap(unpaired)).toEqual([]);
  expect(model.requests().every((request) => request.brief.startsWith(brief))).toBe(true);
  expect(model.briefs(ENGINEER)).toHaveLength(1);
  expect(host.eventsOf("context.compacted")).toHaveLength(14);
  expect(host.eventsOf("context.compacted")[0]).toMatchObject({ before: { messages: 41 }, after: { messages: 1 } });
  expect(host.eventsOf("notice")).toHaveLength(7);
  expect([host.turns, host.spent.length]).toEqual([314, 314]);
  expect(host.transcript).toHaveLength(1 + 2 * 300 + 14);

  const restarts = [...turns.entries()].filter(([turn, { body }]) => turn > 0 && body.messages.length === 1);
  expect(restarts).toHaveLength(14);
  for (const [turn, { brief: told }] of restarts) {
    for (const { status, content } of todosAt(turn - 1)) expect(told).toContain(`- [${status}] ${content}`);
    expect(findingsIn(told)).toHaveLength(turn);
  }
});

test("the restart holds the brief, the summary, the todos, recent files, the last results and all steering", async () => {
  const todos = [{ content: "Quote commas", status: "in_progress" }];
  const steps = [
    () => agent.host.steer("Use tabs"),
    together(calls("todo_write", { todos }), reads("a.js")),
    runs("echo newer > a.js"),
    runs("echo $((40 + 2))"),
  ];
  const summary = () => {
    agent.host.steer("And semicolons");
    return says("Half is done.");
  };
  const agent = await prepare(steps, {
    ...afterThreeTurns,
    files: { "a.js": "older" },
    script: { summary: [summary] },
  });
  await agent.start();

  const { body } = agent.model.requests().find(({ isSummary }) => isSummary);
  expect(body.tools).toBeUndefined();
  expect(textOf(body.messages[0].content)).toContain("echo newer");
  expect(agent.bodies().at(-1).messages).toHaveLength(1);
  for (const part of ["Half is done.", "[in_progress] Quote commas", '"a.js">\nnewer', "42", "Use tabs", "semicolons"])
    expect(agent.lastTold()).toContain(part);
  expect(agent.host.eventsOf("agent.text")).toEqual([]);
});

test("the next summary is written with the last one in view", async () => {
  const script = { summary: [says("The first notes"), says("The second notes")] };
  const { model } = await run(
    times(6, () => reads("a")),
    { ...afterThreeTurns, script },
  );

  expect(model.requests().findLast(({ isSummary }) => isSummary).brief).toContain("The first notes");
});

test("recent files are the latest that fit 40 KB, and never what a link has come to lead to", async () => {
  const files = { old: "o".repeat(25_000), recent: "r".repeat(25_000), swapped: "plain", ".env": "hidden-value" };
  const steps = [reads("old"), together(reads("recent"), reads("swapped")), runs("ln -sf .env swapped")];
  const restart = (await run(steps, { ...afterThreeTurns, files })).lastTold();

  expect(restart).toContain(files.recent);
  expect(restart).toContain("Not shown: old");
  expect(restart).not.toContain("hidden-value");
});

const numbered = (name, lines) => times(lines, (line) => `${name} line ${line + 1} ${"-".repeat(40)}\n`).join("");
const edits = (path, old_string, new_string) => calls("edit_file", { path, old_string, new_string });

test("of a large file only the lines that were read come back, which leaves room for the one about to be edited", async () => {
  const files = { "next.js": numbered("next", 300), "big.js": numbered("big", 650) };
  const steps = [reads("next.js"), calls("read_file", { path: "big.js", offset: 100, limit: 30 }), runs("true")];
  const restart = (await run(steps, { files, context: { maxMessages: 6, maxFileOutput: 40_000 } })).lastTold();

  expect(restart).toContain(files["next.js"]);
  expect(restart).toContain('<file path="big.js" lines="100-129 of 650">\nbig line 100 ');
  expect(restart.match(/^big line/gm)).toHaveLength(30);
});

test("what was edited comes back, and what was read follows the lines that an edit has moved", async () => {
  const steps = [
    calls("read_file", { path: "a.js", offset: 200, limit: 5 }),
    edits("a.js", "a line 50 ", "one\ntwo\nthree "),
    runs("true"),
  ];
  const restart = (await run(steps, { ...afterThreeTurns, files: { "a.js": numbered("a", 300) } })).lastTold();

  expect(restart).toMatch(/lines="40-62 of 302">\na line 40 .*\none\ntwo\nthree /s);
  expect(restart).toContain('lines="202-206 of 302">\na line 200 ');
});

test("a file that an open todo names comes back before a later one, and can be edited at once", async () => {
  const files = { "early.js": numbered("early", 450), "late.js": numbered("late", 450) };
  const todos = [{ content: "Change early.js", status: "pending" }];
  const steps = [
    together(calls("todo_write", { todos }), reads("early.js")),
    reads("late.js"),
    runs("echo more >> early.js"),
    edits("early.js", "more", "less"),
  ];
  const { bodies, read } = await run(steps, { files, context: { maxMessages: 6, maxFileOutput: 40_000 } });

  const restart = textOf(bodies().at(-1).messages[0].content);
  expect(restart).toContain(`${files["early.js"]}more`);
  expect(restart).toContain("Not shown: late.js");
  expect(read("early.js")).toMatch(/less\n$/);
});

test("a file that the agent may edit and not read does not come back", async () => {
  const steps = [edits("keys.txt", "name", "label"), runs("true"), runs("true")];
  const options = { files: { "keys.txt": "name\nhidden-value\n" }, host: { judgeRead: async () => "deny" } };
  const { lastTold, read } = await run(steps, { ...afterThreeTurns, ...options });

  expect(read("keys.txt")).toContain("label");
  expect(lastTold()).toContain("compacted");
  expect(lastTold()).not.toContain("hidden-value");
});

test.each([
  ["", 20, 25_000, false, { messages: 40, tokens: 60_000 }],
  ["", 41, 25_000, false, { tokens: 60_000 }],
  ["", 20, 61_000, false, { messages: 40 }],
  ["", 10, 600_000, false, { tokens: 650_000 }],
  ["", 41, 61_000, true, { messages: 40 }],
  ["max_messages: 10", 11, 900, true, { messages: 10 }],
  ["max_messages: 10, min_tokens: 5000", 11, 900, false, { tokens: 5000 }],
  ["min_tokens: 900000", 50, 100_000, false, { tokens: 650_000 }],
])("with {%s}, %i messages of %i tokens are full: %s; the gauge shows %j", (keys, messages, tokens, full, limits) => {
  const root = temporaryFolder();
  writeFiles(root, { "ralph.yaml": `context: {${keys}}` });
  const situation = [{ messages, tokens }, DEFAULT_MODELS.opus, readConfig(root)];

  expect([isFull(...situation), compactsAt(...situation)]).toEqual([full, limits]);
});

test("each turn reports what will bring the next compaction", async () => {
  const { host } = await run([reads("a")], { context: { maxMessages: 2, minTokens: 60_000 } });

  expect(host.eventsOf("context.size").map((size) => size.compactsAt)).toEqual([
    { messages: 2, tokens: 60_000 },
    { tokens: 60_000 },
  ]);
});

test.each([
  ["fails", fails(500)],
  ["is empty", says("")],
  ["is refused", { stop_reason: "refusal" }],
  ["is cut off", { text: "So far", stop_reason: "max_tokens" }],
])("a summary that %s loses nothing", async (_, answer) => {
  const steps = [{ ...writes("a", "x".repeat(30_000)), text: "A clue." }, writes("b", "y".repeat(30_000)), reads("a")];
  const { result, lastTold, host } = await run(steps, { ...afterThreeTurns, script: { summary: [answer] } });

  expect(result.kind).toBe("verdict");
  expect(lastTold()).toContain("A clue.");
  expect(savedWhole(lastTold())).toContain("y".repeat(30_000));
  expect(host.eventsOf("notice")).toMatchObject([{ level: "warning" }]);
});

test.each([
  ["is near", { ...reads("a"), usage: { input: 900_000 } }],
  ["stops a response", { ...writes("half", ""), stop_reason: "model_context_window_exceeded" }],
  ["refuses a request", fails(400, { message: "prompt is too long: 1000001 tokens > 1000000 maximum" })],
  ["refuses a request's size", fails(413)],
])("a full context window that %s compacts", async (_, step) => {
  const { result, host, bodies, read } = await run([writes("a", "1"), step, completes()]);

  expect(result.kind).toBe("verdict");
  expect(host.eventsOf("context.compacted")).toHaveLength(1);
  expect(bodies().at(-1).messages).toHaveLength(1);
  expect(() => read("half")).toThrow("ENOENT");
});

test("a window too small for even the restart is reported, not compacted for ever", async () => {
  const { result, host } = await run(fails(413));

  expect(result).toEqual({ kind: "unavailable", reason: expect.stringContaining("choose a larger model") });
  expect(host.eventsOf("context.compacted")).toHaveLength(1);
});

test.each([
  ["a summary", says("Wrote a.")],
  ["no summary", says("")],
])("with %s, thinking goes back only as signed blocks", async (_, summary) => {
  const steps = times(4, (turn) => ({ ...writes("a", `v${turn}`), thinking: "A private thought." }));
  const { model, host } = await run(steps, { ...afterThreeTurns, script: { summary: [summary] } });

  expect(host.eventsOf("context.compacted")).toHaveLength(1);
  const blocks = model.requests().flatMap(({ body }) => body.messages.flatMap(({ content }) => content));
  const telling = blocks.filter((block) => JSON.stringify(block).includes("private thought"));
  expect(new Set(telling.map(({ type, signature }) => `${type} ${Boolean(signature)}`))).toEqual(
    new Set(["thinking true"]),
  );
});
