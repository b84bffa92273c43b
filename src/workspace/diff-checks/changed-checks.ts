// Follows the check commands through package scripts, make targets and shell scripts, to those that the story changes.

import { posix } from "node:path";
import picomatch from "picomatch";
import { oneLine } from "../../base/text.ts";
import type { Change, Redefinition } from "./change.ts";
import type { Makefile } from "./makefile.ts";
import { isPatternFor, parseMakefile } from "./makefile.ts";
import { contentsOf } from "./test-contents.ts";
import { configurationChanged, manifestOf } from "./tool-configuration.ts";

interface Walk {
  change: Change;
  seen: Set<string>;
  found: Redefinition[];
}

type Follow = (walk: Walk, folder: string, args: string[], program: string) => Promise<void>;

/**
 * The programs whose arguments are followed. Each is looked for at any place in a command, so that wrappers such as
 * `cross-env` need no row.
 */
const PROGRAMS: [name: RegExp, follow: Follow][] = [
  [/^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|lerna|nx)$/, followPackageManager],
  [/^g?make$/, followMake],
  [/^(?:(?:ba|z|da)?sh|source|node|tsx|ts-node|bun|python[\d.]*|ruby|perl|php)$/, followInterpreter],
];

const WORD = /&&|\|\||[;|&\n()]|(?:"[^"]*"|'[^']*'|[^\s;|&()])+/g;
const SEPARATOR = /^[;|&\n()]/;
const NOT_THE_PROGRAM = /^(?:\w+=|(?:env|cross-env|exec|time|if|then|else|do|!|\.)$)/;
const ACROSS_PACKAGES = /^(?:turbo|lerna|nx|workspaces?|-w|-ws|-r|-F|--(?:workspaces?|recursive|filter)(?:=.*)?)$/;
const SHELL_SCRIPT = /^#!.*\b(?:ba|z|da)?sh\b/;
const TEST_NAME = /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+$/;
const COMPILED = /\.(?:c|cc|cpp|cxx|h|hpp|s|S)$/;
const LONGEST_QUOTE = 120;

/** Lists the scripts, targets and configuration files that `checks` reach from `folder`, and that the story changes. */
export async function changedChecks(change: Change, checks: string[], folder = ""): Promise<Redefinition[]> {
  const walk: Walk = { change, seen: new Set(), found: [] };
  for (const check of checks) await followLine(walk, folder || ".", check);
  return walk.found;
}

async function followLine(walk: Walk, start: string, line: string): Promise<void> {
  let folder = start;
  for (const words of commandsOf(line)) {
    const [program = "", operand = "."] = words.filter((word) => !NOT_THE_PROGRAM.test(word));
    if (program === "cd") folder = posix.join(folder, operand);
    if (program.includes("/")) await followFile(walk, folder, program);

    const configuration = posix.join(folder, optionOf(words, "-c", "--config", "-p", "--project") ?? "");
    if (walk.change.files.includes(configuration)) walk.found.push(configurationChanged(configuration));

    for (const [index, word] of words.entries()) {
      // As in `sh -c "npm test"` and `concurrently npm:lint`.
      const nested = word.replace(/^npm:/, "npm run ");
      if (/\s/.test(nested) && isNew(walk, folder, "line", nested)) await followLine(walk, folder, nested);
      const name = posix.basename(word);
      for (const [pattern, follow] of PROGRAMS) {
        if (pattern.test(name)) await follow(walk, folder, words.slice(index + 1), name);
      }
    }
  }
}

async function followPackageManager(walk: Walk, start: string, args: string[], program: string): Promise<void> {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const folder = posix.join(start, optionOf(own, "--prefix", "--cwd", "--dir", "-C") ?? "");
  const paths = [posix.join(folder, "package.json")];
  if ([program, ...own].some((word) => ACROSS_PACKAGES.test(word)))
    paths.push(...walk.change.files.filter((path) => path.endsWith("/package.json")));
  const names = own.filter((word) => /^\w/.test(word)).map((word) => (word === "t" ? "test" : word));
  const isNamed = picomatch(names.flatMap((name) => [name, `pre${name}`, `post${name}`]));

  for (const path of paths) {
    const [before, after] = await bothSides(walk, path, (text) => manifestOf(text).scripts);
    for (const name of Object.keys({ ...before, ...after })) {
      if (!isNamed(name) || !isNew(walk, path, name)) continue;
      await compare(walk, path, `the script "${name}"`, before[name], after[name]);
      // What only the base's version reaches must be put back with it.
      for (const line of new Set([after[name], before[name]])) await followLine(walk, posix.dirname(path), line ?? "");
    }
  }
}

async function followMake(walk: Walk, start: string, args: string[]): Promise<void> {
  const folder = posix.join(start, optionOf(args, "-C", "--directory") ?? "");
  const given = optionOf(args, "-f", "--file");
  const paths = new Set(
    (given ? [given] : ["GNUmakefile", "makefile", "Makefile"]).map((name) => posix.join(folder, name)),
  );
  const files: { path: string; before: Makefile; after: Makefile }[] = [];
  for (const path of paths) {
    const [before, after] = await bothSides(walk, path, parseMakefile);
    files.push({ path, before, after });
    if (isNew(walk, path, "settings"))
      await compare(walk, path, "a setting for all targets", before.settings, after.settings);
    for (const name of [...before.includes, ...after.includes]) paths.add(posix.join(folder, name));
  }

  const named = args.filter((word, index) => /^[^-\d][^=]*$/.test(word) && !/^-[Cf]$/.test(args[index - 1] ?? ""));
  const first = (side: "before" | "after") =>
    files.flatMap((file) => [...file[side].targets.keys()]).find((name) => !/^\.|%/.test(name)) ?? [];
  const goals = new Set(named.length > 0 ? named : [first("before"), first("after")].flat());
  for (const goal of goals) {
    for (const { path, before, after } of files) {
      if (!isNew(walk, path, goal)) continue;
      const [was, is] = [before, after].map(({ targets }) => {
        const target = targets.get(goal);
        return target && [`${goal}: ${target.prerequisites.join(" ")}`.trim(), ...target.recipe].join("; ");
      });
      await compare(walk, path, `the target "${goal}"`, was, is);
      const targets = [after, before].flatMap((side) => side.targets.get(goal) ?? []);
      for (const name of targets.flatMap(({ prerequisites }) => prerequisites)) goals.add(name);
      for (const name of [...before.targets.keys(), ...after.targets.keys()])
        if (isPatternFor(name, goal)) goals.add(name);
      for (const line of new Set(targets.flatMap(({ recipe }) => recipe)))
        await followLine(walk, folder, line.replace(/^[@+-]+/, ""));
    }
  }
}

