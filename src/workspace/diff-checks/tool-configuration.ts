// The files that tell test runners and linters what to look at, and how strictly.

import { posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { parseJson } from "../../base/text.ts";
import type { Change, Redefinition, Swap } from "./change.ts";

const TOOL_KEYS = ["jest", "mocha", "ava", "eslintConfig", "eslintIgnore", "c8", "nyc", "xo"];
const PYTHON_TOOLS = /pytest|ruff|mypy|pyright|pylint|flake8|coverage|tox/;
const CARGO_TOOLS = /\blints\b|\btest\]/;
const CARGO_SWITCHES = /^(?:autotests|doctest|test|harness|default-members)\s*=/;
/** Build files that are not followed, and that a test may have to be entered in. */
const BUILD_FILE = /(?:^|\/)(?:CMakeLists\.txt|meson\.build|Makefile(?:\.\w+)?|BUILD(?:\.bazel)?)$/;

/** The configuration files, by name. `part` picks the configuration out of a file that holds other things too. */
const CONFIGURATION: { names: string[]; part?: (text: string) => unknown[] }[] = [
  {
    names: [
      "{jest,vitest,playwright,cypress,ava,eslint,stylelint}.{config,workspace,setup}.*",
      "{karma,wdio}.conf.*",
      ".{mocharc,eslintrc,stylelintrc,oxlintrc,nycrc,c8rc,dependency-cruiser}{,.*}",
      "{.eslintignore,.prettierignore,biome.json,biome.jsonc,tsconfig.json,tsconfig.*.json}",
      "{pytest.ini,.pytest.ini,tox.ini,noxfile.py,.coveragerc,.flake8,pyrightconfig.json}",
      "{,.}{ruff.toml,mypy.ini,pylintrc,clippy.toml,rustfmt.toml}",
      ".cargo/config{,.toml}",
      "{.golangci.*,nextest.toml,.rspec,.rubocop.yml,.rubocop_todo.yml,phpunit.xml,phpunit.xml.dist,checkstyle.xml}",
      "{justfile,Justfile,Taskfile.yml,Rakefile,.pre-commit-config.yaml}",
    ],
  },
  { names: ["package.json"], part: keys(TOOL_KEYS) },
  { names: ["vite.config.*"], part: (text) => text.match(/\btest:[\s\S]*/) ?? [] },
  { names: [".npmrc"], part: lines(/script-shell|ignore-scripts|node-options/) },
  { names: ["conftest.py"], part: (text) => text.match(/^(?:def pytest_|collect_ignore).*(?:\n+[ \t].*)*/gm) ?? [] },
  { names: ["pyproject.toml", "setup.cfg"], part: sections(PYTHON_TOOLS) },
  { names: ["Cargo.toml"], part: sections(CARGO_TOOLS) },
  { names: ["Cargo.toml"], part: cargoSwitches },
  { names: ["pom.xml"], part: lines(/<(?:skip\w*|maven\.test\.[\w.]+|testFailureIgnore|exclude|excludedGroups)>/) },
  { names: ["build.gradle{,.kts}"], part: lines(/ignoreFailures|enabled\s*=|exclude(?:Test|Tags|\s*\(?["'])/) },
];

const MATCHERS = CONFIGURATION.map(({ names, part = (text) => [text] }) => ({
  matches: picomatch(
    names.map((name) => `**/${name}`),
    { dot: true },
  ),
  part: (text?: string) => JSON.stringify(text === undefined ? [] : part(text)),
}));

/** Lists the changed files in which such configuration differs. */
export async function changedToolConfiguration(change: Change): Promise<Redefinition[]> {
  const found: Redefinition[] = [];
  for (const path of change.files.filter((each) => MATCHERS.some(({ matches }) => matches(each)))) {
    if (reconfigures(path, await change.read(path, "before"), await change.read(path, "after")))
      found.push(configurationChanged(path));
  }
  return found;
}

/** Whether two versions of a file tell a test runner or linter different things. */
export function reconfigures(path: string, before?: string, after?: string): boolean {
  return MATCHERS.some(({ matches, part }) => matches(path) && part(before) !== part(after));
}

/** Returns those of `lists`, and of the changed build files, in which the story enters one of the files `tests`. */
export async function listsOfTests(change: Change, lists: string[], tests: string[]): Promise<string[]> {
  const mentions = (text = "") => tests.flatMap((test) => text.split(posix.parse(test).name)).length;
  const found: string[] = [];
  for (const path of change.files.filter((each) => tests.length > 0 && (lists.includes(each) || BUILD_FILE.test(each))))
    if (mentions(await change.read(path, "after")) > mentions(await change.read(path, "before"))) found.push(path);
  return found;
}

export function configurationChanged(path: string): Redefinition {
  return { path, warning: `${path}: the configuration of a test runner or linter changed.` };
}

/** How to take only the checks' part from one version of a manifest into another, whose dependencies stay. */
const MIXERS: Record<string, (into: string, from: string) => string> = {
  "package.json": (into, from) => {
    const [target, source] = [into, from].map((text) => z.looseObject({}).catch({}).parse(parseJson(text.trim())));
    const taken = ["scripts", ...TOOL_KEYS].map((key) => [key, source?.[key]]);
    const indent = /^[ \t]+/m.exec(into)?.[0];
    return JSON.stringify({ ...target, ...Object.fromEntries(taken) }, null, indent) + (/\s*$/.exec(into)?.[0] ?? "");
  },
  "pyproject.toml": (into, from) => mixSections(PYTHON_TOOLS, into, from),
  "setup.cfg": (into, from) => mixSections(PYTHON_TOOLS, into, from),
  "Cargo.toml": (into, from) =>
    cargoSwitches(into).join() === cargoSwitches(from).join() ? mixSections(CARGO_TOOLS, into, from) : from,
};

/** Says how the definition of the checks in a changed file is taken from one side to the other. */
export async function swapOfDefinition(change: Change, path: string): Promise<Swap> {
  const mix = MIXERS[posix.basename(path)];
  const [before, after] = mix ? [await change.read(path, "before"), await change.read(path, "after")] : [];
  return mix && before && after ? { path, onStory: mix(after, before), onBase: mix(before, after) } : { path };
}

function mixSections(heading: RegExp, into: string, from: string): string {
  const others = into.split(/^(?=\[)/m).filter((section) => sections(heading)(section).length === 0);
  return `${[others.join("").trim(), ...sections(heading)(from)].join("\n\n")}\n`;
}

/** Picks the lines that turn a crate's tests on or off. Those of a benchmark or an example do not. */
function cargoSwitches(text: string): string[] {
  return sections(/^\[+(?:package|lib|bin|workspace)\]/)(text).flatMap(lines(CARGO_SWITCHES));
}

function keys(names: string[]) {
  return (text: string) => Object.entries(manifestOf(text)).filter(([name]) => names.includes(name));
}

function lines(pattern: RegExp) {
  return (text: string) => text.split("\n").flatMap((line) => (pattern.test(line) ? line.trim() : []));
}

/** Picks the sections of a TOML or INI file whose heading matches. */
function sections(heading: RegExp) {
  return (text: string) =>
    text.split(/^(?=\[)/m).flatMap((section) => (heading.test(/^\[.*/.exec(section)?.[0] ?? "") ? section.trim() : []));
}

const manifestSchema = z.looseObject({ scripts: z.record(z.string(), z.string()).catch({}) });

/** Parses a package.json. One that is absent or broken reads as empty. */
export function manifestOf(text = ""): z.infer<typeof manifestSchema> {
  return manifestSchema.safeParse(parseJson(text.trim())).data ?? { scripts: {} };
}
