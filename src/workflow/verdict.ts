// The result that an agent must give at the end of its run.

import * as z from "zod";
import { union } from "../base/collections.ts";
import { paragraphs } from "../base/text.ts";
import { COMPLEXITIES } from "./story.ts";

const text = z.string().trim();
const texts = z.array(text);

const bug = z.object({
  title: text.min(1),
  priority: z.number().optional(),
  acceptance: texts.optional(),
  testing: texts.optional(),
  notes: text.optional().describe("The evidence, and the likely cause"),
  source: z.enum(["sweep", "e2e"]).optional(),
});

const idea = z.object({
  title: text.min(1),
  description: text,
  category: z.enum(["feature", "enhancement", "devops", "workflow", "testing"]),
  priority: z.union([text, z.number()]).optional().describe("high, medium, low or very-low"),
});

const story = z.object({
  key: text.optional().describe("A short name, unique among these stories, such as csv-writer"),
  title: text.min(1),
  description: text.optional().describe("Why it is needed, and where in the code it belongs"),
  acceptance: texts.optional().describe("Required: what can be seen to hold once it is done"),
  testing: texts.optional().describe("How to try it"),
  complexity: z.enum(COMPLEXITIES).optional().describe("Give it for each story: it chooses the models"),
  requires: texts.optional().describe("What must land first: keys of these stories, or ids in the backlog"),
  epic: text.optional().describe("The title of its epic, the same in each of that epic's stories; or an epic's id"),
  milestone: text.optional().describe("The name of the milestone that its epic belongs to"),
});

const plannedStory = story.extend({
  workflow: z
    .literal("light")
    .optional()
    .describe("Only for a trivial or low story of little risk: one judge, not two"),
});

export type ProposedStory = z.infer<typeof plannedStory>;

const document = z.object({
  name: z.enum(["CLAUDE.md", "PRD.md", "TEST_PRACTICES.md", "DEVELOPMENT_PRACTICES.md"]),
  content: text.min(1).describe("The whole document, in Markdown"),
});

export type DraftDocument = z.infer<typeof document>;

const fields = {
  summary: text.min(1).describe("What was done or found in all, not only last, in a few plain sentences"),
  feedback: text.optional().describe("Required with `rejected`: everything that must change"),
  blocked_reason: text.optional().describe("Required with `blocked`: what is blocked, why, and the decision needed"),
  requires: texts.optional().describe("With `blocked`: ids of stories that this one turns out to need"),
  report: text.optional().describe("A longer document, if your role asks for one"),
  research: texts
    .optional()
    .describe("From the problem analyst: outside subjects to look up, or research notes to reuse"),
  complexity: z.enum(["low", "medium", "high"]).optional().describe("How hard the change is to review"),
  changes: z.array(z.object({ path: text, description: text })).optional(),
  bugs: z.array(bug).optional().describe("Faults that you found outside this story"),
  ideas: z.array(idea).optional(),
  e2e: z.object({ passed: z.number().int().min(0), failed: z.number().int().min(0) }).optional(),
  questions: texts.optional().describe("Questions for the operator that do not block the work"),
  decisions: texts.optional(),
  learnings: texts.optional().describe("What the next person in this code should know"),
  assumptions: texts.optional(),
  not_checked: texts.optional().describe("What you could not verify, and why"),
};

const IN_ORDER = "In the order in which they should be built";

const work = z.object({ verdict: z.enum(["complete", "blocked"]), ...fields });
const proposal = work
  .pick({ verdict: true, summary: true, blocked_reason: true, report: true, questions: true, assumptions: true })
  .extend({ stories: z.array(plannedStory).optional().describe(IN_ORDER) });

const SCHEMAS = {
  work,
  proposal,
  onboarding: proposal
    .omit({ report: true })
    .extend({ stories: z.array(story).optional().describe(IN_ORDER), documents: z.array(document).optional() }),
  judgement: z.object({ verdict: z.enum(["approved", "rejected"]), ...fields }),
};

