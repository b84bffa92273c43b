import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { apiBackend } from "../../src/agent/api/backend.ts";
import { startModelServer } from "../../src/clients/demo/model-server.ts";
import { createSample, demoEnvironment } from "../../src/clients/demo/sample.ts";
import { demoReply } from "../../src/clients/demo/script.ts";
import { processInfo } from "../../src/process/processes.ts";
import { Shell } from "../../src/process/shell.ts";
import { readConfig } from "../../src/project/config.ts";
import { loadRole } from "../../src/project/roles.ts";
import { requestBrief } from "../../src/stage/ad-hoc-brief.ts";
import { cleanEnvironment, DUMMY_KEY, REPOSITORY, temporaryFolder, writeFiles } from "../support/environment.ts";
import { recordingHost, runRequest } from "../support/host.ts";
import { scriptedModel } from "../support/model.ts";
import { jsonLines, newProject } from "../support/project.ts";
import { openTerminal } from "../support/terminal.ts";

/** Packs a copy, so that the build which packing runs cannot pull dist/ from under other tests. */
function installedPackage() {
  const [copy, prefix] = [temporaryFolder(), temporaryFolder()];
  cpSync(REPOSITORY, copy, {
    recursive: true,
    filter: (path) => !["node_modules", ".git", "cache"].includes(basename(path)),
  });
  writeFiles(copy, { "bin/prepare.js": "" });
  // With --install-links npm packs the folder and installs the package, instead of linking to it.
  execFileSync("npm", ["install", "--global", "--install-links", "--prefix", prefix, copy], {
    env: cleanEnvironment(),
  });
  rmSync(copy, { recursive: true });
  return join(prefix, "bin/ralph-tui");
}

describe("demo", () => {
  test("installed from its package, shows the whole path, with none of the user's keys, agents or git settings", async () => {
    const user = newProject({ git: false });
    const usersModel = await scriptedModel();
    const { HOME } = user.env;
    const trap = `#!/bin/sh\ntouch '${HOME}/used'\nexit 1\n`;
    writeFiles(HOME, {
      "bin/claude": trap,
      "hooks/pre-commit": trap,
      ".gitconfig": `[core]\nhooksPath = ${HOME}/hooks\n[commit]\ngpgSign = true\n`,
    });
    const before = readdirSync(HOME);

    const { exitCode, stderr, all } = await user.run("demo --ci --dir sample", {
      model: usersModel,
      executable: installedPackage(),
    });

    expect(exitCode, all).toBe(0);
    expect(stderr).toBe("");
    expect(all).toContain("every story has landed");
    expect(all).not.toMatch(/warning/i);
    expect(all).toContain("model is scripted");
    expect(all).toContain(`The sample is in ${user.path("sample")}.`);
    expect(all).toMatch(
      /S-001 +✓ check: .*\n.*✗ new tests on the base: .*\n.*The new tests fail on the base, and pass with the story/,
    );
    expect(usersModel.requests()).toEqual([]);
    expect(readdirSync(HOME)).toEqual(before);
    expect(readdirSync(user.env.TMPDIR)).toEqual([]);

    const journal = jsonLines(user.read("sample/.ralph/journal.jsonl"));
    const ofType = (type) => journal.filter((event) => event.type === type);
    expect(ofType("loop.start")).toMatchObject([{ backend: "api", project: "shop (scripted model)" }]);
    expect(ofType("stage.end").filter(({ verdict }) => verdict?.verdict === "rejected")).toHaveLength(1);
    expect(ofType("permission.ask")).toMatchObject([{ role: "qa-expert" }]);
    expect(ofType("context.compacted")).toMatchObject([{ story: "S-002" }]);
    expect(parse(user.read("sample/agent/backlog.yaml")).stories).toMatchObject([{ status: "uat" }, { status: "uat" }]);
    expect(user.git("-C", "sample", "log", "-2", "--format=%s").split("\n")).toEqual([
      "story(S-002): Report sales by customer",
      "story(S-001): Export orders as CSV",
    ]);
    expect(user.git("-C", "sample", "status", "--porcelain")).toBe("");
    const sales = execFileSync("node", ["bin/shop.js", "sales"], { cwd: user.path("sample"), env: user.env });
    expect(String(sales)).toContain('total\n"Nuts, Bolts & Co",99.00\n');
  });

  test("removes its temporary sample when it is stopped halfway", async () => {
    const user = newProject({ git: false });
    const demo = user.run("demo --ci");
    let printed = "";
    demo.stdout.on("data", (chunk) => {
      printed += chunk;
    });
    await expect.poll(() => printed).toContain("fullstack-developer starts");
    expect(readdirSync(user.env.TMPDIR)).not.toEqual([]);
    demo.kill("SIGTERM");

    expect((await demo).exitCode).toBe(143);
    expect(readdirSync(user.env.TMPDIR)).toEqual([]);
  });

  test("on the screen says that it is scripted, and leaves no loop or worktree behind", async () => {
    const user = newProject({ git: false });
    const terminal = openTerminal(user, { args: ["demo", "--dir", "sample"] });
    await terminal.sees("paused", "scripted model");
    terminal.press(" ");
    await terminal.sees("list_files");
    const { pid } = JSON.parse(user.read("sample/.ralph-temp/loop.json")).session;
    terminal.press("q");
    await terminal.sees("Leave the loop running");
    terminal.press("l");

    expect(await terminal.exited).toBe(0);
    expect(processInfo(pid)).toBeUndefined();
    expect(user.git("-C", "sample", "worktree", "list").split("\n")).toHaveLength(1);
    expect(readdirSync(user.env.TMPDIR)).toEqual([]);
  });

  test.each([
    ["demo --ci --dir agent", "is not empty"],
    ["demo --ci --dir agent/backlog.yaml", "it is a file"],
    ["demo --dir sample", "needs a terminal"],
  ])("`%s` is refused, and nothing is written", async (args, cause) => {
    const user = newProject({ git: false });
    const { exitCode, stderr } = await user.run(args);

    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(readdirSync(user.root, { recursive: true })).toEqual(["agent", "agent/backlog.yaml"]);
    expect(readdirSync(user.env.TMPDIR)).toEqual([]);
  });

  test("without git, it asks for the version that the README does", async () => {
    const [version] = readFileSync(join(REPOSITORY, "README.md"), "utf8").match(/git [\d.]+ or later/);

    await expect(createSample(temporaryFolder(), { PATH: temporaryFolder() })).rejects.toThrow(version);
  });

  test("inherits only what it lists", () => {
    const user = { TERM: "xterm", ANTHROPIC_API_KEY: DUMMY_KEY, RALPH_DISCORD_WEBHOOK: DUMMY_KEY, LATER: DUMMY_KEY };
    const env = demoEnvironment(user, "/home", "http://127.0.0.1:1");

    expect(env.TERM).toBe("xterm");
    expect(Object.values(env)).not.toContain(DUMMY_KEY);
  });
});

