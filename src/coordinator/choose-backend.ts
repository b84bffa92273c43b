import { apiBackend } from "../agent/api/backend.ts";
import type { Backend } from "../agent/backend.ts";
import { checkClaude, findClaude } from "../agent/claude/install.ts";
import { EXIT, UserError } from "../base/errors.ts";
import type { Environment } from "../process/child.ts";
import { modelCredentials } from "../process/environment.ts";
import type { Shell } from "../process/shell.ts";
import type { Config } from "../workflow/config.ts";
import type { LoopSettings } from "./settings.ts";

/** Finds out what will run the agents and who will pay, without spending. `notice` is something to know about that. */
export async function chooseBackend(
  { shell, settings }: { shell: Shell; settings: Pick<LoopSettings, "config"> & { project: { root: string } } },
  env: Environment,
  flag?: Config["backend"],
): Promise<{ backend: Backend; version?: string; notice?: string }> {
  const { project, config } = settings;
  const wanted = flag ?? config.backend;
  const executable = wanted === "api" ? undefined : findClaude(env);

  if (executable) {
    const credentials = Object.fromEntries(
      modelCredentials(env)
        .filter((name) => name in env)
        .map((name) => [name, env[name]]),
    );
    const options = {
      executable,
      shell,
      credentials,
      get config() {
        return settings.config;
      },
    };
    const { version, billing, notice } = await checkClaude(options, project.root);
    const { claudeBackend } = await import("../agent/claude/backend.ts");
    return { backend: claudeBackend(options, billing), version, notice };
  }
  if (wanted === "claude") {
    const remedy =
      "Install it with `npm install -g @anthropic-ai/claude-code`, or use `--backend api` with an API key.";
    throw new UserError(`Claude Code (\`claude\`) is not on PATH. ${remedy}`, EXIT.failed);
  }

  const apiKey = env[config.api.keyEnv]?.trim();
  if (!apiKey) {
    const otherwise = wanted === "auto" ? ", or install Claude Code and log in" : "";
    const remedy = `Export it in your shell${otherwise}. A project's .env is never loaded. To look around without a key, run \`ralph-tui demo\`.`;
    throw new UserError(`${config.api.keyEnv} is not set. ${remedy}`, EXIT.failed);
  }
  return {
    backend: apiBackend({
      apiKey,
      baseUrl: config.api.baseUrl ?? (env.ANTHROPIC_BASE_URL || undefined),
      shell,
      get config() {
        return settings.config;
      },
    }),
  };
}

/**
 * The same for a loop whose workers bring their own. Only ad-hoc runs use this one, so they alone fail if there is none.
 * Any worker may pay by the token, so the default cost limits apply.
 */
export async function backendBesideHive(...args: Parameters<typeof chooseBackend>): ReturnType<typeof chooseBackend> {
  try {
    const { backend, ...rest } = await chooseBackend(...args);
    return { ...rest, backend: { name: backend.name, billing: "API key", run: (...run) => backend.run(...run) } };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const refusal = new UserError(
      `Requests outside a story run on the loop's own machine. ${error.message}`,
      error.exit,
    );
    return { backend: { name: "api", billing: "API key", run: () => Promise.reject(refusal) } };
  }
}