/** A role does work and reports it, proposes work, or judges someone else's. Its schema has only its own fields. */
export type VerdictKind = keyof typeof SCHEMAS;
type VerdictOf<Kind extends VerdictKind> = z.infer<(typeof SCHEMAS)[Kind]>;
export type Verdict = (VerdictOf<"work"> | VerdictOf<"judgement">) &
  Pick<VerdictOf<"proposal">, "stories"> &
  Pick<VerdictOf<"onboarding">, "documents"> & {
    /** The summaries of the same role's earlier rounds on the story, oldest first. The loop adds them. */
    earlier?: string[];
  };

/** A verdict of any kind, as the loop stores it. One that the loop made itself may have an empty summary. */
export const storedVerdict = z.looseObject({
  ...fields,
  verdict: z.enum(["complete", "blocked", "approved", "rejected"]),
  summary: z.string(),
  earlier: texts.optional(),
});

const NEEDED_WITH: Partial<Record<Verdict["verdict"], keyof Verdict>> = {
  rejected: "feedback",
  blocked: "blocked_reason",
};

export function verdictJsonSchema(kind: VerdictKind): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(SCHEMAS[kind], { io: "input" });
  return schema;
}

/** The verdict, or a message that tells the agent how to correct it. */
export function parseVerdict(kind: VerdictKind, input: unknown): { verdict: Verdict } | { error: string } {
  const parsed = SCHEMAS[kind].safeParse(input);
  if (!parsed.success) return { error: z.prettifyError(parsed.error) };
  const verdict: Verdict = parsed.data;
  const needed = NEEDED_WITH[verdict.verdict];
  if (needed && !verdict[needed]) return { error: `The verdict "${verdict.verdict}" needs \`${needed}\`.` };
  return { verdict };
}

const EARLIER_KEPT = 5;

/**
 * Returns `later` with what still holds of the same role's `earlier` verdict, since a second round may speak only of its
 * own fix. A rejection is not kept: it lives on as feedback.
 */
export function onTopOf(earlier: Verdict | undefined, later: Verdict): Verdict {
  if (!earlier) return later;
  const stands = earlier.verdict === "complete" || earlier.verdict === "approved";
  const summaries = union(earlier.earlier ?? [], [
    ...(stands ? [earlier.summary] : []),
    ...(later.earlier ?? []),
  ]).filter((summary) => summary && !later.summary.includes(summary));
  const both = <Item>(a: Item[] = [], b: Item[] = []) => (a.length > 0 ? union(a, b) : undefined);
  const unmentioned = earlier.changes?.filter(({ path }) => !later.changes?.some((each) => each.path === path));
  // A judge tries the whole story again, but an engineer builds on its earlier work.
  const ofWork = earlier.verdict === "complete" && {
    changes: both(unmentioned, later.changes),
    assumptions: both(earlier.assumptions, later.assumptions),
    decisions: both(earlier.decisions, later.decisions),
    not_checked: both(earlier.not_checked, later.not_checked),
    complexity:
      later.complexity && COMPLEXITIES.findLast((each) => each === earlier.complexity || each === later.complexity),
  };
  // The first round is the one that built most, so it is never dropped.
  const kept = { ...ofWork, earlier: both(summaries.slice(0, 1), summaries.slice(1 - EARLIER_KEPT)) };
  return { ...later, ...Object.fromEntries(Object.entries(kept).filter(([, value]) => value)) };
}

/** A verdict's summary, followed by those of its role's earlier rounds. */
export function wholeSummary({ summary, earlier = [] }: Verdict): string {
  return paragraphs(summary, ...earlier.map((text) => `On an earlier round: ${text}`));
}

/** All that a verdict says in prose. */
export function reportOf({ summary, feedback, blocked_reason, report }: Verdict): string {
  return paragraphs(summary, feedback, blocked_reason, report);
}
