// The first message of a run: bounded documents about one story, never another agent's transcript.

import { headAndTail, oneLine, paragraphs } from "../base/text.ts";
import { diffOf } from "../git/diff.ts";
import { isOutdated, isPlanned } from "../workflow/planning.ts";
import type { Progress } from "../workflow/progress.ts";
import type { Stage } from "../workflow/stages.ts";
import { rowOf, STAGES } from "../workflow/stages.ts";
import { commandsIn } from "../workspace/project-commands.ts";
import type { Settings } from "../workspace/workspace.ts";
import { changedFiles, scratchOf } from "../workspace/workspace.ts";
import type { AgentRun } from "./agent-run.ts";
import type { AppNews } from "./app.ts";
import type { StageInput } from "./boundary.ts";
import { landedWork, orientationIn } from "./brief-project.ts";
import type { BriefFacts } from "./brief-sections.ts";
import { SECTIONS } from "./brief-sections.ts";
import { handOnTo } from "./planning.ts";

const LONGEST_SECTION = 16_000;
/** A judge must read the whole change. An engineer opens the files that it works on anyway. */
const LONGEST_PATCH = { judged: 30_000, builtOn: 10_000 };
const LOCK_AND_BUILT_FILES = [
  "*.lock",
  "*.lockb",
  "*-lock.json",
  "*-lock.yaml",
  "*go.sum",
  "*.min.js",
  "*.min.css",
  "*.map",
];
const NOT_WORTH_READING = [
  ...LOCK_AND_BUILT_FILES.map((glob) => `:(exclude)${glob}`),
  ":(exclude,attr:linguist-generated)",
  ":(exclude,attr:linguist-generated=true)",
];

interface Setting extends Pick<Settings, "base" | "trunk"> {
  worktree: string;
  scratch: string;
  /** The project's folder, if it is not the whole repository. */
  folder?: string;
  app?: AppNews;
  /** Of the branch against the base. */
  diff?: { stat: string; patch: string };
}

/** Writes a stage's brief, from its input and from what the worktree holds. */
export async function writeBrief(
  { context, research }: Pick<AgentRun, "context" | "research">,
  input: Pick<StageInput, "stage" | "story" | "documents" | "artifacts">,
  progress: Progress,
  app?: AppNews,
): Promise<string> {
  const { stage, story, documents } = input;
  const { worktree, baseCommit } = context;
  const { base, trunk } = context.settings();
  const files = await changedFiles(context);
  // A planned engineer's context is rationed, and it reads the changed files anyway.
  const isRationed = STAGES[stage].yields === "code" && isPlanned(story, progress);
  const showsDiff = rowOf(stage).seesDiff && files.length > 0 && !isRationed;
  const range = [`${baseCommit}...${worktree.ref}`];
  const isRework = progress.rework !== undefined && rowOf(stage).brief.includes("landed");
  return briefFor(stage, {
    ...documents,
    orientation: await orientationIn(context),
    landed: isRework ? await landedWork(context, progress.commits, NOT_WORTH_READING) : undefined,
    worktree: worktree.path,
    story,
    progress: { ...progress, files },
    commands: commandsIn(context),
    dev: context.settings().config.dev?.command,
    savedResearch: research.listing(),
    artifacts: progress.planning && (await handOnTo(input, progress.planning, context)),
    base,
    trunk,
    app,
    scratch: scratchOf(context),
    folder: context.settings().config.folder,
    diff: showsDiff ? await diffOf(worktree.git, range, { unread: NOT_WORTH_READING }) : undefined,
  });
}

/** Lays a brief out: the header, the stage's sections, and the diff. */
export function briefFor(stage: Stage, facts: BriefFacts & Setting): string {
  const { story, base, trunk, worktree, scratch, app, diff } = facts;
  const header = [
    `Role: ${STAGES[stage].role}`,
    `Story: ${story.id}`,
    `Branch: ${story.id}, from ${base}`,
    `Worktree: ${worktree}`,
    `Scratch folder: ${scratch}`,
    ...(facts.folder ? [folderLine(facts.folder)] : []),
    ...(app && "address" in app ? [`App: ${app.address}`] : []),
  ];
  const revises = stage === "plan" && isRevision(facts);
  const sections = (revises ? (["steering", "currentPlan", "request"] as const) : STAGES[stage].brief).map((name) => {
    const [heading, body] = SECTIONS[name](facts);
    return body && `## ${heading}\n\n${headAndTail(body.trim(), LONGEST_SECTION, "shortened")}`;
  });
  const longest = LONGEST_PATCH[STAGES[stage].yields === "code" ? "builtOn" : "judged"];
  const patch = diff && headAndTail(diff.patch, longest, `cut; \`git diff ${trunk}...HEAD -- PATH\` shows any file`);
  const diffSection = diff && `## The diff, without lock and generated files\n\n${diff.stat}\n\n${patch}`;
  return paragraphs(
    header.join("\n"),
    revises ? undefined : `# ${oneLine(story.title)}`,
    ...sections,
    app && appSection(app),
    diffSection,
  );
}

function folderLine(folder: string): string {
  const top = folder.replace(/[^/]+/g, "..");
  return `Project folder: ${folder}, where you and the checks start. The paths in diffs and lists of changed files start at the repository's top, ${top}.`;
}

export function appSection(app: AppNews): string {
  if ("trouble" in app) return `## The app is not running\n\n${app.trouble}`;
  return `## The running app\n\nIt runs on this worktree's code at ${app.address}, which your commands and tools can reach. Do not start or stop it. Its log is ${app.log}: read it, which needs no approval, after you have used the app.`;
}

/** Whether the planner needs only the plan and the operator's request. It needs all if the plan is gone or outdated. */
function isRevision({ story, progress: { planning }, artifacts }: BriefFacts): boolean {
  return Boolean(planning?.request && artifacts?.plan && !isOutdated(story, planning));
}
