// Which of a project's checks run tests, and the command lines that run them as an agent wants.

import { join } from "node:path";
import { kindOf } from "../../../permissions/paths.ts";
import { manifestIn } from "../../../permissions/programs/node-packages.ts";
import { type CallContext, ToolError } from "../tool.ts";
import { RUNNERS, type Runner, withArguments } from "./runners.ts";

export interface Suite {
  /** The command as the project gives it. */
  command: string;
  runsTests: boolean;
  /** Its test runner. That is known only if it comes last in the command, where arguments reach it. */
  runner?: Runner;
  /** The part of the command, or of the script behind it, that starts the runner. */
  line: string;
  /** The whole command, with another line in the place of `line`. */
  commandWith(line: string): string;
}

export type Choice = { paths?: string[]; name?: string; command?: string };

const SCRIPT_CALL = /(?<![^\s])(npm|pnpm|yarn|bun(?= run)) (?:run )?([\w:.-]+)$/;
const LAST_PART = /^(.*(?:&&|\|\||[;|\n])\s*)?(.*)$/s;
const TESTING = /(?<![a-z])(tests?|r?spec|tox|nox|ctest|phpunit|make check)(?![a-z])/i;
/** Options whose value may look like a path to test. */
const TAKES_PATH =
  /^(-[crp]|--(import|require|loader|file|config|root|rootdir|dir|project|env-file|cov|ignore|exclude))$/;

/** The scripts in the worktree's package.json. */
export function scriptsIn(worktree: string): Record<string, string> {
  return manifestIn(worktree)?.scripts ?? {};
}

/** The suites that hold the chosen tests, each narrowed to those. */
export function suitesFor({ paths = [], name, command }: Choice, { request }: CallContext): Suite[] {
  const { worktree, checks } = request;
  const scripts = scriptsIn(worktree);
  const all = (command ? [command] : checks).map((each) => suiteOf(each.trim(), scripts));
  const suites = all.filter((suite) => command || suite.runsTests);
  if (suites.length === 0)
    throw new ToolError(
      "None of the project's checks runs tests. If you have the input `command`, give the test command there.",
    );

  const isFor = (path: string, { runner }: Suite) => runner?.files.test(path);
  return suites.flatMap((suite) => {
    // A path of no known kind, such as a folder, may be for any of them.
    const own = paths.filter((path) => isFor(path, suite) || !suites.some((other) => isFor(path, other)));
    return paths.length > 0 && own.length === 0 ? [] : narrowed(suite, own, name, worktree);
  });
}

function suiteOf(command: string, scripts: Record<string, string>): Suite {
  const [, before = "", last = ""] = LAST_PART.exec(command) ?? [];
  const call = SCRIPT_CALL.exec(last);
  const [, manager, name = ""] = call ?? [];
  const script = Object.hasOwn(scripts, name) && !/\bcd /.test(before) ? scripts[name]?.trim() : undefined;
  const runsTests = TESTING.test(command) || RUNNERS.some((runner) => runner.name.test(command));
  if (!call || !script) {
    const runner = RUNNERS.find((each) => each.name.test(last));
    return { command, runsTests, runner, line: last, commandWith: (line) => before + line };
  }

  const { [`pre${name}`]: _pre, [name]: _self, ...others } = scripts;
  const inner = suiteOf(script, others);
  return {
    ...inner,
    command,
    runsTests: runsTests || inner.runsTests,
    commandWith(line) {
      const body = inner.commandWith(line);
      if (body === script) return command;
      if (body.startsWith(`${script} `))
        return `${command}${manager === "npm" ? " --" : ""}${body.slice(script.length)}`;
      // A package manager can only add arguments at the end, so the script is spelt out.
      const pre = scripts[`pre${name}`] ? `${manager} run pre${name} && ` : "";
      return `${before}${pre}${last.slice(0, call.index)}${body}`;
    },
  };
}

function narrowed(suite: Suite, paths: string[], name: string | undefined, worktree: string): Suite {
  const { runner } = suite;
  if (!runner) {
    if (paths.length === 0 && !name) return suite;
    throw new ToolError(
      `It is not known how to choose tests in \`${suite.command}\`. Run them all, or give \`command\` alone.`,
    );
  }
  let { line } = suite;
  if (paths.length > 0) line = runner.paths(withoutPaths(line, runner, worktree), paths, worktree);
  if (name) line = runner.named(line, name);
  if (runner.flags) line = withArguments(line, runner.flags);
  return { ...suite, line, command: suite.commandWith(line) };
}

/** `line` without the test paths that it names, since a runner would run those as well as the ones that we add. */
function withoutPaths(line: string, { name }: Runner, worktree: string): string {
  const found = name.exec(line);
  const end = found ? found.index + found[0].length : line.length;
  const words = line.slice(end).match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g) ?? [];
  const isPath = (word: string, at: number) =>
    !word.startsWith("-") &&
    !TAKES_PATH.test(words[at - 1] ?? "") &&
    (/\*|\/\.\.\.$/.test(word) || kindOf(join(worktree, word.replace(/['"]/g, ""))));
  return [line.slice(0, end), ...words.filter((word, at) => !isPath(word, at))].join(" ");
}
