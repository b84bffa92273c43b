// The sections of a brief that only a story in the full workflow has.

import { bullets, plain } from "../../base/text.ts";
import { capped } from "../../workflow/delegation.ts";
import { isOutdated } from "../../workflow/planning.ts";
import type { Progress } from "../../workflow/progress.ts";
import { ARTIFACTS, FAILURE_LOG, researchArtifact } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import type { Artifacts } from "./artifacts.ts";

type Facts = { story: Story; progress: Progress; artifacts?: Artifacts };
type Section = (facts: Facts) => [heading: string, body: string | undefined];

export const problem: Section = ({ artifacts }) => ["The problem", artifacts?.problem];
export const exploration: Section = ({ artifacts }) => ["Where to look", artifacts?.exploration];
export const excerpts: Section = ({ artifacts }) => ["Excerpts of the code", artifacts?.context];
export const currentPlan: Section = ({ artifacts }) => ["The current plan", artifacts?.plan];
export const request: Section = ({ progress }) => ["The operator asks for this change", progress.planning?.request];
export const objection: Section = ({ progress }) => [
  "What the plan reviewer last objected to",
  progress.planning?.objection,
];

export const exploreTask: Section = () => [
  "Your question",
  "Which files must be read or changed to solve this problem? List at most 20, each with its reason.",
];

export const subject: Section = ({ progress }) => ["The subject to look up", progress.planning?.toResearch[0]];

export const research: Section = ({ progress, artifacts }) => {
  const left = progress.planning?.unresearched.map((each) => `Nobody could look this up, so assume little: ${each}`);
  return ["Research", [...(artifacts?.research ?? []), ...(left ?? [])].join("\n\n---\n\n")];
};

export const requests: Section = ({ progress }) => [
  "Changes that the operator has asked for, which the plan must keep",
  bullets(progress.planning?.requests),
];

export const outdated: Section = ({ story, progress: { planning } }) => [
  "The acceptance criteria have changed",
  planning && isOutdated(story, planning)
    ? `Make the plan meet them as they stand above. It was written for these:\n${bullets(planning.plan?.criteria)}`
    : undefined,
];

export const approvedPlan: Section = (facts) => ["The approved plan", ifApproved(facts, facts.artifacts?.plan)];

export const excerptsToBuildOn: Section = (facts) => [
  "Excerpts of code that you need not open",
  ifApproved(facts, facts.artifacts?.context),
];

/** The plan was written from these, so the engineer gets their paths and not their bytes. */
export const background: Section = ({ progress: { planning }, artifacts }) => {
  const names = [
    ...(artifacts?.problem ? [ARTIFACTS.analyse] : []),
    ...(planning?.research.map(researchArtifact) ?? []),
  ];
  return ["Background, if you need it", names.length > 0 ? `In ${artifacts?.folder}: ${names.join(", ")}` : undefined];
};

export const failure: Section = ({ story, artifacts }) => [
  "The failure",
  artifacts && `Its whole output is in ${artifacts.folder}/${FAILURE_LOG}.\n\n${story.reviewFeedback}`,
];

export const verification: Section = ({ progress, artifacts }) => [
  "The criteria, as another agent judged them by reading alone",
  progress.approved.verify && artifacts?.verification,
];

/** `feedback` with the validator's few lines in place of the output that it has read, and a review within its size. */
export function condensed(feedback: string, { progress: { failure, reviewer }, artifacts }: Facts): string {
  if (!artifacts) return feedback;
  const { folder } = artifacts;
  const review = plain(reviewer?.feedback ?? "");
  const short = feedback.replace(review, () => capped("code-reviewer", review, `${folder}/${ARTIFACTS.review}`).text);
  if (!failure?.condensed) return short;
  return short.replace(
    failure.output,
    () => `${failure.condensed}\n\nThe whole output is in ${folder}/${FAILURE_LOG}.`,
  );
}

function ifApproved({ progress }: Facts, text?: string): string | undefined {
  return progress.planning?.next === "work" ? text : undefined;
}
