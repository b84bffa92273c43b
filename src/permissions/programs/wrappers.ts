// Programs that run another command, which is then judged as if it stood alone.
import { interprets, type Program, runs, touches, unclear, unlisted, when } from "../effects.ts";
import { UNKNOWN } from "../unknowns.ts";
import { expandOptions } from "./abbreviations.ts";
import { filledIn } from "./find.ts";
import { each, leadingOptionsOf, type Options } from "./options.ts";
import { runsFile } from "./project-work.ts";
import { afterAssignments } from "./variables.ts";

interface Wrapper {
  valued?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** Options that name the command's folder, a file to write, or a shell line to run. */
  folder?: string;
  writes?: string;
  script?: string;
  /** The wrapper itself needs approval. */
  asked?: boolean;
}

const TABLE: Record<string, Wrapper> = {
  ...each("nohup setsid builtin busybox", {}),
  env: { valued: "-u --unset", folder: "-C --chdir", script: "-S --split-string" },
  "cross-env": {},
  exec: { valued: "-a" },
  nice: { valued: "-n --adjustment" },
  stdbuf: { valued: "-i -o -e" },
  time: { valued: "-f --format", writes: "-o --output" },
  ...each("timeout gtimeout", { valued: "-s --signal -k --kill-after", skip: 1 }),
  "xvfb-run": { valued: "-s --server-args -n" },
  ...each("sudo doas", { valued: "-u --user -g --group", folder: "-D --chdir", asked: true }),
  ...each("strace ltrace", { valued: "-e -p -s", writes: "-o", asked: true }),
  ...each("ionice caffeinate unbuffer", { valued: "-c -n", asked: true }),
  ...each("flock taskset chroot", { valued: "-w --timeout", skip: 1, asked: true }),
  ...each("script su", { script: "-c --command", skip: 1, asked: true }),
};

/** Reads a wrapper's own options, which may be abbreviated. The command after them stays as it was written. */
function ownOptionsOf(args: string[], valued: string, flags = ""): Options {
  const options = leadingOptionsOf(expandOptions(args, `${valued} ${flags}`), valued);
  return { ...options, operands: args.slice(args.length - options.operands.length) };
}

function wrapper({ valued = "", skip = 0, folder = "", writes = "", script = "", asked }: Wrapper): Program {
  return (args, { name }) => {
    const options = ownOptionsOf(args, [valued, folder, writes, script].join(" "));
    const { effects, rest } = afterAssignments(options.operands.slice(skip));
    const scripts = options.values(script).map((text) => [text, ...rest].join(" "));
    return [
      ...when(asked, unlisted(name)),
      ...effects,
      ...touches("write", ...options.values(writes)),
      ...scripts.flatMap((text) => interprets(text)),
      ...when(scripts.length === 0, runs(rest, { folder: options.values(folder).at(-1) })),
    ];
  };
}

const xargs: Program = (args, { input = [UNKNOWN] }) => {
  const options = ownOptionsOf(
    args,
    "-I -n --max-args -P --max-procs -L -d --delimiter -s -E -a --arg-file",
    "--replace",
  );
  const files = options.values("-a --arg-file");
  const lines = files.length > 0 ? [UNKNOWN] : input.flatMap((text) => text.split("\n")).filter(Boolean);
  const command = options.operands.length > 0 ? options.operands : ["echo"];
  const [placeholder = options.has("-i --replace") ? "{}" : undefined] = options.values("-I --replace");
  const commands = placeholder
    ? (lines.length > 0 ? lines : [""]).map((line) => filledIn(command, placeholder, line))
    : [[...command, ...lines.flatMap((line) => line.replace(/["'\\]/g, UNKNOWN).split(/\s+/))]];
  return [...touches("read", ...files), ...commands.flatMap((words) => runs(words, { fed: true }))];
};

const shell: Program = (args, context) => {
  const options = leadingOptionsOf(args, "-o -O --rcfile --init-file");
  const [first, ...rest] = options.operands;
  if (options.has("--version")) return [];
  const unusual = when(
    options.has("-O -i --rcfile --init-file"),
    unclear(`What \`${context.name}\` does with these options`),
  );
  if (options.has("-c")) return [...unusual, ...interprets(first ?? "", rest)];
  if (first === undefined || first === "-" || options.has("-s"))
    return interprets(context.input?.join("\n") ?? UNKNOWN);
  return options.has("-n") ? touches("read", first) : [...unusual, ...runsFile(first, rest, context)];
};

export const WRAPPERS: Record<string, Program> = {
  ...Object.fromEntries(Object.entries(TABLE).map(([name, row]) => [name, wrapper(row)])),
  ...each("sh bash dash zsh ksh", shell),
  ...each<Program>("source .", ([file = "", ...rest], context) => runsFile(file, rest, context)),
  xargs,
  command: (args) => when(!leadingOptionsOf(args).has("-v -V"), runs(leadingOptionsOf(args).operands)),
  trap: (args) =>
    leadingOptionsOf(args)
      .operands.slice(0, 1)
      .flatMap((text) => when(text !== "-", interprets(text))),
  watch: (args) => [...unlisted("watch"), ...interprets(leadingOptionsOf(args, "-n --interval").operands.join(" "))],
  concurrently: (args) =>
    leadingOptionsOf(args, "-n --names -c --prefix-colors -s --success").operands.flatMap((text) =>
      interprets(text.replace(/^(npm|pnpm|yarn):/, "$1 run ")),
    ),
};
