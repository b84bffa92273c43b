// Serves our tools to an agent over MCP: on the loopback, or through a socket that a sandbox can reach.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer, type Server as Listener, type Socket } from "node:net";
import { join } from "node:path";
import type { McpServerHttp, McpServerStdio, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Environment } from "../../process/shell.ts";
import { asMcpResult } from "../mcp/tool.ts";
import type { ServedTools } from "../program/served-tools.ts";

export const SERVER_NAME = "ralph";
/** The time limit to give an agent for one call, which may wait out a pause. No timer can be set for longer. */
export const LONGEST_CALL_MS = 2 ** 31 - 1;
const PROGRESS_MS = 15_000;
/** Captures a tool's name from the ways in which agents spell it, such as `mcp__ralph__NAME` and `ralph_NAME`. */
const OUR_NAME = new RegExp(`^(?:(?:mcp[_.]+)?${SERVER_NAME}[_./: ]+)?([\\w-]+)(?:$|[ (])`);

/** A script that joins its input and output to a socket, from the socket's folder: such a path holds about 100 bytes. */
const BRIDGE = `process.chdir(process.argv[1]);
process.stdin.pipe(require("net").connect(process.argv[2]).on("close", () => process.exit())).pipe(process.stdout);`;

export class ToolServer {
  /** Whether the agent has fetched the list of tools. */
  isListed = false;
  private readonly closing = new AbortController();

  constructor(private readonly tools: Pick<ServedTools, "definitions" | "call">) {}

  /** Starts serving on the loopback, to whoever has the token. `extras` are further fields for each call's result. */
  async overHttp(extras?: object): Promise<McpServerHttp & { type: "http" }> {
    const authorization = `Bearer ${randomUUID()}`;
    const listener = createHttpServer((request, response) => {
      if (request.headers.authorization !== authorization) return void response.writeHead(401).end();
      if (request.method !== "POST") return void response.writeHead(405).end();
      // Each answer is an event stream that is kept alive, or clients would give up on a long call.
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      response.on("close", () => void transport.close());
      this.serve(transport, extras)
        .then(() => transport.handleRequest(request, response))
        .catch(() => response.destroy());
    });
    await this.listen(listener, { host: "127.0.0.1", port: 0 });
    const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/mcp`;
    return { type: "http", name: SERVER_NAME, url, headers: [{ name: "Authorization", value: authorization }] };
  }

  /** Starts serving on a socket in `shared`, a folder that the agent can reach. `own` is one of ours with a short path. */
  async overSocket(shared: string, own: string): Promise<McpServerStdio> {
    const name = `${randomUUID().slice(0, 8)}.sock`;
    symlinkSync(shared, join(own, "to"));
    const listener = createServer((socket) => {
      socket.on("error", () => socket.destroy());
      this.serve(new StdioServerTransport(socket, socket)).catch(() => socket.destroy());
    });
    await this.listen(listener, { path: join(own, "to", name) });
    return { name: SERVER_NAME, command: process.execPath, args: ["-e", BRIDGE, shared, name], env: [] };
  }

  /** Whether a call that the agent tells of is to one of these tools. Each agent has its own way to spell their names. */
  serves({ kind, name, title }: ToolCallUpdate): boolean {
    const called = OUR_NAME.exec(name ?? title ?? "")?.[1];
    return (kind ?? "other") === "other" && this.tools.definitions.some((tool) => tool.name === called);
  }

  close(): void {
    this.closing.abort();
  }

  private async listen(listener: Listener, address: object): Promise<void> {
    const { signal } = this.closing;
    const clients = new Set<Socket>();
    listener.on("connection", (client) => clients.add(client.once("close", () => clients.delete(client))));
    signal.addEventListener("abort", () => clients.forEach((client) => void client.destroy()));
    await once(listener.listen({ ...address, signal }), "listening", { signal });
  }

  private serve(transport: Transport, extras?: object): Promise<void> {
    const { tools } = this;
    const server = new Server({ name: SERVER_NAME, version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => {
      this.isListed = true;
      return {
        tools: tools.definitions.map(({ name, description, input_schema }) => ({
          name,
          description,
          inputSchema: input_schema,
        })),
      };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification }) => {
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      // Some clients put off their time limit whenever they hear of progress.
      const ticking = setInterval(() => {
        if (progressToken === undefined) return;
        const news = { progressToken, progress: ++progress };
        sendNotification({ method: "notifications/progress", params: news }).catch(() => undefined);
      }, PROGRESS_MS);
      const { ok, output, pictures = [] } = await tools.call(params.name, params.arguments ?? {});
      clearInterval(ticking);
      return { ...asMcpResult({ ok, text: output, pictures }), ...extras };
    });
    return server.connect(transport);
  }
}

/** The variables that keep an agent's requests to the loopback away from the user's proxy. */
export function withoutProxyForUs(env: Environment): Environment {
  const hosts = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  return { NO_PROXY: hosts, no_proxy: hosts };
}
