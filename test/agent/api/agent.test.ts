import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { DUMMY_KEY } from "../../support/environment.ts";
import { role } from "../../support/host.ts";
import { approves, calls, completes, rejects, runs, says, stalls, together, writes } from "../../support/model.ts";
import { ENGINEER, prepare, run, savedWhole, unpaired } from "./harness.ts";

const unmarked = (messages) => JSON.stringify(messages, (key, value) => (key === "cache_control" ? undefined : value));

describe("a run", () => {
  test("streams, uses tools, reports its spend and ends in a verdict", async () => {
    const text = "I will write the file, which takes more than one chunk to say.";
    const usage = { input: 10, output: 20, cacheRead: 30, cacheWrite: 40 };
    const { result, host, read } = await run([{ ...writes("src/a.js", "v1"), text, thinking: "Hm.", usage }]);

    expect(result).toEqual({ kind: "verdict", verdict: { verdict: "complete", summary: "Did the work." } });
    expect(read("src/a.js")).toBe("v1");
    const pieces = host.eventsOf("agent.text").map((event) => event.text);
    expect(pieces.length).toBeGreaterThan(1);
    expect(pieces.join("")).toBe(text);
    expect(host.eventsOf("agent.thinking")).toMatchObject([{ text: "Hm." }]);
    expect(host.spent[0]).toEqual({ model: DEFAULT_MODELS.sonnet, usage });
    expect(host.eventsOf("context.size")).toMatchObject([{ tokens: 100, messages: 2 }, { messages: 4 }]);
    expect(host.authorized.map(({ tool }) => tool)).toEqual(["write_file", "submit_verdict"]);
    expect(host.turns).toBe(2);
    expect(host.transcript.map((entry) => entry.role)).toEqual(["system", "user", "assistant", "user", "assistant"]);
  });

  test("marks for the cache a prefix that is the same for every story, and only appends after it", async () => {
    const steps = [{ ...writes("a", "1"), thinking: "First a." }, writes("b", "2")];
    const [first, second, third] = (await run(steps, { docs: "# House rules" })).bodies();
    const [other] = (await run([], { docs: "# House rules", story: "S-002" })).bodies();

    expect(first.system).toMatchObject([
      { text: expect.stringContaining("House rules"), cache_control: { type: "ephemeral" } },
    ]);
    const marked = (body) => body.messages.flatMap(({ content }) => content).filter((block) => block.cache_control);
    for (const body of [first, second, third]) expect(marked(body)).toEqual([body.messages.at(-1).content.at(-1)]);
    expect(JSON.stringify([other.system, other.tools])).toBe(JSON.stringify([third.system, third.tools]));
    expect(unmarked(third.messages.slice(0, 3))).toEqual(unmarked(second.messages));
    expect(second.messages[1].content[0]).toMatchObject({
      type: "thinking",
      thinking: "First a.",
      signature: expect.stringContaining("signed"),
    });
  });

  test("takes nothing from the process's environment", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("ANTHROPIC_API_KEY", "another-key");
    vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "a-token");
    vi.stubEnv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1");
    vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "x-extra: 1\nauthorization: Bearer third-key");
    vi.stubEnv("ANTHROPIC_LOG", "debug");
    const logged = vi.spyOn(console, "debug");
    onTestFinished(() => logged.mockRestore());

    const [{ headers }] = (await run([])).model.requests();

    expect(headers.authorization).toBe(`Bearer ${DUMMY_KEY}`);
    expect(headers).not.toHaveProperty("x-extra");
    expect(logged).not.toHaveBeenCalled();
  });

  test("rejects with the abort's reason in the middle of a response, and reports what it cost", async () => {
    const { start, host } = await prepare(stalls());
    const running = start();
    await expect.poll(() => host.eventsOf("agent.text")).not.toEqual([]);
    const reason = new Error("stop");
    host.abort(reason);

    await expect(running).rejects.toBe(reason);
    expect(host.spent).toHaveLength(1);
  });

  test("ends a running command on abort, and starts no later call", async () => {
    const step = together(runs("echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600"), writes("later", ""));
    const { start, host, request, read } = await prepare(step);
    const running = start();
    await expect.poll(() => existsSync(join(request.worktree, "pid"))).toBe(true);
    host.abort();

    await expect(running).rejects.toThrow("aborted by the test");
    expect(() => process.kill(Number(read("pid")), 0)).toThrow("ESRCH");
    expect(() => read("later")).toThrow("ENOENT");
  });
});

