// What the loop remembers about a story, in the form that its state.json has.

import * as z from "zod";
import { ROLE_NAMES } from "./role.ts";
import { type Gate, PHASES, STAGE_ORDER, type Stage } from "./stages.ts";
import { STATUSES, type StoryPatch, WORKFLOWS } from "./story.ts";
import { storedVerdict, type Verdict } from "./verdict.ts";

/** Keeps the keys that it does not name, since a later release may add some. Its type has only the named ones. */
const object = z.looseObject as unknown as typeof z.object;
const text = z.string();
const texts = z.array(text);
const amount = z.number().nonnegative();
const stage = z.enum(STAGE_ORDER);
const role = z.enum(ROLE_NAMES);
const verdict: z.ZodType<Verdict> = storedVerdict;

const checkResult = object({
  command: text,
  ok: z.boolean(),
  ms: z.number(),
  /** It has both failed and passed on the same code. */
  flaky: z.boolean().optional(),
});
export type CheckResult = z.infer<typeof checkResult>;

/** One of a story's `command:` entries. All but `passed` and `failed` are left to QA's judgement. */
const storyCommandResult = object({
  command: text,
  result: z.enum(["passed", "failed", "not allowed", "unparsable", "not found", "timed out", "fails on the base too"]),
});
export type StoryCommandResult = z.infer<typeof storyCommandResult>;

/** A command or an MCP tool's call that QA made. `command` and `output` are shortened. */
const triedStep = object({ tool: text, command: text, ok: z.boolean(), ms: z.number(), output: text });
export type TriedStep = z.infer<typeof triedStep>;

/** What QA did in the run that gave its verdict, as the loop saw it. */
const tryout = object({
  steps: z.array(triedStep),
  /** Each is a file in the task folder, and the call whose result it was. */
  pictures: z.array(object({ file: text, source: text })),
  /** How many earlier steps and pictures there were, beyond what is kept. */
  omitted: amount,
});
export type Tryout = z.infer<typeof tryout>;

/** The checks' result on a mixture of the base and the story. `failure` is the command and its output, if one failed. */
const trial = object({ files: texts, failure: text.optional() });

/** What a story's tests show. It informs the judges and the operator, and blocks nothing. */
const proof = trial.extend({
  /** How the story's new tests, in `files`, fare without its code. */
  newTests: z.enum(["fail_on_base", "pass_on_base", "none", "not_run"]),
  /** How the tests that it changes or removes fare on its code, as the base has them. */
  baseTests: trial.optional(),
});

/** A story's change to what the checks run, and how its code fares under the base's definition. */
const changedChecks = trial.extend({
  /** Stands for the changed lines, so that an approval covers no others. */
  id: text,
  /** The base's commit that it was tried with. */
  base: text,
  diff: text,
});

/** What is known about the code of a story's latest cycle. It feeds later briefs and the operator's UAT. */
const evidence = object({
  engineer: verdict.optional(),
  reviewer: verdict.optional(),
  auditor: verdict.optional(),
  qa: verdict.optional(),
  tryout: tryout.optional(),
  /** What a reader of the diff could miss: deleted or skipped tests, and changes to what the checks run. */
  warnings: texts.default([]),
  /** The changed files, from git. */
  files: texts.default([]),
  checks: z.array(checkResult).default([]),
  /** The git tree that passed `checks`. Any other tree is checked again before it lands. */
  checkedTree: text.optional(),
  proof: proof.optional(),
  changedChecks: changedChecks.optional(),
  /** The id of the change to the checks that a person has approved. */
  approvedChecks: text.optional(),
  /** Under `land_approval: ask`: the id of the wording and the change that are ready to land, and the id that a person approved. */
  offeredLanding: text.optional(),
  approvedLanding: text.optional(),
  commands: z.array(storyCommandResult).default([]),
  /** Tests that the reviewer or QA wrote, which nobody reviewed. */
  unreviewed: texts.default([]),
  /** Under `landing: pr`, once it is open. */
  request: object({ number: amount, url: text }).optional(),
});
export type Evidence = z.infer<typeof evidence>;

/** A story's wording as it was recorded. Release 0.1.0 did not record every part, and one that is absent counts as unchanged. */
const asked = object({ title: text, description: text, acceptance: texts, testing: texts }).partial();

/** The story that a record, a branch and their commits belong to. */
const owner = object({
  /** The path of its backlog, from the top of the checkout. */
  backlog: text,
  /** Tells its commits from those of any other story under its id. It outlasts every rewording. */
  key: text,
});

/** How far a story's planning has come. The texts themselves lie in the story's task folder. */
const planning = object({
  next: z.enum([...PHASES, "approval", "work"]),
  /** Subjects that the analyst wants looked up and nobody has yet, and those that had to be left. */
  toResearch: texts,
  unresearched: texts,
  /** The names of the research reports that bear on the story. */
  research: texts,
  /** The commit that the excerpts were taken from. */
  loadedAt: text.optional(),
  /** The planner's latest: the criteria and wording that it was shown, the files that it means to change, and its size as written. */
  plan: object({ criteria: texts, asked: asked.optional(), files: texts, bytes: amount }).optional(),
  /** What the plan reviewer holds against it, and how often in a row it has said no. */
  objection: text.optional(),
  rejections: amount,
  /** The changes that the operator has asked for, oldest first. `request` is the one that no planner has seen. */
  requests: texts,
  request: text.optional(),
});

/** Hashes of the PRD and of the answered questions. */
const requirements = object({ prd: text, answers: text });
export type Requirements = z.infer<typeof requirements>;

export type Setback = "silence" | "conflict" | "hook" | "baseFails" | "checks" | "step";

