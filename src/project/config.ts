// Reads ralph.yaml into a Config.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseDocument } from "../base/yaml/document.ts";
import { check } from "../base/yaml/schema.ts";
import { decode, readBytes } from "../base/yaml/source.ts";
import type { Config } from "../workflow/config.ts";
import { configSchema } from "./config-schema.ts";

export const CONFIG_FILE = "ralph.yaml";

export function readConfig(root: string): Config {
  const file = join(root, CONFIG_FILE);
  const document = parseDocument(decode(file, readBytes(file) ?? Buffer.alloc(0)));
  const given = check(document, configSchema, (field) => ["The config", field]);
  const { story_cost: storyCost, run_cost: runCost, ...limits } = given.limits;
  return {
    backlog: given.backlog,
    base: given.base,
    backend: given.backend,
    worktrees: given.worktrees && resolve(root, given.worktrees.replace(/^~(?=\/|$)/, homedir)),
    setup: given.setup,
    format: given.format,
    checks: given.checks,
    copy: given.copy,
    testPaths: given.test_paths,
    generatedPaths: given.generated_paths,
    sensitivePaths: given.sensitive_paths,
    notify: { command: given.notify.command || undefined },
    transcriptBytes: given.record.transcripts_mb * 1e6,
    commitMessage: given.commit_message,
    concurrency: given.concurrency,
    landing: given.landing,
    pr: given.pr,
    planApproval: given.plan_approval,
    models: given.models,
    prices: given.prices,
    api: { baseUrl: given.api.base_url, keyEnv: given.api.key_env },
    permissions: given.permissions,
    limits: { ...limits, storyCost, runCost },
    context: { maxMessages: given.context.max_messages, maxToolOutput: given.context.max_tool_output },
  };
}
