// The tools of a role's MCP servers, as rows beside our own.
import { fullNameOf, type McpTool } from "../mcp/tool.ts";
import { type Tool, ToolError } from "./tool.ts";

export function mcpRow(tool: McpTool): [string, Tool] {
  const prepare: Tool["prepare"] = (given) => {
    // The server checks it.
    const input = { ...Object(given) };
    return {
      input,
      async run({ host, pictures }) {
        const result = await tool.call(input, host.signal);
        pictures.push(...result.pictures);
        if (!result.ok) throw new ToolError(result.text);
        return result.text;
      },
    };
  };
  return [fullNameOf(tool), { description: tool.description, schema: tool.schema, paged: true, prepare }];
}
