// Gives an agent the MCP servers of its role, on whichever back end.

import type { Backend } from "../agent/backend.ts";
import type { McpServer } from "../agent/mcp/servers.ts";
import { oneLine, paragraphs } from "../base/text.ts";
import { serversNamed } from "../workflow/config.ts";
import type { StoryContext } from "../workspace/workspace.ts";

/** Returns a back end that runs the servers around each agent. One that does not start is a warning, and the agent is told. */
export function withMcp(backend: Backend, context: StoryContext): Backend {
  const run: Backend["run"] = async (request, host) => {
    const { shell, worktree, scratch, mcp = [] } = request;
    if (!shell || mcp.length === 0) return backend.run(request, host);
    // The SDK is slow to load.
    const { withMcpServers } = await import("../agent/mcp/servers.ts");
    const { config } = context.settings();
    const options = {
      shell,
      worktree,
      scratch,
      env: context.worktree.git.shell.env,
      signal: host.signal,
      timeout: config.limits.command,
      maxOutput: config.context.maxFileOutput,
    };
    return withMcpServers(serversNamed(config, mcp), options, async (servers) => {
      for (const { name, trouble } of servers) {
        if (!trouble) continue;
        const warning = `The MCP server ${name} did not start, so ${request.role.name} worked without it. \`ralph-tui doctor\` tries it. ${oneLine(context.redact(trouble), 300)}`;
        host.emit({ type: "notice", level: "warning", text: warning });
        if (request.story) await context.log.record({ type: "warned", warning });
      }
      const brief = paragraphs(request.brief, ...servers.map(sectionOn));
      return backend.run({ ...request, brief, mcpTools: servers.flatMap(({ tools }) => tools) }, host);
    });
  };
  return { name: backend.name, billing: backend.billing, run };
}

function sectionOn({ name, trouble, instructions }: McpServer): string | undefined {
  if (!trouble) return instructions && `## The MCP server ${name}\n\n${instructions}`;
  return `## The MCP server ${name} did not start\n\nYou lack its tools, which is not this story's fault. Do what you can without them, and report what you could not.\n\n${trouble}`;
}
