// Reads ralph.yaml into a Config.

import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { union } from "../base/collections.ts";
import { literalGlob } from "../base/globs.ts";
import { parseDocument } from "../base/yaml/document.ts";
import { check, errorWith } from "../base/yaml/schema.ts";
import { decode, readBytes } from "../base/yaml/source.ts";
import { backendsOfRoles, keysOf } from "../workflow/backends.ts";
import type { Config } from "../workflow/config.ts";
import { DEFAULT_CONTEXT } from "../workflow/limits.ts";
import { addedBackends, backendFaults, withMainModels } from "./backend-config.ts";
import { COMMIT_MESSAGE, configSchema, schemaWith } from "./config-schema.ts";
import { unknownServers } from "./mcp-config.ts";
import { topOf } from "./project.ts";

export const CONFIG_FILE = "ralph.yaml";

export function readConfig(root: string): Config {
  const file = join(root, CONFIG_FILE);
  const document = parseDocument(decode(file, readBytes(file) ?? Buffer.alloc(0)));
  const added = addedBackends(document.value);
  const given = check(document, added.length > 0 ? schemaWith(added) : configSchema, (field) => ["The config", field]);
  const faults = [...unknownServers(given), ...backendFaults(given.backends)];
  if (faults.length > 0) throw errorWith(document, faults);
  const { story_cost: storyCost, run_cost: runCost, ...limits } = given.limits;
  const { host_ports: hostPorts, ...sandbox } = given.sandbox;
  const roles = Object.fromEntries(Object.entries(given.roles).filter(([, settings]) => settings));
  const { label, ...tracker } = given.tracker.github;
  const folder = relative(topOf({ root }), root);
  const fromTop = (globs: string[]) =>
    globs.map((glob) => (!folder || glob.startsWith("**/") ? glob : join(literalGlob(folder), glob)));
  return {
    folder,
    backlog: given.backlog,
    base: given.base,
    backend: given.backend,
    backends: withMainModels(given),
    keyVariables: [
      given.api.key_env,
      ...[given.backend, ...backendsOfRoles({ roles }), ...Object.keys(given.backends)].flatMap((name) =>
        keysOf(name, given),
      ),
    ],
    worktrees: given.worktrees && resolve(root, given.worktrees.replace(/^~(?=\/|$)/, homedir)),
    setup: given.setup,
    format: given.format,
    checks: given.checks,
    proof: given.proof,
    checksAtOnce: given.checks_at_once ?? Number.POSITIVE_INFINITY,
    teardown: given.teardown || undefined,
    dev: given.dev.command ? { ...given.dev, command: given.dev.command } : undefined,
    mcp: given.mcp,
    copy: given.copy.map((path) => join(folder, path)),
    testPaths: fromTop(given.test_paths),
    generatedPaths: fromTop(given.generated_paths),
    // The repository's own CI and deployment are no less sensitive for lying above the project.
    sensitivePaths: union(given.sensitive_paths, fromTop(given.sensitive_paths)),
    notify: { command: given.notify.command || undefined },
    discord: given.discord,
    transcriptBytes: given.record.transcripts_mb * 1e6,
    commitMessage: given.commit_message ?? (given.commit_records ? COMMIT_MESSAGE : "{title}"),
    changelog: given.changelog || undefined,
    commitRecords: given.commit_records,
    bugs: given.bugs,
    concurrency: given.concurrency,
    hive: given.hive && {
      ...given.hive,
      domains: Object.fromEntries(Object.entries(given.hive.domains).map(([name, globs]) => [name, fromTop(globs)])),
    },
    landing: given.landing,
    pr: { reviewers: given.pr.reviewers, ignoreChecks: given.pr.ignore_checks, poll: given.pr.poll },
    tracker: label ? { label, ...tracker } : undefined,
    planApproval: given.plan_approval,
    landApproval: given.land_approval,
    models: given.models,
    roles,
    prices: given.prices,
    api: { baseUrl: given.api.base_url, keyEnv: given.api.key_env },
    maxResponseTokens: given.api.max_tokens,
    // With it an agent could read what strangers write on an issue, or answer there in the operator's name.
    permissions: { ...given.permissions, deny: [...given.permissions.deny, ...(label ? ["Bash(gh issue *)"] : [])] },
    sandbox: { ...sandbox, hostPorts },
    limits: { ...limits, storyCost, runCost },
    context: {
      maxMessages: given.context.max_messages ?? DEFAULT_CONTEXT.maxMessages,
      minTokens: given.context.min_tokens ?? (given.context.max_messages ? 0 : DEFAULT_CONTEXT.minTokens),
      maxToolOutput: given.context.max_tool_output ?? DEFAULT_CONTEXT.maxToolOutput,
      maxFileOutput: given.context.max_tool_output ?? DEFAULT_CONTEXT.maxFileOutput,
    },
  };
}
