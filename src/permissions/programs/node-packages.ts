// npm, pnpm, yarn and bun: the project's scripts, its installed binaries, and installing what it declares.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Context, interprets, type Program, runs, touches, unlisted, when } from "../effects.ts";
import { isInside, kindOf, upwardsFrom } from "../paths.ts";
import { each, leadingOptionsOf, optionsOf, rowOf } from "./options.ts";
import { isSupervisor, namedLikeShipping, runsFile, SUPERVISOR, works } from "./project-work.ts";
import { adds, harmless, installs, routine, shipping, subcommands, undeclared } from "./subcommands.ts";

const Names = z.record(z.string(), z.string()).catch({});
const Manifest = z.object({ scripts: Names, dependencies: Names, devDependencies: Names });

const BINARY_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin"];
const PACKAGE_OF_BINARY: Record<string, string> = { tsc: "typescript", biome: "@biomejs/biome" };
const WORKSPACE_OPTIONS = "-w --workspace -F --filter --loglevel --reporter";

function projectFolders({ cwd, scope }: Context): string[] {
  return [...upwardsFrom(cwd).filter((folder) => isInside(scope.worktree, folder)), scope.worktree];
}

function manifests(context: Context): z.infer<typeof Manifest>[] {
  return projectFolders(context).flatMap((folder) => {
    try {
      return [Manifest.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")))];
    } catch {
      return [];
    }
  });
}

/** Whether the project has installed this program, or declares the package of that name. */
export function isProjects(program: string, context: Context): boolean {
  const name = rowOf(PACKAGE_OF_BINARY, program) ?? program;
  return (
    projectFolders(context).some((folder) =>
      BINARY_FOLDERS.some((bin) => kindOf(join(folder, bin, program)) === "file"),
    ) || manifests(context).some((manifest) => rowOf({ ...manifest.dependencies, ...manifest.devDependencies }, name))
  );
}

/** A package manager works on the nearest package, which from the scratch folder is the operator's. */
function inPackage(program: Program): Program {
  return (args, context) => {
    const root = upwardsFrom(context.cwd).find((folder) => kindOf(join(folder, "package.json")));
    const strays = root && !isInside(context.scope.worktree, context.cwd) && isInside(context.scope.checkout, root);
    return [...(strays ? touches("work", root) : []), ...program(args, context)];
  };
}

const script: Program = inPackage((args, context) => {
  const [name, ...rest] = leadingOptionsOf(args, WORKSPACE_OPTIONS).operands;
  if (name === undefined) return [];
  if (isSupervisor(name)) return SUPERVISOR;
  return /\.[cm]?[jt]sx?$/.test(name)
    ? runsFile(name, rest, context)
    : [...namedLikeShipping(name), ...works(rest, context)];
});

const execute: Program = (args, context) => {
  const options = leadingOptionsOf(args, `-p --package -c --call ${WORKSPACE_OPTIONS}`);
  const [first, ...rest] = options.operands;
  const wanted = options.has("-p --package") ? options.values("-p --package") : options.operands.slice(0, 1);
  const missing = wanted.filter((name) => !isProjects(name, context) && !/^(node|\.\.?\/.*)$/.test(name));
  const binary = first?.replace(/^@[^/]+\//, "").replace(/@.*/, "");
  return [
    ...missing.flatMap((name) => undeclared(`${context.name} ${name}`)),
    ...options.values("-c --call").flatMap((line) => interprets(line)),
    ...(binary === undefined ? [] : runs([binary, ...(rest[0] === "--" ? rest.slice(1) : rest)])),
  ];
};

/** Unlike npm, the others take a script or an installed binary as a subcommand. */
const scriptOrBinary: Program = (args, context) => {
  const [name = ""] = args;
  const isScript = manifests(context).some(({ scripts }) => rowOf(scripts, name));
  if (!isScript && (isProjects(name, context) || isSupervisor(name) || name === "node")) return runs(args);
  // A workspace's scripts are not in the manifests above, so the usual names count too.
  const isUsual = /^(build|dev|lint|format|check|typecheck|test)\b|\.[cm]?[jt]sx?$/.test(name);
  return [...script(args, context), ...when(!isScript && !isUsual, unlisted(`${context.name} ${name}`))];
};

const install = inPackage(installs(`${WORKSPACE_OPTIONS} --omit --include`));

const COMMON: Record<string, Program> = {
  ...each("ls list ll why explain outdated view info show root bin prefix help query", harmless),
  ...each("test t start stop restart pack rebuild dedupe prune", inPackage(routine)),
  ...each("install i ci clean-install add", install),
  ...each("update up upgrade link create", adds),
  ...each("publish unpublish deprecate dist-tag deploy", shipping),
  ...each("exec x dlx", execute),
  ...each("run run-script", script),
  // Removing a dependency fetches nothing.
  ...each<Program>("uninstall remove rm", (args, context) =>
    install(
      args.filter((arg) => arg.startsWith("-")),
      context,
    ),
  ),
  audit: (args, context) => when(args.includes("fix"), adds(args, context)),
  version: (args, context) => when(optionsOf(args).operands.length > 0, shipping(args, context)),
  config: subcommands(each("get list ls", harmless)),
  pkg: subcommands({ get: harmless, ...each("set delete", inPackage(routine)) }),
};

const others = (folder: string, alone?: Program) =>
  subcommands(
    {
      ...COMMON,
      run: (args, context) => (args[0]?.startsWith("-") === false ? scriptOrBinary : script)(args, context),
      workspace: ([, ...rest]) => runs(["yarn", ...rest]),
    },
    { valued: "-F --filter --loglevel --reporter", folder, alone, otherwise: scriptOrBinary },
  );

export const NODE_PACKAGES: Record<string, Program> = {
  npm: subcommands(COMMON, { valued: WORKSPACE_OPTIONS, folder: "--prefix -C" }),
  pnpm: others("--dir -C"),
  yarn: others("--cwd", install),
  bun: others("--cwd"),
  ...each("npx pnpx bunx", execute),
};
