// What each kind of project needs run. Whatever setup creates must be something that git ignores.

import * as z from "zod";
import { parseJson } from "../base/text.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import { type Folder, makefileIn } from "./folder.ts";

export const TOOLCHAINS: ((folder: Folder) => ProjectCommands | undefined)[] = [node, python, go, rust];

const NPM = { name: "npm", install: "npm ci" };
const NODE_MANAGERS = [
  { lock: "pnpm-lock.yaml", name: "pnpm", install: "pnpm install --frozen-lockfile" },
  { lock: "yarn.lock", name: "yarn", install: "yarn install --frozen-lockfile" },
  { lock: "bun.lock", name: "bun", install: "bun install --frozen-lockfile" },
  { lock: "bun.lockb", name: "bun", install: "bun install --frozen-lockfile" },
  { lock: "package-lock.json", ...NPM },
  { lock: "npm-shrinkwrap.json", ...NPM },
];
const INSTALL_WITHOUT_LOCK: Record<string, string> = {
  npm: "npm install --no-package-lock",
  pnpm: "pnpm install --no-lockfile",
  yarn: "yarn install --no-lockfile",
  bun: "bun install --no-save",
};

/** An entry that is no text, such as a comment written as a list, reads as empty. */
const table = z.record(z.string(), z.string().catch("")).catch({});
const manifestSchema = z.object({
  name: z.string().catch(""),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z.unknown().optional(),
  packageManager: z.string().catch(""),
});

/** npm's placeholder, and scripts that wait for changes or for a person. */
export const NEVER_PASSES =
  /no test specified|--watch(All)?(?![\w-]|[= ]false)|\b(nodemon|cypress open|vitest (watch|dev))\b|--ui\b|\b(tsc|mocha|ava)\b[^&|;]* -w\b/;
/** Test commands that watch by default, unless CI is set. */
const WATCHES_OUTSIDE_CI = /\b(react-scripts|craco|react-app-rewired) test\b/;

/** Reads a Node project's manifest, and works out its package manager. */
export function nodeProject(folder: Folder) {
  if (!folder.has("package.json")) return undefined;
  const manifest = manifestSchema.safeParse(parseJson(folder.read("package.json"))).data;
  if (!manifest) return undefined;
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(manifest.packageManager)?.[1];
  const locked = NODE_MANAGERS.find(({ lock, name }) => folder.has(lock) && name === (declared ?? name));
  return { ...manifest, locked, manager: locked?.name ?? declared ?? "npm" };
}

