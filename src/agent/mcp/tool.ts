// The tools of the user's MCP servers, as a back end gets them. The loop holds the connections, and a back end only offers the tools.
import type { Picture } from "../../base/pictures.ts";

export interface McpTool {
  server: string;
  /** Its name on that server, changed only where a model's API would refuse it. */
  name: string;
  description: string;
  schema: Record<string, unknown>;
  /** Calls it. A server that hangs or dies gives a result that is not `ok`; only `signal` makes this reject. */
  call(input: Record<string, unknown>, signal: AbortSignal): Promise<McpResult>;
}

export interface McpResult {
  ok: boolean;
  text: string;
  pictures: Picture[];
}

/** The name by which an agent and the permission rules know a tool. */
export function fullNameOf({ server, name }: Pick<McpTool, "server" | "name">): string {
  return `mcp__${server}__${name}`;
}

/** A result as the protocol carries it, for an agent to which we serve tools. */
export function asMcpResult({ ok, text, pictures }: McpResult) {
  const images = pictures.map(({ format, data }) => ({ type: "image", mimeType: `image/${format}`, data }));
  return { content: [{ type: "text", text }, ...images], isError: !ok };
}
