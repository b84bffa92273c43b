// A stage takes plain data and returns plain data.
import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { expect, test } from "vitest";
import { runStage } from "../../src/stage/run-stage.ts";
import { applyFact } from "../../src/workflow/facts.ts";
import { cleanEnvironment, REPOSITORY, temporaryFolder } from "../support/environment.ts";
import { ENGINEER } from "../support/loop.ts";
import { completes, runs, writes } from "../support/model.ts";
import { keepingHost, stagedStory } from "./setup.ts";

const PROJECT = {
  config: { checks: ["grep -q good a.txt"], limits: { stage: "never", story_cost: "never" } },
  files: {
    "CLAUDE.md": "Write plainly.",
    "agent/PRD.md": "p".repeat(60_000),
    "agent/research/stripe.md": "# Stripe",
    ".claude/settings.json": '{"permissions":{"deny":["Bash(cat:*)"]}}',
  },
};

test("a stage's input and result survive JSON, and name no path of this machine", async () => {
  const { project, backend, prepare } = await stagedStory({ [ENGINEER]: [writes("a.txt", "good")] }, PROJECT);
  const { workspace, input } = await prepare("implement");
  const host = keepingHost();
  const result = await runStage(JSON.parse(JSON.stringify(input)), workspace, backend, host);

  expect(result.outcome.type).toBe("implemented");
  for (const data of [input, result, host.saved]) {
    const json = JSON.stringify(data);
    expect(JSON.parse(json)).toEqual(data);
    for (const local of [dirname(project.root), project.env.HOME, REPOSITORY]) expect(json).not.toContain(local);
  }
});

test("a stage runs in another process and another clone, from its JSON input alone", async () => {
  const script = {
    [ENGINEER]: [[runs("cat CLAUDE.md"), writes("a.txt", "good"), completes({ summary: "Far away." })]],
  };
  const { project, model, prepare } = await stagedStory(script, PROJECT);
  project.write({ "CLAUDE.md": "An uncommitted rule." });
  const { input } = await prepare("implement");
  const [clone, program] = [temporaryFolder(), join(temporaryFolder(), "dist/elsewhere.mjs")];
  project.git("clone", "--quiet", "--no-checkout", project.root, clone);
  renameSync(project.root, `${project.root}-gone`);
  await build({
    entryPoints: [join(REPOSITORY, "test/stage/elsewhere.ts")],
    outfile: program,
    bundle: true,
    format: "esm",
    platform: "node",
    banner: { js: 'import { createRequire as made } from "node:module"; const require = made(import.meta.url);' },
  });

  const options = { cwd: clone, env: { ...cleanEnvironment(), ANTHROPIC_BASE_URL: model.url }, extendEnv: false };
  const { stdout } = await execa(process.execPath, [program], { ...options, input: JSON.stringify(input) });
  const { outcome, tip, saved, facts } = JSON.parse(stdout);

  expect(outcome).toMatchObject({ type: "implemented", verdict: { summary: "Far away." } });
  expect((await execa("git", ["show", `${tip}:a.txt`], options)).stdout).toBe("good");
  expect(JSON.stringify(model.requests(ENGINEER)[0].body.system)).toContain("An uncommitted rule.");
  expect(model.toolResults(ENGINEER)[0].text).toContain("Bash(cat:*)");
  const { progress } = [...saved, ...facts].reduce(applyFact, { progress: input.progress });
  expect(progress).toMatchObject({ files: ["a.txt"], checks: [{ command: "grep -q good a.txt", ok: true }] });
  expect(progress.cost).toBeGreaterThan(0);
});

test("the verdict and its cost are saved before the checks run, and a saved verdict is not paid for again", async () => {
  const { model, backend, parts, prepare, run } = await stagedStory({ [ENGINEER]: [writes("a.txt", "good")] }, PROJECT);
  const { workspace, input } = await prepare("implement");
  const stop = new AbortController();
  const host = keepingHost({
    signal: stop.signal,
    emit: ({ type }) => type === "check.start" && stop.abort(),
    save: async (facts) => void parts.store.record("S-001", ...facts),
  });

  expect((await runStage(input, workspace, backend, host)).outcome).toEqual({ type: "interrupted" });
  expect(parts.store.read("S-001").progress.cost).toBeGreaterThan(0);
  expect(await run("implement")).toMatchObject({ type: "implemented" });
  expect(model.briefs(ENGINEER)).toHaveLength(1);
});

test("an input that was gathered for other code starts no agent", async () => {
  const { project, model, backend, prepare } = await stagedStory();
  const { workspace, input } = await prepare("implement");
  project.git("-C", workspace.worktree.path, "commit", "--allow-empty", "--message", "Since then");

  expect((await runStage(input, workspace, backend, keepingHost())).outcome).toEqual({ type: "interrupted" });
  expect(model.requests()).toEqual([]);
});

test("a hold comes back as an outcome with its kind", async () => {
  const { run } = await stagedStory({}, { config: { setup: "false" } });
  expect(await run("implement")).toMatchObject({ type: "held", kind: "project" });
});
