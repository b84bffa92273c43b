// The table of stages. A stage is one agent's run, with the code steps before and after it.
import { engineerTier, reviewerTier, type Tier } from "./models.ts";
import type { RoleName } from "./role.ts";
import type { Complexity, Status, Story } from "./story.ts";

/** What decides which stages a story passes through. */
export interface Needs {
  isPlanned: boolean;
  /** Whether its analyst has named subjects to look up. */
  hasSubjects: boolean;
  hasAudit: boolean;
  /** Whether one judge does the work of the reviewer and QA. */
  isLight: boolean;
}

export interface StageRow {
  /** The story's status while the stage runs. */
  status: Status;
  role: RoleName;
  /** How a sentence names the role, and how the screen names the stage if not by its key. */
  who: string;
  label?: string;
  /** Which stories get the stage. One that follows a `failure` explains it, on the very code that failed. */
  when: "always" | "failure" | keyof Needs;
  /** Which of those stories go without it. */
  unless?: keyof Needs;
  /** What the verdict stands for. A `plan` is one phase of planning, and a `note` is for a later stage's brief. */
  yields: "plan" | "note" | "diagnosis" | "code" | "judgement";
  /** Chooses the model. Without it, the role's file does. */
  tier?: (story: { planned: Complexity; reported?: Complexity; failedAttempts: number }) => Tier;
  /** Which of the agent's edits are kept, if any. Nobody reviews a judge's, so those may only be tests. */
  keeps?: "everything" | "tests";
  /** The sections of its brief, in order. */
  brief: readonly string[];
  seesDiff?: true;
  /** Where a judge's verdict is kept in the story's evidence. */
  evidence?: "reviewer" | "auditor" | "qa";
  /** The file that it leaves in the task folder, in the full workflow. */
  artifact?: string;
  /** Whether it tries the story: its own `command:` entries run first, and the project's app must start. */
  runsStoryCommands?: true;
  /** Whether the story goes on if the agent gives no result. */
  isOptional?: true;
  /** Whether the operator can also call the role by hand. */
  isOnDemand?: true;
}

const STORY = [
  "description",
  "acceptance",
  "testing",
  "notes",
  "rework",
  "steering",
  "requirements",
  "answers",
] as const;
const THE_PLAN = ["currentPlan", "requests", "objection"] as const;

