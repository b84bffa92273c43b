// Follows a command through a project's scripts and targets, to tell whether it is fit to be a check.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { parse } from "yaml";
import { unlessItFails } from "../../base/errors.ts";
import { escapeRegExp, oneLine } from "../../base/text.ts";
import { folderAt, justfileIn, makefileIn } from "../folder.ts";
import { NEVER_PASSES, nodeProject } from "../toolchains.ts";

/** One piece of a script: a separator, a comment, a word with its quotes and substitutions, or blanks. */
const PIECE = /&&|[;\n]|(?<=^|\s)#.*|(?:\$\([^)]*\)|"(?:\\.|[^"\\])*"|'[^']*'|[^\s;&]|&(?!&))+|[ \t]+/g;

/** Options and tools that change files, each unless the second pattern is in the command too. */
const REWRITES: [writes: RegExp, unless?: RegExp][] = [
  [/ --(fix|write|apply(-unsafe)?|in-place|auto-?correct(-all)?|update-?snapshots?)(?![\w-]|=false)/i],
  [/\b(prettier|gofmt|gofumpt|goimports|shfmt)\b.* -w\b|\b(clang-format|autopep8|yapf)\b.* -i\b/],
  [/\brubocop\b.* -[aA]\b|\b(jest|vitest)\b.* (-u|--update)\b|\bspotless:?apply\b|ktlintFormat|\bphpcbf\b/i],
  [/\bpre-commit run\b|\bgo (fmt|generate)\b|\bcargo fix\b|\blint-staged\b/],
  [
    /(^|[ /])(black|isort|rustfmt|pint|php-cs-fixer fix|go mod tidy|(cargo( \+\S+)?|deno|zig|dprint|terraform) fmt|(ruff|mix|dotnet|dart) format)( |$)/,
    / --?(check|diff|dry-run|test|verify-no-changes|output[= ]none)/,
  ],
  [/\bvue-cli-service lint\b/, /--no-fix/],
];

