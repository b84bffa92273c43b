// The first message of a run: bounded artifacts about one story, never another agent's transcript.
import type { ProjectCommands } from "../domain/config.ts";
import type { Progress } from "../domain/progress.ts";
import { STAGES, type Stage } from "../domain/stages.ts";
import type { Story } from "../domain/story.ts";
import { headAndTail, oneLine } from "../domain/text.ts";

export interface BriefFacts {
  story: Story;
  progress: Progress;
  base: string;
  scratch: string;
  commands: ProjectCommands;
  /** Of the branch against the base. The engineer gets only the file list. */
  diff?: { stat: string; patch: string };
}

const LONGEST_SECTION = 16_000;
const LONGEST_OLD_FEEDBACK = 1500;
const OLD_FEEDBACK_SHOWN = 3;
const LONGEST_PATCH = 30_000;

type Section = (facts: BriefFacts) => [heading: string, body: string | undefined];

const description: Section = ({ story }) => ["Description", story.description];
const acceptance: Section = ({ story }) => ["Acceptance criteria", bullets(story.acceptance)];
const testing: Section = ({ story }) => ["How to test it", bullets(story.testing)];
const notes: Section = ({ story }) => ["Notes", story.notes];

const rework: Section = ({ progress }) => [
  "This is a rework",
  progress.rework &&
    `An earlier version of this story is already on the base. The operator tried it and wants this changed:\n\n${progress.rework}\n\nThe engineer's summary replaces the story's changelog entry, so it must describe the whole story as it now stands.`,
];

const feedback: Section = ({ story, progress }) => [
  "Feedback to address",
  story.reviewFeedback === progress.rework ? undefined : story.reviewFeedback,
];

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
        bullets(progress.engineer?.learnings),
      )
    : undefined,
];

const changeSummary: Section = ({ progress }) => [
  "What changed",
  paragraphs(
    progress.engineer?.summary,
    `Change summary (from fullstack engineer):\n${fileList(progress)}`,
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

const STORY = [description, acceptance, testing, notes, rework];
const SECTIONS: Record<Stage, Section[]> = {
  implement: [...STORY, feedback, earlierFeedback, workSoFar, projectCommands],
  review: [...STORY, earlierFeedback, changeSummary, checkResults],
  qa: [...STORY, earlierFeedback, changeSummary, reviewerNotes, checkResults],
};

export function briefFor(stage: Stage, facts: BriefFacts): string {
  const { story, base, scratch, diff } = facts;
  const header = [
    `Role: ${STAGES[stage].role}`,
    `Story: ${story.id}`,
    `Branch: ${story.id}, from ${base}`,
    `Scratch folder: ${scratch}`,
  ];
  const sections = SECTIONS[stage].map((section) => {
    const [heading, body] = section(facts);
    return body && `## ${heading}\n\n${headAndTail(body.trim(), LONGEST_SECTION, "shortened")}`;
  });
  const patch =
    diff && headAndTail(diff.patch, LONGEST_PATCH, `cut; \`git diff ${base}...HEAD -- PATH\` shows any file`);
  const diffSection = diff && `## The diff, without lock and generated files\n\n${diff.stat}\n\n${patch}`;
  return paragraphs(header.join("\n"), `# ${oneLine(story.title)}`, ...sections, diffSection);
}

export function errandBrief(request: string, scratch: string): string {
  return `Role: assistant\nScratch folder: ${scratch}\n\nThe operator asks:\n\n${request}`;
}

/** The list comes from git. The engineer's descriptions only annotate it. */
function fileList({ files, engineer }: Progress): string {
  const described = new Map(
    engineer?.changes?.map(({ path, description }) => [path.replace(/^\.\//, ""), description]),
  );
  return bullets(files.map((path) => (described.get(path) ? `${path}: ${described.get(path)}` : path)));
}

function labelled(label: string, items: string[] = []): string {
  return items.length > 0 ? `${label}:\n${bullets(items)}` : "";
}

function bullets(items: string[] = []): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