describe("verdicts", () => {
  test("prose is none: the agent is reminded once", async () => {
    const { result, bodies, lastTold } = await run(says("All done, approved!"));

    expect(result).toEqual({ kind: "silent", text: "All done, approved!" });
    expect(bodies()).toHaveLength(2);
    expect(lastTold()).toContain("without a verdict");
  });

  test("an empty response is sent back in a form that the API takes", async () => {
    const { result, bodies } = await run([says(" "), completes()]);

    expect(result.kind).toBe("verdict");
    expect(bodies()[1].messages[1].content).toEqual([{ type: "text", text: "(nothing)" }]);
  });

  test("an invalid one goes back to the model", async () => {
    const { result, results } = await run([completes(), rejects(""), rejects("Fix it")], { role: "code-reviewer" });

    expect(results()).toMatchObject([
      { isError: true, text: expect.stringContaining('"approved"|"rejected"') },
      { isError: true, text: expect.stringContaining("needs `feedback`") },
    ]);
    expect(result.verdict).toMatchObject({ verdict: "rejected", feedback: "Fix it" });
  });

  test("five invalid ones end the run", async () => {
    const { result, bodies } = await run(completes({ summary: "" }));

    expect(result.kind).toBe("silent");
    expect(bodies()).toHaveLength(5);
  });

  test("two at once count as none", async () => {
    const { result } = await run([together(approves(), rejects("a")), rejects("b")], { role: "qa-expert" });

    expect(result.verdict.feedback).toBe("b");
  });
});

describe("steering", () => {
  test("joins the next message, after the tool results", async () => {
    const agent = await prepare([() => agent.host.steer("Keep the old flag"), writes("a", "1")]);
    await agent.start();

    expect(agent.lastTold()).toContain("Keep the old flag");
    expect(agent.bodies().flatMap(unpaired)).toEqual([]);
  });

  test.each([
    ["a verdict", [], completes({ summary: "Too early" })],
    ["the last prose", [says("Done")], says("Done")],
  ])("that arrives during %s is still heard", async (_, before, last) => {
    const agent = await prepare([before, () => agent.host.steer("Add a test"), last, completes({ summary: "Tested" })]);

    expect((await agent.start()).verdict.summary).toBe("Tested");
    expect(agent.lastTold()).toContain("Add a test");
    expect(agent.bodies().flatMap(unpaired)).toEqual([]);
  });
});

describe("explore_codebase", () => {
  const explores = calls("explore_codebase", { task: "Where are totals rounded?" });

  test("runs the explorer apart, under the same host, and returns only its answer", async () => {
    const explore = [[calls("read_file", { path: "a.js" }), completes({ summary: "In a.js:1" })]];
    const { model, host, texts, bodies } = await run(explores, { script: { explore }, files: { "a.js": "round()" } });

    expect(texts()).toEqual(["In a.js:1"]);
    expect(JSON.stringify(bodies())).not.toContain("round()");
    expect(model.briefs("explore")).toEqual(["Role: explore\nStory: S-001\n\nWhere are totals rounded?"]);
    const [call, read] = host.eventsOf("tool.start");
    expect([call.parent, read.parent]).toEqual([undefined, call.id]);
    expect(host.authorized[1]).toEqual({ tool: "read_file", input: { path: "a.js" }, role: "explore" });
    expect(host.spent.filter((each) => each.model === DEFAULT_MODELS.haiku)).toHaveLength(2);
    expect(host.turns).toBe(4);
    expect(host.transcript.filter(({ parent }) => parent === call.id)).toHaveLength(5);
  });

  test("caps a long answer, and keeps the whole in a file", async () => {
    const report = "detail ".repeat(700).trim();
    const [answer] = (await run(explores, { script: { explore: [completes({ summary: "Short", report })] } })).texts();

    expect(answer.length).toBeLessThanOrEqual(1000);
    expect(savedWhole(answer)).toBe(`Short\n\n${report}`);
  });

  test("gives the explorer no way to write or to start another, whatever its role says", async () => {
    const explorer = { role: role("explore"), model: "small" };
    const { model } = await run(explores, {
      subAgents: { explore: explorer },
      script: { explore: [together(writes("a", ""), explores)] },
    });

    expect(model.toolResults("explore")).toMatchObject([{ isError: true }, { isError: true }]);
    expect(model.briefs("explore")).toHaveLength(1);
  });

  test("leaves steering to the agent in charge", async () => {
    const agent = await prepare(explores, { script: { explore: [() => agent.host.steer("Hurry")] } });
    await agent.start();

    expect(agent.model.requests("explore")).toHaveLength(1);
    expect(agent.lastTold()).toContain("Hurry");
  });

  test("ends the whole run when the explorer reaches a limit", async () => {
    let turns = 0;
    const beforeCall = async () => {
      if (++turns === 2) throw new Error("out of turns");
    };
    const { start, model } = await prepare(explores, { host: { beforeCall } });

    await expect(start()).rejects.toThrow("out of turns");
    expect(model.requests(ENGINEER)).toHaveLength(1);
  });
});
