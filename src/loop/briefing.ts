// Gathers what a brief is written from. brief.ts does the writing.
import { join } from "node:path";
import { readNotebook } from "../backlog/notebook.ts";
import { openBugs } from "../domain/bugs.ts";
import type { Stage } from "../domain/stages.ts";
import type { Story } from "../domain/story.ts";
import { diffOf } from "../git/diff.ts";
import { branchRef } from "../git/git.ts";
import { agentFolderOf } from "../project/project.ts";
import { readProgress } from "../record/read.ts";
import type { BriefFacts } from "./brief.ts";
import { requirementNews } from "./requirements.ts";
import { commandsIn, type Job } from "./verify.ts";
import { filesOf } from "./workspace.ts";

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

export async function gatherFacts(
  { shop, worktree }: Job,
  story: Story,
  stage: Stage,
  scratch: string,
): Promise<BriefFacts> {
  const { base, project } = shop;
  const files = await filesOf(shop, worktree.branch);
  const progress = readProgress(shop.paths, story.id);
  const range = [`${branchRef(base)}...${worktree.ref}`];
  const showsDiff = stage !== "implement" && files.length > 0;
  return {
    story,
    progress: { ...progress, files },
    base,
    scratch,
    commands: commandsIn(shop, worktree),
    requirements: requirementNews(shop, progress.seen?.[stage] ?? progress.seen?.last),
    openBugs: openBugs(shop.backlog.read()),
    bugReporting: readNotebook(join(agentFolderOf(project), "BUG_REPORTING.md")),
    diff: showsDiff ? await diffOf(worktree.git, range, { unread: NOT_WORTH_READING }) : undefined,
  };
}
