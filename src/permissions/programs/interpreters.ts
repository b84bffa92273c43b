// An interpreter may run a file of the project. Code given inline or on standard input needs approval.
import { type Effect, inlineCode, type Program, runs, touches, when } from "../effects.ts";
import { from, kindOf } from "../paths.ts";
import { each, leadingOptionsOf, list } from "./options.ts";
import { namedLikeShipping, runsFile, runsProjectCode, subcommandsIn } from "./project-work.ts";

interface Interpreter {
  inline: string;
  valued?: string;
  /** Options that name a file to read, or a script of the project to run. */
  reads?: string;
  script?: string;
  /** Options with which it needs no file to run. */
  alone?: string;
}

const NODE: Interpreter = {
  inline: "-e --eval -p --print",
  valued: "-r --require --import --loader -C --conditions --test-name-pattern --test-reporter --input-type --tsconfig",
  reads: "--env-file --env-file-if-exists",
  script: "--run",
  alone: "--test -c --check --run",
};

function interpreter({ inline, valued = "", reads = "", script = "", alone = "" }: Interpreter): Program {
  return (args, context) => {
    const options = leadingOptionsOf(args, [inline, valued, reads, script].join(" "));
    const [file = "-", ...rest] = options.operands;
    const own = args.slice(0, args.length - options.operands.length);
    const always: Effect[] = [
      ...touches("read", ...options.values(reads)),
      ...namedLikeShipping(...options.values(script)),
      ...when(
        own.some((arg) => /(^|=)data:/.test(arg)),
        inlineCode(context.name),
      ),
    ];
    if (options.has(inline)) {
      return [...inlineCode(context.name), ...when(options.has("-i"), touches("write", ...options.operands))];
    }
    if (options.has(alone)) return [...always, ...runsProjectCode(args, context)];
    if (file !== "-") return [...always, ...runsProjectCode(own, context), ...runsFile(file, rest, context)];
    const asksVersion = args.length === 1 && options.has("-v -V --version -h --help");
    return when(!asksVersion, inlineCode(context.name));
  };
}

/** Modules of Python's own library that only compile, test, format or serve the project. */
const ROUTINE_MODULES = list("unittest doctest py_compile compileall json.tool venv http.server pydoc site build");

const python: Program = (args, context) => {
  const at = args.indexOf("-m");
  const before = leadingOptionsOf(args.slice(0, at), "-W -X -c");
  if (at < 0 || before.operands.length > 0 || before.has("-c")) {
    return interpreter({ inline: "-c", valued: "-W -X" })(args, context);
  }
  const [module = "", ...rest] = args.slice(at + 1);
  const [top = ""] = module.split(".");
  const isOwn = [top, `${top}.py`, `src/${top}`].some((path) => kindOf(from(context.cwd, path)));
  if (module === "venv") return touches("write", ...rest.filter((arg) => !arg.startsWith("-")));
  if (ROUTINE_MODULES.includes(module)) return runsProjectCode(rest, context);
  if (isOwn && module !== "pip")
    return [...namedLikeShipping(module, ...subcommandsIn(rest)), ...runsProjectCode(rest, context)];
  return runs([module, ...rest]);
};

export const INTERPRETERS: Record<string, Program> = {
  ...each("node nodejs tsx ts-node", interpreter(NODE)),
  python,
  ruby: interpreter({ inline: "-e", valued: "-I -r" }),
  perl: interpreter({ inline: "-e -E", valued: "-I -M" }),
  php: interpreter({ inline: "-r", valued: "-d" }),
};