/** A schema that takes any keys, and whose type has those that this release writes. */
type Keyed<Key extends string, Value> = z.ZodType<Partial<Record<Key, Value>>>;
const setbacks: Keyed<Setback, number> = z.record(text, amount);
const approvals: Keyed<Gate | "verify", string[]> = z.record(text, texts);
const seenByStage: Keyed<Stage | "last", Requirements> = z.record(text, requirements);

/** What the loop remembers about a story between stages, beyond what the backlog says. */
const progress = evidence.extend({
  planning: planning.optional(),
  /** Absent if the story was begun by a version without planning, or its record is lost. It then goes on as it began. */
  mayPlan: z.boolean().optional(),
  /** The story that all this is about, and how it read at its last step. The approvals are for that wording alone. */
  owner: owner.optional(),
  asked: asked.optional(),
  /** The title that `edit` last gave it, which therefore marks no other story. */
  retitled: text.optional(),
  /** It was closed, and its worktree given up. `branch` holds its work, which had taken in the base up to `fork`. */
  shelved: object({ branch: text.optional(), fork: text.optional() }).optional(),
  /** The commits on its branch that the loop did not make, when it last looked. No judge has seen any other. */
  othersCommits: texts.optional(),
  /** The branch that the story started from and will land on. */
  base: text.optional(),
  worktree: text.optional(),
  /** The branch's tip when its last stage ended. The worktree notes that too, but may be removed. */
  leftAt: text.optional(),
  /** Where the last cycle ended. A story that is picked up after either starts a new cycle. */
  ended: z.enum(["landed", "blocked"]).optional(),
  /** This cycle answers feedback from UAT, which is quoted here. */
  rework: text.optional(),
  failedAttempts: amount.default(0),
  /** Spent in this cycle, and in all of them. */
  cost: amount.default(0),
  totalCost: amount.default(0),
  /** Both leave out agents that said nothing of their cost. */
  costUnknown: z.literal(true).optional(),
  /** How often each kind of setback has happened in this cycle, and how many steps it has taken in all. */
  setbacks: setbacks.default({}),
  /** The acceptance criteria that each judge approved. Changing the criteria voids the approval. */
  approved: approvals.default({}),
  /** The debugger's report, until the checks pass again. */
  diagnosis: text.optional(),
  /** In the full workflow: the long output of the last failure, and once the validator has read it, its account or "". */
  failure: object({ output: text, condensed: text.optional() }).optional(),
  /** What the story's agents learned, for those that come after. */
  learnings: texts.default([]),
  /** What the operator has said to the story's agents, oldest first, and in which stage if that is known. */
  steering: z.array(object({ text, stage: stage.optional() })).optional(),
  /** The requirements as the last run of each stage saw them, and the last run of any. */
  seen: seenByStage.optional(),
  /** The feedback that the story was sent back with since it last landed, oldest first. */
  feedback: texts.default([]),
  /** The feedback that its pull request last sent it back with. */
  returnedWith: text.optional(),
  /** The story's commits on the base that have not been reverted, oldest first. */
  commits: texts.default([]),
  /** The commit that last reverted it. */
  revertedBy: text.optional(),
});
export type Progress = z.infer<typeof progress>;

/** A stage that is running, or whose outcome has yet to be applied. */
const underway = object({
  stage,
  run: text,
  /** The commit that it started from, until its work is checkpointed. */
  start: text.optional(),
  /** The criteria and the feedback that it answers. */
  asked: texts,
  wording: asked.optional(),
  verdict: verdict.optional(),
});

/** A stage that a worker of the hive has been given. Of what it finds, only the cost is recorded before it returns. */
const away = object({
  /** Names this one try at the stage. Nothing is taken from any other. */
  ticket: text,
  seat: text,
  worker: text,
  stage,
  run: text,
  /** The commit that it started from, and a digest of what it was asked. */
  start: text,
  asked: text,
  /** How much of its stream has been read, and of its cost recorded. */
  read: amount,
  spent: amount,
  /** Present between the events that open and close the stage. */
  opened: object({ role, model: text, attempt: amount, at: amount }).optional(),
});
export type Away = z.infer<typeof away>;

/** Who sent a story back, if it was not the loop's own checks or judges. */
const cause = z.enum(["pull_request", "operator"]);
export type Cause = z.infer<typeof cause>;

/** The parts of a verdict that are filed, whatever becomes of the story. */
const findings = object({ ...storedVerdict.pick({ bugs: true, ideas: true, questions: true }).shape, run: text, role });
export type Findings = z.infer<typeof findings>;

const patch: z.ZodType<StoryPatch> = z
  .object({
    status: z.enum(STATUSES),
    reviewFeedback: text,
    uatFeedback: text,
    blocked: z.boolean(),
    blockedReason: text,
    requires: texts,
    workflow: z.enum(WORKFLOWS),
  })
  .partial();

/** A change that is decided but may not have reached the backlog. It applies only to a story still at `from`. */
const pending = object({
  from: z.enum(STATUSES),
  patch,
  note: text,
  cause: cause.optional(),
  findings: findings.optional(),
});

/** A story's state.json. It is written ahead of each step, so that after a crash no finished run is paid for again and no verdict is lost. */
export const stateSchema = object({
  v: z.literal(1),
  progress,
  underway: underway.optional(),
  away: away.optional(),
  pending: pending.optional(),
  /** Says that the file was damaged and is rebuilt from the journal, until the loop has reported that and asked git too. */
  rebuilt: text.optional(),
});
export type StoryState = Omit<z.infer<typeof stateSchema>, "v">;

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
