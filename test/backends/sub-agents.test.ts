// Sub-agents and the researcher behave alike on the SDK and on the real Claude Code.
import { describe, expect, test } from "vitest";
import { parseRule } from "../../src/permissions/rule.ts";
import { blockedDomains } from "../../src/permissions/web-rules.ts";
import { capped, confined, JOBS } from "../../src/workflow/delegation.ts";
import { RESULT_BYTES, ROLES, SUB_AGENTS } from "../../src/workflow/role.ts";
import { toolNamed } from "../../src/workflow/tool.ts";
import { prepare, run, savedWhole } from "../agent/api/harness.ts";
import { finishRun } from "../agent/claude/setup.ts";
import { writeFiles } from "../support/environment.ts";
import { role, runRequest } from "../support/host.ts";
import { ENGINEER, gate, startLoop, worktreeOf } from "../support/loop.ts";
import {
  approves,
  calls,
  completes,
  fails,
  says,
  scriptedModel,
  searches,
  together,
  writes,
} from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const RESEARCHER = "web-researcher";
const delegates = (role, fields = {}) => calls("delegate", { role, task: "Do it", ...fields });
const researches = delegates(RESEARCHER, { topic: "Stripe webhooks" });
const toolsShown = (model, role) => model.requests(role)[0].body.tools.map(({ name }) => toolNamed(name) ?? name);
const rejectsSearch = fails(400, { message: "tools.0: unknown type" });

const BACKENDS = {
  api: run,
  claude: (steps, { script, ...fields }) => finishRun([steps].flat(), { script, request: runRequest(fields) }),
};
/** How each back end's researcher comes by one search. */
const SEARCHING = {
  api: (found, ...steps) => ({
    [RESEARCHER]: [[{ ...found, ...(!found.fault && { stop_reason: "pause_turn" }) }, steps]],
  }),
  claude: (found, ...steps) => ({ search: [found], [RESEARCHER]: [[calls("web_search", { query: "stripe" }), steps]] }),
};

describe.each(Object.entries(BACKENDS))("on %s", (backend, start) => {
  test("each of the twelve roles can be called, and returns no more than its size", async () => {
    const summary = "語".repeat(3500);
    const answer = (name) => (ROLES[name] === "judgement" ? approves : completes)({ summary });
    const script = Object.fromEntries(SUB_AGENTS.map((name) => [name, [answer(name)]]));
    const { host } = await start(together(...SUB_AGENTS.map((name) => delegates(name))), { script });

    expect(SUB_AGENTS).toHaveLength(12);
    for (const name of SUB_AGENTS) {
      const { id } = host.eventsOf("tool.start").find(({ input }) => (input.role ?? "explore") === name && input.task);
      const { returnedBytes, keptBytes, file } = host.eventsOf("context.delegated").find(({ role }) => role === name);
      const { output } = host.eventsOf("tool.end").find((end) => end.id === id);
      expect(returnedBytes, name).toBe(Buffer.byteLength(output));
      expect(RESULT_BYTES[name] - returnedBytes, name).toBeOneOf([0, 1, 2]);
      expect(keptBytes).toBeGreaterThan(10_500);
      expect(output).toContain(file);
      expect(name === RESEARCHER ? Object.values(host.research)[0] : savedWhole(output)).toContain(summary);
    }
  });

  test("what a sub-agent reads is counted as its own, and its parent gets a named job's answer alone", async () => {
    const files = { "a.txt": "x".repeat(1500), "b.txt": "y".repeat(1500) };
    const reads = together(...Object.keys(files).map((path) => calls("read_file", { path })));
    const script = { "problem-analyst": [[reads, { ...completes({ summary: "graph TD" }), usage: { output: 7000 } }]] };
    const { host, model } = await start(calls("generate_mermaid", { task: "Draw it" }), { script, files });

    expect(model.briefs("problem-analyst")[0]).toContain(
      `Story: S-001\n\nDraw it\n\n${JOBS.generate_mermaid.instruction}`,
    );
    const [{ keptBytes, ...rest }] = host.eventsOf("context.delegated");
    expect(rest).toEqual({ type: "context.delegated", role: "problem-analyst", returnedBytes: 8 });
    expect(Math.floor(keptBytes / 1000)).toBe(3);
    expect(host.keptBytes).toSatisfy((bytes) => bytes > 100 && bytes < 1500);
    expect(JSON.stringify(model.requests(ENGINEER))).not.toContain("xxxx");
    expect(host.authorized.filter(({ tool }) => tool === "read_file")).toMatchObject(
      Array(2).fill({ role: "problem-analyst" }),
    );
    expect(host.spent.filter(({ usage }) => usage.output > 6000)).toMatchObject([{ subAgent: "problem-analyst" }]);
    expect(host.spent.at(-1).subAgent).toBeUndefined();
  });

  test("a parent that only reads gains no writing, and its sub-agent starts none", async () => {
    const reader = role(ENGINEER, ["read_file", "delegate"]);
    const subAgents = { planner: { role: role("planner"), model: "small" } };
    const script = { planner: [[together(writes("a", ""), delegates("planner")), completes()]] };
    const { model } = await start([delegates("test-writer"), delegates("planner")], {
      role: reader,
      subAgents,
      script,
    });

    expect(model.toolResults(ENGINEER).map(({ isError }) => isError)).toEqual([true, false]);
    expect(model.toolResults("planner").map(({ isError }) => isError)).toEqual([true, true]);
    expect(toolsShown(model, "planner")).not.toContain("run_command");
    expect(model.briefs().length).toBe(2);
  });

  test("the researcher alone has the web; its searches are paid for and its report is saved", async () => {
    const triesTheWeb = calls("web_search", { query: "mine" });
    const script = {
      ...SEARCHING[backend](searches("stripe", "A PAGE"), completes({ summary: "Verify the signature." })),
      validator: [[triesTheWeb, completes({ summary: "PASS 4" })]],
    };
    const { host, model } = await start([researches, triesTheWeb, delegates("validator")], { script });

    expect(toolsShown(model, RESEARCHER)).toEqual(expect.arrayContaining(["web_search", "web_fetch"]));
    expect(model.toolResults(ENGINEER)[1].isError).toBe(true);
    expect(model.toolResults("validator")[0].isError).toBe(true);
    expect(model.toolResults(ENGINEER)[2].text, "a refused sub-agent's result still comes back").toContain("PASS 4");
    expect(host.spent.flatMap(({ searches }) => searches ?? [])).toEqual([1]);
    expect(host.eventsOf("tool.start").map(({ tool }) => tool)).toContain("web_search");
    expect(host.research).toEqual({ "Stripe webhooks": "Verify the signature." });
    expect(model.toolResults(ENGINEER)[0].text).toContain("Saved in /research/Stripe webhooks.md");
  });

  test("behind a gateway without web tools the research is skipped with a note, and nothing is saved", async () => {
    const script = SEARCHING[backend](rejectsSearch, completes({ summary: "From memory." }));
    const { host, model, result } = await start(researches, { script });

    expect(result.kind).toBe("verdict");
    expect(model.toolResults(ENGINEER)[0].text).toMatch(/research was skipped.*unknown type/);
    expect(host.eventsOf("notice")).toMatchObject([{ text: expect.stringContaining("research is skipped") }]);
    expect(host.research).toEqual({});
  });
});

