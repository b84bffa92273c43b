import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { EXIT, UserError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import type { Git } from "./git.ts";

/** Options that override the user's own diff settings, which must not change what we show to an agent or parse. */
const PLAIN = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];

/**
 * The stat and the patch of `range`. `omitted` pathspecs are left out altogether; `unread` ones are counted in the stat
 * and left out of the patch.
 */
export async function diffOf(
  git: Git,
  range: string[],
  { omitted = [], unread = [] }: { omitted?: string[]; unread?: string[] },
): Promise<{ stat: string; patch: string }> {
  const diff = (...options: string[]) => [
    "-c",
    "core.quotePath=false",
    "diff",
    ...PLAIN,
    ...options,
    ...range,
    "--",
    ".",
    ...omitted,
  ];
  const stat = await git.run(diff("--stat=100", "--stat-count=200"));
  const patch = await git.run([...diff(), ...unread]);
  return { stat: stat.trimEnd(), patch: patch && `${patch}\n` };
}

/** Writes a patch that `git apply` can take, binary files too. It goes straight to the file, whatever its encoding. */
export async function writePatch(git: Git, file: string, range: string[], pathspecs: string[]): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  await git.run(["diff", ...PLAIN, "--binary", "--no-renames", `--output=${file}`, ...range, "--", ...pathspecs]);
}

/** Returns the tree of `commit` with a patch applied. A file whose part no longer applies stays as `commit` has it. */
export async function treeWithPatch(git: Git, commit: string, patch: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "ralph-tui-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  const apply = (...only: string[]) =>
    git.attempt(["apply", "--cached", "--whitespace=nowarn", "-C1", ...only, patch], "", env);
  try {
    await git.run(["read-tree", commit], "", env);
    if (!(await apply()).ok) {
      const { stdout } = await git.attempt(["apply", "--numstat", "-z", patch]);
      for (const [, path = ""] of stdout.matchAll(/[^\t]*\t[^\t]*\t([^\0]+)\0/g))
        await apply(`--include=${path.replace(/[*?[\\]/g, "\\$&")}`);
    }
    return await git.run(["write-tree"], "", env);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The pathspecs that leave out `paths`. */
export function excluding(paths: string[]): string[] {
  return paths.map((path) => `:(exclude,literal)${path}`);
}

/** Returns a hash of the lines that `tip` changes since it left `base`. Work that lands around them leaves it as it is. */
export async function changeId(git: Git, base: string, tip: string): Promise<string> {
  const exact = ["--unified=0", "--inter-hunk-context=0", "--full-index", "--no-renames", "--ignore-submodules=none"];
  const { ok, bytes, stderr } = await git.attempt(["diff", ...PLAIN, ...exact, `${base}...${tip}`, "--"]);
  if (!ok) throw new UserError(`git diff failed in ${git.cwd}: ${stderr}`, EXIT.failed);
  // Only its ids say how a binary file has changed.
  const lines = bytes.toString("latin1").split("\n");
  const kept = lines.filter((line, at) => !line.startsWith("index ") || lines[at + 1]?.startsWith("Binary files "));
  return sha256(kept.map((line) => (line.startsWith("@@") ? "@@" : line)).join("\n"));
}
