// Works out the commands that `init` writes: what CI runs, and for the parts that it leaves out, their build tools' own.
// A loop never uses this. Without `checks`, it keeps to the simpler rules of ../detect.ts.

import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isInside } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import { folderAt, MAKEFILES } from "../folder.ts";
import { topOf } from "../project.ts";
import { namesPackage, nodeProject, scriptCommand, viaMake } from "../toolchains.ts";
import { CMAKE, PYTHON, usesKnownTool } from "./build-tools.ts";
import { type CiCommand, checksIn, shellWord } from "./ci-commands.ts";
import { readCi } from "./ci-files.ts";
import { type Part, partsOf } from "./parts.ts";
import { reachedBy, whyUnfit, wordsOf } from "./scripts.ts";

export interface FoundCheck {
  command: string;
  /** Where it came from, in words. */
  source: string;
}

export interface Discovery {
  setup?: string;
  format?: string;
  checks: FoundCheck[];
  /** A sentence for each thing that was seen and not taken, or that needs more than a command. */
  remarks: string[];
}

/** A command that may become a check. */
interface Candidate {
  line: string;
  /** Where it runs, from the project's root. */
  folder: string;
  source: string;
  services?: string[];
}

const RUNS_TESTS =
  /(?<![a-z])(?!test -[a-z] )(c?tests?|specs?|pytest|unittest|nextest|gotestsum|jest|vitest|mocha|rspec|phpunit|tox|nox|cov(erage)?)(?![a-z])|mvnw? .*(package|verify)|gradlew? .*(build|check)/;
