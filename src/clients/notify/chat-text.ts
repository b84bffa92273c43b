// Makes the words of agents and commands fit for a chat: short, and with no secret, path, code or mention.

import { redactor } from "../../base/secrets.ts";
import { oneLine, plain } from "../../base/text.ts";

type Rewrite = [pattern: RegExp, replacement: string];

const OUTPUT_AND_CODE: Rewrite[] = [
  [/`.*`(?= failed with exit code | was stopped after )/g, "A command"],
  [/( failed with exit code \w+| was stopped after [^:]*| hook refused this change|, then resume):[\s\S]*/, "$1."],
  [/(```|~~~)[\s\S]*?(?:\1|$)/g, ""],
  [/^[ \t]*(?:[-*•]|\d+[.)]) +/gm, ""],
  [/^(?:#+ |\$ | {4}|\t|\s*at .*:\d).*|^.*(?:\{|\);)[ \t]*$|^[ \t]*\}.*|^.* = .*;[ \t]*$/gm, ""],
  [/`([A-Za-z][a-z]*)`|\*\*/g, "$1"],
  [/`[^`\s]*(?:\/|\.\w{1,4}\b)[^`\s()]*`/g, "[path]"],
  [/`+[^`]*`*/g, "[code]"],
  [/\b[a-z][\w+]*:\/\/\S*[^\s.,;)]/gi, "[link]"],
  [
    /(?<![\w.$])[\w.$]+\((?!s\))(?:[^()\n]|\([^()\n]*\))*\)|\{[^\n]*\}|\S+ (?:[=!]==?|=>|&&|\|\||:?=) \S*[^\s.,]/g,
    "[code]",
  ],
  // A list's items become sentences.
  [/(?<=[^\s.!?:;,])[ \t]*\n\s*(?=[A-Z[])/g, ". "],
];

const PLAIN_WORD = "(?:[A-Z]+|[A-Z]?[a-z][a-z+-]*)";
const USUAL_FOLDERS =
  "src|lib|apps?|api|bin|cmd|pkg|internal|packages|components|pages|utils|tests?|spec|docs|scripts|config|dist|assets|public|vendor|frontend|backend|home|usr|var|etc|tmp";
/** Matches words such as "light/dark", which real titles have about as often as a path. */
const ALTERNATIVES = new RegExp(`^(?!(?:.*/)?(?:${USUAL_FOLDERS})(?:/|$))${PLAIN_WORD}(?:/${PLAIN_WORD})+$`);

/** The replacements for single words. The first row that matches is used. */
const WORDS: Rewrite[] = [
  [ALTERNATIVES, "$&"],
  [/^(?:[\d./]+|(?:ralph|backlog)\.yaml|limits\.\w+|(?:Node|Next|Vue)\.js)$/, "$&"],
  [/^.*[/\\].*$|^\.[a-z].*$|^.*\w\.[A-Za-z]\w{1,5}(?:[:#].*)?$|^[\w-]{2,}\.[a-z](?::.*)?$/, "[path]"],
  [/^.*\w(?:=|::|->).+$/, "[code]"],
  [/^(?=.*\d)(?=.*[A-Za-z]).*[A-Za-z0-9+]{20}.*$/, "[redacted]"],
];

const redact = redactor([]);
/** How much of a text is cleaned. Only the start is ever shown, and this bounds the patterns' work. */
const MOST_READ = 4000;
const LONGEST_GIST = 240;
const LONGEST_TITLE = 120;

/** The first sentences of a text, without the last full stop. */
export function gist(text: string, sentences = 2): string {
  const first = cleaned(text).split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) /, sentences);
  return withoutFullStop(oneLine(first.join(" "), LONGEST_GIST));
}

/** A title, cleaned and shortened. */
export function title(text: string): string {
  return withoutFullStop(oneLine(cleaned(text), LONGEST_TITLE));
}

/**
 * Shortens a name that the operator chose, and removes mentions. Unlike other text it may well have a slash or a dot in
 * it.
 */
export function name(text: string): string {
  return oneLine(withoutMentions(text), LONGEST_TITLE);
}

function cleaned(text: string): string {
  const start = plain(redact(text)).trim().slice(0, MOST_READ);
  const prose = OUTPUT_AND_CODE.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), start);
  return oneLine(withoutMentions(prose)).replace(/[^\s("'“](?:\S*[^\s.,;:!?)"'”])?/g, (word) => {
    const row = WORDS.find(([pattern]) => pattern.test(word));
    return row ? word.replace(...row) : word;
  });
}

function withoutMentions(text: string): string {
  return text.replace(/<[@#][!&]?\d+>/g, "someone").replace(/(?<!\w)@+|@+(?=everyone|here)/g, "");
}

function withoutFullStop(text: string): string {
  return text.replace(/[\s.:;,]+$/, "");
}
