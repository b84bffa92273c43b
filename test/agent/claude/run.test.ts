import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addUsage } from "../../../src/workflow/cost.ts";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { toolNamed } from "../../../src/workflow/tool.ts";
import { recordingHost, role, runRequest } from "../../support/host.ts";
import { blocks, calls, completes, runs, says, together, writes } from "../../support/model.ts";
import { savedWhole } from "../api/harness.ts";
import { ENGINEER, finishRun, shownIn, startRun } from "./setup.ts";

const usage = { input: 100, output: 20, cacheRead: 1000, cacheWrite: 50 };
const times = (n) => Array(n).fill(usage).reduce(addUsage);
const spentOn = (host, model) =>
  host.spent
    .filter((each) => each.model === model)
    .map((each) => each.usage)
    .reduce(addUsage);

test("every call is judged once and shown in our vocabulary, a sub-agent's too, and every token is counted", async () => {
  const todos = [{ content: "Edit a.txt", status: "in_progress" }];
  const steps = [
    { ...calls("todo_write", { todos }), text: "Planning the change.", thinking: "Small job." },
    together(calls("read_file", { path: "a.txt" }), calls("list_files", { pattern: "*.txt" })),
    calls("edit_file", { path: "a.txt", old_string: "old", new_string: "new" }),
    writes("src/b.txt", "b\n"),
    calls("explore_codebase", { task: "Find it" }),
    runs("seq 5000"),
    completes({ summary: "Changed a.txt." }),
  ];
  const explore = [{ ...calls("search_files", { pattern: "new" }), text: "Looking." }, says("It is in a.txt.")];
  const { result, host, request, model } = await finishRun(
    steps.map((step) => ({ ...step, usage })),
    {
      script: { explore: [explore.map((step) => ({ ...step, usage }))] },
      request: runRequest({ files: { "a.txt": "old\n" } }),
    },
  );

  expect(result).toEqual({ kind: "verdict", verdict: { verdict: "complete", summary: "Changed a.txt." } });
  expect(readFileSync(join(request.worktree, "a.txt"), "utf8")).toBe("new\n");
  const expected = [
    ["todo_write", { todos }],
    ["read_file", { path: "a.txt" }],
    ["list_files", { pattern: "*.txt" }],
    ["edit_file", { path: "a.txt", old_string: "old", new_string: "new" }],
    ["write_file", { path: "src/b.txt", content: "b\n" }],
    ["explore_codebase", { task: "Find it" }],
    ["search_files", { pattern: "new" }],
    ["run_command", { command: "seq 5000" }],
    ["submit_verdict", { verdict: "complete", summary: "Changed a.txt." }],
  ];
  const starts = host.eventsOf("tool.start");
  expect(starts.map(({ tool, input }) => [tool, input])).toEqual(expected);
  expect(host.authorized).toHaveLength(expected.length);
  expect(host.authorized.map(({ tool, input }) => [tool, input])).toEqual(
    expect.arrayContaining(expected.map(([tool, input]) => [tool, input.task ? { ...input, role: "explore" } : input])),
  );

  const endOf = (start) => host.eventsOf("tool.end").find(({ id }) => id === start.id);
  const textOf = (parent) =>
    host
      .eventsOf("agent.text")
      .flatMap((event) => (event.parent === parent ? event.text : []))
      .join("");
  const [explorer, search, command] = starts.slice(5);
  expect(starts.map((start) => endOf(start).ok)).not.toContain(false);
  expect([search.parent, endOf(search).parent]).toEqual([explorer.id, explorer.id]);
  expect(endOf(explorer).output).toBe("It is in a.txt.");
  expect(endOf(command).output).toMatch(/^1\n.{5993}\n5000$/s);
  expect([textOf(undefined), textOf(explorer.id)]).toEqual(["Planning the change.", "Looking.It is in a.txt."]);
  expect(host.eventsOf("agent.thinking")).not.toEqual([]);
  expect(host.eventsOf("todos.changed")).toEqual([{ type: "todos.changed", todos }]);
  expect(host.eventsOf("context.size").at(-1)).toEqual({ type: "context.size", tokens: 1170 });

  expect([host.turns, model.requests().length]).toEqual([9, 9]);
  expect(host.spent[0]).toEqual({ model: DEFAULT_MODELS.sonnet, usage });
  expect(spentOn(host, DEFAULT_MODELS.sonnet)).toEqual(times(7));
  expect(spentOn(host, DEFAULT_MODELS.haiku)).toEqual(times(2));
  expect(model.briefs("explore")[0]).toContain("Role: explore\nStory: S-001\n\nFind it");
  const recorded = host.transcript.map(({ message }) => message?.type);
  expect(recorded).toContain("result");
  expect(recorded).not.toContain("stream_event");
});

test("a sub-agent's output is paid for before the next request, and its answer is capped", async () => {
  const paid = [];
  const notePaid = () => void paid.push(spentOn(host, DEFAULT_MODELS.haiku).output);
  const host = recordingHost();
  const explore = [{ ...calls("list_files"), usage }, notePaid, { ...says("word ".repeat(1000)), usage }];
  const { model } = await finishRun([calls("explore_codebase", { task: "Look" }), notePaid], {
    host,
    script: { explore: [explore] },
  });

  expect(paid).toEqual([usage.output, 2 * usage.output]);
  const [{ text }] = model.toolResults(ENGINEER);
  expect(text.match(/word/g).length).toBeLessThan(200);
  expect(savedWhole(text).match(/word/g)).toHaveLength(1000);
});

