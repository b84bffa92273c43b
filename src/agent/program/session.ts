// What the driver needs of an agent program, whichever protocol that speaks.
import type { RunHost, RunRequest } from "../backend.ts";
import type { Setback } from "../retries.ts";
import type { CallWatcher, ServedTools } from "./served-tools.ts";

export interface AgentProgram {
  /** Starts the program and a conversation in it. A failure shows at the first prompt. */
  start(setup: SessionSetup): AgentSession;
  /** The name under which the model sees one of our tools, if that is not our own. */
  toolName?(name: string): string;
  /** Whether it works in the worktree with tools of its own. Of ours it then gets the verdict and the role's MCP tools. */
  keepsOwnTools?: boolean;
}

export interface SessionSetup {
  request: RunRequest;
  /** Takes the agent's words, its context's size and what it spends. Calls of our tools are reported by those. */
  host: Pick<RunHost, "signal" | "emit" | "alive" | "record" | "spend" | "authorize" | "beforeCall">;
  system: string;
  /** Absent for the agent's own default. */
  model?: string;
  tools: ServedTools;
  /** Applies limits and steering to calls. An agent with tools of its own must put those to it. */
  watcher: CallWatcher;
  /** An empty folder of the session's own. A program that is started there loads no configuration that an agent wrote. */
  folder: string;
}

/** One conversation, in one process. */
export interface AgentSession {
  /** Sends a message, and resolves when the agent has stopped. It never rejects. */
  prompt(text: string): Promise<PromptEnd>;
  /** Adds a message to the prompt under way, and says whether it was taken. Without this, the agent is interrupted. */
  steer?(text: string): Promise<boolean>;
  /** Asks the agent to stop, so that the prompt ends as `stopped`. */
  interrupt(): void;
  /** Ends the program and all that it started. A prompt under way then ends too. */
  close(): Promise<void>;
}

export type PromptEnd = { kind: "stopped" } | Setback;
