// The claude back end on its own: with the real Claude Code, or with a stand-in for faults that the real one cannot show.
import { join } from "node:path";
import { claudeBackend } from "../../../src/agent/claude/backend.ts";
import { childEnvironment } from "../../../src/process/environment.ts";
import { Shell } from "../../../src/process/shell.ts";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { cleanEnvironment, DUMMY_KEY, writeFiles } from "../../support/environment.ts";
import { recordingHost, runRequest } from "../../support/host.ts";
import { scriptedModel } from "../../support/model.ts";

export const ENGINEER = "fullstack-developer";

/** `home` holds the user's files. `standIn` is a script that takes the place of Claude Code. */
export function claudeOptions({
  env: extra = {},
  home = {},
  credentials = { ANTHROPIC_API_KEY: DUMMY_KEY },
  fallback = [],
  limits = {},
  standIn = undefined,
} = {}) {
  const env = { ...cleanEnvironment({ claude: !standIn }), ...extra };
  writeFiles(env.HOME, { ...home, ...(standIn && { "bin/claude": standIn }) });
  return {
    executable: join(env.PATH, "claude"),
    shell: new Shell(childEnvironment(env, "ANTHROPIC_API_KEY")),
    credentials,
    config: {
      models: { ...DEFAULT_MODELS, fallback },
      api: { keyEnv: "ANTHROPIC_API_KEY" },
      limits: { command: 60_000, request: 60_000, ...limits },
      context: { maxToolOutput: 6000 },
    },
  };
}

/** Starts the engineer on `steps`. Await `result` for how the run ends. */
export async function startRun(steps, { script = {}, host = recordingHost(), request = runRequest(), ...rest } = {}) {
  const model = await scriptedModel({ [ENGINEER]: [steps], ...script });
  const options = claudeOptions({ ...rest, env: { ANTHROPIC_BASE_URL: model.url, ...rest.env } });
  const result = claudeBackend(options, rest.billing ?? "API key").run(request, host);
  result.catch(() => undefined);
  return { model, host, request, options, result };
}

export async function finishRun(steps, options = {}) {
  const run = await startRun(steps, options);
  return { ...run, result: await run.result };
}

/** All that a request showed the model. */
export const shownIn = (request) => JSON.stringify([request.body.system, request.body.messages]);

export const subscriptionLogin = {
  ".claude/.credentials.json": JSON.stringify({
    claudeAiOauth: {
      accessToken: "sk-ant-oat01-dummy",
      refreshToken: "sk-ant-ort01-dummy",
      expiresAt: Date.now() + 86_400_000,
      scopes: ["user:inference", "user:profile"],
      subscriptionType: "max",
    },
  }),
};
