// Gathers all that a run needs from the operator's checkout and the record, before it starts.

import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { readNotebook } from "../backlog/notebook.ts";
import { prdOf } from "../backlog/proposals/prd.ts";
import { namesIn } from "../base/files.ts";
import { plain } from "../base/text.ts";
import { readLearnings } from "../landing/checkout.ts";
import { governingDocs } from "../project/docs.ts";
import { loadRole } from "../project/roles.ts";
import type { RecordPaths } from "../record/paths.ts";
import type { Documents, RunInput, StageInput } from "../stage/boundary.ts";
import { askedOf } from "../stage/boundary.ts";
import { openBugs } from "../workflow/bugs.ts";
import { subAgentsOf } from "../workflow/delegation.ts";
import { isReworded } from "../workflow/identity.ts";
import type { Progress } from "../workflow/progress.ts";
import type { RoleName } from "../workflow/role.ts";
import type { Stage } from "../workflow/stages.ts";
import { artifactNames, researchArtifact, STAGES } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import { sameCriteria } from "../workflow/story.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import { requirementNews } from "./requirements.ts";
import type { Parts } from "./wiring.ts";

export type InputSources = Pick<Parts, "settings" | "checkout" | "paths">;

/** Gathers the input of a stage, for a story whose workspace is open. */
export async function stageInput(
  sources: InputSources,
  story: Story,
  stage: Stage,
  context: StoryContext,
): Promise<StageInput> {
  const { progress, underway, away } = context.log.state;
  const isSame = underway?.stage === stage && sameCriteria(underway.asked, askedOf(story));
  const resumed = isSame && !isReworded(story, underway.wording ?? progress.asked) ? underway : undefined;
  const input = runInput(sources, STAGES[stage].role, context);
  const names = progress.planning ? artifactNames(progress.planning.research) : [];
  const artifacts = names.map((name) => [name, readArtifact(sources.paths, story.id, name)]);
  const reusable = stage === "analyse" ? input.research : [];
  const reports = reusable.map((name) => [researchArtifact(name), readNotebook(join(context.folders.research, name))]);
  return {
    ...input,
    run: away?.run ?? resumed?.run ?? input.run,
    stage,
    story,
    startCommit: await context.worktree.tip(),
    documents: documentsFor(sources, story, stage, progress),
    artifacts: Object.fromEntries([...artifacts, ...reports].filter(([, text]) => text !== "")),
    savedVerdict: resumed?.verdict,
  };
}

/** Gathers what any run of `role` needs, under a new id that sorts by time and says whose run it is. */
export function runInput({ settings }: InputSources, role: RoleName, context: StoryContext): RunInput {
  const { project } = settings;
  const { worktree: _path, ...progress } = context.log.state.progress;
  const time = new Date().toISOString().replace(/[-:.]/g, "");
  const own = loadRole(project.root, role);
  return {
    run: `${time}-${context.worktree.branch}-${role}-${randomBytes(2).toString("hex")}`,
    progress,
    baseCommit: context.baseCommit,
    settings: context.settings(),
    rules: settings.rules(),
    roles: [own, ...subAgentsOf(own).map((name) => loadRole(project.root, name))],
    governing: governingDocs(project),
    research: namesIn(context.folders.research, ".md"),
  };
}

/** Reads the texts that a stage's brief may quote. */
export function documentsFor(
  { settings, checkout, paths }: InputSources,
  story: Story,
  stage: Stage,
  { seen }: Progress,
): Documents {
  const { project } = settings;
  return {
    requirements: requirementNews(project, paths, seen?.[stage] ?? seen?.last),
    prd: prdOf(project, story),
    bugReporting: readNotebook(join(checkout.agentFolder, "BUG_REPORTING.md")),
    openBugs: openBugs(checkout.backlog.read()).map(({ id, title }) => ({ id, title })),
    memory: readLearnings(checkout),
  };
}

/** Reads a document in a story's task folder, as the operator may have edited it. Returns "" if there is none. */
export function readArtifact(paths: RecordPaths, story: string, name: string): string {
  return plain(readNotebook(join(paths.task(story), name))).trim();
}
