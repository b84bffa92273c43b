import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { Proposer } from "../../src/clients/mcp/proposer.ts";
import { openProject } from "../../src/project/locate.ts";
import { spawnIn } from "../claude-hooks/setup.ts";
import { PLANNER, plans, proposed } from "../intake/samples.ts";
import { EXECUTABLE } from "../support/environment.ts";
import { gate, startLoop } from "../support/loop.ts";
import { calls, says, scriptedModel } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";

const SERVER = { command: process.execPath, args: [EXECUTABLE, "mcp"] };

async function connect(project, options = {}) {
  const client = new Client({ name: "test", version: "1" });
  // The client reports here any line of standard output that is not protocol.
  const strays = [];
  client.onerror = (error) => strays.push(error);
  await client.connect(
    new StdioClientTransport({ ...SERVER, cwd: project.root, env: project.envFor(options), stderr: "ignore" }),
  );
  onTestFinished(async () => {
    await client.close();
    expect(strays).toEqual([]);
  });
  async function call(name, input = {}) {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return structuredContent ?? content[0].text;
  }
  return { client, call };
}

test("a client adds, lists and gives feedback, but can accept and approve nothing", async () => {
  const project = newProject({ git: false, stories: [story("S-001", { status: "uat" })] });
  const { client, call } = await connect(project);
  expect((await client.listTools()).tools.map(({ name }) => name).join(" ")).toBe(
    "submit_prd get_proposal add_story list_stories status feedback pause resume edit_story move_story block_story close_story",
  );

  expect(await call("add_story", { title: "Export", testing: ["command: make"], requires: ["S-001"] })).toBe(
    "Added S-002: Export",
  );
  await call("add_story", { title: "Totals", bug: true, requires: ["S-002"] });
  expect(project.story("S-002")).toMatchObject({ status: "todo", trusted: false, requires: ["S-001"] });
  for (const key of ["trusted", "status"])
    await expect(call("add_story", { title: "x", [key]: "done" })).rejects.toThrow(key);
  await expect(call("add_story", { title: "x", requires: ["S-01"] })).rejects.toThrow("Did you mean");

  expect(await call("list_stories", { status: "todo", limit: 1 })).toMatchObject({
    total: 2,
    stories: [{ id: "S-002" }],
    nextOffset: 1,
  });
  expect(await call("list_stories", { id: "B-001" })).toMatchObject({ title: "Totals", waiting: "needs S-002" });
  expect(await call("status")).toMatchObject({ loop: "stopped", counts: { uat: 1, todo: 2 }, asks: [] });

  await call("feedback", { id: "S-001", text: "Add a header" });
  expect(project.story("S-001").uat_feedback).toBe("Add a header");

  await call("edit_story", { id: "S-001", testing: ["command: make"] });
  await expect(call("edit_story", { id: "S-001", status: "done" })).rejects.toThrow("status");
  await expect(call("close_story", { id: "S-001" })).rejects.toThrow("has landed");
  expect(project.story("S-001")).toMatchObject({ status: "uat", trusted: false });
  expect(await call("move_story", { id: "S-002", move: "next" })).toContain("S-002 is 2 of 2 in todo");
  await call("block_story", { id: "B-001", reason: "Later" });
  await call("close_story", { id: "B-001" });
  expect(project.story("B-001").status).toBe("closed");
  await expect(call("feedback", { id: "S-002", text: "Early" })).rejects.toThrow("only a story at uat");
  await expect(call("resume")).rejects.toThrow("No loop is running");

  project.write({ [BACKLOG]: "stories: [" });
  await expect(call("status")).rejects.toThrow("backlog.yaml:1:");
});

test("a PRD is planned once, sets no story going, and waits for the operator", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const planner = gate();
  const model = await scriptedModel({ [PLANNER]: [[planner.step, plans(proposed("export"))]] });
  const { call } = await connect(project, { model });
  const prd = { prd: "Customers can export their orders." };

  const answers = Promise.all([call("submit_prd", prd), call("submit_prd", prd)]);
  await planner.reached;
  await expect(call("submit_prd", { prd: "Something else." })).rejects.toThrow("plan-1 is still being planned");
  await expect(call("resume")).rejects.toThrow("No loop is running");
  expect(await project.run("resume")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("takes no stories"),
  });
  planner.open();

  for (const answer of [...(await answers), await call("submit_prd", prd)])
    expect(answer).toMatch(/Build export.*ralph-tui plan plan-1/s);
  expect(model.briefs(undefined)).toHaveLength(1);
  expect(project.story("S-002")).toBeUndefined();
  expect((await call("status")).proposals).toMatchObject([{ id: "plan-1" }]);

  await project.run("plan plan-1 --yes");
  expect(project.story("S-002")).toMatchObject({ title: "Build export", trusted: false });
});

test("it pauses and resumes the operator's loop, where planning outlives the client and is not paid for twice", async () => {
  const project = newProject();
  const planner = gate();
  const model = await scriptedModel({ [PLANNER]: [[planner.step, plans(proposed("export"))]] });
  const loop = await startLoop(project, { model });
  const { client, call } = await connect(project);

  await call("resume");
  expect(loop.live().state).not.toBe("paused");
  await call("pause");
  expect((await call("status")).loop).toBe("paused");

  call("submit_prd", { prd: "Customers can export their orders." }).catch(() => {});
  await planner.reached;
  await client.close();
  const next = await connect(project);
  const again = next.call("submit_prd", { prd: "Customers can export their orders." });
  expect(await loop.send("propose", { source: "Customers can export their orders.", from: "mcp" })).toMatchObject({
    ok: false,
    message: expect.stringContaining("plan-1 is being made"),
  });
  planner.open();

  expect(await again).toContain("ralph-tui plan plan-1");
  expect(model.briefs(PLANNER)).toHaveLength(1);
});

test("a long run is answered before a client would give up, and a failed one says why", async () => {
  const { root } = newProject({ git: false });
  let end;
  const done = new Promise((resolve) => (end = resolve));
  const planning = new Proposer(
    {
      project: () => openProject({ cwd: root }),
      underway: async () => [],
      propose: async () => ({ id: "plan-1", done }),
    },
    1,
  );
  expect(await planning.submit("An idea.")).toContain("Call get_proposal");
  end("The key was refused.");
  await expect(planning.result("plan-1")).rejects.toThrow("The key was refused.");
});

test("it exits when its input ends", async () => {
  expect(await newProject({ git: false }).run("mcp")).toMatchObject({ exitCode: 0, all: "" });
});

test("the real Claude Code adds a story and reads the status", async () => {
  const project = newProject({ claude: true });
  const model = await scriptedModel({
    assistant: [[calls("mcp__ralph__add_story", { title: "Export" }), calls("mcp__ralph__status"), says("Added.")]],
  });
  const config = JSON.stringify({ mcpServers: { ralph: SERVER } });
  const flags = [
    "--mcp-config",
    config,
    "--strict-mcp-config",
    "--permission-mode",
    "default",
    "--allowedTools",
    "mcp__ralph",
  ];
  await spawnIn(project, "claude", ["-p", "Role: assistant\nAdd a story", ...flags], { model });

  expect(project.story("S-001")).toMatchObject({ title: "Export", trusted: false });
  expect(JSON.stringify(model.toolResults("assistant"))).toMatch(/Added S-001: Export.*counts.*todo/);
});
