// The one comment on an issue. A stranger may have led the story's agents and may read this, so it is made of fixed
// words, counts and ids. The one exception is a blocked story's reason, where the issue is not public.

import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { bullets, count, oneLine, paragraphs, parseJson, plain } from "../../base/text.ts";
import type { Progress } from "../../workflow/progress.ts";
import { newTestsInWords } from "../../workflow/proof.ts";
import { queueOf } from "../../workflow/selection.ts";
import { countsAsLanded, isBlocked, isFinished, type Status, type Story } from "../../workflow/story.ts";

/** Where a story stands, as far as its issue is told. */
export interface Standing {
  id: string;
  source: string;
  status: Status;
  /** `working`, `landed`, `finished`, or a digest of the question that blocks it. */
  phase: string;
  reason: string;
  waitsForPerson: boolean;
  evidence: string[];
}

/**
 * What the comment remembers, unseen: its story, the phase that it shows, and where the issue stood when it first
 * showed that. So any checkout can tell which replies and closings came afterwards. `labelled` is when the label was set.
 */
const Mark = z.object({
  source: z.string(),
  phase: z.string(),
  turns: z.number(),
  lastComment: z.number(),
  labelled: z.number(),
});
export type Mark = z.infer<typeof Mark>;

const EVIDENCE = "**Evidence**";
const LONGEST_REASON = 600;
const FEEDBACK = "has landed, and is to be reworked after feedback";
const WORDS: Record<Status, string> = {
  todo: "is in the backlog",
  in_progress: "is being built",
  review: "is in review",
  testing: "is being tested",
  uat: "has landed, and waits to be accepted. Closing this issue as completed accepts it",
  uat_feedback: FEEDBACK,
  done: "is accepted",
  closed: "is closed",
  blocked: "is blocked. The next comment by someone with write access is taken as the answer, and sends it on",
};

export function standingOf(story: Story, progress: Progress, waitsForPerson: boolean): Standing {
  const { id, source } = story;
  const isReworked = story.status === "uat" && queueOf(story);
  const status = isBlocked(story) ? "blocked" : isReworked ? "uat_feedback" : story.status;
  const reason = status === "blocked" ? story.blockedReason : "";
  const evidence = countsAsLanded(status) || status === "testing" ? evidenceOf(progress) : [];
  return { id, source, status, phase: phaseOf(story), reason, waitsForPerson, evidence };
}

/** Returns the `phase` of a story's standing. */
export function phaseOf(story: Story): string {
  if (isFinished(story.status)) return "finished";
  if (story.status === "uat" && !queueOf(story)) return "landed";
  if (!isBlocked(story)) return "working";
  // An answer joins the feedback, so the same question after it is another phase.
  return sha256(`${story.blockedReason}\0${story.reviewFeedback}`, 12);
}

/** Words a story's standing. A checkout that has no record of a landed story keeps the evidence of the `earlier` text. */
export function statusText(standing: Standing, isPublic: boolean, earlier = ""): string {
  const { id, status, reason, waitsForPerson, evidence } = standing;
  // What follows the first line is often a command's output. The indent makes it code, in which nobody is mentioned.
  const asked = oneLine(reason.trim().split("\n", 1)[0] ?? "", LONGEST_REASON);
  const listed = bullets(evidence) || (countsAsLanded(status) && plain(earlier).split(`\n${EVIDENCE}\n`)[1]?.trim());
  return paragraphs(
    `ralph-tui: **${id}** ${WORDS[status]}.${waitsForPerson ? " It waits for the operator." : ""}`,
    asked && (isPublic ? `This issue is public, so the reason is left to \`ralph-tui show ${id}\`.` : `    ${asked}`),
    listed && paragraphs(EVIDENCE, listed),
  );
}

export function withMark(mark: Mark, text: string): string {
  return paragraphs(`<!-- ralph-tui ${JSON.stringify(mark)} -->`, text);
}

/** Reads the mark that a comment starts with. Anyone can write one, so its author matters. */
export function markIn(comment: string): Mark | undefined {
  return Mark.safeParse(parseJson(/^<!-- ralph-tui (.*) -->/.exec(comment)?.[1] ?? "")).data;
}

function evidenceOf({ checks, proof, reviewer, auditor, qa, warnings, files, commits, request }: Progress): string[] {
  const judges = Object.entries({ review: reviewer, "security audit": auditor, QA: qa });
  const approvals = judges.flatMap(([name, judge]) => (judge?.verdict === "approved" ? name : []));
  return [
    commits.length > 0 && `Landed as ${commits.join(", ")}`,
    request && `Pull request: ${request.url}`,
    files.length > 0 && `${count(files.length, "file")} changed`,
    checks.length > 0 && `${checks.filter(({ ok }) => ok).length} of ${count(checks.length, "check")} passed`,
    proof && newTestsInWords({ ...proof, files: [] }),
    approvals.length > 0 && `Approved by agents: ${approvals.join(", ")}`,
    warnings.length > 0 && `${count(warnings.length, "warning")} for the operator to read`,
  ].flatMap((line) => line || []);
}
