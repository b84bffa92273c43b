// The user's "own" back end is the scripted model here, reached as theirs would be.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { ENGINEER, subscriptionLogin } from "../agent/claude/setup.ts";
import { discordWebhook } from "../support/discord.ts";
import { DUMMY_KEY, writeFiles } from "../support/environment.ts";
import { fails, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject } from "../support/project.ts";
import { openTerminal } from "../support/terminal.ts";

const reportIn = (output) => output.slice(output.indexOf("### ralph-tui demo --live"));
const costing = (dollars, step) => ({
  ...step,
  usage: { input: dollars * 1e4 },
});
const gateway = (model) => ({
  api: { base_url: model.url, key_env: "ROUTER_KEY" },
  models: { haiku: "vendor/own", sonnet: "vendor/own", opus: "vendor/own" },
  prices: { "vendor/own": { input: 100, output: 0, cache_read: 0, cache_write: 0 } },
});
const env = { ROUTER_KEY: "the-routers-own-key" };

test("runs on the user's gateway, stops at $2, and reports what landed, each role's share and what was refused", async () => {
  const [discord, model] = await Promise.all([
    discordWebhook(),
    scriptedModel({
      [ENGINEER]: [
        [fails(529), costing(0.5, runs("docker ps")), writes("NOTES.txt", "a")],
        Array(9).fill(costing(0.4, runs("true"))),
      ],
    }),
  ]);
  const user = newProject({ config: gateway(model) });
  writeFiles(user.env.HOME, { ".gitconfig": "[commit]\ngpgSign = true\n" });

  const { exitCode, all } = await user.run("demo --live --ci --yes", {
    env: { ...env, RALPH_DISCORD_WEBHOOK: discord.url },
  });

  expect(exitCode, all).toBe(4);
  expect(all).toMatch(/^This runs.*\nBack end: api, at 127.0.0.1:\d+\nPaid by: the key in ROUTER_KEY\nLimit: \$2.00/);
  const report = reportIn(all);
  expect(report).toMatch(/### Landed\n\n- S-001 \w{7} \w/);
  expect(report).toContain(`| ${ENGINEER} | 7 | 1 | $2.10 |`);
  expect(report).toContain("| code-reviewer | 1 | 0 |");
  expect(report).toContain(`- ${ENGINEER}: run_command docker ps`);
  expect(report).toMatch(/refused.*\n\n- vendor\/own is overloaded \(529/);
  expect(report).toContain("cost limit of $2.00 was reached");
  expect([discord.requests, readdirSync(user.env.TMPDIR), user.git("status", "--porcelain")]).toEqual([0, [], ""]);
});

test("names a subscription, runs Claude Code on it, and reports the provider's refusal", async () => {
  const user = newProject({ git: false, claude: true });
  writeFiles(user.env.HOME, subscriptionLogin);
  const model = await scriptedModel({ [ENGINEER]: [[fails(400, { message: "No such beta" })]] });

  const { exitCode, all } = await user.run("demo --live --ci --yes", { model, env: { ANTHROPIC_API_KEY: undefined } });

  expect(exitCode, all).toBe(1);
  expect(all).toContain("Paid by: your Claude subscription");
  expect(JSON.stringify(model.requests()[0].headers)).toContain("sk-ant-oat01-dummy");
  expect(reportIn(all)).toMatch(
    /Back end: claude 2\.[\d.]+, paid by subscription.*### Landed\n\nNone.*provider refused.*No such beta/s,
  );
});

test("a key that the provider repeats is not in the report", async () => {
  const model = await scriptedModel({ [ENGINEER]: [[fails(401, { message: `Bad key ${DUMMY_KEY}` })]] });
  const { all } = await newProject({ git: false }).run("demo --live --ci --yes", { model });

  expect(reportIn(all)).toContain("401: Bad key");
  expect(all).not.toContain(DUMMY_KEY);
});

test.each([
  ["demo --live --ci --dir sample", {}, 2, "add --yes"],
  ["demo --live --ci --yes --dir sample", { ANTHROPIC_API_KEY: undefined }, 1, "ANTHROPIC_API_KEY is not set"],
  ["demo --ci --yes", {}, 2, "only with --live"],
  ["demo --ci --backend api", {}, 2, "only with --live"],
])("`%s` spends and writes nothing (%#)", async (args, env, exit, cause) => {
  const [user, model] = [newProject({ git: false }), await scriptedModel()];
  const { exitCode, stderr } = await user.run(args, { model, env });

  expect([exitCode, stderr]).toEqual([exit, expect.stringContaining(cause)]);
  expect([model.requests(), readdirSync(user.env.TMPDIR), user.has("sample")]).toEqual([[], [], false]);
});

test.each([
  ["Enter", "\r"],
  ["Ctrl-C", "\x03"],
])("at a terminal it asks first, and %s is a no", async (_, key) => {
  const [user, model] = [newProject({ git: false }), await scriptedModel()];
  const terminal = openTerminal(user, { args: ["demo", "--live"], model });
  await terminal.sees("Paid by: the key in ANTHROPIC_API_KEY", "Go ahead?");
  terminal.press(key);

  expect(await terminal.exited).toBe(0);
  expect([model.requests(), readdirSync(user.env.TMPDIR)]).toEqual([[], []]);
});

test("after a yes it opens the screen, and reports when that is left", async () => {
  const [user, model] = [newProject({ git: false }), await scriptedModel()];
  const terminal = openTerminal(user, { args: ["demo", "--live"], model });
  await terminal.sees("Go ahead?");
  terminal.press("y\r");
  await terminal.sees("paused", "live demo");
  terminal.press("q");

  await terminal.sees("| Role | Turns | Permission requests | Cost |");
  expect(await terminal.exited).toBe(0);
});
