// Runs some of the user's MCP servers for as long as one agent works.
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { redactor } from "../../base/secrets.ts";
import { headAndTail, plain } from "../../base/text.ts";
import { withheldFrom } from "../../process/sandbox/variables.ts";
import type { McpServerConfig } from "../../workflow/config.ts";
import { fitOutput } from "../tool-output.ts";
import { McpConnection, McpFailure } from "./connection.ts";
import type { McpPlace } from "./links.ts";
import { fullNameOf, type McpTool } from "./tool.ts";

/** The longest tool name that every provider takes. */
const LONGEST_NAME = 64;
const LONGEST_INSTRUCTIONS = 2000;

export interface McpOptions extends McpPlace {
  signal: AbortSignal;
  /** The longest that one call may take, and the most characters of its result that an agent gets. */
  timeout: number;
  maxOutput: number;
}

/** One server after its start. If it failed, it has no tools, and `trouble` says why. */
export interface McpServer {
  name: string;
  tools: McpTool[];
  /** The names in its `tools` setting that it does not have. */
  lacks: string[];
  instructions?: string;
  trouble?: string;
}

/** Starts the servers, and ends them when `use` does. */
export async function withMcpServers<T>(
  configs: Record<string, McpServerConfig>,
  options: McpOptions,
  use: (servers: McpServer[]) => Promise<T>,
): Promise<T> {
  const all = Object.entries(configs).map(([name, config]) => ({
    name,
    config,
    connection: new McpConnection(config, options, options.timeout),
  }));
  const starting = all.map((each) => start(each, options));
  try {
    await Promise.allSettled(starting);
    return await use(await Promise.all(starting));
  } finally {
    await Promise.all(all.map(({ connection }) => connection.close()));
  }
}

async function start(
  { name: server, config, connection }: { name: string; config: McpServerConfig; connection: McpConnection },
  { signal, env, maxOutput, scratch }: McpOptions,
): Promise<McpServer> {
  const settings = JSON.stringify(config);
  const secrets = withheldFrom(env, []).filter((name) => settings.includes(`\${${name}`));
  const redact = redactor(secrets.map((name) => env[name]));

  const toolOf = ({ name, description = "", inputSchema }: Tool): McpTool => {
    // The API refuses alternatives at the top of a schema. The server still checks them.
    const { $schema: _dialect, anyOf: _any, oneOf: _one, allOf: _all, ...schema } = inputSchema;
    return {
      server,
      name: name.replace(/[^\w-]/g, "_").slice(0, LONGEST_NAME - fullNameOf({ server, name: "" }).length),
      description,
      schema,
      async call(input, ending) {
        const result = await connection.call(name, input, ending);
        return { ...result, text: await fitOutput(plain(redact(result.text)), maxOutput, scratch) };
      },
    };
  };

  try {
    const { tools: had, instructions } = await connection.describe(signal);
    const tools = had.filter(({ name }) => config.tools?.includes(name) ?? true).map(toolOf);
    return {
      name: server,
      tools: tools.filter((tool) => tool === tools.find(({ name }) => name === tool.name)),
      lacks: (config.tools ?? []).filter((wanted) => !had.some(({ name }) => name === wanted)),
      instructions: instructions && headAndTail(instructions, LONGEST_INSTRUCTIONS),
    };
  } catch (error) {
    if (!(error instanceof McpFailure)) throw error;
    return { name: server, tools: [], lacks: [], trouble: redact(error.message) };
  }
}
