// The sections that briefs are made of. The table of stages says which of them each stage gets.

import { aroundFirstError, bullets, headAndTail, listing, oneLine, paragraphs, plain } from "../base/text.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import { capped } from "../workflow/delegation.ts";
import { describedChanges } from "../workflow/describe.ts";
import { rewordedParts } from "../workflow/identity.ts";
import { learningKey, MEMORY_BYTES } from "../workflow/memory.ts";
import { isOutdated } from "../workflow/planning.ts";
import type { Progress } from "../workflow/progress.ts";
import { newTestsInWords, type Trial } from "../workflow/proof.ts";
import type { BriefSection } from "../workflow/stages.ts";
import { FAILURE_LOG, researchArtifact, STAGES } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import { wholeSummary } from "../workflow/verdict.ts";
import type { Documents } from "./boundary.ts";
import type { HandedOn } from "./planning.ts";

/** All that a brief is written from. */
export interface BriefFacts extends Documents {
  story: Story;
  progress: Progress;
  commands: ProjectCommands;
  /** The command that starts the project's app. */
  dev?: string;
  /** A paragraph that names the project's research reports, or "". */
  savedResearch: string;
  /** The project's layout, scripts and latest commits. */
  orientation?: string;
  /** In a rework, the story's commits on the base. */
  landed?: string;
  /** Only in the full workflow. */
  artifacts?: HandedOn;
}

type Section = (facts: BriefFacts) => [heading: string, body: string | undefined];

const LONGEST_OLD_FEEDBACK = 1500;
const OLD_FEEDBACK_SHOWN = 3;
const OPEN_BUGS_SHOWN = 100;
const LONGEST_EXPECTED_FAILURE = 1200;
const LONGEST_STEERING = 3000;
const STEERING_HOLDS = `Oldest first. Where this changes what the story asks for, it is part of the story, and work that \
follows it is no fault.`;
const ONLY_JUDGE = `Whatever your instructions say, nobody has reviewed this code. First read the whole diff and the code \
around it: is each criterion met and tested, would the tests fail if the code were wrong, do callers and stored data \
still work, is untrusted input safe, and does it follow the project's documents and patterns? Then try it. Reject for \
a fault of either kind, never for taste, and give all faults at once. In \`summary\`, say what you read and what you ran.`;
const QA_USES_THE_APP = "QA will use it and say what it saw, so how a page looks need not go in `not_checked`.";
const WHERE_CHECKS_RUN =
  "The checks run in a clean checkout of your work, without any file that git ignores. If you change what they run, the earlier version runs too.";