describe("the provider's web tools", () => {
  const researcher = role(RESEARCHER, ["list_files", "web_search", "web_fetch"]);

  test("a paused turn goes back as it came, and steering waits until the provider's call is over", async () => {
    const paused = { ...searches("stripe"), stop_reason: "pause_turn" };
    const agent = await prepare([() => agent.host.steer("Hurry"), paused, calls("list_files")], { role: researcher });
    await agent.start();

    expect(agent.bodies()[1].messages.at(-1)).toMatchObject({ role: "assistant", content: paused.served });
    expect(agent.lastTold()).toContain("Hurry");
  });

  test("a fetched page is shown by its address, counted as kept, and sent back as it came", async () => {
    const url = "https://docs.example/a";
    const page = { type: "document", source: { type: "text", media_type: "text/plain", data: "x".repeat(5000) } };
    const fetches = (id, content) => [
      { type: "server_tool_use", id, name: "web_fetch", input: { url } },
      { type: "web_fetch_tool_result", tool_use_id: id, content },
    ];
    const served = [
      ...fetches("srvtoolu_1", { type: "web_fetch_tool_result_error", error_code: "too_many_requests" }),
      ...fetches("srvtoolu_2", { type: "web_fetch_result", url, content: page }),
    ];
    const { host, bodies } = await run([{ served, stop_reason: "pause_turn" }, completes()], { role: researcher });

    expect(host.eventsOf("tool.end").slice(0, 2)).toMatchObject([
      { ok: false, output: "too_many_requests" },
      { ok: true, output: url },
    ]);
    expect(host.keptBytes).toBeGreaterThan(5000);
    expect(bodies()[1].messages.at(-1).content).toMatchObject(served);
  });

  test("one that is rejected is done without; with none left the run says that it lacks the web", async () => {
    const blockedDomains = { web_search: ["evil.example"], web_fetch: [] };
    const steps = [fails(400, { message: "web_fetch_20250910 is not supported" }), rejectsSearch];
    const { bodies, result } = await run(steps, { role: researcher, blockedDomains });

    expect(bodies()[1].tools.filter(({ type }) => type)).toMatchObject([
      { name: "web_search", blocked_domains: ["evil.example"] },
    ]);
    expect(result).toMatchObject({ kind: "refused", lacksWeb: true });
  });

  test("denied outright, they cost no request", async () => {
    const host = { authorize: () => ({ allowed: false, message: "No." }) };
    const { model, result } = await run(says("Hello"), { role: researcher, host });
    expect([result.lacksWeb, model.requests()]).toEqual([true, []]);
  });

  test.each([
    [["WebFetch(domain:*.a.com)", "Bash(domain:b.com)"], { web_search: ["a.com"], web_fetch: ["a.com"] }],
    [["WebFetch(https://a.com/private/*)"], { web_search: [] }],
    [["WebFetch(domain:a.*)", "WebSearch(*secret*)"], {}],
  ])("the rules %j leave %j", (rules, blocked) => {
    expect(blockedDomains({ allow: [], ask: [], deny: rules.map(parseRule) })).toEqual(blocked);
  });
});

