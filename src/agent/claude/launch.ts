// How Claude Code is started for a run: its flags, its settings and its opening request.

import { appendFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { foldersDown, tryReadText } from "../../base/files.ts";
import { instructionFiles, MAX_INLINE_BYTES, sizeOf } from "../../base/instructions.ts";
import { timerMs } from "../../base/time.ts";
import { SETTINGS_FILES } from "../../permissions/rules.ts";
import { secretVariables } from "../../process/environment.ts";
import { type Child, type Environment, INTERPRETER, type Shell } from "../../process/shell.ts";
import { system } from "../../process/system.ts";
import type { Config, Limits } from "../../workflow/config.ts";
import { DEFAULT_MODELS, MODEL_NAMES } from "../../workflow/models.ts";
import { verdictSchemaOf } from "../../workflow/role.ts";
import { claudeNameOf } from "../../workflow/tool.ts";
import type { RunRequest } from "../backend.ts";
import { fullNameOf } from "../mcp/tool.ts";
import { systemPrompt } from "../prompt.ts";
import { confiningVariables } from "./confine.ts";
import { serverNames } from "./mcp.ts";
import { agentTypes, sessionTools, toolsOf } from "./sub-agents.ts";

export interface ClaudeOptions {
  executable: string;
  /** Starts processes in the operator's environment, without our secrets. */
  shell: Shell;
  /** Those of the `modelCredentials` that the operator has set. */
  credentials: Environment;
  config: Config;
}

export const VERDICT_TOOL = claudeNameOf("submit_verdict");

const FLAGS = [
  ["--print", "--verbose", "--include-partial-messages"],
  ["--input-format", "stream-json"],
  ["--output-format", "stream-json"],
  // Without a mode it may start in `auto`, where a classifier answers instead of the operator.
  ["--permission-mode", "default"],
  ["--permission-prompt-tool", "stdio"],
  // A role has its listed tools alone, and a worktree's .mcp.json must not start programs unasked.
  ["--strict-mcp-config"],
].flat();

const BASH = INTERPRETER.endsWith("bash") ? INTERPRETER : "bash";

const SWITCHES = {
  // Minimal mode would skip our hooks, and both modes drop the user's own.
  CLAUDE_CODE_SIMPLE: "0",
  CLAUDE_CODE_SAFE_MODE: "0",
  // Work in the background would outlive the turn's result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // Together, these two give TodoWrite.
  CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
  CLAUDE_CODE_ENABLE_TASKS: "0",
  // Our roles are the only sub-agents.
  CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS: "1",
  CLAUDE_CODE_FORK_SUBAGENT: "0",
  // The loop does the committing, chooses the fallback models, and gives each run a fresh context.
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
  CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // Without this, a limit that lasts over a minute fails the turn and its length is not passed on.
  CLAUDE_CODE_RETRY_WATCHDOG: "1",
  // The policy reads a command as bash would. Left alone, Claude Code follows $SHELL, which on a Mac is zsh.
  CLAUDE_CODE_SHELL: BASH,
  SHELL: BASH,
};

/** Undoes what Claude Code takes over from the user's .bashrc, and would give a judged command another meaning. */
const PLAIN_BASH = "shopt -u dotglob globstar nocaseglob nullglob cdable_vars 2>/dev/null\nunalias -a\n";

/** Warns an agent off the web tools, because Claude Code shows it the tools of its sub-agents too. */
const NOT_YOUR_WEB = `Do not call WebSearch or WebFetch: they would be refused. Ask the web-researcher sub-agent, with \
the subject in a few words as the \`description\`, which names its saved report.`;

export interface Launch {
  model: string;
  /** The session to go on with. */
  resume?: string;
  /** Whether the worktree's own settings are loaded, besides the user's. */
  projectSettings: boolean;
}

/** Starts a Claude Code process for a run. */
export function launch(options: ClaudeOptions, request: RunRequest, { model, resume, projectSettings }: Launch): Child {
  const { executable, shell, credentials, config } = options;
  // Not in the scratch folder, where an agent may write: this file runs before each of its commands.
  const { path: folder, remove } = shell.temporaryFolder("claude-");
  const envFile = join(folder, "env.sh");
  writeFileSync(envFile, hidingKeys(options) + PLAIN_BASH);

  const { variables, confinement } = request.shell ?? {};
  const confining = confinement && confiningVariables(confinement, { executable, env: shell.env, ownFiles: folder });
  const env = {
    ...SWITCHES,
    ...timeLimits(config.limits),
    ...ownEffort(request),
    ...confining,
    CLAUDE_ENV_FILE: envFile,
  };
  // Claude Code's own sandbox would refuse the way out of ours, and on a Mac cannot be nested with it.
  const ownSandbox = confinement && { sandbox: { enabled: false } };
  // Settings given here beat every settings file, whose `env` would in turn beat the environment.
  const settings = { env, ...ownSandbox, claudeMdExcludes: alreadyInPrompt(request) };
  const args = [
    ...FLAGS,
    ...["--model", aliasOf(model)],
    ...(request.effort ? ["--effort", request.effort] : []),
    ...["--tools", sessionTools(request).join(",")],
    ...["--json-schema", JSON.stringify(verdictSchemaOf(request.role.name))],
    ...["--settings", JSON.stringify(settings)],
    ...(projectSettings ? [] : ["--setting-sources", "user"]),
    ...(resume ? ["--resume", resume] : []),
  ];
  const child = shell.start(executable, args, {
    cwd: request.worktree,
    env: {
      ...credentials,
      ...variables,
      ...env,
      RALPH_CLAUDE_ENV_FILE: shell.env.CLAUDE_ENV_FILE,
      // Set when we ourselves are started from inside Claude Code.
      CLAUDECODE: undefined,
    },
  });
  appendFileSync(envFile, system.markingScript(child.mark, folder));
  return { ...child, end: () => child.end().finally(remove) };
}

/**
 * The system prompt, the sub-agents and the MCP servers, as fields of the opening request. They travel there because a command line
 * holds only so much and anyone can list it.
 */
export function prompts(request: RunRequest): object {
  const agents = [...agentTypes(request)].map(([name, { description, request: agent }]) => [
    name,
    {
      description,
      prompt: systemPrompt(agent.role, agent.docs),
      tools: [...toolsOf(agent), ...(agent.mcpTools ?? []).map(fullNameOf)],
      model: aliasOf(agent.model),
      effort: agent.effort,
    },
  ]);
  const own = systemPrompt(request.role, request.docs, VERDICT_TOOL);
  return {
    appendSystemPrompt: "web-researcher" in request.subAgents ? `${own}\n\n${NOT_YOUR_WEB}` : own,
    forwardSubagentText: true,
    sdkMcpServers: serverNames(request),
    agents: Object.fromEntries(agents),
  };
}

/**
 * Whether the worktree holds Claude Code settings that the operator's checkout does not. An agent may have written
 * them, and a hook in them could rewrite a call after we have judged it.
 */
export function hasForeignSettings(request: RunRequest): boolean {
  const { worktree, checkout } = request;
  const files = foldersAround(request).flatMap((folder) => SETTINGS_FILES.map((file) => join(folder, file)));
  const present = files.filter((file) => tryReadText(join(worktree, file)) !== undefined);
  return present.some((file) => tryReadText(join(worktree, file)) !== tryReadText(join(checkout, file)));
}

/**
 * The instructions that Claude Code need not load, since the governing docs hold them. It keeps those of subfolders,
 * and any that is too long for our prompt.
 */
function alreadyInPrompt(request: RunRequest): string[] {
  const folders = foldersAround(request).map((folder) => join(request.worktree, folder));
  // Once it has no CLAUDE.md to load, it would turn to these.
  const fallbacks = folders.flatMap((folder) => ["AGENTS.md", ".claude/AGENTS.md"].map((name) => join(folder, name)));
  return [...folders.flatMap(instructionFiles), ...fallbacks].filter((file) => sizeOf(file) <= MAX_INLINE_BYTES);
}

/** Lists the folders from the repository's top down to the agent's own, relative to that. */
function foldersAround({ folder = "" }: RunRequest): string[] {
  return foldersDown("/", folder).map((each) => relative(join("/", folder), each));
}

/**
 * A shell script that unsets our secrets. Claude Code sources it before each command, and the operator's own file of
 * that kind still runs first.
 */
function hidingKeys({ shell, config }: ClaudeOptions): string {
  const names = ["RALPH_CLAUDE_ENV_FILE", ...secretVariables(shell.env, config.api.keyEnv)];
  return `if [ -f "$RALPH_CLAUDE_ENV_FILE" ]; then . "$RALPH_CLAUDE_ENV_FILE"; fi\nunset ${names.join(" ")}\n`;
}

/** Blanks the user's variable for the effort if a role has its own, since it would beat the flag and a sub-agent's. */
function ownEffort(request: RunRequest): Record<string, string> {
  const isSet = [request, ...Object.values(request.subAgents)].some(({ effort }) => effort);
  return isSet ? { CLAUDE_CODE_EFFORT_LEVEL: "" } : {};
}

function timeLimits({ command, request }: Limits): Record<string, string> {
  const ms = (limit: number) => String(timerMs(limit));
  return {
    BASH_DEFAULT_TIMEOUT_MS: ms(command),
    BASH_MAX_TIMEOUT_MS: ms(command),
    // Until a response's headers, and then between its chunks.
    API_TIMEOUT_MS: ms(request),
    CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS: ms(request),
  };
}

/**
 * Claude Code's alias for a default model, or else the model's id. An alias follows the user's plan and cloud provider,
 * where our default id might not exist.
 */
function aliasOf(model: string): string {
  return MODEL_NAMES.find((name) => DEFAULT_MODELS[name] === model) ?? model;
}
