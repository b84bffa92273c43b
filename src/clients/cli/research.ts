// `init --research`: the onboarder's drafts, shown before anything is written.
import { existsSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { REPOSITORY } from "../../backlog/proposals/source.ts";
import type { Project } from "../../project/project.ts";
import { ensureFolder, recordPaths } from "../../record/paths.ts";
import { interruptSignal } from "./interrupt.ts";
import type { LoopFlags } from "./invocation.ts";
import { carryOut, decide, obtain, reopened, standInBacklog } from "./proposal.ts";

/** Returns what carries out the operator's decision, for when the backlog exists. */
export async function research(project: Project, flags: LoopFlags): Promise<() => Promise<string>> {
  const studied = existsSync(project.backlogFile) ? project : withEmptyBacklog(project);
  const options = { ...flags, interrupt: interruptSignal() };
  const id = reopened(project, REPOSITORY) ?? (await obtain(studied, { type: "research" }, options));
  const decision = await decide(studied, id, options);
  return () => carryOut(project, decision);
}

/** A loop cannot start without a backlog, and the project's own is not to be made yet. */
function withEmptyBacklog(project: Project): Project {
  const paths = recordPaths(project.root);
  const backlogFile = standInBacklog(project.root);
  ensureFolder(paths, paths.live);
  writeFileSync(backlogFile, JSON.stringify({ project: basename(project.root), stories: [] }));
  return { ...project, backlogFile };
}