/** A section with no body is left out. */
export const SECTIONS: Record<BriefSection | "request", Section> = {
  description: ({ story }) => ["Description", story.description],
  acceptance: ({ story }) => ["Acceptance criteria", bullets(story.acceptance)],
  testing: ({ story }) => ["How to test it", bullets(story.testing)],
  notes: ({ story }) => ["Notes", story.notes],
  prd: ({ prd }) => [
    "The PRD that this story is a part of (background: only this story is built now, and nothing may contradict it)",
    prd,
  ],
  rework: ({ progress }) => [
    "This is a rework",
    progress.rework &&
      `An earlier version of this story is already on the base. The operator tried it and wants this changed:\n\n${progress.rework}\n\nThe engineer's summary replaces the story's changelog entry, so it must describe the whole story as it now stands.`,
  ],
  landed: ({ landed }) => ["What has landed of this story", landed],
  steering: ({ progress: { steering = [] } }) => [
    "What the operator has said about this story",
    steering.length > 0
      ? paragraphs(
          STEERING_HOLDS,
          ...steering.map(({ text, stage }) => {
            const to = stage ? `To ${STAGES[stage].role}: ` : "";
            return to + headAndTail(text, LONGEST_STEERING, "shortened");
          }),
        )
      : undefined,
  ],
  onlyJudge: () => ["You are this story's only judge", ONLY_JUDGE],
  orientation: ({ orientation }) => ["The project", orientation],
  /** A plan already says where to look. */
  orientationWithoutPlan: (facts) => [
    "The project",
    ifApproved(facts, facts.artifacts?.plan) ? undefined : facts.orientation,
  ],
  feedback: (facts) => ["Feedback to address", feedbackOf(facts)],
  condensedFeedback: (facts) => ["Feedback to address", condensed(feedbackOf(facts), facts)],
  earlierFeedback: ({ story, progress }) => {
    const earlier = progress.feedback.filter((text) => text !== story.reviewFeedback && text !== progress.rework);
    const shown = earlier.slice(-OLD_FEEDBACK_SHOWN).map((text) => headAndTail(text, LONGEST_OLD_FEEDBACK));
    return ["Earlier feedback, oldest first", shown.join("\n\n---\n\n")];
  },
  workSoFar: ({ progress }) => [
    "Work so far",
    progress.files.length > 0
      ? paragraphs(
          "Earlier runs changed these files. Build on that work, and let your verdict describe it too:",
          fileList(progress),
          progress.engineer && wholeSummary(progress.engineer),
        )
      : undefined,
  ],
  changeSummary: ({ progress }) => [
    "What changed",
    paragraphs(
      progress.engineer && wholeSummary(progress.engineer),
      progress.files.length > 0 ? `Change summary (from fullstack engineer):\n${fileList(progress)}` : undefined,
      labelled("The engineer assumed", progress.engineer?.assumptions),
      labelled("The engineer could not check", progress.engineer?.not_checked),
    ),
  ],
  reviewerNotes: ({ progress: { reviewer } }) => [
    "The reviewer's notes",
    paragraphs(reviewer?.summary, reviewer?.feedback, labelled("The reviewer could not check", reviewer?.not_checked)),
  ],
  projectCommands: ({ commands: { setup, format, checks }, dev }) => [
    "The project's commands",
    paragraphs(
      bullets([
        ...(setup ? [`Setup, already run: \`${setup}\``] : []),
        ...(format ? [`Format, run for you afterwards: \`${format}\``] : []),
        ...checks.map((check) => `Check, which must pass when you finish: \`${check}\``),
        ...(checks.length > 0 ? [WHERE_CHECKS_RUN] : []),
      ]) || "The project has no checks yet, so nothing verifies this work but you.",
      dev && `The app must still start with \`${dev}\`. ${QA_USES_THE_APP}`,
    ),
  ],
  checkResults: ({ progress }) => [
    "What the supervisor ran",
    bullets([
      ...progress.checks.map(
        ({ command, ok, flaky }) => `\`${command}\`: ${ok ? "passed" : "failed"}${flaky ? ", but is flaky" : ""}`,
      ),
      ...progress.commands.map(({ command, result }) => `\`${command}\`: ${result}`),
    ]) || "Nothing: no check has verified this work.",
  ],
  requirements: ({ requirements }) => ["Changed since this story's last stage", requirements.changes],
  answers: ({ requirements }) => ["From QUESTIONS.md", requirements.answers],
  learnings: ({ progress }) => ["What earlier runs learned", bullets(progress.learnings)],
  savedResearch: ({ savedResearch }) => ["Saved research", savedResearch],
  diagnosis: ({ progress }) => ["The debugger's report", progress.diagnosis],
  warnings: ({ progress }) => ["Look closely at these", bullets(progress.warnings)],
  proof: ({ progress }) => ["What the tests prove", trialsInWords(progress)],
  bugReporting: ({ bugReporting }) => ["How this project wants bugs reported", bugReporting],
  memory: ({ memory = [], progress }) => {
    const own = new Set(progress.learnings.map(learningKey));
    const others = bullets(memory.filter((entry) => !own.has(learningKey(entry))));
    return ["What earlier stories learned", headAndTail(others, MEMORY_BYTES, "shortened")];
  },
  openAudit: ({ story, progress: { auditor } }) => [
    "The security auditor's objection",
    auditor?.verdict === "rejected" && auditor.feedback !== story.reviewFeedback ? auditor.feedback : undefined,
  ],
  openBugs: ({ openBugs }) => [
    "Open bugs, which you need not report again",
    bullets(openBugs.slice(-OPEN_BUGS_SHOWN).map(({ id, title }) => `${id}: ${oneLine(title)}`)),
  ],

  // The rest belong to the full workflow.
  problem: ({ artifacts }) => ["The problem", artifacts?.problem],
  exploration: ({ artifacts }) => ["Where to look", artifacts?.exploration],
  excerpts: ({ artifacts }) => ["Excerpts of the code", artifacts?.context],
  currentPlan: ({ artifacts }) => ["The current plan", artifacts?.plan],
  request: ({ progress }) => ["The operator asks for this change", progress.planning?.request],
  objection: ({ progress }) => ["What the plan reviewer last objected to", progress.planning?.objection],
  exploreTask: () => [
    "Your question",
    "Which files must be read or changed to solve this problem? List at most 20, each with its reason.",
  ],
  subject: ({ progress }) => ["The subject to look up", progress.planning?.toResearch[0]],
  research: ({ progress, artifacts }) => {
    const left = progress.planning?.unresearched.map((each) => `Nobody could look this up, so assume little: ${each}`);
    return ["Research", [...(artifacts?.research ?? []), ...(left ?? [])].join("\n\n---\n\n")];
  },
  requests: ({ progress }) => [
    "Changes that the operator has asked for, which the plan must keep",
    bullets(progress.planning?.requests),
  ],
  outdated: ({ story, progress: { planning } }) => [
    "The story has changed",
    planning && isOutdated(story, planning)
      ? `Make the plan meet it as it stands above, with its new ${rewordedParts(story, planning.plan?.asked).join(" and ") || "acceptance criteria"}. It was written for these criteria:\n${bullets(planning.plan?.criteria)}`
      : undefined,
  ],
  approvedPlan: (facts) => ["The approved plan", ifApproved(facts, facts.artifacts?.plan)],
  excerptsToBuildOn: (facts) => [
    "Excerpts of code that you need not open",
    ifApproved(facts, facts.artifacts?.context),
  ],
  /** Names the files that the plan was written from. The engineer gets their paths and not their bytes. */
  background: ({ progress: { planning }, artifacts }) => {
    const names = [
      ...(artifacts?.problem ? [STAGES.analyse.artifact] : []),
      ...(planning?.research.map(researchArtifact) ?? []),
    ];
    return [
      "Background, if you need it",
      names.length > 0 ? `In ${artifacts?.folder}: ${names.join(", ")}` : undefined,
    ];
  },
  failure: ({ story, artifacts }) => [
    "The failure",
    artifacts && `Its whole output is in ${artifacts.folder}/${FAILURE_LOG}.\n\n${story.reviewFeedback}`,
  ],
  verification: ({ progress, artifacts }) => [
    "The criteria, as another agent judged them by reading alone",
    progress.approved.verify && artifacts?.verification,
  ],
};

