// The project's own rules, which every agent is given.

import { statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { readProse } from "../base/yaml/source.ts";
import type { GoverningDoc } from "../workflow/documents.ts";
import { agentFolderOf, type Project } from "./project.ts";

const MAX_INLINE_BYTES = 50 * 1024;

const SAFETY = "On safety rules, {} overrides everything else.";
const STANDARD = "{} sets standards, which override convenience.";

/** Of each row's names, the first that exists is used. */
const DOCS = [
  { names: ["CLAUDE.md", "AGENTS.md"], atRoot: true, authority: SAFETY },
  { names: ["PRD.md"], authority: "On requirements and scope, {} overrides the other documents." },
  { names: ["TEST_PRACTICES.md"], authority: STANDARD },
  { names: ["DEVELOPMENT_PRACTICES.md"], authority: STANDARD },
];

/** Reads those of the governing documents that the project has. */
export function governingDocs(project: Project): GoverningDoc[] {
  return DOCS.flatMap((doc) => {
    const file = find(project, doc);
    if (!file) return [];
    const text = sizeOf(file) > MAX_INLINE_BYTES ? undefined : (readProse(file)?.trim() ?? "");
    return { path: relative(project.root, file), authority: doc.authority.replace("{}", basename(file)), text };
  });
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

/** Returns a file's size, or -1 for anything but a file. */
function sizeOf(path: string): number {
  const stats = unlessItFails(() => statSync(path));
  return stats?.isFile() ? stats.size : -1;
}
