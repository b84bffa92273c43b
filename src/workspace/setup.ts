// The project's `setup` and `teardown`, and what decides whether `setup` must run again.

import { join } from "node:path";
import { listing } from "../base/text.ts";
import { withTemporaryChanges } from "../git/checkpoint.ts";
import { literal, lstatOf } from "../git/git.ts";
import { adoptUntracked } from "../git/untracked.ts";
import { LOCK_FILES } from "../project/detect.ts";
import type { CommandKind } from "../workflow/event.ts";
import { versionOfCopies } from "./copy.ts";
import { noteInstallation } from "./installation.ts";
import type { Failure } from "./project-commands.ts";
import { commandsIn, failureOf, runCommand } from "./project-commands.ts";
import { cachesIn, linksIntoCheckout, untrackedIn } from "./untracked-files.ts";
import type { CommandContext, Settings } from "./workspace.ts";

type SetupContext = Pick<CommandContext, "worktree" | "owner" | "settings">;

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

/** Runs `teardown` in a worktree that is given up, even while the loop stops. A failure is told, and holds nothing up. */
export async function tearDown(context: Omit<CommandContext, "signal">): Promise<void> {
  const { teardown } = context.settings().config;
  if (!teardown) return;
  const result = await runCommand({ ...context, signal: new AbortController().signal }, "teardown", teardown);
  if (result.ok) return;
  const text = `What setup made outside the worktree may be left over, since ${failureOf(teardown, result).account}`;
  context.emit({ type: "notice", level: "warning", story: context.owner.story, text });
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
      const text = `Setup made ${listing(generated)}, which git does not ignore. It will not be committed.`;
      context.emit({ type: "notice", level: "info", story: worktree.branch, text });
    }
    if (!failure) worktree.note({ setUpFor, preparedAt: Date.now() });
    return failure;
  });
  if (!failure && untouched?.commit === (await worktree.head()))
    await noteInstallation(worktree, { ...untouched, use: "story" }, (await cachesIn(worktree)).length > 0);
  return failure;
}
