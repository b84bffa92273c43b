// The build tools that `init` knows, each with its usual commands.

import type { ProjectCommands } from "../../workflow/config.ts";
import { type Folder, justfileIn } from "../folder.ts";
import { go, python, rust, selfIgnoring, viaMake } from "../toolchains.ts";
import { nodeCommands } from "./node-checks.ts";

export interface BuildTool {
  manifest: RegExp;
  /** Matches a command that uses it. */
  programs: RegExp;
  commands(folder: Folder, path: string): ProjectCommands | undefined;
  /** Whether a manifest in a subfolder is built apart from one above it. */
  nests?: boolean;
  /** Whether it must first configure a build, without which CI's later steps cannot run. */
  configures?: boolean;
}

/** The commands of a tool that has the same checks in every project. */
const checking =
  (...checks: string[]) =>
  () => ({ checks });

/** Adds to a tool's commands that its output folders ignore themselves, unless the project ignores them. */
function building(folder: Folder, outputs: string[], checks: string[]): ProjectCommands {
  const unignored = outputs.filter((name) => !folder.ignores(name));
  return { setup: unignored.map(selfIgnoring).join(" && ") || undefined, checks };
}

/** Names a folder to build in. One that is there and not ignored may hold the project's own files. */
const outputOf = (folder: Folder) => (folder.has("build") && !folder.ignores("build") ? "_build" : "build");

export const CMAKE: BuildTool = {
  manifest: /^CMakeLists\.txt$/,
  programs: /\b(cmake|ctest)\b/,
  configures: true,
  commands(folder) {
    const out = outputOf(folder);
    const hasTests = /enable_testing|include *\( *CTest/i.test(folder.read("CMakeLists.txt"));
    const tests = hasTests ? [`ctest --test-dir ${out} --output-on-failure`] : [];
    return building(folder, [out], [`cmake -S . -B ${out} && cmake --build ${out}`, ...tests]);
  },
};

export const PYTHON: BuildTool = {
  manifest: /^(pyproject\.toml|setup\.py|setup\.cfg|requirements(-dev|-test)?\.txt)$/,
  programs: /\b(python[\d.]*|pytest|tox|nox|ruff|mypy|flake8|uv|poetry|coverage)\b/,
  commands: python,
  nests: true,
};

export const NODE: BuildTool = {
  manifest: /^package\.json$/,
  programs: /\b(np[mx]|pnpm|yarn|bunx?|node|turbo)\b/,
  commands: nodeCommands,
  nests: true,
};

export const TOOLS: BuildTool[] = [
  NODE,
  PYTHON,
  { manifest: /^go\.mod$/, programs: /\b(go|gofmt|gotestsum|golangci-lint)\b/, commands: go, nests: true },
  { manifest: /^Cargo\.toml$/, programs: /\bcargo\b/, commands: rust },
  {
    manifest: /^pom\.xml$/,
    programs: /\bmvnw?\b/,
    commands: (folder) => building(folder, ["target"], [`${folder.has("mvnw") ? "./mvnw" : "mvn"} -B verify`]),
  },
  {
    manifest: /^(build|settings)\.gradle(\.kts)?$/,
    programs: /\bgradlew?\b/,
    commands: (folder) =>
      building(folder, ["build", ".gradle"], [`${folder.has("gradlew") ? "./gradlew" : "gradle"} --no-daemon check`]),
  },
  CMAKE,
  {
    manifest: /^meson\.build$/,
    programs: /\b(meson|ninja)\b/,
    configures: true,
    commands: (folder) => ({
      checks: [`meson setup ${outputOf(folder)} && meson test -C ${outputOf(folder)} --print-errorlogs`],
    }),
  },
  {
    manifest: /^configure\.ac$/,
    programs: /\bautoreconf\b|\.\/configure\b/,
    configures: true,
    commands: (folder) => ({
      checks: [`autoreconf -i && ./configure && make${folder.has("Makefile.am") ? " check" : ""}`],
    }),
  },
  {
    manifest: /\.(slnx?|[cf]sproj)$/,
    programs: /\bdotnet\b/,
    commands: checking("dotnet build", "dotnet test --no-build"),
  },
  {
    manifest: /^Gemfile$/,
    programs: /\b(bundle|rake|rspec|rails|rubocop)\b/,
    commands(folder) {
      const minitest = folder.read("bin/rails") ? "bin/rails test" : "bundle exec rake test";
      const unitTests = folder.has("test") && folder.has("Rakefile") ? [minitest] : [];
      const tests = folder.has("spec") ? ["bundle exec rspec"] : unitTests;
      const checks = [...(folder.has(".rubocop.yml") ? ["bundle exec rubocop"] : []), ...tests];
      return checks.length > 0 ? { setup: "bundle install", checks } : undefined;
    },
  },
  {
    manifest: /^composer\.json$/,
    programs: /\b(composer|php\w*|pest)\b/,
    commands: (folder) => ({
      setup: "composer install --no-interaction",
      checks: ["phpunit.xml", "phpunit.xml.dist"].some(folder.has)
        ? [`vendor/bin/${folder.read("tests/Pest.php") ? "pest" : "phpunit"}`]
        : [],
    }),
  },
  { manifest: /^mix\.exs$/, programs: /\bmix\b/, commands: () => ({ setup: "mix deps.get", checks: ["mix test"] }) },
  {
    manifest: /^Package\.swift$/,
    programs: /\bswift\b/,
    commands: (folder) => ({ checks: [folder.has("Tests") ? "swift test" : "swift build"] }),
  },
  {
    manifest: /^pubspec\.yaml$/,
    programs: /\b(dart|flutter)\b/,
    commands(folder) {
      const tool = /sdk: *flutter/.test(folder.read("pubspec.yaml")) ? "flutter" : "dart";
      return { setup: `${tool} pub get`, checks: [`${tool} analyze`, ...(folder.has("test") ? [`${tool} test`] : [])] };
    },
  },
  {
    manifest: /^build\.zig$/,
    programs: /\bzig\b/,
    commands: (folder) => ({
      checks: [folder.read("build.zig").includes('step("test"') ? "zig build test" : "zig build"],
    }),
  },
  {
    manifest: /^deno\.jsonc?$/,
    programs: /\bdeno\b/,
    commands: checking("deno lint", "deno test -A --permit-no-files"),
  },
  { manifest: /^build\.sbt$/, programs: /\bsbt\b/, commands: checking("sbt -batch test") },
];

/** These may wrap any of the others, so they count only where none of those has a check. */
export const WRAPPERS: BuildTool[] = [
  { manifest: /^(GNUm|[Mm])akefile$/, programs: /\bmake\b/, commands: viaMake },
  {
    manifest: /^[Jj]ustfile$/,
    programs: /\bjust\b/,
    commands(folder) {
      const recipes = justfileIn(folder);
      return {
        checks: ["lint", "check", "test"]
          .filter((name) => new RegExp(`^@?${name}:`, "m").test(recipes))
          .map((name) => `just ${name}`),
      };
    },
  },
  { manifest: /^(MODULE\.bazel|WORKSPACE(\.bazel)?)$/, programs: /\bbazel/, commands: checking("bazel test //...") },
];

/** Whether a command uses one of the tools that build a single language. */
export function usesKnownTool(command: string): boolean {
  return TOOLS.some(({ programs }) => programs.test(command));
}