/** Returns the command that runs a package's script, and keeps it from watching for changes. */
export function scriptCommand(manager: string, name: string, script = ""): string {
  const command = name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`;
  if (/\bng test\b(?!.*watch)/.test(script)) return `${command}${manager === "npm" ? " --" : ""} --watch=false`;
  return WATCHES_OUTSIDE_CI.test(script) ? `CI=true ${command}` : command;
}

export function node(folder: Folder): ProjectCommands | undefined {
  const project = nodeProject(folder);
  if (!project) return undefined;
  const { scripts, dependencies, devDependencies, optionalDependencies, workspaces, packageManager, locked, manager } =
    project;

  const needsInstall =
    Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies }).length > 0 ||
    workspaces !== undefined ||
    folder.has("pnpm-workspace.yaml");
  const isModernYarn = manager === "yarn" && (folder.has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(packageManager));
  const install = isModernYarn ? "yarn install --immutable" : (locked?.install ?? INSTALL_WITHOUT_LOCK[manager]);

  const usable = (...names: string[]) =>
    names.find((name) => scripts[name]?.trim() && !NEVER_PASSES.test(scripts[name]));
  const run = (name: string) => scriptCommand(manager, name, scripts[name]);
  const rewrites = (name: string) => /--(fix|write)\b/.test(scripts[name] ?? "");
  const format = ["format", "fmt", "format:write", "format:fix"].find(
    (name) => usable(name) && !/--(check|list-different)\b/.test(scripts[name] ?? ""),
  );
  const checks = [usable("lint"), usable("typecheck", "type-check"), usable("test", "test:ci", "test:run")];
  return {
    setup: needsInstall && install ? thenIgnoring(folder, "node_modules", install) : undefined,
    format: format && run(format),
    checks: checks.flatMap((name) => (name && !rewrites(name) ? run(name) : [])),
  };
}

const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];

export function python(folder: Folder): ProjectCommands | undefined {
  const requirements = REQUIREMENTS.filter(folder.has);
  const manifests = [...requirements, "pyproject.toml", "setup.py", "setup.cfg"].filter(folder.has);
  const testFiles = [".", "tests", "test"].flatMap((name) =>
    folder.list(name).flatMap((file) => (/^test_.*\.py$|_test\.py$/.test(file) ? `${name}/${file}` : [])),
  );
  if (manifests.length === 0 && testFiles.length === 0) return undefined;

  const declared = manifests.map(folder.read).join("\n");
  const declares = (tool: string) => namesPackage(declared, tool);
  const isUnittest = testFiles.length > 0 && testFiles.every((file) => /\bTestCase\b/.test(folder.read(file)));
  const mentionsPytest = /pytest/.test(declared) || folder.has("pytest.ini") || folder.has("conftest.py");
  const hasTests =
    testFiles.length > 0 || (mentionsPytest && ["tests", "test"].some((name) => folder.list(name).length > 0));
  const usesPytest = hasTests && (mentionsPytest || !isUnittest);
  const lacksPytest = usesPytest && !declares("pytest");
  const { setup, interpreter } = pythonEnvironment(folder, requirements, { usesPytest, lacksPytest });

  // Without -B, every run would leave __pycache__ folders for git to find.
  const run = `${interpreter}${folder.ignores("__pycache__") ? "" : " -B"} -m`;
  const start = testFiles[0]?.split("/")[0] ?? ".";
  const unittest = start === "." ? `${run} unittest` : `${run} unittest discover -s ${start}`;
  const configures = (pattern: RegExp) => pattern.test(declared + folder.read(".pre-commit-config.yaml"));
  const ruffFormats = declares("ruff") && configures(/\[tool\.ruff\.format\]|ruff-format/);
  const formatter = declares("black") ? "black ." : ruffFormats ? "ruff format ." : undefined;
  return {
    setup,
    format: setup && formatter && `${run} ${formatter}`,
    checks: hasTests ? [usesPytest ? `${run} pytest` : unittest] : [],
  };
}

/** Whether the text of Python's manifests, or an install command, names a package. */
export function namesPackage(text: string, name: string): boolean {
  return new RegExp(`(^|["' ])${name}(?![\\w.-])`, "m").test(text);
}

/** Returns the command that installs a Python project, if it needs one, and the command that then starts its Python. */
function pythonEnvironment(
  folder: Folder,
  requirements: string[],
  { usesPytest, lacksPytest }: { usesPytest: boolean; lacksPytest: boolean },
): { setup?: string; interpreter: string } {
  const pyproject = folder.read("pyproject.toml");
  const optional = /^\[project\.optional-dependencies\]([\s\S]*?)(?=^\[|(?![\s\S]))/m.exec(pyproject)?.[1] ?? "";
  const extras = [...optional.matchAll(/^(dev|tests?|testing)\s*=/gm)].map(([, name]) => name);
  if (folder.has("uv.lock")) {
    const setup = ["uv sync --frozen", ...extras.map((name) => `--extra ${name}`)].join(" ");
    return { setup, interpreter: `uv run --no-sync${lacksPytest ? " --with pytest" : ""} python` };
  }
  if (folder.has("poetry.lock")) {
    const setup = `poetry install --no-interaction${lacksPytest ? " && poetry run pip install pytest" : ""}`;
    return { setup, interpreter: "poetry run python" };
  }

  const isPackage = /^\[(build-system|project)\]/m.test(pyproject) || folder.has("setup.py");
  const needsInstall = /^(dependencies\s*=\s*\[\s*["'#]|\[tool\.poetry\])/m.test(pyproject) || folder.has("setup.py");
  const installsItself = isPackage && (needsInstall || extras.length > 0 || folder.has("src"));
  const packages = [
    ...requirements.map((file) => `-r ${file}`),
    ...(installsItself ? [extras.length > 0 ? `-e '.[${extras.join(",")}]'` : "-e ."] : []),
    ...(usesPytest ? ["pytest"] : []),
  ];
  if (packages.length === 0) return { interpreter: "python3" };
  const steps = [thenIgnoring(folder, ".venv", "python3 -m venv .venv"), `.venv/bin/pip install ${packages.join(" ")}`];
  // setuptools leaves its metadata beside the source.
  if (installsItself && !folder.ignores("*.egg-info"))
    steps.push(`for d in *.egg-info src/*.egg-info; do [ ! -d "$d" ] || echo '*' > "$d/.gitignore"; done`);
  return { setup: steps.join(" && "), interpreter: ".venv/bin/python" };
}

export function go(folder: Folder): ProjectCommands | undefined {
  if (!folder.has("go.mod")) return undefined;
  const setup = folder.has("go.sum") && !folder.has("vendor") ? "go mod download" : undefined;
  return { setup, format: "go fmt ./...", checks: ["go test ./..."] };
}

export function rust(folder: Folder): ProjectCommands | undefined {
  if (!folder.has("Cargo.toml")) return undefined;
  const steps = [
    ...(folder.has("Cargo.lock") ? ["cargo fetch --locked"] : []),
    ...(folder.ignores("target") ? [] : [selfIgnoring("target")]),
  ];
  return {
    setup: steps.join(" && ") || undefined,
    format: folder.has("rustfmt.toml") || folder.has(".rustfmt.toml") ? "cargo fmt" : undefined,
    checks: [/^\[workspace\]/m.test(folder.read("Cargo.toml")) ? "cargo test --workspace" : "cargo test"],
  };
}

/** The format and check commands that the project's Makefile has targets for. */
export function viaMake(folder: Folder): ProjectCommands {
  const targets = [...makefileIn(folder).matchAll(/^([\w -]+)::?(?![:=])/gm)].flatMap(([, names = ""]) =>
    names.split(" "),
  );
  const first = (...names: string[]) => names.filter((name) => targets.includes(name)).map((name) => `make ${name}`)[0];
  return {
    format: first("format", "fmt"),
    checks: [first("lint"), first("test", "check", "tests")].filter((command) => command !== undefined),
  };
}

/** Extends a command that fills the folder `name`, so that the folder ignores itself unless the project ignores it. */
function thenIgnoring(folder: Folder, name: string, command: string): string {
  return folder.ignores(name) ? command : `${command} && ${selfIgnoring(name)}`;
}

/** Returns the command that makes a folder which git ignores. */
export function selfIgnoring(name: string): string {
  return `mkdir -p ${name} && echo '*' > ${name}/.gitignore`;
}
