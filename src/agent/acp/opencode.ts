// OpenCode, on the user's own providers, with our tools in the place of its own.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PromptResponse } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { EXIT, UserError } from "../../base/errors.ts";
import { tryReadText } from "../../base/files.ts";
import { parseJson } from "../../base/text.ts";
import { freePort } from "../../process/sandbox/story-shell.ts";
import type { Child, Environment } from "../../process/shell.ts";
import { BACKENDS } from "../../workflow/backends.ts";
import { promptTokens } from "../../workflow/cost.ts";
import type { BackendOptions, OpenBackend } from "../backend.ts";
import { drive } from "../program/driver.ts";
import type { PromptEnd, SessionSetup } from "../program/session.ts";
import type { Fault } from "../retries.ts";
import { type Connection, notLoggedIn, probe, wordsOf } from "./connection.ts";
import {
  folders,
  messageList,
  OpenCodeServer,
  type Provider,
  providerList,
  recentModels,
  type ServerEvent,
  stepPart,
  userConfig,
} from "./opencode-server.ts";
import { AcpSession, type Launch } from "./session.ts";
import { LONGEST_CALL_MS, SERVER_NAME, withoutProxyForUs } from "./tool-server.ts";

const NAMES = {
  title: BACKENDS.opencode.title,
  loginRemedy: "Run `opencode auth login`, or set a provider's variable, such as ANTHROPIC_API_KEY, to a valid key.",
};
const AGENT = "ralph-tui";
/** Keys that are always withheld from commands, and that it may need. */
const SHARED_KEYS = ["ANTHROPIC_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"];
const SWITCHED_OFF = ["PROJECT_CONFIG", "AUTOUPDATE", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS"];
/** The key with which it uses its maker's free models when nobody has signed in. */
const ANONYMOUS = "public";
/** A shorter key is a placeholder, such as a local model takes. */
const SHORTEST_KEY = 16;
const KEY_HEADER = /auth|key|token|secret/i;
/** A longer wait before it tries again is taken for a usage limit. */
const LONG_WAIT_MS = 60_000;

/** What the user's own configuration comes to. */
interface Found {
  model: string;
  mcpServers: string[];
  /** The most tokens that each model takes, or 0 if it does not know. */
  windows: Map<string, number | undefined>;
}

export const openOpenCode: OpenBackend = async (given) => {
  const { name, shell, secrets, settings } = given;
  const options = { ...given, credentials: { ...given.credentials, ...secrets.take(SHARED_KEYS) } };
  const server = new OpenCodeServer(await freePort());
  const { version, found } = await probe(
    NAMES,
    shell,
    (folder) => start(options, server, folder),
    () =>
      Promise.all([
        server.ask("/config", userConfig),
        server.ask("/config/providers", providerList),
        server.ask("/path", folders),
      ]),
  );
  const [config, { providers, default: defaults }, { state }] = found;
  const tiers = settings.config.backends[name]?.models;

  // Left to itself it would send the code to a free model, whenever the user's is not named or not there.
  const named = config.model ?? lastChosenModel(state, providers) ?? tiers?.sonnet;
  const provider = providers.find((each) => (named ? serves(each, named) : each.options.apiKey !== ANONYMOUS));
  if (!provider)
    throw new UserError(notLoggedIn(NAMES, named ? `to the provider of ${named}` : "to any provider"), EXIT.failed);
  const model = named ?? `${provider.id}/${defaults[provider.id]}`;

  const ofRoles = Object.values(settings.config.roles).map((role) => role.model);
  const inUse = [model, ...Object.values(tiers ?? {}).flat(), ...ofRoles].filter((each) => each !== undefined);
  Object.assign(options.credentials, secrets.take(keyVariables(providers, inUse, given.env)));

  const windows = providers.flatMap(({ id, models }) =>
    Object.entries(models).map(([each, { limit }]) => [`${id}/${each}`, limit?.context] as const),
  );
  const own: Found = { model, mcpServers: Object.keys(config.mcp), windows: new Map(windows) };
  const hasKey = Boolean(provider.key ?? (provider.source === "config" && provider.options.apiKey));
  return {
    name,
    version,
    billing: hasKey ? "API key" : "unknown",
    payer: `the ${provider.name} ${hasKey ? "key" : "account"} that OpenCode uses`,
    run: drive(
      { start: (setup) => new OpenCodeSession(setup, options, own), toolName: (tool) => `${SERVER_NAME}_${tool}` },
      options,
    ),
  };
};

/** Whether a model, named as `provider/model`, is this provider's. */
function serves({ id }: Provider, model: string): boolean {
  return model.split("/")[0] === id;
}

/** The model last chosen on OpenCode's own screen, of those that are still there. `state` is its folder for such things. */
function lastChosenModel(state: string, providers: Provider[]): string | undefined {
  const text = tryReadText(join(state, "model.json"));
  const { recent } = recentModels.parse(parseJson(text ?? ""));
  const last = recent.find(({ providerID, modelID }) => providers.find(({ id }) => id === providerID)?.models[modelID]);
  return last && `${last.providerID}/${last.modelID}`;
}

/**
 * The variables that hold the providers' keys. One of any name may, so they are also found by their values. A token such
 * as GITHUB_TOKEN may be the project's too, and counts only if its provider is configured or serves a model `inUse`.
 */
function keyVariables(providers: Provider[], inUse: string[], env: Environment): string[] {
  const byName = providers.flatMap((provider) => provider.env.filter((variable) => variable.endsWith("_API_KEY")));
  const chosen = providers.filter((each) => each.source === "config" || inUse.some((model) => serves(each, model)));
  const keys = chosen.flatMap(({ key, options: { apiKey, headers } }) => [
    key,
    apiKey,
    ...Object.entries(headers).flatMap(([header, value]) => (KEY_HEADER.test(header) ? [value] : [])),
  ]);
  const byValue = Object.entries(env).flatMap(([variable, value = ""]) =>
    value.length >= SHORTEST_KEY && keys.some((key) => String(key).includes(value)) ? variable : [],
  );
  return [...byName, ...byValue];
}

class OpenCodeSession extends AcpSession {
  protected override readonly keepsFailedPrompts = true;
  private api?: OpenCodeServer;
  private readonly counted = new Set<string>();
  /** The agent and the model that the latest message was for. Steering must go to the same. */
  private addressee?: object;
  /** The trouble that it would have waited out in silence. */
  private trouble?: Fault;

  constructor(
    setup: SessionSetup,
    private readonly options: BackendOptions,
    private readonly found: Found,
  ) {
    super(setup, NAMES);
  }

  private get model(): string {
    return this.setup.model ?? this.found.model;
  }

  async steer(text: string): Promise<boolean> {
    const message = { ...this.addressee, noReply: true, parts: [{ type: "text", text }] };
    this.setup.host.record({ role: "user", content: text });
    const sent = this.addressee && this.api?.ask(`/session/${this.sessionId}/message`, z.object({}), message);
    return Boolean(await sent?.catch(() => undefined));
  }

  protected async launch(): Promise<Launch> {
    const { folder, system } = this.setup;
    const mcpServers = [await this.server.overHttp()];
    this.api = new OpenCodeServer(await freePort());
    // In the configuration itself, a document's `{env:NAME}` or `{file:PATH}` would be filled in.
    writeFileSync(join(folder, "system.md"), system);
    const permission = { "*": "deny", [`${SERVER_NAME}_*`]: "allow", doom_loop: "allow" };
    const child = start(this.options, this.api, folder, {
      default_agent: AGENT,
      agent: {
        title: { disable: true },
        [AGENT]: { mode: "primary", prompt: `{file:${join(folder, "system.md")}}`, permission },
      },
      mcp: Object.fromEntries(this.found.mcpServers.map((name) => [name, { enabled: false }])),
      experimental: { mcp_timeout: LONGEST_CALL_MS, continue_loop_on_deny: true },
      // Our tools bound their own output.
      tool_output: { max_lines: 1e6, max_bytes: 1e8 },
      share: "disabled",
      snapshot: false,
      formatter: false,
      lsp: false,
    });
    return { child, cwd: folder, mcpServers, model: this.model };
  }

  protected override async ready(connection: Connection): Promise<void> {
    this.meter = undefined;
    await Promise.all([super.ready(connection), this.api?.listen((event) => this.hear(event))]);
  }

  protected override async ended(response: PromptResponse): Promise<PromptEnd> {
    await this.catchUp();
    const { trouble } = this;
    this.trouble = undefined;
    return trouble ? { kind: "fault", fault: trouble } : super.ended(response);
  }

  protected override async faultOf(error: unknown): Promise<Fault | undefined> {
    return this.faultOfStatus(await this.catchUp(), wordsOf(error)) ?? super.faultOf(error);
  }

  private hear(event?: ServerEvent): void {
    if (!event) this.setup.host.alive();
    else if ("part" in event) this.count(event.part);
    else if ("info" in event) this.addressee = { agent: event.info.agent, model: event.info.model };
    else if (!this.turn.signal.aborted) {
      const { message, next } = event.status;
      const ms = next - Date.now();
      const wait = ms > LONG_WAIT_MS ? ({ kind: "limit", retryInMs: ms } as const) : ({ kind: "outage" } as const);
      this.trouble = { ...wait, message: `OpenCode's provider answered: ${message}` };
      this.interrupt();
    }
  }

  /** Counts the responses whose events are still on their way. Returns the HTTP status on which the last one failed. */
  private async catchUp(): Promise<number | undefined> {
    const latest = await this.api?.ask(`/session/${this.sessionId}/message?limit=3`, messageList).catch(() => []);
    for (const part of latest?.flatMap(({ parts }) => parts) ?? []) {
      const step = stepPart.safeParse(part).data;
      if (step) this.count(step);
    }
    return latest?.at(-1)?.info.error?.data.statusCode;
  }

  private count({ id, cost, tokens }: z.infer<typeof stepPart>): void {
    if (this.counted.has(id)) return;
    this.counted.add(id);
    const { input, output, reasoning, cache } = tokens;
    const usage = { input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write };
    // It gives 0 for a model whose price it does not know.
    this.setup.host.spend(this.model, usage, { billed: cost || undefined });
    const window = this.found.windows.get(this.model) || undefined;
    this.setup.host.emit({ type: "context.size", tokens: promptTokens(usage) + usage.output, window });
  }
}

/** Starts OpenCode. `config` beats the user's own. */
function start(
  { executable, args, shell, credentials }: BackendOptions,
  server: OpenCodeServer,
  cwd: string,
  config?: object,
): Child {
  const theirs = Object(parseJson(shell.env.OPENCODE_CONFIG_CONTENT ?? ""));
  return shell.start(executable, [...args, "acp", "--pure", ...server.args], {
    cwd,
    env: {
      ...credentials,
      ...withoutProxyForUs(shell.env),
      ...server.env,
      ...Object.fromEntries(SWITCHED_OFF.map((what) => [`OPENCODE_DISABLE_${what}`, "1"])),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...theirs, ...config }),
      PWD: cwd,
    },
  });
}
