// The files in the repository that belong to the operator and the loop, never to an agent.
import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { archivePathOf } from "../backlog/file.ts";
import { agentFolderOf, type Project } from "../project/project.ts";

/** Paths are relative to the repository's root, and may be folders. */
export interface LoopFiles {
  /** Undefined if it lies outside the repository. */
  backlog?: string;
  changelog: string;
  /** Committed with each landing as they stand in the operator's checkout. */
  kept: string[];
  /** Denied to agents, and restored after every stage. */
  protected: string[];
  research: string;
}

const KEPT = ["QUESTIONS.md", "ideas"];
const GOVERNING = [
  "PRD.md",
  "TEST_PRACTICES.md",
  "DEVELOPMENT_PRACTICES.md",
  "BUG_REPORTING.md",
  "AGENT_FLOW.md",
  "PROMPT.md",
];

export function loopFiles(project: Project): LoopFiles {
  const { root, backlogFile } = project;
  const inRepository = (path: string) => {
    const inside = relative(root, existsSync(path) ? realpathSync(path) : path);
    return inside.startsWith("../") ? [] : [inside];
  };
  const agentFolder = agentFolderOf(project);
  const inAgentFolder = (name: string) => inRepository(join(agentFolder, name));

  const [backlog] = inRepository(backlogFile);
  const [changelog = "CHANGELOG.md"] = inRepository(join(root, "CHANGELOG.md"));
  const kept = [...inRepository(backlogFile), ...KEPT.flatMap(inAgentFolder)];
  const readOnly = [...inRepository(archivePathOf(backlogFile)), ...GOVERNING.flatMap(inAgentFolder), "ralph.yaml"];
  return {
    backlog,
    changelog,
    kept,
    protected: [...kept, ...readOnly, changelog, ".ralph", ".ralph-temp"],
    research: join(agentFolder, "research"),
  };
}

export function isProtected(files: LoopFiles, path: string): boolean {
  return files.protected.some((each) => path === each || path.startsWith(`${each}/`));
}
