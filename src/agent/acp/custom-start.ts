// Starts the program of an agent from `backends:`, in the sandbox if that is on, and with its keys or their stand-ins.

import { paragraphs } from "../../base/text.ts";
import { type StoryShell, startProgram } from "../../process/sandbox/story-shell.ts";
import type { Child } from "../../process/shell.ts";
import type { BackendOptions } from "../backend.ts";
import { openKeyGateway, type Traffic } from "./key-gateway.ts";
import { withoutProxyForUs } from "./tool-server.ts";

const CONFINED = "(It ran in the sandbox, where its provider must be under `sandbox.hosts` or `sandbox.host_ports`)";

export interface StartedAgent {
  child: Child;
  /** Its requests through the key's gateway, if it has a `provider`. */
  traffic?: Traffic;
  /** Adds to the account of a failure how the sandbox may have caused it. */
  explain(output: string): string;
  /** Call once the program has ended. */
  close(): void;
}

/** Starts the agent in `cwd`. Without a story's shell it runs in the loop's own. */
export async function startAgent(options: BackendOptions, cwd: string, story?: StoryShell): Promise<StartedAgent> {
  const { name, executable, args, credentials, shell, settings } = options;
  const confinement = story?.confinement;
  const provider = settings.config.backends[name]?.provider;
  const gateway = provider && (await openKeyGateway(provider, credentials));
  if (gateway) await confinement?.letIn(gateway.port);
  const env = gateway ? { ...(!confinement && withoutProxyForUs(shell.env)), ...gateway.variables } : credentials;
  return {
    child: story ? startProgram(story, [executable, ...args], cwd, env) : shell.start(executable, args, { cwd, env }),
    traffic: gateway?.traffic,
    explain(output) {
      const hint = confinement?.explain({ ok: false, output });
      return hint ? paragraphs(hint, output) : paragraphs(output, confinement && !gateway && CONFINED);
    },
    close: () => gateway?.close(),
  };
}
