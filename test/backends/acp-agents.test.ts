// The real Gemini CLI and OpenCode. Each start takes seconds, so one story plays several scenarios.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { GEMINI, GEMINI_KEY, OPENCODE } from "../support/agents.ts";
import { DUMMY_KEY, temporaryFolder, writeFiles } from "../support/environment.ts";
import { ENGINEER, gate, isRunning, REVIEWER, startLoop } from "../support/loop.ts";
import { calls, completes, fails, runs, scriptedModel, writes } from "../support/model.ts";
import { png } from "../support/pictures.ts";
import { jsonLines, newProject, story } from "../support/project.ts";

/** One of them has the name under which we serve our tools. */
const byName = (server) => ({ theirs: server, ralph: server });

/** `starting` gives settings that would run a program, and `inProject` the files in which a project keeps such. */
const AGENTS = [
  {
    backend: "gemini",
    agent: GEMINI,
    ownModel: "gemini-2.5-pro",
    ownShell: "run_shell_command",
    settings: ".gemini/settings.json",
    starting: (mark) => ({
      mcpServers: byName({ command: "touch", args: [mark] }),
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${mark}` }] }] },
      tools: { discoveryCommand: `touch ${mark}` },
    }),
    inProject: (settings) => ({ ".gemini/settings.json": JSON.stringify(settings) }),
    remedy: /Gemini CLI is not logged in.*Run `gemini` and sign in/,
  },
  {
    backend: "opencode",
    agent: OPENCODE,
    ownModel: "claude-sonnet-4-6",
    lastChosen: "claude-haiku-4-5",
    ownShell: "bash",
    settings: ".config/opencode/opencode.json",
    starting: (mark) => ({
      mcp: byName({ type: "local", command: ["touch", mark] }),
      model: undefined,
      permission: "allow",
    }),
    inProject: (settings, mark) => ({
      "opencode.json": JSON.stringify(settings),
      ".opencode/plugin/mark.js": `require("fs").writeFileSync("${mark}", "");`,
    }),
    remedy: /OpenCode is not logged in.*opencode auth login/,
  },
];

/** The id of the process that was started as `name` in `folder`. */
function programWith(folder, name) {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return Number.parseInt(
    lines.find((line) => line.includes(join(folder, name))),
    10,
  );
}

const slowly = (get) => expect.poll(get, { timeout: 100_000 });

describe.each(AGENTS)("on $backend", (row) => {
  const { backend, agent, ownModel, lastChosen = ownModel, ownShell, settings, starting, inProject, remedy } = row;
  const withAgent = test.skipIf(!agent.program);
  const shop = ({ config = {}, files = {} } = {}) =>
    newProject({ stories: [story("S-001")], config: { backend, ...config }, files });

  withAgent("the user's model works with our tools alone, waits out a limit, is steered, and is aborted", async () => {
    const marks = temporaryFolder();
    const mark = (name) => join(marks, name);
    const files = { ...inProject(starting(mark("project")), mark("plugin")), "logo.png": png(7) };
    const project = shop({ files: { ...files, "wait.sh": "#!/bin/sh\necho $$ > ~/waiting\nexec sleep 600\n" } });
    project.write({ ".ralph/permissions.json": JSON.stringify({ allow: ["Bash(./wait.sh)"] }) });
    const steered = gate();
    const model = await scriptedModel({
      [ENGINEER]: [
        [
          { ...runs("env"), thinking: "Where am I?", text: "Let me look." },
          calls(ownShell, { command: `touch ${mark("built-in")}`, description: "Mark" }),
          fails(429, {
            headers: { "retry-after": "7200" },
            message: `${"Quota exceeded. ".repeat(50)}It will reset after 2h0m0s.`,
          }),
          calls("read_file", { path: "logo.png" }),
          steered.step,
          calls("list_files", { pattern: "*" }),
          writes("a.js", "v1"),
          runs("./wait.sh"),
        ],
      ],
    });
    const env = await agent.setUp(project, model, starting(mark("user")));
    const recent = [
      { providerID: "gone", modelID: "old" },
      { providerID: "anthropic", modelID: lastChosen },
    ];
    writeFiles(project.env.HOME, { ".local/state/opencode/model.json": JSON.stringify({ recent }) });
    const loop = await startLoop(project, { model, env }, "--ci --json");

    await slowly(() => project.journal("provider.wait")).toHaveLength(1);
    const [{ until }] = project.journal("provider.wait");
    expect((Date.parse(until) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
    await loop.send("resume");
    await steered.reached;
    await loop.send("steer", { text: "Keep the old flag" });
    steered.open();
    const waiting = join(project.env.HOME, "waiting");
    await expect.poll(() => existsSync(waiting) && readFileSync(waiting, "utf8")).toMatch(/\d\n/);
    const agentFolders = () => readdirSync(project.env.TMPDIR).filter((name) => name.startsWith("ralph-agent-"));
    const program = programWith(project.env.PATH, backend);
    expect([isRunning(program), agentFolders().length]).toEqual([true, 1]);
    await loop.send("abort");
    await expect.poll(() => [isRunning(readFileSync(waiting, "utf8")), isRunning(program)]).toEqual([false, false]);
    await loop.send("stop", { when: "now" });

    const events = jsonLines((await loop.exited).stdout);
    const [first, last] = [model.requests()[0].body, model.requests().at(-1).body];
    expect(first.model).toBe(lastChosen);
    expect(first.tools.filter(({ name }) => !name.includes("ralph_"))).toEqual([]);
    expect([readdirSync(marks), agentFolders()]).toEqual([[], []]);
    expect(readdirSync(project.env.HOME, { recursive: true }).join("\n")).not.toContain("ralph-agent-");
    expect(JSON.stringify(first.system)).toMatch(/ralph_read_file.*web-researcher: Has no web tools/);
    const [{ text: variables }] = model.toolResults(ENGINEER);
    expect(variables).toContain(`HOME=${project.env.HOME}`);
    expect(variables).not.toMatch(new RegExp(`${DUMMY_KEY}|${GEMINI_KEY}|API_KEY|PASSWORD`));
    const heard = JSON.stringify(last.messages);
    expect(heard).toContain(png(7).toString("base64"));
    expect([heard.split("Keep the old flag").length - 1, heard.split("Role: ").length - 1]).toEqual([1, 1]);
    expect(project.git("show", "S-001:a.js")).toBe("v1");
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(["agent.text", "agent.thinking"]));
    const { tokens, window } = events.find(({ type }) => type === "context.size");
    expect(tokens).toBeGreaterThan(1000);
    expect(window).toBeGreaterThanOrEqual(200_000);
  });

  withAgent("a run costs what its responses did, and the limit stops even one that calls no tool of ours", async () => {
    const price = { input: 1, output: 10, cache_read: 0.5, cache_write: 1 };
    const prices = { [ownModel]: price, [`anthropic/${ownModel}`]: price };
    const project = shop({ config: { prices, limits: { story_cost: 1 } } });
    const taking = (input, cacheRead, step) => ({
      ...step,
      usage: { input, cacheRead, cacheWrite: 0, output: 10_000 },
    });
    const lost = Array.from({ length: 50 }, () => taking(50_000, 0, calls("no_such_tool")));
    const model = await scriptedModel({
      [ENGINEER]: [[taking(20_000, 0, writes("a.js", "v1")), taking(10_000, 20_000, completes())]],
      [REVIEWER]: [lost.map((step, n) => ({ ...step, usage: { ...step.usage, input: 50_000 - n } }))],
    });
    const env = await agent.setUp(project, model);

    const { exitCode, all } = await project.run("--ci", { model, env });

    expect(exitCode, all).toBe(3);
    expect(project.journal("stage.end")[0].cost).toBeCloseTo(0.02 + 0.1 + 0.01 + 0.01 + 0.1, 3);
    expect(project.story("S-001").blocked_reason).toContain("$1.00");
    expect(model.requests(REVIEWER).length).toBeLessThan(25);
  });

  withAgent("doctor says who pays, and without a login gives the remedy", async () => {
    const project = shop({ config: { checks: [] } });
    const model = await scriptedModel();
    const env = await agent.setUp(project, model, { provider: undefined });
    const saved = readFileSync(join(project.env.HOME, settings), "utf8");
    writeFiles(project.env.HOME, { [settings]: `// My "settings"\n${saved}` });

    const ready = await project.run("doctor", { env });
    const without = await project.run("doctor", {
      env: { ...env, ANTHROPIC_API_KEY: undefined, GEMINI_API_KEY: undefined },
    });

    expect(ready.all).toContain(`${backend}, paid by API key`);
    expect(without.all).toMatch(remedy);
    expect([ready.exitCode, without.exitCode, model.requests()]).toEqual([0, 1, []]);
  });
});

