// What crosses a stage's boundary. The input and the result are plain data: they survive JSON, and no field of theirs is
// a path on this machine. What is local comes with the workspace, and what must be live with the host.

import type { Permission } from "../agent/backend.ts";
import type { Redact } from "../base/secrets.ts";
import type { Rules } from "../permissions/rules.ts";
import type { GoverningDoc } from "../workflow/documents.ts";
import type { Ask, Emit } from "../workflow/event.ts";
import type { WorkFact } from "../workflow/facts.ts";
import type { Ending } from "../workflow/goal.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { Progress, Requirements } from "../workflow/progress.ts";
import type { Role } from "../workflow/role.ts";
import type { Stage } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import type { Verdict } from "../workflow/verdict.ts";
import type { Settings } from "../workspace/workspace.ts";

/** What any agent run is given, for a stage or ad hoc. */
export interface RunInput {
  /** The run's id, which names its folder. */
  run: string;
  progress: Omit<Progress, "worktree">;
  /** The commit of the base that the work is compared with. */
  baseCommit: string;
  settings: Settings;
  rules: Rules;
  /** The run's own role, then those that it may delegate to. */
  roles: [Role, ...Role[]];
  governing: GoverningDoc[];
  /** The file names of the project's research reports. */
  research: string[];
}

export interface StageInput extends RunInput {
  stage: Stage;
  story: Story;
  /** The tip of the story's branch, which the workspace must hold. */
  startCommit: string;
  documents: Documents;
  /** What earlier stages left in the task folder, by file name. The analyst also gets the research that it may reuse. */
  artifacts: Record<string, string>;
  /** The verdict of a run whose agent had finished before the loop was stopped. It is not paid for again. */
  savedVerdict?: Verdict;
}

/** The texts from the operator's checkout that a brief quotes. An absent one is "". */
export interface Documents {
  requirements: RequirementNews;
  /** The PRD that the story was cut from. */
  prd: string;
  /** The project's own guide to reporting bugs. */
  bugReporting: string;
  openBugs: Pick<Story, "id" | "title">[];
  /** What landed stories have learned. It changes between stories, so it must not be in the cached prefix. */
  memory: string[];
}

export interface RequirementNews {
  /** The requirements as they are now, to be compared with next time. */
  seen: Requirements;
  /** What has changed in them since this role last worked on the story. */
  changes: string;
  /** All that the operator has answered, since every run starts with a fresh context. */
  answers: string;
}

export interface StageResult {
  outcome: Outcome;
  /** The tip of the story's branch now, unless someone has deleted that. */
  tip?: string;
  /** What is still to be recorded, in order. The facts that went to `save` are not repeated. */
  facts: WorkFact[];
  /** New and changed files for the task folder, by name. */
  artifacts: Record<string, string>;
  /** The pictures that the evidence names, in base64, by their paths in the task folder. */
  pictures?: Record<string, string>;
}

/** What a stage needs of the loop while it runs. */
export interface StageHost {
  signal: AbortSignal;
  emit: Emit;
  /** Hides this machine's secrets. */
  redact: Redact;
  /** Appends one entry to the run's transcript. */
  transcribe(entry: unknown): void;
  /** Records facts that a crash must not lose, such as a cost or a verdict. */
  save(facts: WorkFact[]): Promise<void>;
  /** Keeps a research report for later stories. */
  saveResearch(name: string, text: string): void;
  /**
   * Call before each model request. Returns the story's cost limit, and aborts the signal if the loop's own is reached.
   * `countedCost` is given where only that part of the story's cost counts against the limit.
   */
  admit(): Promise<{ storyCost?: number; countedCost?: number }>;
  /** Puts a tool call to the operator. */
  ask(ask: Omit<Ask, "id">, waiting: AskWaiting): Promise<Permission>;
  /** Registers the receiver of what the operator says to the agent. Returns the way to stop listening. */
  onSteer(listener: (text: string) => void): () => void;
  pauses: Pauses;
  /** Ends the whole loop, for a fault that every stage would meet. */
  stopLoop(ending: Ending): void;
  /** Return what the operator has made of the input's settings and rules since. Without them, the input's hold. */
  settings?(): Settings;
  rules?(): Rules;
}

/** What may end an ask before the operator does. */
export interface AskWaiting {
  /** Withdraws the ask. */
  signal: AbortSignal;
  /** Whether the policy would allow the call by now. */
  isAllowedNow(): Promise<boolean>;
}

/** The times at which no model may be called: during the operator's pause, and while any run waits for the provider. */
export interface Pauses {
  readonly isPaused: boolean;
  /** Calls `listener` at each pause. Returns the way to stop listening. */
  onPause(listener: () => void): () => void;
  whilePaused(signal: AbortSignal): Promise<void>;
  readonly waitsForProvider: boolean;
  whileProviderWaits(signal: AbortSignal): Promise<void>;
  /** Starts such a wait, which ends early if the operator resumes. */
  waitForProvider(ms: number, signal: AbortSignal): Promise<void>;
}

/** Returns what a verdict answers. If a person has changed that since, a saved verdict is not taken up again. */
export function askedOf({ acceptance, reviewFeedback }: Story): string[] {
  return [...acceptance, reviewFeedback];
}
