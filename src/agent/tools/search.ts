// Finding files and lines. Git does the walking, so what it ignores is left out.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import { headAndTail } from "../../base/text.ts";
import { shownBySearch } from "../tool-output.ts";
import { realPathOfExisting } from "./disk.ts";
import { type CallContext, ToolError } from "./tool.ts";

const SECRET_FILES = [".env", ".env.*", ".envrc", "*.env"].map((name) => `:(exclude,glob,icase)**/${name}`);
const LONGEST_MATCH = 300;
const NO_MATCH = 1;
const SUBMODULE = "160000";

export async function listFiles(
  { path = ".", pattern }: { path?: string; pattern?: string },
  context: CallContext,
): Promise<string> {
  const folder = await realPathOfExisting(context.request.worktree, path);
  if (!(await stat(folder)).isDirectory()) throw new ToolError(`${path} is not a folder.`);
  const { files: known } = await contentsOf(folder, context);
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

  /** The matching rows in one repository, which lies at `inner` below the target. */
  async function rowsIn(inner: string): Promise<string[]> {
    const cwd = isFolder ? join(target, inner) : dirname(target);
    const grep = (syntax: string) =>
      git(["grep", ...flags, syntax, ...(ignore_case ? ["-i"] : []), ...operands], cwd, context);
    let result = await grep("--perl-regexp");
    // Not every git is built with Perl's syntax.
    if (!result.ok && result.code !== NO_MATCH) result = await grep("--extended-regexp");
    if (!result.ok && result.code !== NO_MATCH) throw new ToolError(result.output.trim() || "The search timed out.");
    return result.output.split("\n").map((row) => inner + row);
  }

  // Git cannot search untracked files and submodules in one go.
  const { repositories = [], absent = [] } = isFolder ? await contentsOf(target, context) : {};
  const rows: string[][] = [];
  for (const inner of ["", ...repositories]) rows.push(await rowsIn(inner));

  const wanted = matcher(glob);
  const isShown = await shownBySearch(path, context.host);
  const matches: string[] = [];
  for (const row of rows.flat()) {
    const [name = "", line, text] = row.split("\0");
    if (text === undefined || !wanted(name)) continue;
    const file = isFolder ? join(path, name) : path;
    if (await isShown(file))
      matches.push(`${file}:${line}:${headAndTail(text, LONGEST_MATCH, "cut").replaceAll("\n", "")}`);
  }
  const found = matches.join("\n") || "No matches. Files that git ignores and .env files are not searched.";
  const skipped = absent.map((name) => `[${join(path, name)} is a submodule that is not checked out]`);
  return [found, ...skipped].join("\n");
}

/** What git knows of a folder. Each path is relative to it. */
interface Contents {
  /** Those in its submodules too. */
  files: string[];
  /** The submodules and other repositories within it, at any depth, each with a closing slash. */
  repositories: string[];
  /** The submodules that are not checked out. */
  absent: string[];
}

async function contentsOf(folder: string, context: CallContext): Promise<Contents> {
  const { ok, output } = await git(["ls-files", "-z", "--stage", "--others", "--exclude-standard"], folder, context);
  // A tracked file has its mode and id before its name. An untracked repository ends in a slash, and so here does a submodule.
  const names = (ok ? output.split("\0") : [])
    .filter(Boolean)
    .map((row) =>
      row.replace(/^(\d{6}) \w+ \d\t(.*)/s, (_, mode, name) => (mode === SUBMODULE ? join(name, "/") : name)),
    );
  const contents: Contents = { files: [], repositories: [], absent: [] };
  for (const name of new Set(names)) {
    if (!name.endsWith("/")) contents.files.push(name);
    else if (!existsSync(join(folder, name, ".git"))) contents.absent.push(name);
    else if (name !== "./") {
      const inner = await contentsOf(join(folder, name), context);
      contents.repositories.push(name);
      for (const kind of ["files", "repositories", "absent"] as const)
        for (const each of inner[kind]) contents[kind].push(name + each);
    }
  }
  return contents;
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