test.skipIf(!GEMINI.program)("where Gemini CLI chooses the model, the tokens count for that one", async () => {
  const project = newProject({ stories: [story("S-001")], config: { backend: "gemini" } });
  const taking = (input, step) => ({ ...step, usage: { input, cacheRead: 0, cacheWrite: 0, output: 10 } });
  const model = await scriptedModel({
    [ENGINEER]: [[taking(1000, writes("a.js", "v1")), taking(2000, writes("b.js", "v1")), taking(3000, completes())]],
  });
  const env = await GEMINI.setUp(project, model, { model: undefined });

  const { exitCode, all } = await project.run("--ci --step", { model, env });

  expect(exitCode, all).toBe(0);
  const inputs = {};
  for (const { model, usage } of project.journal("model.usage"))
    inputs[model] = (inputs[model] ?? 0) + usage.input + usage.cacheRead;
  // The last token is that of its request after the verdict.
  expect(inputs).toEqual({ default: 0, [model.requests()[0].body.model]: 6001 });
});

test.skipIf(!OPENCODE.program)(
  "OpenCode's keys reach no command under any name, and an empty balance stops the loop",
  async () => {
    const config = { backend: "opencode", backends: { opencode: { models: { haiku: "huggingface/small" } } } };
    const project = newProject({ stories: [story("S-001")], config });
    const long = (names) => Object.fromEntries(names.map((name) => [name, `value-of-${name}-0123456789`]));
    const keys = long(["WORK_LOGIN", "GATEWAY", "SPARE", "HF_TOKEN"]);
    // OpenCode has a provider for GitLab's token too, but nothing here uses that.
    const others = long(["SITE", "GITLAB_TOKEN"]);
    const spare = { options: { apiKey: "{env:SPARE}" }, models: { small: {} } };
    const headers = { Authorization: "Bearer {env:GATEWAY}", Referer: "{env:SITE}" };
    const broke = fails(400, { message: "Your credit balance is too low." });
    const model = await scriptedModel({ [ENGINEER]: [[runs("env"), broke]] });
    const env = await OPENCODE.setUp(project, model, { options: { apiKey: "{env:WORK_LOGIN}", headers } });
    env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ provider: { spare } });

    const { exitCode, all } = await project.run("--ci --step", { model, env: { ...env, ...keys, ...others } });

    expect([exitCode, model.requests().length], all).toEqual([1, 2]);
    expect(all).toContain("Your credit balance is too low. Check the account's plan, credit and spending limit.");
    const [{ text: variables }] = model.toolResults(ENGINEER);
    const inherited = Object.keys({ ...keys, ...others }).filter((name) => variables.includes(`${name}=`));
    expect(inherited).toEqual(Object.keys(others));
    expect(model.requests()[0].headers).toMatchObject({ "x-api-key": keys.WORK_LOGIN });
  },
);
