import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { withMcpServers } from "../../src/agent/mcp/servers.ts";
import { unconfinedShell } from "../../src/process/sandbox/story-shell.ts";
import { Shell } from "../../src/process/shell.ts";
import { readConfig } from "../../src/project/config.ts";
import { HAS_BUBBLEWRAP, withBubblewrap } from "../sandbox/world.ts";
import { cleanEnvironment, REPOSITORY, temporaryFolder, writeFiles } from "../support/environment.ts";
import { branchWith, ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { calls, completes, scriptedModel, writes } from "../support/model.ts";
import { picturesShown, png } from "../support/pictures.ts";
import { newProject, story } from "../support/project.ts";
import { stagedStory } from "./setup.ts";

const PACKAGES = join(REPOSITORY, "node_modules");
const SCRIPT = join(REPOSITORY, "test/support/mcp-server.cjs");
const KIT = { command: "node", args: [SCRIPT, PACKAGES], env: {} };
const APP = `require("node:http").createServer((_, response) => response.end("the app")).listen(process.env.PORT)`;
const variable = (name) => `\${${name}}`;
const kit = (tool, input = {}) => calls(`mcp__kit__${tool}`, input);
const visits = ({ brief }) => kit("get", { url: /^App: (\S+)/m.exec(brief)[1] });
const offered = (request) => request.body.tools.flatMap(({ name }) => (name.startsWith("mcp__") ? name : []));

test.for(["api", "claude"])(
  "on %s, a role uses its server unasked, within its rules and its sandbox, and its pictures are evidence",
  async (backend, { skip }) => {
    skip(!HAS_BUBBLEWRAP, "bubblewrap is missing");
    const project = newProject({
      claude: true,
      stories: [story("S-001", { status: "testing" })],
      files: { "app.js": APP, "shot.png": png() },
      config: {
        dev: "node app.js",
        mcp: { kit: { ...KIT, env: { KIT_TOKEN: variable("MY_TOKEN") } } },
        roles: { [QA]: { mcp: ["kit"] }, explore: { mcp: ["kit"] } },
        permissions: { deny: ["mcp__kit__flood"] },
        sandbox: { mode: "required", network: "none", read: [PACKAGES, SCRIPT] },
      },
    });
    withBubblewrap(project);
    const smuggled = { mcpServers: { smuggled: KIT } };
    branchWith(project, "S-001", { ".mcp.json": JSON.stringify(smuggled) });
    const model = await scriptedModel({
      [QA]: [
        [
          visits,
          kit("write", { path: project.path("escaped.txt") }),
          kit("read_variable", { name: "KIT_TOKEN" }),
          kit("read_variable", { name: "MY_TOKEN" }),
          kit("flood"),
          kit("die"),
          kit("picture", { path: "shot.png" }),
          calls("explore_codebase", { task: "Count" }),
        ],
      ],
      explore: [[kit("count"), completes()]],
    });

    const run = await project.run(`--ci --backend ${backend}`, { model, env: { MY_TOKEN: "a-long-secret" } });

    expect(run.exitCode, run.all).toBe(0);
    expect(model.toolResults(QA).slice(0, 6)).toMatchObject([
      { text: expect.stringContaining("the app"), isError: false },
      { text: expect.stringMatching(/EROFS|ENOENT/), isError: true },
      { text: expect.stringContaining("KIT_TOKEN=[redacted]") },
      { text: expect.stringContaining("MY_TOKEN=undefined") },
      { text: expect.stringContaining("The rule mcp__kit__flood forbids"), isError: true },
      { text: expect.stringMatching(/exit code 3[\s\S]*out of cheese/), isError: true },
    ]);
    expect(model.toolResults("explore")[0]).toMatchObject({ text: expect.stringMatching(/^1/), isError: false });
    expect(project.has("escaped.txt")).toBe(false);
    expect(model.briefs(QA)[0]).toContain("Count before you write.");
    expect(offered(model.requests(QA)[0]).map((name) => name.split("__")[1])).toEqual(Array(8).fill("kit"));
    expect(picturesShown(model.requests(QA).at(-1))).toHaveLength(1);
    const { pictures } = JSON.parse((await project.run("show S-001 --json")).stdout).qa_run;
    expect(pictures.map(({ path }) => readFileSync(path))).toEqual([png()]);
  },
);

test("the app is started for a role that has a server, and no other role or sub-agent gets the tools", async () => {
  const { model, run, ran } = await stagedStory(
    { [ENGINEER]: [[visits, calls("explore_codebase", { task: "Look" }), writes("a.txt", "a")]] },
    {
      files: { "app.js": APP },
      config: { dev: "node app.js", mcp: { kit: { ...KIT, tools: ["get"] } }, roles: { [ENGINEER]: { mcp: "kit" } } },
    },
  );
  for (const stage of ["implement", "review"]) await run(stage);

  expect([model.toolResults(ENGINEER)[0].text, ran("dev")]).toEqual(["the app", ["node app.js"]]);
  expect([ENGINEER, "explore", REVIEWER].map((role) => offered(model.requests(role)[0]))).toEqual([
    ["mcp__kit__get"],
    [],
    [],
  ]);
});

test("if a server does not start, the agent is told and goes on, and the evidence warns of it", async () => {
  const { model, run, progress } = await stagedStory(
    {},
    { config: { mcp: { kit: { command: "no-such-program" } }, roles: { [QA]: { mcp: ["kit"] } } } },
  );
  for (const stage of ["implement", "review"]) await run(stage);

  expect((await run("qa")).type).toBe("judged");
  expect(model.briefs(QA)[0]).toMatch(/kit did not start[\s\S]*no-such-program: not found/);
  expect(progress().warnings).toEqual([expect.stringContaining("kit did not start, so qa-expert worked without it")]);
});

test("ask gets the assistant's server and the app, and doctor says which servers work", async () => {
  const project = newProject({
    files: { "app.js": APP },
    config: {
      dev: "node app.js",
      mcp: { kit: { ...KIT, tools: ["get", "put"] }, broken: { command: "false" }, spare: KIT },
      roles: { assistant: { mcp: ["kit"] }, [QA]: { mcp: ["broken"] } },
    },
  });
  const model = await scriptedModel({ assistant: [visits] });

  await project.run(["ask", "What does the app say?"], { model });
  const { exitCode, stdout } = await project.run("doctor");

  expect(model.toolResults("assistant")[0].text).toBe("the app");
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/! MCP server kit: it offers 1 tool\s+It has no tool put/);
  expect(stdout).toMatch(/✗ MCP server broken: It did not start[\s\S]*exit code 1/);
  expect(stdout).toMatch(/! MCP server spare: not tried\s+No role has it/);
});

