// What a repository lacks for unattended work, as far as its files tell.
import { basename, join } from "node:path";
import { covers } from "../../base/globs.ts";
import { readProse } from "../../base/yaml/source.ts";
import { commandsFor } from "../../project/detect.ts";
import type { Config } from "../../workflow/config.ts";
import type { KeyedStory } from "./proposals.ts";

/** The questions that can be asked of a repository's files. */
interface Signs {
  has(...globs: string[]): boolean;
  /** Whether a tracked file that one of these globs matches, or else a check, holds the pattern. */
  says(pattern: RegExp, ...globs: string[]): boolean;
  testPaths: string[];
}

const CI_FILES = [
  ".{github,gitea,forgejo}/workflows/*.{yml,yaml}",
  "{.circleci,.buildkite,.woodpecker,.teamcity,.semaphore,.ci}/**",
  "{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,azure-pipelines,bitbucket-pipelines,cloudbuild,buildspec,appveyor}.{yml,yaml}",
  "**/Jenkinsfile",
];
const LINTER_FILES = [
  "**/{.eslintrc*,eslint.config.*,biome.json*,.oxlintrc*,.stylelintrc*,ruff.toml,.ruff.toml,.flake8,.pylintrc,pylintrc}",
  "**/{.golangci.*,clippy.toml,.clippy.toml,.rubocop.yml,.standard.yml,phpstan.neon*,phpcs.xml*,psalm.xml,.credo.exs}",
  "**/{.swiftlint.yml,.clang-tidy,checkstyle.xml,detekt.yml,analysis_options.yaml,.shellcheckrc}",
];
const MANIFESTS = [
  "**/{package.json,composer.json,pyproject.toml,setup.cfg,tox.ini,Gemfile,pom.xml,build.gradle*}",
  "{Makefile,justfile,.pre-commit-config.yaml}",
];
const LINTER =
  /\b((es|ts|ox|py|style|swift|kt)?lint|biome|ruff|flake8|clippy|go vet|staticcheck|rubocop|phpstan|checkstyle|detekt|shellcheck)\b/i;

const GAPS: (KeyedStory & { isFilled(signs: Signs): boolean })[] = [
  {
    key: "tests",
    title: "Add a test suite",
    description: "The repository has no tests, so nothing verifies a change.",
    acceptance: [
      "One command runs the tests without asking or watching, and fails if one fails",
      "The project's main behaviour has tests",
    ],
    complexity: "medium",
    isFilled: ({ has, says, testPaths }) => has(...testPaths) || says(/#\[(cfg\(test\)|test)\]/, "**/*.rs"),
  },
  {
    key: "linter",
    title: "Add a linter",
    description: "The repository has no linter, so reviews must catch what a tool would.",
    acceptance: ["One command lints the code, and fails on a finding", "The code passes it"],
    complexity: "low",
    isFilled: ({ has, says }) => has(...LINTER_FILES) || says(LINTER, ...MANIFESTS, ...CI_FILES),
  },
  {
    key: "ci",
    title: "Run the checks in CI",
    description: "The repository has no CI, so nothing checks what is pushed.",
    acceptance: ["Each push and pull request runs the project's tests and linter"],
    complexity: "low",
    requires: ["tests", "linter"],
    isFilled: ({ has }) => has(...CI_FILES),
  },
];

export const GAP_KEYS = GAPS.map(({ key }) => key);

/**
 * A story for each of tests, a linter and CI that the repository lacks. `files` are those that git tracks under `root`.
 */
export function gapsIn(root: string, files: string[], config: Config): KeyedStory[] {
  const matching = (globs: string[]) => {
    const matches = (file: string) => covers(globs, file) && !covers(config.generatedPaths, file);
    return files.filter((file) => matches(file) && basename(file) !== ".gitkeep");
  };
  const { checks } = commandsFor(config, join(root, config.folder));
  const signs: Signs = {
    testPaths: config.testPaths,
    has: (...globs) => matching(globs).length > 0,
    says: (pattern, ...globs) =>
      checks.some((check) => pattern.test(check)) ||
      matching(globs).some((file) => pattern.test(readProse(join(root, file)) ?? "")),
  };
  return GAPS.flatMap(({ isFilled, ...story }) => (isFilled(signs) ? [] : story));
}
