import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MARK_VARIABLE } from "../../src/process/system.ts";
import { REPOSITORY, writeFiles } from "../support/environment.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { hook, runsOf, spawnIn } from "./setup.ts";

const replyTo = async (...args) => JSON.parse((await hook(...args)).stdout || "null");

test("each broken backlog is told once: to the person who starts on it, else to the agent", async () => {
  const project = newProject({ files: { [BACKLOG]: "stories: [" } });
  expect(await replyTo(project, "SessionStart")).toEqual({ systemMessage: expect.stringContaining("backlog.yaml:1") });
  expect(await replyTo(project, "PostToolUse")).toBeNull();

  project.write({ [BACKLOG]: "stories: [[" });
  expect((await replyTo(project, "PreToolUse")).hookSpecificOutput).toEqual({
    hookEventName: "PreToolUse",
    additionalContext: expect.stringContaining("backlog.yaml:1"),
  });

  rmSync(project.path(BACKLOG));
  expect(await replyTo(project, "Stop")).toEqual({ decision: "block", reason: expect.stringContaining("is gone") });
  expect(await replyTo(project, "Stop")).toBeNull();
});

test("no library is loaded until the backlog changes", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const { HOME } = project.env;
  writeFiles(HOME, {
    "spy.mjs": `import { appendFileSync } from "node:fs";
      export async function load(url, context, next) {
        const loaded = await next(url, context);
        appendFileSync("${HOME}/loaded", String(loaded.source));
        return loaded;
      }`,
  });
  const libraries = async () => {
    writeFiles(HOME, { loaded: "" });
    await hook(project, "PostToolUse", {}, { env: { NODE_OPTIONS: `--loader ${HOME}/spy.mjs` } });
    return readFileSync(join(HOME, "loaded"), "utf8").match(/(?<=node_modules\/)(commander|zod|yaml)(?=\/)/g) ?? [];
  };

  await hook(project, "SessionStart");
  expect(await libraries()).toEqual([]);
  project.write({ [BACKLOG]: "stories: []" });
  expect(await libraries()).toContain("yaml");
});

test("parallel calls lose nothing, get past a dead hook's lock, and hide the key that the config names", async () => {
  const project = newProject({ config: { api: { key_env: "ROUTER_KEY" } }, files: { ".ralph/hooks/lock": "" } });
  utimesSync(project.path(".ralph/hooks/lock"), 1, 1);
  await hook(project, "SessionStart");
  const files = ["a", "b", "c", "d"];
  const write = (file_path) => ({ tool_name: "Write", tool_input: { file_path, content: "router-dummy-key" } });

  await Promise.all(
    files.map((file) => hook(project, "PostToolUse", write(file), { env: { ROUTER_KEY: "router-dummy-key" } })),
  );

  const [run] = runsOf(project);
  expect(run.metadata.files.sort()).toEqual(files);
  expect(run.log.slice(1).map(({ tool_input }) => tool_input.content)).toEqual(files.map(() => "[redacted]"));
});

test("the next session marks a turn whose Claude Code is gone as crashed, and leaves a living one", async () => {
  const project = newProject();
  const gone = spawnIn(project, "true", []);
  await gone;
  for (const [session_id, pid] of [
    ["dead", gone.pid],
    ["alive", process.pid],
  ])
    await hook(project, "UserPromptSubmit", { session_id, prompt: "Go" }, { env: { CLAUDE_PID: String(pid) } });

  await hook(project, "SessionStart");

  expect(runsOf(project).map(({ metadata }) => metadata.status)).toEqual(["crashed", "running", "idle"]);
});

test("a hook's own failure blocks nothing, and a child of the loop records nothing", async () => {
  const project = newProject();
  for (const input of ["not JSON", '{"session_id":"../out"}']) {
    const failed = { exitCode: 0, stdout: "", stderr: expect.stringContaining("session_id") };
    expect(await hook(project, "PreToolUse", {}, { input })).toMatchObject(failed);
  }
  expect(await hook(project, "Stopp")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("The hooks are") });
  expect(await hook(project, "Stop", {}, { env: { [MARK_VARIABLE]: "a-tree" } })).toMatchObject({ exitCode: 0 });
  expect(project.has(".ralph")).toBe(false);

  project.write({ ".ralph": "a file in the way" });
  const { exitCode, stdout } = await hook(project, "SessionStart");
  expect([exitCode, JSON.parse(stdout)]).toEqual([0, { systemMessage: expect.stringContaining("could not record") }]);
});

test("a turn that ends prunes transcripts, but not that of a session at work", async () => {
  const project = newProject({ config: { record: { transcripts_mb: 0 } } });
  await hook(project, "UserPromptSubmit", { session_id: "busy" });
  await hook(project, "Stop");
  const runs = readdirSync(project.path(".ralph/runs")).sort();
  expect(runs.map((run) => project.has(`.ralph/runs/${run}/transcript.jsonl`))).toEqual([true, false]);
});

test("a hook loads neither zod nor a YAML parser until it has to read the project's files", () => {
  const built = (name: string) => readFileSync(join(REPOSITORY, "dist", name), "utf8");
  const entry = built("hook.js");
  const chunks = [...entry.matchAll(/from\s*"\.\/([^"]+)"/g)].map(([, name = ""]) => built(name));

  expect([entry, ...chunks].join("").match(/ZodError|YAMLParseError|YAMLException/)?.[0]).toBeUndefined();
});
