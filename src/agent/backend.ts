// The seam between the loop and whatever runs an agent.

import type { Picture } from "../base/pictures.ts";
import type { Sandbox } from "../process/sandbox/sandbox.ts";
import type { StoryShell } from "../process/sandbox/story-shell.ts";
import type { Secrets } from "../process/secrets.ts";
import type { Environment, Shell } from "../process/shell.ts";
import type { Config } from "../workflow/config.ts";
import type { Usage } from "../workflow/cost.ts";
import type { WebTool } from "../workflow/delegation.ts";
import type { AgentEvent, Billing } from "../workflow/event.ts";
import type { Effort } from "../workflow/models.ts";
import type { Role, SubAgentName } from "../workflow/role.ts";
import type { Decision, ToolCall } from "../workflow/tool-call.ts";
import type { Verdict } from "../workflow/verdict.ts";
import type { McpTool } from "./mcp/tool.ts";

export interface Backend {
  name: string;
  billing: Billing;
  /** Runs one agent. If the host aborts, it ends all that the run started and rejects with the signal's reason. */
  run(request: RunRequest, host: RunHost): Promise<RunResult>;
}

/** What it takes to open back ends. */
export interface BackendContext {
  /** Starts processes in the operator's environment, without the secrets. */
  shell: Shell;
  /** The operator's whole environment. */
  env: Environment;
  secrets: Secrets;
  /** Holds the sandbox. Absent where no story will run. */
  pool?: { sandbox: Pick<Sandbox, "status" | "withEmptyFolder"> };
  /** The config and the project. Read them anew at each use, since the operator may change the config during a pause. */
  settings: { config: Config; project: { root: string } };
}

/** What it takes to open one back end. */
export interface BackendOptions extends BackendContext {
  name: string;
  /** Its program, if it has one, and the arguments that the user gave that. */
  executable: string;
  args: string[];
  /** Those of its key variables that are set. */
  credentials: Environment;
  /** Whether the user named no back end. */
  isAutomatic: boolean;
  /** Runs a sub-agent, on whichever back end that has. */
  runAgent: Backend["run"];
}

export interface OpenedBackend extends Backend {
  /** Who pays, in words that follow "paid by". */
  payer: string;
  /** The version of its program. */
  version?: string;
  /** Where its requests go, if the user has changed that. */
  address?: string;
  /** Something that the operator should know before it runs. */
  notice?: string;
}

/** Checks that a back end is ready, without spending. Throws a UserError with the remedy if it is not. */
export type OpenBackend = (options: BackendOptions) => Promise<OpenedBackend>;

/** A role, and the model that plays it. */
export interface Agent {
  role: Role;
  /** The name of its back end. Absent for the main one. */
  backend?: string;
  model: string;
  /** Absent for the model's own default. */
  effort?: Effort;
  /** The names of its MCP servers. */
  mcp?: string[];
}

/** What one agent is asked to do, and where. */
export interface RunRequest extends Agent {
  /** The project's governing docs. With the role's prompt and tools, the same bytes for every story. */
  docs: string;
  /** The first user message, which starts with the `Role:` and `Story:` lines. */
  brief: string;
  story?: string;
  /** Where the agent starts: the worktree, or the project's `folder` in it if that is not the whole repository. */
  worktree: string;
  folder?: string;
  /** The same folder in the operator's checkout, where no agent writes. */
  checkout: string;
  /** Runs the agent's commands, in the sandbox if that is on. Without it, they run in the back end's own shell. */
  shell?: StoryShell;
  /** A folder for files that are not part of the work, such as the whole of a truncated output. */
  scratch: string;
  /** The project's checks, among which the test tools look for its test runner. */
  checks: string[];
  /** The folder of the built-in scaffold templates. */
  templates: string;
  /** The tools of those of its MCP servers that run. */
  mcpTools?: McpTool[];
  /** The roles that this one may call. */
  subAgents: Partial<Record<SubAgentName, Agent>>;
  /** The domains that a provider which runs the web tools itself must block. A tool with other rules on it is absent. */
  blockedDomains: Partial<Record<WebTool, string[]>>;
}

export type RunResult =
  | { kind: "verdict"; verdict: Verdict }
  /** The agent stopped without a verdict although it was reminded once. `text` is the last thing it said. */
  | { kind: "silent"; text: string }
  /** The model declined the work, and so did every fallback model; or it needs web tools, and the provider has none. */
  | { kind: "refused"; text: string; lacksWeb?: true }
  /** The provider cannot be used: bad credentials, or trouble that outlasted the back-off and the fallbacks. */
  | { kind: "unavailable"; reason: string };

export type Permission = { allowed: true } | { allowed: false; message: string };

export interface SpendDetails {
  /** Web searches, which are paid for by number. */
  searches?: number;
  subAgent?: SubAgentName;
  /** What the provider says that all of it cost, in dollars. */
  billed?: number;
  /** Whether it amends the figures of earlier responses, and is none itself. */
  isCorrection?: boolean;
}

/** What the loop offers a run. Limits, permissions and pausing all live behind it, the same for every back end. */
export interface RunHost {
  signal: AbortSignal;
  /** Reports an event, and so also tells the idle watchdog that the agent is alive. */
  emit(event: AgentEvent): void;
  /** Tells the idle watchdog that the agent is alive when there is nothing to show, as while it writes a long input. */
  alive(): void;
  /** Call with the pictures in the result of the call `id`, before its `tool.end`. No event holds a picture. */
  sawPictures(id: string, pictures: Picture[]): void;
  /** Appends one entry to the run's transcript.jsonl. */
  record(entry: unknown): void;
  /** Call with the bytes of whatever joins the agent's own messages: its brief, its words, its calls and their results. */
  countKept(bytes: number): void;
  /** Call before each model request. Counts a turn, waits out a pause, and rejects once a limit is reached. */
  beforeCall(subAgent?: SubAgentName): Promise<void>;
  /**
   * Call after each model response, sub-agents' and summaries' too. A back end that learns its totals only later
   * gives estimates first, and then the difference, which may be negative.
   */
  spend(model: string, usage: Usage, details?: SpendDetails): void;
  /** Call before every tool call. Waits out a pause, and for the operator if the policy asks. */
  authorize(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission>;
  /** What the policy says to reading a file, with nobody asked. For tools that reach files which they do not name. */
  judgeRead(path: string): Promise<Decision["action"]>;
  /** Shows a countdown with the clocks stopped. Ends early if the operator resumes, and rejects on abort. */
  waitForProvider(ms: number, reason: string): Promise<void>;
  /** A paragraph that names the reports of earlier research, if there are any. */
  savedResearch(): string;
  /** Keeps a researcher's report for later stories, and returns its path. */
  saveResearch(topic: string, report: string): string;
  /** Registers the receiver of what the operator says to the running agent. */
  onSteer(listener: (text: string) => void): void;
}
