// An agent that the user adds under `backends`, played by the small one in test/support.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HAS_BUBBLEWRAP, withBubblewrap } from "../sandbox/world.ts";
import { REPOSITORY, writeFiles } from "../support/environment.ts";
import { ENGINEER, gate, REVIEWER, startLoop } from "../support/loop.ts";
import { approves, calls, runs, says, scriptedModel, writes } from "../support/model.ts";
import { jsonLines, newProject, story } from "../support/project.ts";

const KEY = "mine-dummy-key-for-tests-0123456789";
const AGENT = ["node", join(REPOSITORY, "test/support/acp-agent.js")];
const quietly = (command) => calls("quietly", { command });
const reaching = (model) => ({ env: { MINE_URL: model.url, MINE_KEY: KEY } });

function shop({ command = AGENT, files = {}, provider = undefined, ...config } = {}) {
  const backends = { mine: { command, env: ["MINE_KEY"], provider } };
  return newProject({ stories: [story("S-001")], config: { backend: "mine", backends, ...config }, files });
}

test("it keeps its tools, its asks are judged, it is steered, and the start says what is unguarded", async () => {
  const project = shop({
    permissions: { deny: ["Read(secret.txt)"] },
    files: { "secret.txt": "classified\n" },
    checks: ['test -z "$MINE_KEY"'],
  });
  const steered = gate();
  const entries = [{ content: "Write a.js", status: "in_progress", priority: "high" }];
  const model = await scriptedModel({
    [ENGINEER]: [
      [
        calls("plan", { entries }),
        calls("read_file", { path: "secret.txt" }),
        runs("git branch mine"),
        writes("../outside.txt", ""),
        says("I am stuck."),
        quietly("echo $MINE_KEY"),
        steered.step,
        runs("ls"),
        writes("a.js", "v1"),
      ],
    ],
    [REVIEWER]: [[calls("submit_verdict", { verdict: "fine" }), approves()]],
  });

  const child = project.run("--ci --json", reaching(model));
  await steered.reached;
  await project.run(["steer", "Keep the old flag"]);
  steered.open();
  const { exitCode, all, stdout } = await child;

  expect(exitCode, all).toBe(0);
  expect(project.onBase("a.js")).toBe("v1");
  const events = jsonLines(stdout);
  const eventsOf = (type) => events.filter((event) => event.type === type);
  const warning = events.findIndex(({ text }) => /sandbox is off.*without asking is unguarded/.test(text));
  expect(events.slice(warning).filter(({ type }) => type === "stage.start")).toHaveLength(3);
  expect(eventsOf("permission.decision").map(({ action, tool }) => `${action} ${tool}`)).toEqual(
    expect.arrayContaining(["deny read_file", "deny run_command", "allow edit_file"]),
  );
  expect(model.toolResults(ENGINEER).slice(1, 4)).toEqual(Array(3).fill({ text: "Refused", isError: true }));
  const { tools, messages } = model.requests(ENGINEER).at(-1).body;
  expect(tools.map(({ name }) => name)).toEqual([
    "run_command",
    "quietly",
    "read_file",
    "write_file",
    "submit_verdict",
  ]);
  expect(JSON.stringify(messages)).toMatch(/These calls were refused.*git branch mine: .*Keep the old flag/);
  expect(eventsOf("todos.changed")).toMatchObject([{ todos: [{ content: "Write a.js", status: "in_progress" }] }]);
  expect(eventsOf("tool.start").filter(({ tool }) => tool === "submit_verdict")).toHaveLength(4);
  expect(eventsOf("model.usage")).toEqual([]);
  expect(all).not.toContain(KEY);
});

test.skipIf(!HAS_BUBBLEWRAP)(
  "all of it runs in the sandbox, from where it reaches its model and gives its verdict",
  async () => {
    const model = await scriptedModel({
      [ENGINEER]: [
        [
          () => [quietly(`cat ${project.env.HOME}/.ssh/key`), quietly(`touch ${project.path("escaped")}`)],
          writes("a.js", "v1"),
        ],
      ],
    });
    const sandbox = { mode: "required", read: [REPOSITORY], host_ports: [Number(new URL(model.url).port)] };
    const project = withBubblewrap(shop({ sandbox }));
    writeFiles(project.env.HOME, { ".ssh/key": "private" });

    const { exitCode, all } = await project.run("--ci", reaching(model));

    expect(exitCode, all).toBe(0);
    expect([project.onBase("a.js"), project.has("escaped")]).toEqual(["v1", false]);
    expect(model.toolResults(ENGINEER).map(({ isError }) => isError)).toEqual([true, true, false]);
    expect(model.requests()[0].headers["x-api-key"]).toBe(KEY);
    expect(all).not.toContain("unguarded");
  },
);

test.for(["off", "required"])(
  "with its provider named it holds only a stand-in for its key, with the sandbox %s",
  async (mode, { skip }) => {
    skip(mode === "required" && !HAS_BUBBLEWRAP);
    const looks = [quietly("echo $MINE_KEY"), quietly("cat /proc/$PPID/environ")];
    const model = await scriptedModel({ [ENGINEER]: [[...looks, writes("a.js", "v1")]] });
    const provider = { url: model.url, variable: "MINE_URL" };
    const project = withBubblewrap(shop({ provider, sandbox: { mode, network: "none", read: [REPOSITORY] } }));

    const { exitCode, all } = await project.run("--ci", { env: { MINE_KEY: KEY } });

    expect(exitCode, all).toBe(0);
    expect(project.onBase("a.js")).toBe("v1");
    expect(new Set(model.requests().map(({ headers }) => headers["x-api-key"]))).toEqual(new Set([KEY]));
    const [own, agents] = model.toolResults(ENGINEER).map(({ text }) => text);
    expect(own.trim()).toMatch(/^[\w-]{36}$/);
    expect(agents).toContain(`MINE_KEY=${own.trim()}`);
    expect(agents).not.toContain(KEY);
    expect(all).not.toContain("is given MINE_KEY");
  },
);

