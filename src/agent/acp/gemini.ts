// Gemini CLI, on the user's own login, with our tools in the place of its own.

import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { McpServerHttp, PromptResponse } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { removeAll, tryReadText } from "../../base/files.ts";
import { parseJson } from "../../base/text.ts";
import type { Child, Environment } from "../../process/shell.ts";
import { BACKENDS } from "../../workflow/backends.ts";
import type { BackendOptions, OpenBackend, OpenedBackend } from "../backend.ts";
import { drive } from "../program/driver.ts";
import type { PromptEnd, SessionSetup } from "../program/session.ts";
import { probe } from "./connection.ts";
import { AcpSession, type Launch, ROUTER } from "./session.ts";
import { LONGEST_CALL_MS, SERVER_NAME, withoutProxyForUs } from "./tool-server.ts";

const NAMES = {
  title: BACKENDS.gemini.title,
  loginRemedy: "Run `gemini` and sign in, or set GEMINI_API_KEY to a valid key.",
};
const PREFIX = `mcp_${SERVER_NAME}_`;

/** The settings of the folder that it runs in, which beat the user's. */
const SETTINGS = {
  // `core` lists all the tools that there are, so a built-in one of a later version is off too. Only our server is allowed,
  // and a pattern that names it would match no call.
  tools: { core: ["mcp_*"], discoveryCommand: "", sandbox: false },
  mcp: { serverCommand: "" },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  ide: { enabled: false },
  context: { includeDirectoryTree: false },
  advanced: { ignoreLocalEnv: true },
  // Waits, limits and loops are ours to handle, and these would make requests that it does not report.
  general: { maxAttempts: 1, enableAutoUpdate: false, checkpointing: { enabled: false } },
  model: { maxSessionTurns: -1, disableLoopDetection: true },
  experimental: { enableAgents: false, autoMemory: false },
};

const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const userSettings = z.object({
  security: z.object({ auth: z.object({ selectedType: z.string().optional() }).optional() }).optional(),
});
const byModel = z.object({
  quota: z.object({
    model_usage: z.array(z.object({ model: z.string(), token_count: z.object({ input_tokens: z.number() }) })),
  }),
});

const BY_KEY = { billing: "API key", payer: "your Gemini API key" } as const;
const PAYERS: Record<string, Pick<OpenedBackend, "billing" | "payer">> = {
  "gemini-api-key": BY_KEY,
  "oauth-personal": { billing: "subscription", payer: "your Google account's plan" },
  "vertex-ai": { billing: "API key", payer: "your Google Cloud project" },
};

export const openGemini: OpenBackend = async (options) => {
  const { name, env, shell, credentials } = options;
  const payer = PAYERS[loginType(env) ?? ""] ?? { billing: "unknown", payer: "the account that Gemini CLI uses" };
  // It takes seconds to start, and would only find that the key is set.
  const isReady = payer === BY_KEY && credentials.GEMINI_API_KEY;
  const probed = isReady
    ? undefined
    : await probe(
        NAMES,
        shell,
        (folder) => start(options, { folder, system: "" }),
        ({ agent }, cwd) => agent.request("session/new", { cwd, mcpServers: [] }),
      );
  const run = drive(
    { start: (setup) => new GeminiSession(setup, options), toolName: (tool) => PREFIX + tool },
    options,
  );
  return { name, ...payer, version: probed?.version, address: env.GOOGLE_GEMINI_BASE_URL, run };
};

class GeminiSession extends AcpSession {
  constructor(
    setup: SessionSetup,
    private readonly options: BackendOptions,
  ) {
    super(setup, NAMES);
  }

  protected async launch(): Promise<Launch> {
    // Without this field it fills that in from any text that is JSON, and fails the call if that is `42` or a list.
    const server = await this.server.overHttp({ structuredContent: {} });
    const child = start(this.options, this.setup, server);
    return { child, cwd: this.setup.folder, mcpServers: [] };
  }

  /** Ends it, and removes the copy of the conversation that it keeps in the user's home, which nobody will resume. */
  override async close(): Promise<void> {
    await super.close();
    const name = basename(this.setup.folder).toLowerCase();
    for (const kind of ["tmp", "history"]) removeAll(join(homeOf(this.options.env), kind, name));
  }

  /** Counts what the prompt cost. Where it chose the models itself, the tokens count for the one that read most. */
  protected override ended(response: PromptResponse): Promise<PromptEnd> {
    const all = byModel.safeParse(response._meta).data?.quota.model_usage ?? [];
    // It names its choice with a prompt's first response, and books the rest under its router.
    const models = all.filter(({ model }) => !ROUTER.test(model));
    const [main] = models.sort((a, b) => b.token_count.input_tokens - a.token_count.input_tokens);
    return super.ended(response, main?.model);
  }
}

/** Starts Gemini CLI in `folder`, after writing its settings and its system prompt there. */
function start(
  { executable, args, shell, credentials }: BackendOptions,
  { folder, system, model }: Pick<SessionSetup, "folder" | "system" | "model">,
  server?: McpServerHttp,
): Child {
  // A server that `session/new` names would have a time limit of ten minutes for each call.
  const mcpServers = server && {
    [server.name]: {
      httpUrl: server.url,
      headers: Object.fromEntries(server.headers.map(({ name, value }) => [name, value])),
      timeout: LONGEST_CALL_MS,
    },
  };
  mkdirSync(join(folder, ".gemini"));
  writeFileSync(join(folder, ".gemini/settings.json"), JSON.stringify({ ...SETTINGS, mcpServers }));
  writeFileSync(join(folder, ".gemini/system.md"), system);
  const own = ["--acp", "--approval-mode=default", "--extensions=none", `--allowed-mcp-server-names=${SERVER_NAME}`];
  return shell.start(executable, [...args, ...own, ...(model ? [`--model=${model}`] : [])], {
    cwd: folder,
    env: {
      ...credentials,
      ...withoutProxyForUs(shell.env),
      GEMINI_SYSTEM_MD: join(folder, ".gemini/system.md"),
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "1",
      GEMINI_SANDBOX: "false",
      NO_BROWSER: "1",
    },
  });
}

function homeOf(env: Environment): string {
  return join(env.GEMINI_CLI_HOME || env.HOME || homedir(), ".gemini");
}

/** How the user has told it to sign in. Undefined if their settings cannot be understood. */
function loginType(env: Environment): string | undefined {
  const file = join(homeOf(env), "settings.json");
  const text = tryReadText(file) ?? "{}";
  const { data } = userSettings.safeParse(parseJson(text.replace(STRING_OR_COMMENT, "$1").trim()));
  return data && (data.security?.auth?.selectedType ?? "gemini-api-key");
}