test("an agent is offered no tool and no input that it would be refused", async () => {
  const reader = role(ENGINEER, ["bulk_file_operations", "run_tests", "generate_tests", "explore_codebase"]);
  const { bodies } = await run(completes(), { role: reader });
  const offered = bodies()[0].tools.map(({ name, input_schema }) => [name, ...Object.keys(input_schema.properties)]);

  expect(offered.slice(0, -1)).toEqual([
    ["bulk_file_operations", "read"],
    ["run_tests", "paths", "name"],
    ["explore_codebase", "task"],
  ]);
});

test("a sub-agent is told the checks, and its parent hears what it left unchecked or found beside", async () => {
  const script = { "code-reviewer": [approves({ not_checked: ["Windows"], bugs: [{ title: "A leak" }] })] };
  const { texts, model } = await run(delegates("code-reviewer"), { script, checks: ["make test"] });

  expect(model.briefs("code-reviewer")[0]).toContain("`make test`");
  expect(texts()).toEqual(["APPROVED: Looks right.\n\nNot checked:\n- Windows\n\nOther faults:\n- A leak"]);
});

test("the explorer only reads, whatever its file says and whichever tool calls it", async () => {
  const { model } = await run(delegates("explore"), { subAgents: { explore: { role: role("explore"), model: "m" } } });
  expect(toolsShown(model, "explore").join()).not.toMatch(/write|edit|run/);
});

test("a parent that may run the tests does not gain a shell", () => {
  const child = role("validator", ["run_tests", "run_command", "read_file"]);
  expect(confined(child, role(ENGINEER, ["run_tests", "delegate"])).tools).toEqual(["run_tests"]);
});

test("a result of exactly the role's size is whole, and a cut never splits a character", () => {
  expect(capped("validator", "x".repeat(500), "f")).toEqual({ text: "x".repeat(500), isCut: false });
  expect(capped("validator", "😀".repeat(126), "f").text).toMatch(
    /^(😀)+\n\[… cut from 504 bytes; the whole is in f …\]$/u,
  );
});

test("the operator's edit during a sub-agent's run stops the write that its parent had chosen", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const held = gate();
  const model = await scriptedModel({
    [ENGINEER]: [together(delegates("explore"), writes("a.js", "the agent's"))],
    explore: [[held.step, calls("list_files")]],
  });
  const loop = await startLoop(project, { model }, "--ci");

  await held.reached;
  await loop.send("pause");
  await expect.poll(() => JSON.parse(project.read(".git/worktrees/S-001/ralph-tui.json")).leftAt).toBeDefined();
  writeFiles(worktreeOf(project, "S-001"), { "a.js": "the operator's" });
  await loop.send("resume");
  held.open();
  await loop.exited;

  expect(project.onBase("a.js")).toBe("the operator's");
});

test("research lands with its story, and the next story's researcher is pointed to it under the same prefix", async () => {
  const config = { permissions: { deny: ["WebFetch(domain:evil.example)"] } };
  const project = newProject({ stories: [story("S-001"), story("S-002")], config });
  const model = await scriptedModel({
    [ENGINEER]: [1, 2].map((n) => [delegates(RESEARCHER, { topic: `../Stripe v${n}!` }), writes(`${n}.js`, "x")]),
    ...SEARCHING.api(searches("stripe", "A PAGE"), completes({ summary: "Verify the signature." })),
  });

  const { exitCode, all } = await project.run("--ci", { model });

  expect(exitCode, all).toBe(0);
  expect(project.onBase("agent/research/stripe-v1.md")).toBe("# ../Stripe v1!\n\nVerify the signature.");
  expect(model.briefs(RESEARCHER, "S-002")[0]).toContain("stripe-v1.md");
  expect(Math.max(...project.journal("model.usage").map(({ cost }) => cost))).toBeGreaterThan(0.01);
  for (const who of [ENGINEER, RESEARCHER]) {
    const prefixes = model.requests(who).map(({ body }) => JSON.stringify([body.tools, body.system]));
    expect(new Set(prefixes).size).toBe(1);
  }
  expect(model.requests(RESEARCHER)[0].body.tools.at(-1).blocked_domains).toEqual(["evil.example"]);
});
