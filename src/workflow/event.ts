// One serialisable union feeds the journal, the screen, `--ci` and `tail`.

import type { ExitCode } from "../base/errors.ts";
import type { ProjectCommands, SandboxStatus } from "./config.ts";
import type { Usage } from "./cost.ts";
import type { HoldKind } from "./hold.ts";
import type { Cause } from "./progress.ts";
import type { RoleName } from "./role.ts";
import type { Activity } from "./stages.ts";
import type { Status, Story } from "./story.ts";
import type { Decision, Todo } from "./tool-call.ts";
import type { Verdict } from "./verdict.ts";

export interface ContextSize {
  tokens: number;
  /** Absent where another program keeps the history. */
  messages?: number;
  /** The most tokens that the model takes, if its program says. */
  window?: number;
  /** The sizes that must all be passed before the next compaction. One that no longer matters is absent. */
  compactsAt?: { messages?: number; tokens?: number };
}

/** What agents with a context of their own read and wrote, beside what they handed on. */
export interface Delegated {
  keptBytes: number;
  returnedBytes: number;
}

export function addDelegated(before: Delegated | undefined, more: Delegated): Delegated {
  const { keptBytes = 0, returnedBytes = 0 } = before ?? {};
  return { keptBytes: keptBytes + more.keptBytes, returnedBytes: returnedBytes + more.returnedBytes };
}

/** What a back end reports. `parent` is the id of the tool call that started the sub-agent, if one is speaking. */
export type AgentEvent = { parent?: string } & (
  | { type: "agent.text"; text: string } // a piece of a message, to be appended to the pieces before it
  | { type: "agent.thinking"; text: string }
  | { type: "tool.start"; id: string; tool: string; input: Record<string, unknown> }
  | { type: "tool.end"; id: string; ok: boolean; output: string; ms: number; truncated?: boolean }
  | { type: "todos.changed"; todos: Todo[] }
  | ({ type: "context.size" } & ContextSize)
  | { type: "context.compacted"; before: ContextSize; after: ContextSize }
  /** A sub-agent or a planning phase is over. `file` holds a result that was too long to hand on. */
  | ({ type: "context.delegated"; role: RoleName; file?: string } & Delegated)
  /** A subscription has begun to draw on extra usage, which is billed. Said once by a back end. */
  | { type: "provider.overage" }
  | { type: "notice"; level: "info" | "warning" | "error"; text: string }
);

/** What a loop works with, announced before its first call. */
export interface Session extends ProjectCommands {
  pid: number;
  project: string;
  base: string;
  mode: "screen" | "ci";
  /** The main back end, and how the dearest of those in use is paid for. */
  backend: string;
  billing: Billing;
  /** All that are in use, if roles name others. */
  backends?: { name: string; billing: Billing }[];
  /** The control socket's path. */
  socket: string;
  concurrency: number;
  /** The name of the hive whose workers run the stages, if there is one. */
  hive?: string;
  /** Absent in what a release without a sandbox recorded. */
  sandbox?: SandboxStatus;
  /** A cost limit is absent where none applies. */
  limits: { attempts: number; maxMessages: number; storyCost?: number; runCost?: number };
}

export type Billing = "API key" | "subscription" | "unknown";
export type LoopState = "running" | "paused" | "waiting" | "stopped";

/** A tool call that waits for the operator. */
export interface Ask {
  id: string;
  role: RoleName;
  tool: string;
  input: Record<string, unknown>;
  rule: string;
  reason: string;
  /** The rules that "always" would add. Without any, "always" is not on offer. */
  suggestions: string[];
}

export type Answer = "once" | "always" | "deny";

/** The operator's own request to an agent, outside any story. One that changed files waits to be filed or dropped. */
export interface AdHocRun {
  id: string;
  request: string;
  answer: string;
  files: string[];
}

export type CommandKind =
  | "setup"
  | "teardown"
  | "format"
  | "check"
  | "story command"
  | "hook"
  | "dev"
  | "on the base"
  | "in the worktree"
  | "in the queue"
  | "base's checks"
  | "base's tests"
  | "new tests on the base";

/** A story in the merge queue, and how it fares on the base plus those ahead of it. */
export interface QueuedStory {
  id: string;
  state: "landing" | "waiting" | "checking" | "passed" | "failed" | "conflicts";
}

/** How a run ended, for the closing summary. */
export interface Report {
  landed: { id: string; title: string; commit: string }[];
  blocked: { id: string; reason: string }[];
  waiting: { id: string; reason: string }[];
  toAccept: string[];
  /** The warnings in the evidence of the stories that the run worked on. */
  warnings: { id: string; text: string }[];
  /** Rules that would have allowed the asks that were denied because nobody was there. */
  wantedRules: string[];
  cost: number;
  /** `cost` leaves out agents that said nothing of theirs. */
  costUnknown?: true;
}

/** A story as a brief gave it. Release 0.1.0 left out the testing notes. */
type BriefedStory = Pick<Story, "title" | "description" | "acceptance" | "notes"> & { testing?: string[] };

