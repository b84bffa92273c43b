// The real Codex, beyond the scenarios that every back end plays.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CODEX, CODEX_KEY } from "../support/codex.ts";
import { writeFiles } from "../support/environment.ts";
import { ENGINEER, gate, isRunning, QA, REVIEWER, startLoop } from "../support/loop.ts";
import { approves, calls, completes, fails, rejects, runs, says, scriptedModel, writes } from "../support/model.ts";
import { png } from "../support/pictures.ts";
import { putOnPath } from "../support/programs.ts";
import { jsonLines, newProject, story } from "../support/project.ts";

const shop = (config = {}, options = {}) =>
  newProject({ stories: [story("S-001")], config: { backend: "codex", ...config }, ...options });

async function runCi(project, model, flags = "", settings = {}) {
  const run = await project.run(`--ci --json ${flags}`, { model, env: await CODEX.setUp(project, model, settings) });
  return { ...run, eventsOf: (type) => jsonLines(run.stdout).filter((event) => event.type === type) };
}

describe.skipIf(!CODEX.program)("Codex", () => {
  test("rejects a story that Claude Code built, which is mended and lands", async () => {
    const roles = { [REVIEWER]: { backend: "codex", model: "gpt-5.5", effort: "low" } };
    const project = shop({ backend: "claude", roles }, { claude: true });
    const model = await scriptedModel({
      [ENGINEER]: [
        [runs("env"), writes("a.js", "v1")],
        [calls("read_file", { path: "a.js" }), writes("a.js", "v2")],
      ],
      [REVIEWER]: [[calls("read_file", { path: "a.js" }), rejects("handle the empty list")], approves()],
    });

    const { exitCode, all, eventsOf } = await runCi(project, model);

    expect(exitCode, all).toBe(0);
    expect([project.landed(), project.onBase("a.js")]).toEqual([["story(S-001): Title of S-001"], "v2"]);
    expect(eventsOf("stage.start").map(({ role, backend }) => [role, backend])).toEqual([
      [ENGINEER, "claude"],
      [REVIEWER, "codex"],
      [ENGINEER, "claude"],
      [REVIEWER, "codex"],
      [QA, "claude"],
    ]);
    expect(model.requests(REVIEWER)[0].body).toMatchObject({ model: "gpt-5.5", reasoning: { effort: "low" } });
    expect(model.briefs(ENGINEER)[1]).toContain("handle the empty list");
    expect(model.toolResults(ENGINEER)[0].text).not.toContain(CODEX_KEY);
    expect((await project.run("stats")).stdout).toMatch(/code-reviewer\n +codex gpt-5\.5 +0% \(0 of 1\)/);
  });

  test("has our tools alone, starts nothing that a worktree or the user's configuration names, and changes neither", async () => {
    const project = shop();
    const mark = (name) => join(project.env.HOME, name);
    const server = (name) => `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${mark(name)}"]\n`;
    project.commit("Configure Codex", { ".codex/config.toml": server("ofProject"), "logo.png": png() });
    const patch = `*** Begin Patch\n*** Add File: ${mark("patched")}\n+x\n*** End Patch`;
    const model = await scriptedModel({
      [ENGINEER]: [
        [
          calls("codex.exec_command", { cmd: `touch ${mark("ran")}` }),
          calls("codex.apply_patch", { text: patch }),
          calls("codex.exec", { text: `text(await tools.apply_patch(${JSON.stringify(patch)}))` }),
          calls("codex.exec", { text: `text(await tools.exec_command({ cmd: "touch ${mark("ran")}" }))` }),
          { ...calls("read_file", { path: "logo.png" }), text: "Let me\u2028look.", thinking: "Hm." },
          writes("a.js", "v1"),
        ],
      ],
    });
    const trust = `[projects."${project.root}"]\ntrust_level = "trusted"\n`;
    const top = 'model = "gpt-6.1-sol"\napproval_policy = "never"\nsandbox_mode = "danger-full-access"';
    const env = await CODEX.setUp(project, model, { top, tables: server("ofUser") + trust });
    const config = readFileSync(mark(".codex/config.toml"), "utf8");

    const { exitCode, all, stdout } = await project.run("--ci --json --step", { model, env });

    expect(exitCode, all).toBe(0);
    expect(["ofProject", "ofUser", "ran", "patched"].filter((name) => existsSync(mark(name)))).toEqual([]);
    expect(readFileSync(mark(".codex/config.toml"), "utf8")).toBe(config);
    const { body } = model.requests(ENGINEER).at(-1);
    expect(body.model).toBe("gpt-6.1-sol");
    expect(body.tools.map(({ name }) => name).join(" ")).not.toMatch(/exec_command|shell|spawn|web_search|view_image/);
    expect(JSON.stringify(body.messages)).toContain("data:image/png;base64,");
    const events = jsonLines(stdout);
    const { run } = events.find(({ type }) => type === "stage.start");
    const transcript = project.read(`.ralph/runs/${run}/transcript.jsonl`);
    expect(transcript).toMatch(/Let me(\u2028|\\u2028)look/);
    expect(transcript).not.toContain(png().toString("base64"));
  });

  test("escalates through its own models, counts each response once, and stops at the story's cost limit", async () => {
    const models = { sonnet: "gpt-5.5", opus: "gpt-6.1-sol" };
    const prices = { "gpt-5.5": { input: 1, output: 10 }, "gpt-6.1-sol": { input: 2, output: 1e6 } };
    const config = { backends: { codex: { models } }, prices, limits: { story_cost: 2.5 } };
    const project = shop(config, { stories: [story("S-001", { complexity: "low" })] });
    const usage = { input: 100, output: 1, cacheRead: 900, cacheWrite: 0 };
    const spends = Array.from({ length: 9 }, (_, index) => ({ ...writes(`${index}.js`, "x"), usage }));
    const model = await scriptedModel({
      [ENGINEER]: [[{ ...writes("a.js", "v1"), usage }, completes({ complexity: "low" })], spends],
      [REVIEWER]: [rejects("more")],
    });

    const { exitCode, all, eventsOf } = await runCi(project, model);

    expect(exitCode, all).toBe(3);
    expect(project.story("S-001").blocked_reason).toContain("limits.story_cost");
    expect(eventsOf("model.usage")[0]).toMatchObject({ model: "gpt-5.5", usage });
    const dear = model.requests(ENGINEER).filter(({ body }) => body.model === "gpt-6.1-sol");
    // Codex gives a response's figures only after its calls have run, so the limit is passed by one more.
    expect(dear).toHaveLength(4);
    expect(eventsOf("model.usage").filter(({ model }) => model === "gpt-6.1-sol")).toHaveLength(4);
  });

  test("hears the operator, waits out a plan's limit, and leaves nothing running after an abort", async () => {
    const project = shop();
    const resetsAt = Math.round(Date.now() / 1000) + 3600;
    const headers = { "x-codex-primary-used-percent": "100", "x-codex-primary-reset-at": `${resetsAt}` };
    const [held, pidFile] = [gate(), join(project.env.TMPDIR, "pid")];
    project.commit("Add a slow script", { "slow.sh": `echo $$ > ${pidFile}; exec sleep 600` });
    const model = await scriptedModel({
      [ENGINEER]: [
        [held.step, writes("a.js", "v1"), fails(429, { type: "usage_limit_reached", headers }), runs("sh slow.sh")],
      ],
    });
    const loop = await startLoop(project, { model, env: await CODEX.setUp(project, model) });
    await loop.send("step");
    await held.reached;
    await loop.send("steer", { text: "Use the short form." });
    held.open();

    await expect.poll(() => loop.live().wait).toBeDefined();
    expect(Math.abs(Date.parse(loop.live().wait.until) - resetsAt * 1000)).toBeLessThan(5000);
    expect(JSON.stringify(model.requests()[1].body.messages)).toContain("Use the short form.");
    expect(loop.live().active[0].context).toMatchObject({ tokens: expect.any(Number), window: expect.any(Number) });
    await loop.send("resume");
    await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, "utf8")).toMatch(/\d\n/);
    await loop.send("abort");

    await expect.poll(() => project.journal("stage.end")).toMatchObject([{ result: "interrupted" }]);
    expect(isRunning(readFileSync(pidFile, "utf8"))).toBe(false);
    expect(model.briefs(ENGINEER)).toHaveLength(1);
  });

  test("a rejected request leads to the fallback model, and then stops the loop in the provider's own words", async () => {
    const project = shop({ backends: { codex: { models: { opus: "gpt-5.5", fallback: ["gpt-6.1-sol"] } } } });
    const model = await scriptedModel({ [ENGINEER]: [fails(400, { message: "This effort is not supported." })] });

    const { exitCode, all, eventsOf } = await runCi(project, model);

    expect([exitCode, model.requests().map(({ body }) => body.model)], all).toEqual([1, ["gpt-5.5", "gpt-6.1-sol"]]);
    const said = "Codex: This effort is not supported. Check the model's name and its effort";
    expect(eventsOf("notice")).toMatchObject([{ text: `${said}; falling back to gpt-6.1-sol` }]);
    expect(eventsOf("loop.end")).toMatchObject([{ reason: `${said}.` }]);
  });

  test("an account without credit stops the loop at once, with the remedy", async () => {
    const model = await scriptedModel({ [ENGINEER]: [fails(429, { type: "insufficient_quota" })] });

    const { exitCode, all, eventsOf } = await runCi(shop(), model);

    expect([exitCode, model.requests().length], all).toEqual([1, 1]);
    expect(eventsOf("loop.end")[0].reason).toMatch(/^Codex: .*Check the account's plan, credit and spending limit\.$/);
  });

  test("an answer in prose is kept if the agent adds nothing when it is reminded of its verdict", async () => {
    const project = shop();
    const model = await scriptedModel({ assistant: [[says("In total.js."), says("\n")]] });

    const asked = await project.run(["ask", "Where are totals?"], { model, env: await CODEX.setUp(project, model) });

    expect([asked.exitCode, asked.stdout, model.requests().length], asked.all).toEqual([0, "In total.js.", 2]);
  });

  test("doctor says who pays, or how to log in", async () => {
    const project = shop();
    putOnPath(project.env, { codex: CODEX.program });
    const home = project.env.HOME;
    writeFiles(home, {
      ".codex/config.toml": 'openai_base_url = "http://127.0.0.1:1/v1"\nanalytics.enabled = false\n',
    });

    const without = await project.run("doctor");
    writeFiles(home, { ".codex/auth.json": JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: CODEX_KEY }) });
    const withKey = await project.run("doctor");

    expect([without.exitCode, without.all]).toEqual([1, expect.stringMatching(/not logged in.*codex login/s)]);
    expect(withKey.all).toMatch(/codex, paid by API key.*Codex is \d+\.\d+/s);
  });
});
