// Standard output carries the protocol and nothing else.
import { once } from "node:events";
import { finished } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { EXIT, UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { runningProposals } from "../../../coordinator/ad-hoc/records.ts";
import { findRoot, openProject, type Place } from "../../../project/locate.ts";
import { recordPaths } from "../../../record/paths.ts";
import type { Host } from "../../mcp/host.ts";
import { mcpServer } from "../../mcp/server.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand } from "../invocation.ts";
import { liveNow, tellLoop } from "../running-loop.ts";

export const run: CliCommand = async (place) => {
  const left = new AbortController();
  finished(process.stdin, { writable: false }, () => left.abort({ reason: "its MCP client left", exit: EXIT.ok }));
  const ending = AbortSignal.any([left.signal, interruptSignal()]);
  const server = mcpServer(hostAt(place, ending));
  server.server.onerror = (error) => console.error(oneLine(error.message, 300));
  if (process.stdin.isTTY)
    console.error("This waits for an MCP client. To add it to one: claude mcp add ralph -- ralph-tui mcp");

  await server.connect(new StdioServerTransport());
  if (!ending.aborted) await once(ending, "abort");
  // The calls that have arrived are still answered; then nothing keeps the process alive.
  process.stdin.destroy();
  return ending.reason.exit;
};

function hostAt(place: Place, ending: AbortSignal): Host {
  const live = () => liveNow(findRoot(place));
  return {
    project: () => openProject(place),
    live,
    async tell(type) {
      // A loop that runs here only to plan must not be set to work on the stories.
      return (await live()).session?.pid === process.pid ? undefined : tellLoop(findRoot(place), { type });
    },
    shelve: async (id) => (await import("../through-loop.ts")).shelve(place, id),
    async underway() {
      if ((await live()).state === "stopped") return [];
      return runningProposals(recordPaths(findRoot(place)));
    },
    async propose(source) {
      const { startAdHocRun } = await import("../ad-hoc.ts");
      if (ending.aborted) throw new UserError("The server is ending, so nothing was planned.");
      const command = { type: "propose", source, from: "mcp" } as const;
      const { id, done } = await startAdHocRun(openProject(place), command, {
        interrupt: ending,
        outlivesCaller: true,
      });
      return { id, done: done.then(({ lastWords }) => lastWords) };
    },
  };
}