export type LoopEvent =
  | ({ type: "loop.start" } & Session)
  | { type: "loop.state"; state: LoopState; reason?: string }
  /** No story is eligible any more. Said once, until one has been again. */
  | { type: "loop.idle"; reason: string }
  | { type: "loop.screens"; count: number }
  | ({ type: "loop.commands" } & ProjectCommands)
  | { type: "loop.end"; reason: string; exit: ExitCode; report?: Report }
  | { type: "story.transition"; from: Status; to: Status; note: string; cause?: Cause }
  | { type: "story.held"; status: Status; kind: HoldKind; reason: string }
  | { type: "story.released" }
  | { type: "story.landed"; commit: string }
  | { type: "story.reverted"; commit: string }
  /** Another story had this id. Its work is now on `branch`, and its record in the folder `record`. */
  | { type: "story.replaced"; title?: string; branch?: string; record?: string }
  /** A reviewed plan waits for the operator, or is about to be approved for them. */
  | { type: "plan.ready"; file: string }
  | { type: "plan.approved"; by: "operator" | "auto" }
  | { type: "plan.returned"; feedback: string }
  | { type: "checks.approved"; files: string[] }
  | { type: "landing.approved" }
  | { type: "pr.opened"; number: number; url: string; title: string }
  | { type: "pr.returned"; number: number; cause: "ci" | "format" | "review" | "conflict" }
  /** From someone whose word no agent gets. */
  | { type: "pr.comment"; number: number; author: string; text: string; url: string }
  | { type: "pr.ended"; number: number; merged: boolean }
  | { type: "issue.opened"; number: number; url: string }
  | { type: "milestone.finished"; milestone: string; file: string }
  | {
      type: "stage.start";
      stage: Activity;
      role: RoleName;
      /** Absent in what a release with one back end at a time recorded. */
      backend?: string;
      model: string;
      attempt: number;
      storyCost: number;
      worker?: string;
    }
  | {
      type: "stage.end";
      stage: Activity;
      role: RoleName;
      result: string;
      verdict?: Verdict;
      cost: number;
      /** The agent worked, and said nothing of what that cost. */
      costUnknown?: true;
      usage: Usage;
      ms: number;
    }
  /** For the audit trail alone: no log or client gets it. An errand has no `goal`. */
  | { type: "stage.briefed"; brief: string; goal?: BriefedStory }
  | { type: "stage.checkpoint"; commit: string; files: string[] }
  | { type: "stage.applied" }
  | { type: "bugs.filed"; source: "sweep" | "e2e"; bugs: { id: string; title: string; description: string }[] }
  | { type: "ideas.filed"; role: RoleName; ideas: { title: string; description: string }[] }
  | { type: "questions.filed"; role: RoleName; questions: { id: string; text: string }[] }
  | { type: "landing.start"; storyCost: number }
  | { type: "landing.end" }
  /** The stories that wait to land, in order. Empty once fewer than two do. */
  | { type: "queue.changed"; stories: QueuedStory[] }
  | { type: "check.start"; kind: CommandKind; command: string }
  | { type: "check.output"; text: string }
  | { type: "check.end"; kind: CommandKind; command: string; ok: boolean; ms: number }
  /** A correction amends the figures of earlier responses, and is none itself. */
  | { type: "model.usage"; model: string; usage: Usage; cost: number; subAgent?: RoleName; isCorrection?: true }
  | { type: "provider.wait"; until: string; reason: string }
  | { type: "provider.resume" }
  | ({ type: "permission.decision"; tool: string; subject: string } & Omit<Decision, "suggestions">)
  /** `waits` is false where the answer is a foregone conclusion, as under --ci. */
  | ({ type: "permission.ask"; waits: boolean } & Ask)
  | { type: "permission.answer"; id: string; answer: Answer; by: "operator" | "--yes" | "nobody"; reason?: string }
  | { type: "operator.steer"; text: string }
  /** The operator changed these files in the worktree during a pause. */
  | { type: "operator.edited"; files: string[] }
  | ({ type: "errand.answered" } & AdHocRun)
  /** Said again after a revision, and at each start. */
  | { type: "proposal.ready"; id: string; title: string }
  /** `filed` are the new ids; none if it was dropped. */
  | { type: "proposal.closed"; id: string; filed: string[] }
  | { type: "errand.closed"; id: string; filedAs?: string };

/** `story` is a story's id or an errand's. `run` names the agent run's folder under .ralph/runs. */
export type EventBody = (AgentEvent | LoopEvent) & { story?: string; run?: string };
export type Event = { v: 1; ts: string } & EventBody;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
export type Emit = (event: EventBody) => void;

const STREAM_ONLY: ReadonlySet<Event["type"]> = new Set([
  "agent.text",
  "agent.thinking",
  "tool.start",
  "tool.end",
  "check.output",
  "context.size",
  "loop.screens",
  "queue.changed",
]);

/** The journal holds every event but the stream. */
export function isJournalled(event: Event): boolean {
  return !STREAM_ONLY.has(event.type);
}
