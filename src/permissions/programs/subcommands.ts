// The vocabulary in which toolchains' subcommands are described.
import { asks, type Program, runs, touches, unclear, unlisted, when } from "../effects.ts";
import { isKnown } from "../unknowns.ts";
import { leadingOptionsOf, optionsOf, rowOf } from "./options.ts";
import { namedLikeShipping, runsProjectCode, subcommandsIn } from "./project-work.ts";

const OTHER_SOURCES = `-g --global --location --user --system --target --root --prefix --registry -i --index-url --index
  --extra-index-url --break-system-packages`;

export const harmless: Program = () => [];
export const routine: Program = runsProjectCode;
export const formats: Program = (args, context) =>
  runsProjectCode(args, context, { rewrites: !optionsOf(args).has("--check --diff") });
export const publishes: Program = (_, { name }) =>
  asks("publishing", `\`${name}\` publishes the project; leave that to the operator.`);
export const adds: Program = (args, { name }) => {
  const command = [name, ...args].join(" ");
  const reason = `\`${command}\` installs something that the project does not declare; use what it has, or declare it first.`;
  return [...asks("dependency", reason), ...touches("work", ".")];
};
export const unknown: Program = (_, { name }) => unlisted(name);

/** A tool whose first words choose what it does. */
export const tasks: Program = (args, context) => [
  ...namedLikeShipping(...subcommandsIn(args)),
  ...runsProjectCode(args, context),
];

/** Installing is routine while it names no package, and no other source or destination than the project's. */
export function installs(valued = ""): Program {
  return (args, context) => {
    const options = optionsOf(args, valued);
    const namesPackage = options.operands.some((operand) => !/^\.\.?($|[/[])/.test(operand));
    return (namesPackage || options.has(OTHER_SOURCES) ? adds : routine)(args, context);
  };
}

/** Runs its operands as a command, as `uv run` does. */
export function launches(valued = "", adding = ""): Program {
  return (args, context) => {
    const options = leadingOptionsOf(args, `${valued} ${adding}`);
    const [first = ""] = options.operands;
    const interpreter = options.has("-m") ? ["python", "-m"] : first.endsWith(".py") ? ["python"] : [];
    return [
      ...when(options.has(adding), adds(args, context)),
      ...touches("work", "."),
      ...runs([...interpreter, ...options.operands]),
    ];
  };
}

interface Dispatch {
  /** The program's own options that take a value, and those of them that name its folder. */
  valued?: string;
  folder?: string;
  /**
   * `alone` models a call with no subcommand. `otherwise` models one that the table lacks, and gets it as its first
   * argument.
   */
  alone?: Program;
  otherwise?: Program;
}

/** Models a program whose first operand chooses a row of `table`. */
export function subcommands(table: Record<string, Program>, dispatch: Dispatch = {}): Program {
  const { valued = "", folder = "", alone = harmless, otherwise } = dispatch;
  return (args, context) => {
    const { operands } = leadingOptionsOf(args, `${valued} ${folder}`);
    const [first, ...rest] = operands;
    const moved = withoutFolder(args, folder);
    if (moved) return runs([...context.name.split(" "), ...moved.args], { folder: moved.folder });
    if (first === undefined) return alone(args, context);
    if (!isKnown(first)) return unclear(`What \`${context.name}\` is to do`);
    const row = rowOf(table, first);
    if (!row && otherwise) return otherwise(operands, context);
    const own = args.slice(0, args.length - operands.length);
    const reachesElsewhere = leadingOptionsOf(own, valued).has(OTHER_SOURCES) && row !== harmless;
    return (reachesElsewhere ? adds : (row ?? unknown))(rest, { ...context, name: `${context.name} ${first}` });
  };
}

/** Takes out an option such as `--prefix web`, so that the rest can be judged in that folder. */
export function withoutFolder(args: string[], options: string): { folder: string; args: string[] } | undefined {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  for (const at of own.keys()) {
    for (const length of [1, 2]) {
      const [folder] = leadingOptionsOf(own.slice(at, at + length), options).values(options);
      const isWhole = options.split(" ").some((option) => option && own[at]?.startsWith(option));
      if (folder !== undefined && isWhole) return { folder, args: args.toSpliced(at, length) };
    }
  }
  return undefined;
}
