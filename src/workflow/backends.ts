// The back ends, and what each can do. Other code asks this table, and names none of them.
import type { Config } from "./config.ts";
import { MODEL_NAMES, type ModelName } from "./models.ts";

export interface BackendTraits {
  /** Its name in a sentence. */
  title: string;
  /** The program that it needs on PATH, and the command that installs that. */
  program?: { name: string; install: string };
  /** The variables that it may sign in with, which are withheld from commands while it is in use. */
  keys?: string[];
  /** Whether `models` and the ids in role files are meant for it. Otherwise `backends.NAME.models` names its own. */
  usesClaudeModels?: boolean;
  /** Whether it runs its sub-agents itself, so that they cannot be on another back end. */
  runsSubAgents?: boolean;
  /** Whether we keep its history, and so know how many messages that has. */
  countsMessages?: boolean;
  /** Whether it has no way to search or fetch the web. */
  lacksWeb?: boolean;
  /** Whether it may say nothing of its tokens and its cost. */
  mayNotReport?: boolean;
}

const GOOGLE_KEYS = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];

/** A few of the many providers that OpenCode knows. `backends.opencode.env` names others. */
const PROVIDER_KEYS = ["OPENCODE", "OPENAI", "OPENROUTER", "GOOGLE_GENERATIVE_AI", "AZURE", "DEEPSEEK", "GROQ", "XAI"]
  .concat("MISTRAL", "MOONSHOT", "CEREBRAS", "FIREWORKS", "TOGETHER", "ZHIPU", "AI_GATEWAY")
  .map((provider) => `${provider}_API_KEY`);

export const BACKENDS = {
  api: { title: "the Messages API", usesClaudeModels: true, countsMessages: true },
  claude: {
    title: "Claude Code",
    program: { name: "claude", install: "npm install -g @anthropic-ai/claude-code" },
    usesClaudeModels: true,
    runsSubAgents: true,
  },
  codex: {
    title: "Codex",
    program: { name: "codex", install: "npm install -g @openai/codex" },
    keys: ["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"],
    lacksWeb: true,
  },
  gemini: {
    title: "Gemini CLI",
    program: { name: "gemini", install: "npm install -g @google/gemini-cli" },
    keys: [...GOOGLE_KEYS, "GOOGLE_CLOUD_ACCESS_TOKEN"],
    lacksWeb: true,
  },
  opencode: {
    title: "OpenCode",
    program: { name: "opencode", install: "npm install -g opencode-ai" },
    keys: [...PROVIDER_KEYS, ...GOOGLE_KEYS],
    lacksWeb: true,
  },
} satisfies Record<string, BackendTraits>;

export type BuiltInBackend = keyof typeof BACKENDS;
export const BUILT_IN_BACKENDS = Object.keys(BACKENDS) as BuiltInBackend[];

/** The choice that takes `preferred` if its program is there, and else `otherwise`, which needs none. */
export const AUTO = { name: "auto", preferred: "claude", otherwise: "api" } as const;

/** Stands for whichever model an agent uses when it is told of none. */
export const OWN_DEFAULT = "default";

export function isBuiltIn(name: string): name is BuiltInBackend {
  return Object.hasOwn(BACKENDS, name);
}

/** What a back end can do. Nothing is assumed of one that the user added. */
export function traitsOf(name: string): BackendTraits {
  return isBuiltIn(name) ? BACKENDS[name] : { title: name, mayNotReport: true };
}

/** The names that `--backend` takes, given those under `backends`. */
export function backendNames(added: string[]): string[] {
  return [...new Set([...BUILT_IN_BACKENDS, ...added])];
}

/** The variables that hold a back end's keys. */
export function keysOf(name: string, { backends }: Pick<Config, "backends">): string[] {
  return [...(traitsOf(name).keys ?? []), ...(backends[name]?.env ?? [])];
}

/** The back ends that `roles` names. */
export function backendsOfRoles({ roles }: Pick<Config, "roles">): string[] {
  return [...new Set(Object.values(roles).flatMap(({ backend }) => backend ?? []))];
}

/** The tier or other short name that `model` is, if it is no id. */
export function modelNameOf(model: string): ModelName | undefined {
  return MODEL_NAMES.find((each) => each === model.toLowerCase());
}

/** The model that a tier or an id stands for on a back end. */
export function modelOn(backend: string, model: string, config: Pick<Config, "models" | "backends">): string {
  const name = modelNameOf(model);
  if (!name) return model;
  if (traitsOf(backend).usesClaudeModels) return config.models[name];
  const own = config.backends[backend]?.models;
  return own?.[name] ?? (name === "fable" ? own?.opus : undefined) ?? OWN_DEFAULT;
}
