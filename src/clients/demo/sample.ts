// The demo's project, and the environment that keeps it apart from the user's keys, agents and git settings.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { codeOf, EXIT, messageOf, UserError } from "../../base/errors.ts";
import { packageFile } from "../../base/files.ts";
import { type Environment, Shell } from "../../process/shell.ts";

/**
 * Ends the name of each of the sample's templates, so that our own linter, test runner and `npm pack` do not take them
 * for our files.
 */
const SUFFIX = ".tmpl";
const STATE = "state";

/**
 * The user's variables that the demo keeps. It is an allow-list, so that any new secret is left out without anyone
 * having to remember.
 */
const INHERITED = /^(TERM|TERM_PROGRAM|COLORTERM|NO_COLOR|FORCE_COLOR|LANG|LC_[A-Z]+|TZ|TMPDIR|EDITOR|VISUAL)$/;

const IDENTITY = ["AUTHOR", "COMMITTER"].flatMap((who) => [
  [`GIT_${who}_NAME`, "ralph-tui demo"],
  [`GIT_${who}_EMAIL`, "demo@example.com"],
]);

/** The environment of the scripted demo: its own home, a dummy key, and the stand-in model's address. */
export function demoEnvironment(user: Environment, home: string, modelUrl: string): Environment {
  return {
    ...Object.fromEntries([...Object.entries(user).filter(([name]) => INHERITED.test(name)), ...IDENTITY]),
    // A version manager's stand-in for node may not work without the user's home.
    PATH: [dirname(process.execPath), user.PATH].filter(Boolean).join(delimiter),
    HOME: home,
    XDG_STATE_HOME: join(home, STATE),
    GIT_CONFIG_NOSYSTEM: "1",
    ANTHROPIC_BASE_URL: modelUrl,
    RALPH_DEMO_KEY: "no-key-is-needed-for-the-demo",
  };
}

/**
 * The environment of the live demo. It keeps the user's home, keys and proxy, which their back end needs, but not their
 * git settings or where their own loops report to.
 */
export function liveEnvironment(user: Environment, home: string): Environment {
  const kept = Object.entries(user).filter(([name]) => !/^(GIT_|RALPH_(DISCORD|HIVE)_)/.test(name));
  return {
    ...Object.fromEntries([...kept, ...IDENTITY]),
    XDG_STATE_HOME: join(home, STATE),
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
  };
}

/** Changes to some of the sample's files, by their paths. */
export type SampleEdits = Record<string, (text: string) => string>;

/** Makes the sample a repository with one commit. `root` must be new or empty. */
export async function createSample(root: string, env: Environment, edits: SampleEdits = {}): Promise<void> {
  requireEmpty(root);
  const git = gitIn(root, env);
  await git("init", "--quiet", "--initial-branch=main");

  const templates = packageFile("templates", "demo", "project");
  for (const name of readdirSync(templates, { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(SUFFIX)) continue;
    const path = name.slice(0, -SUFFIX.length);
    const file = join(root, path);
    const text = readFileSync(join(templates, name), "utf8");
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, edits[path]?.(text) ?? text);
  }
  await git("add", "--all");
  await git("commit", "--quiet", "--message", "List the shop's orders");
}

/**
 * Removes the demo's worktrees, so that a sample that is kept points at none that is gone. An unfinished story's work
 * stays on its branch.
 */
export async function dropWorktrees(root: string, home: string, env: Environment): Promise<void> {
  rmSync(join(home, STATE), { recursive: true, force: true, maxRetries: 5 });
  await gitIn(root, env)("worktree", "prune");
}

function gitIn(cwd: string, env: Environment): (...args: string[]) => Promise<void> {
  return async (...args) => {
    const { ok, output } = await new Shell(env).runProgram("git", args, { cwd });
    if (!ok) throw new UserError(`The demo needs git 2.31 or later on PATH, and git failed: ${output}`, EXIT.failed);
  };
}

function requireEmpty(root: string): void {
  const remedy = "Give --dir a new or empty folder.";
  try {
    mkdirSync(root, { recursive: true });
    if (readdirSync(root).length === 0) return;
  } catch (error) {
    const why = codeOf(error) === "EEXIST" ? "it is a file" : messageOf(error);
    throw new UserError(`The sample cannot go in ${root}: ${why}. ${remedy}`);
  }
  throw new UserError(`${root} is not empty. ${remedy}`);
}

/** What the scripted engineer writes to `path`. */
export function answerFile(path: string): string {
  return readFileSync(packageFile("templates", "demo", "answers", path + SUFFIX), "utf8");
}