async function followInterpreter(walk: Walk, folder: string, args: string[], program: string): Promise<void> {
  if (args[0] === "--run") return followPackageManager(walk, folder, args, program);
  // What follows these is code, a module, or tests, which are looked at as tests.
  const end = args.findIndex((word) => /^(?:-m|-c|--test|test)$/.test(word));
  const operands = args.slice(0, end < 0 ? undefined : end).filter((word) => /^[^-\s]\S*$/.test(word));
  const script = operands.find((word) => /[./]/.test(word)) ?? operands[0];
  if (script) await followFile(walk, folder, script);
}

async function followFile(walk: Walk, folder: string, name: string): Promise<void> {
  const path = posix.join(folder, name);
  if (posix.isAbsolute(name) || !isInside(path) || !isNew(walk, path)) return;
  const [before, after] = await bothSides(walk, path, (text = "") => text);
  if (walk.change.files.includes(path)) {
    const isTest = TEST_NAME.test(path) || contentsOf(path, before).cases.length > 0;
    walk.found.push({
      path,
      warning: `${path}: this script, which the checks run, changed.`,
      harmless: isTest ? "test" : undefined,
    });
  }
  for (const text of new Set([after, before])) {
    if (path.endsWith(".sh") || SHELL_SCRIPT.test(text))
      await followLine(walk, folder, text.replace(/^\s*#.*|\\\n/gm, ""));
  }
}

async function compare(walk: Walk, path: string, subject: string, before?: string, after?: string): Promise<void> {
  if (before === after) return;
  const [was, is] = [before, after].map((text) => (text === undefined ? "" : `\`${oneLine(text, LONGEST_QUOTE)}\``));
  const what = was && is ? `changed from ${was} to ${is}` : was ? "was removed" : `is new: ${is}`;
  const warning = `${path}: ${subject}, which the checks run, ${what}.`;
  const isLongerList = await onlyNamesNewFiles(walk.change, before, after);
  walk.found.push({ path, warning, harmless: isLongerList ? "longer list" : undefined });
}

/** Whether a command differs only by more libraries and file names, each that of a new file or of what is compiled from one. */
async function onlyNamesNewFiles(change: Change, before?: string, after = ""): Promise<boolean> {
  const stem = (path: string) => posix.parse(path).name;
  const created: string[] = [];
  for (const path of change.files) if (!(await change.exists(path, "before"))) created.push(path);
  const isCreated = (word: string) => created.some((path) => stem(path) === stem(word));
  const isCompiled = (word: string) => created.some((path) => COMPILED.test(path) && stem(path) === stem(word));
  // make builds a new object or program by a rule of its own, which nothing of the base's reaches.
  if (before === undefined) return isCompiled(after.split(":")[0] ?? "");

  const [was = [], is = []] = [before, after].map((text): string[] => text.match(/[^\s;]+|;/g) ?? []);
  // A script's name must follow another of its kind. After `node --test` it would stand in for all the tests.
  const continuesList = (word: string, index: number) =>
    posix.extname(word) !== "" && posix.extname(word) === posix.extname(is[index - 1] ?? "");
  const isLinking = was.includes("-o");
  const isAddition = (word: string, index: number) =>
    isCompiled(word) || (isCreated(word) && continuesList(word, index)) || (isLinking && /^-l\w+$/.test(word));
  const rest = is.filter((word, index) => was.includes(word) || !isAddition(word, index));
  const withoutEmptyCommands = (words: string[]) => words.join(" ").replace(/ (?:;|&&)(?= ;| &&|$)/g, "");
  return withoutEmptyCommands(rest) === withoutEmptyCommands(was);
}

async function bothSides<T>({ change }: Walk, path: string, parse: (text?: string) => T): Promise<[T, T]> {
  const after = parse(isInside(path) ? await change.read(path, "after") : undefined);
  return [change.files.includes(path) ? parse(await change.read(path, "before")) : after, after];
}

/** Splits a line into commands and their words. It is lenient, since a make recipe is not yet valid shell. */
function commandsOf(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of line.match(WORD) ?? []) {
    if (SEPARATOR.test(word)) commands.push([]);
    else commands.at(-1)?.push(word.replace(/(["'])(.*?)\1/gs, "$2"));
  }
  return commands;
}

function optionOf(words: string[], ...names: string[]): string | undefined {
  const parts = words.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  const index = parts.findIndex((part) => names.includes(part));
  return index < 0 ? undefined : parts[index + 1];
}

function isInside(path: string): boolean {
  return !/^(?:\/|\.\.(?:\/|$))/.test(path);
}

function isNew({ seen }: Walk, ...parts: string[]): boolean {
  return seen.size < seen.add(parts.join("\0")).size;
}
