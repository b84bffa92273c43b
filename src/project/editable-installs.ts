// Finds out whether the user's Python has the project installed with `pip install -e`, and so imports it from the checkout.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isInside, namesIn } from "../base/files.ts";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];
const LIST_SITES = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

/** The files in site-packages that say where a package's code lies, and the folders to import from that each names. */
const POINTERS: [name: RegExp, folders: (text: string) => string[]][] = [
  [/\.(?:pth|egg-link)$/, (text) => text.split(/\r?\n/)],
  [
    /^__editable__.*\.py$/,
    (text) =>
      [...(/^MAPPING.*/m.exec(text)?.[0] ?? "").matchAll(/: '(\/[^']*)'/g)].map(([, path = ""]) => dirname(path)),
  ],
];

/** Lists the folders of `root`, relative to it, that Python imports from. `python` runs that, and returns its output. */
export async function editableFolders(root: string, python: (args: string[]) => Promise<string>): Promise<string[]> {
  if (!MANIFESTS.some((name) => existsSync(join(root, name)))) return [];
  const sites = (await python(["-c", LIST_SITES])).split("\n").filter((line) => line.startsWith("/"));
  const named = sites.flatMap((site) =>
    namesIn(site).flatMap((name) =>
      POINTERS.flatMap(([pattern, folders]) =>
        pattern.test(name) ? folders(readFileSync(join(site, name), "utf8")) : [],
      ),
    ),
  );
  return [...new Set(named.filter((path) => isInside(root, path)).map((path) => relative(root, path)))];
}
