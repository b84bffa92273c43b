// sed and awk read by default, but their little languages can also write files and run commands.
import { type Effect, inlineCode, interprets, type Program, touches, unclear, when } from "../effects.ts";
import { UNKNOWN } from "../unknowns.ts";
import { each, optionsOf } from "./options.ts";

/** Patterns for a regular expression of sed's, and for plain text, up to and with the delimiter `end`. */
const expressionUpTo = (end: string) => String.raw`(?:\\[^]|\[\^?\]?[^\]\n]*\]|(?!${end})[^\\[\n])*${end}`;
const textUpTo = (end: string) => String.raw`(?:\\[^]|(?!${end})[^\\])*${end}`;

/** The pieces of a sed script. Those that reach beyond the stream have a named group. */
const SED_PIECE = new RegExp(
  [
    String.raw`[\s;,!{}$~+\d=dDFgGhHlnNpPqQxz]+`,
    `/${expressionUpTo("/")}[IM]*`,
    String.raw`\\(?<a>.)${expressionUpTo(String.raw`\k<a>`)}[IM]*`,
    String.raw`s(?<s>.)${expressionUpTo(String.raw`\k<s>`)}${textUpTo(String.raw`\k<s>`)}[gpiImM\d]*`,
    `y(?<y>.)(?:${textUpTo(String.raw`\k<y>`)}){2}`,
    String.raw`[aic](?:\\[^]|[^\\\n])*`,
    String.raw`[btT:][^;\n]*|#.*`,
    "[rR] *(?<read>.+)",
    "[wW] *(?<written>.+)",
    "e *(?<command>.*)",
  ].join("|"),
  "gy",
);

function sedScript(script: string): Effect[] {
  if (script.includes(UNKNOWN)) return unclear("The script given to `sed`");
  const pieces = [...script.matchAll(SED_PIECE)];
  const isUnderstood = pieces.map(([text]) => text).join("") === script;
  const effects = pieces.flatMap(({ groups: { read, written, command } = {} }) => [
    ...(read ? touches("read", read) : []),
    ...(written ? touches("write", written) : []),
    ...(command === undefined ? [] : [...inlineCode("sed"), ...interprets(command)]),
  ]);
  return [...effects, ...when(!isUnderstood, inlineCode("sed"))];
}

const sed: Program = (args) => {
  // The suffix of -i is no cluster of options, and BSD's sed takes an empty one as a separate word.
  const words = args.filter((arg) => arg !== "").map((arg) => arg.replace(/^(-[Ernsuz]*i).+/, "$1"));
  const options = optionsOf(words, "-e --expression -f --file -l");
  const operands = [...options.operands];
  const scripts = options.has("-e --expression -f --file") ? options.values("-e --expression") : operands.splice(0, 1);
  return [
    ...sedScript(scripts.join("\n")),
    ...touches("run", ...options.values("-f --file")),
    ...touches("read", ...operands),
    ...when(options.has("-i -I --in-place"), touches("write", ...operands)),
  ];
};

function awkProgram(program: string): Effect[] {
  if (program.includes(UNKNOWN)) return unclear("The program given to `awk`");
  const captured = (expression: RegExp) => [...program.matchAll(expression)].map(([, text = ""]) => text);
  const code = program.replace(/"(?:\\.|[^"\\])*"/g, '""').replaceAll("||", "or");
  const reachesOut = /\bsystem\b|\|&?\s*getline|getline[^;}\n]*<|\bprintf?\b[^;}\n]*[>|]|@(load|include)/.test(code);
  return when(reachesOut, [
    ...inlineCode("awk"),
    ...captured(/\bsystem\s*\(\s*"([^"\\]*)"/g).flatMap((command) => interprets(command)),
    ...touches("write", ...captured(/>\s*"([^"\\]+)"/g)),
  ]);
}

const awk: Program = (args) => {
  const options = optionsOf(args, "-F -v -f --file -e --source -i --include");
  const operands = [...options.operands];
  const programs = options.has("-f --file -e --source") ? options.values("-e --source") : operands.splice(0, 1);
  return [
    ...programs.flatMap(awkProgram),
    ...touches("run", ...options.values("-f --file")),
    ...touches("read", ...operands),
    ...when(options.has("-i --include"), touches("write", ...operands)),
  ];
};

export const EDITORS: Record<string, Program> = { ...each("sed gsed", sed), ...each("awk gawk mawk", awk) };
