import { expect, test } from "vitest";
import { subscriptionLogin } from "../agent/claude/setup.ts";
import { DUMMY_KEY, writeFiles } from "../support/environment.ts";
import { completes, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

/** Runs one stage for a subscriber. `shown` is what had been printed by the first call. */
async function stepAsSubscriber(env) {
  const files = { ".env": "ANTHROPIC_API_KEY=sk-ant-from-dotenv\n" };
  const project = newProject({ stories: [story("S-001")], files, claude: true });
  writeFiles(project.env.HOME, subscriptionLogin);
  let printed = "";
  let shown = "";
  const firstCall = () => {
    shown = printed;
  };
  const model = await scriptedModel({ "fullstack-developer": [[firstCall, writes("a.js", "v1"), completes()]] });

  const run = project.run("--ci --step", { model, env });
  run.all.on("data", (chunk) => {
    printed += chunk;
  });
  const { exitCode, all } = await run;

  expect(exitCode, all).toBe(0);
  return { shown, headers: JSON.stringify(model.requests().map(({ headers }) => headers)) };
}

test("a subscription is named before the first call, and pays although .env holds a key", async () => {
  const { shown, headers } = await stepAsSubscriber({ ANTHROPIC_API_KEY: undefined });

  expect(shown).toMatch(/claude.*subscription/);
  expect(headers).toContain("sk-ant-oat01-dummy");
  expect(headers).not.toContain("from-dotenv");
});

test("a key in the shell that displaces a subscription is warned of before the first call", async () => {
  const { shown, headers } = await stepAsSubscriber({});

  expect(shown).toMatch(/claude.*API key/);
  expect(shown).toContain("ANTHROPIC_API_KEY will be billed, not your Claude subscription");
  expect(headers).toContain(DUMMY_KEY);
});

test("a missing claude is named with its remedy, and the story is untouched", async () => {
  const project = newProject({ stories: [story("S-001")] });

  const { exitCode, all } = await project.run("--ci --backend claude");

  expect(exitCode).toBe(1);
  expect(all).toMatch(/PATH.*install/is);
  expect(project.story("S-001").status).toBe("todo");
});

test("a Claude Code that is too old stops doctor and the start, and the story is untouched", async () => {
  const project = newProject({ stories: [story("S-001")] });
  writeFiles(project.env.HOME, { "bin/claude": '#!/bin/sh\necho "2.1.200 (Claude Code)"\n' });

  for (const command of ["doctor", "--ci"])
    expect(await project.run(command)).toMatchObject({ exitCode: 1, all: expect.stringMatching(/2.1.200.*too old/) });
  expect(project.story("S-001").status).toBe("todo");
});

test("Claude Code gets a cloud's credentials, and its commands and the checks get none", async () => {
  const project = newProject({ stories: [story("S-001")], config: { checks: ["! env | grep SECRET-"] }, claude: true });
  const model = await scriptedModel({ "fullstack-developer": [[runs("env"), writes("a.js", "v1"), completes()]] });
  const env = {
    ANTHROPIC_CUSTOM_HEADERS: "x-gateway-key: SECRET-1",
    AWS_BEARER_TOKEN_BEDROCK: "SECRET-2",
    ANTHROPIC_FOUNDRY_API_KEY: "SECRET-3",
    RALPH_HIVE_KEY: "SECRET-4",
    TEMPORAL_API_KEY: "SECRET-5",
  };

  const { all } = await project.run("--ci --step --yes", { model, env });

  expect(
    project.journal("check.end").map(({ ok }) => ok),
    all,
  ).toEqual([true]);
  expect(model.requests()[0].headers["x-gateway-key"]).toBe("SECRET-1");
  expect(model.toolResults("fullstack-developer")[0].text).toContain("PATH=");
  expect(model.toolResults("fullstack-developer")[0].text).not.toContain("SECRET-");
});
