// npm, pnpm, yarn and bun: the project's scripts, its installed binaries, and installing what it declares.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { unlessItFails } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import {
  asks,
  type Context,
  type Effect,
  interprets,
  type Program,
  runs,
  touches,
  unlisted,
  when,
} from "../effects.ts";
import { kindOf, upwardsFrom } from "../paths.ts";
import { each, leadingOptionsOf, list, optionsOf, rowOf } from "./options.ts";
import { isSupervisor, namedLikeShipping, runsFile, runsProjectCode, SUPERVISOR } from "./project-work.ts";
import { adds, harmless, installs, publishes, routine, subcommands } from "./subcommands.ts";

const Names = z.record(z.string(), z.string()).catch({});
const Manifest = z.object({ scripts: Names, dependencies: Names, devDependencies: Names });

const BINARY_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin"];
const PACKAGE_OF_BINARY: Record<string, string> = { tsc: "typescript", biome: "@biomejs/biome" };
const WORKSPACE_OPTIONS = "-w --workspace -F --filter --loglevel --reporter";

function projectFolders({ cwd, scope }: Context): string[] {
  return [...upwardsFrom(cwd).filter((folder) => isInside(scope.worktree, folder)), scope.worktree];
}

/** The scripts and dependencies in a folder's package.json, or undefined if it has none that can be read. */
export function manifestIn(folder: string): z.infer<typeof Manifest> | undefined {
  // Trimming drops a byte order mark, as npm does.
  return unlessItFails(() => Manifest.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trim())));
}

function manifests(context: Context): z.infer<typeof Manifest>[] {
  return projectFolders(context).flatMap((folder) => manifestIn(folder) ?? []);
}

function isDeclared(name: string, context: Context): boolean {
  return manifests(context).some((each) => rowOf({ ...each.dependencies, ...each.devDependencies }, name));
}

/** Whether the project has installed this program, or declares the package of that name. */
export function isProvided(program: string, context: Context): boolean {
  const places = projectFolders(context).flatMap((folder) => BINARY_FOLDERS.map((bin) => join(folder, bin, program)));
  return (
    places.some((path) => kindOf(path) === "file") || isDeclared(rowOf(PACKAGE_OF_BINARY, program) ?? program, context)
  );
}

/** Adds to a program the effect of working on the nearest package, which outside the worktree may be the operator's. */
function inPackage(program: Program): Program {
  return (args, context) => {
    const root = upwardsFrom(context.cwd).find((folder) => kindOf(join(folder, "package.json")));
    const strays = root && !isInside(context.scope.worktree, context.cwd) && isInside(context.scope.checkout, root);
    return [...(strays ? touches("work", root) : []), ...program(args, context)];
  };
}

function bodiesOf(name: string, context: Context): Effect[] {
  const scripts = manifests(context)[0]?.scripts ?? {};
  return [`pre${name}`, name, `post${name}`].flatMap((each) => {
    const text = rowOf(scripts, each);
    return text === undefined ? [] : [{ kind: "own-script", name: each, text }];
  });
}

const script: Program = inPackage((args, context) => {
  const [name, ...rest] = leadingOptionsOf(args, WORKSPACE_OPTIONS).operands;
  if (name === undefined) return [];
  if (isSupervisor(name)) return SUPERVISOR;
  return /\.[cm]?[jt]sx?$/.test(name)
    ? runsFile(name, rest, context)
    : [...namedLikeShipping(name), ...bodiesOf(name, context), ...runsProjectCode(rest, context)];
});

const execute: Program = (args, context) => {
  const options = leadingOptionsOf(args, `-p --package -c --call ${WORKSPACE_OPTIONS}`);
  const [first, ...rest] = options.operands;
  const wanted = options.has("-p --package") ? options.values("-p --package") : options.operands.slice(0, 1);
  const missing = wanted.filter((name) => !isProvided(name, context) && !/^(node|\.\.?\/.*)$/.test(name));
  const binary = first?.replace(/^@[^/]+\//, "").replace(/@.*/, "");
  return [
    ...missing.flatMap((name) =>
      asks(
        "unlisted",
        `The project does not declare \`${name}\`, so it would be downloaded; use the tools that it has.`,
      ),
    ),
    ...options.values("-c --call").flatMap((line) => interprets(line)),
    ...(binary === undefined ? [] : runs([binary, ...(rest[0] === "--" ? rest.slice(1) : rest)])),
  ];
};

/** Models a script or an installed binary given as a subcommand, which pnpm, yarn and bun accept and npm does not. */
const scriptOrBinary: Program = (args, context) => {
  const [name = ""] = args;
  const isScript = manifests(context).some(({ scripts }) => rowOf(scripts, name));
  if (!isScript && (isProvided(name, context) || isSupervisor(name) || name === "node")) return runs(args);
  // A workspace's scripts are not in the manifests above, so the usual names count too.
  const isUsual = /^(build|dev|lint|format|check|typecheck|test)\b|\.[cm]?[jt]sx?$/.test(name);
  return [...script(args, context), ...when(!isScript && !isUsual, unlisted(`${context.name} ${name}`))];
};

/** Models installing. Naming a package that is already declared adds nothing. */
const install = inPackage((args, context) => {
  const valued = `${WORKSPACE_OPTIONS} --omit --include`;
  const remaining = args.filter((arg, at) => !isDeclared(arg, context) || list(valued).includes(args[at - 1] ?? ""));
  return installs(valued)(remaining, context);
});

const COMMON: Record<string, Program> = {
  ...each("ls list ll why explain outdated view info show root bin prefix help query", harmless),
  ...each("pack rebuild dedupe prune", inPackage(routine)),
  ...each<Program>("test t", (args, context) => script(["test", ...args], context)),
  start: (args, context) => script(["start", ...args], context),
  init: (args, context) => (optionsOf(args).operands.length > 0 ? adds : routine)(args, context),
  ...each("install i ci clean-install add", install),
  ...each("update up upgrade link create", adds),
  ...each("publish unpublish deprecate dist-tag deploy", publishes),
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
  version: (args, context) => when(optionsOf(args).operands.length > 0, publishes(args, context)),
  config: subcommands(each("get list ls", harmless)),
  pkg: subcommands({ get: harmless, ...each("set delete", inPackage(routine)) }),
};

/** Models pnpm, yarn or bun. `folder` names its options for a folder, and `alone` is what it does with no subcommand. */
const packageManager = (folder: string, alone?: Program) =>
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
  pnpm: packageManager("--dir -C"),
  yarn: packageManager("--cwd", install),
  bun: packageManager("--cwd"),
  ...each("npx pnpx bunx", execute),
};