/** Splits a script into its commands. With `unconditional`, those within `if`, a loop or a function are left out. */
export function commandsIn(script: string, { unconditional = false } = {}): string[] {
  // Continued lines are joined, and here-documents dropped.
  const joined = script.replace(/\s*\\\n\s*/g, " ").replace(/<<-? *["']?(\w+)[\s\S]*?\n\s*\1$/gm, "");
  const commands = [""];
  for (const piece of joined.match(PIECE) ?? []) {
    if (/^(&&|[;\n])$/.test(piece)) commands.push("");
    else if (!piece.startsWith("#")) commands.push(commands.pop() + (piece.trim() || " "));
  }
  let depth = 0;
  return commands.flatMap((untrimmed) => {
    const command = untrimmed.trim();
    if (/^((then|do|else) )?(if|for|while|until|case)\b|^\(|\{$/.test(command)) depth++;
    const isWithin = depth > 0;
    if (isWithin && (/^(fi|done|esac|\})(?!\w)/.test(command) || /^[^$]*\)$/.test(command))) depth--;
    return command === "" || (unconditional && isWithin) ? [] : command;
  });
}

/** Returns a command's words without their quotes, and without the variables that it sets. */
export function wordsOf(command: string): string[] {
  const words = (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/["']/g, ""));
  const first = words.findIndex((word) => !/^\w+=/.test(word));
  return first < 0 ? [] : words.slice(first);
}

/** Lists the commands that `line` comes to in the folder at `path`: its own, and those of the scripts and targets that it names. */
export function reachedBy(line: string, path: string, seen = new Set<string>()): string[] {
  const key = `${path}\n${line}`;
  if (seen.has(key)) return [];
  seen.add(key);
  let folder = path;
  return commandsIn(line).flatMap((command) => {
    const words = wordsOf(command.replace(/^[@(-]+/, "").replace("$(MAKE)", "make"));
    if (words[0] === "cd") folder = join(folder, words[1] ?? "");
    const given = /\s(?:-C|--prefix|--cwd|--dir)[= ](\S+)/.exec(command)?.[1] ?? "";
    const inner = scriptsNamed(words, join(folder, given));
    return [command, ...inner.flatMap(([script, where]) => reachedBy(script, where, seen))];
  });
}

/** Says why a command cannot be a check, if it cannot. */
export function whyUnfit(line: string, path: string): string | undefined {
  const reached = reachedBy(line, path).filter(
    (command) => !/^[@-]*(echo|printf) /.test(command) || NEVER_PASSES.test(command),
  );
  const writer = reached.find((command) =>
    REWRITES.some(([writes, unless]) => writes.test(command) && !unless?.test(command)),
  );
  if (writer) return `it rewrites files${writer === line ? "" : ` (${oneLine(writer, 50)})`}`;
  return reached.some((command) => NEVER_PASSES.test(command)) ? "it never ends, or never passes" : undefined;
}

/** Returns the texts that a command's words stand for, each with the folder that it runs in. */
function scriptsNamed(words: string[], path: string): [script: string, path: string][] {
  const folder = folderAt(path);
  const uses = (programs: RegExp) => words.some((word) => programs.test(word));
  const names = words.filter((word) => /^\w/.test(word)).map((word) => word.replace(/^npm:/, ""));

  if (uses(/^(npm(:.*)?|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|lerna|nx)$/)) {
    const isNamed = picomatch(names.flatMap((name) => [name, `pre${name}`, `post${name}`]));
    const isAcross = uses(/^(turbo|lerna|nx|workspaces?|-w|-ws|-r|-F|--(workspaces?|recursive|filter)(=.*)?)$/);
    const packages = isAcross ? membersOf(path).map((member) => join(path, member)) : [path];
    return packages.flatMap((each) =>
      Object.entries(nodeProject(folderAt(each))?.scripts ?? {}).flatMap(([name, script]): [string, string][] =>
        isNamed(name) ? [[script, each]] : [],
      ),
    );
  }
  const program = words[0] ?? "";
  if (/^(g?make|just)$/.test(program)) {
    const rules = program === "just" ? justfileIn(folder) : makefileIn(folder);
    const goals = names.length > 1 ? names.slice(1) : (/^\w[\w-]*(?= *:(?!=))/m.exec(rules) ?? []);
    return goals.flatMap((goal): [string, string][] => {
      const rule = new RegExp(`^@?${escapeRegExp(goal)} *::?(?!=)([^#\\n]*).*((?:\\n+[\\t ].*)*)`, "m");
      const [, needs = "", recipe = ""] = rule.exec(rules) ?? [];
      return [[`${needs.trim() && `${program} ${needs}`}\n${recipe}`, path]];
    });
  }
  const script = folder.read(/^(ba|z)?sh$/.test(program) ? (words[1] ?? "") : program);
  return /^#!.*sh\b/.test(script) || /\.sh$/.test(words[1] ?? program) ? [[script, path]] : [];
}

/** Lists the packages of the Node workspace at `path`, relative to it. */
export function membersOf(path: string): string[] {
  const folder = folderAt(path);
  const { workspaces } = nodeProject(folder) ?? {};
  const declared =
    unlessItFails(() => parse(folder.read("pnpm-workspace.yaml")).packages) ??
    Object(workspaces).packages ??
    workspaces;
  const globs = (Array.isArray(declared) ? declared : []).map((glob) => String(glob).replace(/^(!?)\.\/|\/$/g, "$1"));
  const ignore = globs.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : []));
  const wanted = globs.filter((glob) => /^[^!]/.test(glob));
  if (wanted.length === 0) return [];
  const depth = Math.max(...wanted.map((glob) => glob.split("/").length + (glob.includes("**") ? 1 : 0)));
  const isMember = picomatch(wanted, { ignore });
  return foldersIn(path, depth).filter((each) => isMember(each) && existsSync(join(path, each, "package.json")));
}

/** Lists the folders down to `depth` below `path`, without those that are hidden, installed, or repositories of their own. */
export function foldersIn(path: string, depth: number): string[] {
  if (depth === 0) return [];
  const { ignores } = folderAt(path);
  return (unlessItFails(() => readdirSync(path, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name) && !ignores(entry.name))
    .map(({ name }) => name)
    .filter((name) => !existsSync(join(path, name, ".git")))
    .sort()
    .flatMap((name) => [name, ...foldersIn(join(path, name), depth - 1).map((inner) => join(name, inner))]);
}
