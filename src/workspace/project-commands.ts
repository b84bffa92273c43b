// The project's own commands, run by the loop in a worktree: setup and format, and any one command.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { aroundFirstError, listing, plain } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { checkpoint, withTemporaryChanges } from "../git/checkpoint.ts";
import { literal, lstatOf } from "../git/git.ts";
import { adoptUntracked } from "../git/untracked.ts";
import type { CommandResult, TemporaryFolder } from "../process/shell.ts";
import { commandsFor, LOCK_FILES } from "../project/detect.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import type { CommandKind } from "../workflow/event.ts";
import { versionOfCopies } from "./copy.ts";
import { noteInstallation } from "./installation.ts";
import { withStoryShell } from "./story-shell.ts";
import { cachesIn, linksIntoCheckout, untrackedIn } from "./untracked-files.ts";
import { type CommandContext, projectFolderOf, type Settings } from "./workspace.ts";

export interface Failure {
  command: string;
  /** The command, how it ended, and the relevant output. */
  account: string;
  output: string;
  /** All that it printed. */
  log: string;
}

type SetupContext = Pick<CommandContext, "worktree" | "owner" | "settings">;

const OUTPUT_IN_FEEDBACK = 4000;
/** What installers read besides their lock files, and what a program reads although its command does not name it. */
const READ_ON_INSTALL = [
  ...["patches/*.patch", "*.prisma", ".npmrc", ".yarnrc*", "pnpm-workspace.yaml", "deno.json*", "deno.lock"],
  ...["requirements*.txt", "requirements/*.txt", "Pipfile", "pdm.lock", "pixi.lock", "environment.y*ml", "*.gemspec"],
  ...["pom.xml", "*.gradle", "*.gradle.kts", "libs.versions.toml", "*.csproj", "packages.lock.json", "mix.exs"],
  ...["Podfile.lock", "Package.resolved", "flake.lock", ".nvmrc", ".*-version", ".tool-versions", "mise.toml"],
];
const READ_BY = new Map([
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile"]],
]);

/** Returns the commands of the operator's checkout. Only while that has no checks do the worktree's own count. */
export function commandsIn({ worktree, settings }: Pick<CommandContext, "worktree" | "settings">): ProjectCommands {
  const { commands, config } = settings();
  return commands.checks.length === 0 ? commandsFor(config, join(worktree.path, config.folder)) : commands;
}

/** Runs one command in the worktree, with a temporary folder of its own, and shows it and its output as events. */
export async function runCommand(context: CommandContext, kind: CommandKind, command: string): Promise<CommandResult> {
  const { worktree, shownAt = worktree.path, settings, signal, emit, afterCommand } = context;
  const story = worktree.branch;
  const startedAt = Date.now();
  let temporary: TemporaryFolder | undefined;
  let ok = false;
  emit({ type: "check.start", story, kind, command });
  try {
    const result = await withStoryShell(context, (shell) => {
      // A sandbox brings such a folder. What setup puts in the machine's, such as a tool, may be meant to last.
      if (!shell.confinement && command !== settings().commands.setup) temporary = worktree.git.shell.temporaryFolder();
      return shell.run(command, {
        cwd: projectFolderOf(context),
        env: temporary ? { TMPDIR: temporary.path, TMP: temporary.path, TEMP: temporary.path } : {},
        timeout: settings().config.limits.command,
        signal,
        onOutput: (text) => emit({ type: "check.output", story, text }),
      });
    });
    ok = result.ok;
    return { ...result, output: result.output.split(worktree.path).join(shownAt) };
  } finally {
    temporary?.remove();
    emit({ type: "check.end", story, kind, command, ok, ms: Date.now() - startedAt });
    await afterCommand?.();
  }
}

/** Runs `teardown` in a worktree that is given up, even while the loop stops. A failure is told, and holds nothing up. */
export async function tearDown(context: Omit<CommandContext, "signal">): Promise<void> {
  const { teardown } = context.settings().config;
  if (!teardown) return;
  const result = await runCommand({ ...context, signal: new AbortController().signal }, "teardown", teardown);
  if (result.ok) return;
  const text = `What setup made outside the worktree may be left over, since ${failureOf(teardown, result).account}`;
  context.emit({ type: "notice", level: "warning", story: context.owner.story, text });
}

/** Describes a command that has failed. */
export function failureOf(command: string, { timedOut, code, output, ms }: CommandResult): Failure {
  const ending = timedOut
    ? `was stopped after ${formatDuration(ms)} (limits.command)`
    : `failed with exit code ${code}`;
  const said = aroundFirstError(plain(output).trim(), OUTPUT_IN_FEEDBACK);
  return {
    command,
    output: said,
    log: output,
    account: `\`${command}\` ${ending}${said ? `:\n\n${said}` : ", and printed nothing."}`,
  };
}

