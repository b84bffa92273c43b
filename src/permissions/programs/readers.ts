// Programs that only read, and the options by which some of them write or run something after all.
import { basename, dirname } from "node:path";
import { type Access, type Program, prints, touches, unlisted, when } from "../effects.ts";
import { from, kindOf } from "../paths.ts";
import { isKnown, someNamed, UNKNOWN } from "../unknowns.ts";
import { each, list, type Options, optionsOf } from "./options.ts";

interface Reader {
  access?: Access;
  /** Options with a value that is no file. */
  valued?: string;
  /** Options with two such values. */
  pairs?: string;
  /** Options that name a file to read, a file to write, or that make it do more than read. */
  reads?: string;
  writes?: string;
  risky?: string;
  /** The first operand is a pattern or a program, unless one of these options gives it. */
  patternUnless?: string;
  /** The second operand is written. */
  writesSecond?: boolean;
  /** With no file, it prints some of the lines that it is given. */
  filters?: boolean;
  /** Options that make it print the names of files. */
  lists?: string;
}

const GREP: Reader = {
  valued: "-e --regexp -m --max-count -A -B -C -d -D --include --exclude --exclude-dir",
  reads: "-f --file --exclude-from",
  patternUnless: "-e --regexp -f --file",
  filters: true,
  lists: "-l -L --files-with-matches --files-without-match",
};

const TABLE: Record<string, Reader> = {
  ...each("ls du df stat realpath readlink", { access: "look", valued: "-I --ignore --exclude --format --printf" }),
  tree: { access: "look", valued: "-L -I -P", writes: "-o" },
  ...each("fd fdfind", {
    access: "look",
    valued: "-e --extension -t --type -E --exclude -d --max-depth",
    patternUnless: "",
    risky: "-x -X --exec --exec-batch",
  }),
  ...each("cat tac", { filters: true }),
  ...each("head tail", { valued: "-n -c", filters: true }),
  ...each("wc rev cmp comm od hexdump strings file fold fmt expand zcat cksum", {}),
  ...each("md5sum sha1sum sha256sum sha512sum shasum", {}),
  ...each("cut paste", { valued: "-d --delimiter" }),
  ...each("nl column", { valued: "-s" }),
  join: { valued: "-t" },
  base64: { writes: "-o --output" },
  diff: { valued: "-x --exclude -I --label", reads: "--from-file --to-file" },
  sort: {
    valued: "-k -t -S",
    writes: "-o --output -T --temporary-directory",
    risky: "--compress-program",
    filters: true,
  },
  uniq: { valued: "-f -s -w", writesSecond: true, filters: true },
  xxd: { valued: "-l -s -c -g", writesSecond: true },
  ...each("grep egrep fgrep", GREP),
  rg: {
    ...GREP,
    valued: "-e --regexp -m --max-count -A -B -C -g --glob --iglob -t --type -T --type-not -r --replace -M -j",
    patternUnless: "-e --regexp -f --file --files",
    lists: "-l --files-with-matches --files",
    risky: "--pre --hostname-bin",
  },
  jq: { valued: "--indent", pairs: "--arg --argjson", reads: "-f --from-file", patternUnless: "-f --from-file" },
};

function reader(row: Reader): Program {
  return (args, { name, input, cwd }) => {
    const isPaired = (at: number) =>
      args.slice(Math.max(0, at - 2), at).some((arg) => list(row.pairs ?? "").includes(arg));
    const options = optionsOf(
      args.filter((_, at) => !isPaired(at)),
      [row.valued, row.reads, row.writes].join(" "),
    );
    const files = filesOf(row, options);
    const listed = someNamed(files, options.values("--include -g --glob"));
    const isListing = options.has(row.lists ?? "");
    return [
      ...touches(row.access ?? "read", ...files, ...options.values(row.reads ?? "")),
      ...touches("write", ...options.values(row.writes ?? ""), ...(row.writesSecond ? files.slice(1) : [])),
      ...when(options.has(row.risky ?? ""), unlisted(`${name} ${args.join(" ")}`)),
      ...when(isListing, prints(...listed)),
      ...when(name === "ls" && isFiles(args, cwd), prints(...args)),
      ...when(
        row.filters && !isListing && files.length === 0 && !options.has("-o -c"),
        prints(...(input ?? [UNKNOWN])),
      ),
    ];
  };
}

function isFiles(args: string[], cwd: string): boolean {
  return args.length > 0 && args.every((arg) => kindOf(from(cwd, arg)) === "file");
}

function filesOf({ patternUnless }: Reader, options: Options): string[] {
  const startsWithPattern = patternUnless !== undefined && !options.has(patternUnless);
  return options.operands.slice(startsWithPattern ? 1 : 0).filter((operand) => operand !== "-");
}

/** Programs that open no file, whatever their arguments. */
const HARMLESS = `: true false test [ sleep wait jobs disown seq yes tr expr bc which type whereis hash whoami id groups
  uname arch nproc uptime free printenv locale tty ps pgrep lsof ss netstat getconf set shift break continue return
  umask ulimit clear`;

export const READERS: Record<string, Program> = {
  ...Object.fromEntries(Object.entries(TABLE).map(([name, row]) => [name, reader(row)])),
  ...each<Program>(HARMLESS, () => []),
  date: (args) => when(optionsOf(args, "-d -I").has("-s --set"), unlisted("date --set")),
  hostname: (args) => when(optionsOf(args).operands.length > 0, unlisted("hostname")),
  pwd: (_, { cwd }) => prints(cwd),
  echo: (args) => prints(args.some((arg) => /^-|\\/.test(arg)) ? UNKNOWN : args.join(" ")),
  printf: ([format = "", ...rest]) =>
    prints(rest.length > 0 || /%/.test(format) ? UNKNOWN : format.replaceAll("\\n", "\n")),
  dirname: ([path = ""]) => prints(isKnown(path) ? dirname(path) : UNKNOWN),
  basename: ([path = "", suffix]) => prints(isKnown(path) && !path.startsWith("-") ? basename(path, suffix) : UNKNOWN),
  // `$!` expands to a job's name here, so a line may end what it started and nothing else.
  kill: (args) => {
    const targets = args.slice(args[0] === "-s" ? 2 : Number(args[0]?.startsWith("-")));
    return when(!targets.every((target) => target.startsWith("%")), unlisted(`kill ${args.join(" ")}`));
  },
};
