// The facts that a brief is written from. brief.ts does the writing.
import { join } from "node:path";
import { readNotebook } from "../../backlog/notebook.ts";
import { prdOf } from "../../backlog/proposals/prd.ts";
import { diffOf } from "../../git/diff.ts";
import { branchRef } from "../../git/git.ts";
import { agentFolderOf } from "../../project/project.ts";
import { readProgress } from "../../record/read.ts";
import { openBugs } from "../../workflow/bugs.ts";
import { STAGES, type Stage } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import { artifactsFor } from "../planning/artifacts.ts";
import { savedResearch } from "../planning/research.ts";
import type { Job } from "../workshop.ts";
import { filesOf } from "../worktree/lifecycle.ts";
import { commandsIn } from "../worktree/project-commands.ts";
import type { BriefFacts } from "./brief.ts";
import { readLearnings } from "./memory.ts";
import { requirementNews } from "./requirements.ts";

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

export async function gatherFacts(job: Job, story: Story, stage: Stage, scratch: string): Promise<BriefFacts> {
  const { shop, worktree } = job;
  const { base, trunk, project } = shop;
  const files = await filesOf(shop, worktree.branch);
  const progress = readProgress(shop.paths, story.id);
  const range = [`${branchRef(trunk)}...${worktree.ref}`];
  const showsDiff = (STAGES[stage].status !== "in_progress" || stage === "diagnose") && files.length > 0;
  return {
    story,
    progress: { ...progress, files },
    base,
    trunk,
    scratch,
    commands: commandsIn(shop, worktree),
    requirements: requirementNews(shop, progress.seen?.[stage] ?? progress.seen?.last),
    openBugs: openBugs(shop.backlog.read()),
    bugReporting: readNotebook(join(agentFolderOf(project), "BUG_REPORTING.md")),
    prd: prdOf(project, story),
    memory: readLearnings(shop),
    savedResearch: savedResearch(shop),
    artifacts: progress.planning && (await artifactsFor(job, stage, progress.planning)),
    diff: showsDiff ? await diffOf(worktree.git, range, { unread: NOT_WORTH_READING }) : undefined,
  };
}
