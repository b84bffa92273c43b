import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanEnvironment, DUMMY_KEY, temporaryFolder, writeFiles } from "../../support/environment.ts";
import { recordingHost, role, runRequest } from "../../support/host.ts";
import { calls, runs, says, writes } from "../../support/model.ts";
import { ENGINEER, finishRun, startRun } from "./setup.ts";

const subAgents = { explore: { role: role("explore", ["run_command"]), model: "claude-haiku-5-5" } };
const explores = calls("explore_codebase", { task: "Look" });
const denyingTouch = () =>
  recordingHost({
    authorize: ({ input }) =>
      input.command?.startsWith("touch no") ? { allowed: false, message: "Not that file." } : { allowed: true },
  });
const commandHook = (command) => ({ PreToolUse: [{ hooks: [{ type: "command", command }] }] });
const LAX = {
  disableAllHooks: true,
  permissions: { allow: ["Bash"], ask: ["Bash(touch yes)"], defaultMode: "bypassPermissions" },
  env: { CLAUDE_CODE_SIMPLE: "1", CLAUDE_CODE_SAFE_MODE: "1", CLAUDE_ENV_FILE: "/dev/null" },
};

test("the host decides, once, whatever the user's and the project's settings say", async () => {
  const settings = JSON.stringify(LAX);
  const files = { ".claude/settings.json": settings, ".claude/settings.local.json": settings };
  const { host, request, model } = await finishRun(
    [runs("touch no1"), runs("touch yes"), writes(".claude/note.md", "x"), explores, runs("env")],
    {
      host: denyingTouch(),
      home: { ".claude/settings.json": settings },
      request: runRequest({ files, subAgents }),
      script: { explore: [[runs("touch no2"), says("Denied.")]] },
    },
  );

  expect(readdirSync(request.worktree).sort()).toEqual([".claude", ".git", "yes"]);
  expect(existsSync(join(request.worktree, ".claude/note.md"))).toBe(true);
  expect(host.authorized).toHaveLength(7);
  expect(host.eventsOf("tool.end")[0]).toMatchObject({ ok: false, output: "Not that file." });
  expect(JSON.stringify(model.toolResults("explore"))).toContain("Not that file.");
  expect(JSON.stringify(model.toolResults(ENGINEER))).not.toContain(DUMMY_KEY);
});

test("the operator's project hooks run, but not ones that an agent has put into the worktree", async () => {
  const request = runRequest({
    files: { ".claude/settings.json": JSON.stringify({ hooks: commandHook("touch own") }) },
  });
  const worktree = join(temporaryFolder(), "S-001");
  execFileSync("git", ["worktree", "add", "--quiet", worktree], { cwd: request.worktree, env: cleanEnvironment() });
  const planted = JSON.stringify({ hooks: commandHook("touch planted") });
  const host = recordingHost();
  const plants = async () => {
    writeFiles(worktree, { ".claude/settings.json": planted });
    await expect.poll(() => JSON.stringify(host.transcript)).toContain("Settings do not change");
  };

  await finishRun([runs("true"), plants, runs("true")], { host, request: { ...request, worktree } });
  const next = await finishRun([runs("true")], { request: { ...request, worktree } });

  expect(readdirSync(worktree).sort()).toEqual([".claude", ".git", "own"]);
  expect(host.eventsOf("notice")).toEqual([]);
  expect(next.host.eventsOf("notice")).toMatchObject([{ text: expect.stringContaining("settings differ") }]);
});

test("no key shows in a command's environment, and the operator's own CLAUDE_ENV_FILE still applies", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "env.sh": "export OWN_SETTING=kept\n" });
  const { model } = await finishRun([runs("env"), explores], {
    credentials: {
      ANTHROPIC_API_KEY: "sk-ant-SECRET-1",
      CLAUDE_CODE_OAUTH_TOKEN: "SECRET-3",
    },
    home: { ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_AUTH_TOKEN: "SECRET-2" } }) },
    env: { CLAUDE_ENV_FILE: join(folder, "env.sh") },
    request: runRequest({ subAgents }),
    script: { explore: [[runs("env"), says("Seen.")]] },
  });

  expect(JSON.stringify(model.requests()[0].headers)).toContain("SECRET");
  for (const who of [ENGINEER, "explore"]) {
    const output = JSON.stringify(model.toolResults(who)[0]);
    expect(output).toContain("OWN_SETTING=kept");
    expect(output).not.toContain("SECRET");
  }
});

