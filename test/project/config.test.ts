import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { packageFile } from "../../src/base/files.ts";
import { readConfig } from "../../src/project/config.ts";
import { DEFAULT_MODELS } from "../../src/workflow/models.ts";
import { SAVED_AS } from "../backlog/sample.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

function configOf(content) {
  const root = temporaryFolder();
  writeFiles(root, { "ralph.yaml": content });
  return readConfig(root);
}

test("without a file, or with one that sets nothing, every key has its default", () => {
  const config = readConfig(temporaryFolder());
  expect(config).toEqual({
    folder: "",
    changelog: "CHANGELOG.md",
    commitRecords: true,
    bugs: "todo",
    backend: "auto",
    backends: {},
    keyVariables: ["ANTHROPIC_API_KEY"],
    mcp: {},
    sandbox: { mode: "off", network: "registries", hosts: [], hostPorts: [], read: [], write: [], caches: [], env: [] },
    concurrency: 1,
    landing: "merge",
    pr: { reviewers: [], ignoreChecks: [], poll: 15_000 },
    planApproval: "ask",
    landApproval: "auto",
    proof: true,
    checksAtOnce: Number.POSITIVE_INFINITY,
    copy: [],
    generatedPaths: expect.arrayContaining([expect.stringContaining("node_modules")]),
    sensitivePaths: expect.arrayContaining([expect.stringContaining("auth")]),
    notify: {},
    transcriptBytes: 500e6,
    testPaths: expect.any(Array),
    commitMessage: "story({id}): {title}",
    models: { ...DEFAULT_MODELS, fallback: [] },
    prices: {},
    api: { keyEnv: "ANTHROPIC_API_KEY" },
    maxResponseTokens: 64_000,
    permissions: { allow: [], ask: [], deny: [] },
    limits: { attempts: 4, turns: 200, request: 120e3, idle: 900e3, command: 600e3, stage: 7200e3, ask: 900e3 },
    roles: {},
    context: { maxMessages: 40, minTokens: 60_000, maxToolOutput: 6000, maxFileOutput: 40_000 },
  });
  expect(configOf("# nothing\nlimits:\nchecks:\nsetup: ~\n")).toEqual(config);
});

test.each([
  ['setup: ""\nchecks: []', { setup: "", checks: [] }],
  ["checks: true\nsetup: [a, b]", { checks: ["true"], setup: "a && b" }],
  ["checks:\n  - echo a: b\n  - npm\u00a0test", { checks: ["echo a: b", "npm test"] }],
  [
    "Backend: API\nLimits: { Story-Cost: '$2.50', runCost: 9 }",
    { backend: "api", limits: { storyCost: 2.5, runCost: 9 } },
  ],
  [
    "limits: { idle: never, run_cost: never, ask: 1h30m }",
    { limits: { idle: Infinity, runCost: Infinity, ask: 5400e3 } },
  ],
  ["worktrees: ~/trees", { worktrees: join(homedir(), "trees") }],
  ["worktrees: ../trees", { worktrees: expect.stringMatching(/^\/[^.]*\/trees$/) }],
  ["copy: ./config/local/", { copy: ["config/local"] }],
  [
    "prices: { My-Model: { input: 2, output: 8, cache_read: 0 } }",
    { prices: { "My-Model": { cacheRead: 0, cacheWrite: 2.5 } } },
  ],
  [
    "permissions: { deny: [Read, 'Bash(rm *)', mcp__a__*] }",
    { permissions: { deny: ["Read", "Bash(rm *)", "mcp__a__*"] } },
  ],
  [
    "concurrency: 1\nlanding: merge\npr: { reviewers: bot }\nplan_approval: auto\nnotify: {}\nbase: 1.10",
    { base: "1.10" },
  ],
])("%j is understood", (text, meaning) => {
  expect(configOf(text)).toMatchObject(meaning);
});

test.each(Object.keys(SAVED_AS))("it reads the same saved as %s", (form) => {
  expect(configOf(SAVED_AS[form]("base: é\nchecks:\n  - a\n"))).toMatchObject({ base: "é", checks: ["a"] });
});

