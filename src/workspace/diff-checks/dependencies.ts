// Finds the packages that a story adds to the project. Nobody may have been asked about those.
import { posix } from "node:path";
import { listing, parseJson } from "../../base/text.ts";
import type { Change } from "./change.ts";

type Reader = (text: string) => string[];

const MOST_NAMED = 12;
const PYTHON_NAME = /^\s*(?:-e\s+)?([a-z+]+:\/\/\S+|[A-Za-z0-9][\w.-]*)/gm;

const matching = (pattern: RegExp) => (text: string) =>
  [...text.matchAll(pattern)].map((match) => match.slice(1).filter(Boolean).join(":"));

/** Each kind of manifest, with the way to list what it depends on. */
const MANIFESTS: [name: RegExp, read: Reader][] = [
  [/^package\.json$/, jsonKeys(/^(dev|peer|optional)?dependencies$/i)],
  [/^composer\.json$/, jsonKeys(/^require(-dev)?$/)],
  [/^(Cargo\.toml|pyproject\.toml|Pipfile)$/, inToml],
  [/^(.*-)?requirements.*\.(txt|in)$/, matching(PYTHON_NAME)],
  [/^go\.mod$/, matching(/^\s*(?:require\s+)?([\w.~/-]+) v\d\S*\s*$/gm)],
  [/^Gemfile$|\.gemspec$/, matching(/^\s*(?:gem|\w+\.add_\w*dependency)[\s(]+["']([^"']+)/gm)],
  [/^pom\.xml$/, matching(/<groupId>([^<]+)<\/groupId>\s*<artifactId>([^<]+)</g)],
  [/^build\.gradle(\.kts)?$/, matching(/^\s*\w+[\s(]+["']([\w.-]+:[\w.-]+)[:"']/gm)],
  [/\.[cf]sproj$/, matching(/<PackageReference\s+Include="([^"]+)"/g)],
];

/** Returns a line for each manifest that gains dependencies. */
export async function newDependencies(change: Change): Promise<string[]> {
  const lines: string[] = [];
  for (const path of change.files) {
    const read = MANIFESTS.find(([name]) => name.test(posix.basename(path)))?.[1];
    const after = read?.((await change.read(path, "after")) ?? "") ?? [];
    if (!read || after.length === 0) continue;
    const before = read((await change.read(path, "before")) ?? "");
    const added = [...new Set(after)].filter((name) => !before.includes(name));
    if (added.length > 0) lines.push(`${path} has new dependencies: ${listing(added, MOST_NAMED)}.`);
  }
  return lines;
}

function jsonKeys(section: RegExp): Reader {
  return (text) =>
    Object.entries(Object(parseJson(text))).flatMap(([key, value]) =>
      section.test(key) ? Object.keys(Object(value)) : [],
    );
}

/** Reads tables of dependencies as Cargo and Poetry have them, and Python's lists of requirements. */
function inToml(text: string): string[] {
  return text.split(/^(?=\[)/m).flatMap((table) => {
    const title = /^\[+([^\]]+)/.exec(table)?.[1] ?? "";
    const single = /(?:^|[.-])dependencies\.([\w-]+)$/.exec(title)?.[1];
    if (single) return single;
    const isAllLists = /optional-dependencies$|^dependency-groups$/.test(title);
    if (!isAllLists && /dependencies$|^(dev-)?packages$/.test(title))
      return matching(/^"?([\w-]+)[\w."]*\s*=/gm)(table);
    const lists = [...table.matchAll(/^([\w-]+)\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/gm)];
    const wanted = lists.filter(([, key = ""]) => isAllLists || key.endsWith("dependencies"));
    const requirements = wanted.flatMap(([, , items = ""]) => matching(/"([^"]*)"|'([^']*)'/g)(items));
    return matching(PYTHON_NAME)(requirements.join("\n"));
  });
}
