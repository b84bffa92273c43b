// The same scripts, through the real executable, on every built-in back end. Each agent run costs a program's start, so
// one story plays several scenarios.
import { rmSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { PLANNER, PRD, plans, proposed } from "../intake/samples.ts";
import { GEMINI, GEMINI_KEY, OPENCODE } from "../support/agents.ts";
import { CODEX, CODEX_KEY } from "../support/codex.ts";
import { DUMMY_KEY, writeFiles } from "../support/environment.ts";
import { ENGINEER, startLoop } from "../support/loop.ts";
import {
  approves,
  calls,
  completes,
  fails,
  rejects,
  runs,
  says,
  scriptedModel,
  together,
  writes,
} from "../support/model.ts";
import { jsonLines, newProject, story } from "../support/project.ts";

/** Inline code is asked about by default. */
const ASKED = `node -e "require('fs').writeFileSync('asked.txt', 'ran')"`;
const task = "Where is the total computed?";

/**
 * `key` is the variable that it signs in with, `small` its model for the lowest tier, and `idle` a limit in seconds that
 * its start stays under. One that `callsInTurn` makes the calls of a response one by one. One that `triesWithoutLogin`
 * has models that need none, so a missing one shows only at the first prompt.
 */
const BACKENDS = [
  { backend: "api", key: "ANTHROPIC_API_KEY", idle: 2, noLogin: /ANTHROPIC_API_KEY/ },
  { backend: "claude", key: "ANTHROPIC_API_KEY", idle: 6, noLogin: /not logged in.*claude auth login/ },
  {
    backend: "codex",
    agent: CODEX,
    key: "SCRIPTED_KEY",
    small: "gpt-5.5",
    idle: 6,
    noLogin: /not logged in.*SCRIPTED_KEY/,
  },
  {
    backend: "gemini",
    agent: GEMINI,
    key: "GEMINI_API_KEY",
    small: "gemini-3.1-flash-lite",
    idle: 15,
    callsInTurn: true,
    noLogin: /not logged in.*GEMINI_API_KEY/,
  },
  {
    backend: "opencode",
    agent: OPENCODE,
    key: "ANTHROPIC_API_KEY",
    small: "anthropic/claude-haiku-4-5",
    idle: 20,
    triesWithoutLogin: true,
    noLogin: /opencode auth login/,
  },
];

describe.for(BACKENDS)("on $backend", { timeout: 180_000 }, (row) => {
  const { backend, agent, key, small, idle, noLogin, callsInTurn, triesWithoutLogin } = row;
  beforeEach(({ skip }) => skip(Boolean(agent) && !agent.program, `${backend} is not installed`));

  // Another agent can call only the tools that are listed.
  const explores = agent ? calls("delegate", { role: "explore", task }) : calls("explore_codebase", { task });
  const shop = ({ config = {}, files = {} } = {}) => {
    const own = small && { backends: { [backend]: { models: { haiku: small } } } };
    return newProject({ stories: [story("S-001")], claude: !agent, config: { ...own, ...config }, files });
  };

  async function runCi(project, model, { flags = "", env = {} } = {}) {
    const own = await agent?.setUp(project, model);
    const run = await project.run(`--ci --json --backend ${backend} ${flags}`, { model, env: { ...own, ...env } });
    const events = jsonLines(run.stdout);
    return { ...run, events, eventsOf: (type) => events.filter((event) => event.type === type) };
  }

  test("a story with todos, a sub-agent, an ask under --yes and a rejection lands", async () => {
    const project = shop();
    const todos = [{ content: "Write a.js", status: "in_progress" }];
    const model = await scriptedModel({
      [ENGINEER]: [
        [calls("todo_write", { todos }), explores, runs(ASKED), writes("a.js", "v1")],
        [calls("read_file", { path: "a.js" }), writes("a.js", "v2")],
      ],
      explore: [[calls("list_files", { pattern: "**/*" }), completes({ summary: "In total.js." })]],
      "code-reviewer": [rejects("handle the empty list"), approves()],
    });

    const { exitCode, all, events, eventsOf } = await runCi(project, model, { flags: "--yes" });

    expect(exitCode, all).toBe(0);
    expect(project.landed()).toEqual(["story(S-001): Title of S-001"]);
    expect([project.onBase("a.js"), project.onBase("asked.txt")]).toEqual(["v2", "ran"]);
    expect(project.story("S-001").status).toBe("uat");
    expect(model.briefs(ENGINEER)[1]).toContain("handle the empty list");
    expect(model.toolResults(ENGINEER)[1].text).toContain("In total.js.");
    expect(eventsOf("todos.changed")).toMatchObject([{ story: "S-001", todos }]);
    expect(eventsOf("permission.ask")).toMatchObject([{ tool: "run_command", input: { command: ASKED } }]);
    expect(eventsOf("permission.answer")).toMatchObject([{ answer: "once", by: "--yes" }]);

    const position = (type) => events.findIndex((event) => event.type === type);
    expect(events[position("loop.start")]).toMatchObject({ backend, billing: "API key" });
    expect(position("loop.start")).toBeLessThan(position("stage.start"));
    expect(new Set(eventsOf("model.usage").map((event) => event.model))).toContain(small ?? "claude-haiku-5-5");
  });

  test("three asks at once queue up, outwait the idle limit, and are answered from another terminal", async () => {
    const files = { ".env": "first\n", ".env.test": "second\n", ".env.local": "third\n" };
    const project = shop({ files, config: { backend, limits: { idle: `${idle}s` } } });
    const reads = Object.keys(files).map((path) => calls("read_file", { path }));
    const model = await scriptedModel({ [ENGINEER]: [[together(...reads), writes("a.js", "v1")]] });
    const loop = await startLoop(project, { model, env: await agent?.setUp(project, model) });
    await loop.send("step");

    await expect.poll(() => loop.live().asks).toHaveLength(callsInTurn ? 1 : 3);
    const askAbout = (file) => loop.live().asks.find(({ input }) => input.path === file);
    async function answer(file, ...words) {
      await expect.poll(() => askAbout(file)).toBeDefined();
      await project.run([...words, askAbout(file).id]);
    }
    const [early, late] = callsInTurn ? [".env", ".env.local"] : [".env.local", ".env"];
    await answer(early, "approve");
    await answer(".env.test", "deny", "--reason", "use the fixture");
    await expect.poll(() => Date.now() - Date.parse(askAbout(late)?.askedAt)).toBeGreaterThan(idle * 1000 + 1000);
    expect([loop.live().asks.map(({ input }) => input.path), model.requests().length]).toEqual([[late], 1]);
    await project.run("approve");
    await expect.poll(() => project.story("S-001").status).toBe("review");

    const shown = model.toolResults(ENGINEER).map(({ text }) => /first|second|third|use the fixture/.exec(text)?.[0]);
    expect(shown.slice(0, 3).sort()).toEqual(["first", "third", "use the fixture"]);
    expect(project.journal("stage.start")).toHaveLength(1);
  });

  test("denials hold against the user's allow rules, in a sub-agent and in a search, and `env` shows no key", async () => {
    const allowing = JSON.stringify({
      permissions: { allow: ["Bash(git *)", "Bash(env)", "Read(*.txt)", "Edit", "Write"] },
    });
    const project = shop({
      config: { permissions: { deny: ["Read(secret.txt)"] } },
      files: {
        "secret.txt": "classified\n",
        "public.txt": "unclassified\n",
        ".claude/settings.json": allowing,
        ".claude/agents/explore.md": "---\nname: explore\ndescription: Looks\ntools: Read, Bash\n---\nLook around.",
        ".env": "FROM_DOTENV=classified\n",
      },
    });
    writeFiles(project.env.HOME, { ".claude/settings.json": allowing });
    const model = await scriptedModel({
      [ENGINEER]: [
        [
          runs("env"),
          runs(ASKED),
          runs("git branch mine"),
          writes("CHANGELOG.md", "mine"),
          explores,
          writes("a.js", "v1"),
          calls("search_files", { pattern: "classified" }),
        ],
      ],
      explore: [[calls("read_file", { path: "secret.txt" }), runs("git branch theirs")]],
    });
    const env = { RALPH_DISCORD_WEBHOOK: "http://127.0.0.1:1/hook-secret" };

    const { exitCode, all, eventsOf } = await runCi(project, model, { flags: "--step", env });

    expect(exitCode, all).toBe(0);
    const [engineer, explorer] = [ENGINEER, "explore"].map((role) => model.toolResults(role));
    expect(engineer.map(({ isError }) => isError)).toEqual([false, true, true, true, false, false, false]);
    expect(engineer[6].text).toBe("public.txt:1:unclassified");
    expect(explorer.map(({ isError }) => isError)).toEqual([true, true]);
    const denied = eventsOf("permission.decision").flatMap(({ action, subject }) => (action === "deny" ? subject : []));
    // With our tools a sub-agent has no command tool to be denied.
    const inSubagent = backend === "claude" ? ["secret.txt", "git branch theirs"] : ["secret.txt"];
    expect(denied).toEqual(["git branch mine", "CHANGELOG.md", ...inSubagent]);
    expect(eventsOf("permission.answer")).toMatchObject([{ answer: "deny", by: "nobody" }]);
    expect(project.git("branch", "--format=%(refname:short)")).toBe("S-001\nmain");
    expect(project.git("diff", "--name-only", "main...S-001")).toBe("a.js");
    expect(engineer[0].text).toContain(`HOME=${project.env.HOME}`);
    expect(engineer[0].text).not.toMatch(new RegExp(`${DUMMY_KEY}|${CODEX_KEY}|${GEMINI_KEY}|hook-secret|FROM_DOTENV`));
  });

  test("an agent that only talks is reminded once, and nothing lands", async () => {
    const project = shop({ config: { limits: { attempts: 1 } } });
    const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "v1"), says("All done! Which tax table?")]] });

    const { exitCode, all } = await runCi(project, model);

    expect(exitCode, all).toBe(3);
    expect(model.requests().map(({ role }) => role)).toEqual([ENGINEER, ENGINEER, ENGINEER]);
    expect(project.landed()).toEqual([]);
    expect(project.story("S-001")).toMatchObject({
      status: "blocked",
      blocked_reason: expect.stringContaining("Which tax table?"),
    });
  });

  test("a bad key stops the loop with the remedy, and costs no attempt", async () => {
    const project = shop({ config: { limits: { attempts: 1 } } });
    const model = await scriptedModel({ [ENGINEER]: [fails(401), writes("a.js", "v1")] });

    const bad = await runCi(project, model);
    expect([bad.exitCode, model.requests().length], bad.all).toEqual([1, 1]);
    expect(bad.events.at(-1)).toMatchObject({
      type: "loop.end",
      reason: expect.stringMatching(`401.*${key}`),
    });
    expect(bad.eventsOf("provider.wait")).toEqual([]);

    const mended = await runCi(project, model, { flags: "--step" });
    expect(mended.eventsOf("stage.start")).toMatchObject([{ attempt: bad.eventsOf("stage.start")[0].attempt }]);
    expect(project.story("S-001").status).toBe("review");
  });

  test("a key in the project's .env is never used", async () => {
    const project = shop({ files: { ".env": `${key}=${DUMMY_KEY}\n` } });
    const model = await scriptedModel();

    const { exitCode, all } = await runCi(project, model, { env: { [key]: undefined } });

    expect([exitCode, model.requests()]).toEqual([1, []]);
    expect(all).toMatch(noLogin);
    expect(project.story("S-001").status).toBe(triesWithoutLogin ? "in_progress" : "todo");
  });

  // On api and claude, these commands have tests of their own.
  if (!agent) return;

  test("init --research, plan and ask come to their ends, and results reach the model whole", async () => {
    // Left alone, Gemini CLI fails on JSON that is no object, and agents cut a long result in the middle.
    const files = { "sizes.json": "[1, 2]", "long.txt": `${"語".repeat(49)}\n`.repeat(1200) };
    const project = shop({ files, config: { context: { max_tool_output: 70_000 } } });
    rmSync(project.path("agent"), { recursive: true });
    project.git("commit", "--quiet", "--all", "--message", "No backlog");
    const [reads, readsLong] = Object.keys(files).map((path) => calls("read_file", { path }));
    const model = await scriptedModel({
      onboarder: [[reads, completes({ documents: [{ name: "PRD.md", content: "A shop." }] })]],
      [PLANNER]: [[reads, plans(proposed("csv", { epic: "Export", workflow: "light" }))]],
      assistant: [[reads, readsLong, writes("b.js", "new"), completes({ summary: "Added b.js." })]],
    });
    const env = await agent.setUp(project, model);
    const run = (...words) => project.run([...words, "--backend", backend], { model, env });

    const studied = await run("init", "--research", "--yes");
    const planned = await run("plan", "Customers can export orders", "--yes");
    const asked = await run("ask", "Add b.js");

    expect([studied.exitCode, project.read("agent/PRD.md")], studied.all).toEqual([0, "A shop.\n"]);
    expect([planned.exitCode, project.read("agent/prds/export-orders.md").trim()], planned.all).toEqual([0, PRD]);
    expect(planned.stdout).toMatch(/Added S-\d+ +Build csv/);
    expect([asked.exitCode, asked.stdout, project.git("show", "ask-1:b.js")]).toEqual([0, "Added b.js.", "new"]);
    for (const role of ["onboarder", PLANNER, "assistant"])
      expect(model.toolResults(role)[0]).toMatchObject({ text: "[1, 2]", isError: false });
    expect(model.toolResults("assistant")[1].text === files["long.txt"], "the long result is whole").toBe(true);
  });
});