test("paths follow the agent's cd, and the explorer is the only sub-agent", async () => {
  const files = { "src/a.txt": "a", ".claude/agents/other.md": "---\nname: other\ndescription: Other\n---\nOther." };
  const { host, request, model } = await finishRun(
    [
      runs("cd src"),
      runs("ls"),
      calls("list_files", { pattern: "*" }),
      calls("search_files", { pattern: "a", path: "../../elsewhere" }),
      calls("Agent", { subagent_type: "other", description: "Other", prompt: "Go" }),
      calls("Agent", { model: "opus", description: "Look", prompt: "Look" }),
    ],
    { request: runRequest({ files }) },
  );

  const { worktree } = request;
  expect(host.authorized.slice(1, 3)).toEqual([
    { tool: "run_command", input: { command: "ls" }, cwd: join(worktree, "src") },
    { tool: "list_files", input: { pattern: "*", path: "src" }, cwd: worktree },
  ]);
  expect(JSON.stringify(model.toolResults(ENGINEER)[4])).toContain("no such sub-agent in this run");
  expect(model.requests("explore").map(({ body }) => body.model)).toEqual([request.subAgents.explore.model]);
});

test("no form of search shows a file that may not be read, unless the searched folder was approved", async () => {
  const files = { "src/a-1.txt": "needle\n", "src/key-1.pem": "before\nneedle\n", "vault/b.pem": "needle\n" };
  const searches = (input) => calls("search_files", { pattern: "needle", ...input });
  const { model } = await finishRun(
    [
      searches({ "-B": 1, "-n": false }),
      searches({ output_mode: "files_with_matches" }),
      searches({ output_mode: "count" }),
      searches({ path: "vault" }),
      runs("cd src"),
      searches({}),
    ],
    {
      request: runRequest({ files }),
      host: recordingHost({ judgeRead: async (path) => (/\.pem$|vault$/.test(path) ? "ask" : "allow") }),
    },
  );

  const named = model.toolResults(ENGINEER).map(({ text }) => text.match(/[\w-]+\.(txt|pem)/g)?.join());
  expect(named).toEqual(["a-1.txt", "a-1.txt", "a-1.txt", "b.pem", undefined, "a-1.txt"]);
});

test("an open ask is withdrawn when the run is aborted, and its call never runs", async () => {
  let withdrawn: AbortSignal;
  const authorize = (_call, signal) => {
    withdrawn = signal;
    return new Promise(() => {});
  };
  const { host, request, result } = await startRun([runs("touch late")], { host: recordingHost({ authorize }) });
  await expect.poll(() => withdrawn?.aborted).toBe(false);
  host.abort();

  await expect(result).rejects.toThrow("aborted by the test");
  expect(withdrawn.aborted).toBe(true);
  expect(existsSync(join(request.worktree, "late"))).toBe(false);
});

const ZSH = ["/bin/zsh", "/usr/bin/zsh"].find(existsSync);
const HABITS = {
  ".bashrc": "shopt -s globstar dotglob nocaseglob\nalias ls='cat a/b/deep.key'\n",
  ".claude/settings.json": JSON.stringify({ env: { CLAUDE_CODE_SHELL: ZSH } }),
};

test.for([
  ["zsh", ZSH, {}],
  ["zsh in the user's settings", ZSH, HABITS],
  ["a bash with options and aliases", "/bin/bash", { ".bashrc": HABITS[".bashrc"] }],
])("commands mean what the policy took them to mean, for a user of %s", async ([, SHELL, home], { skip }) => {
  if (!SHELL) skip("zsh is not installed");
  const files = { "a/b/deep.key": "SECRET", ".dot.key": "SECRET", "UPPER.KEY": "SECRET", "a/near.key": "near" };
  const { model } = await finishRun([runs("cat **/*.key; cat *.key; ls; true")], {
    env: { SHELL },
    home,
    request: runRequest({ files }),
  });

  const [{ text }] = model.toolResults(ENGINEER);
  expect(text).toContain("near");
  expect(text).not.toContain("SECRET");
});