test("the role's tools, 200 KB of docs and a 300 KB brief arrive whole, and CLAUDE.md only once", async () => {
  const docs = `Use tabs everywhere.\n${"doc ".repeat(50_000)}END-OF-DOCS`;
  const brief = `/clear @secret.txt\nRole: ${ENGINEER}\n${"é語 ".repeat(50_000)}END-OF-BRIEF`;
  const files = { "CLAUDE.md": "Use tabs everywhere.\n", "secret.txt": "not for the model" };
  const { model, options } = await finishRun([completes()], {
    request: runRequest({ role: role(ENGINEER, ["read_file"]), model: "vendor/own-model", docs, brief, files }),
    home: { ".claude/CLAUDE.md": "The user's own habit." },
    limits: { command: Number.POSITIVE_INFINITY, request: Number.POSITIVE_INFINITY },
  });

  const [first] = model.requests();
  expect(first.body.model).toBe("vendor/own-model");
  expect(first.body.tools.flatMap(({ name }) => toolNamed(name) ?? [])).toEqual(["read_file", "submit_verdict"]);
  expect(shownIn(first).includes(JSON.stringify(brief).slice(1, -1))).toBe(true);
  expect(shownIn(first).includes(JSON.stringify(docs).slice(1, -1))).toBe(true);
  expect(shownIn(first).match(/Use tabs everywhere|The user's own habit|not for the model/g)).toEqual([
    "Use tabs everywhere",
    "The user's own habit",
  ]);
  expect(readdirSync(options.shell.env.TMPDIR).filter((name) => name.startsWith("ralph-"))).toEqual([]);
});

test("an agent that gives no verdict is reminded once, and then is silent", async () => {
  const { result, model, host } = await finishRun([says("All done!"), says("Which table?")]);

  expect(result).toEqual({ kind: "silent", text: "Which table?" });
  expect(model.requests().map((request) => shownIn(request).includes("without a verdict"))).toEqual([false, true]);
  expect(host.turns).toBe(2);
});

test("an invalid verdict goes back with the reason, and endless ones end as silence", async () => {
  const { result, model } = await finishRun([completes({ verdict: "blocked" })]);

  expect(model.toolResults(ENGINEER)[0]).toMatchObject({ isError: true });
  expect(shownIn(model.requests()[1])).toContain("needs `blocked_reason`");
  expect(result.kind).toBe("silent");
});

test("of two verdicts in one response neither counts", async () => {
  const { result } = await finishRun([together(blocks("Stuck"), completes()), completes({ summary: "Decided." })]);

  expect(result.verdict.summary).toBe("Decided.");
});

test("steering joins the next request, and steering during the verdict asks for a new one", async () => {
  const host = recordingHost();
  const steers = (text) => () => host.steer(text);
  const { result, model } = await finishRun(
    [steers("Use CSV"), runs("true"), steers("Add a header"), completes(), completes({ summary: "With a header." })],
    { host },
  );

  expect(model.requests().map((request) => shownIn(request).match(/Use CSV|Add a header/g))).toEqual([
    null,
    ["Use CSV"],
    ["Use CSV", "Add a header"],
  ]);
  expect(result.verdict).toMatchObject({ summary: "With a header.", earlier: ["Did the work."] });
});

test("no request is made while the host holds the run, or after it has refused one", async () => {
  const limit = new Error("the turn limit");
  const seen = [];
  const host = recordingHost({
    async beforeCall() {
      // Long enough for a request that was not held to arrive first.
      if (seen.length === 1) await run.options.shell.run("sleep 0.3", { cwd: run.request.worktree });
      if (seen.push(seen.length && run.model.requests().length) === 3) throw limit;
    },
  });
  const run = await startRun([runs("true"), runs("true"), runs("touch late")], { host });

  await expect(run.result).rejects.toBe(limit);
  expect(seen).toEqual([0, 1, 2]);
  expect(run.model.requests()).toHaveLength(2);
});

test("a command is cut off at its limit", async () => {
  const { host } = await finishRun([runs("sleep 50")], { limits: { command: 300 } });

  expect(host.eventsOf("tool.end")[0]).toMatchObject({ ok: false, output: expect.stringContaining("timed out") });
});

test("a compaction is reported and paid for, and the brief and the todos outlive it", async () => {
  const plans = calls("todo_write", { todos: [{ content: "Quote commas", status: "in_progress" }] });
  const steps = [plans, runs("true"), { ...runs("true"), usage: { ...usage, input: 990_000 } }, completes()];
  const { host, model } = await finishRun(
    steps.map((step) => ({ usage, ...step })),
    { script: { summary: [{ ...says("<summary>Ran three commands.</summary>"), usage }] } },
  );

  const [{ before, after }] = host.eventsOf("context.compacted");
  expect(before.tokens).toBeGreaterThan(990_000);
  expect(after.tokens).toBeLessThan(50_000);
  expect(spentOn(host, DEFAULT_MODELS.sonnet).output).toBe(5 * usage.output);
  expect(shownIn(model.requests().at(-1))).toContain("Your brief:\\n\\nRole: fullstack-developer");
  expect(shownIn(model.requests().at(-1))).toContain("- [in_progress] Quote commas");
});
