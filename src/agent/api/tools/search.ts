// Finding files and lines. Git does the walking, so what it ignores is left out.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import { headAndTail } from "../../../base/text.ts";
import { shownBySearch } from "../../tool-output.ts";
import { realPathOfExisting } from "./disk.ts";
import { type CallContext, ToolError } from "./tool.ts";

const SECRET_FILES = [".env", ".env.*", ".envrc", "*.env"].map((name) => `:(exclude,glob,icase)**/${name}`);
const LONGEST_MATCH = 300;
const NO_MATCH = 1;

export async function listFiles(
  { path = ".", pattern }: { path?: string; pattern?: string },
  context: CallContext,
): Promise<string> {
  const folder = await realPathOfExisting(context.request.worktree, path);
  if (!(await stat(folder)).isDirectory()) throw new ToolError(`${path} is not a folder.`);
  const { ok, output } = await git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], folder, context);
  const known = ok ? [...new Set(output.split("\0"))].filter(Boolean) : [];
  // A folder that git knows nothing of, such as a dependency's, may be vast: only its top is shown.
  const names = known.length > 0 ? known : await topOf(folder);
  const found = names.filter(matcher(pattern)).filter((name) => existsSync(join(folder, name)));
  const paths = found.map((name) => join(path, name));
  return paths.sort().join("\n") || "No files.";
}

export async function searchFiles(
  { pattern, path = ".", glob, ignore_case }: { pattern: string; path?: string; glob?: string; ignore_case?: boolean },
  context: CallContext,
): Promise<string> {
  const target = await realPathOfExisting(context.request.worktree, path);
  const inGitFolder = relative(context.request.worktree, target).split(sep).includes(".git");
  if (inGitFolder) throw new ToolError("Git's own files are not searched.");
  const isFolder = (await stat(target)).isDirectory();
  const flags = ["--untracked", "--null", "-I", "-n", "--no-color", "--no-column", "--no-full-name"];
  const operands = ["-e", pattern, "--", isFolder ? "." : `:(literal)${basename(target)}`, ...SECRET_FILES];
  const grep = (syntax: string) =>
    git(
      ["grep", ...flags, syntax, ...(ignore_case ? ["-i"] : []), ...operands],
      isFolder ? target : dirname(target),
      context,
    );

  let result = await grep("--perl-regexp");
  // Not every git is built with Perl's syntax.
  if (!result.ok && result.code !== NO_MATCH) result = await grep("--extended-regexp");
  if (!result.ok && result.code !== NO_MATCH) throw new ToolError(result.output.trim() || "The search timed out.");

  const wanted = matcher(glob);
  const isShown = await shownBySearch(path, context.host);
  const matches: string[] = [];
  for (const row of result.output.split("\n")) {
    const [name = "", line, text] = row.split("\0");
    if (text === undefined || !wanted(name)) continue;
    const file = isFolder ? join(path, name) : path;
    if (await isShown(file))
      matches.push(`${file}:${line}:${headAndTail(text, LONGEST_MATCH, "cut").replaceAll("\n", "")}`);
  }
  return matches.join("\n") || "No matches. Files that git ignores and .env files are not searched.";
}

function matcher(glob: string | undefined): (name: string) => boolean {
  if (!glob) return () => true;
  const matches = picomatch(glob, { dot: true, basename: !glob.includes("/") });
  return (name) => matches(name);
}

async function topOf(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.filter(({ name }) => name !== ".git").map((entry) => entry.name + (entry.isDirectory() ? "/" : ""));
}

function git(args: string[], cwd: string, { shell, host, config }: CallContext) {
  // This runs outside the sandbox, and the folder may be a repository whose settings an agent wrote.
  return shell.runProgram("git", ["-c", "core.fsmonitor=false", ...args], {
    cwd,
    timeout: config.limits.command,
    signal: host.signal,
  });
}
