// A program that runs one stage in the clone that it is started in. It reads the input from standard input, and prints
// the result and the facts that were saved ahead. It opens no backlog, config or record.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { apiBackend } from "../../src/agent/api/backend.ts";
import { openRepository } from "../../src/git/repository.ts";
import { Sandbox } from "../../src/process/sandbox/sandbox.ts";
import { Shell } from "../../src/process/shell.ts";
import { readConfig } from "../../src/project/config.ts";
import { runStage } from "../../src/stage/run-stage.ts";
import { newWorktree } from "../../src/workspace/story-worktrees.ts";
import { worktreePool } from "../../src/workspace/workspace.ts";

const input = JSON.parse(readFileSync(0, "utf8"));
const { HOME, ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseUrl } = process.env;
const shell = new Shell(process.env);
const sandbox = new Sandbox({ shell, config: () => ({ mode: "off" }) });
const pool = worktreePool(await openRepository(shell, process.cwd()), join(HOME, "worktrees"), sandbox);
const worktree = await newWorktree(pool, input.story.id, {
  from: input.startCommit,
  settings: () => input.settings,
  emit() {},
});
const folders = Object.fromEntries(["task", "runs", "research", "memory"].map((name) => [name, join(HOME, name)]));
// How to reach the provider is this machine's own setting.
const backend = apiBackend({ apiKey, baseUrl, shell, config: { ...readConfig(HOME), ...input.settings.config } });

const saved = [];
const nothing = () => () => {};
const result = await runStage(input, { worktree, pool, folders }, backend, {
  signal: new AbortController().signal,
  emit() {},
  transcribe() {},
  redact: (value) => value,
  save: async (facts) => void saved.push(...facts),
  admit: async () => ({}),
  onSteer: nothing,
  pauses: { isPaused: false, waitsForProvider: false, onPause: nothing },
});
console.log(JSON.stringify({ ...result, saved }));
