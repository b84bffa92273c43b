// What one agent run keeps from one Claude Code process to the next.
import type { Billing } from "../../workflow/event.ts";
import type { Verdict } from "../../workflow/verdict.ts";
import type { RunHost, RunRequest } from "../backend.ts";
import type { Retries } from "../retries.ts";
import type { Narrator } from "./narrator.ts";

export interface ClaudeRun {
  readonly request: RunRequest;
  readonly host: RunHost;
  readonly narrator: Narrator;
  readonly retries: Retries;
  /** What all the runs of a back end know of the provider. `reached` turns true with its first answer, and `isOverage` once a subscription draws on extra usage. */
  readonly provider: { billing: Billing; reached: boolean; isOverage?: boolean };
  /** What the operator has said and the agent has not been told yet. */
  readonly steering: string[];
  /** The agent's latest verdict. It gives another if the operator has spoken meanwhile. */
  verdict?: Verdict;
  /** Whether the agent has had its one reminder to give a verdict. */
  reminded: boolean;
}
