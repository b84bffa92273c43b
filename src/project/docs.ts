// The project's own rules, which every agent is given.
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { readProse } from "../base/yaml/source.ts";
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

const PROCESS =
  "On process, your role and brief override them all: where a document says to pick work, set a status, edit the backlog or changelog, commit or merge, leave that to the loop.";

/** `text` holds nothing that differs between stories, so that providers can cache it. */
export function governingDocs(project: Project): { text: string; paths: string[] } {
  const docs = DOCS.flatMap((doc) => {
    const path = find(project, doc);
    return path ? [{ path, authority: doc.authority.replace("{}", basename(path)) }] : [];
  });
  if (docs.length === 0) return { text: "", paths: [] };

  const rules = [...docs.map(({ authority }) => authority), PROCESS].map((rule) => `- ${rule}`).join("\n");
  const paths = docs.map(({ path }) => path);
  const intro = `# The project's governing documents\n\nFollow them. Where they conflict:\n${rules}`;
  return { text: [intro, ...paths.map(quoted)].join("\n\n"), paths };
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

function quoted(path: string): string {
  const content =
    sizeOf(path) > MAX_INLINE_BYTES
      ? `Too long to include. Read the parts that bear on your work from ${path}`
      : readProse(path)?.trim();
  return `<document name="${basename(path)}">\n${content ?? ""}\n</document>`;
}

/** -1 for anything but a file. */
function sizeOf(path: string): number {
  const stats = unlessItFails(() => statSync(path));
  return stats?.isFile() ? stats.size : -1;
}