/** The stages, in the order in which a story meets them. */
// biome-ignore format: a row reads better than a line for each word
export const STAGES = {
  analyse: {
    status: "in_progress", role: "problem-analyst", who: "The problem analyst", when: "isPlanned", yields: "plan",
    artifact: "problem.md",
    brief: [...STORY, "prd", "feedback", "workSoFar", "memory", "savedResearch", "orientation"],
  },
  explore: {
    status: "in_progress", role: "explore", who: "The explorer", when: "isPlanned", yields: "plan",
    artifact: "exploration.md",
    brief: ["acceptance", "steering", "problem", "feedback", "orientation", "exploreTask"],
  },
  research: {
    status: "in_progress", role: "web-researcher", who: "Research", when: "hasSubjects", yields: "plan",
    isOptional: true,
    brief: ["acceptance", "steering", "subject", "savedResearch"],
  },
  load: {
    status: "in_progress", role: "context-loader", who: "The context loader", when: "isPlanned", yields: "plan",
    artifact: "context.md",
    brief: ["acceptance", "steering", "problem", "feedback", "exploration"],
  },
  plan: {
    status: "in_progress", role: "planner", who: "The planner", when: "isPlanned", yields: "plan",
    artifact: "PLAN.md",
    brief: [
      ...STORY, "prd", "feedback", "workSoFar", "memory", "problem", "exploration", "research", "excerpts",
      ...THE_PLAN, "outdated",
    ],
  },
  review_plan: {
    status: "in_progress", role: "plan-reviewer", who: "The plan reviewer", when: "isPlanned", yields: "plan",
    label: "review plan", artifact: "plan-review.md",
    brief: [...STORY, "prd", "feedback", "problem", ...THE_PLAN],
  },
  validate: {
    status: "in_progress", role: "validator", who: "The validator", when: "failure", yields: "note",
    artifact: "checks-validation.md", isOptional: true,
    brief: ["acceptance", "steering", "failure"],
  },
  diagnose: {
    status: "in_progress", role: "debugger", who: "The debugger", when: "failure", yields: "diagnosis",
    tier: () => "sonnet", seesDiff: true, isOnDemand: true,
    brief: [
      ...STORY, "prd", "feedback", "earlierFeedback", "changeSummary", "learnings", "memory", "checkResults",
      "orientation",
    ],
  },
  implement: {
    status: "in_progress", role: "fullstack-developer", who: "The engineer", when: "always", yields: "code",
    tier: ({ planned, failedAttempts }) => engineerTier(planned, failedAttempts), keeps: "everything",
    seesDiff: true,
    brief: [
      ...STORY, "prd", "approvedPlan", "excerptsToBuildOn", "background", "condensedFeedback", "diagnosis", "openAudit",
      "earlierFeedback", "landed", "workSoFar", "learnings", "memory", "savedResearch", "orientationWithoutPlan",
      "projectCommands",
    ],
  },
  review: {
    status: "review", role: "code-reviewer", who: "The reviewer", when: "always", yields: "judgement",
    tier: ({ planned, reported }) => reviewerTier(planned, reported), keeps: "tests", seesDiff: true,
    unless: "isLight", evidence: "reviewer", artifact: "code-review.md",
    brief: [
      ...STORY, "prd", "approvedPlan", "earlierFeedback", "landed", "changeSummary", "warnings", "proof", "memory",
      "checkResults", "orientation",
    ],
  },
  light: {
    status: "review", role: "qa-expert", who: "The judge", when: "isLight", yields: "judgement",
    label: "review + QA", tier: ({ planned, reported }) => reviewerTier(planned, reported), keeps: "tests",
    seesDiff: true, evidence: "qa", runsStoryCommands: true,
    brief: [
      "onlyJudge", ...STORY, "prd", "earlierFeedback", "landed", "changeSummary", "warnings", "proof", "memory",
      "checkResults", "openBugs", "bugReporting", "orientation",
    ],
  },
  audit: {
    status: "review", role: "security-auditor", who: "The security auditor", when: "hasAudit", yields: "judgement",
    tier: () => "opus", keeps: "tests", seesDiff: true, evidence: "auditor", isOnDemand: true,
    brief: [...STORY, "prd", "openAudit", "landed", "changeSummary", "warnings", "reviewerNotes", "orientation"],
  },
  verify: {
    status: "testing", role: "code-goal", who: "The check of the criteria", when: "isPlanned", yields: "note",
    seesDiff: true, artifact: "verification.md", isOptional: true,
    brief: ["description", "acceptance", "rework", "steering", "prd", "changeSummary"],
  },
  qa: {
    status: "testing", role: "qa-expert", who: "QA", when: "always", unless: "isLight", yields: "judgement",
    label: "QA", tier: () => "opus", keeps: "tests", seesDiff: true, evidence: "qa", runsStoryCommands: true,
    brief: [
      ...STORY, "prd", "earlierFeedback", "landed", "changeSummary", "warnings", "proof", "reviewerNotes",
      "verification", "memory", "checkResults", "openBugs", "bugReporting", "orientation",
    ],
  },
} as const satisfies Record<string, StageRow>;

export type Stage = keyof typeof STAGES;
type StageWith<Row> = { [Name in Stage]: (typeof STAGES)[Name] extends Row ? Name : never }[Stage];

