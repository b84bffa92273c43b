// find only lists, unless its expression deletes, writes or runs something.
import { type Effect, type Program, prints, runs, touches, unclear, when } from "../effects.ts";
import { someBelow, UNKNOWN } from "../unknowns.ts";
import { list } from "./options.ts";

const RUNNING = list("-exec -execdir -ok -okdir");
const WRITING = list("-fprint -fprint0 -fprintf -fls");
const ACTIONS = [...RUNNING, "-delete", "-print", "-print0"];
const NAME_TESTS = list("-name -iname");

export const find: Program = (args) => {
  const words = args.slice(args.findIndex((arg) => !/^-[HLP]$/.test(arg)));
  const given = upTo(words, (word) => /^[-(!]/.test(word));
  const roots = given.length > 0 ? given : ["."];
  const expression = words.slice(given.length);
  const tests = upTo(expression, (word) => ACTIONS.includes(word));
  const names = expression.filter(isOr).length > tests.filter(isOr).length ? [""] : namesRequiredBy(tests);
  const found = tests.length === 0 ? roots : roots.flatMap((root) => names.map((name) => someBelow(root, name)));

  const effects = expression.flatMap((word, at): Effect[] => {
    if (word === "-delete") return touches("remove", ...found);
    if (WRITING.includes(word)) return touches("write", ...expression.slice(at + 1, at + 2));
    if (!RUNNING.includes(word)) return [];
    const command = upTo(expression.slice(at + 1), (end) => end === ";" || end === "+");
    const folder = word.endsWith("dir") ? UNKNOWN : undefined;
    const paths = tests.length === 0 ? roots.flatMap((root) => [root, someBelow(root)]) : found;
    return paths.flatMap((path) => runs(filledIn(command, "{}", path), { folder, fed: true }));
  });
  const printsOnlyPaths = !expression.some((word) => [...RUNNING, "-printf", "-ls"].includes(word));
  const followsLinks = args.includes("-L") || args.includes("-follow");
  return [
    ...touches("look", ...roots),
    ...effects,
    ...when(followsLinks && effects.length > 0, unclear("Where `find` is led by links")),
    ...when(printsOnlyPaths, prints(...(tests.length === 0 ? roots.map((root) => someBelow(root)) : found))),
  ];
};

/** `command` with `value` in the place of each placeholder, such as find's `{}`. */
export function filledIn(command: string[], placeholder: string, value: string): string[] {
  return command.map((word) => word.split(placeholder).join(value));
}

/** Globs of which every file found matches one. The empty glob stands for "cannot tell". */
function namesRequiredBy(tests: string[]): string[] {
  const isName = (at: number) => NAME_TESTS.includes(tests[at] ?? "");
  const isNegated = (at: number) => ["!", "-not"].includes(tests[at - 1] ?? "");
  const names = tests.filter((_, at) => isName(at - 1) && !isNegated(at - 1));
  const isLoose = tests.some(
    (word, at) =>
      (word === "(" && isNegated(at)) || (isOr(word) && !(isName(at - 2) && !isNegated(at - 2) && isName(at + 1))),
  );
  return isLoose || names.length === 0 ? [""] : names;
}

function isOr(word: string): boolean {
  return ["-o", "-or", ","].includes(word);
}

function upTo(words: string[], isEnd: (word: string) => boolean): string[] {
  const end = words.findIndex(isEnd);
  return end < 0 ? words : words.slice(0, end);
}
