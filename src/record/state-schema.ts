// The form of a story's state.json. Keys that it does not name are kept, since a later release may add some.
import * as z from "zod";
import { CAUSES, type StoryState } from "../workflow/progress.ts";
import { NEW_TEST_RESULTS } from "../workflow/proof.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { PHASES, STAGE_ORDER } from "../workflow/stages.ts";
import { STATUSES, WORKFLOWS } from "../workflow/story.ts";
import { storedVerdict } from "../workflow/verdict.ts";

const text = z.string();
const texts = z.array(text);
const amount = z.number().nonnegative();

const asked = z.looseObject({ title: text, description: text, acceptance: texts, testing: texts }).partial();

const planning = z.looseObject({
  next: z.enum([...PHASES, "approval", "work"]),
  toResearch: texts,
  unresearched: texts,
  research: texts,
  loadedAt: text.optional(),
  plan: z.looseObject({ criteria: texts, asked: asked.optional(), files: texts, bytes: amount }).optional(),
  objection: text.optional(),
  rejections: amount,
  requests: texts,
  request: text.optional(),
});

const commandResult = z.enum([
  "passed",
  "failed",
  "not allowed",
  "unparsable",
  "not found",
  "timed out",
  "fails on the base too",
]);

const trial = z.looseObject({ files: texts, failure: text.optional() });

const tryout = z.looseObject({
  steps: z.array(z.looseObject({ tool: text, command: text, ok: z.boolean(), ms: z.number(), output: text })),
  pictures: z.array(z.looseObject({ file: text, source: text })),
  omitted: amount,
});

const progress = z.looseObject({
  engineer: storedVerdict.optional(),
  reviewer: storedVerdict.optional(),
  auditor: storedVerdict.optional(),
  qa: storedVerdict.optional(),
  tryout: tryout.optional(),
  warnings: texts.default([]),
  files: texts.default([]),
  checks: z
    .array(z.looseObject({ command: text, ok: z.boolean(), ms: z.number(), flaky: z.boolean().optional() }))
    .default([]),
  checkedTree: text.optional(),
  proof: trial.extend({ newTests: z.enum(NEW_TEST_RESULTS), baseTests: trial.optional() }).optional(),
  changedChecks: trial.extend({ id: text, base: text, diff: text }).optional(),
  approvedChecks: text.optional(),
  offeredLanding: text.optional(),
  approvedLanding: text.optional(),
  commands: z.array(z.looseObject({ command: text, result: commandResult })).default([]),
  unreviewed: texts.default([]),
  request: z.looseObject({ number: amount, url: text }).optional(),
  planning: planning.optional(),
  mayPlan: z.boolean().optional(),
  owner: z.looseObject({ backlog: text, key: text }).optional(),
  asked: asked.optional(),
  retitled: text.optional(),
  shelved: z.looseObject({ branch: text.optional(), fork: text.optional() }).optional(),
  othersCommits: texts.optional(),
  base: text.optional(),
  worktree: text.optional(),
  leftAt: text.optional(),
  ended: z.enum(["landed", "blocked"]).optional(),
  rework: text.optional(),
  failedAttempts: amount.default(0),
  cost: amount.default(0),
  totalCost: amount.default(0),
  costUnknown: z.literal(true).optional(),
  setbacks: z.record(text, amount).default({}),
  approved: z.record(text, texts).default({}),
  diagnosis: text.optional(),
  failure: z.looseObject({ output: text, condensed: text.optional() }).optional(),
  learnings: texts.default([]),
  steering: z.array(z.looseObject({ text, stage: z.enum(STAGE_ORDER).optional() })).optional(),
  seen: z.record(text, z.looseObject({ prd: text, answers: text })).optional(),
  feedback: texts.default([]),
  returnedWith: text.optional(),
  commits: texts.default([]),
  revertedBy: text.optional(),
});

const patch = z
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

const findings = storedVerdict
  .pick({ bugs: true, ideas: true, questions: true })
  .extend({ run: text, role: z.enum(ROLE_NAMES) });

export const stateSchema: z.ZodType<StoryState> = z.looseObject({
  v: z.literal(1),
  progress,
  underway: z
    .looseObject({
      stage: z.enum(STAGE_ORDER),
      run: text,
      start: text.optional(),
      asked: texts,
      wording: asked.optional(),
      verdict: storedVerdict.optional(),
    })
    .optional(),
  away: z
    .looseObject({
      ticket: text,
      seat: text,
      worker: text,
      stage: z.enum(STAGE_ORDER),
      run: text,
      start: text,
      asked: text,
      read: amount,
      spent: amount,
      opened: z.looseObject({ role: z.enum(ROLE_NAMES), model: text, attempt: amount, at: amount }).optional(),
    })
    .optional(),
  pending: z
    .looseObject({
      from: z.enum(STATUSES),
      patch,
      note: text,
      cause: z.enum(CAUSES).optional(),
      findings: findings.optional(),
    })
    .optional(),
  rebuilt: text.optional(),
});
