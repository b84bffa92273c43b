import type { Environment } from "./shell.ts";

const SECRET_VARIABLES = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "RALPH_DISCORD_WEBHOOK",
];

/**
 * What git sets when we are started from a hook or an alias. These would point every child at the operator's checkout.
 */
const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

/** The variables that hold our own secrets. `keyVariable` is the one that `api.key_env` names. */
export function secretVariables(keyVariable: string): string[] {
  return [...new Set([...SECRET_VARIABLES, keyVariable])];
}

/** The operator's environment without our secrets, and with nothing that would wait for a keyboard. */
export function childEnvironment(env: Environment, keyVariable: string): Environment {
  const withheld = [...secretVariables(keyVariable), ...REPOSITORY_VARIABLES];
  const inherited = Object.entries(env).filter(([name]) => !withheld.includes(name));
  return {
    ...Object.fromEntries(inherited),
    GIT_TERMINAL_PROMPT: "0",
    GIT_EDITOR: "true",
    GIT_PAGER: "cat",
    PAGER: "cat",
  };
}
