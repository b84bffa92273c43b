// The two ways to an MCP server: a program that we start in the story's shell, or an address.
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { mapStrings } from "../../base/secrets.ts";
import { paragraphs } from "../../base/text.ts";
import type { Environment } from "../../process/child.ts";
import { type StoryShell, startProgram } from "../../process/sandbox/story-shell.ts";
import type { McpAddress, McpProgram, McpServerConfig } from "../../workflow/config.ts";
import { keepErrorOutput } from "../last-words.ts";

/** How long a program's last words may take to arrive after its exit. */
const DRAIN_MS = 100;
const LARGEST_MESSAGE = 32_000_000;
const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;

/** Where servers run. `env` is what `${NAME}` in their settings is read from. */
export interface McpPlace {
  shell: StoryShell;
  worktree: string;
  scratch: string;
  env: Environment;
}

export interface Link {
  transport: Transport;
  /** Says how the program ended, if it did, and what it complained of. */
  lastWords(): string;
  close(): Promise<void>;
}

/** Opens a link. Throws if the settings name a variable that is not set. */
export async function openLink(config: McpServerConfig, place: McpPlace): Promise<Link> {
  const given = mapStrings(config, (text) =>
    text.replace(VARIABLE, (_whole, name: string, fallback?: string) => {
      const value = place.env[name] ?? fallback;
      if (value === undefined) throw new Error(`Its settings name the variable ${name}, which is not set or is ours.`);
      return value;
    }),
  );
  return "url" in given ? linkToAddress(given) : linkToProgram(given, place);
}

function linkToProgram({ command, args, env }: McpProgram, { shell, worktree, scratch }: McpPlace): Link {
  // Playwright's server would otherwise leave its files where they could land.
  const own = { PLAYWRIGHT_MCP_OUTPUT_DIR: join(scratch, "browser"), ...env };
  const child = startProgram(shell, [command, ...args], worktree, own);

  // The SDK's transport for clients starts its own process. This one speaks over any two streams.
  const transport = new StdioServerTransport(child.stdout, child.stdin, { maxBufferSize: LARGEST_MESSAGE });
  const errorOutput = keepErrorOutput(child);
  let ending: string | undefined;
  void child.exited.then(async ({ code, error }) => {
    ending = error ?? (code === null ? "It was killed." : `It ended with exit code ${code}.`);
    await delay(DRAIN_MS);
    await transport.close();
  });
  return {
    transport,
    lastWords: () =>
      paragraphs(ending, errorOutput(), ending && shell.confinement?.explain({ ok: false, output: errorOutput() })),
    async close() {
      child.stdin.end();
      await child.end();
    },
  };
}

async function linkToAddress({ url, headers }: McpAddress): Promise<Link> {
  const [{ StreamableHTTPClientTransport }, { openNetwork }] = await Promise.all([
    import("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    import("../../base/network.ts"),
  ]);
  const address = new URL(url);
  const { fetch, close } = openNetwork();
  const transport = new StreamableHTTPClientTransport(address, { fetch, requestInit: { headers } });
  return { transport, lastWords: () => "", close: () => transport.close().then(close) };
}
