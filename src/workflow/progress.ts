import type { Asked, Owner } from "./identity.ts";
import type { PlanningProgress } from "./planning.ts";
import type { ChangedChecks, Proof } from "./proof.ts";
import type { RoleName } from "./role.ts";
import type { Gate, Stage } from "./stages.ts";
import type { Status, StoryPatch } from "./story.ts";
import type { Verdict } from "./verdict.ts";

export interface CheckResult {
  command: string;
  ok: boolean;
  ms: number;
  /** It has both failed and passed on the same code. */
  flaky?: boolean;
}

/** One of a story's `command:` entries. All but `passed` and `failed` are left to QA's judgement. */
export interface StoryCommandResult {
  command: string;
  result: "passed" | "failed" | "not allowed" | "unparsable" | "not found" | "timed out" | "fails on the base too";
}

/** A command or an MCP tool's call that QA made. `command` and `output` are shortened. */
export interface TriedStep {
  tool: string;
  command: string;
  ok: boolean;
  ms: number;
  output: string;
}

/** What QA did in the run that gave its verdict, as the loop saw it. */
export interface Tryout {
  steps: TriedStep[];
  /** Each is a file in the task folder, and the call whose result it was. */
  pictures: { file: string; source: string }[];
  /** How many earlier steps and pictures there were, beyond what is kept. */
  omitted: number;
}

/** What is known about the code of a story's latest cycle. It feeds later briefs and the operator's UAT. */
export interface Evidence {
  engineer?: Verdict;
  reviewer?: Verdict;
  auditor?: Verdict;
  qa?: Verdict;
  tryout?: Tryout;
  /** What a reader of the diff could miss: deleted or skipped tests, and changes to what the checks run. */
  warnings: string[];
  /** The changed files, from git. */
  files: string[];
  checks: CheckResult[];
  /** The git tree that passed `checks`. Any other tree is checked again before it lands. */
  checkedTree?: string;
  proof?: Proof;
  changedChecks?: ChangedChecks;
  /** The id of the change to the checks that a person has approved. */
  approvedChecks?: string;
  /** Under `land_approval: ask`: the id of the wording and the change that are ready to land, and the id that a person approved. */
  offeredLanding?: string;
  approvedLanding?: string;
  commands: StoryCommandResult[];
  /** Tests that the reviewer or QA wrote, which nobody reviewed. */
  unreviewed: string[];
  /** Under `landing: pr`, once it is open. */
  request?: { number: number; url: string };
}

/** What the loop remembers about a story between stages, beyond what the backlog says. */
export interface Progress extends Evidence, PlanningProgress {
  /** The story that all this is about, and how it read at its last step. The approvals are for that wording alone. */
  owner?: Owner;
  asked?: Asked;
  /** The title that `edit` last gave it, which therefore marks no other story. */
  retitled?: string;
  /** It was closed, and its worktree given up. `branch` holds its work, which had taken in the base up to `fork`. */
  shelved?: { branch?: string; fork?: string };
  /** The commits on its branch that the loop did not make, when it last looked. No judge has seen any other. */
  othersCommits?: string[];
  /** The branch that the story started from and will land on. */
  base?: string;
  worktree?: string;
  /** The branch's tip when its last stage ended. The worktree notes that too, but may be removed. */
  leftAt?: string;
  /** Where the last cycle ended. A story that is picked up after either starts a new cycle. */
  ended?: "landed" | "blocked";
  /** This cycle answers feedback from UAT, which is quoted here. */
  rework?: string;
  failedAttempts: number;
  /** Spent in this cycle, and in all of them. */
  cost: number;
  totalCost: number;
  /** Both leave out agents that said nothing of their cost. */
  costUnknown?: true;
  /** How often each kind of setback has happened in this cycle, and how many steps it has taken in all. */
  setbacks: Partial<Record<"silence" | "conflict" | "hook" | "baseFails" | "checks" | "step", number>>;
  /** The acceptance criteria that each judge approved. Changing the criteria voids the approval. */
  approved: Partial<Record<Gate | "verify", string[]>>;
  /** The debugger's report, until the checks pass again. */
  diagnosis?: string;
  /** In the full workflow: the long output of the last failure, and once the validator has read it, its account or "". */
  failure?: { output: string; condensed?: string };
  /** What the story's agents learned, for those that come after. */
  learnings: string[];
  /** What the operator has said to the story's agents, oldest first, and in which stage if that is known. */
  steering?: { text: string; stage?: Stage }[];
  /** The requirements as the last run of each stage saw them, and the last run of any. */
  seen?: Partial<Record<Stage | "last", Requirements>>;
  /** The feedback that the story was sent back with since it last landed, oldest first. */
  feedback: string[];
  /** The feedback that its pull request last sent it back with. */
  returnedWith?: string;
  /** The story's commits on the base that have not been reverted, oldest first. */
  commits: string[];
  /** The commit that last reverted it. */
  revertedBy?: string;
}

