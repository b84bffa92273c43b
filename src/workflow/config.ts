// The settings as the code uses them. project/config-schema.ts reads them from ralph.yaml.

import type { Price } from "./cost.ts";
import type { Effort, ModelName } from "./models.ts";
import type { RoleName } from "./role.ts";

/** Times are in milliseconds and money in dollars. `never` is Infinity. */
export interface Limits {
  attempts: number;
  turns: number;
  /** Undefined unless the user set it, because the defaults do not apply to a subscription. */
  storyCost?: number;
  runCost?: number;
  request: number;
  idle: number;
  command: number;
  stage: number;
  ask: number;
}

export interface PermissionRules {
  allow: string[];
  ask: string[];
  deny: string[];
}

/** The commands that the loop itself runs in a worktree. */
export interface ProjectCommands {
  setup?: string;
  format?: string;
  checks: string[];
}

/** What a story's commands may reach. Paths are as the user wrote them: absolute, or from the home folder. */
export interface SandboxConfig {
  mode: "auto" | "required" | "off";
  network: "none" | "registries" | "all";
  hosts: string[];
  hostPorts: number[];
  read: string[];
  write: string[];
  caches: string[];
  /** The variables that commands get although they are named like secrets. */
  env: string[];
}

/** Whether a loop's stories are confined. `text` says by what, or why not and what to do about it. */
export interface SandboxStatus {
  on: boolean;
  text: string;
  /** Whether it was wanted and does not work. */
  isFault?: boolean;
}

/** What ralph.yaml sets for one role. */
export interface RoleSettings {
  backend?: string;
  /** A tier or a model id. It beats the loop's choice and the role's file. */
  model?: string;
  effort?: Effort;
  /** The names of the MCP servers that it is given. */
  mcp?: string[];
}

/** What ralph.yaml sets for one back end. */
export interface BackendSettings {
  /** Its program and arguments. Any but a built-in back end has one, which speaks the Agent Client Protocol. */
  command?: string[];
  /** The variables that hold its keys. */
  env: string[];
  models: Partial<Record<ModelName, string>> & { fallback: string[] };
  provider?: ProviderSettings;
}

/** Where an added agent sends its requests, and the variable by which it can be sent elsewhere. */
export interface ProviderSettings {
  url: string;
  variable: string;
}

export interface McpProgram {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface McpAddress {
  url: string;
  headers: Record<string, string>;
}

/** An MCP server as the user wrote it, with each `${NAME}` still in place. With `tools`, only those are offered. */
export type McpServerConfig = (McpProgram | McpAddress) & { tools?: string[] };

export function serversNamed({ mcp }: Pick<Config, "mcp">, names: string[]): Config["mcp"] {
  return Object.fromEntries(Object.entries(mcp).filter(([name]) => names.includes(name)));
}

/** How much an agent on the `api` back end is given, and keeps. */
export interface ContextConfig {
  /** A history is compacted once it is past both of these. */
  maxMessages: number;
  minTokens: number;
  /** The characters of a tool's output that the agent gets, and those of a file that it reads without a limit. */
  maxToolOutput: number;
  maxFileOutput: number;
}

/** How to start the project's app. `ready` is a path that answers once it runs, within `timeout`. */
export interface DevConfig {
  command: string;
  ready: string;
  timeout: number;
}

/** How stages get to other machines. */
export interface HiveConfig {
  name: string;
  /** The git remote that carries the code. */
  remote: string;
  /** How long a worker may be silent before its stories go elsewhere. */
  lostAfter: number;
  /** The globs of each domain. */
  domains: Record<string, string[]>;
}

/** The bot's channel and the users whom it obeys, by their ids, and the milliseconds between two looks at the channel. */
export interface DiscordConfig {
  channel: string;
  operators: string[];
  poll: number;
}

/** Which issues on GitHub become stories: those with `label`, in the repository of the git remote `remote`. */
export interface TrackerConfig {
  label: string;
  remote: string;
  poll: number;
}

/** ralph.yaml, with its defaults filled in. */
export interface Config {
  /** The project's folder in its repository, or "" if it is the whole. `copy` and the globs below start at the top. */
  folder: string;
  backlog?: string;
  base?: string;
  /** What runs the roles that name none: `auto`, or a back end's name. */
  backend: string;
  backends: Record<string, BackendSettings>;
  /** The variables that hold the keys of the back ends named here, besides Claude's usual ones. */
  keyVariables: string[];
  worktrees?: string;
  /** Undefined means "detect it"; "" and [] mean "there is none". */
  setup?: string;
  format?: string;
  checks?: string[];
  /** Whether new tests are tried on the base's code. */
  proof: boolean;
  /** How many stories' checks may run at the same time. */
  checksAtOnce: number;
  /** Runs in a worktree that is about to be removed. */
  teardown?: string;
  dev?: DevConfig;
  mcp: Record<string, McpServerConfig>;
  copy: string[];
  testPaths: string[];
  generatedPaths: string[];
  sensitivePaths: string[];
  commitMessage: string;
  /** The changelog's path from the project's root, unless the loop keeps none. */
  changelog?: string;
  /** Whether commits hold the backlog, the loop's notes and its trailers, besides the code. */
  commitRecords: boolean;
  /** With `triage`, the bugs that QA finds wait for a person. */
  bugs: "todo" | "triage";
  concurrency: number;
  hive?: HiveConfig;
  landing: "merge" | "pr";
  /** `reviewers` are the bots whose review threads count as feedback. `poll` is the shortest time between two looks. */
  pr: { reviewers: string[]; ignoreChecks: string[]; poll: number };
  tracker?: TrackerConfig;
  planApproval: "ask" | "auto";
  landApproval: "ask" | "auto";
  models: Record<ModelName, string> & { fallback: string[] };
  roles: Partial<Record<RoleName, RoleSettings>>;
  prices: Record<string, Price>;
  /** `api.max_tokens`. It stands apart because a stage needs it, and nothing else of `api`. */
  maxResponseTokens: number;
  api: { baseUrl?: string; keyEnv: string };
  permissions: PermissionRules;
  sandbox: SandboxConfig;
  limits: Limits;
  notify: { command?: string };
  discord?: DiscordConfig;
  /** The most bytes of transcripts that are kept. */
  transcriptBytes: number;
  context: ContextConfig;
}

/** The part of the config that work in a worktree needs. It names no path of this machine, and survives JSON. */
export type StageConfig = Pick<Config, (typeof STAGE_KEYS)[number]>;

const STAGE_KEYS = [
  "folder",
  "setup",
  "format",
  "checks",
  "proof",
  "checksAtOnce",
  "concurrency",
  "teardown",
  "dev",
  "mcp",
  "copy",
  "testPaths",
  "generatedPaths",
  "sensitivePaths",
  "models",
  "backends",
  "roles",
  "prices",
  "maxResponseTokens",
  "limits",
  "context",
] as const;

/** Takes that part from a config. JSON has no infinity, so `never` becomes a number that is never reached. */
export function stageConfigOf(config: Config): StageConfig {
  const part = Object.fromEntries(STAGE_KEYS.map((key) => [key, config[key]]));
  const finite = (_key: string, value: unknown) =>
    value === Number.POSITIVE_INFINITY ? Number.MAX_SAFE_INTEGER : value;
  return JSON.parse(JSON.stringify(part, finite));
}
