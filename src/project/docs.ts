// The project's own rules, which every agent is given.

import { basename, dirname, join, relative } from "node:path";
import { MAX_INLINE_BYTES, readInstructions, sizeOf } from "../base/instructions.ts";
import { readProse } from "../base/yaml/source.ts";
import type { GoverningDoc } from "../workflow/documents.ts";
import { agentFolderOf, foldersDownTo, type Project, topOf } from "./project.ts";

const SAFETY = "On safety rules, {} overrides everything else.";
const STANDARD = "{} sets standards, which override convenience.";

/** Of each row's names, the first that exists is used. */
const DOCS = [
  { names: ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/AGENTS.md"], atRoot: true, authority: SAFETY },
  { names: ["PRD.md"], authority: "On requirements and scope, {} overrides the other documents." },
  { names: ["TEST_PRACTICES.md"], authority: STANDARD },
  { names: ["DEVELOPMENT_PRACTICES.md"], authority: STANDARD },
];

/** Reads those of the governing documents that the project has, with the instructions of the folders above it. */
export function governingDocs(project: Project): GoverningDoc[] {
  const top = topOf(project);
  const others = DOCS.filter(({ atRoot }) => !atRoot).flatMap((doc) => {
    const file = find(project, doc);
    if (!file) return [];
    const text = sizeOf(file) > MAX_INLINE_BYTES ? undefined : (readProse(file)?.trim() ?? "");
    return { path: relative(top, file), authority: doc.authority.replace("{}", basename(file)), text };
  });
  const instructions = foldersDownTo(project.root)
    .flatMap((folder) => readInstructions(top, folder))
    .filter(({ path }, index, all) => all.findIndex((doc) => doc.path === path) === index)
    .filter(({ path }) => !others.some((doc) => doc.path === path))
    .map((doc, index) => (index === 0 ? { ...doc, authority: SAFETY.replace("{}", doc.path) } : doc));
  return [...instructions, ...others];
}

/** The name of each governing document that the project lacks, with the path where it belongs. */
export function missingDocs(project: Project): Map<string, string> {
  const missing = DOCS.filter((doc) => !find(project, doc));
  return new Map(
    missing.map(({ names: [name = ""], atRoot }) => [name, join(atRoot ? project.root : agentFolderOf(project), name)]),
  );
}

function find({ root, backlogFile }: Project, { names, atRoot }: (typeof DOCS)[number]): string | undefined {
  const folders = atRoot ? [root] : [dirname(backlogFile), join(root, "agent"), root];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((each) => sizeOf(each) >= 0);
}