/** Hashes of the PRD and of the answered questions. */
export interface Requirements {
  prd: string;
  answers: string;
}

/** Who sent a story back, if it was not the loop's own checks or judges. */
export const CAUSES = ["pull_request", "operator"] as const;
export type Cause = (typeof CAUSES)[number];

/** What a story's state.json holds. It is written ahead of each step, so that after a crash no finished run is paid for again and no verdict is lost. */
export interface StoryState {
  progress: Progress;
  /** A stage under way: the criteria, feedback and wording that it answers, its verdict once there is one, and until its work is checkpointed, the commit it started from. */
  underway?: { stage: Stage; run: string; start?: string; asked: string[]; wording?: Asked; verdict?: Verdict };
  away?: Away;
  /** A change that is decided but may not have reached the backlog. It applies only to a story still at `from`. */
  pending?: { from: Status; patch: StoryPatch; note: string; cause?: Cause; findings?: Findings };
  /** Says that the file was damaged and is rebuilt from the journal, until the loop has reported that and asked git too. */
  rebuilt?: string;
}

/** A stage that a worker of the hive has been given. Of what it finds, only the cost is recorded before it returns. */
export interface Away {
  /** Names this one try at the stage. Nothing is taken from any other. */
  ticket: string;
  seat: string;
  worker: string;
  stage: Stage;
  run: string;
  /** The commit that it started from, and a digest of what it was asked. */
  start: string;
  asked: string;
  /** How much of its stream has been read, and of its cost recorded. */
  read: number;
  spent: number;
  /** Present between the events that open and close the stage. */
  opened?: { role: RoleName; model: string; attempt: number; at: number };
}

/** The parts of a verdict that are filed, whatever becomes of the story. */
export interface Findings extends Pick<Verdict, "bugs" | "ideas" | "questions"> {
  run: string;
  role: RoleName;
}

export const NO_EVIDENCE: Evidence = {
  engineer: undefined,
  reviewer: undefined,
  auditor: undefined,
  qa: undefined,
  tryout: undefined,
  warnings: [],
  files: [],
  checks: [],
  checkedTree: undefined,
  proof: undefined,
  changedChecks: undefined,
  approvedChecks: undefined,
  offeredLanding: undefined,
  approvedLanding: undefined,
  commands: [],
  unreviewed: [],
  request: undefined,
};

/** Returns the progress of a story that starts over: whose it is and what it has cost, and no more. */
export function startingOver({ owner, asked, retitled, totalCost, costUnknown }: Progress): Progress {
  return { ...NO_PROGRESS, owner, asked, retitled, totalCost, costUnknown };
}

export const NO_PROGRESS: Progress = {
  ...NO_EVIDENCE,
  failedAttempts: 0,
  cost: 0,
  totalCost: 0,
  setbacks: {},
  approved: {},
  learnings: [],
  feedback: [],
  commits: [],
};
