// Runs agents on the Messages API, with our own tool loop.

import { EXIT, UserError } from "../../base/errors.ts";
import type { Shell } from "../../process/shell.ts";
import type { Config } from "../../workflow/config.ts";
import type { Backend, OpenBackend } from "../backend.ts";
import type { Provider } from "./provider.ts";

export const openApi: OpenBackend = async ({ shell, env, settings, isAutomatic, runAgent }) => {
  const { keyEnv, baseUrl = env.ANTHROPIC_BASE_URL || undefined } = settings.config.api;
  const apiKey = env[keyEnv]?.trim();
  if (!apiKey) {
    const otherwise = isAutomatic ? ", or install Claude Code and log in" : "";
    const remedy = `Export it in your shell${otherwise}. A project's .env is never loaded. To look around without a key, run \`ralph-tui demo\`.`;
    throw new UserError(`${keyEnv} is not set. ${remedy}`, EXIT.failed);
  }
  const backend = apiBackend({
    apiKey,
    baseUrl,
    shell,
    runAgent,
    get config() {
      return settings.config;
    },
  });
  return { ...backend, payer: `the key in ${keyEnv}`, address: baseUrl };
};

interface ApiOptions {
  apiKey: string;
  baseUrl?: string;
  shell: Shell;
  /** Read anew at each use, since the operator may change it during a pause. */
  config: Config;
  /** Runs sub-agents. By default they run here too. */
  runAgent?: Backend["run"];
}

export function apiBackend(options: ApiOptions): Backend {
  const { apiKey, baseUrl, shell } = options;
  let provider: Provider | undefined;
  const backend: Backend = {
    name: "api",
    billing: "API key",
    async run(request, host) {
      // The SDK is slow to load, and a loop that starts paused should be there at once.
      const [{ runAgent }, { Provider }] = await Promise.all([import("./agent.ts"), import("./provider.ts")]);
      try {
        provider ??= new Provider(apiKey, baseUrl, options.config);
      } catch (error) {
        if (error instanceof UserError) return { kind: "unavailable", reason: error.message };
        throw error;
      }
      return runAgent({
        request,
        host,
        provider,
        shell,
        runAgent: options.runAgent ?? backend.run,
        get config() {
          return options.config;
        },
      });
    },
  };
  return backend;
}
