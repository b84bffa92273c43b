// The first message of a run: bounded artifacts about one story, never another agent's transcript.

import { bullets, headAndTail, oneLine, paragraphs } from "../../base/text.ts";
import type { ProjectCommands } from "../../workflow/config.ts";
import { describedChanges } from "../../workflow/describe.ts";
import { learningKey, MEMORY_BYTES } from "../../workflow/memory.ts";
import { isOutdated } from "../../workflow/planning.ts";
import type { Progress } from "../../workflow/progress.ts";
import { type Specialist, STAGES, type Stage } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import type { Artifacts } from "../planning/artifacts.ts";
import * as planning from "../planning/brief-sections.ts";
import type { RequirementNews } from "./requirements.ts";

export interface BriefFacts {
  story: Story;
  progress: Progress;
  base: string;
  /** The base as git must be told it, which under `landing: pr` is the remote's. */
  trunk: string;
  scratch: string;
  commands: ProjectCommands;
  requirements: RequirementNews;
  openBugs: Story[];
  /** The project's own guide to reporting bugs, or "". */
  bugReporting: string;
  /** The PRD that the story was cut from, or "". */
  prd: string;
  /** What landed stories have learned. It changes between stories, so it must not be in the cached prefix. */
  memory?: string[];
  /** A paragraph that names the project's research reports, or "". */
  savedResearch: string;
  /** Only in the full workflow. */
  artifacts?: Artifacts;
  /** Of the branch against the base. The engineer gets only the file list. */
  diff?: { stat: string; patch: string };
}

const LONGEST_SECTION = 16_000;
const LONGEST_OLD_FEEDBACK = 1500;
const OLD_FEEDBACK_SHOWN = 3;
const OPEN_BUGS_SHOWN = 100;
const LONGEST_PATCH = 30_000;

type Section = (facts: BriefFacts) => [heading: string, body: string | undefined];

const description: Section = ({ story }) => ["Description", story.description];
const acceptance: Section = ({ story }) => ["Acceptance criteria", bullets(story.acceptance)];
const testing: Section = ({ story }) => ["How to test it", bullets(story.testing)];
const notes: Section = ({ story }) => ["Notes", story.notes];
const prd: Section = ({ prd }) => ["The PRD that this story is a part of (background: build only this story)", prd];

const rework: Section = ({ progress }) => [
  "This is a rework",
  progress.rework &&
    `An earlier version of this story is already on the base. The operator tried it and wants this changed:\n\n${progress.rework}\n\nThe engineer's summary replaces the story's changelog entry, so it must describe the whole story as it now stands.`,
];

const feedback: Section = ({ story, progress }) => [
  "Feedback to address",
  story.reviewFeedback === progress.rework ? undefined : story.reviewFeedback,
];

const condensedFeedback: Section = (facts) => {
  const [heading, body] = feedback(facts);
  return [heading, body && planning.condensed(body, facts)];
};

const earlierFeedback: Section = ({ story, progress }) => {
  const earlier = progress.feedback.filter((text) => text !== story.reviewFeedback && text !== progress.rework);
  const shown = earlier.slice(-OLD_FEEDBACK_SHOWN).map((text) => headAndTail(text, LONGEST_OLD_FEEDBACK));
  return ["Earlier feedback, oldest first", shown.join("\n\n---\n\n")];
};

const workSoFar: Section = ({ progress }) => [
  "Work so far",
  progress.files.length > 0
    ? paragraphs(
        "Earlier runs changed these files. Build on that work:",
        fileList(progress),
        progress.engineer?.summary,
      )
    : undefined,
];

const changeSummary: Section = ({ progress }) => [
  "What changed",
  paragraphs(
    progress.engineer?.summary,
    progress.files.length > 0 ? `Change summary (from fullstack engineer):\n${fileList(progress)}` : undefined,
    labelled("The engineer assumed", progress.engineer?.assumptions),
    labelled("The engineer could not check", progress.engineer?.not_checked),
  ),
];

const reviewerNotes: Section = ({ progress: { reviewer } }) => [
  "The reviewer's notes",
  paragraphs(reviewer?.summary, reviewer?.feedback, labelled("The reviewer could not check", reviewer?.not_checked)),
];

const projectCommands: Section = ({ commands: { setup, format, checks } }) => [
  "The project's commands",
  bullets([
    ...(setup ? [`Setup, already run: \`${setup}\``] : []),
    ...(format ? [`Format, run for you afterwards: \`${format}\``] : []),
    ...checks.map((check) => `Check, which must pass when you finish: \`${check}\``),
  ]) || "The project has no checks yet, so nothing verifies this work but you.",
];

const checkResults: Section = ({ progress }) => [
  "What the supervisor ran",
  bullets([
    ...progress.checks.map(({ command, ok }) => `\`${command}\`: ${ok ? "passed" : "failed"}`),
    ...progress.commands.map(({ command, result }) => `\`${command}\`: ${result}`),
  ]) || "Nothing: no check has verified this work.",
];

const requirements: Section = ({ requirements }) => ["Changed since this story's last stage", requirements.changes];
const answers: Section = ({ requirements }) => ["From QUESTIONS.md", requirements.answers];
const learnings: Section = ({ progress }) => ["What earlier runs learned", bullets(progress.learnings)];
const savedResearch: Section = ({ savedResearch }) => ["Saved research", savedResearch];
const diagnosis: Section = ({ progress }) => ["The debugger's report", progress.diagnosis];
const warnings: Section = ({ progress }) => ["Look closely at these", bullets(progress.warnings)];
const bugReporting: Section = ({ bugReporting }) => ["How this project wants bugs reported", bugReporting];

