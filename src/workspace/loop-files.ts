// The files in the repository that belong to the operator and the loop, never to an agent.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { union } from "../base/collections.ts";
import type { Project } from "../project/project.ts";
import { agentFolderOf, archivePathOf, topOf } from "../project/project.ts";
/** Which files those are. Paths are relative to the repository's root, and may be folders. */
export interface LoopFiles {
  /** Undefined if it lies outside the repository. */
  backlog?: string;
  /** Undefined if the loop keeps none. The project's own is then a file like any other. */
  changelog?: string;
  /** Whether each landing commits `kept` and the notebooks, as they stand in the operator's checkout. */
  areCommitted: boolean;
  /** What the loop writes in the operator's checkout. */
  kept: string[];
  /** Denied to agents, and restored after every stage. */
  protected: string[];
  /** Folders whose own `*.md` are kept and protected too. Whatever else lies there may be the project's source code. */
  notebooks: string[];
}

const OWN = ["ralph.yaml", ".ralph", ".ralph-temp"];
const KEPT = ["QUESTIONS.md", "ideas"];
const NOTEBOOKS = ["memory", "research", "prds", "retrospectives"];
const GOVERNING = [
  "PRD.md",
  "TEST_PRACTICES.md",
  "DEVELOPMENT_PRACTICES.md",
  "BUG_REPORTING.md",
  "AGENT_FLOW.md",
  "PROMPT.md",
];

export function loopFiles(project: Project): LoopFiles {
  const { root, backlogFile, config } = project;
  const inRepository = (path: string) => {
    const inside = relative(topOf(project), existsSync(path) ? realpathSync(path) : path);
    return inside.startsWith("../") ? [] : [inside];
  };
  const agentFolder = agentFolderOf(project);
  const inAgentFolder = (name: string) => inRepository(join(agentFolder, name));

  const [backlog] = inRepository(backlogFile);
  const inProject = (name: string) => join(config.folder, name);
  const changelog = config.changelog && (inRepository(join(root, config.changelog))[0] ?? inProject(config.changelog));
  const kept = [...inRepository(backlogFile), ...KEPT.flatMap(inAgentFolder)];
  const readOnly = [...inRepository(archivePathOf(backlogFile)), ...GOVERNING.flatMap(inAgentFolder)];
  // Those at the top may be another project's.
  const own = union(OWN, OWN.map(inProject));
  return {
    backlog,
    changelog,
    areCommitted: config.commitRecords,
    kept,
    protected: [...kept, ...readOnly, ...changelogOf({ changelog }), ...own],
    notebooks: NOTEBOOKS.flatMap(inAgentFolder),
  };
}

/** Lists the changelog's path, if the loop keeps one. */
export function changelogOf({ changelog }: Pick<LoopFiles, "changelog">): string[] {
  return changelog === undefined ? [] : [changelog];
}

/** Whether no agent may change the file at `path`. */
export function isProtected(files: LoopFiles, path: string): boolean {
  return isNote(files, path) || files.protected.some((each) => path === each || path.startsWith(`${each}/`));
}

/** Whether landings write the file at `path`, whatever their stories change. */
export function isWrittenByLanding(files: LoopFiles, path: string): boolean {
  return isProtected({ ...files, protected: [...files.kept, ...changelogOf(files)] }, path);
}

/** Lists the protected paths with the notes that `checkout` holds, for the permission policy, which takes no patterns. */
export function protectedIn(files: LoopFiles, checkout: string): string[] {
  return [...files.protected, ...notesIn(files, checkout)];
}

/** Lists the loop's notes that `checkout` holds. */
export function notesIn(files: LoopFiles, checkout: string): string[] {
  return files.notebooks
    .filter((folder) => statSync(join(checkout, folder), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(join(checkout, folder)).map((name) => `${folder}/${name}`))
    .filter((path) => isNote(files, path));
}

/** Returns pathspecs for all that is committed with a landing as it stands, or for all but that. */
export function keptPathspecs({ kept, notebooks }: LoopFiles, { exclude = false } = {}): string[] {
  const magic = exclude ? "exclude," : "";
  return [
    ...kept.map((path) => `:(${magic}literal)${path}`),
    ...notebooks.map((folder) => `:(${magic}glob)${folder.replace(/[*?[\\]/g, "\\$&")}/*.md`),
  ];
}

function isNote({ notebooks }: LoopFiles, path: string): boolean {
  return path.endsWith(".md") && notebooks.includes(dirname(path));
}
