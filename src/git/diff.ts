import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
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

/** The pathspecs that leave out `paths`. */
export function excluding(paths: string[]): string[] {
  return paths.map((path) => `:(exclude,literal)${path}`);
}
