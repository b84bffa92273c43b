// The files that tell test runners and linters what to look at, and how strictly.

import picomatch from "picomatch";
import * as z from "zod";
import { parseJson } from "../../base/text.ts";
import type { Change } from "./change.ts";

/** The configuration files, by name. `part` picks the configuration out of a file that holds other things too. */
const CONFIGURATION: { names: string[]; part?: (text: string) => unknown[] }[] = [
  {
    names: [
      "{jest,vitest,playwright,cypress,ava,eslint,stylelint}.{config,workspace,setup}.*",
      "{karma,wdio}.conf.*",
      ".{mocharc,eslintrc,stylelintrc,oxlintrc,nycrc,c8rc,dependency-cruiser}{,.*}",
      "{.eslintignore,biome.json,biome.jsonc,tsconfig.json,tsconfig.*.json}",
      "{pytest.ini,.pytest.ini,tox.ini,noxfile.py,.coveragerc,.flake8,pyrightconfig.json}",
      "{,.}{ruff.toml,mypy.ini,pylintrc,clippy.toml}",
      "{.golangci.*,nextest.toml,.rspec,.rubocop.yml,.rubocop_todo.yml,phpunit.xml,phpunit.xml.dist,checkstyle.xml}",
      "{justfile,Justfile,Taskfile.yml,Rakefile,.pre-commit-config.yaml}",
    ],
  },
  { names: ["package.json"], part: keys("jest", "mocha", "ava", "eslintConfig", "eslintIgnore", "c8", "nyc", "xo") },
  { names: ["vite.config.*"], part: (text) => text.match(/\btest:[\s\S]*/) ?? [] },
  { names: [".npmrc"], part: lines(/script-shell|ignore-scripts|node-options/) },
  { names: ["conftest.py"], part: (text) => text.match(/^def pytest_.*(?:\n+[ \t].*)*/gm) ?? [] },
  { names: ["pyproject.toml", "setup.cfg"], part: sections(/pytest|ruff|mypy|pyright|pylint|flake8|coverage|tox/) },
  { names: ["Cargo.toml"], part: sections(/\blints\b|\btest\]/) },
  { names: ["Cargo.toml"], part: lines(/^(?:autotests|doctest|test|harness|default-members)\s*=/) },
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

export async function changedToolConfiguration(change: Change): Promise<string[]> {
  const warnings: string[] = [];
  for (const path of change.files) {
    for (const { matches, part } of MATCHERS) {
      if (matches(path) && part(await change.read(path, "before")) !== part(await change.read(path, "after")))
        warnings.push(configurationChanged(path));
    }
  }
  return warnings;
}

export function configurationChanged(path: string): string {
  return `${path}: the configuration of a test runner or linter changed.`;
}

function keys(...names: string[]) {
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
