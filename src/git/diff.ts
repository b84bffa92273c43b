import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { EXIT, UserError } from "../base/errors.ts";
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

/** Returns a hash of the lines that `tip` changes since it left `base`. Work that lands around them leaves it as it is. */
export async function changeId(git: Git, base: string, tip: string): Promise<string> {
  const exact = ["--unified=0", "--inter-hunk-context=0", "--full-index", "--no-renames", "--ignore-submodules=none"];
  const { ok, bytes, stderr } = await git.attempt(["diff", ...PLAIN, ...exact, `${base}...${tip}`, "--"]);
  if (!ok) throw new UserError(`git diff failed in ${git.cwd}: ${stderr}`, EXIT.failed);
  // Only its ids say how a binary file has changed.
  const lines = bytes.toString("latin1").split("\n");
  const kept = lines.filter((line, at) => !line.startsWith("index ") || lines[at + 1]?.startsWith("Binary files "));
  return createHash("sha256")
    .update(kept.map((line) => (line.startsWith("@@") ? "@@" : line)).join("\n"))
    .digest("hex");
}
