import * as z from "zod";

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

const fields = {
  summary: text.min(1).describe("What was done or found, in a few plain sentences"),
  feedback: text.optional().describe("Required with `rejected`: everything that must change"),
  blocked_reason: text.optional().describe("Required with `blocked`: what is blocked, why, and the decision needed"),
  requires: texts.optional().describe("With `blocked`: ids of stories that this one turns out to need"),
  report: text.optional().describe("A longer document, if your role asks for one"),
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

const SCHEMAS = {
  work: z.object({ verdict: z.enum(["complete", "blocked"]), ...fields }),
  judgement: z.object({ verdict: z.enum(["approved", "rejected"]), ...fields }),
};

/** A role either does work and reports it, or judges someone else's. */
export type VerdictKind = keyof typeof SCHEMAS;
export type Verdict = z.infer<(typeof SCHEMAS)[VerdictKind]>;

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
  const needed = NEEDED_WITH[parsed.data.verdict];
  if (needed && !parsed.data[needed]) return { error: `The verdict "${parsed.data.verdict}" needs \`${needed}\`.` };
  return { verdict: parsed.data };
}

/** All that a verdict says in prose. */
export function reportOf({ summary, feedback, blocked_reason, report }: Verdict): string {
  return [summary, feedback, blocked_reason, report].filter(Boolean).join("\n\n");
}
