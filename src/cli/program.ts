// Turns the grammar into a parser. A command's code is imported only when it runs, so that start-up stays quick.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { Problem } from "../domain/problem.ts";
import { backend, commands, concurrency, headlessOptions } from "./grammar.ts";
import type { Place, Run } from "./invocation.ts";

const HEADLESS = headlessOptions();

export function program(): Command {
  const root = withPlace(new Command("ralph-tui"))
    .description("Takes stories from backlog.yaml through an engineer, a reviewer and QA, and lands them.")
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError("Run with --help to see what is accepted. A text of several words goes in quotes.")
    .exitOverride();

  for (const { usage, summary, example, options = [], hidden } of commands()) {
    const command = withPlace(root.command(usage, { hidden })).description(summary);
    for (const option of options) command.addOption(option);
    command.addHelpText("after", `\nExample:\n  ralph-tui ${example}`);
    command.action(() => runCommand(command, root));
  }

  root.addOption(backend()).addOption(concurrency()).option("--ci", "run headless until nothing is eligible");
  for (const option of HEADLESS) root.addOption(option.helpGroup("With --ci:"));
  root.addHelpText("after", "\nExamples:\n  ralph-tui\n  ralph-tui --ci --max-cost 20");
  return root.allowExcessArguments().action(() => runLoop(root));
}

function withPlace(command: Command): Command {
  return command
    .option("-C <dir>", "run as if started in this folder")
    .option("--backlog <file>", "the backlog to use");
}

function runLoop(root: Command): Promise<void> {
  // Commander's own message for a misspelt command, with its suggestion, is not given where the root has an action.
  if (root.args.length > 0) (root as Command & { unknownCommand(): never }).unknownCommand();
  const flags = root.opts();
  const headless = HEADLESS.find((option) => option.attributeName() in flags);
  if (headless && !flags.ci) throw new Problem(`${headless.long} works only with --ci. Add --ci, or leave it out.`);
  return dispatch(flags.ci ? "ci" : "screen", root);
}

function runCommand(command: Command, root: Command): Promise<void> {
  const takes = (flag: string) => command.options.some((option) => option.attributeName() === flag);
  const stray = root.options.find((option) => option.attributeName() in root.opts() && !takes(option.attributeName()));
  if (stray)
    throw new Problem(`\`${command.name()}\` does not take ${stray.long}. See ralph-tui ${command.name()} --help.`);
  return dispatch(command.name(), command);
}

async function dispatch(name: string, command: Command): Promise<void> {
  const flags = command.optsWithGlobals<{ C?: string; backlog?: string }>();
  const { run }: { run: Run } = await import(`./commands/${name}.ts`);
  process.exitCode = await run(placeOf(flags), command.processedArgs, flags);
}

function placeOf({ C: folder = ".", backlog }: { C?: string; backlog?: string }): Place {
  const cwd = resolve(folder);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Problem(`-C ${folder}: there is no such folder.`);
  return { cwd, backlog: backlog && resolve(cwd, backlog) };
}