describe("the demo's script", () => {
  /** Runs one role on the sample, as the loop would. */
  async function sample() {
    const root = temporaryFolder();
    const env = cleanEnvironment();
    await createSample(root, env);
    const model = await startModelServer(demoReply);
    onTestFinished(model.close);
    const backend = apiBackend({
      apiKey: DUMMY_KEY,
      baseUrl: model.url,
      shell: new Shell(env),
      config: readConfig(root),
    });
    async function play(name, story, text = "", host = recordingHost()) {
      const brief = `Role: ${name}\n${story && `Story: ${story}\n`}\n${text}`;
      const request = runRequest({ role: loadRole(root, name), story, brief, worktree: root });
      const { verdict } = await backend.run(request, host);
      const said = host.eventsOf("agent.text").map((event) => event.text);
      return { ...verdict, said: said.join("") };
    }
    return { root, play, notes: () => (existsSync(join(root, "notes")) ? readdirSync(join(root, "notes")) : []) };
  }

  test("judges by the code, takes steering, and survives a stage that is run twice", async () => {
    const { root, play } = await sample();
    await play("fullstack-developer", "S-001");
    const { feedback } = await play("code-reviewer", "S-001");
    await play("fullstack-developer", "S-001", feedback);
    const mended = readFileSync(join(root, "src/csv.js"), "utf8");
    const host = recordingHost({ beforeCall: async () => void (++host.turns === 2 && host.steer("Use tabs")) });
    const again = await play("fullstack-developer", "S-001", feedback, host);

    expect(again.said).toContain("> Use tabs");
    expect(readFileSync(join(root, "src/csv.js"), "utf8")).toBe(mended);
    expect(await play("code-reviewer", "S-001")).toMatchObject({ verdict: "approved" });
    expect(await play("qa-expert", "S-001")).toMatchObject({ verdict: "approved", not_checked: [] });
  });

  test("meets feedback and added stories with a note, and says that it does", async () => {
    const { root, play, notes } = await sample();
    writeFiles(root, { "CHANGELOG.md": "### S-001: Export orders as CSV\n" });

    expect((await play("fullstack-developer", "S-001", "Add a date")).summary).toMatch(/scripted.*your feedback/);
    expect((await play("fullstack-developer", "S-009")).summary).toMatch(/scripted.*this story/);
    expect(notes()).toHaveLength(2);
    expect(await play("code-reviewer", "S-001", `notes/${notes()[0]}`)).toMatchObject({ verdict: "approved" });
  });

  test("has an answer for the debugger and the auditor", async () => {
    const { play } = await sample();
    expect((await play("debugger", "S-001")).summary).toMatch(/scripted.*none fails/);
    expect(await play("security-auditor", "S-001")).toMatchObject({
      verdict: "approved",
      summary: expect.stringContaining("unread"),
    });
  });

  test("answers a question from the code, and changes a file only when asked to", async () => {
    const { play, notes } = await sample();

    expect((await play("assistant", "", requestBrief("Where is toFixed called?", ""))).summary).toContain(
      "src/money.js:1:",
    );
    expect(notes()).toEqual([]);
    await play("assistant", "", requestBrief("Add a refund command", ""));
    expect(notes()).toHaveLength(1);
  });
});