const memory: Section = ({ memory = [], progress }) => {
  const own = new Set(progress.learnings.map(learningKey));
  const others = bullets(memory.filter((entry) => !own.has(learningKey(entry))));
  return ["What earlier stories learned", headAndTail(others, MEMORY_BYTES, "shortened")];
};

const openAudit: Section = ({ story, progress: { auditor } }) => [
  "The security auditor's objection",
  auditor?.verdict === "rejected" && auditor.feedback !== story.reviewFeedback ? auditor.feedback : undefined,
];

const openBugs: Section = ({ openBugs }) => [
  "Open bugs, which you need not report again",
  bullets(openBugs.slice(-OPEN_BUGS_SHOWN).map(({ id, title }) => `${id}: ${oneLine(title)}`)),
];

const STORY = [description, acceptance, testing, notes, rework, requirements, answers];
const FROM_PLANNING = [planning.approvedPlan, planning.excerptsToBuildOn, planning.background];
const SETBACKS = [condensedFeedback, diagnosis, openAudit, earlierFeedback];
const EVIDENCE = [changeSummary, warnings, reviewerNotes, planning.verification];
const FOR_THE_PLANNER = [planning.problem, planning.exploration, planning.research, planning.excerpts];
const THE_PLAN = [planning.currentPlan, planning.requests, planning.objection];
const REVISION = [planning.currentPlan, planning.request];
const SECTIONS: Record<Stage, Section[]> = {
  implement: [
    ...STORY,
    prd,
    ...FROM_PLANNING,
    ...SETBACKS,
    workSoFar,
    learnings,
    memory,
    savedResearch,
    projectCommands,
  ],
  diagnose: [...STORY, feedback, earlierFeedback, changeSummary, learnings, memory, checkResults],
  review: [...STORY, prd, planning.approvedPlan, earlierFeedback, changeSummary, warnings, memory, checkResults],
  audit: [...STORY, openAudit, changeSummary, warnings, reviewerNotes],
  qa: [...STORY, earlierFeedback, ...EVIDENCE, memory, checkResults, openBugs, bugReporting],
  analyse: [...STORY, prd, feedback, workSoFar, memory, savedResearch],
  explore: [acceptance, planning.problem, feedback, planning.exploreTask],
  research: [acceptance, planning.subject, savedResearch],
  load: [acceptance, planning.problem, feedback, planning.exploration],
  plan: [...STORY, prd, feedback, workSoFar, memory, ...FOR_THE_PLANNER, ...THE_PLAN, planning.outdated],
  review_plan: [...STORY, feedback, planning.problem, ...THE_PLAN],
  validate: [acceptance, planning.failure],
  verify: [description, acceptance, rework, changeSummary],
};

export function briefFor(stage: Stage, facts: BriefFacts): string {
  const { story, base, scratch, diff } = facts;
  const header = [
    `Role: ${STAGES[stage].role}`,
    `Story: ${story.id}`,
    `Branch: ${story.id}, from ${base}`,
    `Scratch folder: ${scratch}`,
  ];
  const revises = stage === "plan" && isRevision(facts);
  const sections = (revises ? REVISION : SECTIONS[stage]).map((section) => {
    const [heading, body] = section(facts);
    return body && `## ${heading}\n\n${headAndTail(body.trim(), LONGEST_SECTION, "shortened")}`;
  });
  const patch =
    diff && headAndTail(diff.patch, LONGEST_PATCH, `cut; \`git diff ${facts.trunk}...HEAD -- PATH\` shows any file`);
  const diffSection = diff && `## The diff, without lock and generated files\n\n${diff.stat}\n\n${patch}`;
  return paragraphs(header.join("\n"), revises ? undefined : `# ${oneLine(story.title)}`, ...sections, diffSection);
}

/** For the operator's change, the planner gets the plan and the request alone, unless the plan is gone or outdated. */
function isRevision({ story, progress: { planning }, artifacts }: BriefFacts): boolean {
  return Boolean(planning?.request && artifacts?.plan && !isOutdated(story, planning));
}

/** For the debugger or the auditor, called by the operator on a story in any state. */
export function consultationBrief(stage: Specialist, facts: BriefFacts, request: string): string {
  const { commits } = facts.progress;
  const landed = commits.length > 0 && `The story has landed; \`git show ${commits.join(" ")}\` shows its changes.`;
  return paragraphs(briefFor(stage, facts), "## The operator has called you in", landed, request);
}

export function errandBrief(request: string, scratch: string): string {
  return `Role: assistant\nScratch folder: ${scratch}\n\nThe operator asks:\n\n${request}`;
}

/** The list comes from git. The engineer's descriptions only annotate it. */
function fileList({ files, engineer }: Progress): string {
  const described = describedChanges(engineer);
  return bullets(files.map((path) => (described.get(path) ? `${path}: ${described.get(path)}` : path)));
}

function labelled(label: string, items: string[] = []): string {
  return items.length > 0 ? `${label}:\n${bullets(items)}` : "";
}
