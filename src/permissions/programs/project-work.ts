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

/** Whether a program's name is that of ralph-tui itself. */
export function isSupervisor(name: string): boolean {
  return /^ralph-tui(-supervisor)?(\.js|@.*)?$/.test(basename(name));
}

export const SUPERVISOR = forbids(
  "ralph-tui",
  "Agents never run ralph-tui itself; report what should change in your verdict.",
);

/** Asks about scripts, targets and subcommands that are named like a deployment, a release or a migration. */
export function namedLikeShipping(...names: string[]): Effect[] {
  return names.flatMap((name) => {
    if (!isKnown(name)) return unclear("The script or target to run");
    const reason = `\`${name}\` is named like a deployment, release or migration; leave that to the operator.`;
    return when(SHIPPING.test(name) && !TESTING.test(name), asks("shipping", reason));
  });
}

/**
 * Asks about the targets `install` and `uninstall`. By convention those change the system, while `install-deps` and the
 * like do not.
 */
export function installsOutside(targets: string[]): Effect[] {
  const reason = "Installing writes outside the worktree; run what was built where it lies.";
  return when(targets.includes("install") || targets.includes("uninstall"), asks("outside", reason));
}

/** The first words that could be subcommands, as in `prisma migrate`. */
export function subcommandsIn(args: string[]): string[] {
  return args.filter((arg) => /^[\w:][\w:-]*$/.test(arg)).slice(0, 2);
}

/**
 * The effects of running a project's tool here, guessed from the paths among its arguments. `rewrites` says that it
 * changes the files that it is given, as a formatter does.
 */
export function runsProjectCode(args: string[], { cwd }: Context, { rewrites = false } = {}): Effect[] {
  const words = args.flatMap((arg) => /^([\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? [arg]);
  const isRewriting = rewrites || words.some((word) => REWRITING_OPTION.test(word));
  const paths = words.flatMap((word, at) => {
    if (word.startsWith("-")) return [];
    if (OUTPUT_OPTION.test(words[at - 1] ?? "")) return touches("write", word);
    if (words[at - 1] === "--cov-report") return touches("write", ...word.split(":").slice(1));
    if (kindOf(from(cwd, word.replace(/\/\.\.\.$/, "")))) return touches(isRewriting ? "write" : "read", word);
    return when(isNewElsewhere(word), touches("write", word));
  });
  return [...touches("work", "."), ...paths];
}

/**
 * Whether a word that names nothing yet may be a path to create elsewhere. It must start in a real folder: `-t
 * /api/users` is a filter.
 */
function isNewElsewhere(word: string): boolean {
  const [start] = /^\/[^/]+\//.exec(word) ?? [];
  return word.startsWith("../") || (start !== undefined && kindOf(start) === "folder");
}

function setupCommands(args: string[]): Effect[] {
  const uploads = asks("publishing", "`setup.py upload` publishes the project; leave that to the operator.");
  return [...installsOutside(args), ...when(args.includes("upload"), uploads)];
}

/** The effects of running a script or a program by its path. */
export function runsFile(file: string, args: string[], context: Context): Effect[] {
  if (isSupervisor(file)) return SUPERVISOR;
  if (/^\/dev\/(?!shm\/)/.test(file)) return unclear("The code to run");
  return [
    ...touches("run", file),
    ...when(isKnown(file), namedLikeShipping(basename(file))),
    ...namedLikeShipping(...subcommandsIn(args)),
    ...when(basename(file) === "setup.py", setupCommands(args)),
    ...runsProjectCode(args, context),
  ];
}