const BUILDER = /^(g?make|ninja)$/;
/** Files that show a folder to be a configured build, and so no part of a fresh worktree. */
const CONFIGURED = ["CMakeCache.txt", "build.ninja", "config.status"];
/** A variable or a parameter that only CI sets. */
const NEEDS_CI = /\$(?!\(|\{?(HOME|PATH|PWD)\b)|<< *\w+\./;
/** The start of a command that runs Python: the variables that it sets, and the module or the tool that it names. */
const PYTHON_TOOL =
  /^((?:\w+=\S+ )*)(?:python[\d.]* -m (\w+)|(pytest|ruff|mypy|flake8|black|isort|pylint|pyright|coverage|tox|nox)|python[\d.]*)(?= |$)/;

/** Returns the commands for the project at `root`. */
export function discoverCommands(root: string): Discovery {
  const { steps, faults: remarks } = readCi(topOf({ root }));
  const parts = partsOf(root);
  const isFit = ({ line, folder, source }: Candidate) => {
    const reason = NEEDS_CI.test(folder + line.replace(/'[^']*'/g, ""))
      ? "it needs a value that only CI has"
      : whyUnfit(line, join(root, folder));
    if (reason) remarks.push(`Left out \`${line}\` of ${source}: ${reason}`);
    return !reason;
  };

  const inCi = steps.flatMap(checksIn).flatMap((command) => inProject(command, root) ?? []);
  const buildSteps = buildStepsAmong(inCi, parts, root, remarks);
  const fromCi = inCi
    .filter((each) => !buildSteps.includes(each) && existsSync(join(root, each.folder)))
    .filter(isFit)
    .map((each) => forThisMachine(each, root, parts));
  const fromParts = parts.flatMap((part) => checksMissingFrom(fromCi, part, root, buildSteps.length > 0)).filter(isFit);

  const all = [...fromCi, ...fromParts].map((each) => ({ ...each, command: inFolder(each.folder, each.line) }));
  const checks = all.filter(({ command }, index) => all.findIndex((other) => isSame(other.command, command)) === index);
  for (const { command, services = [] } of checks) {
    if (services.length > 0)
      remarks.push(
        `CI starts ${services.join(" and ")} for \`${command}\`; start yours, and name its port in \`sandbox.host_ports\``,
      );
  }
  return {
    setup: inEachPart(parts, "setup"),
    format: inEachPart(parts, "format") ?? viaMake(folderAt(root)).format,
    checks: checks.map(({ command, source }) => ({ command, source })),
    remarks: [...new Set(remarks)],
  };
}

/**
 * Returns the commands by which CI configures and builds, in folders that it makes for that. The tool's own checks stand
 * in for them, and take CI's options. Any other command that needs such a folder gets a remark.
 */
function buildStepsAmong(inCi: Candidate[], parts: Part[], root: string, remarks: string[]): Candidate[] {
  const configured = parts.filter(({ tool }) => tool.configures);
  if (configured.length === 0) return [];
  const usesTool = (line: string) => configured.some(({ tool }) => tool.programs.test(line));
  const steps = inCi.filter((each) => usesTool(each.line) || needsBuild(each, root));
  const cmake = configured.find(({ tool }) => tool === CMAKE);
  const cmakeSteps = steps.filter(({ line }) => CMAKE.programs.test(line));
  if (cmake) configureLike(cmake, cmakeSteps);
  for (const { line, source } of steps) {
    if (!usesTool(line) && !BUILDER.test(wordsOf(line)[0] ?? ""))
      remarks.push(`Left out \`${line}\` of ${source}: it needs the folder that CI builds in`);
  }
  return steps;
}

/** Returns the checks of a part's own tool that are needed besides CI's: all of them, its tests, or none. */
function checksMissingFrom(fromCi: Candidate[], part: Part, root: string, ciBuilds: boolean): Candidate[] {
  const covering = fromCi.filter((check) => covers(check, part, root));
  const hasTests = covering.some(({ line, folder }) =>
    reachedBy(line, join(root, folder)).some((each) => RUNS_TESTS.test(each)),
  );
  const needsAll = covering.length === 0 || (part.tool.configures && (ciBuilds || !hasTests));
  const missing = part.checks.filter((line) => needsAll || (!hasTests && RUNS_TESTS.test(line)));
  return missing.map((line) => ({ line, folder: part.folder, source: part.source }));
}

/** Joins the parts' commands of one kind into one line. */
function inEachPart(parts: Part[], kind: "setup" | "format"): string | undefined {
  const lines = parts.flatMap(({ folder, [kind]: line }) => {
    if (!line) return [];
    return folder === "." ? line : `(${inFolder(folder, line)})`;
  });
  return lines.join(" && ") || undefined;
}

/** Returns a command of CI's as the project would run it. In a larger repository, it must run in the project or name it. */
function inProject({ line, folder, step }: CiCommand, root: string): Candidate | undefined {
  const top = topOf({ root });
  const path = join(top, folder);
  const names = [relative(top, root), packageNameOf(root)].filter(Boolean).map(escapeRegExp);
  const isNamed = isInside(path, root) && new RegExp(`[ =]["']?(\\./)?(${names.join("|")})(?![\\w-])`).test(line);
  if (!isInside(top, path) || !(isInside(root, path) || isNamed)) return undefined;
  return { line, folder: relative(root, path) || ".", source: step.source, services: step.services };
}

function packageNameOf(path: string): string {
  return nodeProject(folderAt(path))?.name ?? "";
}

/** Whether a command runs in a configured build, or runs its makefile or one of its programs. */
function needsBuild({ line, folder }: Candidate, root: string): boolean {
  const [program = ""] = wordsOf(line);
  if (BUILDER.test(program)) {
    const { has } = folderAt(join(root, folder, /\s-C ?(\S+)/.exec(line)?.[1] ?? ""));
    return CONFIGURED.some(has) || !MAKEFILES.some(has);
  }
  const [first = "."] = join(folder, /^[\w.]/.test(program) ? dirname(program) : ".").split("/");
  const isInstalled = /^(node_modules|vendor|\.?venv)$/.test(first);
  const path = join(root, first);
  return first !== "." && !isInstalled && (!existsSync(path) || CONFIGURED.some(folderAt(path).has));
}

/** Gives CMake the options that CI first configures it with, but for those that choose a compiler or a place. */
function configureLike(part: Part, inCi: Candidate[]): void {
  const given =
    inCi.map(({ line }) => line.match(/(?<= )-D\w+(:\w+)?=[\w.+-]+(?= |$)/g) ?? []).find((each) => each.length > 0) ??
    [];
  const options = given.filter((option) => !/COMPILER|TOOLCHAIN|PREFIX/.test(option));
  const [build = "", ...tests] = part.checks;
  const out = /-B (\S+)/.exec(build)?.[1];
  const ctest =
    tests.length === 0 && inCi.some(({ line }) => /\bctest\b/.test(line))
      ? [`ctest --test-dir ${out} --output-on-failure`]
      : tests;
  part.checks = [build.replace(" && ", ` ${[...options, "&&"].join(" ")} `), ...ctest];
  if (inCi[0]) part.source += `, and ${inCi[0].source}`;
}

/** Makes up for what CI's machine has: `CI` in the environment, and Python's tools on PATH. It may add to a part's setup. */
function forThisMachine(check: Candidate, root: string, parts: Part[]): Candidate {
  const { line, folder } = check;
  const [, manager, name = ""] = /^(npm|pnpm|yarn)(?: run)? (\S+)$/.exec(line) ?? [];
  const safe = manager && scriptCommand(manager, name, nodeProject(folderAt(join(root, folder)))?.scripts[name]);
  if (safe && /CI=true|--watch=false/.test(safe)) return { ...check, line: safe };

  const part = parts.find((each) => each.tool === PYTHON && each.folder === folder);
  const [called, settings = "", module, program] = PYTHON_TOOL.exec(line) ?? [];
  if (!part || !called) return check;
  const tool = module ?? program;
  const opened = folderAt(join(root, folder), root);
  const declared = opened.names
    .filter((file) => PYTHON.manifest.test(file))
    .map(opened.read)
    .join("\n");
  const isInstalled = !tool || tool === "unittest" || namesPackage(`${declared}\n${part.setup}`, tool);
  const runner = opened.has("uv.lock") ? "uv run --no-sync " : opened.has("poetry.lock") ? "poetry run " : ".venv/bin/";
  if (!part.setup && isInstalled)
    return { ...check, line: line.replace(called, `${settings}python3${tool ? ` -m ${tool}` : ""}`) };
  part.setup ??= "python3 -m venv .venv && echo '*' > .venv/.gitignore";
  if (!isInstalled) part.setup += ` && ${runner.startsWith("uv") ? "uv " : runner}pip install ${tool}`;
  return { ...check, line: line.replace(called, `${settings}${runner}python${tool ? ` -m ${tool}` : ""}`) };
}

/** Whether one of CI's checks is about a part: it runs there or names it, with the part's tool or with one that is not known. */
function covers({ line, folder }: Candidate, part: Part, root: string): boolean {
  const reached = reachedBy(line, join(root, folder)).join("\n");
  const isThere =
    folder === part.folder || (part.folder !== "." && new RegExp(`[ =/]${escapeRegExp(part.folder)}\\b`).test(reached));
  return isThere && (part.tool.programs.test(reached) || !usesKnownTool(reached));
}

/** Whether two commands differ only in how they are spelt, or in how much they print. */
function isSame(one: string, other: string): boolean {
  const plainly = (command: string) => command.replace(/ (run|-v|--verbose)(?= |$)/g, "");
  return plainly(one) === plainly(other);
}

function inFolder(folder: string, line: string): string {
  return folder === "." ? line : `cd ${shellWord(folder)} && ${line}`;
}