test.each([undefined, ""])("with its provider named and the key %j, it is not started", async (MINE_KEY) => {
  const project = shop({ command: ["false"], provider: { url: "http://127.0.0.1/v1", variable: "MINE_URL" } });

  const { exitCode, all } = await project.run("--ci", { env: { MINE_KEY } });

  expect([exitCode, all]).toEqual([1, expect.stringContaining("mine has no key for its provider. Export MINE_KEY")]);
});

test("if it reads its provider's address from another variable, the wait says so", async () => {
  const model = await scriptedModel();
  const project = shop({ provider: { url: model.url, variable: "MINE_ADDRESS" } });

  await startLoop(project, { env: { MINE_KEY: KEY } }, "--ci --json");

  await expect.poll(() => project.journal("provider.wait")[0]?.reason).toContain("reads the `variable`");
});

test("the cost that it reports meets the story's limit", async () => {
  const project = shop({ command: [...AGENT, "--dollars"], limits: { story_cost: 2.5 } });
  const model = await scriptedModel({ [ENGINEER]: [[1, 2, 3, 4, 5, 6].map((n) => writes(`${n}.js`, ""))] });

  const { exitCode, all } = await project.run("--ci", reaching(model));

  expect(exitCode, all).toBe(3);
  expect(project.story("S-001").blocked_reason).toContain("$2.50");
  expect(project.git("diff", "--name-only", "main...S-001")).toBe("1.js\n2.js\n3.js");
});

test("one that never asks is interrupted during a pause, and goes on after it", async () => {
  const project = shop();
  const paused = gate();
  const busy = [quietly("true"), quietly("sleep 1.1"), ...Array(8).fill(quietly("true"))];
  const model = await scriptedModel({ [ENGINEER]: [[paused.step, ...busy, writes("a.js", "v1")]] });

  const child = project.run("--ci", reaching(model));
  await paused.reached;
  await project.run("pause");
  paused.open();
  const [run] = readdirSync(project.path(".ralph/runs"));
  await expect.poll(() => project.read(`.ralph/runs/${run}/transcript.jsonl`)).toContain("cancelled");
  await project.run("resume");
  const { exitCode, all } = await child;

  expect(exitCode, all).toBe(0);
  expect(project.onBase("a.js")).toBe("v1");
  expect(JSON.stringify(model.requests(ENGINEER).at(-1).body)).toContain("Go on from where you were");
});

test("one that works on after its verdict is stopped, and the verdict stands", async () => {
  const project = shop({ command: [...AGENT, "--dollars"] });
  const blocks = calls("submit_verdict", { verdict: "blocked", summary: "Stuck", blocked_reason: "Which tax?" });
  const model = await scriptedModel({
    [ENGINEER]: [[() => [blocks, quietly("true")], ...Array(12).fill(quietly("true"))]],
  });

  const { exitCode, all } = await project.run("--ci", reaching(model));

  expect(exitCode, all).toBe(3);
  expect(project.story("S-001").blocked_reason).toContain("Which tax?");
  expect(model.requests(ENGINEER).length).toBeLessThanOrEqual(4);
});

test("its key is kept from the checks while another back end runs the story", async () => {
  const project = shop({ backend: "api", checks: ['test -z "$MINE_KEY"'] });
  const model = await scriptedModel();

  const { exitCode, all } = await project.run("--ci", { model, ...reaching(model) });

  expect(exitCode, all).toBe(0);
});

test("a cost that it does not report is unknown everywhere, and never zero", async () => {
  const project = shop();

  const { exitCode, all } = await project.run("--ci", reaching(await scriptedModel()));

  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/did not say what this run cost[\s\S]*Cost: unknown/);
  const [shown, stats] = [await project.run("show S-001"), await project.run("stats")];
  expect(shown.stdout).toContain("cost unknown");
  expect(stats.stdout).toMatch(/mine default +100% \(1 of 1\) +unknown/);
  expect([all, shown.stdout, stats.stdout].join("\n")).not.toContain("$0.00");
  expect(JSON.parse((await project.run("show S-001 --json")).stdout).cost_unknown).toBe(true);
});

test.each([
  ["a login", AGENT, { MINE_KEY: KEY }, 0, /mine is 1\.2\.3[\s\S]*unguarded[\s\S]*given MINE_KEY.*provider/],
  ["no login", AGENT, {}, 1, /mine is not logged in.*Export MINE_KEY.*`backends\.mine\.env`/],
  ["a program that ends", ["sh", "-c", "echo no such flag >&2; exit 2"], {}, 1, /exit code 2: no such flag/],
])("doctor tells of %s", async (_, command, env, exit, words) => {
  const { exitCode, all } = await shop({ command, checks: [] }).run("doctor", { env });

  expect([exitCode, all]).toEqual([exit, expect.stringMatching(words)]);
});

test.skipIf(!HAS_BUBBLEWRAP)(
  "doctor tries it in the sandbox too, and names the key for what it lacks there",
  async () => {
    const project = withBubblewrap(
      shop({ command: ["sh", "-c", "cat ~/.mine/settings"], sandbox: { mode: "required" } }),
    );
    writeFiles(project.env.HOME, { ".mine/settings": "" });

    const { exitCode, all } = await project.run("doctor");

    expect([exitCode, all]).toEqual([1, expect.stringContaining("`sandbox.read: [~/.mine/settings]`")]);
  },
);
