import type { Environment } from "./shell.ts";

/** What Claude Code may sign in with, at Anthropic, a gateway or a cloud provider. */
const MODEL_CREDENTIALS = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_AWS_API_KEY",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_FOUNDRY_API_KEY",
  "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
  "ANTHROPIC_IDENTITY_TOKEN",
  "AWS_BEARER_TOKEN_BEDROCK",
  "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
];

const AWS_KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/**
 * A cloud account's own keys, by the variable that makes Claude Code use that cloud. Without it they are the project's
 * business, whose tests may need them.
 */
const CLOUD_CREDENTIALS = {
  CLAUDE_CODE_USE_ANTHROPIC_AWS: AWS_KEYS,
  CLAUDE_CODE_USE_BEDROCK: AWS_KEYS,
  CLAUDE_CODE_USE_MANTLE: AWS_KEYS,
  CLAUDE_CODE_USE_FOUNDRY: ["AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD"],
  CLAUDE_CODE_USE_VERTEX: ["CLOUDSDK_AUTH_ACCESS_TOKEN"],
};

const OWN_SECRETS = ["RALPH_DISCORD_TOKEN", "RALPH_DISCORD_WEBHOOK", "RALPH_HIVE_KEY"];

/** All of Temporal's variables are withheld. An address or a namespace is no secret, though, and may stand in a log. */
const TEMPORAL = { any: /^TEMPORAL_/, secret: /^TEMPORAL_.*(KEY|TOKEN|SECRET|PASSWORD|AUTH|META)/ };

/**
 * What git sets when we are started from a hook or an alias. These would point every child at the operator's checkout.
 */
const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

/** The variables that Claude Code needs for its provider, and that its commands must not see. */
export function modelCredentials(env: Environment): string[] {
  const isOn = (name: string) => /^(1|true|yes|on)$/i.test(env[name] ?? "");
  const ofClouds = Object.entries(CLOUD_CREDENTIALS).flatMap(([name, keys]) => (isOn(name) ? keys : []));
  return [...MODEL_CREDENTIALS, ...ofClouds];
}

/** The variables that hold our own secrets in `env`. `keys` are those that the config names. */
export function secretVariables(env: Environment, ...keys: string[]): string[] {
  const ofTemporal = Object.keys(env).filter((name) => TEMPORAL.secret.test(name));
  return [...new Set([...modelCredentials(env), ...OWN_SECRETS, ...ofTemporal, ...keys])];
}

/** The operator's environment without our secrets, and with nothing that would wait for a keyboard. */
export function childEnvironment(env: Environment, ...keys: string[]): Environment {
  const withheld = [...secretVariables(env, ...keys), ...REPOSITORY_VARIABLES];
  const inherited = Object.entries(env).filter(([name]) => !withheld.includes(name) && !TEMPORAL.any.test(name));
  return {
    ...Object.fromEntries(inherited),
    GIT_TERMINAL_PROMPT: "0",
    GIT_EDITOR: "true",
    GIT_PAGER: "cat",
    PAGER: "cat",
  };
}
