// Tries the MCP servers that roles are given, as a story would have them.

import type { McpServer } from "../agent/mcp/servers.ts";
import { count, listing, paragraphs } from "../base/text.ts";
import { serversNamed } from "../workflow/config.ts";
import type { RunningApp } from "../workspace/dev-server.ts";
import { withStoryShell } from "../workspace/story-shell.ts";
import { type CommandContext, makeScratch, scratchOf } from "../workspace/workspace.ts";

export interface ServerTrial {
  name: string;
  text: string;
  warning?: string;
  hasFailed?: boolean;
}

/** Starts each server in the context's worktree. A browser must also open the app, and take a picture of it. */
export async function tryServers(context: CommandContext, app?: RunningApp): Promise<ServerTrial[]> {
  const { worktree, signal } = context;
  const { config } = context.settings();
  const given = Object.values(config.roles).flatMap(({ mcp = [] }) => mcp);
  const unused = Object.keys(config.mcp)
    .filter((name) => !given.includes(name))
    .map((name) => ({ name, text: "not tried", warning: "No role has it. List it in `roles.<name>.mcp`." }));
  if (given.length === 0) return unused;

  const { withMcpServers } = await import("../agent/mcp/servers.ts");
  makeScratch(context);
  const options = {
    worktree: worktree.path,
    scratch: scratchOf(context),
    env: worktree.git.shell.env,
    signal,
    timeout: config.limits.command,
    maxOutput: config.context.maxToolOutput,
  };
  const tryAll = (servers: McpServer[]) => Promise.all(servers.map((server) => tryServer(server, signal, app)));
  const tried = await withStoryShell(
    context,
    (shell) => withMcpServers(serversNamed(config, given), { ...options, shell }, tryAll),
    { reaches: app ? [app.port] : [] },
  );
  return [...tried, ...unused];
}

async function tryServer(server: McpServer, signal: AbortSignal, app?: RunningApp): Promise<ServerTrial> {
  const { name, tools, lacks, trouble } = server;
  const failed = (what: string, why: string) => ({
    name,
    text: paragraphs(what, why, `Check \`mcp.${name}\` in ralph.yaml.`),
    hasFailed: true,
  });
  if (trouble) return failed("It did not start.", trouble);
  const warning = lacks.length > 0 ? `It has no tool ${listing(lacks)}, which its \`tools\` names.` : undefined;
  const text = `it offers ${count(tools.length, "tool")}`;

  const [navigate, screenshot] = ["browser_navigate", "browser_take_screenshot"].map((wanted) =>
    tools.find((tool) => tool.name === wanted),
  );
  if (!navigate || !screenshot) return { name, text, warning };
  const url = app?.address ?? "about:blank";
  const opened = await navigate.call({ url }, signal);
  const result = opened.ok ? await screenshot.call({}, signal) : opened;
  if (!result.ok || result.pictures.length === 0) return failed(`It took no picture of ${url}.`, result.text);
  return { name, text: `${text}, and took a picture of ${app ? "the app" : "an empty page"}`, warning };
}