describe("a server", () => {
  async function withServer(config, use, { timeout = 30_000, signal = new AbortController().signal } = {}) {
    const [worktree, env] = [temporaryFolder(), { ...cleanEnvironment(), WHO: "me" }];
    const shell = await unconfinedShell(new Shell(env), "S-001");
    const options = { shell, worktree, scratch: worktree, env, signal, timeout, maxOutput: 1000 };
    return withMcpServers({ kit: config }, options, ([server]) =>
      use(server, (name) => server.tools.find((tool) => tool.name === name).call({}, signal)),
    );
  }

  test("that hangs is ended and started afresh, and none outlives its agent", async () => {
    const file = join(temporaryFolder(), "pids");
    const results = await withServer(
      { ...KIT, env: { PIDS: file } },
      (_server, call) => Promise.all(["count", "count", "hang", "count", "flood"].map(call)),
      { timeout: 5000 },
    );

    expect(results).toMatchObject([
      { text: "1" },
      { text: "2" },
      { ok: false, text: expect.stringMatching(/did not answer within 5s[\s\S]*starts it afresh/) },
      { ok: true, text: "1" },
      { text: expect.stringContaining("truncated from 250000 characters") },
    ]);
    const pids = readFileSync(file, "utf8").trim().split("\n");
    expect(pids).toHaveLength(2);
    for (const pid of pids) await vi.waitFor(() => expect(() => process.kill(Number(pid), 0)).toThrow());
  });

  test("that never greets is given up, at its time limit or when the loop stops", async () => {
    const mute = { command: "sleep", args: ["600"], env: {} };
    expect(await withServer(mute, ({ trouble }) => trouble, { timeout: 200 })).toContain("did not answer");
    await expect(withServer(mute, () => {}, { signal: AbortSignal.timeout(200) })).rejects.toThrow("timeout");
  });

  test("whose settings name a variable that is not set says so", async () => {
    const config = { ...KIT, args: [variable("UNSET")] };
    expect(await withServer(config, ({ trouble }) => trouble)).toContain("the variable UNSET, which is not set");
  });

  test("may be an address, which gets its headers", async () => {
    const http = createServer(async (request, response) => {
      const server = new McpServer({ name: "remote", version: "1" });
      server.registerTool("who", {}, () => ({ content: [{ type: "text", text: request.headers["x-who"] }] }));
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(request, response);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void http.close());
    await once(http, "listening");
    const url = `http://127.0.0.1:${http.address().port}/mcp`;
    const headers = { "X-Who": `${variable("WHO")} and ${variable("NOBODY:-you")}` };

    expect(await withServer({ url, headers }, (_server, call) => call("who"))).toMatchObject({ text: "me and you" });
  });
});

test.each([
  ["mcp: { kit: { args: [a] } }", "Give either `command` or `url`"],
  ["mcp: { a__b: { command: x } }", "single underscores"],
  ["mcp: { kit: { command: x, env: { 'A B': c } } }", "Give a variable's name"],
  ["mcp: { kit: { type: sse, url: x } }", "http"],
  ["mcp: { browser: { command: x } }\nroles: { qa-expert: { mcp: [browsr] } }", /ralph.yaml:2.*"browsr".*browser/],
])("%j is refused with the remedy", (text, remedy) => {
  const folder = temporaryFolder();
  writeFiles(folder, { "ralph.yaml": text });
  expect(() => readConfig(folder)).toThrow(remedy);
});
