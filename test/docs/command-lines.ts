// Command lines as a manual writes them, tried on the real parser with nothing behind it.

import { commandGroups } from "../../src/clients/cli/grammar.ts";
import { program } from "../../src/clients/cli/program.ts";

const flagsOf = (options = []) => options.map((option) => option.long ?? option.short);

export const SPECS = Object.values(commandGroups()).flat();
export const COMMANDS = SPECS.filter(({ hidden }) => !hidden).map(({ usage, options }) => ({
  name: usage.split(" ")[0],
  flags: flagsOf(options),
}));
export const ROOT_FLAGS = flagsOf(program().options);

const PLACEHOLDERS = { N: "2", USD: "20" };

/** In running text a command may go without `ralph-tui`, and is then known by a flag or a placeholder after its name. */
export function commandLinesOf(page) {
  const short = new RegExp(`^(${COMMANDS.map(({ name }) => name).join("|")}) (.* )?\\[?(--|[A-Z]{2})`);
  const scripts = page.blocks("sh", "yaml", "console").join("\n");
  return [
    ...page.spans.flatMap((span) =>
      short.test(span) ? `ralph-tui ${span}` : (/^ralph-tui( .*)?$/.exec(span)?.[0] ?? []),
    ),
    ...(scripts.match(/(?<=(^\$?|&&|--|run:) *)ralph-tui( .*?)?(?= +[#|>&;]|$)/gm) ?? []),
  ];
}

/** Runs no command, and hands what it would print to `print`. */
export function parser(print = (_text) => {}) {
  const root = program(() => {});
  for (const command of [root, ...root.commands]) command.configureOutput({ writeOut: print, writeErr: print });
  return root;
}

/** `[optional]` parts are all given, and of `a|b` the first. A command's name alone only mentions it. */
export function faultIn(line) {
  const words = line
    .match(/"[^"]*"|'[^']*'|[^\s[\]]+/g)
    .slice(1)
    .map((word) => PLACEHOLDERS[word] ?? word.replace(/^["'](.*)["']$|\|.*/, "$1"));
  try {
    parser().parse(words, { from: "user" });
    return undefined;
  } catch (error) {
    const isMention = error.code === "commander.missingArgument" && words.length === 1;
    return isMention || error.exitCode === 0 ? undefined : `${line} (${error.message})`;
  }
}