/** The stages that approve or reject the code. */
export type Gate = StageWith<{ yields: "judgement" }>;
/** The stages of planning. */
export type Phase = StageWith<{ yields: "plan" }>;
/** The stages that change no code and judge none, but write a document for a later one. */
export type Helper = StageWith<{ yields: "plan" | "note" }>;
export type OptionalStage = StageWith<{ isOptional: true }>;
export type Specialist = StageWith<{ isOnDemand: true }>;
export type StageWithArtifact = StageWith<{ artifact: string }>;
export type BriefSection = (typeof STAGES)[Stage]["brief"][number];

/** What the loop can be busy with: a stage, a landing, or an ad-hoc run, which events call an errand. */
export type Activity = Stage | "land" | "errand";

export const STAGE_ORDER = Object.keys(STAGES) as Stage[];
export const PHASES = STAGE_ORDER.filter(isPhase);
export const SPECIALISTS = STAGE_ORDER.filter((stage): stage is Specialist => "isOnDemand" in STAGES[stage]);

/** Returns a stage's row, with every column that a row may have. */
export function rowOf(stage: Stage): StageRow {
  return STAGES[stage];
}

export function isStage(activity?: string): activity is Stage {
  return activity !== undefined && activity in STAGES;
}

export function isPhase(activity?: Activity): activity is Phase {
  return isStage(activity) && STAGES[activity].yields === "plan";
}

export function isGate(activity?: Activity): activity is Gate {
  return isStage(activity) && STAGES[activity].yields === "judgement";
}

export function isHelper(stage: Stage): stage is Helper {
  return isPhase(stage) || STAGES[stage].yields === "note";
}

export function isOptional(stage: Stage): stage is OptionalStage {
  return "isOptional" in STAGES[stage];
}

/** Lists the stages that a story passes through if nothing fails. */
export function stagesFor(needs: Partial<Needs>): Stage[] {
  return STAGE_ORDER.filter((stage) => {
    const { when, unless } = rowOf(stage);
    if (unless && needs[unless]) return false;
    return when === "always" || (when !== "failure" && needs[when]);
  });
}

/** Says what follows if `stage` passes. Planning ends in the plan's approval, and the last stage in the landing. */
export function stepAfter(stage: Stage, needs: Partial<Needs>): Stage | "approval" | "land" {
  const later = STAGE_ORDER.slice(STAGE_ORDER.indexOf(stage) + 1);
  const next = stagesFor({ ...needs, isPlanned: needs.isPlanned || isPhase(stage) }).find((each) =>
    later.includes(each),
  );
  return isPhase(stage) && !isPhase(next) ? "approval" : (next ?? "land");
}

/** Returns the stage that a story starts with at `status`. */
export function stageOf(status: Status, { isLight }: Partial<Needs> = {}): Stage {
  const stages = stagesFor({ isLight }).concat(stagesFor({}));
  return stages.find((stage) => STAGES[stage].status === status) ?? "implement";
}

/** The judges' approvals of a story, by stage. */
export type Approvals = Partial<Record<Gate, unknown>>;

/** Whether one judge does the work of two. Once the reviewer has approved, only QA is left in any workflow. */
export function isLight({ workflow }: Pick<Story, "workflow">, { approved }: { approved: Approvals }): boolean {
  return workflow === "light" && !approved.review;
}

/** Whether a judge has tried the code and approved it, which every story needs before it lands. */
export function hasPassedQa({ approved }: { approved: Approvals }): boolean {
  return STAGE_ORDER.some((stage) => isGate(stage) && STAGES[stage].evidence === "qa" && approved[stage]);
}

/** The file in the task folder with the uncut output of the command that failed last. */
export const FAILURE_LOG = "checks.log";

/** The file there with the output of the project's app, when it last ran for the story. */
export const APP_LOG = "app.log";

/** Names a story's own copy of a research report. */
export function researchArtifact(report: string): string {
  return `research-${report}`;
}

/** Lists the files that the full workflow's stages may have left in a story's task folder. */
export function artifactNames(research: string[]): string[] {
  return [...STAGE_ORDER.flatMap((stage) => rowOf(stage).artifact ?? []), ...research.map(researchArtifact)];
}
