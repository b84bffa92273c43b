// Turns the grammar into a parser. A command's code is imported only when it runs, so that start-up stays quick.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { UserError, unlessItFails } from "../../base/errors.ts";
import type { Place } from "../../project/locate.ts";
import { backend, commandGroups, concurrency, headlessOptions, LOOP_MESSAGES } from "./grammar.ts";
import type { CliCommand } from "./invocation.ts";

type Dispatch = (name: string, command: Command) => Promise<void>;

const HEADLESS = headlessOptions();

const ABOUT = `Takes stories from backlog.yaml through an engineer, a reviewer and QA, and lands them.

With no command it opens the screen, on a new, paused loop or on the running one.`;

/**
 * Builds the parser. Once a command line has parsed, `run` is given the command's name, its arguments and its flags.
 */
export function program(run: Dispatch = dispatch): Command {
  const root = withPlace(new Command("ralph-tui"))
    .description(ABOUT)
    .version(manifest.version)
    .enablePositionalOptions()
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    .showHelpAfterError("Run with --help to see what is accepted. A text of several words goes in quotes.")
    .exitOverride();

  for (const [heading, specs] of Object.entries(commandGroups())) {
    root.commandsGroup(`${heading}:`);
    for (const { usage, summary, detail, example, options = [], hidden } of specs) {
      const command = withPlace(root.command(usage, { hidden })).summary(summary);
      command.description(detail ? `${summary}\n\n${detail}` : summary);
      for (const option of options) command.addOption(option);
      command.addHelpText("after", `\nExample:\n  ralph-tui ${example}`);
      command.action(() => run(checkedCommand(command, root), command));
    }
  }

  root.addOption(backend()).addOption(concurrency()).option("--ci", "run headless until nothing is eligible");
  for (const option of HEADLESS) root.addOption(option.helpGroup("With --ci:"));
  root.addHelpText("after", "\nExamples:\n  ralph-tui\n  ralph-tui --ci --max-cost 20\n  ralph-tui add --help");
  return root.allowExcessArguments().action(() => run(checkedLoop(root), root));
}

/** Adds the flags that say where the project is. */
function withPlace(command: Command): Command {
  return command
    .option("-C <dir>", "run as if started in this folder")
    .option("--backlog <file>", "the backlog to use");
}

/** Checks a command line that names no command, and returns the one that it stands for. */
function checkedLoop(root: Command): string {
  // Commander's own message for a misspelt command, with its suggestion, is not given where the root has an action.
  if (root.args.length > 0) (root as Command & { unknownCommand(): never }).unknownCommand();
  const flags = root.opts();
  const headless = HEADLESS.find((option) => option.attributeName() in flags);
  if (headless && !flags.ci) throw new UserError(`${headless.long} works only with --ci. Add --ci, or leave it out.`);
  return flags.ci ? "ci" : "screen";
}

/** Returns a command's name. Throws if a flag of the loop's stands before it, which would be passed over in silence. */
function checkedCommand(command: Command, root: Command): string {
  const takes = (flag: string) => command.options.some((option) => option.attributeName() === flag);
  const stray = root.options.find((option) => option.attributeName() in root.opts() && !takes(option.attributeName()));
  if (stray)
    throw new UserError(`\`${command.name()}\` does not take ${stray.long}. See ralph-tui ${command.name()} --help.`);
  return command.name();
}

async function dispatch(name: string, command: Command): Promise<void> {
  const flags = command.optsWithGlobals<{ C?: string; backlog?: string }>();
  const run = await runnerFor(name);
  process.exitCode = await run(placeOf(flags), command.processedArgs, flags);
}

async function runnerFor(name: string): Promise<CliCommand> {
  const message = LOOP_MESSAGES[name];
  if (!message) return (await import(`./commands/${name}.ts`)).run;
  const { sendAndPrint } = await import("./running-loop.ts");
  return (place, args, flags) => sendAndPrint(place, message(args, flags));
}

function placeOf({ C: folder = ".", backlog }: { C?: string; backlog?: string }): Place {
  const cwd = resolve(folder);
  if (!unlessItFails(() => statSync(cwd))?.isDirectory()) throw new UserError(`-C ${folder}: there is no such folder.`);
  return { cwd, backlog: backlog && resolve(cwd, backlog) };
}