/** Tells a judge how the story's tests fare on the base, and how its code fares under the base's tests and checks. */
function trialsInWords({ proof, changedChecks }: Progress): string {
  const tried = (what: string, trial: Trial | undefined, ask: string) =>
    trial &&
    (trial.failure === undefined
      ? `The story changes ${what} (${listing(trial.files)}). The base's version passes on its code.`
      : `The story changes ${what} (${listing(trial.files)}). The base's version FAILS on its code. ${ask}\n\n${trial.failure}`);
  return paragraphs(
    proof && proof.newTests !== "not_run" && newTestsInWords(proof),
    proof?.newTests === "pass_on_base" &&
      "That is right for a refactoring, or for tests of what already worked. Otherwise ask for a test that needs the change.",
    proof?.newTests === "fail_on_base" &&
      `On the base, ${aroundFirstError(proof.failure ?? "", LONGEST_EXPECTED_FAILURE)}`,
    tried(
      "or removes existing tests",
      proof?.baseTests,
      "Reject it unless the story asks for each change of behaviour that this shows.",
    ),
    tried(
      "what the checks run",
      changedChecks,
      "Reject it unless the story calls for that change. If you approve, a person is asked too.",
    ),
  );
}

/** Returns the feedback that waits, unless that is the UAT feedback, which has its own section. */
function feedbackOf({ story, progress }: BriefFacts): string {
  return story.reviewFeedback === progress.rework ? "" : story.reviewFeedback;
}

/** Returns `feedback` with the validator's few lines in place of the output that it has read, and a review within its size. */
function condensed(feedback: string, { progress: { failure, reviewer }, artifacts }: BriefFacts): string {
  if (!artifacts || !feedback) return feedback;
  const { folder } = artifacts;
  const review = plain(reviewer?.feedback ?? "");
  const short = feedback.replace(
    review,
    () => capped("code-reviewer", review, `${folder}/${STAGES.review.artifact}`).text,
  );
  if (!failure?.condensed) return short;
  return short.replace(
    failure.output,
    () => `${failure.condensed}\n\nThe whole output is in ${folder}/${FAILURE_LOG}.`,
  );
}

function ifApproved({ progress }: BriefFacts, text?: string): string | undefined {
  return progress.planning?.next === "work" ? text : undefined;
}

/** Lists the changed files as git has them. The engineer's descriptions only annotate the list. */
function fileList({ files, engineer }: Progress): string {
  const described = describedChanges(engineer);
  return bullets(files.map((path) => (described.get(path) ? `${path}: ${described.get(path)}` : path)));
}

function labelled(label: string, items: string[] = []): string {
  return items.length > 0 ? `${label}:\n${bullets(items)}` : "";
}
