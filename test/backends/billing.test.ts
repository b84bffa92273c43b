import { expect, test } from "vitest";
import { subscriptionLogin } from "../agent/claude/setup.ts";
import { DUMMY_KEY, writeFiles } from "../support/environment.ts";
import { completes, scriptedModel, writes } from "../support/model.ts";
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
