import { NO_USAGE, type Usage } from "../../workflow/cost.ts";
import type { Todo } from "../../workflow/tool-call.ts";
import type { Verdict } from "../../workflow/verdict.ts";

/** All that is known of one agent run, whether the loop started it or a person did. */
export interface RunFacts {
  run: string;
  story?: string;
  stage: string;
  role: string;
  model?: string;
  attempt?: number;
  /** Whether the stage has started an agent. Until it does, it has no folder. */
  hasAgent: boolean;
  /** `idle`: a session that a person started is between turns, or over. */
  status: "running" | "idle" | "ended" | "crashed";
  result?: string;
  startedAt: string;
  /** When work last began: a run may be taken up again after it has ended. */
  activeSince: string;
  /** Its end, or its latest sign of life. */
  lastSeen: string;
  /** The time at work before `activeSince`, and all of it once the run is over. */
  ms: number;
  usage: Usage;
  cost: number;
  costUnknown?: true;
  verdict?: Verdict;
  /** The last message of an agent that gives no verdict. */
  answer?: string;
  /** Whether the agent said or thought anything. */
  spoke: boolean;
  todos: Todo[];
  commits: string[];
  files: string[];
  /** The commands that the loop ran. `output` is the end of what a failing one printed. */
  commands: { kind: string; command: string; ok: boolean; output?: string }[];
  /** What the operator and the permission policy decided, in words. */
  rulings: string[];
  warnings: string[];
}

type Identity = Pick<RunFacts, "run" | "story" | "stage" | "role" | "model" | "attempt">;

export function newRun(identity: Identity, at: string): RunFacts {
  return {
    ...identity,
    hasAgent: false,
    status: "running",
    startedAt: at,
    activeSince: at,
    lastSeen: at,
    ms: 0,
    usage: NO_USAGE,
    cost: 0,
    spoke: false,
    todos: [],
    commits: [],
    files: [],
    commands: [],
    rulings: [],
    warnings: [],
  };
}
