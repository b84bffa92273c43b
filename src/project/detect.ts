// Works out a project's commands from its files. A command that might not work, or not end, is left out.
import type { Config, ProjectCommands } from "../workflow/config.ts";
import { folderAt } from "./folder.ts";
import { TOOLCHAINS, viaMake } from "./toolchains.ts";

/** When a file of one of these names changes, setup runs again. */
export const LOCK_FILES: string[] = [
  ...[
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
  ],
  ...["pyproject.toml", "uv.lock", "poetry.lock", "setup.py", "setup.cfg", "Pipfile.lock"],
  ...["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"],
  ...["go.mod", "go.sum", "Cargo.toml", "Cargo.lock", "Gemfile", "Gemfile.lock", "composer.json", "composer.lock"],
  ...["mix.lock", "pubspec.yaml", "pubspec.lock"],
];

/** Returns the commands that the files in the folder at `path` call for. With several languages, those of all. */
export function detectCommands(path: string): ProjectCommands {
  const folder = folderAt(path);
  const found = TOOLCHAINS.flatMap((detect) => detect(folder) ?? []);
  const make = viaMake(folder);
  const all = (kind: "setup" | "format") => found.flatMap((commands) => commands[kind] ?? []).join(" && ") || undefined;
  const checks = found.flatMap((commands) => commands.checks);
  // Beside a language's own files, a Makefile often wraps containers or an activated environment: it only fills gaps.
  return {
    setup: all("setup"),
    format: all("format") ?? make.format,
    checks: checks.length > 0 ? checks : make.checks,
  };
}

/** Returns the commands for the project in `folder`: those that ralph.yaml sets, and the detected ones for the rest. */
export function commandsFor(config: Pick<Config, keyof ProjectCommands>, folder: string): ProjectCommands {
  const detected = detectCommands(folder);
  return {
    setup: (config.setup ?? detected.setup) || undefined,
    format: (config.format ?? detected.format) || undefined,
    checks: config.checks ?? detected.checks,
  };
}