test.each([
  ["base: main\ncheks: [a]", ':2:1 The config has the key "cheks". It is unknown. Did you mean "checks"?'],
  ["limits:\n  atempts: 2", ':2:3 The config has the key "limits.atempts". It is unknown. Did you mean "attempts"?'],
  ["limits: { attempts: 0 }", ':1:21 The config has limits.attempts "0". Give a whole number, 1 or more.'],
  ["limits: { idle: 15 }", ':1:17 The config has limits.idle "15". Give a time with its unit'],
  ["limits: { run_cost: '1,500' }", "Give dollars above 0"],
  ["limits: 4", 'has limits "4". Write keys with values'],
  ["- a", ":1:1 The config is a list."],
  ["backend: cluade", 'Did you mean "claude"?'],
  ["concurrency: 0", "Give a whole number, 1 or more"],
  ["landing: rebase", "merge"],
  ["commit_message: 'x {name}'", "Its placeholders are {id} and {title}."],
  ["commit_message: {title}", "Put it in quotes"],
  ["copy: [a, a/../../b]", ':1:11 The config has copy "a/../../b". Give a path inside'],
  ["copy: /etc/hosts", "Give a path inside"],
  ["copy: .git/config", "Give a path inside"],
  ["base: --force", "Give a branch's name"],
  ["api: { base_url: 'localhost:8080' }", "starts with https://"],
  ["api: { key_env: sk-ant-secret }", 'has api.key_env "…". Give the name of the variable'],
  ["permissions: { allow: [npm test] }", "Write a rule as Tool or Tool(pattern)"],
  ["permissions: { deny: ['Bash(rm *'] }", "Write a rule as Tool or Tool(pattern)"],
  ["prices: { m: { input: 1 } }", "has no prices.m.output."],
  ["prices: 3", "for each model"],
])("%j is refused", (text, message) => {
  expect(() => configOf(text)).toThrow(message);
});

const withProvider = (url, env = "[KEY]", name = "mine") =>
  `backends:\n  ${name}:\n    command: a\n    env: ${env}\n    provider: { url: "${url}", variable: URL }\n`;

test.each([
  "https://me:secret@a.test/v1",
  "me:secret@a.test",
  "https://a.test/v1?key=secret",
  "https://a.test/#secret",
])("a provider at %s is refused, and not printed", (url) => {
  expect(() => configOf(withProvider(url))).toThrow(/^(?!.*secret).*provider\.url.*without a login/s);
});

test("a provider needs a key to guard, and an agent that would otherwise hold it", () => {
  const url = "https://a.test/run/@team";
  expect(configOf(withProvider(url, "[KEY, URL]")).backends.mine.provider).toEqual({ url, variable: "URL" });
  for (const env of ["[]", "[URL]"]) expect(() => configOf(withProvider(url, env))).toThrow("has no key to guard");
  expect(() => configOf(withProvider(url, "[KEY]", "codex"))).toThrow("remove `provider`");
});

test("every fault is listed at once", () => {
  expect(() => configOf("bas: x\nlimits: { turn: 1, idle: x }\nbackend: y")).toThrow(/^(.*ralph.yaml:\d.*\n?){4}$/);
});

test("the template's examples are valid", () => {
  const uncommented = readFileSync(packageFile("templates/ralph.yaml"), "utf8").replace(/^# (?=\w+:| )/gm, "");
  expect(configOf(uncommented)).toMatchObject({ checks: ["npm test"], limits: { storyCost: 25 } });
});

test("the default test paths match tests, and no other code", () => {
  const isTest = picomatch(configOf("").testPaths, { dot: true });
  const tests = ["test/a.js", "a/__tests__/b.ts", "a.spec.tsx", "p/a_test.go", "test_a.py", "src/test/java/A.java"];
  expect([...tests, "src/latest.ts", "contest/a.py", "src/testing.rs"].filter((path) => isTest(path))).toEqual(tests);
});