/** Returns a text that changes with the command of `setup`, the lock files, the files that it reads, and a story that it serves alone. */
export async function inputsOfSetup(context: SetupContext): Promise<string> {
  const { worktree, owner } = context;
  const { setup } = commandsIn(context);
  if (!setup) return "";
  const words = setup.split(/[\s;&|()<>"'=]+/).flatMap((word) => READ_BY.get(word) ?? word);
  const named = words
    .flatMap((word) => (/^(?!\/|.*\.\.)./.test(word) ? join(context.settings().config.folder, word) : []))
    .filter((path) => lstatOf(join(worktree.path, path))?.isFile());
  const paths = [...[...LOCK_FILES, ...READ_ON_INSTALL].map((name) => `:(glob)**/${name}`), ...named.map(literal)];
  const files = await worktree.git.run(["ls-files", "--stage", "--", ...paths]);
  return [setup, files, ...(isPerStory(setup, context.settings()) ? [owner.story] : [])].join("\n");
}

/** Whether `setup` may write down where one story's database is, which that story's teardown drops. */
export function isPerStory(setup: string, { config }: Settings): boolean {
  return setup.includes("RALPH_STORY") || Boolean(config.teardown);
}

/** Adds to those inputs what may differ for another story, or in a later loop: the `copy` files, the tools and the sandbox. */
export async function needsOfSetup(context: SetupContext): Promise<string> {
  const { worktree, owner, settings } = context;
  const { on } = await owner.sandbox.status();
  const { copy, folder } = settings().config;
  const place = [worktree.path, folder, worktree.git.shell.env.PATH, process.version, on];
  return [await inputsOfSetup(context), versionOfCopies(worktree, copy), ...place].join("\n");
}

/** Runs `setup`, if there is one. It fails too if it links to the operator's code, which would then be checked instead. */
export async function runSetup(context: CommandContext, kind: CommandKind = "setup"): Promise<Failure | undefined> {
  const { worktree } = context;
  const { setup } = commandsIn(context);
  if (!setup) return undefined;
  const result = await runCommand(context, kind, setup);
  if (!result.ok) return failureOf(setup, result);
  const links = [...(await untrackedIn(worktree))].flatMap(([path, stats]) => (stats.isSymbolicLink() ? path : []));
  const astray = linksIntoCheckout(worktree, links);
  if (astray.length === 0) return undefined;
  const output = `It links ${listing(astray)} to ${worktree.repository.root}, so the checks would run the code there and not the story's. Install in the worktree instead, or list the folder under \`copy\`.`;
  return { command: setup, account: `\`${setup}\` cannot be used. ${output}`, output, log: output };
}

/** Runs `setup` in a worktree where agents or hooks work, unless it has already succeeded there with the same inputs. */
export async function setUp(context: CommandContext): Promise<Failure | undefined> {
  const { worktree } = context;
  const { untouched } = worktree;
  const setUpFor = await inputsOfSetup(context);
  if (!setUpFor || worktree.notes.setUpFor === setUpFor) return undefined;

  const failure = await withTemporaryChanges(worktree, async () => {
    worktree.note({ setUpFor: undefined });
    const failure = await runSetup(context);
    const generated = await adoptUntracked(worktree);
    if (generated.length > 0) {
      const text = `Setup made ${generated.slice(0, 5).join(", ")}, which git does not ignore. It will not be committed.`;
      context.emit({ type: "notice", level: "info", story: worktree.branch, text });
    }
    if (!failure) worktree.note({ setUpFor, preparedAt: Date.now() });
    return failure;
  });
  if (!failure && untouched?.commit === (await worktree.head()))
    await noteInstallation(worktree, { ...untouched, use: "story" }, (await cachesIn(worktree)).length > 0);
  return failure;
}

/** Runs the formatter, keeps what it does to `files` and undoes the rest. If it fails, the checks will say why that matters. */
export async function format(context: CommandContext, files: string[]): Promise<void> {
  const { worktree } = context;
  const command = commandsIn(context).format;
  if (!command) return;
  const start = await worktree.tip();
  await withTemporaryChanges(worktree, async () => {
    await runCommand(context, "format", command);
    await checkpoint(worktree, { start, message: "Format", keep: (path) => files.includes(path) });
  });
}

/** Returns what the formatter makes of a file that the loop writes. Call it within `withTemporaryChanges`; the index stays as it is. */
export async function formatted(context: CommandContext, path: string, text: string): Promise<string> {
  const { worktree } = context;
  const command = commandsIn(context).format;
  if (!command) return text;
  const file = join(worktree.path, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  await runCommand(context, "format", command);
  const result = existsSync(file) ? readFileSync(file, "utf8") : text;
  await worktree.git.run(["checkout-index", "--all", "--force", "--index"]);
  return result;
}
