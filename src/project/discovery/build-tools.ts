// The build tools that `init` knows, and the parts of a project that they build.

import { join } from "node:path";
import { isInside } from "../../base/files.ts";
import type { ProjectCommands } from "../../workflow/config.ts";
import { folderAt } from "../detect.ts";
import { type Folder, go, python, rust, selfIgnoring, viaMake } from "../toolchains.ts";
import { nodeCommands } from "./node-checks.ts";
import { foldersIn, membersOf } from "./scripts.ts";

/** A folder that one tool builds. Its commands run there. */
export interface Part extends ProjectCommands {
  /** From the project's root. */
  folder: string;
  /** The file that shows it, from the project's root. */
  source: string;
  tool: BuildTool;
}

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

const DEEPEST = 2;
/** Folders whose manifests are not the project's own work. */
const NOT_A_PART =
  /(^|\/)(vendor|third[_-]?party|extern(al)?|deps|examples?|samples?|demos?|docs?|website|templates?|fixtures?|testdata|tests?|e2e|bench\w*|fuzz|tools|scripts|dist|build|target|venv|ios|android)(\/|$)/i;

const checking =
  (...checks: string[]) =>
  () => ({ checks });

/** Adds to a tool's commands that its output folders ignore themselves, unless the project ignores them. */
function building(folder: Folder, outputs: string[], checks: string[]): ProjectCommands {
  return {
    setup:
      outputs
        .filter((name) => !folder.ignores(name))
        .map(selfIgnoring)
        .join(" && ") || undefined,
    checks,
  };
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

const TOOLS: BuildTool[] = [
  {
    manifest: /^package\.json$/,
    programs: /\b(np[mx]|pnpm|yarn|bunx?|node|turbo)\b/,
    commands: nodeCommands,
    nests: true,
  },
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
      const tests = folder.has("spec")
        ? ["bundle exec rspec"]
        : folder.has("test") && folder.has("Rakefile")
          ? [minitest]
          : [];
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
const WRAPPERS: BuildTool[] = [
  { manifest: /^(GNUm|[Mm])akefile$/, programs: /\bmake\b/, commands: viaMake },
  {
    manifest: /^[Jj]ustfile$/,
    programs: /\bjust\b/,
    commands(folder) {
      const recipes = folder.read("justfile") || folder.read("Justfile");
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

/** Finds the parts of the project at `root`: at its top, and in its subfolders. */
export function partsOf(root: string): Part[] {
  const parts: Part[] = [];
  for (const folder of [".", ...foldersIn(root, DEEPEST).filter((each) => !NOT_A_PART.test(each))]) {
    const path = join(root, folder);
    const around = parts.filter((part) => part.folder === "." || isInside(part.folder, folder));
    // A workspace's own checks cover its packages, and those that it leaves out are no part of the project.
    const isMember = (tool: BuildTool) =>
      tool.commands === nodeCommands &&
      !folderAt(path)
        .list(".")
        .some((name) => /lock/.test(name)) &&
      around.some((part) => membersOf(join(root, part.folder)).length > 0);
    const found = partsIn(root, folder, TOOLS).filter(
      ({ tool }) => !isMember(tool) && (tool.nests || !around.some((part) => part.tool === tool)),
    );
    // Maven and Gradle, or CMake and Meson, side by side are two ways to build the same code.
    const own = found.filter(
      ({ source }) =>
        !found.some((other) => ALTERNATIVES.some(([first, second]) => first.test(other.source) && second.test(source))),
    );
    const hasChecks = [...around, ...own].some(({ checks }) => checks.length > 0);
    parts.push(
      ...own,
      ...(hasChecks
        ? []
        : partsIn(root, folder, WRAPPERS)
            .filter(({ checks }) => checks.length > 0)
            .slice(0, 1)),
    );
  }
  return parts;
}

const ALTERNATIVES: [preferred: RegExp, other: RegExp][] = [
  [/pom\.xml$/, /\.gradle(\.kts)?$/],
  [/CMakeLists\.txt$/, /(meson\.build|Package\.swift|build\.zig)$/],
  [/(CMakeLists\.txt|meson\.build)$/, /configure\.ac$/],
];

function partsIn(root: string, folder: string, tools: BuildTool[]): Part[] {
  const path = join(root, folder);
  const opened = folderAt(path, root);
  return tools.flatMap((tool) => {
    // Python needs no manifest at the top, where its tests show it.
    const manifest = opened.list(".").find((name) => tool.manifest.test(name));
    const commands = manifest || (folder === "." && tool === PYTHON) ? tool.commands(opened, path) : undefined;
    return commands ? { ...commands, folder, source: manifest ? join(folder, manifest) : "its test files", tool } : [];
  });
}
