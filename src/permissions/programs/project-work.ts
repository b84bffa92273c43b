// Running the project's own code. What it does cannot be seen, so only its name and the paths that it is given count.
import { basename } from "node:path";
import { asks, type Context, type Effect, forbids, touches, unclear, when } from "../effects.ts";
import { from, kindOf } from "../paths.ts";
import { isKnown } from "../unknowns.ts";

const SHIPPING = /deploy|publish|release|migrate/i;
const TESTING = /(^|[^a-z])(tests?|spec|lint)([^a-z]|$)/i;
const OUTPUT_OPTION =
  /^--?(o|out|output|(out|output|target|build|cache|dest)-?(dir|file|path|directory)|(cover|cpu|mem)profile|junit-?xml|basetemp)$/i;
const REWRITING_OPTION = /^(-w|--write|--fix|--in-place)$/;

export function isSupervisor(name: string): boolean {
  return /^ralph-tui(-supervisor)?(\.js|@.*)?$/.test(basename(name));
}

export const SUPERVISOR = forbids(
  "ralph-tui",
  "Agents never run ralph-tui itself; report what should change in your verdict.",
);

/** Judges scripts, targets and subcommands by their names. */
export function namedLikeShipping(...names: string[]): Effect[] {
  return names.flatMap((name) => {
    if (!isKnown(name)) return unclear("The script or target to run");
    const reason = `\`${name}\` is named like a deployment, release or migration; leave that to the operator.`;
    return when(SHIPPING.test(name) && !TESTING.test(name), asks("shipping", reason));
  });
}

/** The first words that could be subcommands, as in `prisma migrate`. */
export function subcommandsIn(args: string[]): string[] {
  return args.filter((arg) => /^[\w:][\w:-]*$/.test(arg)).slice(0, 2);
}

/** `rewrites` says that the tool changes the files that it is given, as a formatter does. */
export function works(args: string[], { cwd }: Context, { rewrites = false } = {}): Effect[] {
  const words = args.flatMap((arg) => /^([\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? [arg]);
  const isRewriting = rewrites || words.some((word) => REWRITING_OPTION.test(word));
  const paths = words.flatMap((word, at) => {
    if (word.startsWith("-")) return [];
    if (OUTPUT_OPTION.test(words[at - 1] ?? "")) return touches("write", word);
    // A word is only taken for a path if it names something: `-t /api/users` is a filter.
    return when(kindOf(from(cwd, word.replace(/\/\.\.\.$/, ""))), touches(isRewriting ? "write" : "read", word));
  });
  return [...touches("work", "."), ...paths];
}

export function runsFile(file: string, args: string[], context: Context): Effect[] {
  if (isSupervisor(file)) return SUPERVISOR;
  if (file.startsWith("/dev/")) return unclear("The code to run");
  return [
    ...touches("run", file),
    ...when(isKnown(file), namedLikeShipping(basename(file))),
    ...namedLikeShipping(...subcommandsIn(args)),
    ...works(args, context),
  ];
}
