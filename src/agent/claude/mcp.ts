// Serves Claude Code the tools of the role's MCP servers, over its control channel. It starts no server itself, so each
// stays in the story's sandbox and outlasts a restart of Claude Code.
import type { RunRequest } from "../backend.ts";
import { asMcpResult } from "../mcp/tool.ts";
import type { McpRequest } from "./protocol.ts";

const METHOD_NOT_FOUND = -32601;

/** The names of the servers that have tools to offer. */
export function serverNames({ mcpTools = [] }: RunRequest): string[] {
  return [...new Set(mcpTools.map(({ server }) => server))];
}

/** Answers one JSON-RPC message that Claude Code sends to one of those servers. */
export async function answerMcp(
  { server_name: server, message: { id, method, params } }: McpRequest,
  { mcpTools = [] }: RunRequest,
  withdrawn: AbortSignal,
): Promise<object> {
  const reply = (fields: object) => ({ mcp_response: { jsonrpc: "2.0", id: id ?? 0, ...fields } });
  const tools = mcpTools.filter((tool) => tool.server === server);
  const called = method === "tools/call" && tools.find(({ name }) => name === params?.name);
  if (called) return reply({ result: asMcpResult(await called.call(params?.arguments ?? {}, withdrawn)) });
  if (method === "tools/list") {
    const listed = tools.map(({ name, description, schema }) => ({ name, description, inputSchema: schema }));
    return reply({ result: { tools: listed } });
  }
  if (method === "initialize") {
    const serverInfo = { name: server, version: "1" };
    return reply({ result: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  }
  // A notification is answered too, since the channel waits for that.
  return reply(id === undefined ? { result: {} } : { error: { code: METHOD_NOT_FOUND, message: "Method not found" } });
}
